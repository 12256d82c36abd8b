#include "app/gui/editor/typed_values.h"

#include "app/gui/widgets/dialogs.h"
#include "app/gui/widgets/labels.h"
#include "engine/base/json_parser.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"

namespace kernelscope {

DType typedDType(const QString& text) {
    const std::string name = text.trimmed().toStdString();
    if (const auto dtype = parseDType(name)) return *dtype;
    throw Error({.cause = fmt::format("\"{}\" is no dtype", name), .hint = didYouMean(name, dtypeNames())});
}

Shape typedShape(const QString& text) {
    QString list = text;
    for (const char separator : {'[', ']', '(', ')', ','}) list.replace(separator, ' ');
    if (list.trimmed() == "...") return Shape::unranked();
    Shape shape;
    for (const QString& part : list.split(' ', Qt::SkipEmptyParts)) {
        const std::string word = part.toStdString();
        if (const auto size = word == "?" ? kUnknownDim : parseInteger(word); size && *size >= kUnknownDim) {
            shape.dims.push_back(*size);
        } else if (part.front().isLetter() || part.front() == '_') {
            shape.dims.push_back(namedDim(word));
        } else {
            throw Error({.cause = fmt::format("\"{}\" is no dimension", word),
                         .hint = "Write sizes, names or ?, such as 1, 3, batch."});
        }
    }
    if (shape.rank() > limits::kRank)
        throw Error({.cause = fmt::format("a shape has at most {} dimensions", limits::kRank)});
    return shape;
}

std::optional<Port> typedPort(const QString& text) {
    if (text.trimmed().isEmpty()) return std::nullopt;
    typedDType(text.section(':', 0, 0));
    return parsePort(text.trimmed().toStdString());
}

Json typedJson(const QString& text) {
    const QString value = text.trimmed();
    if (value.isEmpty()) return {};
    if (value.front().isLetter() && value != "true" && value != "false" && value != "null") return value.toStdString();
    return parseJson(value.toStdString(), {});
}

Value typedReference(const Graph& graph, const QString& text) {
    const std::string name = text.toStdString();
    if (trimmed(name).empty()) return {};
    if (const NodeId node = graph.find(name); node != NodeId::None) return {node};
    const std::size_t colon = name.rfind(':');
    const auto output =
        colon == std::string::npos ? std::nullopt : parseInteger(std::string_view(name).substr(colon + 1));
    const NodeId node = output ? graph.find(std::string_view(name).substr(0, colon)) : NodeId::None;
    if (node == NodeId::None) throw Error({.cause = fmt::format("no node is named \"{}\"", name)});
    if (*output < 0 || *output >= std::ssize(graph[node].outputs))
        throw Error(
            {.cause = fmt::format("{} has {}", graph[node].name, counted(graph[node].outputs.size(), "output"))});
    return {node, static_cast<std::uint32_t>(*output)};
}

void askForDType(QWidget& parent, const QString& title, std::function<void(DType)> chosen) {
    std::vector<PickerItem> items;
    for (const std::string_view name : dtypeNames()) items.push_back({toQString(name), {}});
    askToPick(parent, title, items, [items, chosen = std::move(chosen)](std::size_t index, const QString&) {
        chosen(typedDType(items[index].name));
    });
}

}  // namespace kernelscope
