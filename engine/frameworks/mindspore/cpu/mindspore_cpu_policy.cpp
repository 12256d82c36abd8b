#include "engine/frameworks/mindspore/cpu/mindspore_cpu_policy.h"

#include <algorithm>

#include "engine/frameworks/mindspore/cpu/signatures.h"

namespace kernelscope {
namespace mindspore_cpu {
namespace {

constexpr std::string_view kSelect = "kernel_select_cpu.cc: SetKernelInfo";
constexpr std::string_view kMatch = "kernel_select_cpu.cc: IsInputFormatDtypeMatched";
constexpr std::string_view kWriteBack = "kernel_select_cpu.cc: UpdatePrevNotCNodeFormatDtype";

constexpr Rule kInputCountStage{"mindspore-cpu.stage.input-count", "number of inputs", kMatch};
constexpr Rule kInputStage{"mindspore-cpu.stage.inputs", "checked inputs", kMatch};
constexpr Rule kOutputCountStage{"mindspore-cpu.stage.output-count", "number of outputs", kSelect};

constexpr Rule kOtherFormat{"mindspore-cpu.other-format", "{port} is in DefaultFormat, but this kernel has {declared}",
                            kMatch};
constexpr Rule kNoneTakesFormat{"mindspore-cpu.none-takes-format",
                                "the kernel of {op} for these dtypes wants a format that no input has", kMatch};
constexpr Rule kFirstFit{"mindspore-cpu.first-fit", "kernel {signature} is the first of {op} that fits", kSelect};
constexpr Rule kFailsLater{"mindspore-cpu.fails-later",
                           "MindSpore says nothing at this point: the error comes from a consumer of the node, or "
                           "when the kernels are built, and names no dtype",
                           "cpu_kernel_factory.cc: Create"};
constexpr Rule kNeedsMpi{"mindspore-cpu.needs-mpi", "only a build with MPI has this kernel", "CMakeLists.txt"};
constexpr Rule kWrittenBack{
    "mindspore-cpu.written-back",
    "a graph input or weight takes the dtype of its last consumer's port, whatever it had before", kWriteBack};
constexpr Rule kSourceConverted{
    "mindspore-cpu.source-converted",
    "{port} is a graph input or weight of {own}, which was not checked: it becomes {device} as it is "
    "copied in",
    "cpu_device_address.cc: SyncHostToDevice"};
constexpr Rule kSourceMisread{
    "mindspore-cpu.source-misread",
    "{port} is a graph input or weight of {own}, which was not checked: its bytes are read as {device}, "
    "which gives wrong numbers without a word",
    kWriteBack};
constexpr Rule kOutputDiffers{
    "mindspore-cpu.output-differs",
    "{port} was inferred as {own}, but outputs are not compared and the kernel writes {device}", kSelect};

bool isComputed(const QueryInput& input) { return input.present && input.origin == NodeKind::Op; }

// It appends, so only a signature of one input and one output comes out right.
void expandAllSame(Kernel& kernel, const Query& query) {
    const auto append = [](std::vector<Port>& ports, std::size_t count) {
        if (!ports.empty() && count > 0) ports.insert(ports.end(), count - 1, Port{ports.front().dtype});
    };
    append(kernel.inputs, query.inputs.size());
    append(kernel.outputs, query.outputs.size());
}

/// The dtype that each input is checked with. Sources go unchecked as soon as one input is computed.
std::vector<std::optional<DType>> checkedDTypes(const Query& query) {
    const bool anyComputed = std::ranges::any_of(query.inputs, isComputed);
    std::vector<std::optional<DType>> dtypes(query.inputs.size());
    for (std::size_t index = 0; index < dtypes.size(); ++index) {
        const QueryInput& input = query.inputs[index];
        if (isComputed(input)) {
            dtypes[index] = input.device.dtype;
        } else if (input.present && !anyComputed) {
            dtypes[index] = input.type.dtype;
        }
    }
    return dtypes;
}

std::optional<Reason> refuseInputs(const std::vector<std::optional<DType>>& checked, const Kernel& kernel) {
    for (std::size_t index = 0; index < checked.size(); ++index) {
        if (!checked[index]) continue;
        const Port port = kernel.inputs[index];
        if (port.dtype != *checked[index]) return otherDType(inputPort(index), *checked[index], port.dtype);
        if (port.format != kDefaultFormat) return Reason{&kOtherFormat, inputPort(index), {{"declared", port.format}}};
    }
    return std::nullopt;
}

void warnOfOtherDTypes(Trace& trace, const Query& query) {
    const Kernel& kernel = *trace.selectedKernel();
    for (const PortRef port : kernel.ports()) {
        const DType own = query.typeAt(port).dtype, device = kernel.at(port).dtype;
        if (own == device || own == DType::Unknown) continue;
        const std::vector<Arg> args{{"own", own}, {"device", device}};
        if (port.side == Side::Output) {
            trace.warnings.push_back({&kOutputDiffers, port, args});
        } else if (!isComputed(query.inputs[port.index])) {
            const bool converted = device == DType::Float32 && (own == DType::Float16 || own == DType::Float64);
            trace.warnings.push_back({converted ? &kSourceConverted : &kSourceMisread, port, args});
        }
    }
}

Reason whyUnmatched(const Trace& trace, const Query& query, const std::vector<std::optional<DType>>& checked) {
    for (std::size_t index = 0; index < trace.candidates.size(); ++index) {
        if (trace.refusalOf(index)->rule == &kOtherFormat) return {&kNoneTakesFormat, std::nullopt, {{"op", query.op}}};
    }
    return whyNoneFits(trace, query, [&](const Kernel& kernel, std::size_t input) {
        return checked[input] == kernel.inputs[input].dtype ? std::nullopt : checked[input];
    });
}

class MindSporeCpuPolicy final : public Policy {
public:
    const PolicyInfo& info() const override { return m_info; }

