#include "engine/records/node_finder.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/framework.h"

namespace kernelscope::logs {
namespace {

void narrow(std::vector<NodeId>& nodes, const std::function<bool(NodeId)>& keep) {
    if (std::ranges::any_of(nodes, keep)) std::erase_if(nodes, std::not_fn(keep));
}

}  // namespace

const Naming& namingOf(const LogEntry& entry) { return frameworkOf(*policyNamed(entry.policy))->logNaming; }

NodeFinder::NodeFinder(const Prediction& prediction, const Naming& naming)
    : m_prediction(prediction), m_naming(naming) {
    for (const NodeId id : graph().ops()) {
        m_byName.emplace(graph()[id].name, id);
        m_byScope[m_naming.lastingPartOf(graph()[id].name)].push_back(id);
        m_byOp[graph()[id].op.view()].push_back(id);
    }
}

const std::vector<NodeId>& NodeFinder::find(const LogEntry& entry) const {
    const auto named = m_byName.find(entry.node);
    if (named != m_byName.end() && (entry.op.empty() || graph()[named->second].op == entry.op))
        return m_found.try_emplace(fmt::format("{}", indexOf(named->second)), 1, named->second).first->second;

    const auto found = named == m_byName.end() ? m_byScope.find(m_naming.lastingPartOf(entry.node)) : m_byScope.end();
    const std::vector<NodeId>* scope = found == m_byScope.end() ? nullptr : &found->second;
    // All that `search` reads.
    const auto [known, isNew] = m_found.try_emplace(
        fmt::format("{} {} {} {} {} {} {}", fmt::ptr(scope), entry.node.empty(),
                    entry.status ? nameOf(*entry.status) : "", entry.showsMissingKernel,
                    entry.inputs.empty() ? DType::Unknown : entry.inputs.front().dtype, entry.policy, entry.op));
    if (isNew) known->second = search(entry, scope);
    return known->second;
}

std::vector<NodeId> NodeFinder::search(const LogEntry& entry, const std::vector<NodeId>* scope) const {
    std::vector<NodeId> nodes;
    if (scope) {
        nodes = *scope;
    } else if (entry.node.empty() || entry.fails()) {
        nodes = withOp(entry);
    }
    if (!entry.inputs.empty())
        std::erase_if(nodes, [&](NodeId id) { return !hasDType(id, entry.inputs.front().dtype); });
    if (entry.status == Status::Reduced) narrow(nodes, [&](NodeId id) { return hasDType(id, DType::Int64); });
    const auto asPredicted = [&](NodeId id) {
        return entry.showsMissingKernel ? m_prediction.fellBack(id) : m_prediction.statusOf(id) == entry.status;
    };
    narrow(nodes, asPredicted);
    if (m_naming.namesInnerOps && entry.fails() && std::ranges::none_of(nodes, asPredicted)) {
        std::vector<NodeId> failing;
        std::ranges::copy_if(graph().ops(), std::back_inserter(failing), [&](NodeId id) {
            return asPredicted(id) &&
                   std::ranges::all_of(entry.inputs, [&](const TensorType& type) { return hasDType(id, type.dtype); });
        });
        // The framework stops at the first.
        if (!failing.empty()) return {failing.front()};
    }
    // A name that the model lacks is of a node that the framework made, unless one of ours fails in the same way.
    const bool isStranger = namingOf(entry).keepsNodeNames && !entry.node.empty();
    if (isStranger) std::erase_if(nodes, std::not_fn(asPredicted));
    return nodes;
}

std::vector<NodeId> NodeFinder::withOp(const LogEntry& entry) const {
    std::vector<NodeId> nodes;
    for (const auto& [op, ids] : m_byOp) {
        if (namingOf(entry).meansOp(op, entry.op)) nodes.insert(nodes.end(), ids.begin(), ids.end());
    }
    std::ranges::sort(nodes);
    return nodes;
}

bool NodeFinder::hasDType(NodeId id, DType dtype) const {
    return dtype == DType::Unknown || std::ranges::any_of(graph()[id].inputs, [&](Value input) {
               const DType actual = graph().typeOf(input).dtype;
               return input.present() && (actual == dtype || actual == DType::Unknown);
           });
}

}  // namespace kernelscope::logs
