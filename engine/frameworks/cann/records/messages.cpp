#include "engine/frameworks/cann/records/messages.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/frameworks/cann/formats.h"
#include "engine/frameworks/cann/records/refusals.h"

namespace kernelscope::cann {
namespace {

using logs::afterLast;
using logs::Cursor;
using logs::LogEntry;
using Entry = std::optional<LogEntry>;

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kNoEngineStart = "No supported Ops kernel";

LogEntry entryFor(std::string_view op, std::optional<Status> status) {
    return {.policy = "cann", .op = std::string(op), .status = status};
}

LogEntry refusedByEngines(std::string_view op, std::string_view reasons) {
    LogEntry entry = entryFor(op, Status::Unmatched);
    explainRefusals(reasons, entry);
    return entry;
}

// EZ3002
Entry readRefusal(std::string_view before, Cursor& after) {
    // The message that follows names the node, and reads this one too.
    if (trimmed(after.rest()).ends_with(kNoEngineStart)) return std::nullopt;
    const std::string_view op = afterLast(before, "Optype [");
    if (op.empty() || op.find(' ') != kNowhere) return std::nullopt;
    const std::string_view reasons =
        after.rest().substr(0, std::min(after.rest().find("Possible Cause"), Cursor::kLongestName));
    after.rest().remove_prefix(reasons.size());
    LogEntry entry = refusedByEngines(op, reasons);
    entry.message = fmt::format("Optype [{}", op);
    return entry;
}

// EZ3003
Entry readNoEngine(std::string_view before, Cursor& after) {
    const std::string_view node = after.until("], optype [");
    const std::string_view op = after.until("]");
    if (node.empty() || op.empty()) return std::nullopt;
    const std::size_t refusal = before.find("] is unsupported. Reason:");
    LogEntry entry = refusedByEngines(op, refusal == kNowhere ? "" : before.substr(refusal));
    entry.node = node;
    entry.message = kNoEngineStart;
    return entry;
}

/// Takes `NAME, optype [TYPE]]`, also with the name in brackets of its own.
Entry namedOp(Cursor& after) {
    std::string_view node = after.until(", optype [");
    if (node.ends_with(']')) node.remove_suffix(1);
    const std::string_view type = after.until("]");
    if (node.empty() || type.empty()) return std::nullopt;
    LogEntry entry = entryFor(type, Status::Unmatched);
    entry.node = node;
    return entry;
}

/// `entry.op` is `ai.onnx::13::Op`, or just the op.
LogEntry withoutParser(LogEntry entry) {
    const std::vector<std::string_view> parts = split(entry.op, ':');
    const auto opset = parts.size() == 5 && parts.front() == "ai.onnx" ? parseInteger(parts[2]) : std::nullopt;
    const std::string op(parts.back());
    const bool isOutside = opset && (*opset < 8 || *opset > 18);
    entry.diagnosis = fmt::format(
        "ATC has no parser for {}{}. {} No Cast helps.", op, opset ? fmt::format(" at opset {}", *opset) : "",
        isOutside ? "Most of its parsers take opsets 8 to 18, so export the model at one of those first."
                  : "If it is a custom op, install its parser plug-in. Otherwise try another opset or a newer CANN, or "
                    "replace the op with others.");
    entry.op = op;
    entry.refused = true;
    return entry;
}

// EZ9010, once E19010
Entry readNoParser(std::string_view /*before*/, Cursor& after) {
    Entry entry = namedOp(after);
    return entry ? Entry(withoutParser(std::move(*entry))) : entry;
}

std::string_view withoutPunctuation(std::string_view word) {
    word.remove_prefix(std::min(word.find_first_not_of("['\""), word.size()));
    return word.substr(0, word.find_last_not_of("].,'\"") + 1);
}

// E16002
Entry readNoParserForType(std::string_view /*before*/, Cursor& after) {
    const std::string_view type = withoutPunctuation(after.word());
    return type.empty() ? Entry() : withoutParser(entryFor(type, Status::Unmatched));
}

// EZ0501 and E10501
Entry readNoDefinition(std::string_view /*before*/, Cursor& after) {
    Entry entry;
    if (after.take("[")) {
        entry = namedOp(after);
    } else if (const std::string_view node = after.until("with optype"); !node.empty()) {
        entry = entryFor(withoutPunctuation(after.word()), Status::Unmatched);
        entry->node = node;
    }
    if (!entry || !after.skipPast("is not registered", 8)) return std::nullopt;
    entry->diagnosis = fmt::format(
        "This CANN has no definition of {}: the package that holds the op is missing, or too old. Install it, and run "
        "its set_env.sh again.",
        entry->op);
    entry->refused = true;
    return entry;
}

// W11001
Entry readSlowEngine(std::string_view before, Cursor& /*after*/) {
    const std::string_view spelled = afterLast(before, " Op");
    const std::string_view node = withoutPunctuation(trimmed(spelled));
    if (node.empty() || node.size() > Cursor::kLongestName) return std::nullopt;
    LogEntry entry = entryFor({}, std::nullopt);
    entry.node = node;
    entry.backend = kAiCpu;
    entry.message = fmt::format("Op{}", spelled);
    entry.diagnosis =
        "This is no failure. A faster engine, nearly always AI Core, refused the node, so it runs on the slower AI "
        "CPU.";
    entry.withoutModel =
        "The message gives no reason. Most often it is an int64 or float64 operand: open the model with this log to "
        "see.";
    return entry;
}

/// The aclnn function that a message is about; empty if the text before it names none.
std::string_view callIn(std::string_view before) {
    const std::size_t start = before.rfind("call aclnn");
    if (start == kNowhere) return {};
    const std::string_view name = before.substr(start + 5);
    return name.substr(0, name.find(' '));
}

// EZ1001
Entry readUnsupportedDType(std::string_view before, Cursor& after) {
    const DType dtype = dtypeNamed(after.until(",", 40));
    if (dtype == DType::Unknown || !after.skipPast("support list [", 60)) return std::nullopt;
    const std::string taken = dtypeListText(after.until("]"));
    const std::string_view call = callIn(before), port = afterLast(trimmed(before), " ");
    LogEntry entry = entryFor(call.empty() ? "aclnn" : call, Status::Unmatched);
    entry.inputs = {{dtype}};
    entry.inputName = port;
    entry.message = fmt::format("{} ", port);
    entry.diagnosis = fmt::format(
        "On this chip and in this CANN, {} does not take {} for its argument {}, only {}. {}",
        call.empty() ? "the call" : call, dtype, port, taken,
        call == "aclnnCast"
            ? "Since the Cast itself fails, convert the tensor on the CPU, or load the model in one of those dtypes."
            : "Give it one of those.");
    return entry;
}

// EZ1001
Entry readMissingKernels(std::string_view before, Cursor& /*after*/) {
    const std::string_view call = callIn(before);
    LogEntry entry = entryFor(call.empty() ? "aclnn" : call, Status::Unmatched);
    entry.diagnosis =
        "CANN has no compiled kernels of this op for your chip. Either the kernel package for that chip and this CANN "
        "release is not installed, or the op does not support the chip at all. No dtype is at fault.";
    return entry;
}

Entry readHostFallback(std::string_view before, Cursor& /*after*/) {
    const std::string_view op = afterLast(before, "The operator '");
    if (op.empty() || op.find(' ') != kNowhere) return std::nullopt;
    LogEntry entry = entryFor(op, std::nullopt);
    entry.backend = Symbol("CPU");
    entry.message = fmt::format("The operator '{}", op);
    entry.diagnosis =
        "This is no failure: torch_npu has no kernel for this op, so its tensors are copied to the host's CPU and "
        "back, and the rest stays on the NPU. If it runs often, replace it with ops that torch_npu has.";
    return entry;
}

Entry readAiCpuFallback(std::string_view before, Cursor& after) {
    const std::string_view op = afterLast(before, "kernel [");
    const std::string_view dtypes = after.until("on AiCore", 200);
    if (op.empty() || op.find(' ') != kNowhere || dtypes.empty()) return std::nullopt;
    LogEntry entry = entryFor(op, std::nullopt);
    entry.backend = kAiCpu;
    entry.message = fmt::format("kernel [{}", op);
    entry.diagnosis =
        fmt::format("This is no failure: AI Core's {} does not take {}, so it runs on the slower AI CPU.", op, dtypes);
    if (after.skipPast("cast dtype to", 200)) {
        const std::string_view better = withoutPunctuation(after.word());
        entry.diagnosis +=
            fmt::format(" With {} it would stay on AI Core{}.", better,
                        better == "float32" ? "; that dtype holds whole numbers exactly up to 16,777,216" : "");
    }
    return entry;
}

Entry readSlowWideKernel(std::string_view before, Cursor& /*after*/) {
    const std::string_view op = trimmed(afterLast(before, " of "));
    if (op.empty() || op.find(' ') != kNowhere) return std::nullopt;
    LogEntry entry = entryFor({}, std::nullopt);
    entry.message = fmt::format("{} ", op);
    entry.diagnosis = fmt::format(
        "This is no failure: {} ran on a slow kernel for 64-bit operands. If their values allow it, make them 32 bits "
        "wide.",
        op);
    return entry;
}

constexpr auto kForms = std::to_array<logs::MessageForm>({
    {"No parser is registered for Op [", readNoParser},
    {"No ONNX parser is registered for optype", readNoParserForType},
    {"] of Ops kernel [AIcoreEngine] is unsupported. Reason:", readRefusal},
    {" and engine are found for [", readNoEngine},
    {"IR for Op ", readNoDefinition},
    {"does not hit the high-priority operator information library", readSlowEngine},
    {"not implemented for DT_", readUnsupportedDType},
    {"binary_info_config.json failed", readMissingKernels},
    {"' is not currently supported on the NPU backend", readHostFallback},
    {"] can not support dtype", readAiCpuFallback},
    {"is executed, Currently High Accuracy but Low Performance OP with 64-bit", readSlowWideKernel},
});

}  // namespace

std::span<const logs::MessageForm> messages() { return kForms; }

}  // namespace kernelscope::cann
