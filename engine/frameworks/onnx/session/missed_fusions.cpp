#include "engine/frameworks/onnx/session/missed_fusions.h"

#include <cmath>
#include <map>
#include <numbers>

#include "engine/analysis/findings.h"
#include "engine/base/text.h"
#include "engine/frameworks/onnx/policy/providers.h"
#include "engine/frameworks/onnx/session/graph_queries.h"
#include "engine/frameworks/onnx/session/open_dimensions.h"
#include "engine/ops/elements.h"

namespace kernelscope::onnxruntime {
namespace {

constexpr std::string_view kTitle = "Not fused into {fused}";
constexpr std::string_view kCheckEdges = "optimizer/utils.cc: CheckOutputEdges";

constexpr Rule kInnerOutput{"onnxruntime.unfused.inner-output",
                            "these nodes could run as one {fused}, but a value between them, such as {example}, is "
                            "also an output of the model, and a fused kernel would not give it",
                            kCheckEdges, Rule::Role::Advice, kTitle};
constexpr Rule kInnerReader{"onnxruntime.unfused.inner-reader",
                            "these nodes could run as one {fused}, but another node also reads a value between them, "
                            "such as {example}, and a fused kernel would not give it",
                            kCheckEdges, Rule::Role::Advice, kTitle};
constexpr Rule kWhichValue{"onnxruntime.unfused.which-value", "here the value that stands in the way is {value}", ""};
constexpr Rule kDType{"onnxruntime.unfused.dtype",
                      "these nodes could run as one {fused} in float32. They are written in {dtype}, in which the CPU "
                      "provider does not fuse them at opset {opset}",
                      "gelu_fusion.cc, layer_norm_fusion.cc", Rule::Role::Advice, kTitle};
constexpr Rule kTransposed{"onnxruntime.unfused.transposed",
                           "these nodes could run as one {fused}, which works on the last axis. But TransposeOptimizer "
                           "came first and pushed a Transpose through them, so they now work on another",
                           "layer_norm_fusion.cc: LayerNormFusion", Rule::Role::Advice, kTitle};
constexpr Rule kDivisor{"onnxruntime.unfused.divisor",
                        "these nodes could run as one {fused} if they divided by the square root of 2. They divide by "
                        "{divisor}, which is not near enough. A constant that was once stored in float16 looks so",
                        "gelu_fusion.cc: GeluFusion", Rule::Role::Advice, kTitle};
constexpr Rule kDimensions{
    "onnxruntime.unfused.dimensions",
    "these nodes could run as one {fused} if the two values that are added were known to have one "
    "shape. With symbolic dimensions ONNX Runtime may not see that; pinning them helps",
    "skip_layer_norm_fusion.cc: CheckFirstAdd", Rule::Role::Advice, kTitle};
constexpr Rule kUnexplained{
    "onnxruntime.unfused.unexplained",
    "these nodes look like {fused} written out, but do not run as one. ONNX Runtime does not say why, and {guess}", "",
    Rule::Role::Advice, kTitle};

constexpr double kAnotherFunction = 0.02;  // a divisor this far from the square root of 2 is no rounded one
constexpr std::int64_t kLayerNormOpset = 17, kGeluOpset = 20;

struct Pattern {
    std::string_view fused;
    std::vector<NodeId> nodes;  ///< the last gives the result
    /// The opset from which the fused op is ONNX's own. It is then put in at the level basic, before any dtype is
    /// looked at.
    std::int64_t standardSince = 0;
};

class Matcher {
public:
    explicit Matcher(const Wiring& written) : m_written(written), m_graph(written.graph) {}

    std::optional<Pattern> endingAround(NodeId op) const {
        const Symbol type = m_graph[op].op;
        if (type == "Erf") return gelu(op);
        if (type == "Sqrt") return layerNorm(op);
        if (type == "BatchNormalization") return afterConv(op);
        if (type == "Add") return skipLayerNorm(op);
        return std::nullopt;
    }

private:
    NodeId before(NodeId op, std::string_view type) const {
        for (const std::size_t index : {0, 1}) {
            const NodeId producer = m_written.producerOf(m_written.inputOf(op, index), type);
            if (producer != NodeId::None) return producer;
        }
        return NodeId::None;
    }

    NodeId after(NodeId op, std::string_view type) const {
        for (const NodeId reader : m_written.readersOf({op})) {
            if (m_graph[reader].op == type) return reader;
        }
        return NodeId::None;
    }

    static std::optional<Pattern> ifWhole(Pattern pattern) {
        return std::ranges::count(pattern.nodes, NodeId::None) == 0 ? std::optional(std::move(pattern)) : std::nullopt;
    }

