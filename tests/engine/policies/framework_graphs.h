#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tests/engine/small_graphs.h"

/// Small graph files for the tests of the MindSpore CPU and Paddle policies.
namespace kernelscope::testing {

class FrameworkGraph {
public:
    /// `options` are further members of `target`, as JSON.
    explicit FrameworkGraph(std::string_view policy, std::string_view options = {});

    /// A negative rank is one that is not known; every axis has size 2.
    FrameworkGraph& source(std::string_view name, std::string_view kind, std::string_view dtype, int rank = 4);
    /// `inputs` and `outputs` (dtypes) are separated by spaces; an input may be `Slot=name`.
    FrameworkGraph& node(std::string_view name, std::string_view op, std::string_view inputs, std::string_view outputs,
                         std::string_view attributes = {});
    /// `BACKEND port port -> port`, with `details` as JSON members.
    FrameworkGraph& kernel(std::string_view op, std::string_view signature, std::string_view details = {});
    FrameworkGraph& output(std::string_view value);

    std::shared_ptr<const Analysis> analysed() const;

private:
    Json m_target, m_sources = Json::Array(), m_nodes = Json::Array(), m_outputs = Json::Array();
    Json m_kernels = Json::Object();
};

/// The rule ids, separated by spaces.
std::string ruleIds(const std::vector<Reason>& reasons);
/// `op value to-port`, separated by commas, in the order of insertion.
std::string conversionsText(const Analysis& analysis);

}  // namespace kernelscope::testing
