#include "engine/frameworks/onnx/policy/policy.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/policy/refusals.h"
#include "engine/frameworks/onnx/policy/registry_format.h"
#include "engine/frameworks/onnx/policy/releases.h"
#include "engine/frameworks/onnx/policy/remedies.h"
#include "engine/frameworks/onnx/policy/session.h"
#include "engine/selection/walk.h"

namespace kernelscope {
namespace onnxruntime {
namespace {

const Symbol kCast{"Cast"};

constexpr Rule kCastsMerged{"onnxruntime.casts-merged", "Casts in a row are merged into the last",
                            "insert_cast_transformer.cc: RemoveDuplicateCastTransformer"};

/// Whether any CUDA kernel says which of its ports stay on the host. ONNX Runtime's Python binding leaves that out.
bool knowsHostPorts(const Setting& setting) {
    const auto says = [](const Kernel& kernel) {
        return kernel.details.find("host_inputs") || kernel.details.find("host_outputs");
    };
    const auto anySays = [&](const std::vector<Kernel>& kernels) { return std::ranges::any_of(kernels, says); };
    return std::ranges::any_of(setting.table, [&](const auto& row) { return anySays(row.second); }) ||
           std::ranges::any_of(setting.registry.ops(), [&](Symbol op) {
               return std::ranges::any_of(setting.registry.entriesOf(op), anySays, &OpEntry::kernels);
           });
}

/// A pinned kernel takes its node before any provider is asked, and gets the Casts that its ports need.
void applyPins(Session& session, Walk& walk) {
    for (const NodeId id : walk.graph().ops()) {
        const Node& node = walk.graph()[id];
        if (!node.pin || node.unmapped) continue;
        const std::shared_ptr<const Trace> trace = walk.select(walk.queryFor(id));
        Step& step = session.steps[session.frames.front().steps[indexOf(id)]];
        const Kernel* kernel = trace->selectedKernel();
        const std::optional<std::size_t> pin = trace->query.pin;
        if (!pin || trace->verdict.selected != pin || kernel->inputs.size() < step.arity ||
            kernel->outputs.size() < step.outputs.size())
            continue;
        step.provider = kernel->backend;
        step.kernel = &step.definition->kernels[*pin];
        step.pinned.emplace();
        for (const Port port : kernel->inputs) step.pinned->inputs.push_back(port.dtype);
        for (const Port port : kernel->outputs) step.pinned->outputs.push_back(port.dtype);
    }
}

/// ONNX Runtime names the first open node of its list, or else the first that it raised in vain.
void markStop(Session& session) {
    auto& steps = session.steps;
    if (std::ranges::any_of(
            steps, [](const Step& step) { return step.inert && !step.raisedInVain && step.node->op != "Constant"; }))
        return;
    auto stop = std::ranges::find_if(steps, &Step::open);
    if (stop == steps.end()) stop = std::ranges::find_if(steps, &Step::raisedInVain);
    if (stop != steps.end() && std::ranges::count(session.callOf(*stop).inputs, DType::Unknown) > 0) return;
    if (stop == steps.end() || stop->definition->bodyRow(stop->node->attributes)) return;
    for (Index index = stop - steps.begin(); index != kNone; index = session.frames[steps[index].frame].parent) {
        steps[index].hints.stopsSession = true;
    }
}

/// Finds `Pow(x, 2)` and `x * x` in float16 that a ReduceMean reads.
void markSquares(Session& session) {
    for (Step& step : session.steps) {
        if (step.arity != 2 || step.outputs.size() != 1 || step.outputs[0] == kNone) continue;
        const Symbol op = step.node->op;
        const bool squares = op == "Pow" || (op == "Mul" && step.inputs[0] == step.inputs[1]);
        if (!squares || session.wires[step.outputs[0]].dtype != DType::Float16) continue;
        step.hints.squaresForMean = std::ranges::any_of(session.readsOf(step.outputs[0]), [&](Read read) {
            return session.steps[read.step].node->op == "ReduceMean";
        });
    }
}

bool asksForCuda(const Json& options) { return lowered(options["providers"].dump()).find("cuda") != std::string::npos; }

void summariseBody(const Selection& body, Hints& hints) {
    constexpr std::size_t kMostNamed = 8;
    std::vector<std::string> ops;
    hints.bodyStatus = Status::Exact;
    for (const NodeId id : body.order) {
        const Trace& trace = body.trace(id);
        if (ops.size() < kMostNamed) ops.push_back(body.graph[id].op.str());
        const Status status = isFailure(trace.verdict.status) ? Status::Unmatched : trace.verdict.status;
        // A failure is certain, whatever else is unknown.
        if (hints.bodyStatus != Status::Unmatched && (status == Status::Unmatched || status > hints.bodyStatus)) {
            hints.bodyStatus = status;
            if (status >= Status::Unmatched) hints.bodyFailure = describe(trace.verdict.why);
        }
        hints.bodyAssumed |= !trace.assumptions.empty();
        hints.bodyFellBack |= trace.verdict.fellBack;
    }
    if (body.order.size() > kMostNamed) ops.push_back(fmt::format("{} more", body.order.size() - kMostNamed));
    hints.bodyOps = ops.empty() ? "none" : listed(ops);
}

/// Writes what became of the session onto the walks of the graph and of its bodies.
class Recorder {
public:
    explicit Recorder(const Session& session)
        : m_session(session),
          m_hostPortsUnknown(providersOf(session.setting()).size() > 1 && !knowsHostPorts(session.setting())),
          m_insertedByFrame(session.frames.size()),
          m_conversions(session.steps.size(), kNone) {
        for (Index index = 0; index < session.steps.size(); ++index) {
            const Step& step = session.steps[index];
            if (!step.node && !step.gone) m_insertedByFrame[session.wires[step.outputs[0]].frame].push_back(index);
        }
    }

