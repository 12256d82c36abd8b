#include "engine/frameworks/onnx/policy/node_selection.h"

#include <algorithm>
#include <array>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/policy/causes.h"
#include "engine/frameworks/onnx/policy/refusals.h"
#include "engine/frameworks/onnx/policy/releases.h"
#include "engine/frameworks/onnx/policy/remedies.h"

namespace kernelscope::onnxruntime {
namespace {

constexpr std::string_view kInsertCasts = "insert_cast_transformer.cc: InsertCastTransformer";
constexpr std::string_view kRemoveCasts = "insert_cast_transformer.cc: RemoveDuplicateCastTransformer";
constexpr std::string_view kInline = "graph_partitioner.cc: InlineNodes";

constexpr Rule kIsolationStage{"onnxruntime.stage.isolation", "CPU: not isolated", kInsertCasts};
constexpr Rule kRaisedStage{"onnxruntime.stage.float32", "CPU: as float32", kInsertCasts};

constexpr Rule kOtherVersion{"onnxruntime.other-version",
                             "the node has version {version}, but this kernel is for {versions}", kLookUp};
constexpr Rule kOtherDType{"onnxruntime.other-dtype", "{port} is {actual}, but this kernel takes {allowed}", kLookUp};
constexpr Rule kOtherRaisedDType{"onnxruntime.other-raised-dtype",
                                 "{port} would be cast to {actual}, but this kernel takes {allowed}", kInsertCasts};

constexpr Rule kFits{"onnxruntime.fits", "a {provider} kernel of {op} takes these dtypes as they are", kLookUp};
constexpr Rule kFirstFit{"onnxruntime.first-fit", "there is no score: the first kernel that fits is the choice",
                         kLookUp};
constexpr Rule kCpuPreferred{
    "onnxruntime.cpu-preferred",
    "CUDA has a kernel, but the node is left to the CPU on purpose: it reads only small values "
    "that are already on the host, as shape arithmetic does",
    kPreferCpu, Rule::Role::Deliberate};
constexpr Rule kRaised{"onnxruntime.raised",
                       "no {providers} kernel of {op} takes this node's float16, so it runs in float32 on the CPU",
                       kInsertCasts};
constexpr Rule kIsolated{"onnxruntime.isolated",
                         "{op} has a float16 kernel, but it lies alone between raised nodes, so it is raised with them "
                         "to spare the Casts",
                         "insert_cast_transformer.cc: IsIsolatedFp16NodeOnCpu"};
constexpr Rule kIsolatedCast{
    "onnxruntime.isolated-cast",
    "this Cast from float16 to float16 lies alone between raised nodes and is raised with them, "
    "but its target stays float16, which is a type error; remove the Cast, or use ONNX Runtime 1.31 or later",
    "insert_cast_transformer.cc: IsIsolatedFp16NodeOnCpu"};
constexpr Rule kRaisedInVain{
    "onnxruntime.raised-in-vain",
    "with no float16 kernel, the node is raised to float32 before anyone asks whether that has one", kInsertCasts};
constexpr Rule kConstant{"onnxruntime.constant", "a Constant becomes an initializer, and needs no kernel",
                         "graph.cc: Graph::Graph"};

constexpr Rule kExpanded{"onnxruntime.expanded",
                         "no kernel takes {op} here, so it is replaced by its function body: {ops}", kInline};
constexpr Rule kExpandedRaised{
    "onnxruntime.expanded-raised",
    "no kernel takes {op} here, so it is replaced by its function body ({ops}), where float16 "
    "is raised to float32",
    kInline};
constexpr Rule kCalled{"onnxruntime.local-function",
                       "{op} is a function of the model, and is replaced by its nodes: {ops}", kInline};
constexpr Rule kBodyUnknown{
    "onnxruntime.body-unknown",
    "no kernel takes {op} here, so it runs only if the nodes of its function body do, and those are not known",
    kInline};
constexpr Rule kBodyFails{"onnxruntime.body-fails", "{op} is replaced by its function body, where {failure}", kInline};

constexpr Rule kCastRemoved{"onnxruntime.cast-removed",
                            "this Cast is gone: it cancels or merges with the Cast next to it", kRemoveCasts};
constexpr Rule kCastRewired{"onnxruntime.cast-rewired",
                            "the Cast before this one is gone, so this one converts from {from}", kRemoveCasts};
constexpr Rule kRoundingSkipped{
    "onnxruntime.rounding-skipped",
    "a reader gets the value from before this Cast, so for it the rounding to {to} that the "
    "model asks for never happens",
    kRemoveCasts};
constexpr Rule kMessage{"onnxruntime.message", "ONNX Runtime's message for this is \"{message}\"", "session_state.cc"};
constexpr Rule kStopsSession{"onnxruntime.stops-session",
                             "of the nodes without a kernel, this is the one at which ONNX Runtime stops",
                             "session_state.cc"};

constexpr Rule kUnwrittenBody{
    "onnxruntime.unwritten-body",
    "ONNX Runtime replaces {op} here by a function body that the registry does not spell out, so "
    "this result for the whole node is not certain",
    kInline};
constexpr Rule kHiddenBody{"onnxruntime.hidden-body",
                           "an op outside the default domain may have a function body that the registry does not show",
                           kInline};
constexpr Rule kCustomOp{"onnxruntime.custom-op", "no library of custom ops that defines {op} is loaded", ""};
constexpr Rule kAssumedInBody{"onnxruntime.assumed-in-body", "the result for a node of its body is not certain",
                              kInline};
constexpr Rule kDTypeNotKnown{"onnxruntime.dtype-not-known",
                              "ONNX Runtime may know the dtype that we could not infer, and find a kernel", ""};
constexpr Rule kHostPortsUnknown{
    "onnxruntime.host-ports-unknown",
    "the registry does not say which ports CUDA's kernels keep on the host, so placement and "
    "copies are not certain",
    kPreferCpu};
constexpr Rule kDeclinesChange{"onnxruntime.declines-change", "the nodes that CUDA passes over change between releases",
                               ""};
constexpr Rule kHostPortsBorrowed{"onnxruntime.host-ports-borrowed",
                                  "the ports that this CUDA kernel keeps on the host are taken from release {release}, "
                                  "the first that tells them",
                                  kPreferCpu};
constexpr Rule kNoCudaKernels{"onnxruntime.no-cuda-kernels",
                              "the registry {own} lists no CUDA kernels at all, so it cannot tell what CUDA takes; use "
                              "{registry}",
                              "", Rule::Role::Plain, "The registry lacks CUDA"};
constexpr Rule kUnknownProvider{
    "onnxruntime.unknown-provider",
    "there is no registry of the {provider} provider, so we cannot tell what it takes. A log "
    "made with log_severity_level = 0 does: open the model with that",
    "", Rule::Role::Plain, "What {provider} takes is unknown"};
constexpr Rule kBatchFirst{"onnxruntime.batch-first",
                           "the CPU's kernel of {op} refuses layout = 1 when it is made: use layout = 0, between "
                           "Transposes that put the sequence first",
                           "lstm_base.h, deep_cpu_gru.h, rnn.h", Rule::Role::Refusal};
constexpr Rule kIfLeft{"onnxruntime.if-left", "if {provider} leaves the node to the others: {cause}", ""};

constexpr Rule kSlowConvInteger{
    "onnxruntime.slow-conv-integer",
    "dynamic quantisation made this ConvInteger, whose CPU kernel is slow: it gains little over the float32 Conv, and "
    "takes several times as long if it is depthwise. Quantise statically, to QDQ or QLinearConv, or "
    "keep the convolutions in float32 (op_types_to_quantize=[\"MatMul\"])",
    "conv_integer.cc", Rule::Role::Plain, "ConvInteger is slow"};
constexpr Rule kSquareOverflows{
    "onnxruntime.square-overflows",
    "this {op} squares float16 values for a mean, as a spelled-out norm does, and the square of 256 is already past "
    "65504. A provider that computes it in float16 gets infinity; the CPU hides that by computing in float32. Keep the "
    "norm in float32, or export it as LayerNormalization (opset 17). Given sample inputs, the precision search finds "
    "which norms need it",
    "", Rule::Role::Plain, "{op} may overflow float16"};
constexpr Rule kSquareOverflowsElsewhere{kSquareOverflows.id, kSquareOverflows.sentence, "", Rule::Role::Plain,
                                         "{op} may overflow float16 once it leaves the CPU"};
constexpr Rule kBorrowedCpu{"onnxruntime.borrowed-cpu-kernels",
                            "the registry has no CPU kernels, so those of {registry} stand in", ""};

constexpr auto kFlags = std::to_array<std::pair<std::string_view, bool Hints::*>>({
    {"has_subgraph", &Hints::hasSubgraph},
    {"cpu_preferred", &Hints::cpuPreferred},
    {"host_ports_unknown", &Hints::hostPortsUnknown},
    {"isolated", &Hints::isolated},
    {"stops_session", &Hints::stopsSession},
    {"removed", &Hints::removed},
    {"rounding_skipped", &Hints::roundingSkipped},
    {"local_function", &Hints::localFunction},
    {"in_body", &Hints::inBody},
    {"squares_for_mean", &Hints::squaresForMean},
    {"body_assumed", &Hints::bodyAssumed},
    {"body_fell_back", &Hints::bodyFellBack},
});

/// Fills one node's trace. Candidate k is the definition's kernel k.
class NodeSelection {
public:
    NodeSelection(const Query& query, const Setting& setting)
        : m_query(query),
          m_setting(setting),
          m_hints(Hints::fromJson(query.hints)),
          m_definition(OpDefinition::find(query.op, query.domain, setting)),
          m_providers(providersOf(setting)),
          m_call(callOf(query)) {
        if (m_hints.reads && !m_hints.isolated && !m_call.inputs.empty()) m_call.inputs[0] = *m_hints.reads;
    }

