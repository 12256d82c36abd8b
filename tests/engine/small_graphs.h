#pragma once

#include <memory>
#include <random>
#include <string>
#include <vector>

#include "engine/catalog.h"

/// Graphs for tests, written in a line or two. JSON here may use ' for ".
namespace kernelscope::testing {

std::string withDoubleQuotes(std::string text);
Document readGraph(const std::string& text);
Document readSample(std::string_view name);
std::shared_ptr<const Analysis> analysed(Document document, const Analysis* previous = nullptr);

class GraphText {
public:
    explicit GraphText(std::string_view policy = "ascend", std::string_view options = "");

    /// `more` holds further members, such as `'device': 'float16:FracZ'`.
    GraphText& source(std::string_view name, std::string_view kind, std::string_view dtype,
                      std::string_view shape = "[2, 16, 8, 8]", std::string_view more = "");
    /// `inputs` and `dtypes` are separated by spaces; each output has the one shape.
    GraphText& node(std::string_view name, std::string_view op, std::string_view inputs, std::string_view dtypes,
                    std::string_view shape = "[2, 16, 8, 8]", std::string_view more = "");
    /// Each like `TBE float16:NC1HWC0 float16:FracZ -> float16:NC1HWC0`, with `ref` at the end for a ref op.
    GraphText& kernels(std::string_view op, const std::vector<std::string>& signatures);

    std::string text() const;
    Document document() const { return readGraph(text()); }
    std::shared_ptr<const Analysis> analysis() const { return analysed(document()); }

private:
    std::string m_target;
    std::vector<std::string> m_sources, m_nodes, m_kernels;
};

/// Made-up ops with random kernels: every status, ties, shared weights and ref ops come up.
Document randomGraph(std::mt19937& random, std::size_t ops, std::string_view policy = "ascend", bool refOps = true);

const Trace& traceOf(const Analysis& analysis, std::string_view name);
std::string stateOf(const Analysis& analysis, std::string_view name);
/// The conversions before one input, as `Cast f32→f16, TransData Default→NC1HWC0`.
std::string stepsInto(const Analysis& analysis, std::string_view name, std::uint32_t input = 0);
bool mentions(const std::vector<Reason>& reasons, std::string_view ruleId);
/// The message of the `Error` that the call throws; empty if it throws none.
std::string errorOf(const std::function<void()>& call);

}  // namespace kernelscope::testing
