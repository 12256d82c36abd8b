#include "engine/precision/precision.h"

#include <algorithm>

#include "engine/analysis/checking.h"
#include "engine/analysis/fixes/proposal.h"
#include "engine/base/text.h"
#include "engine/graph/model_file.h"
#include "engine/precision/constants.h"
#include "engine/precision/conversion.h"
#include "engine/precision/search.h"
#include "engine/precision/wide_groups.h"
#include "engine/run/input_samples.h"
#include "engine/run/plain_run.h"
#include "engine/run/run_report.h"
#include "engine/session/session.h"
#include "engine/writers/model_writer.h"

namespace kernelscope {
namespace precision {
namespace {

/// Of the tolerance. The rest is left for inputs that the samples lack.
constexpr double kShareAimedAt = 0.7;
/// Of the tolerance: what changed constants may cost by themselves.
constexpr double kShareOfConstants = 0.05;
constexpr std::size_t kMostGroupsMeasured = 12;
constexpr std::size_t kFewSamples = 8;
constexpr std::int64_t kLongSum = 4096;

/// Without any, there is one of random values.
std::vector<InputSample> samplesOf(const Document& document) {
    return document.samples.empty() ? std::vector<InputSample>(1) : document.samples;
}

/// By node id.
std::vector<bool> opsMatching(const Analysis& analysis, std::span<const std::string> patterns, std::string_view place) {
    const Graph& graph = analysis.document->graph;
    std::vector<bool> matches(std::max(graph.idLimit(), analysis.graph.idLimit()));
    for (const std::string& pattern : patterns) {
        std::vector<NodeId> ops = opsNamed(analysis, pattern);
        if (ops.empty())
            std::ranges::copy_if(graph.ops(), std::back_inserter(ops),
                                 [&](NodeId op) { return graph[op].op == pattern; });
        for (const NodeId op : ops) matches[indexOf(op)] = true;
        if (!ops.empty()) continue;
        std::vector<std::string_view> words;
        for (const NodeId op : graph.ops()) words.insert(words.end(), {graph[op].name, graph[op].op.view()});
        throw Error({.place = std::string(place),
                     .cause = fmt::format("no node, scope or op type is called \"{}\"", printable(pattern)),
                     .hint = didYouMean(pattern, words)});
    }
    return matches;
}

class Chooser {
public:
    Chooser(const Analysis& analysis, const PrecisionRequest& request, Progress& progress)
        : m_analysis(analysis),
          m_request(request),
          m_progress(progress),
          m_samples(samplesOf(*analysis.document)),
          m_kept(opsMatching(analysis, request.keep, "the ops to keep")),
          m_released(opsMatching(analysis, request.release, "the ops to release")),
          m_result{.request = request, .samples = m_samples.size()} {}

    PrecisionResult run() && {
        measure(m_analysis.document->graph, {});
        const Needs needsAsGiven = needsOfValues(floats(), trials().ranges(), m_request.headroom);
        m_needsOfTarget = needsOfTarget(floats(), m_progress);
        Search plain(floats(), trials(), m_result.trials, m_progress);
        m_result.plainError = plain.run(floats().narrowest()).error;
        changeHarmlessConstants();

        Search search(floats(), trials(), m_result.trials, m_progress);
        const Needs needs = chooseWideOps(search);
        const WideSet wide = wideSetOf(floats(), needs);
        m_result.groups = groupsOf(floats(), needs);
        explainSearchedGroups(search, wide);
        listOpsToKeep(wide, needsAsGiven);
        addNotes(wide, search.stoppedEarly());
        convertAndCheck(wide);
        return std::move(m_result);
    }

private:
    const FloatGraph& floats() const { return *m_floats; }
    Trials& trials() { return *m_trials; }

    void measure(Graph graph, SampleOutputs truth) {
        Document document = *m_analysis.document;
        document.graph = std::move(graph);
        m_trials.reset();
        m_floats = std::make_unique<FloatGraph>(m_analysis, std::move(document), m_request.to,
                                                m_request.narrowsInterface, m_progress);
        m_trials = std::make_unique<Trials>(floats(), m_samples, std::move(truth), m_progress);
    }

    void changeHarmlessConstants() {
        ChangedConstants changed = changeConstants(m_analysis.document->graph, floats(), trials().ranges(),
                                                   wideSetOf(floats(), m_needsOfTarget));
        if (changed.texts.empty()) return;
        measure(std::move(changed.graph), trials().truth());
        if (trials().wideError() <= kShareOfConstants * m_request.tolerance) {
            m_result.changes = std::move(changed.texts);
        } else {
            measure(m_analysis.document->graph, {});
        }
    }

