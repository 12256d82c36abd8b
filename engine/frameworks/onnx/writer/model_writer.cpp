#include "engine/frameworks/onnx/writer/model_writer.h"

#include "engine/base/text.h"
#include "engine/frameworks/onnx/writer/saving.h"
#include "engine/frameworks/onnx/writer/script.h"
#include "engine/frameworks/onnx/writer/validation.h"

namespace kernelscope {
namespace onnx_writer {
namespace {

/// An op may mean something else at another opset, so the number alone must not change.
void refuseOtherOpset(const WrittenModel& model, const std::filesystem::path& path) {
    if (!model.otherOpset) return;
    throw Error(
        {.file = path.string(),
         .cause = fmt::format("opset {} is not the model's own, and only ONNX's version converter can change that",
                              *model.otherOpset),
         .hint = "Convert the model first, and open the result:",
         .code = {fmt::format("model = onnx.version_converter.convert_version(model, {})", *model.otherOpset)}});
}

class OnnxWriter final : public ModelWriter {
public:
    std::string_view title() const override { return "ONNX"; }
    std::string_view ending() const override { return ".onnx"; }

    SavedModel save(const Document& document, const std::filesystem::path& path, const InputGuard& inputs,
                    Progress& progress) const override {
        WrittenModel model = writeModel(document, progress);
        refuseOtherOpset(model, path);
        SavedModel saved = saveFiles(std::move(model), path, inputs, progress);
        if (!document.modelFile)
            saved.leftOut.emplace_back("It was written from the graph alone, which holds no metadata or doc strings.");
        return saved;
    }

    CheckMark validate(const Document& document, Progress& progress) const override {
        try {
            return checkModel(writeModel(document, progress));
        } catch (const Error& error) {
            return {.text = "it cannot be written as a model: " + error.diagnostic().cause};
        }
    }

    std::optional<std::vector<std::string>> linesBetween(const Document& before, const Document& after,
                                                         Progress& progress) const override {
        try {
            return scriptBetween(writeModel(before, progress, Rewriting::Always),
                                 writeModel(after, progress, Rewriting::Always));
        } catch (const Error&) {
            return std::nullopt;
        }
    }

    std::string_view howToRunLines() const override {
        return "The lines run in turn, between model = onnx.load(...) and onnx.save(model, ...), and make the change "
               "that Kernelscope writes. Such lines were run with onnx 1.23 and 1.24.";
    }
};

}  // namespace
}  // namespace onnx_writer

const ModelWriter& onnxWriter() {
    static const onnx_writer::OnnxWriter kWriter;
    return kWriter;
}

}  // namespace kernelscope
