#include "engine/frameworks/mindspore/ascend/choice.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "engine/base/text.h"
#include "engine/frameworks/mindspore/ascend/candidates.h"
#include "engine/frameworks/mindspore/ascend/formats.h"
#include "engine/frameworks/mindspore/ascend/scoring.h"
#include "engine/frameworks/mindspore/ascend/select_with_bytes_mask.h"
#include "engine/frameworks/mindspore/ascend/verdict.h"

namespace kernelscope::ascend {
namespace {

constexpr std::string_view kSelect = "kernel_select_ascend.cc: SelectKernelInfo";
constexpr std::string_view kRaiseReduce = "kernel_select_ascend.cc: FilterRaisedOrReducePrecisionMatchedKernelInfo";

struct Funnel {
    Rule ports;
    std::array<Rule, 3> dtypes;  // by status
};

constexpr Rule kShapeStage{"ascend.stage.shape", "shape", "tbe_kernel_select.cc: FilterInVaildKernelInfo"};
constexpr Funnel kFirstFunnel{
    {"ascend.stage.ports", "ports", "kernel_query.cc: FilterInvalidKernelInfo"},
    {{{"ascend.stage.exact", "same dtypes", "kernel_select_ascend.cc: FilteredKernelInfoByDtype"},
      {"ascend.stage.raise", "raise", kRaiseReduce},
      {"ascend.stage.reduce", "reduce", kRaiseReduce}}}};
constexpr Funnel kFallbackFunnel{{"ascend.stage.fallback-ports", "AICPU ports", kSelect},
                                 {{{"ascend.stage.fallback-exact", "AICPU same dtypes", kSelect},
                                   {"ascend.stage.fallback-raise", "AICPU raise", kSelect},
                                   {"ascend.stage.fallback-reduce", "AICPU reduce", kSelect}}}};

constexpr Rule kNoSuchOp{"ascend.no-such-op", "no Ascend backend has a kernel for {op}",
                         "kernel_query.cc: KernelQuery"};
constexpr Rule kNearestOp{"ascend.nearest-op", "op names must match exactly: did you mean {nearest}?",
                          "oplib.cc: FindOp"};
constexpr Rule kFellBack{"ascend.fell-back", "it fell back to AICPU{precision}, because {cause}", kSelect};
constexpr Rule kOnlyAicpu{"ascend.only-aicpu", "only AICPU has kernels for {op}", kSelect};
constexpr Rule kForced{"ascend.label-switch-forced",
                       "a LabelSwitch is forced to take the best of its first list, whatever its dtypes", kSelect};
constexpr Rule kAttributeInputs{"ascend.attribute-inputs",
                                "AICPU takes {attributes} as int64 inputs; they are shown after the node's own",
                                "kernel_select_ascend.cc: ConvertAttrToInput"};
constexpr Rule kAsAttribute{"ascend.constant-as-attribute",
                            "{port} is constant, so it becomes an attribute before selection",
                            "convert_const_input_to_attr.cc"};
constexpr Rule kCheckSupported{"ascend.check-supported",
                               "CANN is asked at run time whether it supports each {op} kernel; we assume that it does",
                               "tbe_kernel_select.cc: TbeCheckSupported"};
constexpr Rule kUnknownRank{"ascend.unknown-rank", "the rank of {port} is not known, and formats depend on it", ""};
constexpr Rule kUnknownDType{"ascend.unknown-dtype",
                             "the dtype of {port} is not known, so this verdict may change with it", ""};
constexpr Rule kPyNative{"ascend.pynative-weights",
                         "PyNative compiles each op as a graph of its own, in which {port}, a weight, counts as an "
                         "activation; that is not modelled",
                         ""};

class Choice {
public:
    Choice(const Release& release, const Query& query, const Setting& setting)
        : m_release(release), m_query(query), m_setting(setting) {
        m_trace.scorePositions = PositionCount;
        m_trace.stages.reserve(1 + kFirstFunnel.dtypes.size());
    }

