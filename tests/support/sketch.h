#pragma once

#include <fmt/format.h>

#include <random>
#include <string>
#include <vector>

#include "engine/catalog.h"

namespace kernelscope::testing {

/// A graph on one input `x`, for tests of drawing. An op's name says how it fares: `Exact`, `Half` (reduced) or
/// `Lost` (no kernel), followed by its number of inputs.
class Sketch {
public:
    /// Gives `name`.
    std::string op(const std::string& name, const std::vector<std::string>& inputs, std::string_view kind = "Exact") {
        const std::string opName = fmt::format("{}{}", kind, inputs.size());
        const std::string port = kind == "Exact" ? "float32" : kind == "Half" ? "float16" : "int8";
        m_kernels.set(opName, Json::Array{Json::Object{{"backend", "TBE"},
                                                       {"inputs", Json::Array(inputs.size(), port)},
                                                       {"outputs", Json::Array{port}}}});
        m_nodes.emplace_back(Json::Object{
            {"name", name}, {"op", opName}, {"inputs", Json::arrayOf(inputs)}, {"outputs", Json::Array{tensor({})}}});
        return name;
    }
    std::string weight(const std::string& name) {
        m_sources.push_back(tensor({{"name", name}, {"kind", "weight"}}));
        return name;
    }
    /// Ops `PREFIX0`, `PREFIX1` and so on, each reading the one before. Gives the last.
    std::string chain(const std::string& prefix, std::size_t length, std::string last = "x") {
        for (std::size_t index = 0; index < length; ++index) {
            const std::string name = prefix + std::to_string(index);
            last = op(name, {last});
        }
        return last;
    }
    void output(const std::string& name) { m_outputs.emplace_back(name); }

    /// Edges of every length, and scopes that data leaves and re-enters.
    static Sketch random(unsigned seed, std::size_t ops, bool scoped) {
        std::mt19937 random(seed);
        Sketch sketch;
        std::vector<std::string> names{"x"};
        for (std::size_t index = 0; index < ops; ++index) {
            std::vector<std::string> inputs(1 + random() % 3);
            for (std::string& input : inputs) {
                input = names[names.size() - 1 -
                              random() % std::min<std::size_t>(names.size(), random() % 12 == 0 ? ops : 4)];
            }
            if (random() % 5 == 0) inputs.push_back(sketch.weight(fmt::format("w{}", index)));
            const std::size_t place = index + random() % 6;
            const std::string scope = scoped ? fmt::format("stage{}/block{}/", place / 90, place / 15) : "";
            names.push_back(
                sketch.op(fmt::format("{}n{}", scope, index), inputs, random() % 6 == 0 ? "Half" : "Exact"));
        }
        sketch.output(names.back());
        return sketch;
    }

    std::shared_ptr<const Analysis> analysed(bool reducePrecision = true, const std::string& name = "sketch") const {
        const Json file =
            Json::Object{{"kernelscope_graph", 1},
                         {"name", name},
                         {"target", Json::Object{{"policy", "ascend"}, {"reduce_precision", reducePrecision}}},
                         {"sources", m_sources},
                         {"nodes", m_nodes},
                         {"outputs", m_outputs},
                         {"kernels", m_kernels}};
        Progress progress;
        return analyse(std::make_shared<const Document>(
                           readDocument(Input::fromBytes("sketch.graph.json", file.dump()), progress)),
                       progress);
    }

private:
    static Json tensor(Json::Object members) {
        members.insert(members.end(), {{"dtype", "float32"}, {"shape", Json::Array{16, 16}}});
        return members;
    }

    Json::Array m_sources{tensor({{"name", "x"}, {"kind", "input"}})}, m_nodes, m_outputs;
    Json m_kernels = Json::Object{};
};

}  // namespace kernelscope::testing
