#include "engine/drawing/layers.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernelscope {
namespace {

constexpr int kOrderingSweeps = 6, kSettlingSweeps = 6;

struct Wish {
    int vertex = 0;
    double x = 0, weight = 0;
};

/// Puts a row's vertices as near their wishes as their order and widths allow, by pooling those that collide.
void settle(const Layers& layers, const std::vector<Wish>& wishes, std::vector<double>& centres) {
    struct Pool {
        double sum, weight;
        std::size_t end;
    };
    std::vector<Pool> pools;
    std::vector<double> packed;
    double edge = 0;
    for (const Wish& wish : wishes) {
        const double width = layers.vertices[wish.vertex].width;
        packed.push_back(edge + width / 2);
        edge += width + kVertexGap;
        Pool pool{(wish.x - packed.back()) * wish.weight, wish.weight, packed.size()};
        for (; !pools.empty() && pools.back().sum / pools.back().weight > pool.sum / pool.weight; pools.pop_back()) {
            pool.sum += pools.back().sum;
            pool.weight += pools.back().weight;
        }
        pools.push_back(pool);
    }
    std::size_t index = 0;
    for (const Pool& pool : pools) {
        for (; index < pool.end; ++index) centres[wishes[index].vertex] = packed[index] + pool.sum / pool.weight;
    }
}

}  // namespace

std::string toText(const Layers& layers) {
    std::string text = fmt::format("{} {}", layers.vertices.size(), layers.lines.size());
    const auto out = std::back_inserter(text);
    for (const Layers::Vertex& vertex : layers.vertices) fmt::format_to(out, " {} {}", vertex.row, vertex.width);
    for (const Layers::Line& line : layers.lines) {
        fmt::format_to(out, " {} {} {} {} {}", line.from, line.to, line.fromOffset, line.toOffset, line.weight);
    }
    return text + '\n';
}

std::vector<double> placePlainly(const Layers& layers) {
    std::vector<std::vector<Wish>> rows;
    for (std::size_t index = 0; index < layers.vertices.size(); ++index) {
        const std::size_t row = layers.vertices[index].row;
        rows.resize(std::max(rows.size(), row + 1));
        rows[row].push_back({static_cast<int>(index)});
    }
    std::vector<std::vector<const Layers::Line*>> above(layers.vertices.size()), below(layers.vertices.size());
    for (const Layers::Line& line : layers.lines) {
        above[line.to].push_back(&line);
        below[line.from].push_back(&line);
    }
    std::vector<double> centres(layers.vertices.size());
    for (int sweep = 0; sweep <= kOrderingSweeps + kSettlingSweeps; ++sweep) {
        const bool down = sweep % 2 == 0;
        for (std::size_t step = 0; step < rows.size(); ++step) {
            std::vector<Wish>& row = rows[down ? step : rows.size() - 1 - step];
            for (Wish& wish : row) {
                double sum = 0;
                double weight = 0;
                for (const Layers::Line* line : (down ? above : below)[wish.vertex]) {
                    const int shift = line->fromOffset - line->toOffset;
                    sum += line->weight * (down ? centres[line->from] + shift : centres[line->to] - shift);
                    weight += line->weight;
                }
                wish = {wish.vertex, weight > 0 ? sum / weight : centres[wish.vertex], std::max(weight * weight, 0.01)};
            }
            if (sweep <= kOrderingSweeps) {
                std::stable_sort(row.begin(), row.end(), [](const Wish& a, const Wish& b) { return a.x < b.x; });
            }
            settle(layers, row, centres);
        }
    }
    return centres;
}

}  // namespace kernelscope
