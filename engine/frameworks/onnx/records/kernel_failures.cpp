#include <algorithm>
#include <array>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/policy/causes.h"
#include "engine/frameworks/onnx/records/kernel_history.h"
#include "engine/frameworks/onnx/records/message_forms.h"
#include "engine/frameworks/onnx/records/type_names.h"
#include "engine/records/candidate_diagnosis.h"

namespace kernelscope::logs::ort {
namespace {

constexpr auto kNowhere = std::string_view::npos;

/// From `Erf(13)`, `com.microsoft.Gelu(1)` or `NAME:Erf(13)`.
std::optional<LogEntry> failureOf(std::string_view spelled, std::string_view version) {
    const auto number = parseInteger(version);
    if (spelled.empty() || !number) return std::nullopt;
    LogEntry entry{.policy = std::string(kPolicy), .status = Status::Unmatched};
    if (const std::size_t colon = spelled.rfind(':'); colon != kNowhere) {
        entry.node = spelled.substr(0, colon);
        spelled.remove_prefix(colon + 1);
    }
    const std::size_t dot = spelled.rfind('.');
    if (dot != kNowhere) entry.domain = spelled.substr(0, dot);
    entry.op = spelled.substr(dot + 1);
    entry.options.set("opsets", Json().set(entry.domain, *number));
    entry.attributes.set("since_version", *number);
    return entry;
}

std::optional<LogEntry> noImplementation(std::string_view /*before*/, Cursor& after) {
    after.take("the node");
    after.take("for op");
    const std::string_view spelled = after.until("(");
    const std::string_view version = after.until(")", 8);
    std::optional<LogEntry> entry = failureOf(spelled, version);
    if (!entry) return std::nullopt;
    if (after.take("node with name '")) entry->node = after.until("'");
    entry->diagnosis = onnxruntime::adviceByOrigin(entry->op, entry->domain, false);
    if (!entry->diagnosis.empty()) return entry;
    const std::int64_t since = *parseInteger(version);
    entry->diagnosis = fmt::format("No provider has a kernel that fits {} in its definition of opset {}. {}", entry->op,
                                   since, onnxruntime::kernelHistory(Symbol(entry->op), Symbol(entry->domain), since));
    entry->withoutModel = "The message gives no dtype: open the model with this log to see which it is.";
    return entry;
}

std::vector<DType> dtypesIn(std::string_view list) {
    std::vector<DType> dtypes;
    for (Cursor cursor(list); cursor.skipPast("tensor(");) dtypes.push_back(dtypeOfOnnxName(cursor.until(")", 40)));
    std::erase(dtypes, DType::Unknown);
    return dtypes;
}

std::optional<LogEntry> noKernelAfterPlacement(std::string_view /*before*/, Cursor& after) {
    const std::string_view spelled = after.until("(", 200);
    std::optional<LogEntry> entry = failureOf(spelled, after.until(")", 8));
    if (!entry) return std::nullopt;
    std::string_view provider;
    if (after.take("(node:'")) {
        entry->node = after.until("' ep:'");
        provider = after.until("')", 80);
    } else if (after.take("(node")) {
        entry->node = after.until(")");
    }
    askProvider(provider, *entry);
    if (const std::string_view advice = onnxruntime::adviceByOrigin(entry->op, entry->domain, false); !advice.empty()) {
        entry->diagnosis = advice;
        return entry;
    }

    // Each typed kernel of the right version adds a line; they name the dtype, but not the port that has it.
    std::vector<DType> taken;
    std::vector<DType> given;
    std::vector<std::string> ranges;
    for (Cursor rest(after.rest()); rest.skipPast("only for the following types", 4000);) {
        for (const DType dtype : dtypesIn(rest.until("but the node in the model has the following type")))
            taken.push_back(dtype);
        for (const DType dtype : dtypesIn(rest.rest().substr(0, 40))) given.push_back(dtype);
    }
    for (Cursor rest(after.rest()); ranges.size() < 12 && rest.skipPast("kernel start version:", 4000);) {
        const std::string_view first = rest.until("kernel_end_version:", 12);
        const std::string_view last = rest.word();
        std::string range = last.size() > 4 ? fmt::format("{} on", first) : fmt::format("{} to {}", first, last);
        if (std::ranges::find(ranges, range) == ranges.end()) ranges.push_back(std::move(range));
    }

    const std::string_view where = provider.empty() ? "its provider" : provider;
    if (!given.empty()) {
        entry->diagnosis = fmt::format(
            "A dtype is at fault, not the version: a port is {}, where {} takes {}. The message does "
            "not say which port.",
            listedDTypes(given), where, listedDTypes(taken));
    } else if (!ranges.empty()) {
        entry->diagnosis = fmt::format("The version is at fault: the node has {}, and {} has kernels for {}.",
                                       entry->attributes["since_version"].dump(), where, listed(ranges));
    } else {
        entry->diagnosis = fmt::format("This build has no kernel of {} in {}, so no cast helps.", entry->op, where);
        const Symbol op(entry->op), domain(entry->domain);
        if (provider.starts_with("CPU") && onnxruntime::isOnlyOnCuda(op, domain)) {
            entry->diagnosis +=
                " CUDA has one, so the model was probably optimised for CUDA: run it there, or use the original model.";
            return entry;
        }
    }
    entry->diagnosis += entry->domain == "com.microsoft"
                            ? " It is a fused op. If the model lacks it, the optimiser made it on loading: set "
                              "graph_optimization_level to ORT_ENABLE_BASIC. If the model has it, use the model from "
                              "before it was optimised."
                            : " The node had been placed already, so an optimiser, or the raising of float16, may have "
                              "made or changed it.";
    return entry;
}

}  // namespace

std::span<const MessageForm> kernelFailures() {
    static constexpr auto kForms = std::to_array<MessageForm>({
        {"Could not find an implementation for", noImplementation},
        {"No suitable kernel definition found", noImplementation},
        {"Failed to find kernel for", noKernelAfterPlacement},
    });
    return kForms;
}

}  // namespace kernelscope::logs::ort
