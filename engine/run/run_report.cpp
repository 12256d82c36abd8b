#include "engine/run/run_report.h"

#include <algorithm>
#include <ostream>

#include "engine/base/text.h"
#include "engine/framework.h"
#include "engine/run/session_run_report.h"
#include "engine/run/tensor_files.h"
#include "engine/selection/execution.h"

namespace kernelscope {
namespace {

constexpr std::size_t kMostRows = 40;
constexpr std::size_t kWidestName = 44;

/// Of the one launch that does the op's work; null if there is none, or the op was expanded.
const Kernel* kernelOf(const Analysis& analysis, NodeId op) {
    const Execution execution(analysis);
    const Rewrite* rewrite = execution.rewriteOf(op);
    if (rewrite && rewrite->kind != Rewrite::Kind::Fuse) return nullptr;
    return execution.kernelOf(execution.launchesOf(op).front());
}

std::string nameAt(const RunResult& result, NodeId op) { return printable(result.analysis->graph[op].name); }

std::string worstElementText(const NodeRun& run, std::string_view opening) {
    if (!run.worst) return {};
    return fmt::format(" {} {}: {} instead of {}.", opening, run.worst->place, run.worst->selected,
                       run.worst->declared);
}

std::string lossText(const Deviation& difference) {
    if (difference.shapesDiffer) return "its shape changes";
    const std::string_view how = difference.nans == 0        ? "overflow"
                                 : difference.overflows == 0 ? "become NaN"
                                                             : "overflow or become NaN";
    return fmt::format("{} of {} {}", difference.overflows + difference.nans, counted(difference.elements, "element"),
                       how);
}

std::string breakText(const RunResult& result, const NodeRun& run) {
    const Analysis& analysis = *result.analysis;
    const std::string name = nameAt(result, run.op);
    const std::string first = worstElementText(run, run.total.breaks() ? "The first is" : "The largest error is at");
    if (run.brokenFrom != run.op) {
        return fmt::format("{} inherits what went wrong in {}: {}.{}", name, nameAt(result, run.brokenFrom),
                           lossText(run.total), first);
    }
    if (run.overflowingInput) {
        return fmt::format("Input {} of {} overflows on its way into the kernel ({}){}.{}", *run.overflowingInput, name,
                           kernelLabel(analysis, run.op), run.total.breaks() ? ", so " + lossText(run.total) : "",
                           first);
    }
    if (!run.own.breaks()) return fmt::format("Inherited rounding breaks {}: {}.{}", name, lossText(run.total), first);
    return fmt::format("{} {} in {}: {}.{}", name, run.total.overflows > 0 ? "overflows" : "breaks",
                       analysis.state({run.op, static_cast<std::uint32_t>(run.total.output)}).dtype,
                       lossText(run.total), first);
}

std::string flipText(const RunResult& result, const NodeRun& run) {
    const Kernel* kernel = kernelOf(*result.analysis, run.op);
    const std::string where =
        run.own.flipped > 0 && kernel ? "on " + printable(kernel->backend.view()) : "because its inputs have changed";
    const Backend* backend = run.own.flipped > 0 && kernel ? findBackend(kernel->backend) : nullptr;
    return fmt::format(
        "{} answers differently {}: {} of {} flip.{}{}", nameAt(result, run.op), where, run.total.flipped,
        counted(run.total.elements, "element"), worstElementText(run, "The first is"),
        backend && backend->comparesWithTolerance
            ? " That is with the tolerance of CANN from 2025 on; whether an earlier one has it is unknown."
            : "");
}

std::string countsText(const Deviation& difference) {
    std::string text;
    for (const auto& [count, word] :
         {std::pair(difference.overflows, "overflow"), {difference.nans, "NaN"}, {difference.flipped, "flipped"}}) {
        if (count > 0) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, word);
    }
    return difference.shapesDiffer ? "another shape" : text;
}

/// The end of a scoped name tells more than its start.
std::string shortened(const std::string& name) {
    if (name.size() <= kWidestName) return name;
    std::size_t start = name.size() - kWidestName + 3;
    while ((name[start] & 0xC0) == 0x80) ++start;
    return "..." + name.substr(start);
}

bool hasEffects(const RunResult& result) {
    return std::ranges::any_of(result.nodes, [](const NodeRun& run) { return run.effect.has_value(); });
}

void writeRows(std::ostream& out, const RunResult& result, const std::vector<const NodeRun*>& rows, bool inFull) {
    const Analysis& analysis = *result.analysis;
    const bool ranked = hasEffects(result);
    const auto nameOf = [&](NodeId op) { return inFull ? nameAt(result, op) : shortened(nameAt(result, op)); };
    std::size_t nameWidth = 4;
    std::size_t opWidth = 2;
    std::size_t kernelWidth = 6;
    for (const NodeRun* run : rows) {
        nameWidth = std::min(std::max(nameWidth, nameOf(run->op).size()), 2 * kWidestName);
        opWidth = std::min(std::max(opWidth, analysis.graph[run->op].op.view().size()), kWidestName);
        kernelWidth = std::min(std::max(kernelWidth, kernelLabel(analysis, run->op).size()), kWidestName);
    }
    const auto writeRow = [&](const std::array<std::string, 10>& cells) {
        const std::string line =
            fmt::format("{:{}}  {:{}}  {:{}}  {:>8}  {:>8}  {:>8}  {:>9}{}  {:>8}  {}", cells[0], nameWidth, cells[1],
                        opWidth, cells[2], kernelWidth, cells[3], cells[4], cells[5], cells[6],
                        ranked ? fmt::format("  {:>8}", cells[7]) : "", cells[8], cells[9]);
        out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
    };
    writeRow({"node", "op", "kernel", "absolute", "relative", "own", "inherited", "effect", "time", ""});
    for (const NodeRun* run : rows) {
        const std::string counts = countsText(run->total), path = inFull || rows.size() < kMostRows ? run->path : "";
        writeRow({nameOf(run->op), printable(analysis.graph[run->op].op.view()), kernelLabel(analysis, run->op),
                  errorText(run->total.absolute), errorText(run->total.relative), errorText(run->own.relative),
                  errorText(run->inherited.relative), run->effect ? errorText(*run->effect) : "",
                  secondsText(run->seconds),
                  fmt::format("{}{}{}", counts, counts.empty() || path.empty() ? "" : "; ", path)});
    }
}

std::string numbersText(const RunResult& result) {
    const NodeRun* culprit = culpritOf(result);
    if (!culprit)
        return fmt::format("The selection changes no number in {} on these inputs.",
                           counted(result.nodes.size(), "node"));
    if (culprit->brokenFrom != NodeId::None || culprit->total.flipped > 0) return findingAt(result, *culprit);
    double worst = 0;
    for (const RunOutput& output : result.outputs) worst = std::max(worst, output.difference.relative);
    const std::string start = fmt::format(
        "{}The outputs' relative error is {}.",
        std::ranges::any_of(result.nodes, &NodeRun::exceedsHalf) ? "" : "Nothing overflows. ", errorText(worst));
    const std::string name = nameAt(result, culprit->op), kernel = kernelLabel(*result.analysis, culprit->op);
    if (!culprit->effect)
        return fmt::format("{} The largest error made in one node is {}, in {} ({}).", start,
                           errorText(culprit->own.relative), name, kernel);
    const auto tried = std::ranges::count_if(result.nodes, [](const NodeRun& run) { return run.effect.has_value(); });
    const auto rounding = std::ranges::count_if(result.nodes, [](const NodeRun& run) { return run.own.any(); });
    return fmt::format("{} {} ({}) costs most{}: alone it would cause {}.", start, name, kernel,
                       tried < rounding ? fmt::format(" of the {} tried", tried) : "", errorText(*culprit->effect));
}

/// What would make the numbers' verdict mislead, if it stood alone.
std::string reservationsText(const RunResult& result) {
    const Analysis& analysis = *result.analysis;
    std::vector<NodeId> withoutKernel;
    std::size_t assumed = 0;
    for (const NodeRun& run : result.nodes) {
        if (!analysis.decision(run.op).trace) continue;
        if (isFailure(analysis.statusOf(run.op))) withoutKernel.push_back(run.op);
        assumed += analysis.decision(run.op).assumed();
    }
    std::string text;
    if (const auto wide = std::ranges::find_if(result.nodes, &NodeRun::exceedsHalf); wide != result.nodes.end()) {
        text += fmt::format(
            " But {} gives values past float16's 65504. Its wider kernel hides that here; one that computes "
            "in float16 overflows.",
            nameAt(result, wide->op));
    }
    if (!withoutKernel.empty()) {
        text += fmt::format(" But no kernel was selected for {}{}.", nameAt(result, withoutKernel.front()),
                            withoutKernel.size() > 1 ? " and " + counted(withoutKernel.size() - 1, "other") : "");
    }
    if (result.randomWeights > 0)
        text += fmt::format(" Random values stand in for {}.", counted(result.randomWeights, "weight"));
    if (culpritOf(result)) return text;
    if (assumed > 0) text += fmt::format(" This rests on the kernels assumed for {}.", counted(assumed, "node"));
    return text;
}

Json toJson(const Deviation& difference) {
    Json json;
    json.set("absolute", difference.absolute).set("relative", difference.relative).set("elements", difference.elements);
    json.set("differing", difference.differing).set("overflows", difference.overflows).set("nans", difference.nans);
    json.set("flipped", difference.flipped);
    if (difference.shapesDiffer) json.set("shapes_differ", true);
    if (difference.first)
        json.set("output", difference.output).set("first", *difference.first).set("worst", *difference.worst);
    return json;
}

Json toJson(const RunResult& result, const NodeRun& run) {
    const Graph& graph = result.analysis->graph;
    Json json;
    json.set("name", graph[run.op].name)
        .set("op", graph[run.op].op.view())
        .set("kernel", kernelLabel(*result.analysis, run.op));
    json.set("path", run.path).set("seconds", run.seconds);
    json.set("total", toJson(run.total));
    if (!result.ranIn.empty()) return json;
    json.set("own", toJson(run.own)).set("inherited", toJson(run.inherited));
    if (run.effect) json.set("effect", *run.effect);
    json.set("broken_from", run.brokenFrom == NodeId::None ? Json() : Json(graph[run.brokenFrom].name));
    return json;
}

/// Higher is worse.
std::pair<int, double> rankOf(const NodeRun& run) {
    if (run.brokenFrom == run.op) return {5, 0};
    if (run.total.flipped > 0) return {4, 0};
    if (run.effect) return {3, *run.effect};
    return {run.own.any() ? 2 : 1, run.own.relative};
}

}  // namespace

