#include "engine/frameworks/mindspore/cpu_2/mindspore_cpu_2_policy.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/frameworks/mindspore/cpu/signatures.h"
#include "engine/frameworks/mindspore/cpu_2/port_layout.h"

namespace kernelscope {
namespace mindspore_cpu {
namespace {

constexpr std::string_view kSelect = "kernel_select_cpu.cc: SelectKernel";
constexpr std::string_view kObjectTypes = "anf_runtime_algorithm.cc: SelectKernelByObjectType";

constexpr Rule kPortStage{"mindspore-cpu-2.stage.ports", "number and kind of inputs", kObjectTypes};
constexpr Rule kStrictStage{"mindspore-cpu-2.stage.strict", "strict inputs", kSelect};
constexpr Rule kLooseStage{"mindspore-cpu-2.stage.loose", "inputs, with Casts", kSelect};
constexpr Rule kOutputStage{"mindspore-cpu-2.stage.outputs", "equal outputs", kSelect};

constexpr Rule kOtherKind{"mindspore-cpu-2.other-kind", "{port} is {actual}, and another kernel has that kind there",
                          kObjectTypes};
constexpr Rule kStrict{"mindspore-cpu-2.strict", "{op} runs on the CPU in its own dtypes", kSelect};
constexpr Rule kSkipsCheck{"mindspore-cpu-2.skips-check", "{op} takes any dtypes, without a check", kSelect};
constexpr Rule kLoose{"mindspore-cpu-2.loose",
                      "no kernel of {op} has these dtypes, so a second, looser search casts {port} from {from} to {to}",
                      "kernel_select_cpu.cc: InputDtypeMatch"};
constexpr Rule kOtherOutput{"mindspore-cpu-2.other-output",
                            "no kernel of {op} for these inputs gives {from} at {port}, so it is computed in {to}",
                            kSelect};
constexpr Rule kFirstFit{"mindspore-cpu-2.first-fit", "it is the first whose inputs fit and whose outputs are equal",
                         kSelect};
constexpr Rule kLastFit{"mindspore-cpu-2.last-fit",
                        "no kernel whose inputs fit has equal outputs, so the last of them is taken", kSelect};
constexpr Rule kCastIsStrict{"mindspore-cpu-2.cast-is-strict", "Cast gets no second, looser search",
                             "kernel_select_cpu.cc: SetKernelInfoWithMsg"};
constexpr Rule kAttributeInputs{"mindspore-cpu-2.attribute-inputs",
                                "{op} has more inputs in this release; those that the node lacks are taken to be "
                                "its attributes, as integers that fit",
                                ""};
constexpr Rule kOtherSpelling{"mindspore-cpu-2.other-spelling",
                              "MindSpore's front end fixes an op's inputs, so this node may only be written otherwise "
                              "than this release writes it",
                              ""};
constexpr Rule kExpanded{"mindspore-cpu-2.expanded",
                         "{op} has no CPU kernel for this node, so MindSpore rewrites it into simpler ops",
                         "expander_fallback.cc: TryExpandCNode"};
constexpr Rule kPartsFit{"mindspore-cpu-2.parts-fit",
                         "the ops that it is rewritten into are taken to have kernels for these dtypes", ""};

/// The dtype that an input is matched with; Unknown fits any port. The front end turns names into numbers.
DType matchedDType(const QueryInput& input) {
    const DType dtype = input.type.dtype;
    const bool converted = input.origin == NodeKind::Scalar && (dtype == DType::String || dtype == DType::Float);
    return converted ? DType::Unknown : dtype;
}

bool fitsLoosely(DType actual, DType port) {
    return (port == DType::Int32 && (actual == DType::Int16 || actual == DType::Int64)) ||
           (port == DType::Float32 && (actual == DType::Float16 || actual == DType::Float64));
}

bool takes(const Kernel& kernel, const Query& query, std::size_t input, bool loose) {
    const DType actual = matchedDType(query.inputs[input]), port = kernel.inputs[input].dtype;
    return actual == port || actual == DType::Unknown ||
           (loose && fitsLoosely(actual, port) && kindOf(kernel, input) != PortKind::Tuple);
}

std::optional<Reason> refuseInputs(const Query& query, const Kernel& kernel, bool loose) {
    for (std::size_t input = 0; input < query.inputs.size(); ++input) {
        if (takes(kernel, query, input, loose)) continue;
        return otherDType(inputPort(input), query.inputs[input].type.dtype, kernel.inputs[input].dtype);
    }
    return std::nullopt;
}

std::optional<Reason> refuseOutputs(const Query& query, const Kernel& kernel) {
    if (auto refusal = refuseOutputCount(query, kernel)) return refusal;
    for (std::size_t output = 0; output < query.outputs.size(); ++output) {
        const DType actual = query.outputs[output].dtype, port = kernel.outputs[output].dtype;
        if (actual != port && actual != DType::Unknown) return otherDType(outputPort(output), actual, port);
    }
    return std::nullopt;
}

std::optional<Reason> refuseKinds(const Query& query, const Kernel& kernel) {
    for (std::size_t input = 0; input < query.inputs.size(); ++input) {
        const bool isTensor = query.inputs[input].origin != NodeKind::Scalar;
        if (!query.inputs[input].present || isTensor == (kindOf(kernel, input) == PortKind::Tensor)) continue;
        return Reason{&kOtherKind, inputPort(input), {{"actual", std::string(isTensor ? "a tensor" : "no tensor")}}};
    }
    return std::nullopt;
}

// Kinds count only where some signature has them all right; otherwise MindSpore converts between them.
CandidateList filterPorts(Trace& trace, const Query& query, const CandidateList& all) {
    const bool kindsCount = std::ranges::any_of(trace.candidates, [&](const Candidate& candidate) {
        return candidate.kernel.inputs.size() == query.inputs.size() && !refuseKinds(query, candidate.kernel);
    });
    return trace.filter(kPortStage, all, [&](const Kernel& kernel) {
        const auto refusal = refuseInputCount(query, kernel);
        return refusal || !kindsCount ? refusal : refuseKinds(query, kernel);
    });
}

/// The status and its cause: the first port that loses precision, else the first that changes at all.
void judge(Verdict& verdict, const Query& query, const Kernel& kernel) {
    verdict.status = Status::Exact;
    verdict.why = {kernel.details["skip_check"].isTrue() ? &kSkipsCheck : &kStrict, std::nullopt, {{"op", query.op}}};
    for (const PortRef port : kernel.ports()) {
        const bool isInput = port.side == Side::Input;
        if (!isInput && port.index >= query.outputs.size()) break;
        const DType from = isInput ? matchedDType(query.inputs[port.index]) : query.typeAt(port).dtype;
        const DType to = kernel.at(port).dtype;
        if (from == to || from == DType::Unknown) continue;
        const bool widens = isFloat(from) == isFloat(to) && bitsOf(to) > bitsOf(from);
        if (const Status status = widens ? Status::Raised : Status::Reduced; status > verdict.status) {
            verdict.status = status;
            verdict.why = {isInput ? &kLoose : &kOtherOutput, port, {{"op", query.op}, {"from", from}, {"to", to}}};
        }
    }
}

// The strict pass too settles for the last signature whose inputs fit, so the loose pass runs only if none does.
void chooseAmong(Trace& trace, const Query& query, const CandidateList& fitting) {
    const bool anyEqual = std::ranges::any_of(
        fitting, [&](std::size_t candidate) { return !refuseOutputs(query, trace.candidates[candidate].kernel); });
    if (anyEqual) {
        const auto equal =
            trace.filter(kOutputStage, fitting, [&](const Kernel& k) { return refuseOutputs(query, k); });
        trace.verdict.selected = equal.front();
    } else {
        trace.skip(kOutputStage);
        trace.verdict.selected = fitting.back();
        trace.notes.push_back({&kLastFit});
    }
    judge(trace.verdict, query, *trace.selectedKernel());
    if (trace.verdict.status == Status::Exact && anyEqual) return dropUnvisited(trace, query);
    if (fitting.size() > 1) trace.verdict.decidedBy = Reason{anyEqual ? &kFirstFit : &kLastFit};
}

bool isExpandable(Symbol op, const Setting& setting) {
    const auto expands = [](const OpEntry& entry) { return entry.details["expands"].isTrue(); };
    return !setting.listedKernels(op) && std::ranges::any_of(setting.registry.entriesOf(op), expands);
}

void expand(Trace& trace, const Query& query) {
    Kernel parts{.backend = Symbol("expanded")};
    copyNodePorts(parts, query);
    trace.verdict = {.status = Status::Exact,
                     .selected = trace.add({std::move(parts)}).front(),
                     .fellBack = true,
                     .why = {&kExpanded, std::nullopt, {{"op", query.op}}}};
    trace.assumptions.push_back({&kPartsFit});
}

std::vector<ConversionStep> castBetween(DType from, DType to) {
    if (from == to || from == DType::Unknown || to == DType::Unknown) return {};
    return {{ConversionKind::Cast, Symbol("Cast"), {from}, {to}}};
}

class MindSporeCpu2Policy final : public Policy {
public:
    const PolicyInfo& info() const override { return m_info; }

