#include "engine/frameworks/cann/policy/engines.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/frameworks/cann/formats.h"

namespace kernelscope::cann {
namespace {

constexpr std::string_view kChecker = "ge: sub_ops_store.cc";
constexpr Rule kNotOnCore{"cann.not-on-ai-core", "AI Core has no {op}", kChecker};
constexpr Rule kNoDType{"cann.no-dtype", "no AI Core kernel of {op} takes {dtype} at {port}, only {dtypes}", kChecker};
constexpr Rule kMayNotNarrow{
    "cann.may-not-narrow", "AI Core's {op} takes only {dtypes} at {port}, and {why} forbids narrowing {dtype} to that",
    kChecker};
constexpr Rule kNoPlainFormat{
    "cann.no-plain-format",
    "{port} has no axes of a known meaning (its origin format is ND), and AI Core's {op} needs them for its formats",
    kChecker};
constexpr Rule kNoWholeRow{"cann.no-whole-row", "no AI Core kernel of {op} has exactly these dtypes and formats",
                           kChecker};
constexpr Rule kNoCustomRow{"cann.no-custom-row",
                            "no AI Core kernel of {op} has the dtypes that customize_dtypes asks for", kChecker};
constexpr Rule kOpenShape{"cann.open-shape",
                          "the shape of {port} is not fixed, and AI Core's {op} needs fixed shapes: give ATC "
                          "--input_shape, and Kernelscope the same sizes",
                          kChecker};
constexpr Rule kNoCpuDType{"cann.no-ai-cpu-dtype", "AI CPU's {op} does not take {dtype} at {port}, only {dtypes}",
                           "ge: aicpu_ops_kernel_info_store.cc"};

std::string dtypesText(const std::vector<Kernel>& rows, PortRef port) {
    std::vector<std::string> names;
    for (const Kernel& row : rows) {
        if (const std::string_view name = nameOf(row.at(port).dtype); std::ranges::count(names, name) == 0)
            names.emplace_back(name);
    }
    return listed(names, "or");
}

bool narrows(DType own, DType taken) {
    return (taken == DType::Float16 && isConvertible(own) && own != taken) ||
           (taken == DType::BFloat16 && own == DType::Float32);
}

/// What forbids a narrowing; empty if nothing does.
std::string_view whyNotNarrowed(const Subject& subject, const OpTable& table, Mode mode, std::string_view modeName,
                                DType taken) {
    using enum Mode;
    if (subject.isKept()) return "keep_dtype";
    const bool toFloat16 = taken == DType::Float16;
    if (mode == Origin || mode == (toFloat16 ? AllowBFloat16 : AllowFloat16) ||
        mode == (toFloat16 ? MixedBFloat16 : MixedFloat16))
        return modeName;
    const bool heedsList = mode == Float32 || mode == MixedFloat16 || mode == MixedBFloat16;
    return heedsList && table.list == MixList::Black ? "the black list" : "";
}

std::optional<Reason> dtypeRefusal(const Subject& subject, const OpTable& table, Mode mode, std::string_view modeName,
                                   PortRef port) {
    const DType own = subject.dtypeAt(port);
    std::string_view obstacle;
    for (const Kernel& row : table.rows) {
        const DType taken = row.at(port).dtype;
        if (taken == own || (isHalf(own) && taken == DType::Float32)) return std::nullopt;
        if (!narrows(own, taken)) continue;
        obstacle = whyNotNarrowed(subject, table, mode, modeName, taken);
        if (obstacle.empty()) return std::nullopt;
    }
    Reason why{obstacle.empty() ? &kNoDType : &kMayNotNarrow,
               port,
               {{"op", subject.op()}, {"dtype", own}, {"dtypes", dtypesText(table.rows, port)}}};
    if (!obstacle.empty()) why.args.push_back({"why", std::string(obstacle)});
    return why;
}

bool holdsAnyAxes(Symbol format) {
    return format == kNd || format == kFractalNz || format == kFractalZ ||
           format.view().find("RNN") != std::string_view::npos;
}

bool isWholeMatch(const Subject& subject, const Kernel& row) {
    return std::ranges::all_of(subject.ports(), [&](PortRef port) {
        const Port listed = row.at(port);
        return listed.dtype == subject.dtypeAt(port) &&
               (listed.format == kNd || listed.format == subject.originAt(port));
    });
}

}  // namespace

bool hasCustomDTypes(const Subject& subject, const Kernel& row) {
    return std::ranges::all_of(subject.ports(), [&](PortRef port) {
        const DType wanted = subject.customAt(port);
        return wanted == DType::Unknown || wanted == row.at(port).dtype;
    });
}

std::optional<Reason> aiCoreRefusal(const Subject& subject, const OpTable& table, Mode mode,
                                    std::string_view modeName) {
    const auto because = [&subject](const Rule& rule, std::optional<PortRef> port = {}) {
        return Reason{&rule, port, {{"op", subject.op()}}};
    };
    const auto anyRow = [&table](const auto& holds) { return std::ranges::any_of(table.rows, holds); };
    if (table.rows.empty()) return because(kNotOnCore);
    for (const PortRef port : subject.ports()) {
        const Shape& shape = subject.query().typeAt(port).shape;
        if (!shape.isStatic() && !(table.takesOpenShapes && (shape.ranked || table.takesOpenRanks)))
            return because(kOpenShape, port);
    }
    if (subject.isCustomised()) {
        if (!anyRow([&](const Kernel& row) { return hasCustomDTypes(subject, row); })) return because(kNoCustomRow);
    } else if (subject.op() == "Cast" || subject.op() == "TransData") {
        if (!anyRow([&](const Kernel& row) { return isWholeMatch(subject, row); })) return because(kNoWholeRow);
    }
    for (const PortRef port : subject.ports()) {
        if (auto refusal = subject.isCustomised() ? std::nullopt : dtypeRefusal(subject, table, mode, modeName, port))
            return refusal;
        if (subject.originAt(port) == kNd &&
            !anyRow([port](const Kernel& row) { return holdsAnyAxes(row.at(port).format); }))
            return because(kNoPlainFormat, port);
    }
    return std::nullopt;
}

std::optional<Reason> aiCpuRefusal(const Subject& subject, const OpTable& table, const Kernel& kernel) {
    std::optional<Reason> refusal;
    for (const std::vector<Kernel>& rows : table.cpuLists) {
        const auto lacking = std::ranges::find_if(subject.ports(), [&](PortRef port) {
            return std::ranges::none_of(rows,
                                        [&](const Kernel& row) { return row.at(port).dtype == kernel.at(port).dtype; });
        });
        if (lacking == subject.ports().end()) return std::nullopt;
        refusal = {
            &kNoCpuDType,
            *lacking,
            {{"op", subject.op()}, {"dtype", kernel.at(*lacking).dtype}, {"dtypes", dtypesText(rows, *lacking)}}};
    }
    return refusal;
}

bool isForbiddenByMode(const Reason& refusal) { return refusal.rule == &kMayNotNarrow; }

}  // namespace kernelscope::cann
