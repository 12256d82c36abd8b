#include "engine/run/executor.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/run/effects.h"
#include "engine/run/evaluation.h"
#include "engine/run/feeder.h"
#include "engine/session/consultation.h"
#include "kernels/execution/threads.h"
#include "kernels/network/gemm.h"

namespace kernelscope {
namespace {

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

std::vector<TensorPair> paired(const std::vector<Tensor>& declared, const std::vector<Tensor>& selected) {
    std::vector<TensorPair> pairs(declared.size());
    for (std::size_t index = 0; index < std::min(pairs.size(), selected.size()); ++index) {
        const bool same = declared[index] && selected[index] && identical(declared[index], selected[index]);
        pairs[index] = {declared[index], same ? declared[index] : selected[index]};
    }
    return pairs;
}

std::int64_t bytesIn(const std::vector<TensorPair>& pairs) {
    std::int64_t bytes = 0;
    for (const auto& [declared, selected] : pairs) {
        bytes += declared.byteCount() + (selected.sharesBytesWith(declared) ? 0 : selected.byteCount());
    }
    return bytes;
}

class Executor {
public:
    Executor(const Analysis& analysis, const RunPlan& plan, const RunRequest& request)
        : m_analysis(analysis),
          m_plan(plan),
          m_request(request),
          m_evaluator(analysis),
          m_feeder(analysis, plan, request),
          m_lastReads(lastReads(analysis, plan)),
          m_values(analysis.graph.idLimit()),
          m_ran(analysis.graph.idLimit()),
          m_brokenFrom(analysis.graph.idLimit(), NodeId::None) {}

    RunResult run(Progress& progress) {
        reserveMemory();
        // Loaded now, so that no node's time includes it.
        const auto start = Clock::now();
        kernels::matrixLibrary();
        m_loadingSeconds = secondsSince(start);
        RunResult result{.notes = m_feeder.notes(), .randomWeights = m_feeder.randomWeights()};
        result.nodes.reserve(m_plan.ops.size());
        for (std::size_t step = 0; step < m_plan.ops.size(); ++step) {
            progress.step("Running", step, m_plan.ops.size());
            const NodeId op = m_plan.ops[step];
            try {
                result.nodes.push_back(runNode(op));
            } catch (const KernelError& error) {
                refuse(op, error.what());
            }
            for (const Value input : m_evaluator.nodeOf(op).inputs) {
                if (input.present() && m_lastReads[indexOf(input.node)] == step) m_values[indexOf(input.node)] = {};
            }
            if (m_lastReads[indexOf(op)] == step) m_values[indexOf(op)] = {};
        }
        for (std::uint32_t index = 0; index < m_plan.outputs.size(); ++index) result.outputs.push_back(outputAt(index));
        measureEffects(m_analysis, m_plan, m_feeder, m_request.rankingSeconds, result.nodes, progress);
        noteNodesWithoutKernel(result.notes);
        result.loadingSeconds = m_loadingSeconds;
        return result;
    }

private:
    std::string fileName() const {
        const Document& document = *m_analysis.document;
        return document.path.empty() ? document.name : document.path.string();
    }

    [[noreturn]] void refuse(NodeId op, std::string cause) const {
        const Node& node = m_evaluator.nodeOf(op);
        throw Error({.file = fileName(),
                     .place = printable(fmt::format("node {} ({})", node.name, node.op)),
                     .cause = std::move(cause)});
    }

    void reserveMemory() {
        for (const Feed& feed : m_plan.feeds) {
            const auto bytes = bytesOf(feed.type.dtype, resolved(feed.type.shape, m_feeder.sizes()));
            if (bytes && static_cast<std::uint64_t>(*bytes) > limits::kTensorBytes) {
                throw Error({.file = fileName(),
                             .place = printable(feed.name),
                             .cause = fmt::format("{} are past the limit of {} GiB on one tensor", bytesText(*bytes),
                                                  limits::kTensorBytes >> 30)});
            }
        }
        const double needed = peakBytesOf(m_analysis, m_plan, m_feeder.sizes());
        const std::int64_t available = availableMemory();
        if (needed > available) {
            throw Error({.file = fileName(),
                         .cause = fmt::format("the run needs about {} of memory, but {} are free",
                                              bytesText(std::min(needed, 0x1p62)), bytesText(available)),
                         .hint = "Run fewer nodes, or make the batch smaller."});
        }
        m_keepable = std::min<std::int64_t>(m_request.keptBytes, (available - needed) / 2);
    }