const NodeRun* culpritOf(const RunResult& result) {
    if (!result.ranIn.empty()) return session_runs::culpritOf(result);
    const NodeRun* culprit = nullptr;
    for (const NodeRun& run : result.nodes) {
        if (run.total.any() && (!culprit || rankOf(run) > rankOf(*culprit))) culprit = &run;
    }
    return culprit;
}

std::string headlineOf(const RunResult& result) {
    return result.ranIn.empty() ? numbersText(result) + reservationsText(result) : session_runs::headlineOf(result);
}

std::string findingAt(const RunResult& result, const NodeRun& run) {
    if (!result.ranIn.empty()) return session_runs::findingAt(result, run);
    if (run.brokenFrom == run.op || run.total.breaks()) return breakText(result, run);
    if (run.total.flipped > 0) return flipText(result, run);
    if (!run.total.any()) return fmt::format("{} gives the same numbers as declared.", nameAt(result, run.op));
    return fmt::format("{} has a relative error of {}: alone it would make {}, and it inherits {}.{}",
                       nameAt(result, run.op), errorText(run.total.relative), errorText(run.own.relative),
                       errorText(run.inherited.relative), worstElementText(run, "The largest is at"));
}

std::string kernelLabel(const Analysis& analysis, NodeId op) {
    if (analysis.rewrites.isWhole) return session_runs::launchLabel(analysis, op);
    const Kernel* kernel = kernelOf(analysis, op);
    if (!kernel && (!analysis.decision(op).trace || isFailure(analysis.statusOf(op)))) return "none";
    const Execution execution(analysis);
    if (execution.launchesOf(op).empty()) return "folded";
    if (!kernel) return "expanded";
    const std::vector<Port>& ports = kernel->inputs.empty() ? kernel->outputs : kernel->inputs;
    return printable(ports.empty() ? kernel->backend.str()
                                   : fmt::format("{} {}", kernel->backend, shortNameOf(ports[0].dtype)));
}

