#include "engine/analysis/plausibility.h"

#include <algorithm>

#include "engine/analysis/fixes/proposal.h"
#include "engine/base/text.h"
#include "engine/framework.h"
#include "engine/ops/inference.h"

namespace kernelscope {
namespace {

bool contradict(const Shape& left, const Shape& right) {
    const auto agree = [](Dim one, Dim other) { return !isKnown(one) || !isKnown(other) || one == other; };
    return left.ranked && right.ranked && !std::ranges::equal(left.dims, right.dims, agree);
}

bool registryHas(const Registry& registry, Symbol format) {
    const auto hasIt = [format](const Kernel& kernel) {
        return std::ranges::count(kernel.inputs, format, &Port::format) +
                   std::ranges::count(kernel.outputs, format, &Port::format) >
               0;
    };
    return std::ranges::any_of(registry.ops(), [&](Symbol op) {
        return std::ranges::any_of(registry.entriesOf(op),
                                   [&](const OpEntry& entry) { return std::ranges::any_of(entry.kernels, hasIt); });
    });
}

}  // namespace

void refuseImpossibleShape(const Analysis& analysis, Value value, const Shape& shape) {
    const Node& node = analysis.document->graph[value.node];
    if (shape.isStatic() && !shape.elements())
        throw Error({.cause = fmt::format("no tensor can be as large as {}", toText(shape))});
    if (node.isSource()) {
        const auto held = node.outputs.front().shape.elements();
        // An input's values are only a sample.
        if (node.data && node.kind != NodeKind::Input && held && shape.elements() != held)
            throw Error({.cause = fmt::format("its {} do not fit the shape {}", counted(*held, "stored value"),
                                              toText(shape))});
        if (node.device) refuseImpossibleFormat(analysis, *node.device, shape);
        return;
    }
    const std::vector<TensorType> given = inferOutputs(analysis.graph, node, fixes::languageOf(analysis)).types;
    if (value.output < given.size() && contradict(shape, given[value.output].shape)) {
        throw Error({.cause = fmt::format("{} gives {} for its inputs, not {}", node.op,
                                          toText(given[value.output].shape), toText(shape)),
                     .hint = "Change an input's shape or an attribute instead."});
    }
}

void refuseImpossibleFormat(const Analysis& analysis, Port port, const Shape& shape) {
    const Framework* framework = frameworkOf(*analysis.policy);
    if (!framework || port.format == kDefaultFormat || port.format.empty()) return;
    const std::vector<std::string_view>& formats = framework->formats;
    const bool isListed = std::ranges::count(formats, port.format.view()) > 0;
    if (!isListed && !registryHas(*analysis.registry, port.format)) {
        throw Error({.cause = fmt::format("{} has no format \"{}\"", framework->title, printable(port.format.view())),
                     .hint = didYouMean(port.format.view(), formats)});
    }
    // The policy has no device shape at all for some formats, which says nothing of this one.
    const auto fits = [&](const Shape& other) { return analysis.policy->deviceShape(other, port).has_value(); };
    if (shape.isStatic() && !fits(shape) && (fits({16, 16, 16, 16}) || fits({16, 16, 16, 16, 16})))
        throw Error({.cause = fmt::format("a tensor of shape {} cannot lie in {}", toText(shape), port.format)});
}

}  // namespace kernelscope
