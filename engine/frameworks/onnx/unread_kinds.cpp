// Files that an ONNX model is exported from, or that were made from one.
#include "engine/frameworks/onnx/unread_kinds.h"

#include <array>

namespace kernelscope {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kFromHub =
    "Export the model that it belongs to as ONNX, with torch.onnx.export or \"optimum-cli export onnx\", and open "
    "that.";
constexpr std::string_view kFromTensorFlow =
    "Convert the model with \"python -m tf2onnx.convert\", and open the .onnx file.";
constexpr std::string_view kOpenOriginal = "Open the .onnx model that it was made from.";

constexpr auto kKinds = std::to_array<UnreadKind>({
    {[](const FileEnds& f) { return f.isZip() && f.has("model.weights.h5"); }, "a Keras model",
     "Export it with model.export(\"model.onnx\", format=\"onnx\"), and open that."},
    {[](const FileEnds& f) { return f.isZip() && f.has(".npy"); },
     "a NumPy archive (.npz), which holds arrays but no graph", kFromHub},
    {[](const FileEnds& f) { return f.at(5, "\0\0\0{"sv) && (f.has("\"data_offsets\"") || f.has("__metadata__")); },
     "a safetensors file, which holds weights but no graph", kFromHub},
    {[](const FileEnds& f) { return f.isPickle() || f.extension == ".pkl" || f.extension == ".pickle"; },
     "a Python pickle, which is never loaded, since that can run any code",
     "Export the model (torch.export.save, torch.onnx.export, or skl2onnx for scikit-learn), and open that.",
     Evidence::Container},
    {[](const FileEnds& f) { return f.at(0, "GGUF"); }, "a GGUF file, which holds weights but no graph", kFromHub},
    {[](const FileEnds& f) { return f.at(0, "\x89HDF"); }, "an HDF5 file, such as a Keras model", kFromTensorFlow},
    {[](const FileEnds& f) { return f.at(4, "TFL3"); }, "a TensorFlow Lite model", kFromTensorFlow},
    {[](const FileEnds& f) { return f.at(0, "ftrt") || f.at(0, "ptrt"); }, "a TensorRT engine", kOpenOriginal},
    {[](const FileEnds& f) {
         return f.isBinary() && (f.has("\x12\x0BPlaceholder") || (f.at(0, "\x08\x01\x12") && f.has("serve")));
     },
     "a TensorFlow graph", kFromTensorFlow},
    {[](const FileEnds& f) { return f.extension == ".onnx_data" || (f.extension == ".data" && f.isBinary()); },
     "probably an ONNX model's external weights, which hold no graph", "Open the .onnx file beside it.",
     Evidence::Name},
    {[](const FileEnds& f) {
         return f.opensWith("ir_version:") || (f.opensWith("<") && f.says("opset_import")) ||
                (f.opensWith("{") && (f.says("\"ir_version\"") || f.says("\"irVersion\"")));
     },
     "an ONNX model written as text", "Save it in binary form: onnx.save(onnx.load(FILE), \"model.onnx\")."},
    {[](const FileEnds& f) { return f.opensWith("{") && f.says("\"model_type\""); },
     "a model's configuration, which holds no graph", kFromHub},
    {[](const FileEnds& f) { return f.says("<net ") && f.says("<layers>"); }, "an OpenVINO model", kOpenOriginal},
    {[](const FileEnds& f) { return f.extension == ".py" || (f.opensWith("{") && f.says("\"cell_type\"")); },
     "Python code, which is never run", "Run it yourself to export an ONNX model or a MindSpore dump, and open that.",
     Evidence::Name},
});

}  // namespace

std::span<const UnreadKind> onnxUnreadKinds() { return kKinds; }

}  // namespace kernelscope
