#include "engine/frameworks/onnx/probe/skeleton.h"

#include <fstream>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/writer/written_model.h"

namespace kernelscope::onnxruntime {
namespace {

namespace fs = std::filesystem;
using onnx_writer::TensorRole;
using Stored = onnx_writer::TensorStore::Entry;

struct Place {
    onnx::TensorProto* tensor;
    fs::path file;
    std::uint64_t offset, size;
};

/// The weights that lie nowhere yet: those that an edit converted, and holes of zeros for those that are missing.
class MadeWeights {
public:
    explicit MadeWeights(fs::path path) : m_path(std::move(path)), m_file(m_path, std::ios::binary) {}

    Place add(onnx::TensorProto& tensor, const Stored& stored) {
        constexpr std::uint64_t kAlignment = 64;
        const Place place{&tensor, m_path, m_size, stored.size()};
        m_file.seekp(m_size);
        if (stored.data) stored.forEachBlock(tensor.name(), [this](std::string_view block) { m_file << block; });
        m_size += (place.size + kAlignment - 1) / kAlignment * kAlignment;
        return place;
    }

    void finish() {
        std::error_code error;
        if (m_file.flush()) fs::resize_file(m_path, m_size, error);
        if (!m_file || error) throw Error({.file = m_path.string(), .cause = "there is no room for the weights"});
    }

private:
    fs::path m_path;
    std::ofstream m_file;
    std::uint64_t m_size = 0;
};

/// ONNX Runtime reads only files inside the one folder that it is given.
fs::path commonFolderOf(const std::vector<Place>& places, fs::path fallback) {
    fs::path common = places.empty() ? std::move(fallback) : places.front().file.parent_path();
    for (const Place& place : places) {
        while (std::mismatch(common.begin(), common.end(), place.file.begin(), place.file.end()).first != common.end())
            common = common.parent_path();
    }
    return common;
}

}  // namespace

Skeleton writeSkeleton(const Document& document, const ScratchFolder& scratch, Progress& progress) {
    onnx_writer::WrittenModel model = onnx_writer::writeModel(document, progress);
    Skeleton skeleton{.file = scratch / "skeleton.onnx", .graph = std::move(model.graph)};
    MadeWeights made(scratch / "weights");
    std::vector<Place> places;
    std::map<fs::path, fs::path> realPaths;
    onnx_writer::forEachTensor(*model.proto, [&](onnx::TensorProto& tensor, TensorRole role) {
        const Stored* stored = model.tensors.find(tensor);
        if (!stored) return;
        progress.step("Preparing the weights");
        const TensorData* data = stored->data.get();
        skeleton.weightBytes += stored->size();
        skeleton.missingWeights += data == nullptr;
        if (stored->mayBeAShape() || role != TensorRole::Weight) {
            onnx_writer::setElements(tensor, stored->elements(tensor.name()));
        } else if (!data || data->file.empty() || data->storedAs != DType::Unknown) {
            places.push_back(made.add(tensor, *stored));
        } else {
            const auto [real, isNew] = realPaths.try_emplace(data->file);
            if (isNew) real->second = fs::weakly_canonical(data->file);
            places.push_back({&tensor, real->second, data->offset, data->size});
        }
    });
    made.finish();
    skeleton.weightsFolder = commonFolderOf(places, skeleton.file.parent_path());
    for (const Place& place : places)
        onnx_writer::pointAt(*place.tensor, place.file.lexically_relative(skeleton.weightsFolder).string(),
                             place.offset, place.size);
    std::ofstream file(skeleton.file, std::ios::binary);
    if (!model.proto->SerializePartialToOstream(&file) || !file.flush())
        throw Error({.file = skeleton.file.string(), .cause = "the model without its weights cannot be written"});
    return skeleton;
}

}  // namespace kernelscope::onnxruntime
