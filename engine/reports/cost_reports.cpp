#include "engine/reports/cost_reports.h"

#include <ostream>

#include "engine/analysis/costs.h"
#include "engine/analysis/explanation.h"
#include "engine/base/text.h"
#include "engine/ops/dimensions.h"
#include "engine/reports/json_report.h"
#include "engine/reports/text_table.h"
#include "engine/reports/wording.h"

namespace kernelscope {
namespace {

void writeGap(const Analysis& analysis, const Optimum& optimum, std::ostream& out) {
    if (analysis.summary.unsizedConversions > 0) {
        out << "Conversions of unknown size play no part in the search. "
            << (symbolicDimensions(analysis.graph).empty()
                    ? "The open dimensions have no names, so save the model with fixed sizes.\n"
                    : "Give the open dimensions with --dim.\n");
    }
    if (optimum.pins.empty()) {
        out << (optimum.proven ? "No choice among kernels of no lower precision converts fewer bytes.\n"
                               : "The search found no cheaper choice, but the graph is too wide to rule one out.\n");
        return;
    }
    out << fmt::format("The {} of no lower precision converts about {}, which is {} less, with {}:\n",
                       optimum.proven ? "best choice" : "best choice found", bytesText(optimum.bestBytes),
                       bytesText(optimum.frameworkBytes - optimum.bestBytes), counted(optimum.pins.size(), "pin"));
    TextTable table;
    for (const Edit& edit : optimum.pins) {
        const auto& pin = std::get<edit::SetPin>(edit);
        table.add({analysis.graph[pin.node].name, fmt::format("kernel {}", *pin.candidate),
                   signatureOf(*optimum.result->trace(pin.node).selectedKernel())});
    }
    table.write(out);
}

}  // namespace

void writeCostsAsText(const Analysis& analysis, const Optimum& optimum, std::ostream& out) {
    constexpr std::size_t kShownDepth = 3;
    TextTable table;
    table.add(
        {"scope", "ops", "conversions", "moved (estimate)", "padding (estimate)", analysis.profile ? "measured" : ""});
    for (const ScopeCost& cost : costsByScope(analysis)) {
        if (cost.depth > kShownDepth ||
            (cost.depth > 0 && cost.conversions == 0 && cost.paddingBytes == 0 && !cost.microseconds))
            continue;
        table.add(
            {std::string(2 * cost.depth, ' ') + std::string(cost.depth == 0 ? "(whole graph)" : shortName(cost.scope)),
             std::to_string(cost.ops), std::to_string(cost.conversions),
             partlyKnownBytesText(cost.convertedBytes, cost.someUnsized),
             partlyKnownBytesText(cost.paddingBytes, cost.somePaddingUnsized),
             cost.microseconds ? fmt::format("{:.0f} µs", *cost.microseconds) : ""});
    }
    table.write(out, "");
    out << '\n' << conversionLine(analysis.summary) << ".\n";
    writeGap(analysis, optimum, out);
    out << "Rules: " << printable(analysis.provenance()) << ".\n";
}

void writeCostsAsJson(const Analysis& analysis, const Optimum& optimum, std::ostream& out) {
    Json::Array scopes, pins;
    for (const ScopeCost& cost : costsByScope(analysis)) {
        Json json;
        json.set("scope", cost.scope).set("ops", cost.ops).set("conversions", cost.conversions);
        json.set("estimated_bytes", cost.convertedBytes).set("estimated_padding_bytes", cost.paddingBytes);
        if (cost.someUnsized || cost.somePaddingUnsized) json.set("some_sizes_unknown", true);
        if (cost.microseconds) json.set("microseconds", *cost.microseconds);
        scopes.push_back(std::move(json));
    }
    for (const Edit& edit : optimum.pins) {
        const auto& pin = std::get<edit::SetPin>(edit);
        pins.push_back(Json().set("name", analysis.graph[pin.node].name).set("pin", *pin.candidate));
    }
    writeOutline(Json()
                     .set("kernelscope_costs", 1)
                     .set("rules", analysis.provenance())
                     .set("framework_bytes", optimum.frameworkBytes)
                     .set("best_bytes", optimum.bestBytes)
                     .set("proven", optimum.proven)
                     .set("pins", std::move(pins))
                     .set("scopes", std::move(scopes)),
                 out);
}

}  // namespace kernelscope
