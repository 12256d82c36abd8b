#include "engine/frameworks/onnx/reader/tensors.h"

#include <charconv>
#include <fstream>

#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/frameworks/onnx/ops/types.h"
#include "engine/ops/elements.h"
#include "kernels/tensor/tensor.h"

namespace kernelscope::onnx_reader {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSelectionUnaffected = "Selection does not need the weights; running the model does.";

// Protobuf has bounded the depth of the recursion.
DType dtypeOf(const onnx::TypeProto& type) {
    if (type.has_sequence_type()) return containerOf("seq", dtypeOf(type.sequence_type().elem_type()));
    if (type.has_optional_type()) return containerOf("optional", dtypeOf(type.optional_type().elem_type()));
    if (type.has_opaque_type()) {
        return namedDType(
            cleanText(fmt::format("opaque({},{})", type.opaque_type().domain(), type.opaque_type().name())));
    }
    if (!type.has_map_type() && !type.has_sparse_tensor_type()) return dtypeOfOnnxCode(type.tensor_type().elem_type());
    const DType element =
        dtypeOfOnnxCode(type.has_map_type() ? type.map_type().key_type() : type.sparse_tensor_type().elem_type());
    if (element == DType::Unknown) return element;
    if (!type.has_map_type()) return namedDType("sparse_" + onnxTypeText(element));
    const DType value = dtypeOf(type.map_type().value_type());
    return value == DType::Unknown ? value
                                   : namedDType(fmt::format("map({},{})", nameOf(element), onnxTypeText(value)));
}

Dim dimOf(const onnx::TensorShapeProto::Dimension& dim) {
    if (dim.has_dim_value()) return std::max(dim.dim_value(), kUnknownDim);
    const std::string& name = dim.dim_param();
    return name.empty() || name == "?" ? kUnknownDim : namedDim(cleanText(name));
}

/// The low `width` bytes of each number.
template <typename Numbers>
std::string packed(const Numbers& numbers, std::size_t width = sizeof(typename Numbers::value_type)) {
    std::string bytes;
    for (const auto& number : numbers) bytes.append(reinterpret_cast<const char*>(&number), width);
    return bytes;
}

/// `indices` holds a row-major position for each value, or a coordinate for each axis.
std::optional<std::string> denseBytes(const TensorType& type, std::string_view values, std::string_view indices) {
    const std::size_t width = bitsOf(type.dtype) / 8, count = values.size() / width;
    std::vector<std::int64_t> numbers(indices.size() / sizeof(std::int64_t));
    std::ranges::copy(indices.substr(0, numbers.size() * sizeof(std::int64_t)),
                      reinterpret_cast<char*>(numbers.data()));
    const std::vector<Dim> extents = numbers.size() == count
                                         ? std::vector<Dim>{*type.shape.elements()}
                                         : std::vector<Dim>(type.shape.dims.begin(), type.shape.dims.end());
    if (numbers.size() != count * extents.size()) return std::nullopt;
    std::string dense(*bytesOf(type.dtype, type.shape), '\0');
    auto number = numbers.begin();
    for (std::size_t index = 0; index < count; ++index) {
        std::int64_t position = 0;
        for (const Dim extent : extents) {
            if (*number < 0 || *number >= extent) return std::nullopt;
            position = position * extent + *number++;
        }
        dense.replace(position * width, width, values.substr(index * width, width));
    }
    return dense;
}

bool liesIn(const fs::path& file, const fs::path& folder) {
    return !folder.empty() &&
           std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first == folder.end();
}

/// The double with the float's shortest decimal, so that an epsilon reads 1e-05.
Json numberOf(float number) {
    const std::string text = fmt::format("{}", number);
    double result = number;
    std::from_chars(text.data(), text.data() + text.size(), result);
    return result;
}

template <typename Items, typename Convert>
Json listOf(const Items& items, Convert convert) {
    Json::Array list;
    list.reserve(items.size());
    for (const auto& item : items) list.emplace_back(convert(item));
    return list;
}

Json tensorJson(const Node& source) {
    const TensorType& type = source.outputs.front();
    Json json;
    json.set("dtype", nameOf(type.dtype)).set("shape", Json::arrayOf(type.shape.dims));
    const bool isAtHand = source.data && bytesOf(type.dtype, type.shape) == std::ssize(source.data->bytes);
    if (!isAtHand || !ops::followedCount(type.shape) || !Tensor::canHold(type.dtype) || isComplex(type.dtype))
        return json;
    const Tensor tensor =
        Tensor::fromBytes(type.dtype, type.shape, source.data->bytes.data(), source.data->bytes.size());
    json.set("values", isFloat(type.dtype) ? Json::arrayOf(tensor.numbers()) : Json::arrayOf(tensor.integers()));
    return json;
}

/// Models of IR version 1 do not state it.
onnx::AttributeProto::AttributeType kindOf(const onnx::AttributeProto& attribute) {
    using Attribute = onnx::AttributeProto;
    if (attribute.type() != Attribute::UNDEFINED) return attribute.type();
    if (attribute.has_f()) return Attribute::FLOAT;
    if (attribute.has_i()) return Attribute::INT;
    if (attribute.has_s()) return Attribute::STRING;
    if (attribute.has_t()) return Attribute::TENSOR;
    if (attribute.has_g()) return Attribute::GRAPH;
    if (attribute.floats_size() > 0) return Attribute::FLOATS;
    return attribute.strings_size() > 0 ? Attribute::STRINGS : Attribute::INTS;
}

Node constant(DType dtype, Shape shape, std::string bytes) {
    Node source{.kind = NodeKind::Constant, .outputs = {{dtype, std::move(shape)}}};
    if (dtype != DType::String) source.data = std::make_shared<const TensorData>(TensorData{std::move(bytes)});
    return source;
}

}  // namespace