    Trace select(const Query& query, const Setting& setting) const override {
        Trace trace;
        const bool registered = !setting.listedKernels(query.op);
        std::vector<Kernel> signatures = signaturesOf(query.op, setting);
        layOutPorts(signatures, query);
        if (registered && dropIntegerEnds(signatures, query)) {
            trace.assumptions.push_back({&kAttributeInputs, std::nullopt, {{"op", query.op}}});
        }
        assumeUnknownDTypes(trace, query);

        const CandidateList sized = filterPorts(trace, query, trace.add(std::move(signatures)));
        auto fitting =
            trace.filter(kStrictStage, sized, [&](const Kernel& k) { return refuseInputs(query, k, false); });
        const bool loose = fitting.empty() && query.op != "Cast";
        if (loose) {
            fitting = trace.filter(kLooseStage, sized, [&](const Kernel& k) { return refuseInputs(query, k, true); });
        } else {
            trace.skip(kLooseStage);
        }
        if (!fitting.empty()) {
            chooseAmong(trace, query, fitting);
            return trace;
        }

        trace.skip(kOutputStage);
        if (isExpandable(query.op, setting)) {
            expand(trace, query);
        } else if (trace.candidates.empty()) {
            trace.verdict.why = whyNoSignatures(query.op, setting);
        } else {
            trace.verdict.why = whyNoneFits(trace, query, [&](const Kernel& kernel, std::size_t input) {
                return takes(kernel, query, input, loose) ? std::nullopt
                                                          : std::optional(query.inputs[input].type.dtype);
            });
            if (!loose) trace.notes.push_back({&kCastIsStrict});
            if (sized.empty() && registered) trace.assumptions.push_back({&kOtherSpelling});
        }
        return trace;
    }