    Trace run() && {
        for (const KernelDef& kernel : m_definition.kernels) m_trace.candidates.push_back({shown(kernel, m_call)});
        m_trace.facts.set("opset", m_definition.opset);
        if (m_definition.schema) m_trace.facts.set("version", m_definition.version());

        if (auto tooNew = refusalOfModel(m_setting)) {
            refuse(std::move(*tooNew), remediesForModel(m_setting));
        } else if (m_definition.op == "Constant" && m_definition.domain.empty()) {
            m_trace.verdict = {.status = Status::Exact, .why = {&kConstant}};
        } else if (m_hints.localFunction) {
            reportBody();
        } else if (auto refusal = refusalOfNode(m_definition, m_call, m_setting)) {
            if (!m_definition.schema && !m_definition.domain.empty())
                m_trace.assumptions.push_back({&kCustomOp, {}, {{"op", m_definition.op}}});
            refuse(std::move(*refusal), allRemedies(m_providers));
        } else if (auto flaw = refusalOf(m_definition, m_call, m_query.attributes, m_hints, m_setting)) {
            refuse(std::move(*flaw), {});
        } else {
            place();
            refuseBatchFirst();
            doubtPlace();
            warn();
        }
        if (m_hints.stopsSession) {
            m_trace.facts.set("stops_session", true);
            m_trace.notes.push_back({&kStopsSession});
        }
        return std::move(m_trace);
    }

private:
    /// A port shows the argument's dtype if the kernel allows it, else the first that it allows.
    Kernel shown(const KernelDef& definition, const CallTypes& call) const {
        Kernel kernel = *definition.entry;
        if (definition.listed) return kernel;
        for (const DType dtype : call.inputs) kernel.inputs.push_back({dtype});
        for (const DType dtype : call.outputs) kernel.outputs.push_back({dtype});
        for (const PortRef port : call.presentPorts()) {
            const std::vector<DType> allowed = m_definition.allowedAt(definition, port);
            if (allowed.empty() || std::ranges::find(allowed, call.at(port)) != allowed.end()) continue;
            (port.side == Side::Input ? kernel.inputs : kernel.outputs)[port.index].dtype = allowed.front();
        }
        return kernel;
    }