    Trace select(const Query& query, const Setting& setting) const override {
        std::vector<Kernel> signatures = signaturesOf(query.op, setting);
        for (Kernel& signature : signatures) {
            if (signature.details["all_same"].isTrue()) expandAllSame(signature, query);
        }
        const auto checked = checkedDTypes(query);

        Trace trace;
        CandidateList left = trace.add(std::move(signatures));
        left = trace.filter(kInputCountStage, left, [&](const Kernel& k) { return refuseInputCount(query, k); });
        left = trace.filter(kInputStage, left, [&](const Kernel& k) { return refuseInputs(checked, k); });
        left = trace.filter(kOutputCountStage, left, [&](const Kernel& k) { return refuseOutputCount(query, k); });
        assumeUnknownDTypes(trace, query);
        if (left.empty()) {
            trace.verdict.why =
                trace.candidates.empty() ? whyNoSignatures(query.op, setting) : whyUnmatched(trace, query, checked);
            trace.notes.push_back({&kFailsLater});
            return trace;
        }

        const Arg signature{"signature", static_cast<std::int64_t>(left.front())};
        trace.verdict = {.status = Status::Exact,
                         .selected = left.front(),
                         .why = {&kFirstFit, std::nullopt, {signature, {"op", query.op}}}};
        dropUnvisited(trace, query);
        warnOfOtherDTypes(trace, query);
        if (trace.selectedKernel()->details["mpi_only"].isTrue()) trace.assumptions.push_back({&kNeedsMpi});
        return trace;
    }

    void run(Walk& walk) const override {
        const Graph& graph = walk.graph();
        for (const NodeId source : graph.sources()) {
            const bool fed = graph[source].kind == NodeKind::Input;
            walk.setState({source}, {fed ? graph.typeOf({source}).dtype : DType::Unknown});
        }
        for (const NodeId op : walk.order()) {
            const Kernel* kernel = walk.decide(op, queryWithoutAbsentEnd(walk, op)).selectedKernel();
            if (!kernel || graph[op].folded) continue;
            for (std::uint32_t index = 0; index < kernel->inputs.size(); ++index) {
                const Value input = graph[op].inputs[index];
                if (!input.present() || !graph[input.node].isSource()) continue;
                walk.place(input.node, {kernel->inputs[index].dtype}, {op, index}, {&kWrittenBack});
            }
        }
    }

private:
    PolicyInfo m_info{.name = "mindspore-cpu",
                      .title = "MindSpore 0.6 on CPU",
                      .rules = "MindSpore at commit f6c80b22f9, June 2020",
                      .dialect = "mindspore",
                      .registryFamily = "mindspore-cpu",
                      .defaultRegistry = "mindspore-cpu-2020",
                      .caveats = {"MindSpore 1.3 and later choose differently: use the policy mindspore-cpu-2."},
                      .family = "mindspore-cpu"};
};

}  // namespace
}  // namespace mindspore_cpu

const Policy& mindSporeCpuPolicy() {
    static const mindspore_cpu::MindSporeCpuPolicy policy;
    return policy;
}

}  // namespace kernelscope
