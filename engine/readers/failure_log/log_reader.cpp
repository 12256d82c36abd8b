#include "engine/readers/failure_log/log_reader.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "engine/base/text.h"
#include "engine/readers/failure_log/finding.h"
#include "engine/readers/unique_names.h"

namespace kernelscope {
namespace {

using logs::Finding;

constexpr std::size_t kMostNotices = 20;

/// The policies that follow one framework on one device start alike.
std::string_view familyOf(std::string_view policy) {
    for (const std::string_view family : {"ascend", "mindspore-cpu"}) {
        if (policy.starts_with(family)) return family;
    }
    return policy;
}

std::vector<Finding> requiredFindings(const Input& log, Progress& progress) {
    std::vector<Finding> findings = logs::findingsIn(log, progress);
    if (findings.empty()) {
        throw Error({.file = log.name,
                     .cause = "it holds no message of MindSpore, Paddle or ONNX Runtime about choosing a kernel",
                     .hint = "Give the whole error, from the traceback to its last line."});
    }
    return findings;
}

Recorded recordOf(const Finding& finding, const Input& log) {
    return {.status = finding.status,
            .backend = finding.backend,
            .message = finding.message,
            .origin = log.path.empty() ? log.name : log.path.filename().string(),
            .diagnosis = finding.diagnosis};
}

/// Messages that name no op, each kind once.
void addNotices(const std::vector<const Finding*>& findings, Document& document) {
    std::map<std::string_view, std::size_t> repeats;
    for (const Finding* finding : findings) ++repeats[finding->diagnosis];
    std::size_t added = 0;
    for (const Finding* finding : findings) {
        const std::size_t count = std::exchange(repeats[finding->diagnosis], 0);
        if (count == 0 || ++added > kMostNotices) continue;
        document.notices.push_back(fmt::format("The log says \"{}\"{}. {}", finding->message,
                                               count > 1 ? fmt::format(", and the like of {} more", count - 1) : "",
                                               finding->diagnosis));
    }
}

void addNode(const Finding& finding, const Input& log, UniqueNames& names, Document& document) {
    Node node{.name = names.take(finding.node.empty() ? finding.op : finding.node),
              .op = Symbol(finding.op.empty() ? "Unnamed" : finding.op),
              .domain = Symbol(finding.domain),
              .outputs = finding.outputs,
              .attributes = finding.attributes,
              .sourceLine = finding.sourceLine};
    if (node.outputs.empty()) node.outputs.emplace_back();

    Recorded record = recordOf(finding, log);
    record.inputDTypes.emplace();
    for (const TensorType& type : finding.inputs) {
        const std::string name = fmt::format("{}.in{}", node.name, node.inputs.size());
        node.inputs.push_back(
            {document.graph.add({.kind = NodeKind::Input, .name = names.take(name), .outputs = {type}})});
        record.inputDTypes->push_back(type.dtype);
    }

    // A graph has one target and one list of candidates for an op, so a later message may not fit them.
    record.comparable = finding.replayable && familyOf(finding.policy) == familyOf(document.target.policy);
    if (record.comparable && !finding.kernels.empty()) {
        record.comparable = document.kernels.try_emplace(node.op, finding.kernels).first->second == finding.kernels;
    }
    if (record.comparable) record.policy = Symbol(familyOf(finding.policy));
    node.recorded = std::make_shared<const Recorded>(std::move(record));
    document.graph.add(std::move(node));
}

/// Paddle's messages name the kernel, which for these is not the op's name.
bool isOpOfKernel(std::string_view op, std::string_view kernel) {
    constexpr std::pair<std::string_view, std::string_view> kRenamed[] = {{"elementwise_sub", "subtract"},
                                                                          {"elementwise_mul", "multiply"},
                                                                          {"elementwise_div", "divide"},
                                                                          {"elementwise_max", "maximum"},
                                                                          {"elementwise_min", "minimum"},
                                                                          {"lookup_table_v2", "embedding"},
                                                                          {"fill_constant", "full"},
                                                                          {"top_k_v2", "topk"},
                                                                          {"arg_max", "argmax"}};
    if (op == kernel || std::ranges::find(kRenamed, std::pair(op, kernel)) != std::end(kRenamed)) return true;
    for (const std::string_view prefix : {"reduce_", "elementwise_"}) {
        if (op.starts_with(prefix)) op.remove_prefix(prefix.size());
    }
    if (kernel.ends_with("_raw")) kernel.remove_suffix(4);
    return op.starts_with(kernel) &&
           (op == kernel || op.substr(kernel.size()) == "_v2" || op.substr(kernel.size()) == "2");
}

/// MindSpore numbers its nodes anew in every pass and every run.
std::string_view withoutNumber(std::string_view name) { return name.substr(0, name.rfind("-op")); }

class NodeFinder {
public:
    explicit NodeFinder(const Prediction& prediction) : m_prediction(prediction) {
        for (const NodeId id : graph().ops()) {
            m_byName.emplace(graph()[id].name, id);
            m_byScope[withoutNumber(graph()[id].name)].push_back(id);
            m_byOp[graph()[id].op.view()].push_back(id);
        }
    }

