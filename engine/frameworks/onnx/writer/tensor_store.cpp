#include "engine/frameworks/onnx/writer/tensor_store.h"

#include "engine/base/text.h"
#include "engine/graph/stored_data.h"
#include "kernels/cast/cast.h"

namespace kernelscope::onnx_writer {
namespace {

using Visit = std::function<void(onnx::TensorProto&, TensorRole)>;

constexpr std::string_view kMark = "kernelscope";

void visitGraph(onnx::GraphProto& graph, const Visit& visit);

void visitSparse(onnx::SparseTensorProto& sparse, const Visit& visit) {
    visit(*sparse.mutable_values(), TensorRole::Other);
    visit(*sparse.mutable_indices(), TensorRole::Other);
}

void visitNode(onnx::NodeProto& node, const Visit& visit) {
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
        const TensorRole role = node.op_type() == "Constant" ? TensorRole::Weight : TensorRole::Other;
        if (attribute.has_t()) visit(*attribute.mutable_t(), role);
        if (attribute.has_sparse_tensor()) visitSparse(*attribute.mutable_sparse_tensor(), visit);
        if (attribute.has_g()) visitGraph(*attribute.mutable_g(), visit);
        for (onnx::TensorProto& tensor : *attribute.mutable_tensors()) visit(tensor, TensorRole::Other);
        for (onnx::SparseTensorProto& sparse : *attribute.mutable_sparse_tensors()) visitSparse(sparse, visit);
        for (onnx::GraphProto& graph : *attribute.mutable_graphs()) visitGraph(graph, visit);
    }
}

void visitGraph(onnx::GraphProto& graph, const Visit& visit) {
    for (onnx::TensorProto& tensor : *graph.mutable_initializer()) visit(tensor, TensorRole::Weight);
    for (onnx::SparseTensorProto& sparse : *graph.mutable_sparse_initializer()) visitSparse(sparse, visit);
    for (onnx::NodeProto& node : *graph.mutable_node()) visitNode(node, visit);
}

}  // namespace

std::uint64_t TensorStore::Entry::size() const {
    if (data && data->storedAs == DType::Unknown) return data->file.empty() ? data->bytes.size() : data->size;
    return (type.shape.elements().value_or(0) * bitsOf(type.dtype) + 7) / 8;
}

bool TensorStore::Entry::mayBeAShape() const {
    constexpr std::uint64_t kLargestIndices = std::uint64_t{64} << 10U;
    return size() <= (type.dtype == DType::Int64 ? kLargestIndices : onnx_reader::kSmallTensorBytes);
}

void TensorStore::Entry::forEachBlock(const std::string& name,
                                      const std::function<void(std::string_view)>& visit) const {
    if (!data) return visit(std::string(size(), '\0'));
    if (data->file.empty()) return visit(data->bytes);
    streamStoredData(*data, printable(name), [&](std::string_view block) {
        if (data->storedAs == DType::Unknown) return visit(block);
        const Shape shape{static_cast<Dim>(block.size() / (bitsOf(data->storedAs) / 8))};
        const Tensor converted =
            kernels::cast(Tensor::fromBytes(data->storedAs, shape, block.data(), block.size()), type.dtype);
        visit({converted.data<char>(), static_cast<std::size_t>(converted.byteCount())});
    });
}

std::string TensorStore::Entry::elements(const std::string& name) const {
    std::string bytes;
    forEachBlock(name, [&bytes](std::string_view block) { bytes += block; });
    return bytes;
}

void TensorStore::keep(onnx::TensorProto& tensor, Entry entry) {
    tensor.clear_external_data();
    tensor.set_data_location(onnx::TensorProto::EXTERNAL);
    onnx::StringStringEntryProto& mark = *tensor.add_external_data();
    mark.set_key(std::string(kMark));
    mark.set_value(std::to_string(m_entries.size()));
    m_entries.push_back(std::move(entry));
}

const TensorStore::Entry* TensorStore::find(const onnx::TensorProto& tensor) const {
    if (tensor.data_location() != onnx::TensorProto::EXTERNAL) return nullptr;
    return &m_entries.at(parseInteger(tensor.external_data(0).value()).value());
}

void setElements(onnx::TensorProto& tensor, std::string bytes) {
    tensor.set_raw_data(std::move(bytes));
    tensor.clear_external_data();
    tensor.clear_data_location();
}

void pointAt(onnx::TensorProto& tensor, const std::string& location, std::uint64_t offset, std::uint64_t size) {
    tensor.clear_external_data();
    for (const auto& [key, value] :
         {std::pair{"location", location}, {"offset", std::to_string(offset)}, {"length", std::to_string(size)}}) {
        onnx::StringStringEntryProto& entry = *tensor.add_external_data();
        entry.set_key(key);
        entry.set_value(value);
    }
}

void forEachTensor(onnx::ModelProto& model, const Visit& visit) {
    visitGraph(*model.mutable_graph(), visit);
    for (onnx::FunctionProto& function : *model.mutable_functions()) {
        for (onnx::NodeProto& node : *function.mutable_node()) visitNode(node, visit);
    }
}

}  // namespace kernelscope::onnx_writer
