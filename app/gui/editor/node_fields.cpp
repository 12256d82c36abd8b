#include "app/gui/editor/node_fields.h"

#include "app/gui/editor/typed_values.h"
#include "app/gui/widgets/labels.h"
#include "engine/analysis/fixes/proposal.h"
#include "engine/analysis/plausibility.h"
#include "engine/base/text.h"
#include "engine/ops/dialect.h"

namespace kernelscope {
namespace {

constexpr qsizetype kMostCompletions = 20;
/// Of each list in the form. The JSON view has the rest.
constexpr std::size_t kMostFields = 24;

using Fields = std::vector<NodeField>;
using Snapshot = std::shared_ptr<const Analysis>;

template <typename Items, typename Name>
void addCompletions(QStringList& found, const Items& items, const QString& typed, Name name) {
    const std::string wanted = typed.trimmed().toStdString();
    const auto alike = [](unsigned char left, unsigned char right) {
        return std::tolower(left) == std::tolower(right);
    };
    for (const auto& item : items) {
        if (found.size() >= kMostCompletions) return;
        const std::string_view text = name(item);
        if (!std::ranges::search(text, wanted, alike).empty()) found << toQString(text);
    }
}

auto completing(std::vector<std::string_view> words) {
    return [words = std::move(words)](const QString& typed) {
        QStringList found;
        addCompletions(found, words, typed, std::identity());
        return found;
    };
}

NodeField referenceField(const Snapshot& analysis, const QString& label, Use use, Value value) {
    return {label, toQString(analysis->graph.referenceTo(value)), "a node's name",
            [analysis, use](const QString& text, const FieldTexts&) {
                return edit::Connect{use, typedReference(analysis->graph, text)};
            },
            [analysis](const QString& typed) {
                const Graph& graph = analysis->graph;
                QStringList found;
                for (const auto* ids : {&graph.sources(), &graph.ops()})
                    addCompletions(found, *ids, typed, [&](NodeId id) { return std::string_view(graph[id].name); });
                return found;
            }};
}

/// One for each value, and an empty one that appends.
void addReferences(Fields& fields, const Snapshot& analysis, const QString& label, NodeId reader,
                   const std::vector<Value>& values) {
    for (std::uint32_t index = 0; index <= values.size() && index < kMostFields; ++index) {
        fields.push_back(referenceField(analysis, label.arg(index), {reader, index},
                                        index < values.size() ? values[index] : Value{}));
    }
}

void addType(Fields& fields, const Snapshot& analysis, const QString& dtypeLabel, const QString& shapeLabel,
             Value value, const TensorType& type) {
    const auto setType = [=](const QString&, const FieldTexts& form) {
        const TensorType typed{typedDType(form[dtypeLabel]), typedShape(form[shapeLabel])};
        if (typed.shape != type.shape) refuseImpossibleShape(*analysis, value, typed.shape);
        return edit::SetType{value, typed};
    };
    fields.push_back({dtypeLabel, toQString(nameOf(type.dtype)), {}, setType, completing(dtypeNames())});
    fields.push_back({shapeLabel, toQString(toText(type.shape)), "a scalar", setType});
}

void addSourceFields(Fields& fields, const Snapshot& analysis, NodeId id) {
    const Node& source = analysis->document->graph[id];
    fields.push_back({"Kind",
                      toQString(nameOf(source.kind)),
                      {},
                      [id](const QString& text, const FieldTexts&) {
                          const auto kind = parseSourceKind(text.trimmed().toStdString());
                          if (!kind) throw Error({.cause = "a source is an input, a weight, a constant or a scalar"});
                          return edit::SetKind{id, *kind};
                      },
                      completing({"input", "weight", "constant", "scalar"})});
    addType(fields, analysis, "Dtype", "Shape", {id}, source.outputs.front());
    fields.push_back({"On the device", source.device ? toQString(toText(*source.device)) : QString(),
                      "not placed; or such as float16:NC1HWC0", [analysis, id](const QString& text, const FieldTexts&) {
                          const std::optional<Port> port = typedPort(text);
                          if (port) refuseImpossibleFormat(*analysis, *port, analysis->graph.typeOf({id}).shape);
                          return edit::SetDevice{id, port};
                      }});
}

edit::SetAttribute typedAttribute(NodeId id, const QString& text) {
    const QString key = text.section('=', 0, 0).trimmed();
    const Json value = typedJson(text.section('=', 1));
    if (key.isEmpty() || value.isNull()) throw Error({.cause = "write a name, =, and a value"});
    return {id, key.toStdString(), value};
}

void addAttributes(Fields& fields, const Node& op, NodeId id) {
    const Json::Object& attributes = op.attributes.members();
    for (const JsonMember& attribute : std::span(attributes).first(std::min(attributes.size(), kMostFields))) {
        fields.push_back({lineOf(attribute.key) + " =", toQString(attribute.value.dump()), "empty removes it",
                          [id, key = attribute.key](const QString& text, const FieldTexts&) {
                              return edit::SetAttribute{id, key, typedJson(text)};
                          }});
    }
    fields.push_back({"New attribute", {}, "axis = [1]", [id](const QString& text, const FieldTexts&) {
                          return typedAttribute(id, text);
                      }});
}

void addOpFields(Fields& fields, const Snapshot& analysis, NodeId id) {
    const Node& op = analysis->document->graph[id];
    fields.push_back({"Op",
                      toQString(op.op.view()),
                      {},
                      [id](const QString& text, const FieldTexts&) {
                          if (text.trimmed().isEmpty()) throw Error({.cause = "an op needs a name"});
                          return edit::SetOp{id, Symbol(text.trimmed().toStdString())};
                      },
                      [analysis](const QString& typed) {
                          QStringList found;
                          addCompletions(found, analysis->registry->ops(), typed,
                                         [](Symbol name) { return name.view(); });
                          return found;
                      }});
    addReferences(fields, analysis, "Input %1", id, op.inputs);
    const std::vector<TensorType>& outputs = op.outputsDeclared ? op.outputs : analysis->graph[id].outputs;
    for (std::uint32_t index = 0; index < std::min(outputs.size(), kMostFields); ++index) {
        addType(fields, analysis, QString("Output %1 dtype").arg(index), QString("Output %1 shape").arg(index),
                {id, index}, outputs[index]);
    }
    addAttributes(fields, op, id);
}

void addGraphFields(Fields& fields, const Snapshot& analysis) {
    const Target& target = analysis->document->target;
    fields.push_back({"Target options", target.options.members().empty() ? QString() : toQString(target.options.dump()),
                      R"({"dims": {"batch": 8}})", [target](const QString& text, const FieldTexts&) {
                          const Json options = typedJson(text);
                          if (!options.isNull() && !options.isObject())
                              throw Error({.cause = "the options are a JSON object"});
                          return edit::SetTarget{{target.policy, target.registry, options}};
                      }});
    addReferences(fields, analysis, "Graph output %1", NodeId::None, analysis->document->graph.outputs);
}

/// `textOf` tells what a node has, and `editOf` what the typed text asks of it.
template <typename TextOf, typename EditOf>
NodeField fieldOfAll(const QString& label, const QString& placeholder, const std::vector<NodeId>& nodes, TextOf textOf,
                     const EditOf& editOf) {
    const std::string_view first = textOf(nodes.front());
    const bool areAlike = std::ranges::all_of(nodes, [&](NodeId id) { return textOf(id) == first; });
    return {.label = label,
            .text = areAlike ? toQString(first) : QString(),
            .placeholder = placeholder,
            .editAll = [nodes, editOf](const QString& text) {
                std::vector<Edit> edits;
                for (const NodeId id : nodes) edits.emplace_back(editOf(id, text));
                return edits;
            }};
}

/// Every float port that the op does not fix.
edit::RunBetweenCasts runInDType(const Analysis& analysis, NodeId id, DType dtype) {
    if (!isFloat(dtype)) throw Error({.cause = fmt::format("{} is no float", dtype)});
    const Node& op = analysis.document->graph[id];
    const PortTies ties = tiesOf(op, fixes::languageOf(analysis));
    const auto routeOf = [&](Value value, std::span<const Symbol> variables, std::size_t index) {
        const DType has = analysis.graph.typeOf(value).dtype;
        return isFloat(has) && has != dtype && index < variables.size() && !variables[index].empty()
                   ? std::vector{dtype}
                   : std::vector<DType>();
    };
    edit::RunBetweenCasts run{id};
    for (std::size_t index = 0; index < op.inputs.size(); ++index)
        run.inputs.push_back(routeOf(op.inputs[index], ties.inputs, index));
    for (std::uint32_t index = 0; index < op.outputs.size(); ++index)
        run.outputs.push_back(routeOf({id, index}, ties.outputs, index));
    return run;
}

}  // namespace

std::vector<NodeField> fieldsOf(const Snapshot& analysis, std::span<const NodeId> nodes) {
    const Graph& graph = analysis->document->graph;
    std::vector<NodeId> sources, ops;
    for (const NodeId id : nodes) (graph[id].isSource() ? sources : ops).push_back(id);
    const auto nothing = [](NodeId) { return std::string_view(); };
    Fields fields;
    if (!sources.empty()) {
        fields.push_back(fieldOfAll(
            "Dtype of tensors", "they differ", sources, [&](NodeId id) { return nameOf(graph.typeOf({id}).dtype); },
            [analysis](NodeId id, const QString& text) {
                return edit::SetType{{id}, {typedDType(text), analysis->document->graph.typeOf({id}).shape}};
            }));
        fields.back().complete = completing(dtypeNames());
    }
    if (ops.empty()) return fields;
    fields.push_back(fieldOfAll(
        "Op", "they differ", ops, [&](NodeId id) { return graph[id].op.view(); },
        [](NodeId id, const QString& text) { return edit::SetOp{id, Symbol(text.trimmed().toStdString())}; }));
    fields.push_back(
        fieldOfAll("Run in", "a float dtype, between Casts", ops, nothing,
                   [analysis](NodeId id, const QString& text) { return runInDType(*analysis, id, typedDType(text)); }));
    fields.push_back(fieldOfAll("Set attribute", "axis = [1]", ops, nothing, &typedAttribute));
    return fields;
}

std::vector<NodeField> fieldsOf(const Snapshot& analysis, NodeId node) {
    Fields fields;
    const Graph& graph = analysis->document->graph;
    if (!graph.contains(node)) {
        addGraphFields(fields, analysis);
        return fields;
    }
    fields.push_back({"Name", toQString(graph[node].name), {}, [node](const QString& text, const FieldTexts&) {
                          return edit::Rename{node, text.trimmed().toStdString()};
                      }});
    if (graph[node].isSource()) {
        addSourceFields(fields, analysis, node);
    } else {
        addOpFields(fields, analysis, node);
    }
    return fields;
}

}  // namespace kernelscope
