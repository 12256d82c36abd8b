#include "engine/frameworks/onnx/writer/messages.h"

#include <onnx/defs/schema.h>

#include "engine/base/text.h"
#include "engine/editing/casts.h"
#include "engine/frameworks/onnx/ops/types.h"
#include "engine/frameworks/onnx/reader/tensors.h"
#include "engine/run/reference/common.h"
#include "kernels/tensor/tensor.h"

namespace kernelscope::onnx_writer {
namespace {

using Attribute = onnx::AttributeProto;

Attribute::AttributeType kindInSchema(const Node& node, const std::string& name) {
    const onnx::OpSchema* schema = onnx::OpSchemaRegistry::Schema(node.op.str(), node.domain.str());
    if (!schema || !schema->attributes().contains(name)) return Attribute::UNDEFINED;
    return schema->attributes().at(name).type;
}

Attribute::AttributeType kindOfValue(const Json& value) {
    const auto isFraction = [](const Json& number) { return number.dump().find_first_of(".e") != std::string::npos; };
    if (value.isObject()) return Attribute::TENSOR;
    if (value.isString()) return Attribute::STRING;
    if (!value.isArray()) return !value.asBool() && isFraction(value) ? Attribute::FLOAT : Attribute::INT;
    if (std::ranges::any_of(value.items(), &Json::isString)) return Attribute::STRINGS;
    return std::ranges::any_of(value.items(), isFraction) ? Attribute::FLOATS : Attribute::INTS;
}

/// A dtype may be given by its name, and a flag as true or false.
std::optional<std::int64_t> integerOf(const Json& value) {
    if (value.asBool()) return value.isTrue() ? 1 : 0;
    if (!value.isString()) return value.asInt();
    const int code = onnxCodeOf(dtypeOfOnnxAttribute(value));
    return code == 0 ? std::nullopt : std::optional<std::int64_t>(code);
}

bool setTensor(onnx::TensorProto& tensor, const Json& value) {
    const DType dtype = dtypeOfOnnxAttribute(value["dtype"]);
    const Shape shape(value["shape"].asInts().value_or(std::vector<std::int64_t>()));
    const Json::Array& items = value["values"].items();
    if (!Tensor::canHold(dtype) || shape.elements() != std::ssize(items)) return false;
    std::vector<double> numbers;
    for (const Json& item : items) numbers.push_back(reference::numberOf(item).value_or(0));
    const auto integers = dtype == DType::Int64 ? value["values"].asInts() : std::nullopt;
    const Tensor elements =
        integers ? Tensor::fromIntegers(shape, *integers) : Tensor::fromNumbers(dtype, shape, numbers);
    tensor.set_data_type(onnxCodeOf(dtype));
    tensor.mutable_dims()->Add(shape.dims.begin(), shape.dims.end());
    tensor.set_raw_data(elements.data<char>(), elements.byteCount());
    return true;
}

bool setValue(Attribute& attribute, const Json& value) {
    const Json::Array items = value.isArray() ? value.items() : Json::Array{value};
    const auto isNumber = [](const Json& item) { return item.asNumber().has_value(); };
    const auto isInteger = [](const Json& item) { return integerOf(item).has_value(); };
    switch (attribute.type()) {
        case Attribute::INT: attribute.set_i(integerOf(value).value_or(0)); return isInteger(value);
        case Attribute::FLOAT: attribute.set_f(value.asNumber().value_or(0)); return isNumber(value);
        case Attribute::STRING:
            attribute.set_s(std::string(value.text()));
            // The reader keeps only the size of a long text.
            return value.isString() && !(value.text().starts_with('(') && value.text().ends_with(" bytes)"));
        case Attribute::TENSOR: return setTensor(*attribute.mutable_t(), value);
        case Attribute::INTS:
            for (const Json& item : items) attribute.add_ints(integerOf(item).value_or(0));
            return std::ranges::all_of(items, isInteger);
        case Attribute::FLOATS:
            for (const Json& item : items) attribute.add_floats(item.asNumber().value_or(0));
            return std::ranges::all_of(items, isNumber);
        case Attribute::STRINGS:
            for (const Json& item : items) attribute.add_strings(std::string(item.text()));
            return std::ranges::all_of(items, &Json::isString);
        default: return false;
    }
}

}  // namespace

onnx::TypeProto typeMessage(const TensorType& type) {
    onnx::TypeProto message;
    if (const DType inSequence = elementOf("seq", type.dtype); inSequence != DType::Unknown) {
        *message.mutable_sequence_type()->mutable_elem_type() = typeMessage({inSequence});
    } else if (const DType held = elementOf("optional", type.dtype); held != DType::Unknown) {
        *message.mutable_optional_type()->mutable_elem_type() = typeMessage({held});
    } else if (const int code = onnxCodeOf(type.dtype); code != 0) {
        onnx::TypeProto::Tensor& tensor = *message.mutable_tensor_type();
        tensor.set_elem_type(code);
        if (type.shape.ranked) tensor.mutable_shape();
        for (const Dim size : type.shape.dims) {
            onnx::TensorShapeProto::Dimension& dim = *tensor.mutable_shape()->add_dim();
            if (isKnown(size)) dim.set_dim_value(size);
            if (!isKnown(size) && !nameOfDim(size).empty()) dim.set_dim_param(std::string(nameOfDim(size)));
        }
    }
    return message;
}

onnx::TensorProto tensorMessage(const Node& source, const onnx::TensorProto* before, TensorStore& store) {
    const TensorType& type = source.outputs.front();
    if (!type.shape.isStatic() || onnxCodeOf(type.dtype) == 0 || bitsOf(type.dtype) == 0) {
        throw Error({.place = "source " + printable(source.name),
                     .cause = fmt::format("a model cannot store a tensor of {} {}", type.dtype, toText(type.shape))});
    }
    onnx::TensorProto tensor;
    tensor.set_data_type(onnxCodeOf(type.dtype));
    tensor.mutable_dims()->Add(type.shape.dims.begin(), type.shape.dims.end());
    if (before && before->has_name()) tensor.set_name(before->name());
    if (before && before->has_doc_string()) tensor.set_doc_string(before->doc_string());
    if (source.data && source.data->file.empty()) {
        tensor.set_raw_data(source.data->bytes);
        return tensor;
    }
    TensorStore::Entry entry{type, source.data};
    // Without its elements, the old place would hold another dtype.
    if (const TensorStore::Entry* old = before && source.data ? store.find(*before) : nullptr)
        entry.references = old->references;
    store.keep(tensor, std::move(entry));
    return tensor;
}

onnx::TensorProto retypedTensor(const onnx::TensorProto& tensor, DType to, TensorStore& store) {
    const TensorStore::Entry* stored = store.find(tensor);
    const DType from = dtypeOfOnnxCode(tensor.data_type());
    const Shape shape(std::vector<Dim>(tensor.dims().begin(), tensor.dims().end()));
    Node source{.kind = NodeKind::Weight, .name = tensor.name(), .outputs = {{from, shape}}};
    source.data =
        stored ? stored->data : std::make_shared<const TensorData>(TensorData{onnx_reader::inlineBytes(tensor, from)});
    source.data = convertedData(source, {to, shape});
    source.outputs[0].dtype = to;
    return tensorMessage(source, &tensor, store);
}

onnx::AttributeProto attributeMessage(const Node& node, const JsonMember& attribute, const Attribute* before) {
    Attribute::AttributeType kind = before ? before->type() : Attribute::UNDEFINED;
    if (kind == Attribute::UNDEFINED) kind = kindInSchema(node, attribute.key);
    Attribute message;
    message.set_name(attribute.key);
    message.set_type(kind == Attribute::UNDEFINED ? kindOfValue(attribute.value) : kind);
    if (setValue(message, attribute.value)) return message;
    throw Error({.place = "node " + printable(node.name),
                 .cause = fmt::format("its attribute \"{}\" cannot be written as ONNX's {}", printable(attribute.key),
                                      Attribute::AttributeType_Name(message.type()))});
}

}  // namespace kernelscope::onnx_writer