    /// x * (erf(x / sqrt 2) + 1) * 0.5, with the half taken first or last.
    std::optional<Pattern> gelu(NodeId erf) const {
        const NodeId divide = before(erf, "Div"), add = after(erf, "Add"), multiply = after(add, "Mul");
        if (divide == NodeId::None || multiply == NodeId::None) return std::nullopt;
        const Value x = m_written.inputOf(divide, 0);
        if (std::ranges::count(m_graph[multiply].inputs, x) > 0)
            return ifWhole({"Gelu", {divide, erf, add, multiply, after(multiply, "Mul")}, kGeluOpset});
        const NodeId halve = before(multiply, "Mul");
        if (halve == NodeId::None || std::ranges::count(m_graph[halve].inputs, x) == 0) return std::nullopt;
        return Pattern{"Gelu", {halve, divide, erf, add, multiply}, kGeluOpset};
    }

    /// (x - mean x) / sqrt(mean (x - mean x)^2 + epsilon) * scale + bias.
    std::optional<Pattern> layerNorm(NodeId root) const {
        const NodeId epsilon = before(root, "Add"), variance = before(epsilon, "ReduceMean");
        const NodeId square = before(variance, "Pow"), centre = before(square, "Sub");
        const NodeId mean = before(centre, "ReduceMean"), divide = after(root, "Div"), scale = after(divide, "Mul");
        if (mean == NodeId::None || m_written.inputOf(mean, 0) != m_written.inputOf(centre, 0)) return std::nullopt;
        return ifWhole({"LayerNormalization",
                        {mean, centre, square, variance, epsilon, root, divide, scale, after(scale, "Add")},
                        kLayerNormOpset});
    }

    std::optional<Pattern> afterConv(NodeId norm) const {
        return ifWhole(
            {"Conv with its BatchNormalization", {m_written.producerOf(m_written.inputOf(norm, 0), "Conv"), norm}});
    }

    /// An Add of two computed values of rank 3 before a layer norm, written out or not.
    std::optional<Pattern> skipLayerNorm(NodeId add) const {
        const auto isActivation = [this](Value value) {
            return value.present() && m_graph.typeOf(value).shape.rank() == 3 &&
                   (!m_graph[value.node].isSource() || m_graph[value.node].kind == NodeKind::Input);
        };
        if (!std::ranges::all_of(m_graph[add].inputs, isActivation)) return std::nullopt;
        const NodeId norm = after(add, "LayerNormalization");
        return ifWhole(
            {"SkipLayerNormalization", {add, norm == NodeId::None ? after(add, "ReduceMean") : norm}, INT64_MAX});
    }

