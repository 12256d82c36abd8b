#include "engine/frameworks/cann/records/refusals.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/frameworks/cann/formats.h"

namespace kernelscope::cann {
namespace {

using logs::Cursor;
using logs::LogEntry;

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Empty if the reasons name no dtype.
std::string dtypeRefusal(std::string_view reasons, LogEntry& entry) {
    Cursor text(reasons);
    if (!text.skipPast("data type DT_")) return {};
    const DType dtype = dtypeNamed(text.until(" of ", 40));
    const std::string_view side = text.until("[", 20), port = text.until("]");
    const std::string_view list =
        text.skipPast("Data Type:", 400) && text.take("{") ? text.until("}", reasons.size()) : "";
    if (side == "input") {
        entry.inputs = {{dtype}};
        entry.inputName = port;
    }
    const std::string fact =
        fmt::format("On this chip AI Core's {} does not take {} at its {} {}", entry.op, dtype, side, port);
    if (list.empty()) return fact + '.';
    const std::string_view advice =
        dtype == DType::Float32 && has(list, "DT_FLOAT16")
            ? "CANN would narrow it by itself, but the precision mode, keep_dtype or the black list forbids that: use "
              "the mode allow_fp32_to_fp16, or cast it to float16."
            : "Give it one of those.";
    return fmt::format("{}, only {}. {}", fact, dtypeListText(list), advice);
}

std::string aiCoreRefusal(std::string_view reasons, LogEntry& entry) {
    if (std::string why = dtypeRefusal(reasons, entry); !why.empty()) return why;
    if (has(reasons, "not precisely equivalent")) {
        return fmt::format(
            "This chip has no {} for this pair of dtypes and formats. If the node's name starts with trans_, CANN "
            "inserted it, and the cause is the neighbour that needs the format: change that op's dtype, or the "
            "precision mode.",
            entry.op);
    }
    if (has(reasons, "origin format ND of"))
        return fmt::format(
            "AI Core's {} needs to know which axis is which, and this tensor's format is ND. Give it four axes and a "
            "format such as NCHW.",
            entry.op);
    if (has(reasons, "op is dynamic shape") || has(reasons, "Dynamic shape is not supported"))
        return fmt::format(
            "On this chip AI Core's {} takes no dynamic shapes. Convert with fixed ones (ATC's --input_shape). No Cast "
            "helps.",
            entry.op);
    // The store of custom ops says the same of every op that is not its own.
    if (has(reasons, "[tbe-builtin]:op type"))
        return fmt::format("AI Core has no {} on this chip, in this CANN.", entry.op);
    return {};
}

std::string aiCpuRefusal(std::string_view reasons) {
    Cursor text(reasons);
    if (!text.skipPast("data_type DT_")) return {};
    const DType dtype = dtypeNamed(text.until(" of ", 40));
    return fmt::format("AI CPU does not take {} at its {}].", dtype, text.until("]"));
}

}  // namespace

std::string dtypeListText(std::string_view list) {
    std::vector<std::string> names;
    for (const std::string_view word : split(list, ',')) {
        const DType dtype = dtypeNamed(word);
        if (dtype != DType::Unknown && std::ranges::count(names, nameOf(dtype)) == 0) names.emplace_back(nameOf(dtype));
    }
    return listed(names, "or");
}

void explainRefusals(std::string_view reasons, LogEntry& entry) {
    if (reasons.empty()) {
        entry.diagnosis = fmt::format(
            "No engine of this CANN installation has {} for this chip, unless an EZ3002 that was left out of the text "
            "gives another reason. Install the package that holds it (a custom op's own, or a newer CANN), or replace "
            "the op with others.",
            entry.op);
        return;
    }
    entry.diagnosis = trimmed(fmt::format("{} {}", aiCoreRefusal(reasons, entry), aiCpuRefusal(reasons)));
    if (!entry.diagnosis.empty()) return;
    const std::string_view own = has(reasons, "Reason:") ? logs::afterLast(reasons, "Reason:") : reasons;
    entry.diagnosis =
        fmt::format("Every engine refused it, for a reason that Kernelscope does not know: \"{}\".",
                    validUtf8(trimmed(own.substr(0, std::min<std::size_t>(own.find(" No supported"), 300)))));
}

}  // namespace kernelscope::cann
