#include "engine/precision/constants.h"

#include <algorithm>
#include <span>

#include "engine/base/text.h"
#include "engine/run/sample_tensors.h"
#include "kernels/cast/cast.h"

namespace kernelscope::precision {
namespace {

constexpr double kMask = -10000;  // three of them still add up within float16
constexpr double kLargestScore = 1000;
constexpr double kDeepestScore = -60000;  // what lies below is taken for a mask
/// How many times an epsilon's neighbour must exceed the new epsilon.
constexpr double kFarFromZero = 1000;
constexpr std::int64_t kLargestMask = 1 << 24;  // elements

/// By node id: whether its values reach nothing but the scores of a Softmax, and those are far smaller than a mask.
std::vector<bool> onlyMasks(const FloatGraph& floats, const Ranges& ranges) {
    const Graph& graph = floats.graph();
    std::vector<bool> masks(graph.idLimit());
    const auto takesAsMask = [&](Use use) {
        if (use.node == NodeId::None) return false;
        const NumericRole role = floats.roleOf(use.node);
        if (role == NumericRole::Softmax) return ranges.of(valueAt(graph, use)).greatest < kLargestScore;
        if (role == NumericRole::ReadsShape || floats.kindAt(use) == PortKind::NoFloat) return true;
        if (role != NumericRole::Moves && role != NumericRole::Guards && role != NumericRole::Scales) return false;
        // A factor of 0 or 1 switches a mask. Any other would shrink it.
        const auto switches = [&](Value other) {
            const Range& range = ranges.of(other);
            return other == valueAt(graph, use) || range.magnitude() == 0 || range.magnitude() == 1;
        };
        // Beside scores that are themselves far below zero, a smaller mask would no longer be the least.
        const auto isScoreOrMask = [&](Value other) {
            const double least = ranges.of(other).least;
            return least > -kLargestScore || least < kDeepestScore;
        };
        const std::vector<Value>& inputs = graph[use.node].inputs;
        return masks[indexOf(use.node)] && std::ranges::all_of(inputs, isScoreOrMask) &&
               (role != NumericRole::Scales || std::ranges::all_of(inputs, switches));
    };
    std::vector<NodeId> ids = graph.sources();
    ids.insert(ids.end(), floats.order().begin(), floats.order().end());
    std::ranges::reverse(ids);
    for (const NodeId id : ids) {
        const std::span<const Use> uses = floats.readers().of(id);
        const auto onlyCompares = [&](Use use) {
            return use.node != NodeId::None && graph.typeOf({use.node}).dtype == DType::Bool;
        };
        masks[indexOf(id)] = !std::ranges::all_of(uses, onlyCompares) &&
                             std::ranges::all_of(uses, [&](Use use) { return onlyCompares(use) || takesAsMask(use); });
    }
    return masks;
}

bool isHarmlessEpsilon(const FloatGraph& floats, const Ranges& ranges, NodeId source) {
    const Range& range = ranges.of({source});
    const double smallest = limitsOf(floats.narrow()).smallest;
    if (range.elements != 1 || range.isEmpty() || range.least <= 0 || range.least >= smallest) return false;
    return std::ranges::all_of(floats.readers().of(source), [&](Use use) {
        return use.node != NodeId::None && floats.roleOf(use.node) == NumericRole::Guards &&
               ranges.of({use.node}).least >= kFarFromZero * smallest;
    });
}

/// Every finite element below `least` becomes that.
void raiseElements(Graph& graph, NodeId source, double least) {
    Node node = graph[source];
    const TensorType& type = node.outputs[0];
    Tensor tensor =
        kernels::cast(loadTensorData(*node.data, {node.name, type.dtype, type.shape}), DType::Float32).copy();
    for (float& element : std::span(tensor.mutableData<float>(), tensor.size())) {
        if (std::isfinite(element)) element = std::max(element, static_cast<float>(least));
    }
    tensor = kernels::cast(tensor, type.dtype);
    node.data = std::make_shared<const TensorData>(TensorData{std::string(tensor.data<char>(), tensor.byteCount())});
    graph.replace(source, std::move(node));
}

struct Changed {
    std::vector<std::string> names;
    double was = 0;

    std::string subject() const {
        return names.size() == 1 ? names.front() : fmt::format("{} and {} more", names.front(), names.size() - 1);
    }
};

}  // namespace

ChangedConstants changeConstants(const Graph& original, const FloatGraph& floats, const Ranges& ranges,
                                 const WideSet& wide) {
    ChangedConstants result{original};
    const FloatLimits limits = limitsOf(floats.narrow());
    const std::vector<bool> masks = onlyMasks(floats, ranges);
    Changed changedMasks, epsilons;
    const auto note = [&](Changed& changed, NodeId id) {
        if (changed.names.empty()) changed.was = ranges.of({id}).least;
        changed.names.push_back(original[id].name);
    };
    const auto isReadNarrow = [&](NodeId id) {
        return std::ranges::any_of(floats.readers().of(id),
                                   [&](Use use) { return floats.wantedAt(use, wide) == floats.narrow(); });
    };
    const auto isMask = [&](NodeId id) {
        const Range& range = ranges.of({id});
        return masks[indexOf(id)] && range.least < -limits.largest / 2 && range.greatest < kLargestScore;
    };
    for (const NodeId source : original.sources()) {
        if (!floats.isConstant(source) || !original[source].data || !isReadNarrow(source)) continue;
        if (isMask(source) && ranges.of({source}).elements <= kLargestMask) {
            raiseElements(result.graph, source, kMask);
            note(changedMasks, source);
        } else if (isHarmlessEpsilon(floats, ranges, source)) {
            raiseElements(result.graph, source, limits.smallest);
            note(epsilons, source);
        }
    }
    for (const NodeId op : floats.order()) {
        auto attribute =
            isMask(op) && isReadNarrow(op) ? floats.dialect().fillingAttribute(original[op], kMask) : std::nullopt;
        if (!attribute) continue;
        Node node = original[op];
        node.attributes.set(attribute->key, std::move(attribute->value));
        result.graph.replace(op, std::move(node));
        note(changedMasks, op);
    }

    if (!changedMasks.names.empty()) {
        result.texts.push_back(
            fmt::format("The mask value of {} was {} and is now {}. It reaches only Softmax, which gives 0 for both.",
                        changedMasks.subject(), magnitudeText(changedMasks.was), magnitudeText(kMask)));
    }
    if (!epsilons.names.empty()) {
        result.texts.push_back(fmt::format(
            "The epsilon of {} was {} and is now {}, the least that {} holds. On the samples, what it guards "
            "stays over {} times that.",
            epsilons.subject(), magnitudeText(epsilons.was), magnitudeText(limits.smallest), floats.narrow(),
            magnitudeText(kFarFromZero)));
    }
    return result;
}

}  // namespace kernelscope::precision