    void record(Index index, Walk& walk) {
        const Frame& frame = m_session.frames[index];
        for (const NodeId source : walk.graph().sources())
            walk.setState({source}, {walk.graph().typeOf({source}).dtype});
        for (const NodeId id : walk.order()) decide(frame, id, walk);
        for (const Index step : m_insertedByFrame[index]) addConversion(step, index, walk);
        for (const Index step : m_insertedByFrame[index]) route(step, index, walk);
        for (std::uint32_t output = 0; output < walk.graph().outputs.size(); ++output) {
            const Index conversion = conversionGiving(frame.wireAt(walk.graph().outputs[output]), index);
            if (conversion != kNone) walk.route({NodeId::None, output}, conversion);
        }
    }

private:
    void decide(const Frame& frame, NodeId id, Walk& walk) {
        const Step& step = m_session.steps[frame.steps[indexOf(id)]];
        Hints hints = step.hints;
        hints.hostPortsUnknown = m_hostPortsUnknown;
        if (step.body != kNone) {
            Walk inner(*m_session.frames[step.body].graph, walk.context());
            record(step.body, inner);
            Selection body = std::move(inner).finish();
            summariseBody(body, hints);
            walk.setBody(id, std::move(body));
        }
        for (Value value{id, 0}; value.output < step.outputs.size(); ++value.output) {
            if (const Index wire = frame.wireAt(value); wire != kNone)
                walk.completeType(value, m_session.wires[wire].dtype);
        }
        Query& query = walk.queryFor(id);
        query.hints = hints.toJson();
        for (std::size_t input = 0; input < query.inputs.size(); ++input) {
            // A body's parameter stands for the caller's argument, which may be absent.
            const Index wire = frame.wireAt(step.node->inputs[input]);
            query.inputs[input].present = wire != kNone;
            if (wire != kNone) query.inputs[input].type.dtype = m_session.wires[wire].dtype;
        }
        walk.decide(id, query);
        rewrite(step, walk);
        for (Value value{id, 0}; value.output < step.outputs.size(); ++value.output) {
            if (const Index wire = frame.wireAt(value); wire != kNone) walk.setState(value, {dtypeAsMade(wire)});
        }
    }

    /// Says what became of a node that the session no longer holds as it is written.
    void rewrite(const Step& step, Walk& walk) const {
        const Reason& why = walk.result().trace(step.id).verdict.why;
        if (step.body != kNone) {
            walk.rewriter().expand(step.id, why);
        } else if (step.gone) {
            const Wire& passed = m_session.wires[step.inputs[0]];
            walk.rewriter().fold(step.id, why, passed.frame == step.frame ? Link(passed.home) : Link(Use{step.id, 0}));
        } else if (!step.merged.empty()) {
            std::vector<NodeId> casts = step.merged;
            casts.push_back(step.id);
            walk.rewriter().fuse(casts, {Use{step.id, 0}}, {&kCastsMerged});
        }
    }

    /// Before the Cast back to the model's dtype; for a Cast that is gone, the dtype that passes in its place.
    DType dtypeAsMade(Index wire) const {
        const Index index = m_session.wires[wire].producer;
        if (index == kNone) return m_session.wires[wire].dtype;
        const Step& producer = m_session.steps[index];
        return m_session.wires[!producer.node || producer.gone ? producer.inputs[0] : wire].dtype;
    }

    Index conversionGiving(Index wire, Index frame) const {
        if (wire == kNone || m_session.wires[wire].frame != frame || m_session.wires[wire].producer == kNone)
            return kNone;
        return m_conversions[m_session.wires[wire].producer];
    }