std::string inlineBytes(const onnx::TensorProto& tensor, DType dtype) {
    if (tensor.has_raw_data()) return tensor.raw_data();
    const std::size_t width = std::max(bitsOf(dtype) / 8, 1);
    return packed(tensor.float_data()) + packed(tensor.double_data()) + packed(tensor.int64_data()) +
           packed(tensor.int32_data(), std::min<std::size_t>(width, 4)) +
           packed(tensor.uint64_data(), std::min<std::size_t>(width, 8));
}

void TensorReader::warn(std::string_view place, const std::string& cause, std::string_view hint) {
    constexpr std::size_t kMostWarnings = 50;
    if (m_causes.size() >= kMostWarnings || !m_causes.insert(cause).second) return;
    m_warnings.push_back(
        {.file = m_input.name, .place = cleanText(place), .cause = cleanText(cause), .hint = std::string(hint)});
}

Shape TensorReader::checked(Shape shape, std::string_view place) const {
    if (shape.rank() <= limits::kRank) return shape;
    throw Error({.file = m_input.name,
                 .place = cleanText(place),
                 .cause = fmt::format("a rank of {} is past the limit of {}", shape.rank(), limits::kRank)});
}

Shape TensorReader::shapeOf(const google::protobuf::RepeatedField<std::int64_t>& dims, std::string_view place) const {
    Shape shape;
    for (const std::int64_t dim : dims) shape.dims.push_back(std::max(dim, kUnknownDim));
    return checked(std::move(shape), place);
}

TensorType TensorReader::typeOf(const onnx::TypeProto& type, std::string_view place) const {
    if (!type.tensor_type().has_shape()) return {dtypeOf(type)};
    Shape shape;
    for (const auto& dim : type.tensor_type().shape().dim()) shape.dims.push_back(dimOf(dim));
    return {dtypeOf(type), checked(std::move(shape), place)};
}

Node TensorReader::sourceOf(const onnx::TensorProto& tensor, NodeKind kind, std::string_view place) {
    Node source{.kind = kind, .outputs = {{dtypeOfOnnxCode(tensor.data_type()), shapeOf(tensor.dims(), place)}}};
    const TensorType& type = source.outputs.front();
    if (type.dtype == DType::Unknown) {
        warn(place, fmt::format("element type {} is not one that this release knows", tensor.data_type()));
    }
    if (bitsOf(type.dtype) == 0) return source;
    auto data = dataOf(tensor, type, place);
    if (!data) return source;
    const std::uint64_t size = data->file.empty() ? data->bytes.size() : data->size;
    if (bitsOf(type.dtype) >= 8 && std::cmp_not_equal(size, bytesOf(type.dtype, type.shape).value_or(-1))) {
        warn(place, "a tensor's data does not fit its dtype and shape, and is ignored", kSelectionUnaffected);
    } else {
        source.data = std::make_shared<const TensorData>(std::move(*data));
    }
    return source;
}

