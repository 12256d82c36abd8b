#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/run/run_plan.h"

namespace kernelscope {

/// Makes a run's feeds, each when it is first read, so that a model's weights are never all in memory.
class Feeder {
public:
    /// Reads the files, whose shapes settle the named dimensions. Throws `Error`.
    Feeder(const Analysis& analysis, const RunPlan& plan, const RunRequest& request);

    const DimSizes& sizes() const { return m_sizes; }
    /// Throws `Error`.
    Tensor make(Value value) const;
    /// What is made up.
    std::vector<std::string> notes() const;
    std::size_t randomWeights() const;

private:
    const TensorRecipe& recipeOf(const Feed& feed) const;
    Tensor readFile(const Feed& feed, const std::string& path);
    bool usesOwnValues(const Feed& feed) const;

    const Analysis& m_analysis;
    const RunPlan& m_plan;
    const RunRequest& m_request;
    std::map<std::pair<NodeId, std::uint32_t>, const Feed*> m_feeds;
    std::map<const Feed*, Tensor> m_files;
    std::vector<std::string> m_repeated;
    DimSizes m_sizes;
};

}  // namespace kernelscope