    void run(Walk& walk) const override {
        const Graph& graph = walk.graph();
        for (const NodeId source : graph.sources()) walk.setState({source}, {graph.typeOf({source}).dtype});
        for (const NodeId op : walk.order()) {
            Query& query = queryWithoutAbsentEnd(walk, op);
            // Selection reads inferred dtypes, whatever the producers' kernels give.
            for (QueryInput& input : query.inputs) input.device = {input.type.dtype};
            const Kernel* kernel = walk.decide(op, query).selectedKernel();
            if (!kernel || graph[op].folded) continue;
            for (std::uint32_t index = 0; index < kernel->inputs.size(); ++index) {
                castFor(walk, {op, index}, kernel->inputs[index].dtype);
            }
        }
        for (std::uint32_t index = 0; index < graph.outputs.size(); ++index) {
            // Within a tuple of results, one of a node's several outputs is converted only as it is copied out.
            const Value output = graph.outputs[index];
            if (!output.present() || (graph.outputs.size() > 1 && graph[output.node].outputs.size() > 1)) continue;
            castFor(walk, {NodeId::None, index}, graph.typeOf(output).dtype);
        }
    }

    std::vector<ConversionStep> convert(const Transfer& transfer) const override {
        if (transfer.origin == NodeKind::Scalar) return {};
        return castBetween(transfer.from.dtype, transfer.to.dtype);
    }

private:
    void castFor(Walk& walk, Use use, DType wanted) const {
        const Value value = valueAt(walk.graph(), use);
        if (!value.present()) return;
        const TensorType& type = walk.graph().typeOf(value);
        // MindSpore gives each reader a Cast of its own.
        for (const ConversionStep& step : convert({type, walk.graph()[value.node].kind, walk.state(value), {wanted}})) {
            walk.route(use, walk.addConversion(value, std::nullopt, step));
        }
    }

    PolicyInfo m_info{
        .name = "mindspore-cpu-2",
        .title = "MindSpore 2.10 on CPU",
        .rules = "MindSpore 2.10, graph mode",
        .dialect = "mindspore",
        .registryFamily = "mindspore-cpu-2",
        .defaultRegistry = "mindspore-cpu-2.10",
        .caveats = {"Casts before graph outputs are assumed: MindSpore 2.10 left them out of a network whose outputs "
                    "lay in a tuple behind a Depend.",
                    "The front end may refuse a dtype, promote mixed dtypes or rewrite an op before selection sees it.",
                    "PyNative mode chooses by other rules. Fusions are not modelled."},
        .family = "mindspore-cpu"};
};

}  // namespace
}  // namespace mindspore_cpu

const Policy& mindSporeCpu2Policy() {
    static const mindspore_cpu::MindSporeCpu2Policy policy;
    return policy;
}

}  // namespace kernelscope