Node TensorReader::sourceOf(const onnx::SparseTensorProto& tensor, NodeKind kind, std::string_view place) const {
    return {.kind = kind, .outputs = {{dtypeOfOnnxCode(tensor.values().data_type()), shapeOf(tensor.dims(), place)}}};
}

Node TensorReader::denseSourceOf(const onnx::SparseTensorProto& tensor, NodeKind kind, std::string_view place) {
    Node source = sourceOf(tensor, kind, place);
    const TensorType& type = source.outputs.front();
    const auto bytesIn = [this](const onnx::TensorProto& part) {
        const auto skipped = m_model.skipped.find(&part);
        return skipped == m_model.skipped.end() ? inlineBytes(part, dtypeOfOnnxCode(part.data_type()))
                                                : std::string(skipped->second);
    };
    const std::int64_t size = bytesOf(type.dtype, type.shape).value_or(INT64_MAX);
    const bool canSpellOut = size <= m_denseBudget && bitsOf(type.dtype) >= 8 &&
                             tensor.values().data_location() != onnx::TensorProto::EXTERNAL &&
                             tensor.indices().data_type() == onnx::TensorProto::INT64;
    if (auto bytes =
            canSpellOut ? denseBytes(type, bytesIn(tensor.values()), bytesIn(tensor.indices())) : std::nullopt) {
        m_denseBudget -= size;
        source.data = std::make_shared<const TensorData>(TensorData{std::move(*bytes)});
    } else {
        warn(place, "a sparse tensor is too large to spell out, or its indices do not fit it; its values are left out",
             kSelectionUnaffected);
    }
    return source;
}

std::optional<TensorData> TensorReader::dataOf(const onnx::TensorProto& tensor, const TensorType& type,
                                               std::string_view place) {
    if (tensor.data_location() == onnx::TensorProto::EXTERNAL) return externalData(tensor, type, place);
    const auto skipped = m_model.skipped.find(&tensor);
    if (skipped == m_model.skipped.end()) return TensorData{inlineBytes(tensor, type.dtype)};
    const std::string_view bytes = skipped->second;
    if (bytes.empty()) {
        warn(place, "large tensors that are saved as lists of integers, not as raw data, are left out",
             kSelectionUnaffected);
        return std::nullopt;
    }
    if (m_input.path.empty()) return TensorData{std::string(bytes)};
    return storedIn(m_input.path, bytes.data() - m_input.bytes.data(), bytes.size());
}

TensorData TensorReader::storedIn(const fs::path& file, std::uint64_t offset, std::uint64_t size) {
    const auto [stamp, isNew] = m_stamps.try_emplace(file);
    if (isNew) stamp->second = FileStamp::of(file);
    return {.file = file, .offset = offset, .size = size, .seal = std::make_shared<const DataSeal>(stamp->second)};
}

std::vector<fs::path> TensorReader::externalFiles() const {
    std::vector<fs::path> files;
    // One that we do not read still holds the model's weights.
    for (const auto& [location, file] : m_externalFiles) files.push_back(m_input.path.parent_path() / location);
    return files;
}

std::optional<TensorData> TensorReader::externalData(const onnx::TensorProto& tensor, const TensorType& type,
                                                     std::string_view place) {
    std::string location;
    std::int64_t offset = 0, size = bytesOf(type.dtype, type.shape).value_or(-1);
    for (const onnx::StringStringEntryProto& entry : tensor.external_data()) {
        if (entry.key() == "location") location = entry.value();
        if (entry.key() == "offset") offset = parseInteger(entry.value()).value_or(-1);
        if (entry.key() == "length") size = parseInteger(entry.value()).value_or(-1);
    }
    const auto [known, isNew] = m_externalFiles.try_emplace(location);
    if (isNew) known->second = findExternalFile(location, place);
    const fs::path& file = known->second;
    if (file.empty()) return std::nullopt;

    std::error_code error;
    const auto fileSize = static_cast<std::int64_t>(fs::file_size(file, error));
    if (error || offset < 0 || size < 0 || size > fileSize - offset) {
        warn(place, fmt::format("\"{}\" does not hold all the weights that the model places in it", location),
             kSelectionUnaffected);
        return std::nullopt;
    }
    if (!ops::followedCount(type.shape) || std::cmp_greater(size, kSmallTensorBytes)) {
        return storedIn(file, offset, size);
    }
    std::string bytes(size, '\0');
    if (!std::ifstream(file, std::ios::binary).seekg(offset).read(bytes.data(), size)) return std::nullopt;
    return TensorData{std::move(bytes)};
}

