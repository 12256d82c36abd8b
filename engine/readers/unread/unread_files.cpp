#include "engine/readers/unread/unread_files.h"

#include <algorithm>
#include <array>

#include "engine/base/text.h"

namespace kernelscope {
namespace {

using namespace std::string_view_literals;

/// The ends of a file, which is where formats keep their marks and their indexes.
struct Sample {
    std::string_view head, tail;
    std::string text;  ///< the head, decoded
    std::string extension;

    bool at(std::size_t offset, std::string_view mark) const {
        return head.size() >= offset && head.substr(offset).starts_with(mark);
    }
    bool has(std::string_view part) const { return head.find(part) != head.npos || tail.find(part) != tail.npos; }
    bool says(std::string_view part) const { return text.find(part) != text.npos; }
    bool opensWith(std::string_view part) const { return trimmed(text).starts_with(part); }
    bool isZip() const { return at(0, "PK\x03\x04") || at(0, "PK\x05\x06"); }
    bool isPickle() const { return head.size() > 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5; }
    bool isBinary() const {
        return std::ranges::any_of(head.substr(0, 256), [](unsigned char byte) { return byte < '\t' || byte > 0xF4; });
    }
};

struct Kind {
    bool (*matches)(const Sample& file);
    std::string_view what, advice;
};

constexpr std::string_view kFromTorch =
    "Load it into its model in PyTorch, export that with torch.onnx.export(model, inputs, \"model.onnx\"), and open "
    "the "
    "result.";
constexpr std::string_view kFromHub =
    "Export the model that it belongs to as ONNX, with torch.onnx.export or \"optimum-cli export onnx\", and open "
    "that.";
constexpr std::string_view kFromTensorFlow =
    "Convert the model with \"python -m tf2onnx.convert\", and open the .onnx file.";
constexpr std::string_view kFromPaddle =
    "Open the .pdmodel file that paddle.jit.save writes, or convert the model with paddle2onnx.";
constexpr std::string_view kUnpack = "Unpack it, and open the model, dump or log inside.";
constexpr std::string_view kOpenOriginal = "Open the .onnx model that it was made from.";

// The first that matches wins, so the narrower kinds come first.
constexpr auto kKinds = std::to_array<Kind>({
    {[](const Sample& f) { return f.opensWith("version https://git-lfs.github.com/spec/"); },
     "a Git LFS pointer, not the file that it stands for",
     "Run \"git lfs pull\" in its repository, or download the file itself."},
    {[](const Sample& f) {
         return f.opensWith("/annex/objects/") || (f.head.size() < 512 && f.says(".git/annex/objects/"));
     },
     "a git-annex pointer, not the file that it stands for", "Run \"git annex get\" on it."},
    {[](const Sample& f) { return f.isZip() && (f.has("constants.pkl") || f.has("/code/__torch__")); },
     "a TorchScript archive", kFromTorch},
    {[](const Sample& f) { return f.isZip() && f.has("data.pkl"); },
     "a PyTorch checkpoint, which holds weights but no graph", kFromTorch},
    {[](const Sample& f) { return f.isZip() && f.extension == ".pt2"; }, "a PyTorch exported program", kFromTorch},
    {[](const Sample& f) { return f.isZip() && f.has("model.weights.h5"); }, "a Keras model",
     "Export it with model.export(\"model.onnx\", format=\"onnx\"), and open that."},
    {[](const Sample& f) { return f.isZip() && f.has(".npy"); },
     "a NumPy archive (.npz), which holds arrays but no graph", kFromHub},
    {[](const Sample& f) { return f.isZip(); }, "a zip archive", kUnpack},
    {[](const Sample& f) { return f.at(0, "\x1F\x8B"); }, "a gzip archive", kUnpack},
    {[](const Sample& f) { return f.at(257, "ustar"); }, "a tar archive", kUnpack},
    {[](const Sample& f) {
         return f.at(0,
                     "\xFD"
                     "7zXZ") ||
                f.at(0, "\x28\xB5\x2F\xFD") || (f.at(0, "BZh") && f.at(4, "1AY&SY")) || f.at(0, "7z\xBC\xAF") ||
                f.at(0, "Rar!\x1A");
     },
     "a compressed archive", kUnpack},
    {[](const Sample& f) { return f.isPickle() && (f.has("torch._utils") || f.has("\x8A\x0A\x6C\xFC\x9C\x46")); },
     "a PyTorch checkpoint (a pickle), which holds weights but no graph", kFromTorch},
    {[](const Sample& f) {
         return f.isPickle() && (f.extension.starts_with(".pd") || f.has("StructuredToParameterName"));
     },
     "a Paddle checkpoint (a pickle), which holds weights but no graph", kFromPaddle},
    {[](const Sample& f) { return f.at(5, "\0\0\0{"sv) && (f.has("\"data_offsets\"") || f.has("__metadata__")); },
     "a safetensors file, which holds weights but no graph", kFromHub},
    {[](const Sample& f) { return f.isPickle() || f.extension == ".pkl" || f.extension == ".pickle"; },
     "a Python pickle, which is never loaded, since that can run any code",
     "Export the model as ONNX (torch.onnx.export, or skl2onnx for scikit-learn), and open that."},
    {[](const Sample& f) { return f.at(0, "GGUF"); }, "a GGUF file, which holds weights but no graph", kFromHub},
    {[](const Sample& f) { return f.at(0, "\x93NUMPY"); }, "a NumPy array (.npy), not a graph",
     "To feed it to a graph, use \"run GRAPH --input NAME=FILE\"."},
    {[](const Sample& f) { return f.at(0, "\x89HDF"); }, "an HDF5 file, such as a Keras model", kFromTensorFlow},
    {[](const Sample& f) { return f.at(4, "TFL3"); }, "a TensorFlow Lite model", kFromTensorFlow},
    {[](const Sample& f) { return f.at(4, "ORTM"); }, "a model in ONNX Runtime's own format (.ort)", kOpenOriginal},
    {[](const Sample& f) { return f.at(0, "ftrt") || f.at(0, "ptrt"); }, "a TensorRT engine", kOpenOriginal},
    {[](const Sample& f) { return f.at(0, "IMOD"); }, "an Ascend offline model (.om)", kOpenOriginal},
    {[](const Sample& f) { return f.at(4, "MSL"); }, "a MindSpore Lite model (.ms)",
     "Open the ONNX or MindIR model that it was converted from."},
    {[](const Sample& f) {
         return f.at(0, "\x0A") && f.isBinary() &&
                (f.has("\x12\x07"
                       "Float32\x1A") ||
                 f.has("\x12\x07"
                       "Float16\x1A"));
     },
     "a MindSpore checkpoint, which holds weights but no graph",
     "Run the network with save_graphs=True and open a dump, or export it with mindspore.export(..., "
     "file_format=\"ONNX\")."},
    {[](const Sample& f) { return f.extension == ".ckpt" || f.tail.ends_with("\x57\xFB\x80\x8B\x24\x75\x47\xDB"); },
     "a checkpoint, which holds weights but no graph",
     "Load it in its framework and export the model as ONNX, or open a MindSpore dump made with save_graphs=True."},
    {[](const Sample& f) { return f.extension == ".pdmodel" || f.extension == ".pdiparams"; },
     "a part of a Paddle inference model", kFromPaddle},
    {[](const Sample& f) {
         return f.isBinary() && (f.has("\x12\x0BPlaceholder") || (f.at(0, "\x08\x01\x12") && f.has("serve")));
     },
     "a TensorFlow graph", kFromTensorFlow},
    {[](const Sample& f) { return f.extension == ".onnx_data" || (f.extension == ".data" && f.isBinary()); },
     "probably an ONNX model's external weights, which hold no graph", "Open the .onnx file beside it."},
    {[](const Sample& f) {
         return f.opensWith("ir_version:") || (f.opensWith("<") && f.says("opset_import")) ||
                (f.opensWith("{") && (f.says("\"ir_version\"") || f.says("\"irVersion\"")));
     },
     "an ONNX model written as text", "Save it in binary form: onnx.save(onnx.load(FILE), \"model.onnx\")."},
    {[](const Sample& f) { return f.opensWith("{") && f.says("\"model_type\""); },
     "a model's configuration, which holds no graph", kFromHub},
    {[](const Sample& f) { return f.says("<net ") && f.says("<layers>"); }, "an OpenVINO model", kOpenOriginal},
    {[](const Sample& f) { return lowered(trimmed(f.text).substr(0, 14)) == "<!doctype html" || f.opensWith("<html"); },
     "a web page", "If it was meant to be a download, use the site's link to the raw file."},
    {[](const Sample& f) { return f.at(0, "\x89PNG") || f.at(0, "\xFF\xD8\xFF"); }, "a picture",
     "Open the model, dump or log itself."},
    {[](const Sample& f) { return f.extension == ".py" || (f.opensWith("{") && f.says("\"cell_type\"")); },
     "Python code, which is never run", "Run it yourself to export an ONNX model or a MindSpore dump, and open that."},
    {[](const Sample& f) { return f.extension == ".pb" && (f.at(0, "\x08") || f.at(0, "\x10")); },
     "a protobuf message that is no model, probably a tensor",
     "To feed a tensor to a graph, use \"run GRAPH --input NAME=FILE\"."},
});

const Kind* kindOf(const Input& input) {
    constexpr std::size_t kSampled = std::size_t{1} << 16U;
    const std::string_view bytes = input.bytes;
    const Sample sample{bytes.substr(0, kSampled), bytes.substr(bytes.size() - std::min(bytes.size(), kSampled)),
                        input.head(kSampled), lowered(std::filesystem::path(input.name).extension().string())};
    const auto* kind = std::ranges::find_if(kKinds, [&](const Kind& each) { return each.matches(sample); });
    return kind == kKinds.end() ? nullptr : kind;
}

}  // namespace

bool isUnreadFile(const Input& input, std::string_view /*head*/) { return !input.bytes.empty() && kindOf(input); }

Document refuseUnreadFile(const Input& input, Progress& /*progress*/) {
    const Kind& kind = *kindOf(input);
    throw Error({.file = input.name, .cause = fmt::format("this is {}", kind.what), .hint = std::string(kind.advice)});
}

}  // namespace kernelscope
