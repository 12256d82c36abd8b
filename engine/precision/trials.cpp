#include "engine/precision/trials.h"

#include <algorithm>
#include <utility>

#include "engine/base/text.h"
#include "engine/run/input_samples.h"
#include "engine/run/plain_run.h"
#include "kernels/cast/cast.h"
#include "kernels/execution/threads.h"

namespace kernelscope::precision {
namespace {

constexpr double kLost = std::numeric_limits<double>::infinity();
constexpr std::int64_t kShareOfMemory = 3;

bool isHalf(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }

/// The reference kernels compute in float32, so that is what a rounded value is held in.
Tensor heldAs(const Tensor& tensor, DType dtype) {
    if (!tensor || !(isHalf(dtype) || isHalf(tensor.dtype()))) return tensor;
    return kernels::cast(isHalf(dtype) ? kernels::cast(tensor, dtype) : tensor, DType::Float32);
}

double meanSquareOf(const Tensor& truth, const Tensor& actual) {
    if (!truth || !actual || truth.size() == 0) return 0;
    const Tensor wanted = kernels::cast(truth, DType::Float64), got = kernels::cast(actual, DType::Float64);
    double sum = 0, largest = 0;
    for (std::int64_t index = 0; index < wanted.size(); ++index) {
        const double right = wanted.data<double>()[index], difference = got.data<double>()[index] - right;
        if (!std::isfinite(difference)) continue;
        sum += difference * difference;
        largest = std::max(largest, std::abs(right));
    }
    return sum / static_cast<double>(wanted.size()) / (largest > 0 ? largest * largest : 1);
}

std::int64_t bytesOfValues(const FloatGraph& floats, const Ranges& ranges) {
    std::int64_t bytes = 0;
    for (const NodeId op : floats.order()) {
        for (Value value{op, 0}; value.output < floats.graph()[op].outputs.size(); ++value.output)
            bytes += ranges.of(value).elements * std::max(4, bitsOf(floats.graph().typeOf(value).dtype) / 8);
    }
    return bytes;
}

bool isMadeUp(const Feed& feed, const RunRequest& request) {
    const auto recipe = request.recipes.find(feed.name);
    if (recipe == request.recipes.end()) return !feed.hasOwnValues;
    return recipe->second.kind != TensorRecipe::Kind::File && recipe->second.kind != TensorRecipe::Kind::Typed;
}

}  // namespace

Trials::Sample::Sample(const Analysis& analysis, const RunPlan& plan, const InputSample& inputs)
    : request(requestFor(inputs)), feeder(analysis, plan, request) {}

Trials::Trials(const FloatGraph& floats, std::span<const InputSample> samples, SampleOutputs truth, Progress& progress)
    : m_floats(floats),
      m_progress(progress),
      m_plan(planRun(floats.analysis(), {})),
      m_evaluator(floats.analysis()),
      m_lastReads(lastReads(floats.analysis(), m_plan)),
      m_room(availableMemory() / kShareOfMemory),
      m_ranges(floats.graph().idLimit()),
      m_truth(std::move(truth)) {
    for (const InputSample& inputs : samples) {
        progress.step("Measuring the ranges", m_samples.size(), samples.size());
        Sample& sample = m_samples.emplace_back(floats.analysis(), m_plan, inputs);
        const std::vector<Tensor> outputs = outputsOf(sample, nullptr);
        if (!holdsNumbers(outputs)) {
            throw Error({.place = "sample " + (inputs.empty() ? "of random values" : printable(titleOf(inputs))),
                         .cause = "even in float32 the outputs are empty or all NaN, so no error can be measured"});
        }
        if (m_truth.size() < m_samples.size()) m_truth.push_back(outputs);
        m_wideError = std::max(m_wideError, errorOf(m_truth[m_samples.size() - 1], outputs));
        for (std::string& note : sample.feeder.notes()) m_notes.insert(std::move(note));
        for (const Feed& feed : m_plan.feeds) m_hasMadeUpValues |= isMadeUp(feed, sample.request);
    }
    // The rounded weights come first: making those again costs more than a whole run.
    std::int64_t weightBytes = 0;
    for (const auto& [key, tensor] : m_weights) weightBytes += tensor.byteCount();
    m_room -= weightBytes;
    for (Sample& sample : m_samples) sample.holdsValues = reserve(bytesOfValues(floats, m_ranges));
    m_room += weightBytes;
}

bool Trials::reserve(std::int64_t bytes) {
    if (bytes > m_room) return false;
    m_room -= bytes;
    return true;
}

Tensor Trials::sourceIn(Sample& sample, Value source, DType dtype, bool notesRange) {
    const bool isShared = m_floats.isConstant(source.node) &&
                          !sample.request.recipes.contains(m_floats.graph()[source.node].name) &&
                          m_floats.graph().typeOf(source).shape.isStatic();
    if (const auto held = m_weights.find({source.node, dtype}); isShared && held != m_weights.end())
        return held->second;
    const auto wide = m_weights.find({source.node, DType::Unknown});
    Tensor tensor = heldAs(isShared && wide != m_weights.end() ? wide->second : sample.feeder.make(source), dtype);
    if (notesRange) m_ranges.add(source, tensor);
    if (isShared && reserve(tensor.byteCount())) m_weights[{source.node, dtype}] = tensor;
    return tensor;
}

Tensor Trials::read(Sample& sample, Use use, const WideSet* wide) {
    const Value value = valueAt(m_floats.graph(), use);
    if (!value.present()) return {};
    const DType wanted = wide ? m_floats.wantedAt(use, *wide) : DType::Unknown;
    const bool isSource = m_floats.graph()[value.node].isSource();
    // A constant is stored narrow only where its readers want that, so the reader alone tells what it gets.
    const DType has = !wide || m_floats.isConstant(value.node) ? DType::Unknown : m_floats.dtypeOf(value, *wide);
    if (isSource) return sourceIn(sample, value, isHalf(wanted) ? wanted : isHalf(has) ? has : DType::Unknown, !wide);
    const std::vector<Tensor>& held = sample.values[indexOf(value.node)];
    if (value.output >= held.size() || !held[value.output]) {
        throw refusalAt(m_floats.analysis(), value.node,
                        fmt::format("there is no reference kernel for its output {}", value.output));
    }
    return has == wanted ? held[value.output] : heldAs(held[value.output], wanted);
}

void Trials::runOp(Sample& sample, NodeId op, const WideSet* wide) {
    std::vector<Tensor> inputs;
    for (std::uint32_t index = 0; index < m_floats.graph()[op].inputs.size(); ++index)
        inputs.push_back(read(sample, {op, index}, wide));
    std::vector<Tensor> outputs = m_evaluator.asDeclared(op, inputs).outputs;
    for (std::uint32_t index = 0; index < outputs.size(); ++index) {
        if (wide) outputs[index] = heldAs(outputs[index], m_floats.dtypeOf({op, index}, *wide));
        if (!wide && outputs[index]) m_ranges.add({op, index}, outputs[index]);
    }
    sample.values[indexOf(op)] = std::move(outputs);
}

std::vector<Tensor> Trials::outputsOf(Sample& sample, const WideSet* wide) {
    const kernels::ThreadSettings threads(0, [this] {
        if (m_progress.cancelled()) throw Cancelled();
    });
    const Graph& graph = m_floats.graph();
    const std::optional<WideSet> before = std::exchange(sample.heldFor, std::nullopt);
    sample.values.resize(graph.idLimit());
    std::vector<bool> ran(graph.idLimit());
    const auto hasRun = [&ran](Value input) { return input.present() && ran[indexOf(input.node)]; };
    for (std::size_t step = 0; step < m_plan.ops.size(); ++step) {
        const NodeId op = m_plan.ops[step];
        if (wide && before && (*before)[indexOf(op)] == (*wide)[indexOf(op)] &&
            std::ranges::none_of(graph[op].inputs, hasRun))
            continue;
        if (m_progress.cancelled()) throw Cancelled();
        try {
            runOp(sample, op, wide);
        } catch (const KernelError& error) {
            // Under a choice, a size or an index has been rounded to a wrong one.
            if (wide) return {};
            throw refusalAt(m_floats.analysis(), op, error.what());
        }
        ran[indexOf(op)] = true;
        for (const Value input : graph[op].inputs) {
            if (!sample.holdsValues && input.present() && m_lastReads[indexOf(input.node)] == step)
                sample.values[indexOf(input.node)] = {};
        }
    }
    std::vector<Tensor> outputs;
    for (std::uint32_t index = 0; index < graph.outputs.size(); ++index)
        outputs.push_back(read(sample, {NodeId::None, index}, wide));
    if (wide && sample.holdsValues) sample.heldFor = *wide;
    if (!sample.holdsValues) sample.values = {};
    return outputs;
}

Outcome Trials::run(const WideSet& wide) {
    Outcome outcome;
    for (std::size_t index = 0; index < m_samples.size(); ++index) {
        const std::vector<Tensor> outputs = outputsOf(m_samples[index], &wide);
        outcome.error = std::max(outcome.error, errorOf(m_truth[index], outputs));
        if (outcome.error == kLost) return {kLost, kLost};
        for (std::size_t output = 0; output < outputs.size(); ++output)
            outcome.meanSquare += meanSquareOf(m_truth[index][output], outputs[output]);
    }
    return outcome;
}

}  // namespace kernelscope::precision
