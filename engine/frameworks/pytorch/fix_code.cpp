#include "engine/frameworks/pytorch/fix_code.h"

#include <algorithm>
#include <unordered_set>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/promotion.h"

namespace kernelscope::pytorch {
namespace {

bool isState(const Node& source) { return source.kind != NodeKind::Input && !source.valueNames.empty(); }

class PyTorchFixCode final : public fixes::ScriptFixCode {
public:
    std::string_view whereRun() const override { return "Such lines were run in PyTorch 2.16 on the CPU."; }

    std::string castLine(std::string_view name, DType to) const override {
        return fmt::format("{0} = {0}.to({1})", variableFor(name), pythonNameOf(to));
    }

    /// One call converts a whole model, if no float of its state is to stay in another dtype.
    std::vector<std::string> retypingLines(const Graph& graph, std::span<const NodeId> sources,
                                           std::span<const NodeId> casts, DType to) const override {
        const std::unordered_set<NodeId> changed(sources.begin(), sources.end());
        const auto stays = [&](NodeId id) {
            const DType dtype = graph.typeOf({id}).dtype;
            return isState(graph[id]) && isFloat(dtype) && dtype != to && !changed.contains(id);
        };
        std::vector<NodeId> others(sources.begin(), sources.end());
        const std::size_t ofModel = std::erase_if(others, [&](NodeId id) { return isState(graph[id]); });
        if (!isFloat(to) || ofModel < 2 || std::ranges::any_of(graph.sources(), stays))
            return ScriptFixCode::retypingLines(graph, sources, casts, to);
        std::vector<std::string> lines = ScriptFixCode::retypingLines(graph, others, casts, to);
        lines.insert(lines.begin(), fmt::format("model.to({})", pythonNameOf(to)));
        return lines;
    }

protected:
    std::string sourceLine(const Node& source, DType to) const override {
        if (!isState(source)) return castLine(source.name, to);
        return fmt::format("t = model.get_{}({}); t.data = t.data.to({})",
                           source.kind == NodeKind::Weight ? "parameter" : "buffer",
                           Json(source.valueNames.front()).dump(), pythonNameOf(to));
    }
};

}  // namespace

const fixes::FixCode& fixCode() {
    static const PyTorchFixCode kFixCode;
    return kFixCode;
}

std::string pythonNameOf(DType dtype) {
    constexpr std::string_view kFloat8 = "float8";
    return isFloat8(dtype) ? fmt::format("torch.{}_{}", kFloat8, nameOf(dtype).substr(kFloat8.size()))
                           : fmt::format("torch.{}", dtype);
}

}  // namespace kernelscope::pytorch