    TensorPair valueOf(Value value) {
        if (!value.present()) return {};
        std::vector<TensorPair>& outputs = m_values[indexOf(value.node)];
        if (outputs.size() <= value.output) outputs.resize(value.output + 1);
        TensorPair& pair = outputs[value.output];
        if (pair.declared) return pair;
        if (m_ran[indexOf(value.node)])
            refuse(value.node, fmt::format("there is no reference kernel for its output {}", value.output));
        const auto start = Clock::now();
        pair.declared = pair.selected = m_feeder.make(value);
        m_loadingSeconds += secondsSince(start);
        return pair;
    }

    std::vector<Tensor> atPorts(NodeId op, std::vector<Tensor> inputs) const {
        for (std::size_t index = 0; index < inputs.size(); ++index)
            inputs[index] = m_evaluator.atPort(op, index, inputs[index]);
        return inputs;
    }

    /// Up to four evaluations; those that would repeat another are left out.
    NodeRun runNode(NodeId op) {
        std::vector<Tensor> clean;
        std::vector<Tensor> arriving;
        bool inherits = false;
        for (const Value input : m_evaluator.nodeOf(op).inputs) {
            const auto [declared, selected] = valueOf(input);
            clean.push_back(declared);
            arriving.push_back(selected);
            inherits = inherits || !declared.sharesBytesWith(selected);
        }
        const bool affected = m_evaluator.isAffected(op);
        const std::vector<Tensor> ported = affected || inherits ? atPorts(op, arriving) : arriving;

        NodeRun run{.op = op};
        const auto start = Clock::now();
        Evaluation selected = affected ? m_evaluator.asSelected(op, ported) : m_evaluator.asDeclared(op, ported);
        run.seconds = secondsSince(start);
        run.path = std::move(selected.path);
        const std::vector<Tensor> declared =
            affected || inherits ? m_evaluator.asDeclared(op, clean).outputs : selected.outputs;

        run.total = compare(declared, selected.outputs);
        if (affected && inherits) {
            run.own = compare(declared, m_evaluator.asSelected(op, atPorts(op, clean)).outputs);
            run.inherited = compare(declared, m_evaluator.asDeclared(op, arriving).outputs);
        } else {
            (affected ? run.own : run.inherited) = run.total;
        }
        std::vector<TensorPair> outputs = paired(declared, selected.outputs);
        if (run.total.worst) run.worst = wrongElement(outputs[run.total.output], *run.total.worst);
        if (affected) run.overflowingInput = firstOverflowing(arriving, ported);
        run.exceedsHalf = !run.total.breaks() && m_analysis.graph.typeOf({op}).dtype == DType::Float16 &&
                          declared.front() &&
                          compare(declared.front(), roundedTo(declared.front(), DType::Float16)).overflows > 0;
        traceBreak(run);
        keep(run, clean, ported, outputs);
        m_values[indexOf(op)] = std::move(outputs);
        m_ran[indexOf(op)] = true;
        return run;
    }

    static std::optional<std::size_t> firstOverflowing(const std::vector<Tensor>& before,
                                                       const std::vector<Tensor>& after) {
        for (std::size_t index = 0; index < before.size(); ++index) {
            if (before[index] && compare(before[index], after[index]).breaks()) return index;
        }
        return std::nullopt;
    }

    static WrongElement wrongElement(const TensorPair& pair, std::int64_t at) {
        return {toText(Shape(coordinatesOf(at, pair.declared.shape()))), pair.declared.textAt(at),
                pair.selected.textAt(at)};
    }