    /// The nodes that the message may mean: one, unless nothing tells them apart.
    std::vector<NodeId> find(const Finding& finding) const {
        const auto named = m_byName.find(finding.node);
        if (named != m_byName.end() && (finding.op.empty() || graph()[named->second].op == finding.op))
            return {named->second};

        std::vector<NodeId> nodes;
        if (const auto scope = m_byScope.find(withoutNumber(finding.node));
            scope != m_byScope.end() && named == m_byName.end()) {
            nodes = scope->second;
        } else if (finding.node.empty() || finding.fails()) {
            nodes = withOp(finding);
        }
        if (!finding.inputs.empty())
            std::erase_if(nodes, [&](NodeId id) { return !hasDType(id, finding.inputs.front().dtype); });
        if (finding.status == Status::Reduced) narrow(nodes, [&](NodeId id) { return hasDType(id, DType::Int64); });
        const auto asPredicted = [&](NodeId id) { return m_prediction.statusOf(id) == finding.status; };
        narrow(nodes, asPredicted);
        // A name that the model lacks is of a node that the framework made, unless one of ours fails in the same way.
        const bool isStranger = finding.policy == "onnxruntime" && !finding.node.empty();
        if (isStranger) std::erase_if(nodes, std::not_fn(asPredicted));
        return nodes;
    }

private:
    const Graph& graph() const { return m_prediction.graph; }

    std::vector<NodeId> withOp(const Finding& finding) const {
        std::vector<NodeId> nodes;
        for (const auto& [op, ids] : m_byOp) {
            if (finding.policy == "paddle" ? isOpOfKernel(op, finding.op) : op == finding.op)
                nodes.insert(nodes.end(), ids.begin(), ids.end());
        }
        std::ranges::sort(nodes);
        return nodes;
    }

    bool hasDType(NodeId id, DType dtype) const {
        return dtype == DType::Unknown || std::ranges::any_of(graph()[id].inputs, [&](Value input) {
                   const DType actual = graph().typeOf(input).dtype;
                   return input.present() && (actual == dtype || actual == DType::Unknown);
               });
    }

    static void narrow(std::vector<NodeId>& nodes, const std::function<bool(NodeId)>& keep) {
        if (std::ranges::any_of(nodes, keep)) std::erase_if(nodes, std::not_fn(keep));
    }

