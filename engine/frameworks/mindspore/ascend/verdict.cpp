#include "engine/frameworks/mindspore/ascend/verdict.h"

#include <algorithm>
#include <array>

#include "engine/base/text.h"
#include "engine/frameworks/mindspore/ascend/formats.h"

namespace kernelscope::ascend {
namespace {

constexpr std::string_view kStages = "kernel_select_ascend.cc: SetMatchedKernelInfo";
constexpr Rule kOtherDType{"ascend.other-dtype", "{port} is {actual}, but this kernel has {declared}",
                           "kernel_select_ascend.cc: MatchInferOutputDataType"};
constexpr Rule kOtherPortCounts{"ascend.other-port-counts", "the node has {actual}, but this kernel has {declared}",
                                "kernel_query.cc: FilterInvalidKernelInfo"};

constexpr Rule kNoneHasPorts{"ascend.none-has-ports", "no {backend} kernel of {op} has {ports}", kStages};
constexpr Rule kNoneSuitsShape{"ascend.none-suits-shape",
                               "the {backend} kernels of {op} for these dtypes are refused: {refusal}", kStages,
                               Rule::Role::Plain, "{op} has no kernel for this shape"};
constexpr Rule kNoneTakesDType{"ascend.none-takes-dtype",
                               "no {backend} kernel of {op} has {dtype} at {port}, only {offered}", kStages};
constexpr Rule kNoneTakesCombination{"ascend.none-takes-combination",
                                     "no {backend} kernel of {op} has these dtypes together: {dtypes}", kStages};

constexpr Rule kExact{"ascend.exact", "{op} runs on {backend} in its own dtypes", kStages};
constexpr Rule kRaised{"ascend.raised", "{from} was raised to {to}, because {cause}",
                       "kernel_select_ascend.cc: TagRaiseReduce"};
constexpr Rule kReduced{"ascend.reduced", "{from} was reduced to {to}, because {cause}",
                        "kernel_select_ascend.cc: TagRaiseReduce"};
constexpr Rule kRaisedInName{
    "ascend.raised-in-name",
    "it counts as raised although nothing gets wider: {port} is {from}, which only that stage lets pass for {to}",
    "kernel_select_ascend.cc: TagRaiseReduce"};

constexpr Rule kReadsInferred{"ascend.filter-reads-inferred",
                              "{port} lies in {device} and kernel {rival} would take it so, but the stages read the "
                              "inferred {inferred}, which costs a Cast",
                              "kernel_select_ascend.cc: MatchInferOutputDataType"};
constexpr Rule kBeatsExactFallback{
    "ascend.beats-exact-fallback",
    "AICPU has a kernel for the node's own dtypes, but is asked only when every stage fails on {backend}",
    "kernel_select_ascend.cc: SelectKernelInfo"};
constexpr Rule kRaiseAndReduce{"ascend.raise-and-reduce",
                               "kernel {rival} needs one port raised and another reduced, which no stage allows",
                               kStages};
constexpr Rule kReduceIsOff{"ascend.reduce-is-off", "kernel {rival} would fit if reduce_precision were on", kStages};

std::string portCounts(std::size_t inputs, std::size_t outputs) {
    return counted(inputs, "input") + " and " + counted(outputs, "output");
}

bool isChecked(const Query& query, PortRef port) {
    return port.side == Side::Output || query.inputs[port.index].present;
}

bool acceptsUpTo(const Release& release, Status loosest, DType inferred, DType declared) {
    return std::ranges::any_of(std::array{Status::Exact, Status::Raised, Status::Reduced}, [&](Status stage) {
        return stage <= loosest && release.accepts(stage, inferred, declared);
    });
}

bool fitsAt(const Release& release, Status stage, const Query& query, const Kernel& kernel) {
    return !refusePortCounts(query, kernel) && !refuseDTypes(release, stage, query, kernel);
}

void addOnce(std::vector<std::string>& list, std::string_view item) {
    if (std::ranges::find(list, item) == list.end()) list.emplace_back(item);
}

std::string dtypesOf(const Query& query) {
    std::vector<std::string_view> inputs, outputs;
    for (const QueryInput& input : query.inputs) inputs.push_back(nameOf(input.type.dtype));
    for (const TensorType& output : query.outputs) outputs.push_back(nameOf(output.dtype));
    return fmt::format("({}) -> ({})", fmt::join(inputs, ", "), fmt::join(outputs, ", "));
}

std::optional<Reason> blamePort(const Release& release, Status loosest, const Query& query,
                                const std::vector<const Kernel*>& kernels) {
    for (const PortRef port : kernels.front()->ports()) {
        if (port.side == Side::Input && port.index >= query.inputs.size()) continue;
        const DType dtype = query.typeAt(port).dtype;
        const auto takes = [&](const Kernel* kernel) {
            return acceptsUpTo(release, loosest, dtype, kernel->at(port).dtype);
        };
        if (!isChecked(query, port) || std::ranges::any_of(kernels, takes)) continue;
        std::vector<std::string> offered;
        for (const Kernel* kernel : kernels) addOnce(offered, nameOf(kernel->at(port).dtype));
        return Reason{&kNoneTakesDType, port, {{"dtype", dtype}, {"offered", listed(offered)}}};
    }
    return std::nullopt;
}

void noteInferredFilter(const Query& query, Trace& trace) {
    const Kernel& chosen = *trace.selectedKernel();
    const auto takesAsTheyLie = [&](const Candidate& other) {
        return !other.credits && other.kernel.backend == chosen.backend &&
               std::ranges::equal(query.inputs, other.kernel.inputs, [](const QueryInput& input, Port port) {
                   return isUndecided(input) || input.device == port;
               });
    };
    for (std::size_t index = 0; index < std::min(query.inputs.size(), chosen.inputs.size()); ++index) {
        const QueryInput& input = query.inputs[index];
        if (isUndecided(input) || input.device.dtype == input.type.dtype ||
            input.device.dtype == chosen.inputs[index].dtype)
            continue;
        const auto rival = std::ranges::find_if(trace.candidates, takesAsTheyLie);
        if (rival == trace.candidates.end()) return;
        trace.notes.push_back({&kReadsInferred,
                               inputPort(index),
                               {{"device", input.device.dtype},
                                {"inferred", input.type.dtype},
                                {"rival", rival - trace.candidates.begin()}}});
        return;
    }
}

void noteNearMiss(const Release& release, const Query& query, const Setting& setting, Trace& trace) {
    for (std::size_t index = 0; index < trace.candidates.size(); ++index) {
        const Kernel& kernel = trace.candidates[index].kernel;
        const Reason* refusal = trace.refusalOf(index);
        if (!refusal || refusal->rule != &kOtherDType || refusePortCounts(query, kernel)) continue;
        const Arg rival{"rival", static_cast<std::int64_t>(index)};
        const auto convertible = [&](PortRef port) {
            return acceptsUpTo(release, Status::Reduced, query.typeAt(port).dtype, kernel.at(port).dtype);
        };
        if (!setting.options["reduce_precision"].isTrue() && fitsAt(release, Status::Reduced, query, kernel)) {
            return trace.notes.push_back({&kReduceIsOff, std::nullopt, {rival}});
        }
        if (std::ranges::all_of(kernel.ports(), convertible) && !fitsAt(release, Status::Reduced, query, kernel)) {
            return trace.notes.push_back({&kRaiseAndReduce, std::nullopt, {rival}});
        }
    }
}

}  // namespace

std::optional<Reason> refuseDTypes(const Release& release, Status stage, const Query& query, const Kernel& kernel) {
    // The framework compares inferred dtypes here; device dtypes count only in scoring.
    const std::size_t inputs = kernel.inputs.size();
    for (std::size_t index = 0; index < inputs + kernel.outputs.size(); ++index) {
        const PortRef port = index < inputs ? inputPort(index) : outputPort(index - inputs);
        const DType actual = query.typeAt(port).dtype, declared = kernel.at(port).dtype;
        if (isChecked(query, port) && !release.accepts(stage, actual, declared)) {
            return Reason{&kOtherDType, port, {{"actual", actual}, {"declared", declared}}};
        }
    }
    return std::nullopt;
}

std::optional<Reason> refusePortCounts(const Query& query, const Kernel& kernel) {
    if (kernel.inputs.size() == query.inputs.size() && kernel.outputs.size() == query.outputs.size())
        return std::nullopt;
    return Reason{&kOtherPortCounts,
                  std::nullopt,
                  {{"actual", portCounts(query.inputs.size(), query.outputs.size())},
                   {"declared", portCounts(kernel.inputs.size(), kernel.outputs.size())}}};
}

CandidateList runnableCandidates(const Release& release, const Trace& trace) {
    CandidateList runnable;
    for (std::size_t index = 0; trace.verdict.selected && index < trace.candidates.size(); ++index) {
        const Kernel& kernel = trace.candidates[index].kernel;
        const Reason* refusal = trace.refusalOf(index);
        if (kernel.backend != trace.selectedKernel()->backend || (refusal && refusal->rule != &kOtherDType)) continue;
        if (fitsAt(release, Status::Exact, trace.query, kernel) ||
            fitsAt(release, Status::Raised, trace.query, kernel) ||
            fitsAt(release, Status::Reduced, trace.query, kernel)) {
            runnable.push_back(index);
        }
    }
    return runnable;
}

Reason whyNoneFits(const Release& release, Status loosest, const Query& query, const Trace& trace,
                   const CandidateList& among) {
    std::vector<std::string> backends;
    std::vector<const Kernel*> comparable;
    std::optional<Reason> reason;
    for (const std::size_t index : among) {
        const Kernel& kernel = trace.candidates[index].kernel;
        addOnce(backends, kernel.backend.view());
        // A fallback kernel may also take attributes as inputs, which come last.
        const bool extended = kernel.details.find("attribute_inputs") && kernel.outputs.size() == query.outputs.size();
        if (refusePortCounts(query, kernel) && !extended) continue;
        comparable.push_back(&kernel);
        // Its dtypes fit, so it was the shape filter that refused it.
        if (const Reason* refusal = trace.refusalOf(index);
            refusal && !reason && fitsAt(release, loosest, query, kernel)) {
            reason = withCause({&kNoneSuitsShape, refusal->at}, *refusal, "refusal");
        }
    }
    if (comparable.empty())
        reason =
            Reason{&kNoneHasPorts, std::nullopt, {{"ports", portCounts(query.inputs.size(), query.outputs.size())}}};
    if (!reason) reason = blamePort(release, loosest, query, comparable);
    if (!reason) reason = Reason{&kNoneTakesCombination, std::nullopt, {{"dtypes", dtypesOf(query)}}};
    reason->args.insert(reason->args.end(), {{"backend", listed(backends, "or")}, {"op", query.op}});
    return *reason;
}

Reason whySelected(const Release& release, const Query& query, const Trace& trace, const CandidateList& own) {
    const Kernel& kernel = *trace.selectedKernel();
    if (trace.verdict.status == Status::Exact)
        return {&kExact, std::nullopt, {{"op", query.op}, {"backend", kernel.backend}}};

    std::optional<Reason> inNameOnly;
    for (const PortRef port : kernel.ports()) {
        const DType from = query.typeAt(port).dtype, to = kernel.at(port).dtype;
        if (from == to || !isChecked(query, port)) continue;
        if (from == DType::Unknown || bitsOf(from) == bitsOf(to)) {
            if (!inNameOnly) inNameOnly = Reason{&kRaisedInName, port, {{"from", from}, {"to", to}}};
            continue;
        }
        const Reason cause = whyNoneFits(release, Status::Exact, query, trace, own);
        const Rule& rule = trace.verdict.status == Status::Raised ? kRaised : kReduced;
        return withCause({&rule, port, {{"from", from}, {"to", to}}}, cause);
    }
    return *inNameOnly;
}

void noteQuirks(const Release& release, const Query& query, const Setting& setting, const std::vector<Kernel>& fallback,
                Trace& trace) {
    const Kernel* kernel = trace.selectedKernel();
    if (!kernel || trace.verdict.fellBack) noteNearMiss(release, query, setting, trace);
    if (!kernel) return;
    noteInferredFilter(query, trace);
    const auto isExact = [&](const Kernel& other) { return fitsAt(release, Status::Exact, query, other); };
    if (trace.verdict.status != Status::Exact && kernel->backend != kAicpu && std::ranges::any_of(fallback, isExact)) {
        trace.notes.push_back({&kBeatsExactFallback, std::nullopt, {{"backend", kernel->backend}}});
    }
}

}  // namespace kernelscope::ascend