    CandidateList filter(const Rule& stage, const CandidateList& among,
                         const std::function<std::optional<Reason>(const KernelDef&)>& refusal) {
        std::size_t next = 0;
        return m_trace.filter(stage, among,
                              [&](const Kernel&) { return refusal(m_definition.kernels[among[next++]]); });
    }

    CandidateList filterByVersion(const Provider& provider) {
        CandidateList own;
        for (std::size_t index = 0; index < m_definition.kernels.size(); ++index) {
            if (m_definition.kernels[index].provider() == provider.name) own.push_back(index);
        }
        return filter(*provider.versionStage, own, [this](const KernelDef& kernel) -> std::optional<Reason> {
            if (kernel.covers(m_definition.version())) return std::nullopt;
            const std::string versions = versionsText(kernel.first, kernel.last.value_or(kernel.first));
            return Reason{&kOtherVersion, {}, {{"version", m_definition.version()}, {"versions", versions}}};
        });
    }

    CandidateList filterByDTypes(const Rule& stage, const CandidateList& among, const CallTypes& call) {
        return filter(stage, among, [&](const KernelDef& kernel) -> std::optional<Reason> {
            const std::vector<PortRef> misfits = m_definition.misfits(kernel, call);
            if (misfits.empty()) return std::nullopt;
            const PortRef port = misfits.front();
            return Reason{call.at(port) == m_call.at(port) ? &kOtherDType : &kOtherRaisedDType,
                          port,
                          {{"actual", call.at(port)}, {"allowed", dtypesText(m_definition.allowedAt(kernel, port))}}};
        });
    }

