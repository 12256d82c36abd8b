#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/graph/graph.h"

namespace kernelscope::fixes {

/// Writes a fix as Python, for users of one dialect.
class FixCode {
public:
    virtual ~FixCode() = default;

    virtual std::string castLine(std::string_view name, DType to) const = 0;
    /// Gives these sources and Casts, which all have one dtype, another.
    virtual std::vector<std::string> retypingLines(const Graph& graph, std::span<const NodeId> sources,
                                                   std::span<const NodeId> casts, DType to) const = 0;
    /// For models that state the dtypes of their outputs.
    virtual std::optional<std::string> outputLine(std::size_t /*index*/, DType /*to*/) const { return std::nullopt; }
    /// A sentence: in which releases of the framework such lines were run, and in which not.
    virtual std::string_view whereRun() const { return "Such lines were not run in the framework."; }
};

/// For frameworks whose users write the network as a script, with a variable for each value.
class ScriptFixCode : public FixCode {
public:
    std::vector<std::string> retypingLines(const Graph& graph, std::span<const NodeId> sources,
                                           std::span<const NodeId> casts, DType to) const override;

protected:
    virtual std::string sourceLine(const Node& source, DType to) const = 0;
    static std::string variableFor(std::string_view name);
};

}  // namespace kernelscope::fixes
