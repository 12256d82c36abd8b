#include "engine/records/log_reader.h"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "engine/base/text.h"
#include "engine/framework.h"
#include "engine/readers/unique_names.h"
#include "engine/records/log_entry.h"
#include "engine/records/node_finder.h"
#include "engine/records/release_choice.h"
#include "engine/retarget.h"

namespace kernelscope {
namespace {

using logs::LogEntry;

constexpr std::size_t kMostNotices = 20;

/// The policies that follow one framework on one device start alike.
std::string_view familyOf(std::string_view name) {
    const Policy* policy = name.empty() ? nullptr : policyNamed(name);
    if (!policy) return name;
    return policy->info().family.empty() ? policy->info().name : policy->info().family;
}

std::vector<LogEntry> requiredEntries(const Input& log, Progress& progress) {
    std::vector<LogEntry> entries = logs::entriesIn(log, progress);
    if (entries.empty()) {
        throw Error({.file = log.name,
                     .cause = "it holds no message about choosing a kernel that Kernelscope knows",
                     .hint = logs::whatIsLookedFor()});
    }
    return entries;
}

Recorded recordOf(const LogEntry& entry, const Input& log) {
    return {.status = entry.status,
            .backend = entry.backend,
            .message = entry.message,
            .origin = log.path.empty() ? log.name : log.path.filename().string(),
            .diagnosis = entry.diagnosis,
            .refused = entry.refused};
}

/// Messages that name no op, each kind once.
void addNotices(const std::vector<const LogEntry*>& entries, Document& document) {
    constexpr std::size_t kMostNamed = 8;
    std::map<std::string_view, std::vector<const LogEntry*>> kinds;
    for (const LogEntry* entry : entries) kinds[entry->diagnosis].push_back(entry);
    std::size_t added = 0;
    for (const LogEntry* entry : entries) {
        document.failedInLog = document.failedInLog || entry->fails();
        const std::vector<const LogEntry*> alike = std::exchange(kinds[entry->diagnosis], {});
        if (alike.empty() || entry->diagnosis.empty() || ++added > kMostNotices) continue;
        std::vector<std::string> others;
        for (const LogEntry* other : std::span(alike).subspan(1)) {
            if (!other->identity.empty() && others.size() < kMostNamed) others.push_back(other->identity);
        }
        if (others.size() + 1 < alike.size())
            others.push_back(fmt::format("{} more", alike.size() - others.size() - 1));
        document.notices.push_back(fmt::format("The log says \"{}\"{}. {}", entry->message,
                                               others.empty() ? "" : ", and the like of " + listed(others),
                                               entry->diagnosis));
    }
}

void addNode(const LogEntry& entry, const Input& log, UniqueNames& names, Document& document) {
    Node node{.name = names.take(entry.node.empty() ? entry.op : entry.node),
              .op = Symbol(entry.op.empty() ? "Node" : entry.op),
              .domain = Symbol(entry.domain),
              .outputs = entry.outputs,
              .attributes = entry.attributes,
              .sourceLine = entry.sourceLine};
    if (node.outputs.empty()) node.outputs.emplace_back();

    Recorded record = recordOf(entry, log);
    if (!entry.withoutModel.empty()) record.diagnosis += " " + entry.withoutModel;
    record.inputDTypes.emplace();
    for (const TensorType& type : entry.inputs) {
        const std::string name = entry.inputName.empty() ? fmt::format("{}.in{}", node.name, node.inputs.size())
                                                         : fmt::format("{}.{}", node.name, entry.inputName);
        node.inputs.push_back(
            {document.graph.add({.kind = NodeKind::Input, .name = names.take(name), .outputs = {type}})});
        record.inputDTypes->push_back(type.dtype);
    }

    // A graph has one target and one list of candidates for an op, so a later message may not fit them.
    record.comparable = entry.replayable && familyOf(entry.policy) == familyOf(document.target.policy);
    if (record.comparable && !entry.kernels.empty()) {
        record.comparable = document.kernels.try_emplace(node.op, entry.kernels).first->second == entry.kernels;
    }
    if (record.comparable) record.policy = Symbol(familyOf(entry.policy));
    node.recorded = std::make_shared<const Recorded>(std::move(record));
    document.graph.add(std::move(node));
}

/// What the target states itself outranks what a message suggests.
Json optionsSuggested(const std::vector<LogEntry>& entries, const Target& target) {
    Json options;
    for (const LogEntry& entry : entries) {
        if (familyOf(entry.policy) != familyOf(target.policy)) continue;
        for (const JsonMember& option : entry.options.members()) {
            if (!target.options.find(option.key) && !options.find(option.key)) options.set(option.key, option.value);
        }
    }
    return options;
}

void turnTargetTo(const std::vector<LogEntry>& entries, Document& model) {
    const LogEntry& entry = entries.front();
    const std::string_view own = model.target.policy;
    if (familyOf(own) != familyOf(entry.policy)) {
        const std::string instead = own.empty() ? "" : fmt::format(" rather than {}", own);
        model.notices.push_back(
            fmt::format("The policy is {}{}, since the log is of that framework and device.", entry.policy, instead));
        model = retarget(std::move(model), {.policy = entry.policy});
    }
    TargetChange suggested{.options = optionsSuggested(entries, model.target)};
    suggested.options.erase("opsets");
    model = retarget(std::move(model), suggested);
}

}  // namespace

bool isFailureLog(const Input& input, std::string_view /*head*/) {
    // A log can hold a stray NUL, but not among its first letters.
    if (input.isFolder || logs::withoutLeadingHole(input).head().substr(0, 64).find('\0') != std::string::npos)
        return false;
    Progress unobserved;
    return !logs::entriesIn(input, unobserved).empty();
}

Document readFailureLog(const Input& input, Progress& progress) {
    const std::vector<LogEntry> entries = requiredEntries(input, progress);
    Document document;
    document.target.policy = entries.front().policy;
    UniqueNames names;
    std::vector<const LogEntry*> aboutTheGraph;
    for (const LogEntry& entry : entries) {
        if (entry.unremarkable) continue;
        const bool isOfANode = (entry.fails() && (entry.namesNode() || !entry.inputs.empty())) ||
                               (entry.namesNode() && !entry.withoutModel.empty());
        if (entry.op.empty() && !isOfANode) {
            aboutTheGraph.push_back(&entry);
        } else {
            addNode(entry, input, names, document);
        }
    }
    document.target.options = optionsSuggested(entries, document.target);
    addNotices(aboutTheGraph, document);
    logs::chooseRelease(document, entries);
    if (!document.graph.ops().empty()) {
        document.notices.emplace_back(
            "This is a log, not a model: each node stands for one message, with only the ports that it gives.");
    }
    return document;
}

std::vector<NodeId> recordLog(Document& model, const Input& log,
                              const std::function<Prediction(const Document&)>& predict, Progress& progress) {
    const std::vector<LogEntry> entries = requiredEntries(log, progress);
    turnTargetTo(entries, model);
    const Prediction prediction = logs::chooseReleaseThatFits(model, entries, predict, progress);
    const logs::NodeFinder finder(prediction, logs::namingOf(entries.front()));

    std::vector<NodeId> recorded;
    std::unordered_set<NodeId> seen;
    std::unordered_set<const std::vector<NodeId>*> recordedLists;
    std::vector<const LogEntry*> aboutTheGraph;
    for (const LogEntry& entry : entries) {
        progress.step("Reading the log's nodes");
        if (!entry.namesNode()) {
            aboutTheGraph.push_back(&entry);
            continue;
        }
        const std::vector<NodeId>& found = finder.find(entry);
        // An earlier message has spoken for all of them.
        if (found.size() > 1 && !entry.unremarkable && !recordedLists.insert(&found).second) continue;
        std::vector<NodeId> nodes = found;
        std::erase_if(nodes, [&model](NodeId id) { return !model.graph.contains(id); });
        if (entry.unremarkable)
            std::erase_if(nodes, [&](NodeId id) { return prediction.statusOf(id) == Status::Unknown; });
        // A session's own nodes are placed through its graph.
        if (nodes.empty() && !entry.unremarkable && (entry.fails() || !model.sessionRequest)) {
            if (entry.fails()) aboutTheGraph.push_back(&entry);
            model.warnings.push_back({.file = log.name,
                                      .cause = fmt::format("no node of the model fits \"{}\": the framework made it, "
                                                           "or the log is of another model or other dtypes",
                                                           entry.message),
                                      .hint = entry.diagnosis});
        }
        for (const NodeId id : nodes) {
            if (!seen.insert(id).second) continue;
            Recorded record = recordOf(entry, log);
            record.policy = Symbol(familyOf(entry.policy));
            record.comparable = prediction.statusOf(id) != Status::Unknown;
            record.inputDTypes.emplace();
            for (const Value input : prediction.graph[id].inputs)
                record.inputDTypes->push_back(prediction.graph.typeOf(input).dtype);
            // With the model's dtypes the verdict tells the port, so advice on getting them would be stale.
            const bool asPredicted =
                entry.showsMissingKernel ? prediction.fellBack(id) : prediction.statusOf(id) == entry.status;
            if (asPredicted && entry.kernels.empty()) record.diagnosis.clear();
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