    void traceBreak(NodeRun& run) {
        if (!run.total.breaks() && !run.overflowingInput) return;
        run.brokenFrom = run.op;
        for (const Value input : m_evaluator.nodeOf(run.op).inputs) {
            if (!input.present() || m_brokenFrom[indexOf(input.node)] == NodeId::None) continue;
            run.brokenFrom = m_brokenFrom[indexOf(input.node)];
            break;
        }
        if (run.total.breaks()) m_brokenFrom[indexOf(run.op)] = run.brokenFrom;
    }

    void keep(NodeRun& run, const std::vector<Tensor>& clean, const std::vector<Tensor>& ported,
              const std::vector<TensorPair>& outputs) {
        // The first node to break is the one that will be looked at.
        const bool firstToBreak =
            m_request.keptBytes > 0 && run.brokenFrom == run.op && !std::exchange(m_anyBroke, true);
        const bool wanted = run.op == m_request.watched || firstToBreak;
        if (!wanted && m_keepable <= 0) return;
        std::vector<TensorPair> inputs = paired(clean, ported);
        const std::int64_t bytes = bytesIn(inputs) + bytesIn(outputs);
        if (!wanted && bytes > m_keepable) return;
        m_keepable -= bytes;
        run.inputs = std::move(inputs);
        run.outputs = outputs;
    }

    RunOutput outputAt(std::uint32_t index) {
        const Value value = m_plan.outputs[index];
        auto [declared, selected] = valueOf(value);
        if (m_plan.wholeGraph && !m_analysis.graph.outputs.empty())
            selected = convertedFor(m_analysis, {NodeId::None, index}, selected);
        const DType stated = runDType(m_analysis.graph.typeOf(value).dtype);
        const DType dtype = stated == DType::Unknown ? declared.dtype() : stated;
        selected = roundedTo(selected, dtype);
        return {
            m_analysis.graph.nameInModel(value), {roundedTo(declared, dtype), selected}, compare(declared, selected)};
    }

    void noteNodesWithoutKernel(std::vector<std::string>& notes) const {
        const std::size_t count = std::ranges::count_if(
            m_plan.ops, [&](NodeId op) { return m_analysis.decision(op).trace && isFailure(m_analysis.statusOf(op)); });
        if (count > 0)
            notes.push_back(
                fmt::format("{} without a selected kernel ran as declared in both passes.", counted(count, "node")));
    }

    const Analysis& m_analysis;
    const RunPlan& m_plan;
    const RunRequest& m_request;
    Evaluator m_evaluator;
    Feeder m_feeder;
    std::vector<std::size_t> m_lastReads;
    std::vector<std::vector<TensorPair>> m_values;
    std::vector<bool> m_ran;
    std::vector<NodeId> m_brokenFrom;
    double m_loadingSeconds = 0;
    std::int64_t m_keepable = 0;
    bool m_anyBroke = false;
};

}  // namespace

const NodeRun* RunResult::find(NodeId op) const {
    const auto found = std::ranges::find(nodes, op, &NodeRun::op);
    return found == nodes.end() ? nullptr : &*found;
}

RunResult runGraph(std::shared_ptr<const Analysis> analysis, const RunRequest& request, Progress& progress) {
    if (analysis->session && analysis->session->canBeAskedAgain && request.inRuntime) {
        RunResult result = runtimeFor(*analysis->document)->run(*analysis, request, progress);
        result.analysis = std::move(analysis);
        return result;
    }
    // The reference kernels run the written nodes one by one.
    if (analysis->session) analysis = withoutSession(*analysis, progress);
    const auto start = Clock::now();
    const RunPlan plan = planRun(*analysis, request.ops);
    if (auto obstacle = obstacleTo(*analysis, plan)) throw Error(std::move(*obstacle));
    const kernels::ThreadSettings threads(request.threads, [&progress] {
        if (progress.cancelled()) throw Cancelled();
    });
    try {
        RunResult result = Executor(*analysis, plan, request).run(progress);
        result.analysis = std::move(analysis);
        result.seconds = secondsSince(start);
        return result;
    } catch (const KernelError& error) {
        throw Error({.cause = error.what()});
    }
}

}  // namespace kernelscope
