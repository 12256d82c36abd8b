#include <algorithm>
#include <array>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/records/message_forms.h"

namespace kernelscope::logs::ort {
namespace {

constexpr std::string_view kListPlacements =
    "Set log_severity_level to 0 in the session's options and open that log, which names the nodes; or open the model "
    "with the same providers.";

LogEntry remark(std::string diagnosis) { return {.policy = std::string(kPolicy), .diagnosis = std::move(diagnosis)}; }

LogEntry leftToCpu(std::string_view op, std::string_view node, std::string diagnosis) {
    return {.policy = std::string(kPolicy),
            .op = std::string(op),
            .node = std::string(node),
            .backend = Symbol("CPU"),
            .diagnosis = std::move(diagnosis)};
}

/// A name that ends its line. After a node without one comes the next line, which starts with its level.
std::string_view takeName(Cursor& after) {
    Cursor ahead(after.rest());
    const std::string_view name = ahead.word();
    if (name.size() > 2 && name[0] == '[' && name[2] == ':') return {};
    return after.word();
}

/// Takes `Erf node name: N`.
LogEntry takeNode(Cursor& after) {
    const std::string_view op = after.word();
    return leftToCpu(op, after.take("node name:") ? takeName(after) : "", "");
}

/// From the source file in the logger's prefix, such as `cuda_execution_provider.cc`.
std::string_view providerThatLogged(std::string_view before) {
    const std::string_view file = Cursor(afterLast(before, ", ")).word();
    return file.substr(0, file.find("_execution_provider"));
}

std::optional<LogEntry> notInProvider(std::string_view before, Cursor& after) {
    const std::string_view spelled = trimmed(before).substr(trimmed(before).rfind(' ') + 1);
    LogEntry entry = takeNode(after);
    entry.diagnosis = fmt::format(
        "This is no failure: {} has no kernel for the op at this version and dtype, so the next provider takes it, "
        "with copies both ways. The line gives no dtype.",
        askProvider(spelled, entry));
    entry.message = fmt::format("{} ", spelled);
    entry.showsMissingKernel = true;
    return entry;
}

std::optional<LogEntry> passedOver(std::string_view before, Cursor& after) {
    LogEntry entry = takeNode(after);
    askProvider(providerThatLogged(before), entry);
    entry.diagnosis =
        "This is no failure: the provider left the node to the CPU, mostly on purpose, because it computes "
        "shapes, or else for an attribute that its kernel lacks.";
    return entry;
}

std::optional<LogEntry> keptOnCpu(std::string_view /*before*/, Cursor& after) {
    return leftToCpu("", after.take("because") ? "" : takeName(after),
                     "This is no failure, and on purpose: the node computes shapes, which is faster on the CPU.");
}

std::optional<LogEntry> copiesAdded(std::string_view before, Cursor& after) {
    const std::string_view words = trimmed(before);
    const auto count = parseInteger(words.substr(words.rfind(' ') + 1));
    if (!count || *count < 0) return std::nullopt;
    LogEntry entry = remark(fmt::format(
        "This is no failure: data crosses between host and device at {}, around nodes that stayed on the CPU.",
        counted(*count, "place")));
    askProvider(afterLast(after.until("ExecutionProvider", 300), " "), entry);
    entry.ifAlone = fmt::format("The log gives only the count. {}", kListPlacements);
    entry.message = fmt::format("{} ", *count);
    return entry;
}

std::optional<LogEntry> copyOf(Cursor& after, std::string_view diagnosis) {
    LogEntry entry = remark(std::string(diagnosis));
    entry.identity = after.until(" for ");
    if (entry.identity.empty()) return std::nullopt;
    askProvider(after.word(), entry);
    return entry;
}

std::optional<LogEntry> copyToDevice(std::string_view /*before*/, Cursor& after) {
    return copyOf(after,
                  "This is no failure: the value is copied to the device, since it is an input of the model, or the "
                  "node that makes it stayed on the CPU.");
}

std::optional<LogEntry> copyToHost(std::string_view /*before*/, Cursor& after) {
    return copyOf(after,
                  "This is no failure: the value is made on the device and copied to the host, for a reader that "
                  "stayed on the CPU or takes it there.");
}

std::optional<LogEntry> someNotAssigned(std::string_view /*before*/, Cursor& /*after*/) {
    LogEntry entry = remark("This is no failure, and often harmless: shape arithmetic is kept on the CPU on purpose.");
    entry.ifAlone = fmt::format("The line names no node. {}", kListPlacements);
    return entry;
}

/// Takes `CUDAExecutionProvider]. Number of nodes: 2`.
std::pair<std::string, std::int64_t> takePlace(Cursor& after, LogEntry& entry) {
    std::string provider = askProvider(after.until("]", 80), entry);
    const bool isCounted = after.take(". Number of nodes:");
    return {std::move(provider), isCounted ? parseInteger(takeNumber(after)).value_or(0) : 0};
}

std::optional<LogEntry> someNodesPlaced(std::string_view /*before*/, Cursor& after) {
    LogEntry entry = remark("");
    const auto [provider, count] = takePlace(after, entry);
    if (count == 0) return std::nullopt;
    const bool onCpu = provider == "CPU";
    entry.diagnosis = onCpu ? fmt::format("The CPU was left {}.", counted(count, "node"))
                            : fmt::format("{} took {}, its copies included.", provider, counted(count, "node"));
    for (Cursor list = after; std::ssize(entry.members) < count && list.skipPast("IsAssignedToAnEp]", 400);) {
        const std::string_view op = list.word();
        if (!list.take("(")) break;
        Cursor ahead = list;
        const std::string_view line = takeRestOfLine(ahead);
        LogEntry node =
            leftToCpu(op, line.substr(0, line.rfind(')')),
                      "This is no failure. The list does not say why the provider before it passed over the node.");
        node.withoutModel = "Open the model with this log to see.";
        if (!onCpu)
            node = {.policy = node.policy,
                    .op = node.op,
                    .node = node.node,
                    .backend = Symbol(provider),
                    .unremarkable = true};
        entry.members.push_back(std::move(node));
    }
    return entry;
}

std::optional<LogEntry> allNodesPlaced(std::string_view /*before*/, Cursor& after) {
    LogEntry entry = remark("");
    const std::string provider = takePlace(after, entry).first;
    entry.backend = Symbol(provider);
    entry.diagnosis =
        provider == "CPU"
            ? "Every node runs on the CPU. If another provider was asked for, it took none, or was not loaded."
            : fmt::format("Every node that is left after optimisation runs on {}.", provider);
    return entry;
}

std::optional<LogEntry> partitions(std::string_view /*before*/, Cursor& after) {
    LogEntry entry = remark("");
    const std::string provider = askProvider(Cursor(after.until(":", 40)).word(), entry);
    const auto parts = parseInteger(takeNumber(after));
    const auto all = after.skipPast("nodes in the graph:", 40) ? parseInteger(takeNumber(after)) : std::nullopt;
    const auto taken = after.skipPast(":", 60) ? parseInteger(takeNumber(after)) : std::nullopt;
    if (!parts || !all || !taken || *taken > *all) return std::nullopt;
    entry.diagnosis = fmt::format("This is no failure: {} took {} of {}, in {}.", provider, *taken,
                                  counted(*all, "node"), counted(*parts, "partition"));
    if (taken == all) return entry;
    entry.diagnosis +=
        fmt::format(" The other {} run on the CPU, and data is copied at each border between them.", *all - *taken);
    entry.ifAlone = "Set log_severity_level to 0 in the session's options and open that log, which names the nodes.";
    return entry;
}

std::optional<LogEntry> notFolded(std::string_view /*before*/, Cursor& after) {
    LogEntry entry = remark(
        "This is harmless: the CPU has no kernel for the node's dtype, mostly float16, so the node is not "
        "worked out once on loading. It still runs with the rest.");
    after.until("node '", 200);
    entry.identity = after.until("'");
    return entry;
}

std::optional<LogEntry> refusedByQnn(std::string_view /*before*/, Cursor& after) {
    if (!after.skipPast("NodeUnit (", 40)) return std::nullopt;
    const std::string_view op = after.until(")", 200);
    Cursor lines = after;
    Cursor unit(takeRestOfLine(lines));
    const std::string_view reason = trimmed(afterLast(unit.rest(), "REASON :"));
    const std::string_view node =
        unit.skipPast(fmt::format("Operator type: {} Node name:", op)) ? unit.until("Node index:") : "";
    LogEntry entry = leftToCpu(op, node, "This is no failure, but QNN refused the node, so the CPU runs it.");
    askProvider("QNN", entry);
    if (reason.starts_with("Cannot get shape")) {
        entry.diagnosis +=
            " QNN needs every shape to be fixed, and one here is symbolic, most often the batch: pin it with "
            "python -m onnxruntime.tools.make_dynamic_shape_fixed.";
    } else if (!reason.empty()) {
        entry.diagnosis += fmt::format(" Its reason: \"{}\".", validUtf8(reason.substr(0, 200)));
    }
    return entry;
}

std::optional<LogEntry> refusedByQnnBackend(std::string_view /*before*/, Cursor& after) {
    const std::string_view node = after.until("` of type `"), op = after.until("`", 200);
    if (op.empty()) return std::nullopt;
    // The type is QNN's own name for the op, which no node of the model has.
    LogEntry entry = remark(
        "QNN's backend refused the node, so the CPU runs it. The cause is a dtype, a rank or a "
        "quantisation that the backend lacks; the line does not say which.");
    entry.identity = node;
    askProvider("QNN", entry);
    return entry;
}

LogEntry withoutProvider(std::string_view name, std::string_view cause) {
    LogEntry unused;
    return remark(fmt::format("{} is not used at all, so its nodes go to the next provider, or the CPU. {}",
                              askProvider(name, unused), cause));
}

std::optional<LogEntry> providerNotBuilt(std::string_view /*before*/, Cursor& after) {
    const std::string_view name = after.until("' is not in available provider names", 80);
    if (name.empty()) return std::nullopt;
    return withoutProvider(name,
                           "The package that Python imports was built without it: install the one that has it, such "
                           "as onnxruntime-gpu, and remove the others.");
}

std::optional<LogEntry> providerNotCreated(std::string_view /*before*/, Cursor& /*after*/) {
    return withoutProvider("CUDA",
                           "It could not be started, mostly because the CUDA or cuDNN libraries are missing or of "
                           "another major version than this release was built for. No kernel is at fault.");
}

}  // namespace

std::span<const MessageForm> placements() {
    static constexpr auto kForms = std::to_array<MessageForm>({
        {"kernel not found in registries for Op type:", notInProvider},
        {"Fallback to CPU execution provider for Op type:", passedOver},
        {"Force fallback to CPU execution for node:", keptOnCpu},
        {"Memcpy nodes are added to the graph", copiesAdded},
        {"Add MemcpyFromHost after", copyToDevice},
        {"Add MemcpyToHost before", copyToHost},
        {"Some nodes were not assigned to the preferred execution providers", someNotAssigned},
        {"Node(s) placed on [", someNodesPlaced},
        {"All nodes placed on [", allNodesPlaced},
        {"number of partitions supported by", partitions},
        {"Number of partitions supported by", partitions},
        {"Could not find a CPU kernel and hence can't constant fold", notFolded},
        {"Validation FAILED for", refusedByQnn},
        {"backendValidateOpConfig() failed for node `", refusedByQnnBackend},
        {"Specified provider '", providerNotBuilt},
        {"Failed to create CUDAExecutionProvider", providerNotCreated},
    });
    return kForms;
}

}  // namespace kernelscope::logs::ort
