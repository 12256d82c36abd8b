#include "engine/frameworks/paddle_3/records/messages.h"

#include <algorithm>
#include <array>

#include "engine/base/text.h"
#include "engine/frameworks/paddle_3/op_table.h"
#include "engine/graph/narrowing.h"
#include "engine/records/candidate_diagnosis.h"

namespace kernelscope::paddle3 {
namespace {

using logs::Cursor;
using logs::kSomeOp;
using logs::LogEntry;
using Reading = std::optional<LogEntry>;

LogEntry failureOf(std::string_view op, std::string diagnosis, bool refused = false) {
    return {.policy = "paddle-3",
            .op = std::string(op),
            .status = Status::Unmatched,
            .diagnosis = std::move(diagnosis),
            .refused = refused};
}

/// The executor ends a message with `[operator < pd_kernel.phi_kernel > error]` or the op's own name.
std::string_view opAfter(Cursor after) {
    const std::string_view name = after.skipPast("[operator <", 2000) ? after.until(">", 200) : "";
    const bool isOwn = !name.empty() && name.find("_kernel.") == name.npos && name != "run_program";
    return isOwn ? name.substr(name.find('.') + 1) : kSomeOp;
}

Reading noKernelAtLowering(std::string_view before, Cursor& after) {
    std::string_view op = logs::afterLast(before, "op [");
    op = op.substr(0, op.find(']')).substr(op.find('.') < op.find(']') ? op.find('.') + 1 : 0);
    if (op.empty() || op.size() > Cursor::kLongestName || !after.take("(0) defs should equal op outputs"))
        return std::nullopt;
    LogEntry entry =
        failureOf(op, fmt::format("This is how Paddle 3 says that it has no kernel of {} for the node's dtype on this "
                                  "device. Mostly a float16 model is run on the CPU: use the float32 model there.",
                                  op));
    entry.withoutModel = "The message does not give the dtype: open the model with this log to see it.";
    entry.message = fmt::format("op [pd_op.{}] ", op);
    return entry;
}

Reading dtypeCheckFails(std::string_view /*before*/, Cursor& after) {
    const std::string_view op = after.until(", input:", 200), slot = after.until(",", 200);
    const DType own = after.skipPast("dtype:", 200) ? dtypeNamed(after.until(",", 40)) : DType::Unknown;
    if (op.empty() || own == DType::Unknown || !after.skipPast("expected_dtype:", 10)) return std::nullopt;
    std::vector<DType> taken;
    for (Cursor next = after;; after = next) {
        const std::string_view word = next.word();
        const DType dtype = dtypeNamed(word.substr(0, word.find(',')));
        if (dtype == DType::Unknown) break;
        taken.push_back(dtype);
    }
    std::vector<DType> suitable = taken;
    std::erase_if(suitable, [own](DType to) {
        return castRuinsValues(own, to) || isComplex(to) != isComplex(own) || to == DType::Bool;
    });
    LogEntry entry = failureOf(
        op, fmt::format("Its input {} is {}, and no kernel of {} in this build has that dtype, on any device.", slot,
                        own, op));
    if (!suitable.empty()) entry.diagnosis += fmt::format(" Cast {} to {}.", slot, logs::listedDTypes(suitable));
    entry.inputs = {{own}};
    entry.inputName = slot;
    return entry;
}

Reading dataOfOtherDType(std::string_view /*before*/, Cursor& after) {
    const DType wanted = dtypeNamed(after.until(")", 40));
    const DType own = after.skipPast("type of data (", 40) ? dtypeNamed(after.until(")", 40)) : DType::Unknown;
    if (own == DType::Unknown || wanted == DType::Unknown) return std::nullopt;
    LogEntry entry = failureOf(
        opAfter(after),
        fmt::format("The kernel reads one input as {}, but it is {}, and this op casts nothing. {}", wanted, own,
                    isInteger(wanted) ? fmt::format("That input holds indices or labels: cast it to {}.", wanted)
                                      : "Give the op's input and its weights one dtype."),
        true);
    entry.inputs = {{own}};
    return entry;
}

Reading integerMeetsFloat(std::string_view /*before*/, Cursor& after) {
    after.skipPast("between complex and real numbers.", 200);
    return failureOf(
        kSomeOp,
        "An op got two tensors that Paddle 3 does not promote, such as an integer and a float, or two kinds of "
        "integer. Cast one of them to the other's dtype with paddle.cast: the integer, if the other is a float.",
        true);
}

Reading normOverSeveralAxes(std::string_view /*before*/, Cursor& /*after*/) {
    LogEntry entry = failureOf("layer_norm",
                               "It normalises over more than the last axis, and its oneDNN kernel throws at that. Turn "
                               "oneDNN off with config.disable_mkldnn(), or flatten those axes into one first.");
    entry.options.set("use_onednn", true);
    return entry;
}

/// The message names no op, but only few oneDNN ops have an attribute of that type.
Reading attributeNotConverted(std::string_view /*before*/, Cursor& after) {
    const std::string_view type = after.take("[") ? after.until("]", 200) : "";
    std::vector<std::string> ops;
    std::string_view attribute;
    for (const Symbol op :
         type.find("DoubleAttribute>") == type.npos ? std::vector<Symbol>() : builtInRegistry().ops()) {
        const Json::Array& lists = rowOf(op, builtInRegistry())["double_lists"].items();
        if (lists.empty()) continue;
        ops.push_back(op.str());
        attribute = lists.front().text();
    }
    const std::string culprit =
        ops.empty() ? "an attribute of that type"
                    : fmt::format("the attribute {} of {}, a list of doubles,", attribute, listed(ops, "or"));
    LogEntry entry = failureOf(ops.empty() ? std::string(kSomeOp) : listed(ops, "or"),
                               fmt::format("This is a fault of Paddle 3.3, not of the model: it cannot hand {} to a "
                                           "oneDNN kernel. Turn oneDNN off, with "
                                           "config.disable_mkldnn() or in PaddleOCR with enable_mkldnn=False. Or use "
                                           "Paddle 3.2.2, if a release before 3.3 saved the model.",
                                           culprit),
                               true);
    entry.options.set("use_onednn", true);
    return entry;
}

Reading attributeOfOtherType(std::string_view /*before*/, Cursor& after) {
    const std::string_view attribute = after.until("is not right", 80);
    if (attribute.empty()) return std::nullopt;
    return failureOf(
        kSomeOp,
        fmt::format("The file holds the attribute {} in another type than this release of Paddle expects, so "
                    "mostly a later release saved it. No dtype or kernel is at fault: upgrade Paddle, or export the "
                    "model again with the release that is to run it.",
                    attribute),
        true);
}

Reading indicesAreNoIntegers(std::string_view /*before*/, Cursor& after) {
    return failureOf(opAfter(after),
                     "An input that holds indices has another dtype than int32 or int64: cast it to int64. The op's "
                     "other inputs are not at fault.",
                     true);
}

Reading promotedWithWarning(std::string_view /*before*/, Cursor& after) {
    if (!after.skipPast("automatically", 20)) return std::nullopt;
    return LogEntry{
        .policy = "paddle-3",
        .diagnosis =
            "This is no failure. An op got two different float dtypes, and Paddle promoted the narrower one, "
            "so no precision is lost. Cast one input yourself if the result is to stay narrow."};
}

}  // namespace

std::span<const logs::MessageForm> messages() {
    static constexpr auto kForms = std::to_array<logs::MessageForm>({
        {"kernel output args", noKernelAtLowering},
        {"Check data type error for op:", dtypeCheckFails},
        {"The type of data we are trying to retrieve (", dataOfOtherDType},
        {"Type promotion only support calculations", integerMeetsFloat},
        {"Layer Norm supports only last logical", normOverSeveralAxes},
        {"ConvertPirAttribute2RuntimeAttribute not support", attributeNotConverted},
        {"embedding input only support int32 and int64", indicesAreNoIntegers},
        {"The data type of Input(Index) of", indicesAreNoIntegers},
        {"Type of attribute:", attributeOfOtherType},
        {"got different data type, run type pro", promotedWithWarning},
    });
    return kForms;
}

bool meansOp(std::string_view op, std::string_view spoken) {
    const auto isIt = [op](std::string_view name) {
        return name == op || (op.ends_with('_') && op.substr(0, op.size() - 1) == name);
    };
    return std::ranges::any_of(split(spoken, ' '), isIt);
}

}  // namespace kernelscope::paddle3
