#include "engine/frameworks/onnx/reader/parsed_model.h"

#include <google/protobuf/io/coded_stream.h>

#include "engine/base/limits.h"
#include "engine/base/mapped_pages.h"
#include "engine/base/text.h"
#include "engine/readers/protobuf_wire.h"

namespace kernelscope::onnx_reader {
namespace {

using google::protobuf::io::CodedInputStream;

CodedInputStream streamOf(std::string_view bytes) {
    return CodedInputStream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                            static_cast<int>(std::min<std::size_t>(bytes.size(), INT32_MAX)));
}

/// Hands small messages to protobuf whole, and walks large ones itself to step over the weights in them.
class Parser {
public:
    Parser(const Input& input, Progress& progress) : m_input(input), m_progress(progress) {}

    ParsedModel parse() && {
        parseInto(*m_model.proto, m_input.bytes);
        return std::move(m_model);
    }

private:
    template <typename Message>
    void parseInto(Message& message, std::string_view bytes) {
        // A level of subgraphs is a graph, a node and an attribute.
        if (++m_depth > 3 * limits::kNesting) fail(bytes, fmt::format("graphs nest deeper than {}", limits::kNesting));
        while (!bytes.empty()) {
            const WireHeader field = firstField(bytes);
            if (!field.complete()) failAt(field, bytes);
            if (field.type != WireType::Bytes || !takeApart(message, field)) merge(message, field.whole);
            bytes.remove_prefix(field.whole.size());
            releaseWhatWasRead(offsetOf(bytes));
        }
        --m_depth;
    }

    void releaseWhatWasRead(std::size_t offset) {
        constexpr std::size_t kReleaseStep = std::size_t{16} << 20U;
        if (offset - m_released < kReleaseStep) return;
        m_released = offset;
        releasePagesBefore(m_input, offset);
    }

    template <typename Message>
    bool parseChild(Message* child, const WireHeader& field) {
        if (field.payload.size() > kSmallTensorBytes) {
            parseInto(*child, field.payload);
            if constexpr (std::is_same_v<Message, onnx::TensorProto>) m_model.messages[child] = field.payload;
        } else {
            merge(*child, field.payload);
        }
        return true;
    }

    template <typename Owner>
    bool parseNode(Owner& owner, const WireHeader& field) {
        m_progress.step("Reading the model", offsetOf(field.whole), m_input.bytes.size());
        if (++m_nodes > limits::kNodes)
            fail(field.whole, fmt::format("more nodes than the limit of {}", limits::kNodes));
        return parseChild(owner.add_node(), field);
    }

    // Each gives false for a field that cannot hold a tensor.
    bool takeApart(onnx::ModelProto& model, const WireHeader& field) {
        switch (field.number) {
            case onnx::ModelProto::kGraphFieldNumber: return parseChild(model.mutable_graph(), field);
            case onnx::ModelProto::kFunctionsFieldNumber: return parseChild(model.add_functions(), field);
            default: return field.number == onnx::ModelProto::kTrainingInfoFieldNumber;
        }
    }

    bool takeApart(onnx::FunctionProto& function, const WireHeader& field) {
        return field.number == onnx::FunctionProto::kNodeFieldNumber && parseNode(function, field);
    }

    bool takeApart(onnx::GraphProto& graph, const WireHeader& field) {
        switch (field.number) {
            case onnx::GraphProto::kNodeFieldNumber: return parseNode(graph, field);
            case onnx::GraphProto::kInitializerFieldNumber: return parseChild(graph.add_initializer(), field);
            case onnx::GraphProto::kSparseInitializerFieldNumber:
                return parseChild(graph.add_sparse_initializer(), field);
            default: return false;
        }
    }

    bool takeApart(onnx::NodeProto& node, const WireHeader& field) {
        return field.number == onnx::NodeProto::kAttributeFieldNumber && parseChild(node.add_attribute(), field);
    }

    bool takeApart(onnx::AttributeProto& attribute, const WireHeader& field) {
        switch (field.number) {
            case onnx::AttributeProto::kTFieldNumber: return parseChild(attribute.mutable_t(), field);
            case onnx::AttributeProto::kGFieldNumber: return parseChild(attribute.mutable_g(), field);
            case onnx::AttributeProto::kTensorsFieldNumber: return parseChild(attribute.add_tensors(), field);
            case onnx::AttributeProto::kGraphsFieldNumber: return parseChild(attribute.add_graphs(), field);
            case onnx::AttributeProto::kSparseTensorFieldNumber:
                return parseChild(attribute.mutable_sparse_tensor(), field);
            default: return false;
        }
    }

    bool takeApart(onnx::SparseTensorProto& sparse, const WireHeader& field) {
        if (field.number == onnx::SparseTensorProto::kValuesFieldNumber)
            return parseChild(sparse.mutable_values(), field);
        return field.number == onnx::SparseTensorProto::kIndicesFieldNumber &&
               parseChild(sparse.mutable_indices(), field);
    }