    CandidateList askDevice(const Provider& provider) {
        const CandidateList fitting = filterByDTypes(*provider.dtypeStage, filterByVersion(provider), m_call);
        if (fitting.empty()) {
            m_trace.skip(*provider.placementStage);
            return {};
        }
        m_passedOver = declinedBy(provider.name, m_definition, m_call, m_query.attributes);
        if (m_passedOver) m_trace.assumptions.push_back({&kDeclinesChange});
        if (!m_passedOver && m_hints.cpuPreferred) m_passedOver = Reason{&kCpuPreferred};
        if (m_hints.hostPortsUnknown) m_trace.assumptions.push_back({&kHostPortsUnknown});
        if (const Json* release = m_setting.registry.details.find("host_ports_from"); release && m_hints.cpuPreferred)
            m_trace.assumptions.push_back({&kHostPortsBorrowed, {}, {{"release", Symbol(release->text())}}});
        return filter(*provider.placementStage, fitting, [this](const KernelDef&) { return m_passedOver; });
    }

    CandidateList askHost(const Provider& provider) {
        if (const Json* registry = m_setting.registry.details.find("cpu_kernels_from")) {
            m_trace.assumptions.push_back({&kBorrowedCpu, {}, {{"registry", Symbol(registry->text())}}});
        }
        m_cpuOfVersion = filterByVersion(provider);
        CandidateList fitting = filterByDTypes(*provider.dtypeStage, m_cpuOfVersion, m_call);
        if (!m_hints.isolated) return fitting;
        return filter(kIsolationStage, fitting,
                      [this](const KernelDef&) { return Reason{&kIsolated, {}, {{"op", m_definition.label()}}}; });
    }

    void place() {
        CandidateList fitting;
        for (const Symbol name : m_providers) {
            const Provider& provider = *findProvider(name.view());
            if (fitting.empty()) {
                fitting = provider.onDevice ? askDevice(provider) : askHost(provider);
            } else {
                m_trace.skip(*provider.versionStage);
                m_trace.skip(*provider.dtypeStage);
            }
        }
        if (!fitting.empty()) {
            acceptAsItIs(fitting);
        } else if (m_hints.bodyStatus) {
            reportBody();
        } else {
            doubtBody();
            if (m_call.readsHalf() && !m_hints.hasSubgraph) {
                raise();
            } else {
                fail(m_call, fmt::format("Could not find an implementation for {} node", m_definition.label()));
            }
        }
    }