    Trace make() && {
        if (const Json updated = updatedInputs(m_query, m_setting, m_release); !updated.isNull())
            m_trace.facts.set("updates_inputs", updated);
        if (const auto* listed = m_setting.listedKernels(m_query.op)) {
            splitTable(*listed);
        } else if (!askBackends()) {
            return std::move(m_trace);
        }
        decide();
        noteQuirks(m_release, m_query, m_setting, m_fallback, m_trace);
        if (m_trace.verdict.selected) m_release.afterChoice(m_query, m_trace);
        addAssumptions();
        return std::move(m_trace);
    }

private:
    void splitTable(const std::vector<Kernel>& listed) {
        std::vector<Kernel> others;
        for (const Kernel& kernel : listed) (kernel.backend == kAicpu ? m_fallback : others).push_back(kernel);
        if (others.empty() && !m_release.aicpuOnlyFallsBack()) others.swap(m_fallback);
        m_first = m_trace.add(std::move(others));
    }

    // False if the framework would stop.
    bool askBackends() {
        const bool fused = m_query.hints["in_graph_kernel"].isTrue();
        for (const Symbol backend : fused ? std::vector{kAkg} : m_release.firstBackends(m_query, m_setting)) {
            // After TBE's candidates were all refused, AICPU is a fallback like any other.
            if (backend == kAicpu && (!m_trace.candidates.empty() || m_declined)) continue;
            Offer offer = offerOf(backend, m_release, m_query, m_setting.registry);
            if (offer.broken) {
                m_trace.verdict.why = *offer.broken;
                return false;
            }
            if (offer.declined) m_declined = offer.declined;
            m_trace.assumptions.insert(m_trace.assumptions.end(), offer.assumptions.begin(), offer.assumptions.end());
            m_first = m_trace.add(std::move(offer.kernels));
            if (backend == kTbe && !m_first.empty()) {
                m_first = m_trace.filter(kShapeStage, m_first, [this](const Kernel& kernel) {
                    return refusePortCounts(m_query, kernel) ? std::nullopt : m_release.refuseShape(m_query, kernel);
                });
            }
            if (m_first.empty()) continue;
            if (backend == kAicpu) return true;
            break;
        }
        m_mayAskAicpu = true;
        return true;
    }

    // They go last, so that the node's own inputs keep their numbers.
    Query withAttributeInputs() const {
        Query extended = m_query;
        extended.inputs.resize(m_query.inputs.size() + m_release.attributeInputs(m_query).size(),
                               {{DType::Int64, {}}, {}, NodeKind::Constant});
        return extended;
    }

    void moveAttributeInputsLast(std::vector<Kernel>& kernels, std::size_t inputCount) {
        const std::vector<AttributeInput> attributes = m_release.attributeInputs(m_query);
        if (attributes.empty()) return;
        std::vector<std::string> names;
        for (const AttributeInput& attribute : attributes) names.emplace_back(attribute.name);
        m_trace.notes.push_back({&kAttributeInputs, std::nullopt, {{"attributes", listed(names)}}});
        for (Kernel& kernel : kernels) {
            if (kernel.inputs.size() != inputCount) continue;
            for (std::size_t moved = 0; moved < attributes.size(); ++moved) {
                const auto port = kernel.inputs.begin() + std::min(attributes[moved].position - moved, inputCount - 1);
                std::rotate(port, port + 1, kernel.inputs.end());
            }
            kernel.details.set("attribute_inputs", Json::arrayOf(names));
        }
    }

    Status loosestStage() const {
        return m_setting.options["reduce_precision"].isTrue() ? Status::Reduced : Status::Raised;
    }

    CandidateList withRightPorts(const Funnel& funnel, const Query& query, const CandidateList& list) {
        const auto refuse = [&](const Kernel& kernel) { return refusePortCounts(query, kernel); };
        // Nearly always every candidate passes, and the funnel is clearer without the stage.
        if (std::ranges::none_of(
                list, [&](std::size_t index) { return refuse(m_trace.candidates[index].kernel).has_value(); }))
            return list;
        return m_trace.filter(funnel.ports, list, refuse);
    }