    const Prediction& m_prediction;
    std::unordered_map<std::string_view, NodeId> m_byName;
    std::unordered_map<std::string_view, std::vector<NodeId>> m_byScope, m_byOp;
};

void turnTargetTo(const Finding& finding, Document& model) {
    if (familyOf(model.target.policy) != familyOf(finding.policy)) {
        model.notices.push_back(
            fmt::format("The policy is {} rather than {}, since the log is of that framework and device.",
                        finding.policy, model.target.policy));
        model.target.policy = finding.policy;
        model.target.registry.clear();
    }
    for (const JsonMember& option : finding.options.members()) {
        if (option.key != "opsets" && !model.target.options.find(option.key))
            model.target.options.set(option.key, option.value);
    }
}

}  // namespace

bool isFailureLog(const Input& input, std::string_view head) {
    // A log can hold a stray NUL, but not among its first letters.
    if (input.isFolder || head.substr(0, 64).find('\0') != std::string_view::npos) return false;
    Progress unobserved;
    return !logs::findingsIn(input, unobserved).empty();
}

Document readFailureLog(const Input& input, Progress& progress) {
    const std::vector<Finding> findings = requiredFindings(input, progress);
    Document document;
    document.target.policy = findings.front().policy;
    UniqueNames names;
    std::vector<const Finding*> aboutTheGraph;
    for (const Finding& finding : findings) {
        if (finding.op.empty() && !finding.fails()) {
            aboutTheGraph.push_back(&finding);
        } else {
            addNode(finding, input, names, document);
        }
        if (familyOf(finding.policy) != familyOf(document.target.policy)) continue;
        for (const JsonMember& option : finding.options.members()) {
            if (!document.target.options.find(option.key)) document.target.options.set(option.key, option.value);
        }
    }
    addNotices(aboutTheGraph, document);
    if (!document.graph.ops().empty()) {
        document.notices.emplace_back(
            "This is a log, not a model: each node stands for one message, with only the ports that it gives.");
    }
    return document;
}

std::vector<NodeId> recordLog(Document& model, const Input& log,
                              const std::function<Prediction(const Document&)>& predict, Progress& progress) {
    const std::vector<Finding> findings = requiredFindings(log, progress);
    turnTargetTo(findings.front(), model);
    const Prediction prediction = predict(model);
    const NodeFinder finder(prediction);

    std::vector<NodeId> recorded;
    std::unordered_set<NodeId> seen;
    std::vector<const Finding*> aboutTheGraph;
    for (const Finding& finding : findings) {
        progress.step("Finding the log's nodes");
        if (finding.op.empty() && finding.node.empty()) {
            aboutTheGraph.push_back(&finding);
            continue;
        }
        std::vector<NodeId> nodes = finder.find(finding);
        std::erase_if(nodes, [&model](NodeId id) { return !model.graph.contains(id); });
        if (nodes.empty()) {
            model.warnings.push_back(
                {.file = log.name,
                 .cause = fmt::format(
                     "no node of the model fits \"{}\": the framework made it, or the log is of another model",
                     finding.message),
                 .hint = finding.diagnosis});
        }
        for (const NodeId id : nodes) {
            if (!seen.insert(id).second) continue;
            Recorded record = recordOf(finding, log);
            record.policy = Symbol(familyOf(finding.policy));
            record.inputDTypes.emplace();
            for (const Value input : prediction.graph[id].inputs)
                record.inputDTypes->push_back(prediction.graph.typeOf(input).dtype);
            // With the model's dtypes the verdict tells the port, so advice on getting them would be stale.
            const bool asPredicted = prediction.statusOf(id) == finding.status;
            if (asPredicted && finding.kernels.empty()) record.diagnosis.clear();
            if (!asPredicted && nodes.size() > 1) {
                record.diagnosis +=
                    fmt::format("{}The message does not tell which of {} it means; this is one of them.",
                                record.diagnosis.empty() ? "" : " ", counted(nodes.size(), "node"));
            }
            Node node = model.graph[id];
            node.recorded = std::make_shared<const Recorded>(std::move(record));
            model.graph.replace(id, std::move(node));
            recorded.push_back(id);
        }
    }
    addNotices(aboutTheGraph, model);
    return recorded;
}

}  // namespace kernelscope
