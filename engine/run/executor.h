#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/run/comparison.h"
#include "engine/run/run_plan.h"

namespace kernelscope {

/// One value in both passes. Where they agree, the two share their bytes.
struct TensorPair {
    Tensor declared, selected;
};

/// An element's place and its two values, as text, so that it outlives the tensors.
struct WrongElement {
    std::string place, declared, selected;
};

struct NodeRun {
    NodeId op = NodeId::None;
    Deviation total;      ///< as selected against as declared
    Deviation own;        ///< the selected kernel on the declared run's inputs
    Deviation inherited;  ///< the declared op on the selected run's inputs
    /// The outputs' relative error if only this node ran as selected; nothing where that was not tried.
    std::optional<double> effect;
    /// Where the overflow or NaN that reaches this node began, which may be here.
    NodeId brokenFrom = NodeId::None;
    /// An input that did not survive the Casts before its port.
    std::optional<std::size_t> overflowingInput;
    std::optional<WrongElement> worst;

    std::string path;    ///< the way that the kernel took, if it has several
    double seconds = 0;  ///< as selected, on this CPU
    /// Empty unless kept. Selected inputs are those at the ports.
    std::vector<TensorPair> inputs, outputs;
    /// Its output is declared float16 and has values past that range, which a wider kernel kept.
    bool exceedsHalf = false;
};

struct RunOutput {
    std::string name;
    TensorPair value;  ///< both in the declared dtype, as the graph's caller gets them
    Deviation difference;
};

struct RunResult {
    std::shared_ptr<const Analysis> analysis;
    std::vector<NodeRun> nodes;  ///< in running order
    std::vector<RunOutput> outputs;
    /// What was made up, and what ran without a selected kernel.
    std::vector<std::string> notes;
    std::size_t randomWeights = 0;
    double seconds = 0;         ///< of both passes, with `loadingSeconds`
    double loadingSeconds = 0;  ///< reading or making the weights and inputs
    /// The real framework that ran it, if one did. `seconds` is then its kernels' time in one run, and each node has
    /// only its `total`, `seconds` and `outputs`.
    std::string ranIn;

    /// Null if the op did not run.
    const NodeRun* find(NodeId op) const;
};

/// Runs the ops as declared and as selected, and compares the two after each node. Throws `Error`: beforehand for an
/// op without a reference kernel or a run that would not fit in memory, else naming the node that a kernel refused.
RunResult runGraph(std::shared_ptr<const Analysis> analysis, const RunRequest& request, Progress& progress);

}  // namespace kernelscope