    bool tryStages(const Funnel& funnel, const Query& query, const CandidateList& list) {
        if (list.empty()) return false;
        for (const Status stage : {Status::Exact, Status::Raised, Status::Reduced}) {
            const Rule& rule = funnel.dtypes[static_cast<std::size_t>(stage)];
            if (m_trace.verdict.selected || stage > loosestStage()) {
                m_trace.skip(rule);
                continue;
            }
            const CandidateList survivors = m_trace.filter(
                rule, list, [&](const Kernel& kernel) { return refuseDTypes(m_release, stage, query, kernel); });
            if (survivors.empty()) continue;
            m_trace.verdict.status = stage;
            selectBest(m_release, query, survivors, m_trace);
        }
        return m_trace.verdict.selected.has_value();
    }

    CandidateList allSoFar() const {
        CandidateList all(m_trace.candidates.size());
        std::iota(all.begin(), all.end(), 0);
        return all;
    }

    void decide() {
        const bool isLabelSwitch = m_query.op == "LabelSwitch";
        if (isLabelSwitch && m_release.alwaysForcesLabelSwitch() && !m_first.empty()) return force(m_first);
        const CandidateList firstLooked = allSoFar();
        const CandidateList first = withRightPorts(kFirstFunnel, m_query, m_first);
        const bool found = tryStages(kFirstFunnel, m_query, first);
        // Only what is not exact is set beside AICPU's kernels, and most nodes are exact.
        if (m_mayAskAicpu && m_trace.verdict.status != Status::Exact)
            m_fallback = offerOf(kAicpu, m_release, withAttributeInputs(), m_setting.registry).kernels;
        if (found) {
            m_trace.verdict.why = whySelected(m_release, m_query, m_trace, firstLooked);
        } else if (!tryFallback(firstLooked)) {
            if (isLabelSwitch && !first.empty()) return force(first);
            giveUp();
        }
    }

    bool tryFallback(const CandidateList& firstLooked) {
        if (m_fallback.empty()) return false;
        const Query extended = withAttributeInputs();
        moveAttributeInputsLast(m_fallback, extended.inputs.size());
        const CandidateList list = m_trace.add(m_fallback);
        if (!tryStages(kFallbackFunnel, extended, withRightPorts(kFallbackFunnel, extended, list))) return false;

        Verdict& verdict = m_trace.verdict;
        const Reason cause = m_declined ? *m_declined
                             : firstLooked.empty()
                                 ? Reason{&kOnlyAicpu, std::nullopt, {{"op", m_query.op}}}
                                 : whyNoneFits(m_release, loosestStage(), m_query, m_trace, firstLooked);
        const bool exact = verdict.status == Status::Exact;
        if (!exact) m_trace.notes.push_back(whySelected(m_release, extended, m_trace, list));
        const std::string precision = exact ? "" : fmt::format(" with {} precision", nameOf(verdict.status));
        verdict.fellBack = true;
        verdict.why = withCause({&kFellBack, cause.at, {{"precision", precision}}}, cause);
        return true;
    }

    void force(const CandidateList& list) {
        selectBest(m_release, m_query, list, m_trace);
        m_trace.verdict.status = Status::Exact;
        m_trace.verdict.why = {&kForced};
    }

    void giveUp() {
        if (!m_trace.candidates.empty()) {
            m_trace.verdict.why = whyNoneFits(m_release, loosestStage(), m_query, m_trace, allSoFar());
            if (m_declined) m_trace.notes.push_back(*m_declined);
            return;
        }
        m_trace.verdict.why = m_declined.value_or(Reason{&kNoSuchOp, std::nullopt, {{"op", m_query.op}}});
        const bool known = m_setting.listedKernels(m_query.op) || !m_setting.registry.entriesOf(m_query.op).empty();
        if (const Symbol nearest = known ? Symbol() : m_setting.registry.nearestOp(m_query.op); !nearest.empty()) {
            m_trace.notes.push_back({&kNearestOp, std::nullopt, {{"nearest", nearest}}});
        }
    }

