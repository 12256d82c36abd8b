#include "engine/precision/wide_groups.h"

#include <algorithm>
#include <map>

#include "engine/editing/casts.h"

namespace kernelscope::precision {
namespace {

bool isLone(const FloatGraph& floats, const WideSet& wide, NodeId op) {
    const NumericRole role = floats.roleOf(op);
    if (role == NumericRole::Multiplies || role == NumericRole::Convolves) return false;
    const Node& node = floats.graph()[op];
    bool hasWideNeighbour = false;
    for (std::uint32_t index = 0; index < node.inputs.size(); ++index) {
        const Value input = node.inputs[index];
        if (floats.kindAt(Use{op, index}) != PortKind::Follows) continue;
        // A table of embeddings is worth its Cast.
        if (floats.isConstant(input.node) && role == NumericRole::Moves && index == 0) return false;
        if (floats.isConstant(input.node)) continue;
        if (floats.dtypeOf(input, wide) != DType::Float32) return false;
        hasWideNeighbour |= wide[indexOf(input.node)];
    }
    for (const Use use : floats.readers().of(op)) {
        if (floats.wantedAt(use, wide) == floats.narrow()) return false;
        hasWideNeighbour |= floats.wantedAt(use, wide) == DType::Float32 && (use.node != NodeId::None || isCast(node));
    }
    return hasWideNeighbour;
}

/// The wide ops that `start` reaches through others of its cause.
std::vector<NodeId> neighbourhoodOf(const FloatGraph& floats, const Needs& needs, NodeId start,
                                    std::vector<bool>& seen) {
    std::vector<NodeId> found;
    const auto visit = [&](NodeId id) {
        if (id == NodeId::None || seen[indexOf(id)]) return;
        const std::optional<Need>& need = needs[indexOf(id)];
        const std::optional<Need>& first = needs[indexOf(start)];
        if (!need || !first || need->cause != first->cause) return;
        if (need->cause == WideCause::NoKernel && need->why != first->why) return;
        seen[indexOf(id)] = true;
        found.push_back(id);
    };
    visit(start);
    // It grows while it is walked.
    for (std::size_t next = 0; next < found.size(); ++next) {  // NOLINT(modernize-loop-convert)
        const NodeId op = found[next];
        for (const Value input : floats.graph()[op].inputs) visit(input.node);
        for (const Use use : floats.readers().of(op)) visit(use.node);
    }
    return found;
}

}  // namespace

WideSet wideSetOf(const FloatGraph& floats, const Needs& needs) {
    WideSet wide = floats.narrowest();
    for (const NodeId op : floats.order()) wide[indexOf(op)] = wide[indexOf(op)] || needs[indexOf(op)];
    return wide;
}

void widenLoneOps(const FloatGraph& floats, std::span<const NodeId> free, Needs& needs) {
    const Need between{WideCause::Between, "Their neighbours are wide, so narrowing them would only add Casts."};
    WideSet wide = wideSetOf(floats, needs);
    for (const NodeId op : free) {
        if (wide[indexOf(op)] || !isLone(floats, wide, op)) continue;
        wide[indexOf(op)] = true;
        needs[indexOf(op)] = between;
    }
}

std::vector<WideGroup> groupsOf(const FloatGraph& floats, const Needs& needs) {
    std::vector<std::size_t> groupOf(needs.size());
    std::vector<WideGroup> groups;
    std::map<std::string, std::size_t> bySentence;
    std::vector<bool> seen(needs.size());
    for (const NodeId op : floats.order()) {
        const std::optional<Need>& own = needs[indexOf(op)];
        if (!own || !floats.counts(op)) continue;
        if (!seen[indexOf(op)]) {
            const std::vector<NodeId> near = neighbourhoodOf(floats, needs, op, seen);
            Need worst = *own;
            for (const NodeId id : near) {
                if (const std::optional<Need>& need = needs[indexOf(id)]; need && need->severity > worst.severity)
                    worst = *need;
            }
            const std::size_t index =
                worst.why.empty() ? groups.size() : bySentence.try_emplace(worst.why, groups.size()).first->second;
            if (index == groups.size()) groups.push_back({worst.cause, worst.why});
            for (const NodeId id : near) groupOf[indexOf(id)] = index;
        }
        groups[groupOf[indexOf(op)]].ops.push_back(op);
    }
    return groups;
}

}  // namespace kernelscope::precision
