#include "engine/drawing/arrangement.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

namespace kernelscope {
namespace {

using Role = Piece::Role;

constexpr double kCardGap = 48, kLeastGap = 12, kWidestGap = 120;
constexpr int kLaneWidth = 8;
constexpr std::size_t kLoosePartsInARow = 5;
constexpr double kInputSpacing = 32;

/// For each vertex, the first of its connected part.
template <typename Links>
std::vector<int> leadersOf(std::size_t vertices, const Links& links) {
    std::vector<int> leaders(vertices);
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leaderOf = [&leaders](int vertex) {
        while (leaders[vertex] != vertex) vertex = leaders[vertex] = leaders[leaders[vertex]];
        return vertex;
    };
    for (const auto& link : links) {
        const int from = leaderOf(link.from);
        const int to = leaderOf(link.to);
        leaders[std::max(from, to)] = std::min(from, to);
    }
    for (int& leader : leaders) leader = leaders[leader];
    return leaders;
}

/// Parts that no line ties to the border go on shelves, one below the other, or they would make one endless row.
void shelveLooseParts(const Piece& piece, std::vector<int>& rows) {
    const std::vector<int> leaders = leadersOf(rows.size(), piece.links);
    std::map<int, std::vector<std::size_t>> loose;
    for (std::size_t box = 0; box < rows.size(); ++box) loose[leaders[box]].push_back(box);
    for (std::size_t box = 0; box < rows.size(); ++box) {
        if (piece.boxes[box].role >= Role::Entry) loose.erase(leaders[box]);
    }
    std::size_t placed = 0;
    int shift = 0;
    int last = 0;
    for (const auto& [leader, boxes] : loose) {
        if (placed > 0 && placed % kLoosePartsInARow == 0) shift = last + 1;
        ++placed;
        for (const std::size_t box : boxes) last = std::max(last, rows[box] += shift);
    }
    for (std::size_t box = 0; box < rows.size(); ++box) {
        if (piece.boxes[box].role == Role::Exit) rows[box] = std::max(rows[box], last + 1);
    }
}

std::vector<int> rowsOf(const Piece& piece) {
    const std::size_t count = piece.boxes.size();
    std::vector<std::set<std::uint32_t>> producers(count), readers(count);
    for (const Piece::Link& link : piece.links) {
        producers[link.to].insert(link.from);
        readers[link.from].insert(link.to);
    }
    const int top = piece.boxes.front().role == Role::Entry ? 1 : 0;
    std::vector<int> rows(count);
    int last = 0;
    for (std::size_t box = 0; box < count; ++box) {
        if (piece.boxes[box].role == Role::Entry) continue;
        rows[box] = top;
        for (const std::uint32_t producer : producers[box]) rows[box] = std::max(rows[box], rows[producer] + 1);
        if (piece.boxes[box].role != Role::Exit) last = std::max(last, rows[box]);
    }
    // A side branch sinks to its reader, where that lengthens no more lines than it shortens.
    for (std::size_t box = count; box-- > 0;) {
        if (piece.boxes[box].role == Role::Exit) rows[box] = last + 1;
        if (piece.boxes[box].role == Role::Entry || readers[box].empty() || producers[box].size() > 1) continue;
        rows[box] = last;
        for (const std::uint32_t reader : readers[box]) rows[box] = std::min(rows[box], rows[reader] - 1);
    }
    shelveLooseParts(piece, rows);
    return rows;
}

/// The boxes, then a vertex wherever a link passes a row.
struct Grid {
    Layers layers;
    std::vector<std::vector<int>> lanes;  // by link: the vertices that it passes
};

Grid gridOf(const Piece& piece, const std::vector<int>& rows) {
    Grid grid;
    std::vector<Layers::Vertex>& vertices = grid.layers.vertices;
    for (std::size_t box = 0; box < rows.size(); ++box) vertices.push_back({rows[box], piece.boxes[box].width});
    const auto isLane = [&](std::size_t vertex) { return vertex >= rows.size(); };
    const auto isThin = [&](std::size_t vertex) { return isLane(vertex) || piece.boxes[vertex].role >= Role::Entry; };
    std::set<std::tuple<int, int, int, int>> known;
    const auto join = [&](int from, int to, int fromOffset, int toOffset) {
        // Lanes stay straight, then the trunk; a lane bends where it meets a box.
        int weight = isLane(from) || isLane(to) ? 1 : 4;
        if (isThin(from) && isThin(to)) weight = isLane(from) && isLane(to) ? 8 : 2;
        if (known.emplace(from, to, fromOffset, toOffset).second) {
            grid.layers.lines.push_back({from, to, fromOffset, toOffset, weight});
        }
    };
    std::map<std::pair<std::uint32_t, int>, std::vector<int>> shared;
    for (const Piece::Link& link : piece.links) {
        std::vector<int>& lane = shared[{link.from, link.fromOffset}];
        const std::size_t passed = rows[link.to] - rows[link.from] - 1;
        int previous = link.from;
        for (std::size_t step = 0; step < passed; ++step) {
            if (step == lane.size()) {
                lane.push_back(vertices.size());
                vertices.push_back({vertices[previous].row + 1, kLaneWidth});
                join(previous, lane.back(), step == 0 ? link.fromOffset : 0, 0);
            }
            previous = lane[step];
        }
        join(previous, link.to, passed == 0 ? link.fromOffset : 0, link.toOffset);
        grid.lanes.emplace_back(lane.begin(), lane.begin() + passed);
    }
    return grid;
}

/// Lays out each connected part alone and sets them side by side. Gives the centres and the whole width.
std::pair<std::vector<double>, double> placeParts(const Layers& whole, Layouter& layouter, Progress& progress) {
    const std::vector<int> leaders = leadersOf(whole.vertices.size(), whole.lines);
    struct Part {
        Layers layers;
        std::vector<int> originals;
        int top = INT32_MAX, bottom = 0;
    };
    std::map<int, Part> parts;
    std::vector<int> local;
    for (int vertex = 0; vertex < std::ssize(whole.vertices); ++vertex) {
        Part& part = parts[leaders[vertex]];
        local.push_back(part.originals.size());
        part.originals.push_back(vertex);
        part.layers.vertices.push_back(whole.vertices[vertex]);
        part.top = std::min(part.top, whole.vertices[vertex].row);
        part.bottom = std::max(part.bottom, whole.vertices[vertex].row);
    }
    for (const Layers::Line& line : whole.lines) {
        parts[leaders[line.from]].layers.lines.push_back(
            {local[line.from], local[line.to], line.fromOffset, line.toOffset, line.weight});
    }
    std::vector<double> centres(whole.vertices.size());
    std::vector<double> reached;  // by row: the right edge of the parts so far
    for (auto& [leader, part] : parts) {
        for (Layers::Vertex& vertex : part.layers.vertices) vertex.row -= part.top;
        std::vector<double> placed = layouter.place(part.layers, progress);
        double left = HUGE_VAL;
        for (std::size_t index = 0; index < placed.size(); ++index) {
            placed[index] = std::floor(placed[index] / kLayoutGrid + 0.4) * kLayoutGrid;
            left = std::min(left, placed[index] - part.layers.vertices[index].width / 2.0);
        }
        reached.resize(std::max<std::size_t>(reached.size(), part.bottom + 1), -kVertexGap);
        const auto first = reached.begin() + part.top;
        const auto end = reached.begin() + part.bottom + 1;
        double width = *std::max_element(first, end);
        const double shift = width + kVertexGap - left;
        for (std::size_t index = 0; index < placed.size(); ++index) {
            centres[part.originals[index]] = placed[index] + shift;
            width = std::max(width, placed[index] + shift + part.layers.vertices[index].width / 2.0);
        }
        std::fill(first, end, width);
    }
    return {centres, *std::max_element(reached.begin(), reached.end())};
}

/// Puts a lone exit below the nearest entry. Otherwise each block of a stack would add its offset to the last one's,
/// and the whole would drift sideways.
void straightenSpine(const Piece& piece, std::vector<double>& centres) {
    std::vector<double> entries;
    std::vector<std::size_t> exits;
    for (std::size_t box = 0; box < piece.boxes.size(); ++box) {
        if (piece.boxes[box].role == Role::Entry) entries.push_back(centres[box]);
        if (piece.boxes[box].role == Role::Exit) exits.push_back(box);
    }
    if (entries.empty() || exits.size() != 1) return;
    double& exit = centres[exits.front()];
    exit = *std::min_element(entries.begin(), entries.end(), [exit](double left, double right) {
        return std::abs(left - exit) < std::abs(right - exit);
    });
}

struct Band {
    double gapAbove = 0, top = 0, height = 0;
    double bottom() const { return top + height; }
};

std::vector<Band> bandsOf(const Piece& piece, const Layers& layers, const std::vector<double>& centres) {
    std::vector<Band> bands;
    for (std::size_t box = 0; box < piece.boxes.size(); ++box) {
        const std::size_t row = layers.vertices[box].row;
        bands.resize(std::max(bands.size(), row + 1));
        bands[row].height = std::max(bands[row].height, piece.boxes[box].height);
    }
    for (const Layers::Line& line : layers.lines) {
        const double shift = std::abs(centres[line.from] + line.fromOffset - centres[line.to] - line.toOffset);
        const bool toCard = line.to < std::ssize(piece.boxes) && piece.boxes[line.to].role == Role::Card;
        const double wanted = std::clamp(std::ceil(std::sqrt(shift) * 0.65) * kLayoutGrid, kLeastGap, kWidestGap);
        double& gap = bands[layers.vertices[line.to].row].gapAbove;
        gap = std::max({gap, wanted, toCard ? kCardGap : 0});
    }
    for (std::size_t row = 1; row < bands.size(); ++row) {
        bands[row].top = bands[row - 1].bottom() + (bands[row].gapAbove > 0 ? bands[row].gapAbove : kVertexGap);
    }
    return bands;
}

/// Spreads the lines that end on one card along its top, in the order they come from. An upright one stays upright.
void spreadEnds(const Rect& card, std::vector<Route*>& routes) {
    const auto comesFrom = [](const Route* route) { return route->points[route->points.size() - 2].x; };
    std::stable_sort(routes.begin(), routes.end(),
                     [&](const Route* a, const Route* b) { return comesFrom(a) < comesFrom(b); });
    const double last = routes.size() - 1;
    double pivot = last / 2;
    for (std::size_t index = 0; index < routes.size(); ++index) {
        if (comesFrom(routes[index]) == card.centre().x) pivot = index;
    }
    const double spacing = std::min(kInputSpacing, (card.width / 2 - 12) / std::max({pivot, last - pivot, 1.0}));
    for (std::size_t index = 0; index < routes.size(); ++index)
        routes[index]->points.back().x += (index - pivot) * spacing;
}

void dropNeedlessPoints(std::vector<Point>& points) {
    std::size_t kept = 0;
    for (const Point point : std::vector(points)) {
        if (kept > 0 && points[kept - 1] == point) continue;
        if (kept > 1 && points[kept - 1].x == point.x && points[kept - 2].x == point.x) --kept;
        points[kept++] = point;
    }
    points.resize(kept);
}

}  // namespace

Arrangement arrange(const Piece& piece, Layouter& layouter, Progress& progress) {
    if (piece.boxes.empty()) return {};
    const std::vector<int> rows = rowsOf(piece);
    const Grid grid = gridOf(piece, rows);
    auto [centres, width] = placeParts(grid.layers, layouter, progress);
    straightenSpine(piece, centres);
    const std::vector<Band> bands = bandsOf(piece, grid.layers, centres);

    Arrangement result{.width = width, .height = bands.back().bottom()};
    std::vector<std::vector<Route*>> arriving(piece.boxes.size());
    result.routes.resize(piece.links.size());
    for (std::size_t link = 0; link < piece.links.size(); ++link)
        arriving[piece.links[link].to].push_back(&result.routes[link]);
    for (std::size_t index = 0; index < piece.boxes.size(); ++index) {
        const Piece::Box& box = piece.boxes[index];
        const Band& band = bands[rows[index]];
        const auto leaves = [index](const Piece::Link& link) { return link.from == index; };
        const bool isStart = arriving[index].empty() && std::any_of(piece.links.begin(), piece.links.end(), leaves);
        const double top = isStart ? band.bottom() - box.height : band.top;
        result.boxes.push_back({centres[index] - box.width / 2.0, top, static_cast<double>(box.width), box.height});
    }
    for (std::size_t index = 0; index < piece.links.size(); ++index) {
        const Piece::Link& link = piece.links[index];
        std::vector<Point>& points = result.routes[index].points;
        const double start = centres[link.from] + link.fromOffset;
        points = {{start, result.boxes[link.from].bottom()}, {start, bands[rows[link.from]].bottom()}};
        for (const int vertex : grid.lanes[index]) {
            const Band& band = bands[grid.layers.vertices[vertex].row];
            points.insert(points.end(), {{centres[vertex], band.top}, {centres[vertex], band.bottom()}});
        }
        points.push_back({centres[link.to] + link.toOffset, result.boxes[link.to].y});
    }
    for (std::size_t box = 0; box < piece.boxes.size(); ++box) {
        if (piece.boxes[box].role == Role::Card && arriving[box].size() > 1)
            spreadEnds(result.boxes[box], arriving[box]);
    }
    for (Route& route : result.routes) {
        route.label = (route.points.back() + route.points[route.points.size() - 2]) * 0.5 - Point{0, 3};
        dropNeedlessPoints(route.points);
    }
    return result;
}

}  // namespace kernelscope