std::string errorText(double error) { return error == 0 ? "0" : fmt::format("{:.1e}", error); }

std::string secondsText(double seconds) {
    if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
    return fmt::format("{:.{}f} ms", seconds * 1e3, seconds >= 0.1 ? 0 : seconds >= 1e-3 ? 1 : 3);
}

void writeRunText(std::ostream& out, const RunResult& result, bool allNodes) {
    if (!result.ranIn.empty()) return session_runs::writeText(out, result, allNodes);
    out << headlineOf(result) << "\n\n";
    std::vector<const NodeRun*> rows;
    for (const NodeRun& run : result.nodes) {
        if (allNodes || run.total.any() || result.nodes.size() <= kMostRows) rows.push_back(&run);
    }
    const std::size_t differing = rows.size();
    if (!allNodes && differing > kMostRows) {
        std::ranges::stable_sort(rows, std::greater(), [](const NodeRun* run) { return rankOf(*run); });
        rows.resize(kMostRows);
    }
    if (!rows.empty()) {
        writeRows(out, result, rows, allNodes);
        if (rows.size() < differing)
            out << fmt::format("{} nodes differ; these are the worst {}, worst first.\n", differing, rows.size());
        out << '\n';
    }
    for (std::size_t index = 0; index < result.outputs.size(); ++index) {
        const auto& [name, value, difference] = result.outputs[index];
        const std::string counts = countsText(difference);
        const std::string verdict = !counts.empty()    ? counts
                                    : difference.any() ? "relative error " + errorText(difference.relative)
                                                       : "unchanged";
        out << fmt::format("Output {}, {}: {}, {}\n", index, printable(name), typeText(value.declared), verdict);
    }
    out << fmt::format("\n{} ran in {} under {}.\n", counted(result.nodes.size(), "node"), secondsText(result.seconds),
                       result.analysis->provenance());
    for (const std::string& note : result.notes) out << note << '\n';
    out << kRunCaveat << '\n';
}