    void assumeOfFirstInput(const Rule& rule, bool (*applies)(const QueryInput&)) {
        const auto found = std::ranges::find_if(
            m_query.inputs, [&](const QueryInput& input) { return input.present && applies(input); });
        if (found != m_query.inputs.end())
            m_trace.assumptions.push_back({&rule, inputPort(found - m_query.inputs.begin())});
    }

    void addAssumptions() {
        if (m_trace.candidates.empty()) return;
        assumeOfFirstInput(kUnknownDType, [](const QueryInput& input) { return input.type.dtype == DType::Unknown; });
        const Kernel* kernel = m_trace.selectedKernel();
        if (!kernel) return;
        if (std::ranges::any_of(m_trace.candidates, [](const Candidate& candidate) {
                return std::ranges::any_of(candidate.kernel.inputs,
                                           [](Port port) { return port.format != kDefaultFormat; });
            })) {
            assumeOfFirstInput(kUnknownRank, [](const QueryInput& input) {
                return !input.type.shape.ranked && input.origin != NodeKind::Scalar;
            });
        }
        if (!inGraphMode(m_setting))
            assumeOfFirstInput(kPyNative, [](const QueryInput& input) { return input.origin == NodeKind::Weight; });

        if (m_setting.listedKernels(m_query.op)) return;
        const OpEntry* entry = kernel->backend == kTbe ? m_release.tbeEntry(m_query, m_setting.registry) : nullptr;
        if (entry && m_release.asksCann(*entry))
            m_trace.assumptions.push_back({&kCheckSupported, std::nullopt, {{"op", m_query.op}}});
        if (kernel->backend == kHccl || (entry && entry->details["pattern"].text() == "formatAgnostic")) {
            m_trace.followsInputFormat = true;
            m_trace.facts.set("follows_input_format", true);
        }
    }

    const Release& m_release;
    const Query& m_query;
    const Setting& m_setting;
    Trace m_trace;
    CandidateList m_first;
    std::vector<Kernel> m_fallback;  // joins the trace only if it is tried
    bool m_mayAskAicpu = false;
    std::optional<Reason> m_declined;
};

/// Gives every candidate a port for an input that selection did not see, so that ports keep the node's numbers.
void restoreInput(std::size_t position, DType dtype, Trace& trace) {
    const auto renumber = [position](PortRef& port) {
        port.index += port.side == Side::Input && port.index >= position;
    };
    for (Candidate& candidate : trace.candidates) {
        std::vector<Port>& inputs = candidate.kernel.inputs;
        inputs.insert(inputs.begin() + std::min(position, inputs.size()), Port{dtype});
        if (!candidate.credits) continue;
        for (Credit& credit : *candidate.credits) renumber(credit.from);
    }
    for (Stage& stage : trace.stages) {
        for (Check& check : stage.checks) {
            if (check.refusal && check.refusal->at) renumber(*check.refusal->at);
        }
    }
    if (trace.verdict.why.at) renumber(*trace.verdict.why.at);
    trace.notes.push_back({&kAsAttribute, inputPort(position)});
}

Trace chooseWithout(const std::vector<std::int64_t>& positions, const Release& release, const Query& query,
                    const Setting& setting) {
    Query seen = query;
    for (std::size_t index = positions.size(); index-- > 0;) seen.inputs.erase(seen.inputs.begin() + positions[index]);
    Trace trace = Choice(release, seen, setting).make();
    for (const std::int64_t position : positions) restoreInput(position, query.inputs[position].type.dtype, trace);
    return trace;
}

}  // namespace

Trace choose(const Release& release, const Query& query, const Setting& setting) {
    if (query.op == "SelectWithBytesMask" && !setting.listedKernels(query.op)) return chooseSelectWithBytesMask(query);
    const auto positions = query.hints["as_attributes"].asInts();
    Trace trace =
        positions ? chooseWithout(*positions, release, query, setting) : Choice(release, query, setting).make();
    release.afterPasses(query, setting, trace);
    return trace;
}

}  // namespace kernelscope::ascend