    void choose(Status status, const CandidateList& fitting, Reason why) {
        const bool fellBack = m_definition.kernels[fitting.front()].provider() != m_providers.front();
        m_trace.verdict = {status, fitting.front(), fellBack, std::move(why)};
        if (fitting.size() > 1) m_trace.verdict.decidedBy = Reason{&kFirstFit};
    }

    /// Why the first provider did not take the node, with what it would take as notes.
    Reason causeOfFallback(Symbol provider) {
        if (m_passedOver) return *m_passedOver;
        const std::array first{m_providers.front()};
        if (!firstUnknownProvider(m_setting)) addNotes(allRemedies(first));
        return causeOfNoKernel(m_definition, m_call, first, fmt::format("; the {} provider takes the node", provider));
    }

    void acceptAsItIs(const CandidateList& fitting) {
        const Symbol provider = m_definition.kernels[fitting.front()].provider();
        const bool fellBack = provider != m_providers.front();
        choose(Status::Exact, fitting,
               fellBack ? causeOfFallback(provider)
                        : Reason{&kFits, {}, {{"provider", provider}, {"op", m_definition.label()}}});
        reportRemoval();
    }

    void reportRemoval() {
        if (m_hints.removed) {
            m_trace.verdict.status = Status::Exact;
            m_trace.verdict.why = {&kCastRemoved};
            m_trace.facts.set("removed", true);
        } else if (m_hints.reads) {
            m_trace.notes.push_back({&kCastRewired, {}, {{"from", *m_hints.reads}}});
        }
        if (m_hints.roundingSkipped) m_trace.notes.push_back({&kRoundingSkipped, {}, {{"to", m_call.outputs.front()}}});
    }

    void raise() {
        if (m_hints.isolated && m_definition.op == "Cast" && !canRaiseCasts(m_setting)) {
            m_trace.verdict.why = {&kIsolatedCast};
            return;
        }
        CallTypes raised = m_call.raised();
        if (m_hints.reads) raised.inputs.front() = *m_hints.reads;
        const CandidateList fitting = filterByDTypes(kRaisedStage, m_cpuOfVersion, raised);
        if (fitting.empty()) {
            m_trace.notes.push_back({&kRaisedInVain});
            fail(raised, fmt::format("Failed to find kernel for {}", m_definition.label()));
            return;
        }
        m_trace.candidates[fitting.front()].kernel = shown(m_definition.kernels[fitting.front()], raised);
        const Arg op{"op", m_definition.label()};
        if (m_passedOver) m_trace.notes.push_back(*m_passedOver);
        if (m_hints.isolated) {
            choose(Status::Raised, fitting, {&kIsolated, {}, {op}});
            reportRemoval();
            return;
        }
        const std::string providers = m_providers.size() == 1 || m_passedOver ? "CPU" : "CUDA or CPU";
        choose(Status::Raised, fitting, {&kRaised, {}, {op, {"providers", providers}}});
        // That float32 would do is what the verdict already says.
        std::vector<Reason> ways = remedies(m_definition, m_call, m_providers, m_setting);
        std::erase_if(ways, [this](const Reason& way) {
            return m_providers.size() == 1 && way.rule->id == "onnxruntime.try-dtypes";
        });
        addNotes(std::move(ways));
    }

    void fail(const CallTypes& call, std::string message) {
        // Only the CPU is asked for a raised node, or for one that CUDA passed over.
        const bool cpuAlone = m_passedOver || call.inputs != m_call.inputs;
        const std::vector<Symbol> asked = cpuAlone ? std::vector{kCpu} : m_providers;
        m_trace.verdict.why = causeOfNoKernel(m_definition, call, asked);
        if (m_passedOver) m_trace.notes.push_back(*m_passedOver);
        const auto at = m_trace.verdict.why.at;
        if (at && call.at(*at) == DType::Unknown) {
            m_trace.verdict.status = Status::Unknown;
            m_trace.assumptions.push_back({&kDTypeNotKnown});
            return;
        }
        addNotes(allRemedies(m_passedOver ? asked : m_providers));
        if (m_definition.bodyRow(m_query.attributes)) {
            // ONNX Runtime's message, if there is one, would be about a node of the body.
            m_trace.notes.insert(m_trace.notes.begin(), m_trace.verdict.why);
            m_trace.verdict = {.status = Status::Unknown, .why = {&kBodyUnknown, {}, {{"op", m_definition.label()}}}};
            return;
        }
        m_trace.facts.set("message", message);
        m_trace.notes.push_back({&kMessage, {}, {{"message", std::move(message)}}});
    }