    const Wiring& m_written;
    const Graph& m_graph;
};

/// Whether all its nodes run, and no launch does the work of all.
bool isMissed(const Session& session, const Pattern& pattern) {
    const auto runs = [&](NodeId op) { return session.lineage.fateOf(op).kind == Fate::Kind::Runs; };
    if (!std::ranges::all_of(pattern.nodes, runs)) return false;
    return std::ranges::none_of(session.lineage.fateOf(pattern.nodes.front()).launches, [&](NodeId launch) {
        return session[launch].partition > 0 ||
               std::ranges::count(session.lineage.of(launch).standsFor, pattern.nodes.back()) > 0;
    });
}

/// A value between the nodes that is needed elsewhere too.
Value exposedValueOf(const Wiring& written, const Pattern& pattern) {
    const auto isOutside = [&pattern](NodeId op) { return std::ranges::count(pattern.nodes, op) == 0; };
    for (const NodeId op : std::span(pattern.nodes).first(pattern.nodes.size() - 1)) {
        if (written.isOutput({op}) || std::ranges::any_of(written.readersOf({op}), isOutside)) return {op};
    }
    return {};
}

/// Of the Div before the Erf, if it is a float32 constant that ONNX Runtime does not take for the square root of 2.
std::optional<double> oddDivisorOf(const Wiring& written, NodeId erf) {
    constexpr double kTolerance = 1.5e-5;
    const Value divisor = written.inputOf(written.producerOf(written.inputOf(erf, 0), "Div"), 1);
    if (written.graph[erf].op != "Erf" || written.graph.typeOf(divisor).dtype != DType::Float32) return std::nullopt;
    const auto elements = ops::ElementTable().find(written.graph, divisor);
    if (!elements || elements->size() != 1 || !elements->front().known) return std::nullopt;
    const double value = elements->front().real;
    return std::abs(value - std::numbers::sqrt2) < kTolerance ? std::nullopt : std::optional(value);
}

bool worksOnOtherAxes(const Session& session, const Graph& written, NodeId mean) {
    const NodeId launch = session.lineage.fateOf(mean).launches.front();
    // A node that is transposed no longer gives its written value under that name.
    return written[mean].op == "ReduceMean" && session.graph[launch].op == "ReduceMean" &&
           !session.graph.nameInModel({launch}).ends_with(written.nameInModel({mean}));
}

/// Many an Add before a norm is no skip connection, so only the one cause that is common is told.
bool waitsForDimensions(const Session& session, const Wiring& running, const Graph& written, NodeId op) {
    const NodeId add = session.lineage.fateOf(op).launches.front();
    const NodeId norm = running.soleReaderOf({add});
    return session.graph[add].op == "Add" && norm != NodeId::None && session.graph[norm].op == "LayerNormalization" &&
           !written.typeOf({op}).shape.isStatic() && written.typeOf({op}).dtype == DType::Float32;
}

fixes::Proposal dropOutputs(const Analysis& analysis, const Problem& problem) {
    const Graph& graph = analysis.document->graph;
    const Wiring written(graph);
    fixes::Proposal proposal{.risk = "The model no longer gives that value.",
                             .whereRun = "This line works on model = onnx.load(...), and was run on a test model.",
                             .optional = true};
    const auto isInProblem = [&problem](NodeId op) { return std::ranges::count(problem.nodes, op) > 0; };
    std::vector<std::string> names, quoted;
    for (std::size_t index = graph.outputs.size(); index-- > 0;) {
        const Value output = graph.outputs[index];
        if (!isInProblem(output.node) || std::ranges::none_of(written.readersOf(output), isInProblem)) continue;
        proposal.edits.emplace_back(edit::Connect{{NodeId::None, static_cast<std::uint32_t>(index)}, {}});
        names.insert(names.begin(), graph.nameInModel(output));
        quoted.insert(quoted.begin(), Json(names.front()).dump());
    }
    proposal.title = names.size() == 1 ? "Drop the output " + names.front() : "Drop " + counted(names.size(), "output");
    proposal.code = {
        fmt::format("for v in [v for v in model.graph.output if v.name in {{{}}}]: model.graph.output.remove(v)",
                    fmt::join(quoted, ", "))};
    return proposal;
}

}  // namespace

void findMissedFusions(Session& session, const Graph& written, std::string_view level, const Json& dims) {
    if (level == "disabled") return;
    const Wiring wiring(written), running(session.graph);
    const Matcher matcher(wiring);
    const std::int64_t opset = session.opsets[""].asInt().value_or(0);
    std::map<std::pair<const Rule*, std::string_view>, std::string> examples;
    const bool hasOpenDimensions = !openDimensionsOf(written, dims).empty();
    for (const NodeId op : written.ops()) {
        const std::optional<Pattern> pattern = matcher.endingAround(op);
        if (!pattern || (level == "basic" && opset < pattern->standardSince) || !isMissed(session, *pattern)) continue;
        const DType dtype = written.typeOf({op}).dtype;
        const bool isOnCpu = session[session.lineage.fateOf(op).launches.front()].backend == kCpu;
        Session::Remark remark{.why = {&kUnexplained, {}, {{"fused", std::string(pattern->fused)}}}};
        if (written[op].op == "Add") {
            if (!hasOpenDimensions || !waitsForDimensions(session, running, written, op)) continue;
            remark.why.rule = &kDimensions;
        } else if (const Value exposed = exposedValueOf(wiring, *pattern); exposed.present()) {
            remark.why.rule = wiring.isOutput(exposed) ? &kInnerOutput : &kInnerReader;
            // One example serves all, so that they stay one finding.
            const auto example =
                examples.try_emplace({remark.why.rule, pattern->fused}, written.nameInModel(exposed)).first;
            remark.why.args.push_back({"example", example->second});
            remark.cures = {{&kWhichValue, {}, {{"value", written.nameInModel(exposed)}}}};
        } else if (isOnCpu &&
                   (dtype == DType::Float64 || (dtype == DType::Float16 && opset < pattern->standardSince))) {
            remark.why.rule = &kDType;
            if (dtype == DType::Float16) remark.why.args.push_back({kFollowsFrom, Symbol(nameOf(ProblemKind::Raised))});
            remark.why.args.insert(remark.why.args.end(), {{"dtype", dtype}, {"opset", opset}});
        } else if (const std::optional<double> divisor = oddDivisorOf(wiring, op)) {
            if (std::abs(*divisor - std::numbers::sqrt2) > kAnotherFunction) continue;
            remark.why.rule = &kDivisor;
            remark.why.args.push_back({"divisor", fmt::format("{:.6g}", *divisor)});
        } else if (worksOnOtherAxes(session, written, pattern->nodes.front())) {
            remark.why.rule = &kTransposed;
        } else if (level.empty()) {
            continue;  // the graph may have been saved at a level that fuses none
        } else {
            remark.why.args.push_back({"guess", session.guessAtCause});
        }
        for (const NodeId member : pattern->nodes) {
            remark.node = member;
            session.remarks.push_back(remark);
        }
    }
}

std::optional<fixes::Proposal> proposeFusing(const Analysis& analysis, const Problem& problem) {
    const Rule* rule = problem.reasons.empty() ? nullptr : problem.reasons.front().rule;
    if (rule == &kInnerOutput) return dropOutputs(analysis, problem);
    if (rule == &kDimensions) return pinDimensions(analysis);
    return std::nullopt;
}

}  // namespace kernelscope::onnxruntime