    Needs chooseWideOps(Search& search) {
        Needs needs = needsOfValues(floats(), trials().ranges(), m_request.headroom);

        std::vector<NodeId> free;
        for (const NodeId op : floats().order()) {
            std::optional<Need>& need = needs[indexOf(op)];
            if (m_released[indexOf(op)] && floats().canBeNarrow(op)) need.reset();
            if (m_needsOfTarget[indexOf(op)]) need = m_needsOfTarget[indexOf(op)];
            if (!floats().canBeNarrow(op) || need) continue;
            if (m_kept[indexOf(op)]) need = Need{WideCause::Asked, "You asked to keep them."};
            if (!need && !m_released[indexOf(op)]) free.push_back(op);
        }
        const double goal = kShareAimedAt * m_request.tolerance;
        const WideSet found = search.widenUntil(goal, wideSetOf(floats(), needs), free);
        for (const NodeId op : free) {
            if (found[indexOf(op)]) needs[indexOf(op)] = Need{WideCause::Error};
        }
        // Rounding errors partly cancel, so a wider model is not always a better one.
        Needs tidied = needs;
        widenLoneOps(floats(), free, tidied);
        const WideSet wider = wideSetOf(floats(), tidied);
        if (wider == found) return needs;
        const double error = search.run(wider).error;
        return error <= goal || error <= search.run(found).error ? tidied : needs;
    }

    void explainSearchedGroups(Search& search, const WideSet& wide) {
        std::vector<WideGroup*> searched;
        for (WideGroup& group : m_result.groups) {
            if (group.cause == WideCause::Error) searched.push_back(&group);
        }
        std::ranges::stable_sort(searched, std::greater(), [](const WideGroup* group) { return group->ops.size(); });
        for (std::size_t index = 0; index < searched.size(); ++index) {
            WideGroup& group = *searched[index];
            group.why = "Their rounding adds too much to the error.";
            if (index >= kMostGroupsMeasured) continue;
            WideSet without = wide;
            for (const NodeId op : group.ops) without[indexOf(op)] = false;
            const double error = search.run(without).error;
            group.why = std::isfinite(error)
                            ? fmt::format("With them narrow, the error is {}; the search aims at {}.", errorText(error),
                                          errorText(kShareAimedAt * m_request.tolerance))
                            : "With them narrow, the outputs lose their values.";
        }
    }

    void listOpsToKeep(const WideSet& wide, const Needs& needsAsGiven) {
        const ModelFile* file = m_analysis.document->modelFile.get();
        std::size_t unnamed = 0;
        for (const NodeId op : floats().order()) {
            const bool isListed = wide[indexOf(op)] || (needsAsGiven[indexOf(op)] && !m_released[indexOf(op)]);
            if (!isListed || !floats().counts(op)) continue;
            m_result.keepList.push_back(floats().graph()[op].name);
            unnamed += file && file->isUnnamed(op);
        }
        if (const std::size_t more = m_result.keepList.size() - floats().countOf(wide); more > 0) {
            m_result.changes.push_back(
                fmt::format("Another converter, which leaves those constants as they are, must keep {} wide; the list "
                            "of ops to keep has them.",
                            counted(more, "more op")));
        }
        if (unnamed == 0) return;
        m_result.notes.push_back(
            fmt::format("{} in the list of ops to keep {} no name in the model, so other tools cannot use the list. "
                        "The converted model is not affected.",
                        counted(unnamed, "node"), unnamed == 1 ? "has" : "have"));
    }

    void addNotes(const WideSet& wide, bool stoppedEarly) {
        std::vector<std::string>& notes = m_result.notes;
        m_result.hasMadeUpValues = trials().hasMadeUpValues();
        notes.insert(notes.end(), trials().notes().begin(), trials().notes().end());
        if (m_samples.size() < kFewSamples && !m_result.hasMadeUpValues && m_request.to == DType::Float16) {
            notes.push_back(
                fmt::format("The ranges rest on only {}, with room for values {} times as large. An input of another "
                            "kind can still overflow: give more samples, or more headroom.",
                            counted(m_samples.size(), "sample"), m_request.headroom));
        }
        const ModelFile* file = m_analysis.document->modelFile.get();
        const auto isNarrowedInput = [&](NodeId id) {
            return floats().graph().contains(id) && floats().dtypeOf({id}, wide) != floats().graph().typeOf({id}).dtype;
        };
        if (const std::size_t count = file ? std::ranges::count_if(file->overridable, isNarrowedInput) : 0; count > 0) {
            notes.push_back(
                fmt::format("The model lists weights among its inputs. A caller that feeds one in place of its stored "
                            "value must now give {} for {} of them.",
                            m_request.to, count));
        }
        if (stoppedEarly)
            notes.emplace_back(
                "The search stopped at its bound, so fewer wide ops may do. Fewer or smaller samples let it go "
                "further.");
        std::multimap<std::int64_t, NodeId, std::greater<>> longSums;
        for (const NodeId op : floats().order()) {
            const std::int64_t length = sumLengthOf(floats(), trials().ranges(), op);
            if (!wide[indexOf(op)] && floats().canBeNarrow(op) && length >= kLongSum) longSums.emplace(length, op);
        }
        if (longSums.empty()) return;
        notes.push_back(
            fmt::format("Long sums stay narrow in {}; the longest is {} terms, in {}. A device that adds up in {} "
                        "loses more there than is measured here.",
                        counted(longSums.size(), "op"), magnitudeText(static_cast<double>(longSums.begin()->first)),
                        floats().graph()[longSums.begin()->second].name, m_request.to));
    }