    std::vector<Reason> allRemedies(std::span<const Symbol> providers) const {
        std::vector<Reason> found = remedies(m_definition, m_call, providers, m_setting);
        if (auto upgrade = remedyByRelease(m_definition, m_call, providers, m_setting)) {
            // A release that knows the op shows that its name is right.
            if (!m_definition.schema) found.clear();
            found.push_back(std::move(*upgrade));
        }
        return found;
    }

    void refuseBatchFirst() {
        const Kernel* kernel = m_trace.selectedKernel();
        const Symbol op = m_definition.op;
        if (kernel && kernel->backend == kCpu && m_query.attributes["layout"].asInt() == 1 &&
            (op == "LSTM" || op == "GRU" || op == "RNN"))
            m_trace.verdict = {.status = Status::Unmatched, .why = {&kBatchFirst, {}, {{"op", op}}}};
    }

    /// A provider whose kernels we do not know may take the node first.
    void doubtPlace() {
        const auto unknown = firstUnknownProvider(m_setting);
        const Kernel* kernel = m_trace.selectedKernel();
        if (!unknown) return;
        const auto askedFirst = std::span(m_providers).first(std::min(unknown->rank, m_providers.size() - 1));
        if (kernel && std::ranges::count(askedFirst, kernel->backend) > 0) return;
        const Arg provider{"provider", unknown->name};
        m_trace.facts.erase("message");
        m_trace.notes.clear();
        if (unknown->name != kCuda) m_trace.notes.push_back(withCause({&kIfLeft, {}, {provider}}, m_trace.verdict.why));
        const Release release = Release::parse(m_setting.registry.info.version).value_or(allReleases().back());
        const std::string withCuda = std::clamp(release, allReleases().front(), allReleases().back()).registry(kCuda);
        m_trace.verdict = {
            .status = Status::Unknown,
            .why = unknown->name == kCuda
                       ? Reason{&kNoCudaKernels, {}, {{"own", m_setting.registry.info.name}, {"registry", withCuda}}}
                       : Reason{&kUnknownProvider, {}, {provider}}};
    }

    /// Of the troubles that print no message.
    void warn() {
        const Kernel* kernel = m_trace.selectedKernel();
        if (m_definition.op == "ConvInteger" && kernel && kernel->backend == kCpu)
            m_trace.warnings.push_back({&kSlowConvInteger});
        if (auto clash = m_hints.clash ? reasonOfClash(*m_hints.clash, m_definition, m_setting) : std::nullopt)
            m_trace.warnings.push_back(std::move(*clash));
        if (!m_hints.squaresForMean) return;
        const bool isOnCpu = kernel && kernel->backend == kCpu;
        m_trace.warnings.push_back(
            {isOnCpu ? &kSquareOverflowsElsewhere : &kSquareOverflows, {}, {{"op", m_definition.op}}});
    }

    void refuse(Reason why, std::vector<Reason> cures) {
        CandidateList all(m_definition.kernels.size());
        for (std::size_t index = 0; index < all.size(); ++index) all[index] = index;
        static constexpr Rule kValidityStage{"onnxruntime.stage.schema", "valid by its schema",
                                             "graph.cc: Graph::Resolve"};
        filter(kValidityStage, all, [&why](const KernelDef&) { return why; });
        m_trace.verdict.why = std::move(why);
        addNotes(std::move(cures));
    }

    void doubtBody() {
        if (m_hints.isolated) return;
        if (m_definition.bodyRow(m_query.attributes)) {
            m_trace.assumptions.push_back({&kUnwrittenBody, {}, {{"op", m_definition.label()}}});
        } else if (m_definition.schema && !m_definition.domain.empty()) {
            m_trace.assumptions.push_back({&kHiddenBody});
        }
    }