    void addConversion(Index index, Index frame, Walk& walk) {
        if (m_conversions[index] != kNone) return;
        const Step& step = m_session.steps[index];
        const Wire& from = m_session.wires[step.inputs[0]];
        // Copies are the last of the list, yet a Cast may read one.
        if (from.frame == frame && from.producer != kNone && m_session.steps[from.producer].kind == StepKind::Copy) {
            addConversion(from.producer, frame, walk);
        }
        const Wire& to = m_session.wires[step.outputs[0]];
        const bool copy = step.kind == StepKind::Copy;
        const Symbol op = copy ? Symbol(isOnDevice(step.provider) ? "MemcpyFromHost" : "MemcpyToHost") : kCast;
        const Index previous = conversionGiving(step.inputs[0], frame);
        m_conversions[index] =
            walk.addConversion(to.home, previous == kNone ? std::nullopt : std::optional(previous),
                               {copy ? ConversionKind::Copy : ConversionKind::Cast, op, {from.dtype}, {to.dtype}});
    }

    void route(Index inserted, Index frame, Walk& walk) const {
        for (const Read read : m_session.readsOf(m_session.steps[inserted].outputs[0])) {
            if (const auto use = useIn(frame, read)) walk.route(*use, m_conversions[inserted]);
        }
    }

    /// A read inside a body shows in an outer frame at the input of the node that the body replaced.
    std::optional<Use> useIn(Index frame, Read read) const {
        for (;;) {
            const Step& step = m_session.steps[read.step];
            if (!step.node || read.input >= step.arity) return std::nullopt;
            if (step.frame == frame) return Use{step.id, read.input};
            const Frame& inner = m_session.frames[step.frame];
            const auto parameter = std::ranges::find(inner.parameters, step.node->inputs[read.input].node);
            if (parameter == inner.parameters.end()) return std::nullopt;
            read = {inner.parent, static_cast<Index>(parameter - inner.parameters.begin())};
        }
    }

    const Session& m_session;
    bool m_hostPortsUnknown;
    std::vector<std::vector<Index>> m_insertedByFrame;
    std::vector<Index> m_conversions;  ///< by step, in the selection of its frame
};

class OnnxRuntimePolicy final : public Policy {
public:
    const PolicyInfo& info() const override {
        static const PolicyInfo kInfo{
            .name = "onnxruntime",
            .title = "ONNX Runtime",
            .rules = "ONNX Runtime 1.15 to 1.32 on x86-64, graph optimisation disabled",
            .dialect = "onnx",
            .registryFamily = kOnnxRuntimeFamily,
            .defaultRegistry = kOnnxRuntimeCpuRegistry,
            .options = {{.key = "providers",
                         .label = "Providers",
                         .help = "The execution providers, in order of priority",
                         .fallback = Json::Array{"cpu"},
                         .choices = {Json::Array{"cpu"}, Json::Array{"cuda", "cpu"}}}},
            .caveats = {"This describes the graph as written. By default ONNX Runtime first folds and fuses nodes, so "
                        "what runs can differ much. To see that, choose a runtime, or a model that it saved after "
                        "optimising: under Target in the window, or with --runtime or --optimised."}};
        return kInfo;
    }

    std::string_view registryFor(const Json& options) const override {
        return asksForCuda(options) ? kOnnxRuntimeGpuRegistry : kOnnxRuntimeCpuRegistry;
    }

    std::optional<OtherTarget> targetThatCures(const Reason& cure, const Document& document) const override {
        return targetOfRemedy(cure, document);
    }

    std::vector<std::string> registriesByRelease(const Json& options) const override {
        std::vector<std::string> names;
        for (const Release release : allReleases())
            names.insert(names.begin(), release.registry(asksForCuda(options) ? kCuda : kCpu));
        return names;
    }

    Trace select(const Query& query, const Setting& setting) const override { return selectKernel(query, setting); }

    void run(Walk& walk) const override {
        Session session(walk.graph(), walk.setting(), walk.context().progress);
        applyPins(session, walk);
        markSquares(session);
        if (!refusalOfModel(walk.setting())) {
            partition(session);
            // What is inserted depends on where every node runs.
            if (!firstUnknownProvider(walk.setting())) {
                raiseHalfSteps(session);
                removeRedundantCasts(session);
                insertCopies(session);
                markStop(session);
            }
        }
        Recorder(session).record(0, walk);
    }

    std::vector<ConversionStep> convert(const Transfer& transfer) const override {
        if (transfer.from.dtype == transfer.to.dtype) return {};
        return {{ConversionKind::Cast, kCast, {transfer.from.dtype}, {transfer.to.dtype}}};
    }
};

}  // namespace
}  // namespace onnxruntime

const Policy& onnxRuntimePolicy() {
    static const onnxruntime::OnnxRuntimePolicy kPolicy;
    return kPolicy;
}

}  // namespace kernelscope
