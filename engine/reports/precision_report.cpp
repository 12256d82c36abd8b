#include "engine/reports/precision_report.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ostream>

#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/framework.h"
#include "engine/reports/fix_report.h"
#include "engine/reports/json_report.h"
#include "engine/run/run_report.h"
#include "engine/writers/model_writer.h"

namespace kernelscope {
namespace {

constexpr std::size_t kMostGroups = 12, kMostNames = 3, kMostTypes = 6;

std::string errorPhrase(double error) {
    return std::isfinite(error) ? "an error of " + errorText(error) : "an unusable result (infinite, NaN or misshapen)";
}

/// JSON has no infinity.
Json errorJson(double error) { return std::isfinite(error) ? Json(error) : Json(); }

std::vector<std::string> namesOf(const Graph& graph, std::span<const NodeId> ops) {
    std::vector<std::string> names;
    for (const NodeId op : ops) names.push_back(graph[op].name);
    return names;
}

std::string shortened(std::vector<std::string> items, std::size_t most, std::size_t others) {
    if (items.size() <= most) return listed(items);
    items.resize(most);
    items.push_back(fmt::format("{} more", others));
    return listed(items);
}

/// Where the target's own tool converts the model, the list is what the user ships.
bool needsList(const Analysis& analysis) {
    const std::string& dialect = analysis.document->dialect;
    return !writerFor(*analysis.document) || (!dialect.empty() && dialect != analysis.policy->info().dialect);
}

/// A network repeats its layers, so the first of several like groups speaks for them.
struct LikeGroups {
    const WideGroup* first;
    std::string types;
    std::size_t count = 0;
};

std::vector<LikeGroups> groupsToShow(const PrecisionResult& result, bool all) {
    std::vector<LikeGroups> shown;
    std::map<std::pair<WideCause, std::string>, std::size_t> places;
    for (const WideGroup& group : result.groups) {
        std::string types = opTypesOf(result.converted->document->graph, group.ops);
        const std::size_t place =
            all ? shown.size() : places.try_emplace({group.cause, types}, shown.size()).first->second;
        if (place == shown.size()) shown.push_back({&group, std::move(types)});
        ++shown[place].count;
    }
    if (all || shown.size() <= kMostGroups) return shown;
    std::ranges::stable_sort(shown, std::greater(),
                             [](const LikeGroups& like) { return like.count * like.first->ops.size(); });
    shown.resize(kMostGroups);
    std::ranges::sort(shown, {}, &LikeGroups::first);
    return shown;
}

void writeGroups(const PrecisionResult& result, bool all, std::ostream& out) {
    if (!result.groups.empty()) out << "\nKept in float32:\n";
    std::size_t left = result.groups.size();
    for (const auto& [group, types, count] : groupsToShow(result, all)) {
        const std::size_t ops = group->ops.size(), most = all ? ops : kMostNames;
        out << fmt::format(
            "  {}{} ({}): {}\n      {}{}\n", printable(types), count > 1 ? fmt::format(", in {} places", count) : "",
            nameOf(group->cause), printable(group->why), count > 1 ? "first at " : "",
            printable(shortened(namesOf(result.converted->document->graph, group->ops), most, ops - most)));
        left -= count;
    }
    if (left > 0) out << fmt::format("  and {}, which --all lists\n", counted(left, "smaller group"));
}

}  // namespace

std::string opTypesOf(const Graph& graph, std::span<const NodeId> ops) {
    std::map<std::string_view, std::size_t> counts;
    for (const NodeId op : ops) ++counts[graph[op].op.view()];
    std::multimap<std::size_t, std::string_view, std::greater<>> ranked;
    for (const auto& [op, count] : counts) ranked.emplace(count, op);
    std::vector<std::string> items;
    std::size_t others = 0;
    for (const auto& [count, op] : ranked) {
        if (items.size() >= kMostTypes) others += count;
        items.push_back(fmt::format("{} {}", count, op));
    }
    return shortened(std::move(items), kMostTypes, others);
}

std::string headlineOf(const PrecisionResult& result) {
    const PrecisionRequest& request = result.request;
    if (result.floatOps == 0) return "No op of this model computes in float32, so there is nothing to narrow.";
    if (result.keptWide == result.floatOps && result.isMet())
        return fmt::format(
            "No op is left in {}: the model's {} in float32.", request.to,
            result.floatOps == 1 ? "one float op stays" : fmt::format("{} float ops all stay", result.floatOps));
    std::string text = fmt::format(
        "The tolerance of {} is {}: {} on {}, with {} of {} kept in float32 and the rest in {}. That takes {}",
        request.tolerance, result.error <= request.tolerance ? "met" : "not met", errorPhrase(result.error),
        counted(result.samples, "sample"), result.keptWide, counted(result.floatOps, "float op"), request.to,
        counted(result.casts, "Cast"));
    if (result.castsOfConstants > 0) text += fmt::format(", {} of them of constants", result.castsOfConstants);
    text += '.';
    if (!result.spoilt.empty()) text.insert(0, fmt::format("Do not ship this model: {}. ", result.spoilt));
    if (result.keptWide > 0 || !result.changes.empty())
        text += fmt::format(" A plain conversion gives {}.", errorPhrase(result.plainError));
    return text;
}

std::vector<std::string> remarksOn(const PrecisionResult& result) {
    const Graph& graph = result.converted->document->graph;
    std::vector<std::string> remarks;
    if (result.errorAsGiven) {
        std::string text =
            fmt::format("The model has 16-bit floats already. Against the same model in float32 it gives {}.",
                        errorPhrase(*result.errorAsGiven));
        const auto first = std::ranges::find_if(result.groups, [](const WideGroup& group) {
            return group.cause == WideCause::Overflow || group.cause == WideCause::Underflow ||
                   group.cause == WideCause::Error;
        });
        if (*result.errorAsGiven > result.request.tolerance && first != result.groups.end())
            text += fmt::format(" The first op that must be wide is {}.", graph[first->ops.front()].name);
        remarks.push_back(std::move(text));
    }
    std::size_t withoutKernel = 0;
    for (const WideGroup& group : result.groups)
        withoutKernel += group.cause == WideCause::NoKernel ? group.ops.size() : 0;
    if (2 * withoutKernel > result.floatOps) {
        remarks.push_back(fmt::format(
            "Most ops stay wide only for want of a {} kernel. Another target or a newer opset may have them.",
            result.request.to));
    }
    if (!result.raisedOnTarget.empty()) {
        remarks.push_back(fmt::format(
            "For want of {} kernels, this target computes {} in float32, between Casts of its own ({}). They are "
            "converted all the same, for a device that has such kernels.",
            result.request.to, counted(result.raisedOnTarget.size(), "narrow op"),
            opTypesOf(graph, result.raisedOnTarget)));
    }
    remarks.insert(remarks.end(), result.changes.begin(), result.changes.end());
    remarks.insert(remarks.end(), result.notes.begin(), result.notes.end());
    return remarks;
}

void writePrecisionText(const PrecisionResult& result, bool all, std::ostream& out) {
    out << printable(headlineOf(result)) << '\n';
    if (result.hasMadeUpValues) out << "\nWARNING: " << kMadeUpSamples << '\n';
    writeGroups(result, all, out);
    if (needsList(*result.converted) && !result.keepList.empty()) {
        out << "\nThe ops to keep, if the target's own tool converts the original model (--keep-list saves them):\n";
        for (const std::string& name : result.keepList) out << "  " << printable(name) << '\n';
        const Framework* framework = frameworkOf(*result.converted->policy);
        if (framework && framework->linesForKeeping) {
            out << "\nWith --keep-list keep_dtype.cfg, this converts the original model. It was not tried on a "
                   "device:\n";
            for (const std::string& line : framework->linesForKeeping(*result.converted->document, "keep_dtype.cfg"))
                out << "  " << line << '\n';
        }
    }
    out << "\nChecks:\n";
    writeMarks(result.marks, out);
    out << '\n';
    for (const std::string& remark : remarksOn(result)) out << "Note: " << printable(remark) << '\n';
    out << "Note: " << kPrecisionCaveat << "\nRules: " << printable(result.converted->provenance()) << ".\n";
}

void writePrecisionJson(const PrecisionResult& result, std::ostream& out) {
    const Graph& graph = result.converted->document->graph;
    Json::Array kept, groups, trials;
    for (const WideGroup& group : result.groups) {
        const std::vector<std::string> names = namesOf(graph, group.ops);
        kept.insert(kept.end(), names.begin(), names.end());
        groups.push_back(
            Json().set("cause", nameOf(group.cause)).set("why", group.why).set("nodes", Json::arrayOf(names)));
    }
    for (const PrecisionTrial& trial : result.trials)
        trials.push_back(Json().set("kept_wide", trial.keptWide).set("error", errorJson(trial.error)));
    Json json = Json()
                    .set("kernelscope_precision", 1)
                    .set("headline", headlineOf(result))
                    .set("rules", result.converted->provenance())
                    .set("to", nameOf(result.request.to))
                    .set("tolerance", result.request.tolerance)
                    .set("met", result.isMet())
                    .set("error", errorJson(result.error))
                    .set("plain_error", errorJson(result.plainError));
    if (result.errorAsGiven) json.set("error_as_given", errorJson(*result.errorAsGiven));
    json.set("samples", result.samples)
        .set("made_up_values", result.hasMadeUpValues)
        .set("float_ops", result.floatOps)
        .set("casts", result.casts)
        .set("casts_of_constants", result.castsOfConstants)
        .set("kept_wide", std::move(kept))
        .set("groups", std::move(groups))
        .set("raised_on_target", Json::arrayOf(namesOf(graph, result.raisedOnTarget)))
        .set("keep_list", Json::arrayOf(result.keepList))
        .set("marks", toJson(result.marks))
        .set("notes", Json::arrayOf(remarksOn(result)))
        .set("trials", std::move(trials));
    writeOutline(json, out);
}

void saveKeepList(const PrecisionResult& result, const std::filesystem::path& path) {
    writeFileAtomically(path, [&](std::ostream& out) {
        if (lowered(path.extension().string()) == ".json") {
            out << Json::arrayOf(result.keepList).dump() << '\n';
            return;
        }
        for (const std::string& name : result.keepList) out << printable(name) << '\n';
    });
}

}  // namespace kernelscope
