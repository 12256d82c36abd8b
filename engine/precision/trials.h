#pragma once

#include <deque>
#include <map>
#include <set>

#include "engine/precision/float_graph.h"
#include "engine/precision/ranges.h"
#include "engine/run/evaluation.h"
#include "engine/run/feeder.h"

namespace kernelscope::precision {

/// By sample, then by output.
using SampleOutputs = std::vector<std::vector<Tensor>>;

struct Outcome {
    double error = 0;  ///< as `errorOf`, on the worst sample
    /// The mean square of the same relative differences. Those of separate causes roughly add up, as the largest do
    /// not.
    double meanSquare = 0;
};

/// Runs the samples with rounding at the narrow ops' ports. While memory allows, it holds the weights and the last
/// run's values, and runs again only what lies downstream of a change.
class Trials {
public:
    /// Runs everything wide once. `truth` is that run's outputs, unless it is given. Throws `Error`.
    Trials(const FloatGraph& floats, std::span<const InputSample> samples, SampleOutputs truth, Progress& progress);

    const Ranges& ranges() const { return m_ranges; }
    const SampleOutputs& truth() const { return m_truth; }
    /// Of that first run.
    double wideError() const { return m_wideError; }
    /// What was made up for want of a file, in sentences.
    const std::set<std::string>& notes() const { return m_notes; }
    bool hasMadeUpValues() const { return m_hasMadeUpValues; }

    Outcome run(const WideSet& wide);

private:
    struct Sample {
        Sample(const Analysis& analysis, const RunPlan& plan, const InputSample& inputs);
        RunRequest request;
        Feeder feeder;
        std::vector<std::vector<Tensor>> values;  ///< by node id, rounded but held in float32
        std::optional<WideSet> heldFor;           ///< the choice that gave `values`, if they are all there
        bool holdsValues = false;
    };

    /// Without a choice nothing is rounded, and the ranges are noted.
    std::vector<Tensor> outputsOf(Sample& sample, const WideSet* wide);
    void runOp(Sample& sample, NodeId op, const WideSet* wide);
    Tensor read(Sample& sample, Use use, const WideSet* wide);
    Tensor sourceIn(Sample& sample, Value source, DType dtype, bool notesRange);
    bool reserve(std::int64_t bytes);

    const FloatGraph& m_floats;
    Progress& m_progress;
    RunPlan m_plan;
    Evaluator m_evaluator;
    std::vector<std::size_t> m_lastReads;
    std::deque<Sample> m_samples;
    std::map<std::pair<NodeId, DType>, Tensor> m_weights;
    std::int64_t m_room;  // bytes
    Ranges m_ranges;
    SampleOutputs m_truth;
    double m_wideError = 0;
    std::set<std::string> m_notes;
    bool m_hasMadeUpValues = false;
};

}  // namespace kernelscope::precision
