#include "engine/frameworks/onnx/probe/skeleton.h"

#include <fstream>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/writer/written_model.h"
#include "engine/graph/stored_data.h"
#include "engine/run/sample_tensors.h"

namespace kernelscope::onnxruntime {
namespace {

namespace fs = std::filesystem;
using onnx_writer::TensorRole;
using Stored = onnx_writer::TensorStore::Entry;

/// Shape inference cannot read another file, and shapes and indices are int64.
constexpr std::int64_t kLargestInlineIndices = std::int64_t{64} << 10U;

struct Place {
    onnx::TensorProto* tensor;
    fs::path file;
    std::uint64_t offset, size;
};

std::int64_t sizeOf(const TensorType& type) { return (type.shape.elements().value_or(0) * bitsOf(type.dtype) + 7) / 8; }

std::string elementsOf(const Stored& stored, const std::string& name) {
    if (!stored.data) return std::string(sizeOf(stored.type), '\0');
    if (stored.data->file.empty()) return stored.data->bytes;
    if (stored.data->storedAs == DType::Unknown) {
        std::string bytes(stored.data->size, '\0');
        readStoredData(*stored.data, name, bytes);
        return bytes;
    }
    const Tensor converted = loadTensorData(*stored.data, {name, stored.type.dtype, stored.type.shape});
    return {converted.data<char>(), static_cast<std::size_t>(converted.byteCount())};
}

/// The weights that lie nowhere yet: those that an edit converted, and holes of zeros for those that are missing.
class MadeWeights {
public:
    explicit MadeWeights(fs::path path) : m_path(std::move(path)), m_file(m_path, std::ios::binary) {}

    Place add(onnx::TensorProto& tensor, const Stored& stored) {
        constexpr std::uint64_t kAlignment = 64;
        const Place place{&tensor, m_path, m_size, static_cast<std::uint64_t>(sizeOf(stored.type))};
        if (stored.data) m_file.seekp(m_size) << elementsOf(stored, tensor.name());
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

void pointAt(const Place& place, const fs::path& folder) {
    place.tensor->clear_external_data();
    for (const auto& [key, value] : {std::pair{"location", place.file.lexically_relative(folder).string()},
                                     {"offset", std::to_string(place.offset)},
                                     {"length", std::to_string(place.size)}}) {
        onnx::StringStringEntryProto& entry = *place.tensor->add_external_data();
        entry.set_key(key);
        entry.set_value(value);
    }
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
        const std::int64_t size = sizeOf(stored->type);
        skeleton.weightBytes += size;
        skeleton.missingWeights += data == nullptr;
        const bool isSmall =
            size <=
            (stored->type.dtype == DType::Int64 ? kLargestInlineIndices : std::int64_t{onnx_reader::kSmallTensorBytes});
        if (isSmall || role != TensorRole::Weight) {
            tensor.set_raw_data(elementsOf(*stored, tensor.name()));
            tensor.clear_external_data();
            tensor.clear_data_location();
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
    for (const Place& place : places) pointAt(place, skeleton.weightsFolder);
    std::ofstream file(skeleton.file, std::ios::binary);
    if (!model.proto->SerializePartialToOstream(&file) || !file.flush())
        throw Error({.file = skeleton.file.string(), .cause = "the model without its weights cannot be written"});
    return skeleton;
}

}  // namespace kernelscope::onnxruntime