    void reportBody() {
        const Status status = m_hints.bodyStatus.value_or(Status::Exact);
        const bool isAmiss = status == Status::Unmatched || status == Status::Unknown;
        const Rule& rule = isAmiss                    ? kBodyFails
                           : m_hints.localFunction    ? kCalled
                           : status == Status::Raised ? kExpandedRaised
                                                      : kExpanded;
        const Arg detail = isAmiss ? Arg{"failure", m_hints.bodyFailure} : Arg{"ops", m_hints.bodyOps};
        m_trace.verdict = {.status = status,
                           .fellBack = m_hints.bodyFellBack,
                           .why = {&rule, {}, {{"op", m_definition.label()}, detail}}};
        m_trace.facts.set("expanded", true);
        if (m_hints.bodyAssumed) m_trace.assumptions.push_back({&kAssumedInBody});
        if (m_hints.localFunction || m_definition.kernels.empty()) return;
        m_trace.notes.push_back(m_passedOver.value_or(causeOfNoKernel(m_definition, m_call, m_providers)));
        if (!m_passedOver) addNotes(remedies(m_definition, m_call, m_providers, m_setting));
    }

    void addNotes(std::vector<Reason> notes) { std::ranges::move(notes, std::back_inserter(m_trace.notes)); }

    const Query& m_query;
    const Setting& m_setting;
    Hints m_hints;
    OpDefinition m_definition;
    std::vector<Symbol> m_providers;
    CallTypes m_call;
    Trace m_trace;
    CandidateList m_cpuOfVersion;
    std::optional<Reason> m_passedOver;  ///< why CUDA left a node that it has a kernel for
};

}  // namespace

Json Hints::toJson() const {
    Json json;
    for (const auto& [key, flag] : kFlags) {
        if (this->*flag) json.set(key, true);
    }
    if (clash) json.set(clash->ofDTypes ? "dtype_clash" : "shape_clash", clash->cause);
    if (clash && clash->inSubgraph) json.set("clash_in_subgraph", true);
    if (reads) json.set("reads", nameOf(*reads));
    if (bodyStatus) {
        json.set("body_status", nameOf(*bodyStatus));
        json.set("body_ops", bodyOps);
        json.set("body_failure", bodyFailure);
    }
    return json;
}

Hints Hints::fromJson(const Json& json) {
    Hints hints{.bodyStatus = parseStatus(json["body_status"].text()),
                .bodyOps = std::string(json["body_ops"].text()),
                .bodyFailure = std::string(json["body_failure"].text())};
    for (const auto& [key, flag] : kFlags) hints.*flag = json[key].isTrue();
    if (const Json* dtype = json.find("reads")) hints.reads = namedDType(dtype->text());
    if (const Json* cause = json.find("dtype_clash")) hints.clash = {true, std::string(cause->text())};
    if (const Json* cause = json.find("shape_clash"))
        hints.clash = {false, std::string(cause->text()), json["clash_in_subgraph"].isTrue()};
    return hints;
}

std::optional<Reason> refusalOf(const OpDefinition& definition, const CallTypes& call, const Json& attributes,
                                const Hints& hints, const Setting& setting) {
    if (auto refusal = refusalOfNode(definition, call, setting)) return refusal;
    if (auto refusal =
            hints.inBody ? std::nullopt : refusalOfAttributes(definition, attributes, hints.hasSubgraph, setting))
        return refusal;
    if (!hints.clash || mayLoadDespite(*hints.clash, definition)) return std::nullopt;
    return reasonOfClash(*hints.clash, definition, setting);
}

CallTypes callOf(const Query& query) {
    CallTypes call;
    for (const QueryInput& input : query.inputs) call.inputs.push_back(input.present ? input.type.dtype : kAbsent);
    for (const TensorType& output : query.outputs) call.outputs.push_back(output.dtype);
    for (const std::uint32_t index : query.absentOutputs) {
        if (index < call.outputs.size()) call.outputs[index] = kAbsent;
    }
    return call;
}

Trace selectKernel(const Query& query, const Setting& setting) { return NodeSelection(query, setting).run(); }

}  // namespace kernelscope::onnxruntime