fs::path TensorReader::findExternalFile(const std::string& location, std::string_view place) {
    const auto refuse = [&] {
        warn(place, fmt::format("the weights in \"{}\" lie outside the model's folder, and are not read", location),
             kSelectionUnaffected);
        return fs::path();
    };
    const fs::path relative = fs::path(location).lexically_normal();
    if (relative.is_absolute() || (!relative.empty() && *relative.begin() == "..")) return refuse();

    std::error_code error;
    const fs::path folder = fs::absolute(m_input.path, error).parent_path(), file = folder / relative;
    if (m_input.path.empty() || location.find('\0') != std::string::npos || !fs::is_regular_file(file, error)) {
        warn(place, "some weights are kept in a separate file that is not beside the model",
             fmt::format("It is \"{}\". {}", cleanText(location), kSelectionUnaffected));
        return {};
    }
    // A download cache links the model and its weights into one other folder, which then is the model's too.
    const fs::path target = fs::canonical(file, error);
    const bool inside = liesIn(target, fs::canonical(folder, error)) ||
                        liesIn(target, fs::canonical(m_input.path, error).parent_path());
    return inside ? file : refuse();
}

Node TensorReader::constantOf(const onnx::AttributeProto& attribute, std::string_view place) {
    using Attribute = onnx::AttributeProto;
    switch (kindOf(attribute)) {
        case Attribute::TENSOR: return sourceOf(attribute.t(), NodeKind::Constant, place);
        case Attribute::SPARSE_TENSOR: return sourceOf(attribute.sparse_tensor(), NodeKind::Constant, place);
        case Attribute::FLOAT: return constant(DType::Float32, {}, packed(std::array{attribute.f()}));
        case Attribute::FLOATS: return constant(DType::Float32, {attribute.floats_size()}, packed(attribute.floats()));
        case Attribute::INT: return constant(DType::Int64, {}, packed(std::array{attribute.i()}));
        case Attribute::INTS: return constant(DType::Int64, {attribute.ints_size()}, packed(attribute.ints()));
        case Attribute::STRING: return constant(DType::String, {}, {});
        case Attribute::STRINGS: return constant(DType::String, {attribute.strings_size()}, {});
        default: return {.kind = NodeKind::Constant, .outputs = {TensorType()}};
    }
}

Json TensorReader::valueOf(const onnx::AttributeProto& attribute, std::string_view place) {
    using Attribute = onnx::AttributeProto;
    const auto tensorValue = [&](const auto& tensor) {
        return tensorJson(sourceOf(tensor, NodeKind::Constant, place));
    };
    // A compiled context or a tokenizer's vocabulary can take hundreds of megabytes, and decides nothing.
    constexpr std::size_t kLongestText = 4096;
    const auto text = [](const std::string& bytes) {
        return bytes.size() <= kLongestText ? cleanText(bytes) : fmt::format("({} bytes)", bytes.size());
    };
    switch (kindOf(attribute)) {
        case Attribute::FLOAT: return numberOf(attribute.f());
        case Attribute::INT: return attribute.i();
        case Attribute::STRING: return text(attribute.s());
        case Attribute::TENSOR: return tensorValue(attribute.t());
        case Attribute::SPARSE_TENSOR: return tensorValue(attribute.sparse_tensor());
        case Attribute::TYPE_PROTO: return nameOf(dtypeOf(attribute.tp()));
        case Attribute::FLOATS: return listOf(attribute.floats(), numberOf);
        case Attribute::INTS: return Json::arrayOf(attribute.ints());
        case Attribute::STRINGS: return listOf(attribute.strings(), text);
        case Attribute::TENSORS: return listOf(attribute.tensors(), tensorValue);
        default: return {};
    }
}

}  // namespace kernelscope::onnx_reader
