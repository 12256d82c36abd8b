#include "engine/input_guard.h"

#include "engine/base/text.h"
#include "engine/catalog.h"
#include "engine/framework.h"
#include "engine/graph/stored_data.h"
#include "engine/run/input_samples.h"

namespace kernelscope {

void InputGuard::add(const Document& document) {
    add(document.path);
    addForSaving(document);
}

void InputGuard::add(const RunRequest& request) {
    for (const auto& [name, recipe] : request.recipes) {
        if (recipe.kind == TensorRecipe::Kind::File)
            add(std::filesystem::path(recipe.text == "-" ? "/dev/stdin" : recipe.text));
    }
}

void InputGuard::addForSaving(const Document& document) {
    if (!isGraphFile(document)) add(document.path);
    add(registryFileOf(document));
    for (const InputSample& sample : document.samples) add(requestFor(sample));
    m_files.insert(document.alternatives.begin(), document.alternatives.end());
    m_files.insert(document.companions.begin(), document.companions.end());
    for (const TensorData* data : storedDataOf(document.graph)) add(data->file);
}

void InputGuard::check(const std::filesystem::path& output) const {
    std::error_code missing;
    if (!is_regular_file(output, missing)) return;
    for (const std::filesystem::path& file : m_files) {
        if (!equivalent(file, output, missing)) continue;
        throw Error({.file = output.string(),
                     .cause = "this is the input, which would be lost",
                     .hint = "An input is never overwritten: give the output another name."});
    }
}

void refuseModelName(const std::filesystem::path& output) {
    const std::string pattern = "*" + lowered(output.extension().string());
    for (const Reader& reader : fromAllFrameworks(&Framework::modelReaders)) {
        if (std::ranges::count(split(reader.patterns, ' '), pattern) == 0) continue;
        throw Error(
            {.file = output.string(),
             .cause = "Kernelscope does not write this kind of model",
             .hint = "End the name in .graph.json. To mend the model itself, use the lines that `suggest` prints."});
    }
}

}  // namespace kernelscope
