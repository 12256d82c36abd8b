// Says how a record stands to our verdict, and what the likely cause of a difference is.
#include <algorithm>

#include "engine/analysis/record_comparison.h"
#include "engine/analysis/recorded.h"
#include "engine/base/text.h"
#include "engine/selection/execution.h"

namespace kernelscope {
namespace {

using namespace records;

constexpr Rule kNotCompared{"record.not-compared",
                            "{source} records that the framework {deed}; that is not compared, since {cause}", ""};
constexpr Rule kNoPrediction{"record.no-prediction", "this was read from {source}, not predicted", ""};
constexpr Rule kAmongCandidates{"record.among-candidates", "that kernel is among the candidates of {registry}", ""};
constexpr Rule kNotAmongCandidates{"record.not-among-candidates",
                                   "that kernel is not among the candidates of {registry}", ""};
constexpr Rule kAgrees{"record.agrees", "{source} records that the framework {deed}, as predicted", ""};
constexpr Rule kDiffers{"record.differs", "{source} records that the framework {deed}", ""};

constexpr Rule kWeFindOne{
    "record.we-find-one",
    "our rules find one, but the record outranks them. Likely cause: that release or build lacks a kernel that {list} "
    "has, a check that only the device makes refused it, or the node had been changed by then",
    ""};
constexpr Rule kWeFindNone{"record.we-find-none",
                           "our rules find no kernel, but the record outranks them. Likely cause: that release "
                           "registers the op otherwise than {registry} does",
                           ""};
constexpr Rule kWeFindAnother{"record.we-find-another",
                              "our rules give {ours}, but the record outranks them. Likely cause: {cause}", ""};

constexpr Rule kCastMerged{"record.cast-merged", "a later pass merged the Cast behind it into the op", ""};
constexpr Rule kStandIns{"record.stand-ins", "the device works out this op's kernels itself, and ours are stand-ins",
                         ""};
constexpr Rule kRegistryLacks{"record.registry-lacks", "that release has a kernel that the registry {registry} lacks",
                              ""};
constexpr Rule kWeRefuse{"record.we-refuse", "that release allows a kernel that our rules refuse ({cause})", ""};
constexpr Rule kInputDiffers{"record.input-differs", "its input from {node} already had another dtype or format", ""};
constexpr Rule kAssumed{"record.assumed", "our choice rests on an assumption about the device", ""};
constexpr Rule kOtherRanking{
    "record.other-ranking",
    "an input had another dtype or format than we predict, or that release ranks the candidates differently", ""};

constexpr Rule kSameInserted{"record.same-inserted", "so are the conversions before it", ""};
constexpr Rule kOtherInserted{"record.other-inserted",
                              "before {port} it inserted {recorded}, where we predict {predicted}", ""};
constexpr Rule kPassesMove{"record.passes-move", "later passes merge and move conversions", ""};

Arg registryArg(const Analysis& analysis) { return {"registry", analysis.registry->info.name}; }

Reason causeOfUnknownKernel(const Analysis& analysis, NodeId op, const Recorded& record) {
    const Trace& trace = analysis.trace(op);
    const Node& node = analysis.graph[op];
    const Kernel ran = kernelOf(record);
    const auto endsAtInferredDType = [&](PortRef port) {
        return port.side == Side::Output && port.index < node.outputs.size() &&
               ran.at(port) == Port{node.outputs[port.index].dtype, trace.selectedKernel()->at(port).format};
    };
    const std::vector<PortRef> ports = differingPorts(analysis, record, *trace.selectedKernel());
    if (!ports.empty() && std::ranges::all_of(ports, endsAtInferredDType)) return {&kCastMerged};
    if (!trace.assumptions.empty()) return {&kStandIns};
    return {&kRegistryLacks, {}, {registryArg(analysis)}};
}

Reason causeOfOtherKernel(const Analysis& analysis, NodeId op, const Recorded& record) {
    const Trace& trace = analysis.trace(op);
    if (hasPorts(record)) {
        const auto candidate = recordedCandidate(analysis, record, trace);
        if (!candidate) return causeOfUnknownKernel(analysis, op, record);
        if (const Reason* refusal = trace.refusalOf(*candidate)) return {.rule = &kWeRefuse, .cause = *refusal};
    }
    for (const Value input : analysis.graph[op].inputs) {
        if (input.present() && !analysis.graph[input.node].isSource() &&
            analysis.agreesWithRecord(input.node) == false) {
            return {&kInputDiffers, {}, {{"node", analysis.graph[input.node].name}}};
        }
    }
    return {analysis.decision(op).assumed() ? &kAssumed : &kOtherRanking};
}

Reason differenceFrom(const Analysis& analysis, NodeId op, const Recorded& record) {
    const Trace& trace = analysis.trace(op);
    const Kernel* kernel = trace.selectedKernel();
    if (record.status == Status::Unmatched) {
        const bool listed = analysis.document->kernels.contains(analysis.graph[op].op);
        return {&kWeFindOne, {}, {{"list", listed ? "the file's list" : analysis.registry->info.name}}};
    }
    if (!kernel) return {&kWeFindNone, {}, {registryArg(analysis)}};
    const bool onlyPriority = !hasPorts(record) && !record.priorityFormat.empty();
    const std::string ours =
        onlyPriority ? trace.priorityFormat.str() : fmt::format("{} on {}", signatureOf(*kernel), kernel->backend);
    return {&kWeFindAnother, {}, {{"ours", ours}}, causeOfOtherKernel(analysis, op, record)};
}

std::vector<Symbol> opsInsertedBefore(const Execution& execution, Use use) {
    std::vector<Symbol> ops;
    for (const Conversion* conversion : execution.insertedBefore(use)) {
        if (conversion->step.kind != ConversionKind::Helper) ops.push_back(conversion->step.op);
    }
    return ops;
}

void compareInserted(const Analysis& analysis, NodeId op, std::size_t recordedInputs, std::vector<Reason>& reasons) {
    const auto spelled = [](const std::vector<Symbol>& ops) {
        return ops.empty() ? "nothing" : fmt::format("{}", fmt::join(ops, ", "));
    };
    bool any = false, differs = false;
    for (std::uint32_t index = 0; index < std::min(recordedInputs, analysis.graph[op].inputs.size()); ++index) {
        const std::vector<Symbol> predicted = opsInsertedBefore(Execution(analysis), {op, index});
        const std::vector<Symbol> recorded = opsInsertedBefore(Execution(*analysis.recordedRun), {op, index});
        any = any || !predicted.empty();
        if (predicted == recorded) continue;
        differs = true;
        reasons.push_back(
            {&kOtherInserted, inputPort(index), {{"recorded", spelled(recorded)}, {"predicted", spelled(predicted)}}});
    }
    if (differs || any) reasons.push_back({differs ? &kPassesMove : &kSameInserted});
}

}  // namespace

std::vector<Reason> reasonsOnRecord(const Analysis& analysis, NodeId op) {
    if (!analysis.graph[op].recorded) return {};
    const Recorded& record = *analysis.graph[op].recorded;
    const std::vector<Arg> fact{{"source", record.origin.empty() ? "The file" : record.origin},
                                {"deed", deedOf(record)}};
    if (const Rule* cause = whyVoid(analysis, op)) return {{&kNotCompared, {}, fact, Reason{cause}}};

    const std::optional<bool> agrees = analysis.agreesWithRecord(op);
    if (agrees == false) return {{&kDiffers, {}, fact}, differenceFrom(analysis, op, record)};
    std::vector<Reason> reasons{{agrees ? &kAgrees : &kNoPrediction, {}, fact}};
    if (agrees && record.inserted && analysis.recordedRun)
        compareInserted(analysis, op, record.inserted->size(), reasons);
    if (!agrees && hasPorts(record)) {
        const bool among = analysis.trace(op).recordIsCandidate;
        reasons.push_back({among ? &kAmongCandidates : &kNotAmongCandidates, {}, {registryArg(analysis)}});
    }
    return reasons;
}

std::string explainRecord(const Analysis& analysis, NodeId op) {
    std::vector<std::string> sentences;
    for (const Reason& reason : reasonsOnRecord(analysis, op)) sentences.push_back(asSentence(reason));
    if (const Recorded* record = recordInForce(analysis, op)) {
        // Without a prediction the verdict itself holds the diagnosis.
        if (analysis.agreesWithRecord(op) && !record->diagnosis.empty()) sentences.push_back(record->diagnosis);
        if (!record->message.empty()) sentences.push_back(fmt::format("Its words: \"{}\"", record->message));
    }
    return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace kernelscope
