#include "engine/run/input_samples.h"

#include <algorithm>
#include <set>

#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/run/tensor_files.h"

namespace kernelscope {
namespace {

namespace fs = std::filesystem;

bool isTensorFile(const fs::path& file) {
    const std::string ending = lowered(file.extension().string());
    // macOS leaves a hidden twin beside each file in an archive.
    return (ending == ".npy" || ending == ".npz" || ending == ".pb") && !file.filename().string().starts_with('.');
}

class Gatherer {
public:
    explicit Gatherer(const Graph& graph) : m_graph(graph) {
        for (const NodeId id : graph.sources()) {
            if (graph[id].kind == NodeKind::Input && graph[id].subgraph == 0) m_inputs.push_back(graph[id].name);
        }
    }

    void add(const std::string& argument) {
        std::error_code missing;
        const std::size_t equals = argument.find('=');
        if (fs::exists(argument, missing) && (equals == std::string::npos || !isSource(argument.substr(0, equals)))) {
            const fs::path path = fs::absolute(argument);
            const std::string input = m_inputs.size() > 1 && !fs::is_directory(path) ? inputOfFile(path) : "";
            return input.empty() ? addPath(path, 0) : m_named[input].push_back(path.string());
        }
        if (equals == std::string::npos || equals == 0) {
            throw Error({.file = argument,
                         .cause = "there is no such file or folder",
                         .hint = "Give NAME=TENSOR, an .npz file or a folder."});
        }
        const std::string name = argument.substr(0, equals), text = argument.substr(equals + 1);
        if (!isSource(name)) refuseName(name, "");
        m_named[name].push_back(parseRecipe(text).kind == TensorRecipe::Kind::File && text != "-" && !text.empty()
                                    ? fs::absolute(text).string()
                                    : text);
    }

    std::vector<InputSample> finish() && {
        const bool hasWholeSamples = !m_samples.empty();
        for (const auto& [name, texts] : m_named) {
            if (!hasWholeSamples) m_samples.resize(std::max(m_samples.size(), texts.size()));
        }
        for (const auto& [name, texts] : m_named) {
            if (texts.size() != 1 && texts.size() != m_samples.size()) {
                throw Error({.place = "input " + printable(name),
                             .cause = fmt::format("it is given {} times, but there are {}", texts.size(),
                                                  counted(m_samples.size(), "sample")),
                             .hint = "Give each input once, or once for every sample."});
            }
            for (std::size_t index = 0; index < m_samples.size(); ++index)
                m_samples[index][name] = texts[index % texts.size()];
        }
        return std::move(m_samples);
    }

private:
    bool isSource(const std::string& name) const {
        const NodeId id = m_graph.find(name);
        return id != NodeId::None && m_graph[id].isSource();
    }

    [[noreturn]] void refuseName(const std::string& name, const fs::path& file) const {
        const std::vector<std::string_view> names(m_inputs.begin(), m_inputs.end());
        throw Error({.file = file.string(),
                     .cause = fmt::format("the model has no input called \"{}\"", printable(name)),
                     .hint = std::string(trimmed(printable(
                         fmt::format("{} Its inputs are: {}.", didYouMean(name, names), fmt::join(names, ", ")))))});
    }

    void addPath(const fs::path& path, int depth) {
        if (m_samples.size() >= limits::kSamples)
            throw Error(
                {.file = path.string(), .cause = fmt::format("more samples than the limit of {}", limits::kSamples)});
        if (fs::is_directory(path)) return addFolder(path, depth);
        InputSample sample;
        const std::vector<std::string> arrays = arrayNamesIn(Input::open(path));
        for (const std::string& name : arrays) {
            if (std::ranges::count(m_inputs, name) > 0) sample[name] = path.string();
        }
        if (sample.empty() && m_inputs.size() == 1 && arrays.size() <= 1) sample[m_inputs.front()] = path.string();
        // An array that is left over while an input has none is most likely misnamed.
        const auto stray =
            std::ranges::find_if(arrays, [&](const std::string& name) { return !sample.contains(name); });
        if (stray != arrays.end() && sample.size() < m_inputs.size()) refuseName(*stray, path);
        if (sample.empty()) {
            throw Error(
                {.file = path.string(),
                 .cause = fmt::format("it holds one tensor, and the model has {}", counted(m_inputs.size(), "input")),
                 .hint = "Give it as NAME=FILE, or name the file after its input."});
        }
        m_samples.push_back(std::move(sample));
    }

    /// Empty unless the file is named after an input, or numbered as in ONNX's test data.
    std::string inputOfFile(const fs::path& file) const {
        std::string stem = file.stem().string();
        if (std::ranges::count(m_inputs, stem) > 0) return stem;
        const auto number =
            stem.starts_with("input_") && file.extension() == ".pb" ? parseInteger(stem.substr(6)) : std::nullopt;
        return number && *number >= 0 && *number < std::ssize(m_inputs) ? m_inputs[*number] : "";
    }

    void addFolder(const fs::path& folder, int depth) {
        std::set<fs::path> entries;
        std::error_code error;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
            const bool isHidden =
                entry.path().filename().string().starts_with('.') || entry.path().filename() == "__MACOSX";
            if (entry.is_directory() ? depth == 0 && !isHidden : isTensorFile(entry.path()))
                entries.insert(entry.path());
        }
        InputSample sample;
        for (const fs::path& entry : entries) {
            if (const std::string input = inputOfFile(entry); !input.empty() && !fs::is_directory(entry))
                sample[input] = entry.string();
        }
        if (!sample.empty()) return m_samples.push_back(std::move(sample));
        const std::size_t before = m_samples.size();
        for (const fs::path& entry : entries) addPath(entry, depth + 1);
        if (m_samples.size() == before && depth == 0)
            throw Error(
                {.file = folder.string(), .cause = error ? error.message() : "it holds no .npy, .npz or .pb file"});
    }

    const Graph& m_graph;
    std::vector<std::string> m_inputs;
    std::vector<InputSample> m_samples;
    std::map<std::string, std::vector<std::string>> m_named;
};

}  // namespace

std::vector<InputSample> samplesFrom(const Graph& graph, std::span<const std::string> arguments) {
    Gatherer gatherer(graph);
    for (const std::string& argument : arguments) gatherer.add(argument);
    return std::move(gatherer).finish();
}

RunRequest requestFor(const InputSample& sample) {
    RunRequest request;
    for (const auto& [name, text] : sample) request.recipes[name] = parseRecipe(text);
    return request;
}

std::string titleOf(const InputSample& sample) {
    std::vector<std::string> files;
    for (const auto& [name, text] : sample) {
        const std::string file = fs::path(text).filename().string();
        if (std::ranges::count(files, file) == 0) files.push_back(file);
    }
    return listed(files);
}

}  // namespace kernelscope
