#include "engine/frameworks/paddle_3/reader/parameters.h"

#include <algorithm>
#include <cstring>

#include "engine/base/text.h"
#include "engine/graph/stored_data.h"
#include "engine/readers/protobuf_wire.h"

namespace kernelscope::paddle3 {
namespace {

/// The weights follow each other in the order of their names, which the file does not hold.
class ParameterFile {
public:
    explicit ParameterFile(Input input)
        : m_input(std::move(input)), m_seal(std::make_shared<const DataSeal>(FileStamp::of(m_input.path))) {}

    TensorData next(const Node& weight) {
        m_name = weight.valueNames.front();
        take(sizeof(std::uint32_t));  // the version
        for (auto levels = number<std::uint64_t>(); levels > 0; --levels) take(number<std::uint64_t>());
        take(sizeof(std::uint32_t));
        Shape shape;
        for (WireMessage fields(m_input.name, take(number<std::uint32_t>())); const auto field = fields.next();) {
            if (field->number == 2) field->appendIntegers(shape.dims);
        }
        const TensorType& type = weight.outputs.front();
        const std::optional<std::int64_t> size = bytesOf(type.dtype, type.shape);
        if (shape != type.shape || !size)
            fail(fmt::format("has the shape {} there and {} in the program", toText(shape), toText(type.shape)));
        const std::size_t offset = m_offset;
        return {.file = absolute(m_input.path), .offset = offset, .size = take(*size).size(), .seal = m_seal};
    }

private:
    [[noreturn]] void fail(std::string_view fault) const {
        throw Error({.file = m_input.name,
                     .place = fmt::format("byte {}", m_offset),
                     .cause = fmt::format("the weight {} {}", printable(m_name), fault),
                     .hint = "Copy or save both files again. The verdicts do not need the weights."});
    }

    std::string_view take(std::uint64_t size) {
        if (size > m_input.bytes.size() - m_offset) fail("is cut off");
        m_offset += size;
        return m_input.bytes.substr(m_offset - size, size);
    }

    template <typename Number>
    Number number() {
        Number value = 0;
        std::memcpy(&value, take(sizeof value).data(), sizeof value);
        return value;
    }

    Input m_input;
    std::shared_ptr<const DataSeal> m_seal;
    std::size_t m_offset = 0;
    std::string m_name;
};

}  // namespace

void attachParameters(const Input& program, Document& document) {
    const std::filesystem::path path = std::filesystem::path(program.path).replace_extension(".pdiparams");
    if (std::error_code missing; program.path.empty() || !is_regular_file(path, missing)) return;
    document.companions.push_back(path);
    Graph graph = document.graph;
    std::vector<NodeId> weights = graph.sources();
    std::erase_if(weights, [&graph](NodeId id) { return graph[id].kind != NodeKind::Weight; });
    std::ranges::sort(weights, {}, [&graph](NodeId id) { return std::string_view(graph[id].valueNames.front()); });
    try {
        ParameterFile file(Input::open(path));
        for (const NodeId id : weights) {
            Node weight = graph[id];
            weight.data = std::make_shared<const TensorData>(file.next(weight));
            graph.replace(id, std::move(weight));
        }
        document.graph = std::move(graph);
    } catch (const Error& error) {
        document.warnings.push_back(error.diagnostic());
    }
}

}  // namespace kernelscope::paddle3
