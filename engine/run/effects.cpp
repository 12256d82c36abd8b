#include "engine/run/effects.h"

#include <algorithm>

#include "engine/run/evaluation.h"

namespace kernelscope {
namespace {

/// The declared pass, part of the way through the plan. A copy shares its tensors.
class Sweep {
public:
    Sweep(const Analysis& analysis, const RunPlan& plan, const Feeder& feeder)
        : m_plan(plan),
          m_evaluator(analysis),
          m_lastReads(lastReads(analysis, plan)),
          m_values(analysis.graph.idLimit()) {
        for (const Feed& feed : plan.feeds) {
            std::vector<Tensor>& outputs = m_values[indexOf(feed.value.node)];
            outputs.resize(std::max<std::size_t>(outputs.size(), feed.value.output + 1));
            outputs[feed.value.output] = feeder.make(feed.value);
        }
    }

    void runDeclaredUpTo(std::size_t end, const Progress& progress) {
        while (m_step < end) {
            if (progress.cancelled()) throw Cancelled();
            finishStep(m_evaluator.asDeclared(m_plan.ops[m_step], valuesOf(inputs())));
        }
    }

    void runOneAsSelected() {
        std::vector<Tensor> ported = valuesOf(inputs());
        for (std::size_t index = 0; index < ported.size(); ++index)
            ported[index] = m_evaluator.atPort(m_plan.ops[m_step], index, ported[index]);
        finishStep(m_evaluator.asSelected(m_plan.ops[m_step], ported));
    }

    std::vector<Tensor> outputs() const { return valuesOf(m_plan.outputs); }

private:
    const std::vector<Value>& inputs() const { return m_evaluator.nodeOf(m_plan.ops[m_step]).inputs; }

    std::vector<Tensor> valuesOf(const std::vector<Value>& values) const {
        std::vector<Tensor> tensors;
        for (const Value value : values)
            tensors.push_back(value.present() ? m_values[indexOf(value.node)][value.output] : Tensor());
        return tensors;
    }

    void finishStep(Evaluation evaluation) {
        for (const Value input : inputs()) {
            if (input.present() && m_lastReads[indexOf(input.node)] == m_step) m_values[indexOf(input.node)].clear();
        }
        m_values[indexOf(m_plan.ops[m_step++])] = std::move(evaluation.outputs);
    }

    const RunPlan& m_plan;
    Evaluator m_evaluator;
    std::vector<std::size_t> m_lastReads;
    std::vector<std::vector<Tensor>> m_values;
    std::size_t m_step = 0;
};

/// The steps to try, in running order.
std::vector<std::size_t> affordableSteps(const std::vector<NodeRun>& nodes, double seconds) {
    std::vector<double> secondsFrom(nodes.size() + 1);
    std::vector<std::size_t> steps;
    for (std::size_t step = nodes.size(); step-- > 0;) {
        secondsFrom[step] = secondsFrom[step + 1] + nodes[step].seconds;
        if (nodes[step].own.any()) steps.push_back(step);
    }
    std::ranges::stable_sort(steps, std::greater(), [&](std::size_t step) { return nodes[step].own.relative; });
    double spent = 2 * secondsFrom.front();
    const auto overdraws = [&](std::size_t step) { return (spent += secondsFrom[step]) > seconds; };
    steps.erase(std::ranges::find_if(steps, overdraws), steps.end());
    std::ranges::sort(steps);
    return steps;
}

/// Unlike the run itself, this holds every weight at once, and two passes.
bool fitsInMemory(const Analysis& analysis, const RunPlan& plan, const DimSizes& sizes) {
    double bytes = 2 * peakBytesOf(analysis, plan, sizes);
    for (const Feed& feed : plan.feeds) bytes += bytesOf(feed.type.dtype, resolved(feed.type.shape, sizes)).value_or(0);
    return bytes < availableMemory() / 2.0;
}

}  // namespace

void measureEffects(const Analysis& analysis, const RunPlan& plan, const Feeder& feeder, double seconds,
                    std::vector<NodeRun>& nodes, Progress& progress) {
    // An overflow or a flipped comparison is traced exactly, and dwarfs any rounding.
    if (std::ranges::any_of(nodes, [](const NodeRun& run) { return run.total.breaks() || run.total.flipped > 0; }))
        return;
    const std::vector<std::size_t> steps = affordableSteps(nodes, seconds);
    if (steps.size() < 2 || !fitsInMemory(analysis, plan, feeder.sizes())) return;

    Sweep declared(analysis, plan, feeder), whole = declared;
    whole.runDeclaredUpTo(plan.ops.size(), progress);
    const std::vector<Tensor> reference = whole.outputs();
    for (std::size_t done = 0; done < steps.size(); ++done) {
        progress.step("Measuring each node's effect", done, steps.size());
        declared.runDeclaredUpTo(steps[done], progress);
        Sweep trial = declared;
        trial.runOneAsSelected();
        trial.runDeclaredUpTo(plan.ops.size(), progress);
        nodes[steps[done]].effect = compare(reference, trial.outputs()).relative;
    }
}

}  // namespace kernelscope
