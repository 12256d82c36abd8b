#include "engine/run/plain_run.h"

#include <algorithm>
#include <limits>

#include "engine/base/text.h"
#include "engine/run/comparison.h"
#include "engine/run/evaluation.h"
#include "engine/run/feeder.h"
#include "kernels/execution/threads.h"

namespace kernelscope {

bool hasHalves(const Graph& typed) {
    return std::ranges::any_of(typed.ops(), [&typed](NodeId op) {
        return typed.typeOf({op}).dtype == DType::Float16 || typed.typeOf({op}).dtype == DType::BFloat16;
    });
}

bool runsPlainly(const Analysis& analysis) { return !obstacleTo(analysis, planRun(analysis, {})); }

Error refusalAt(const Analysis& analysis, NodeId op, std::string cause) {
    const Document& document = *analysis.document;
    return Error({.file = document.path.empty() ? document.name : document.path.string(),
                  .place = printable(fmt::format("node {} ({})", analysis.graph[op].name, analysis.graph[op].op)),
                  .cause = std::move(cause)});
}

std::vector<Tensor> runPlainly(const Analysis& analysis, const RunRequest& request, Progress& progress, Halves halves) {
    const RunPlan plan = planRun(analysis, {});
    if (auto obstacle = obstacleTo(analysis, plan)) throw Error(std::move(*obstacle));
    const kernels::ThreadSettings threads(request.threads, [&progress] {
        if (progress.cancelled()) throw Cancelled();
    });
    const Evaluator evaluator(analysis);
    const Feeder feeder(analysis, plan, request);
    const std::vector<std::size_t> last = lastReads(analysis, plan);
    std::vector<std::vector<Tensor>> values(analysis.graph.idLimit());
    const auto valueOf = [&](Value value) -> Tensor {
        if (!value.present()) return {};
        std::vector<Tensor>& held = values[indexOf(value.node)];
        if (held.empty() && analysis.graph[value.node].isSource()) held = {feeder.make(value)};
        if (value.output < held.size() && held[value.output]) return held[value.output];
        throw refusalAt(analysis, value.node,
                        fmt::format("there is no reference kernel for its output {}", value.output));
    };
    for (std::size_t step = 0; step < plan.ops.size(); ++step) {
        progress.step("Running the samples", step, plan.ops.size());
        const NodeId op = plan.ops[step];
        const std::vector<Value>& reads = evaluator.nodeOf(op).inputs;
        std::vector<Tensor>& outputs = values[indexOf(op)];
        try {
            std::vector<Tensor> inputs(reads.size());
            std::ranges::transform(reads, inputs.begin(), valueOf);
            outputs = evaluator.asDeclared(op, inputs).outputs;
            for (std::uint32_t index = 0; halves == Halves::Rounded && index < outputs.size(); ++index) {
                if (outputs[index])
                    outputs[index] = roundedTo(outputs[index], analysis.graph.typeOf({op, index}).dtype);
            }
        } catch (const KernelError& error) {
            throw refusalAt(analysis, op, error.what());
        }
        for (const Value input : reads) {
            if (input.present() && last[indexOf(input.node)] == step) values[indexOf(input.node)] = {};
        }
    }
    std::vector<Tensor> outputs(plan.outputs.size());
    std::ranges::transform(plan.outputs, outputs.begin(), valueOf);
    return outputs;
}

bool holdsNumbers(const std::vector<Tensor>& outputs) {
    return std::ranges::any_of(
        outputs, [](const Tensor& output) { return output && histogramOf(output, 0).nans < output.size(); });
}

double errorOf(const std::vector<Tensor>& truth, const std::vector<Tensor>& outputs) {
    double worst = 0;
    for (std::size_t index = 0; index < truth.size(); ++index) {
        if (index >= outputs.size()) return std::numeric_limits<double>::infinity();
        if (!truth[index] || !outputs[index]) continue;
        const Deviation deviation = compare(truth[index], outputs[index]);
        if (deviation.breaks()) return std::numeric_limits<double>::infinity();
        // An index or a count that is nearly right is wrong. Narrower integers hold pixels and the like.
        const bool mustBeExact = isInteger(truth[index].dtype()) && bitsOf(truth[index].dtype()) >= 32;
        worst = std::max(worst, deviation.flipped > 0 || (mustBeExact && deviation.any()) ? 1 : deviation.relative);
    }
    return worst;
}

}  // namespace kernelscope