    /// The error is measured anew on the converted graph, by code that knows nothing of the choice.
    void convertAndCheck(const WideSet& wide) {
        const SampleOutputs truth = trials().truth();
        m_trials.reset();
        const Converted converted = convert(floats(), wide);
        m_result.casts = converted.casts;
        m_result.castsOfConstants = converted.castsOfConstants;
        m_result.floatOps = floats().countOf(WideSet(wide.size(), true));
        m_result.keptWide = floats().countOf(wide);
        m_result.converted = fixes::tryDocument(m_analysis, converted.document, m_progress);
        const auto predicted =
            analyseWith(m_result.converted->document, *m_analysis.policy, m_analysis.registry, m_progress);
        for (const NodeId op : floats().order()) {
            if (!wide[indexOf(op)] && floats().counts(op) && predicted->statusOf(op) == Status::Raised)
                m_result.raisedOnTarget.push_back(op);
        }
        const auto errorOfGraph = [&](const Analysis& analysis) {
            double worst = 0;
            for (std::size_t index = 0; index < m_samples.size(); ++index) {
                try {
                    worst = std::max(
                        worst, errorOf(truth[index], runPlainly(analysis, requestFor(m_samples[index]), m_progress)));
                } catch (const Error&) {
                    // The wide model ran, so rounding has spoilt a size or an index.
                    return std::numeric_limits<double>::infinity();
                }
            }
            return worst;
        };
        m_result.error = errorOfGraph(*predicted);
        if (hasHalves(m_analysis.graph)) m_result.errorAsGiven = errorOfGraph(m_analysis);
        m_result.marks = checkChange(m_analysis, *m_result.converted, m_request.tolerance, m_progress);
        m_result.spoilt = whatIsSpoilt(m_result.marks);
    }

    std::string whatIsSpoilt(const CheckMarks& marks) const {
        const Document& original = *m_analysis.document;
        if (marks.valid.failed() && writerFor(original)->validate(original, m_progress).passed())
            return marks.valid.text;
        if (marks.loads.failed() && m_analysis.session && !m_analysis.session->failure) return marks.loads.text;
        return marks.sameNumbers.failed() && m_result.error <= m_request.tolerance ? marks.sameNumbers.text : "";
    }

    const Analysis& m_analysis;
    const PrecisionRequest& m_request;
    Progress& m_progress;
    std::vector<InputSample> m_samples;
    std::vector<bool> m_kept, m_released;
    Needs m_needsOfTarget;
    PrecisionResult m_result;
    std::unique_ptr<FloatGraph> m_floats;
    std::unique_ptr<Trials> m_trials;
};

}  // namespace
}  // namespace precision

std::string_view nameOf(WideCause cause) {
    constexpr std::array kNames{"asked",     "no kernel", "overflow", "underflow",
                                "positions", "quantised", "error",    "between wide ops"};
    return kNames[static_cast<std::size_t>(cause)];
}

bool PrecisionResult::isMet() const { return error <= request.tolerance && spoilt.empty(); }

PrecisionResult choosePrecision(const Analysis& analysis, const PrecisionRequest& request, Progress& progress) {
    if (request.to != DType::Float16 && request.to != DType::BFloat16)
        throw Error({.cause = fmt::format("a model can be narrowed to float16 or bfloat16, not to {}", request.to)});
    if (auto obstacle = obstacleTo(analysis, planRun(analysis, {}))) {
        obstacle->hint = "The whole model must run on Kernelscope's own kernels, so that its ranges can be measured.";
        throw Error(std::move(*obstacle));
    }
    if (analysis.document->graph.outputs.empty())
        throw Error({.file = analysis.document->path.string(),
                     .cause = "the graph names no outputs whose error could be measured"});
    return precision::Chooser(analysis, request, progress).run();
}

double errorOfConverted(const Analysis& original, const Analysis& converted, Progress& progress) {
    double worst = 0;
    for (const InputSample& sample : precision::samplesOf(*original.document)) {
        const RunRequest request = requestFor(sample);
        worst = std::max(worst, errorOf(runPlainly(original, request, progress, Halves::Widened),
                                        runPlainly(converted, request, progress)));
    }
    return worst;
}

}  // namespace kernelscope
