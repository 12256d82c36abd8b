#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/analysis/marks.h"
#include "engine/base/progress.h"
#include "engine/graph/document.h"

namespace kernelscope {

class InputGuard;

struct SavedModel {
    std::vector<std::filesystem::path> files;  ///< the model, then its weights
    std::vector<std::string> leftOut;          ///< a sentence for each thing that the format cannot hold
};

/// Writes a document as its framework's own kind of model. What was not edited stays as the model's file has it.
class ModelWriter {
public:
    virtual ~ModelWriter() = default;

    virtual std::string_view title() const = 0;   ///< of the format
    virtual std::string_view ending() const = 0;  ///< of its files, with the dot

    /// A failure or a kill leaves the old files whole. Throws `Error`.
    virtual SavedModel save(const Document& document, const std::filesystem::path& path, const InputGuard& inputs,
                            Progress& progress) const = 0;
    /// By the format's own checker.
    virtual CheckMark validate(const Document& document, Progress& progress) const = 0;
    /// Python that turns the one model into the other; nothing where that cannot be spelled.
    virtual std::optional<std::vector<std::string>> linesBetween(const Document& before, const Document& after,
                                                                 Progress& progress) const = 0;
    /// A sentence: what those lines need around them, and where such lines were run.
    virtual std::string_view howToRunLines() const = 0;
};

/// That of the framework whose ops the document holds; null if it has none.
const ModelWriter* writerFor(const Document& document);
/// Whether the file's name asks for a model that we can write.
bool namesWritableModel(const std::filesystem::path& path);
/// Throws `Error` unless the document can be written as the kind of model that the name asks for.
const ModelWriter& writerFor(const Document& document, const std::filesystem::path& path);
/// Never over one of the inputs. Throws `Error`.
SavedModel saveModel(const Document& document, const std::filesystem::path& path, InputGuard inputs,
                     Progress& progress);

}  // namespace kernelscope