void writeRunJson(std::ostream& out, const RunResult& result) {
    Json notes = Json::arrayOf(result.notes);
    notes.push(result.ranIn.empty() ? kRunCaveat : session_runs::kCaveat);
    Json outputs = Json::Array();
    for (const auto& [name, value, difference] : result.outputs) {
        outputs.push(Json()
                         .set("name", name)
                         .set("dtype", nameOf(value.declared.dtype()))
                         .set("shape", Json::arrayOf(value.declared.shape().dims))
                         .set("total", toJson(difference)));
    }
    Json head;
    head.set("kernelscope_run", 1).set("answer", headlineOf(result)).set("provenance", result.analysis->provenance());
    head.set("seconds", result.seconds).set("loading_seconds", result.loadingSeconds);
    head.set("notes", std::move(notes)).set("outputs", std::move(outputs));
    out << "{\n";
    for (const JsonMember& member : head.members())
        out << fmt::format("  \"{}\": {},\n", member.key, member.value.dump());
    out << "  \"nodes\": [";
    for (const NodeRun& run : result.nodes)
        out << (&run == result.nodes.data() ? "\n    " : ",\n    ") << toJson(result, run).dump();
    out << "\n  ]\n}\n";
}

std::vector<std::filesystem::path> outputFiles(const RunResult& result, const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    for (std::size_t index = 0; index < result.outputs.size(); ++index)
        files.push_back(folder / fmt::format("{}.npy", index));
    return files;
}

void saveOutputs(const RunResult& result, const std::filesystem::path& folder, Pass pass) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) throw Error({.file = folder.string(), .cause = "the folder cannot be made: " + error.message()});
    const std::vector<std::filesystem::path> files = outputFiles(result, folder);
    for (std::size_t index = 0; index < files.size(); ++index) {
        const TensorPair& value = result.outputs[index].value;
        writeNpy(files[index], pass == Pass::Declared ? value.declared : value.selected);
    }
}

}  // namespace kernelscope