    bool takeApart(onnx::TensorProto& tensor, const WireHeader& field) {
        if (field.number == onnx::TensorProto::kStringDataFieldNumber) return true;
        if (field.payload.size() <= kSmallTensorBytes) return false;
        switch (field.number) {
            case onnx::TensorProto::kRawDataFieldNumber:
            case onnx::TensorProto::kFloatDataFieldNumber:
            case onnx::TensorProto::kDoubleDataFieldNumber: m_model.skipped[&tensor] = field.payload; return true;
            case onnx::TensorProto::kInt32DataFieldNumber:
            case onnx::TensorProto::kInt64DataFieldNumber:
            case onnx::TensorProto::kUint64DataFieldNumber: return skipVarints(tensor, field.payload.size());
            default: return false;
        }
    }

    /// Varints cannot be run from where they lie, so they are decoded now, up to a budget.
    bool skipVarints(const onnx::TensorProto& tensor, std::size_t size) {
        if (size <= m_varintBudget) {
            m_varintBudget -= size;
            return false;
        }
        m_model.skipped[&tensor] = {};
        return true;
    }

    void merge(google::protobuf::MessageLite& message, std::string_view bytes) const {
        CodedInputStream stream = streamOf(bytes);
        if (!message.MergePartialFromCodedStream(&stream) || !stream.ConsumedEntireMessage()) {
            fail(bytes, fmt::format("the model is damaged: this is no valid {}", message.GetTypeName()), kSaveAgain);
        }
    }

    [[noreturn]] void failAt(const WireHeader& field, std::string_view bytes) const {
        if (m_depth > 1 || field.number == 0)
            fail(bytes, "the model is damaged: no valid field starts here", kSaveAgain);
        const std::string claim =
            field.type != WireType::Bytes || field.value == 0
                ? ""
                : fmt::format(": this part should have {} bytes, but {} are left", field.value, bytes.size());
        fail(bytes, "the model is cut off" + claim, "Download or copy it again.");
    }

    [[noreturn]] void fail(std::string_view at, std::string cause, std::string_view hint = {}) const {
        throw Error({.file = m_input.name,
                     .place = fmt::format("byte {}", offsetOf(at)),
                     .cause = std::move(cause),
                     .hint = std::string(hint)});
    }

    std::size_t offsetOf(std::string_view part) const { return part.data() - m_input.bytes.data(); }

    static constexpr std::string_view kSaveAgain =
        "Export it again. A copy made as text, which changes line ends, damages a model too.";

    const Input& m_input;
    Progress& m_progress;
    ParsedModel m_model;
    std::size_t m_depth = 0, m_nodes = 0, m_released = 0, m_varintBudget = std::size_t{8} << 20U;
};

}  // namespace

bool looksLikeModel(std::string_view bytes, bool namedOnnx) {
    using Model = onnx::ModelProto;
    constexpr std::uint64_t kPlausibleIrVersions = 100;
    constexpr int kFieldsToTry = 1000;
    bool hasVersion = false, hasGraph = false, hasOpset = false;
    for (int count = 0; count < kFieldsToTry && !bytes.empty(); ++count) {
        const WireHeader field = firstField(bytes);
        const bool isNumber =
            field.number == Model::kIrVersionFieldNumber || field.number == Model::kModelVersionFieldNumber;
        if (field.number == 0 || field.type != (isNumber ? WireType::Varint : WireType::Bytes)) break;
        hasVersion |= field.number == Model::kIrVersionFieldNumber && field.value < kPlausibleIrVersions;
        hasGraph |= field.number == Model::kGraphFieldNumber;
        hasOpset |= field.number == Model::kOpsetImportFieldNumber && field.complete();
        if (hasGraph && (hasVersion || hasOpset)) return true;
        if (!field.complete()) return hasVersion && namedOnnx;
        bytes.remove_prefix(field.whole.size());
    }
    return bytes.empty() && hasVersion && namedOnnx;
}

ParsedModel parseModel(const Input& input, Progress& progress) {
    if (input.bytes.size() >= limits::kModelFileBytes) {
        throw Error({.file = input.name,
                     .cause = fmt::format("larger than the limit of {} GiB on a model", limits::kModelFileBytes >> 30U),
                     .hint = "Save it with external data, which has no limit."});
    }
    return Parser(input, progress).parse();
}

std::vector<std::string_view> newerFields(const google::protobuf::UnknownFieldSet& fields, int number) {
    std::vector<std::string_view> values;
    for (int index = 0; index < fields.field_count(); ++index) {
        const google::protobuf::UnknownField& field = fields.field(index);
        if (field.number() == number && field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED) {
            values.emplace_back(field.length_delimited());
        }
    }
    return values;
}

std::string cleanText(std::string_view bytes) { return validUtf8(bytes); }

}  // namespace kernelscope::onnx_reader
