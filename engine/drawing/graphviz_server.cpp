#include <fmt/format.h>
#include <graphviz/gvc.h>
#include <unistd.h>

#include <istream>
#include <memory>
#include <optional>
#include <ostream>
#include <set>

#include "engine/drawing/layers.h"

namespace kernelscope {
namespace {

constexpr double kPointsPerInch = 72;
constexpr int kMostItems = 100'000;
constexpr int kWidestTable = 60'000;  // Graphviz keeps a cell's width in 16 bits
constexpr unsigned kOrphanSeconds = 60;

std::optional<Layers> readLayers(std::istream& in) {
    int vertices = 0;
    int lines = 0;
    if (!(in >> vertices >> lines) || std::min(vertices, lines) < 0 || std::max(vertices, lines) > kMostItems)
        return {};
    Layers layers{std::vector<Layers::Vertex>(vertices), std::vector<Layers::Line>(lines)};
    for (Layers::Vertex& vertex : layers.vertices) in >> vertex.row >> vertex.width;
    for (Layers::Line& line : layers.lines) {
        in >> line.from >> line.to >> line.fromOffset >> line.toOffset >> line.weight;
        if (std::min(line.from, line.to) < 0 || std::max(line.from, line.to) >= vertices) return {};
    }
    return in ? std::optional(std::move(layers)) : std::nullopt;
}

// Graphviz 2.42 takes `char*` for text that it only reads.
void set(void* object, std::string key, std::string value) {
    std::string fallback;
    agsafeset(object, key.data(), value.data(), fallback.data());
}

/// The only way to tell `dot` where a line meets a box is a table with an empty cell at that place.
std::string tableWithPorts(int width, const std::set<int>& offsets) {
    std::string table = R"(<table border="0" cellborder="0" cellspacing="0" cellpadding="0"><tr>)";
    int reached = -width / 2;
    const auto cellUpTo = [&](int end, const std::string& port) {
        table +=
            fmt::format(R"(<td {} fixedsize="true" height="20" width="{}"></td>)", port, std::max(end - reached, 1));
        reached = end;
    };
    for (const int offset : offsets) {
        cellUpTo(offset - 1, "");
        cellUpTo(offset + 1, fmt::format(R"(port="p{}")", offset));
    }
    cellUpTo(width / 2, "");
    return table + "</tr></table>";
}

bool answer(GVC_t* context, const Layers& layers, std::ostream& out) {
    std::string name = "piece";
    const std::unique_ptr<Agraph_t, int (*)(Agraph_t*)> graph(agopen(name.data(), Agdirected, nullptr), agclose);
    set(graph.get(), "splines", "none");
    set(graph.get(), "nslimit", "6");
    set(graph.get(), "nodesep", fmt::format("{}", kVertexGap / kPointsPerInch));

    std::vector<std::set<int>> ports(layers.vertices.size());
    for (const Layers::Line& line : layers.lines) {
        if (line.fromOffset != 0 && layers.vertices[line.from].width < kWidestTable)
            ports[line.from].insert(line.fromOffset);
        if (line.toOffset != 0 && layers.vertices[line.to].width < kWidestTable) ports[line.to].insert(line.toOffset);
    }
    std::vector<Agnode_t*> nodes;
    for (const Layers::Vertex& vertex : layers.vertices) {
        const std::set<int>& offsets = ports[nodes.size()];
        Agnode_t* node = nodes.emplace_back(agnode(graph.get(), std::to_string(nodes.size()).data(), 1));
        set(node, "shape", "box");
        set(node, "fixedsize", "true");
        set(node, "margin", "0");
        set(node, "width", fmt::format("{}", vertex.width / kPointsPerInch));
        set(node, "label", "");
        if (offsets.empty()) continue;
        // Closing the graph frees the string.
        char* table = agstrdup_html(graph.get(), tableWithPorts(vertex.width, offsets).data());
        agset(node, std::string("label").data(), table);
    }
    for (const Layers::Line& line : layers.lines) {
        Agedge_t* edge = agedge(graph.get(), nodes[line.from], nodes[line.to], nullptr, 1);
        set(edge, "weight", std::to_string(line.weight));
        if (ports[line.from].contains(line.fromOffset)) set(edge, "tailport", fmt::format("p{}:s", line.fromOffset));
        if (ports[line.to].contains(line.toOffset)) set(edge, "headport", fmt::format("p{}:n", line.toOffset));
    }
    if (gvLayout(context, graph.get(), "dot") != 0) return false;
    for (Agnode_t* node : nodes) out << fmt::format("{:.0f} ", ND_coord(node).x - ND_coord(nodes.front()).x);
    out << '\n' << std::flush;
    gvFreeLayout(context, graph.get());
    return true;
}

}  // namespace

bool serveLayouts(std::istream& in, std::ostream& out) {
    const std::unique_ptr<GVC_t, int (*)(GVC_t*)> context(gvContext(), gvFreeContext);
    agseterr(AGERR);
    while (!(in >> std::ws).eof()) {
        const std::optional<Layers> layers = readLayers(in);
        // Ends a hung layout whose parent has died.
        alarm(kOrphanSeconds);
        const bool answered = layers && answer(context.get(), *layers, out);
        alarm(0);
        if (!answered) return false;
    }
    return true;
}

}  // namespace kernelscope
