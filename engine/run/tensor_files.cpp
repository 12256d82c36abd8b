#include "engine/run/tensor_files.h"

#include <algorithm>
#include <ostream>

#include "engine/base/limits.h"
#include "engine/base/mapped_pages.h"
#include "engine/base/text.h"
#include "engine/base/zip_archive.h"
#include "engine/framework.h"
#include "kernels/cast/cast.h"
#include "kernels/movement/movement.h"
#include "kernels/reduce/reduce.h"

namespace kernelscope {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::string_view kNpyEnding = ".npy";
constexpr std::array<std::pair<std::string_view, DType>, 14> kNpyTypes{{
    {"b1", DType::Bool},
    {"i1", DType::Int8},
    {"i2", DType::Int16},
    {"i4", DType::Int32},
    {"i8", DType::Int64},
    {"u1", DType::UInt8},
    {"u2", DType::UInt16},
    {"u4", DType::UInt32},
    {"u8", DType::UInt64},
    {"f2", DType::Float16},
    {"f4", DType::Float32},
    {"f8", DType::Float64},
    {"c8", DType::Complex64},
    {"c16", DType::Complex128},
}};

[[noreturn]] void refuse(const Input& input, std::string place, std::string cause, std::string hint = {}) {
    throw Error({.file = input.name, .place = std::move(place), .cause = std::move(cause), .hint = std::move(hint)});
}

/// What follows a key in the header, which is a Python dictionary.
std::string_view headerValue(const Input& input, std::string_view header, std::string_view key) {
    const std::size_t colon = header.find(':', header.find(key));
    if (colon == std::string_view::npos) refuse(input, "header", fmt::format("the key {} is missing", key));
    return trimmed(header.substr(colon + 1));
}

Shape npyShape(const Input& input, std::string_view text) {
    const std::size_t close = text.find(')');
    if (!text.starts_with('(') || close == std::string_view::npos) refuse(input, "header", "the shape is no tuple");
    Shape shape;
    for (std::string_view item : split(text.substr(1, close - 1), ',')) {
        item = trimmed(item);
        if (item.ends_with('L')) item.remove_suffix(1);  // Python 2
        if (item.empty()) continue;
        const auto dim = parseInteger(item);
        if (!dim || *dim < 0 || shape.rank() == limits::kRank)
            refuse(input, "header", "the shape is no short list of sizes");
        shape.dims.push_back(*dim);
    }
    return shape;
}

Tensor readNpy(const Input& input) {
    const std::string_view bytes = input.bytes;
    const std::size_t headerStart = bytes.size() > 6 && bytes[6] == 1 ? 10 : 12;
    std::size_t headerSize = 0;
    for (std::size_t at = std::min(headerStart, bytes.size()); at-- > 8;) {
        headerSize = headerSize << 8U | static_cast<unsigned char>(bytes[at]);
    }
    if (bytes.size() < headerStart + headerSize) refuse(input, "header", "the file is cut off");
    const std::string_view header = bytes.substr(headerStart, headerSize);

    std::string_view code = headerValue(input, header, "descr");
    code = code.substr(0, code.find_first_of("'\"", 1));
    const auto* type = std::ranges::find(kNpyTypes, code.substr(std::min<std::size_t>(2, code.size())),
                                         &std::pair<std::string_view, DType>::first);
    if (type == kNpyTypes.end())
        refuse(input, "header", "the dtype is no number or bool", "Save a plain numeric array.");
    Shape shape = npyShape(input, headerValue(input, header, "shape"));
    const bool columnMajor = headerValue(input, header, "fortran_order").starts_with("True");
    if (columnMajor) std::ranges::reverse(shape.dims);

    const std::string_view elements = bytes.substr(headerStart + headerSize);
    Tensor tensor = Tensor::fromBytes(type->second, shape, elements.data(), elements.size());
    const std::int64_t width = tensor.elementBytes() / (isComplex(tensor.dtype()) ? 2 : 1);
    for (std::int64_t at = 0; code[1] == '>' && at < tensor.byteCount(); at += width) {
        std::reverse(tensor.mutableData() + at, tensor.mutableData() + at + width);
    }
    kernels::Integers order = kernels::allAxes(tensor);
    if (columnMajor) std::ranges::reverse(order);
    return kernels::transpose(tensor, order);
}

Tensor readFrameworkTensor(const Input& input) {
    std::vector<std::string> titles;
    for (const TensorFormat& format : fromAllFrameworks(&Framework::tensorFormats)) {
        if (Tensor tensor = format.read(input)) return tensor;
        titles.emplace_back(format.title);
    }
    refuse(input, {}, fmt::format("this is neither a .npy array nor {}", listed(titles, "nor")));
}

}  // namespace

std::vector<std::string> arrayNamesIn(const Input& input) {
    if (!ZipArchive::recognises(input)) return {};
    std::vector<std::string> arrays;
    for (const std::string& name : ZipArchive(input).names()) {
        if (name.ends_with(kNpyEnding)) arrays.push_back(name.substr(0, name.size() - kNpyEnding.size()));
    }
    if (arrays.empty()) refuse(input, {}, "this archive holds no NumPy array", "Save the arrays with numpy.savez.");
    return arrays;
}

Tensor readTensorNamed(const Input& input, std::string_view name) {
    const std::vector<std::string> arrays = arrayNamesIn(input);
    if (arrays.empty()) return readTensorFile(input);
    const auto found = arrays.size() == 1 ? arrays.begin() : std::ranges::find(arrays, name);
    if (found == arrays.end()) {
        refuse(input, {}, printable(fmt::format("it holds {}, but no array called \"{}\"", listed(arrays), name)),
               "Name each array after its input: numpy.savez(file, NAME=array).");
    }
    // The bytes are held twice: unpacked, and as a tensor.
    const auto room = std::min<std::uint64_t>(limits::kTensorBytes, availableMemory() / 2);
    const Input array = ZipArchive(input).read(*found + std::string(kNpyEnding), room);
    if (!array.bytes.starts_with(kNpyMagic)) refuse(array, {}, "this is no NumPy array");
    return readTensorFile(array);
}

Tensor readTensorFile(const Input& input) {
    if (ZipArchive::recognises(input)) return readTensorNamed(input, {});
    try {
        Tensor tensor = input.bytes.starts_with(kNpyMagic) ? readNpy(input) : readFrameworkTensor(input);
        refuseIfAnInputShrank();
        return tensor;
    } catch (const KernelError& error) {
        refuse(input, "data", error.what());
    }
}

void writeNpy(const std::filesystem::path& path, const Tensor& tensor) {
    const Tensor saved = tensor.dtype() == DType::BFloat16 ? kernels::cast(tensor, DType::Float32) : tensor;
    std::string dims;
    for (const Dim dim : saved.shape().dims) dims += fmt::format("{}, ", dim);
    std::string header = fmt::format(
        "{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}", saved.elementBytes() == 1 ? '|' : '<',
        std::ranges::find(kNpyTypes, saved.dtype(), &std::pair<std::string_view, DType>::second)->first, dims);
    // The elements start on a multiple of 64 bytes.
    header.resize((header.size() + 11 + 63) / 64 * 64 - 11, ' ');
    header += '\n';
    writeFileAtomically(path, [&](std::ostream& out) {
        out << kNpyMagic << '\1' << '\0' << static_cast<char>(header.size() & 0xFFU)
            << static_cast<char>(header.size() >> 8U) << header;
        out.write(saved.data<char>(), saved.byteCount());
    });
}

}  // namespace kernelscope
