#include "engine/writers/model_writer.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/framework.h"
#include "engine/input_guard.h"

namespace kernelscope {
namespace {

const ModelWriter* writerOfName(const std::filesystem::path& path) {
    for (const Framework& framework : allFrameworks()) {
        if (framework.writer && equalIgnoringCase(framework.writer->ending(), path.extension().string()))
            return framework.writer;
    }
    return nullptr;
}

std::vector<std::string> whatNoModelHolds(const Document& document) {
    const Graph& graph = document.graph;
    std::vector<std::string> sentences;
    const auto leaveOut = [&sentences](std::size_t count, std::string_view what) {
        if (count > 0)
            sentences.push_back(fmt::format("A model cannot hold {}.", fmt::format(fmt::runtime(what), count)));
    };
    leaveOut(std::ranges::count_if(graph.ops(), [&](NodeId op) { return graph[op].pin.has_value(); }),
             "pinned kernels ({} left out)");
    leaveOut(std::ranges::count_if(graph.sources(), [&](NodeId id) { return graph[id].device.has_value(); }),
             "how a source lies on the device ({} left out)");
    leaveOut(document.kernels.size(), "an op's own list of kernels ({} left out)");
    if (!document.target.options["dims"].members().empty())
        sentences.emplace_back("Pinned dimensions belong to the target, so the model keeps its symbolic ones.");
    return sentences;
}

}  // namespace

const ModelWriter* writerFor(const Document& document) {
    const Framework* framework = frameworkOfOps(document);
    return framework ? framework->writer : nullptr;
}

bool namesWritableModel(const std::filesystem::path& path) { return writerOfName(path) != nullptr; }

const ModelWriter& writerFor(const Document& document, const std::filesystem::path& path) {
    const ModelWriter* wanted = writerOfName(path);
    if (wanted && wanted == writerFor(document)) return *wanted;
    throw Error({.file = path.string(),
                 .cause = wanted ? fmt::format("this graph's ops are not {0}'s, so it is no {0} model", wanted->title())
                                 : "this is not the name of a model that Kernelscope writes",
                 .hint = "For a graph file, end the name in .graph.json."});
}

SavedModel saveModel(const Document& document, const std::filesystem::path& path, InputGuard inputs,
                     Progress& progress) {
    const ModelWriter& writer = writerFor(document, path);
    inputs.add(document);
    inputs.check(path);
    SavedModel saved = writer.save(document, path, inputs, progress);
    std::ranges::move(whatNoModelHolds(document), std::back_inserter(saved.leftOut));
    return saved;
}

}  // namespace kernelscope
