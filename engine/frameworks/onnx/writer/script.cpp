#include "engine/frameworks/onnx/writer/script.h"

#include <google/protobuf/text_format.h>

#include <map>

#include <set>
#include "engine/base/text.h"

namespace kernelscope::onnx_writer {
namespace {

using google::protobuf::Message;
using google::protobuf::RepeatedPtrField;
using Lines = std::vector<std::string>;

/// Each is printed only if a later line holds its name.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kHelpers{{
    {"text_format.", "from google.protobuf import text_format"},
    {"named(", "def named(items, *names): return [item for item in items if item.name in names]"},
    {"retype(",
     "def retype(t, to): t.CopyFrom(numpy_helper.from_array("
     "numpy_helper.to_array(t).astype(helper.tensor_dtype_to_np_dtype(to)), t.name))"},
    {"insert_before(", "def insert_before(other, node): graph.node.insert(list(graph.node).index(other), node)"},
    {"subgraph(",
     "def subgraph(value, name): "
     "return next(a.g for n in graph.node if value in n.output for a in n.attribute if a.name == name)"},
}};

std::string literal(const std::string& text) { return Json(text).dump(); }

template <typename Texts>
std::string literals(const Texts& texts) {
    Lines items;
    std::ranges::transform(texts, std::back_inserter(items), literal);
    return fmt::format("{}", fmt::join(items, ", "));
}

std::string dtypeText(std::int64_t code) {
    const bool isKnown = onnx::TensorProto::DataType_IsValid(static_cast<int>(code));
    return isKnown ? "TensorProto." + onnx::TensorProto::DataType_Name(static_cast<int>(code)) : std::to_string(code);
}

bool same(const Message& left, const Message& right) {
    return left.SerializePartialAsString() == right.SerializePartialAsString();
}

bool isRetyped(const onnx::TensorProto& before, const onnx::TensorProto& after) {
    return before.data_type() != after.data_type() && std::ranges::equal(before.dims(), after.dims());
}

/// A stored tensor's mark is its place in its own model's store.
bool sameTensor(const onnx::TensorProto& before, const onnx::TensorProto& after) {
    if (before.data_location() != onnx::TensorProto::EXTERNAL) return same(before, after);
    return before.data_type() == after.data_type() && std::ranges::equal(before.dims(), after.dims());
}

/// The name by which a script finds the node.
const std::string& firstOutputOf(const onnx::NodeProto& node) {
    static const std::string kNone;
    const auto named = std::ranges::find_if(node.output(), [](const std::string& name) { return !name.empty(); });
    return named == node.output().end() ? kNone : *named;
}

std::string makerOf(const onnx::NodeProto& node) { return fmt::format("maker[{}]", literal(firstOutputOf(node))); }

template <typename Item>
std::unordered_map<std::string_view, const Item*> byName(const RepeatedPtrField<Item>& items) {
    std::unordered_map<std::string_view, const Item*> found;
    for (const Item& item : items) found[item.name()] = &item;
    return found;
}

class Script {
public:
    Script(const WrittenModel& before, const WrittenModel& after) : m_before(before), m_after(after) {
        for (std::uint32_t index = 0; index < after.graph.subgraphs.size(); ++index)
            m_firstSubgraph.try_emplace(after.graph.subgraphs[index].owner, index + 1);
        m_printer.SetSingleLineMode(true);
        m_printer.SetUseShortRepeatedPrimitives(true);
    }

    std::optional<Lines> write() && {
        const onnx::ModelProto &before = *m_before.proto, &after = *m_after.proto;
        if (before.ir_version() != after.ir_version()) add("model.ir_version = {}", after.ir_version());
        for (int index = before.opset_import_size(); index < after.opset_import_size(); ++index)
            append("model.opset_import", after.opset_import(index));
        for (const onnx::FunctionProto& function : after.functions()) {
            const auto isIt = [&](const auto& old) {
                return old.name() == function.name() && old.domain() == function.domain();
            };
            if (std::ranges::none_of(before.functions(), isIt)) append("model.functions", function);
        }
        compareGraphs(before.graph(), after.graph(), 0, {"graph = model.graph"});
        if (m_cannotSpell) return std::nullopt;

        Lines all;
        if (mentions(m_lines, "TensorProto") || mentions(m_lines, "NodeProto"))
            all.emplace_back("from onnx import NodeProto, TensorProto, helper, numpy_helper");
        for (const auto& [name, definition] : kHelpers) {
            if (mentions(m_lines, name)) all.emplace_back(definition);
        }
        std::ranges::move(m_lines, std::back_inserter(all));
        return all;
    }

private:
    static bool mentions(std::span<const std::string> lines, std::string_view text) {
        return std::ranges::any_of(lines,
                                   [text](const std::string& line) { return line.find(text) != std::string::npos; });
    }

    template <typename... Args>
    void add(fmt::format_string<Args...> form, Args&&... args) {
        m_lines.push_back(fmt::format(form, std::forward<Args>(args)...));
    }

    std::string spelled(const Message& message) {
        std::string text;
        m_printer.PrintToString(message, &text);
        m_cannotSpell |= text.find("data_location: EXTERNAL") != std::string::npos;
        return literal(std::string(trimmed(text)));
    }

    void append(std::string_view list, const Message& item) {
        add("text_format.Parse({}, {}.add())", spelled(item), list);
    }

    void removeNamed(std::string_view list, const Lines& names) {
        if (!names.empty()) add("for item in named({0}, {1}): {0}.remove(item)", list, literals(names));
    }

    void compareGraphs(const onnx::GraphProto& before, const onnx::GraphProto& after, std::uint32_t subgraph,
                       const Lines& way) {
        std::unordered_map<NodeId, const onnx::NodeProto*> olds;
        for (int index = 0; index < before.node_size(); ++index)
            olds[m_before.nodeIds[subgraph][index]] = &before.node(index);
        std::vector<const onnx::NodeProto*> matches(after.node_size());
        for (int index = 0; index < after.node_size(); ++index) {
            const NodeId id = m_after.nodeIds[subgraph][index];
            const auto old = olds.find(id);
            // A node that the writer adds has no id that lasts.
            if (old == olds.end() || old->second->name() != after.node(index).name()) continue;
            matches[index] = old->second;
            olds.erase(old);
            // Inner graphs come first, while the values that lead to them still have their names.
            compareSubgraphs(*matches[index], after.node(index), id, way);
        }

        const std::size_t start = m_lines.size();
        Lines opening = way;
        compareNodes(before, after, matches);
        if (mentions(std::span(m_lines).subspan(start), "maker["))
            opening.emplace_back("maker = {value: node for node in graph.node for value in node.output}");
        compareWeights(before, after);
        compareDeclarations("graph.input", before.input(), after.input());
        compareOutputs(before.output(), after.output());
        compareDeclarations("graph.value_info", before.value_info(), after.value_info());
        if (m_lines.size() > start) m_lines.insert(m_lines.begin() + start, opening.begin(), opening.end());
    }

    void compareSubgraphs(const onnx::NodeProto& before, const onnx::NodeProto& after, NodeId id, const Lines& way) {
        const auto first = m_firstSubgraph.find(id);
        if (first == m_firstSubgraph.end()) return;
        std::uint32_t subgraph = first->second;
        for (const onnx::AttributeProto& attribute : after.attribute()) {
            m_cannotSpell |= attribute.graphs_size() > 0;
            if (!attribute.has_g()) continue;
            while (m_after.graph.subgraphs[subgraph - 1].owner != id) ++subgraph;
            Lines further = way;
            further.push_back(
                fmt::format("graph = subgraph({}, {})", literal(firstOutputOf(before)), literal(attribute.name())));
            compareGraphs(byName(before.attribute()).at(attribute.name())->g(), attribute.g(), subgraph++, further);
        }
    }

    void compareNodes(const onnx::GraphProto& before, const onnx::GraphProto& after,
                      const std::vector<const onnx::NodeProto*>& matches) {
        std::vector<const onnx::NodeProto*> added;
        for (int index = 0; index < after.node_size(); ++index) {
            if (!matches[index]) {
                added.push_back(&after.node(index));
                continue;
            }
            for (const onnx::NodeProto* node : std::exchange(added, {}))
                add("insert_before({}, {})", makerOf(*matches[index]), newNode(*node));
            compareNode(*matches[index], after.node(index));
        }
        for (const onnx::NodeProto* node : added) add("graph.node.append({})", newNode(*node));
        for (const auto& [dtype, values] : std::exchange(m_retypedConstants, {})) {
            add("for value in [{}]: retype(named(maker[value].attribute, \"value\")[0].t, {})", literals(values),
                dtypeText(dtype));
        }
        std::vector<const onnx::NodeProto*> kept = matches;
        std::ranges::sort(kept);
        for (const onnx::NodeProto& node : before.node()) {
            if (!std::ranges::binary_search(kept, &node)) add("graph.node.remove({})", makerOf(node));
        }
    }

    std::string newNode(const onnx::NodeProto& node) {
        if (node.op_type() != "Cast" || node.attribute_size() != 1)
            return fmt::format("text_format.Parse({}, NodeProto())", spelled(node));
        return fmt::format("helper.make_node(\"Cast\", [{}], [{}], {}, to={})", literals(node.input()),
                           literals(node.output()), literal(node.name()), dtypeText(node.attribute(0).i()));
    }

    void compareNode(const onnx::NodeProto& before, const onnx::NodeProto& after) {
        const auto compareNames = [&](std::string_view list, const auto& old, const auto& now) {
            if (old.size() != now.size()) return add("{}.{}[:] = [{}]", makerOf(before), list, literals(now));
            for (int index = 0; index < now.size(); ++index) {
                if (old[index] != now[index]) add("{}.{}[{}] = {}", makerOf(before), list, index, literal(now[index]));
            }
        };
        compareNames("input", before.input(), after.input());
        compareNames("output", before.output(), after.output());
        if (before.op_type() != after.op_type()) add("{}.op_type = {}", makerOf(before), literal(after.op_type()));
        if (before.attribute_size() + after.attribute_size() > 0) compareAttributes(before, after);
    }

    void compareAttributes(const onnx::NodeProto& before, const onnx::NodeProto& after) {
        const std::string list = makerOf(before) + ".attribute";
        const auto nows = byName(after.attribute());
        std::set<std::string_view> settled;
        for (const onnx::AttributeProto& old : before.attribute()) {
            const auto now = nows.find(old.name());
            if (now != nows.end() && changeInPlace(before, old, *now->second)) {
                settled.insert(old.name());
            } else {
                removeNamed(list, {old.name()});
            }
        }
        for (const onnx::AttributeProto& now : after.attribute()) {
            if (!settled.contains(now.name())) append(list, now);
        }
    }

    /// False if the attribute must be replaced.
    bool changeInPlace(const onnx::NodeProto& node, const onnx::AttributeProto& old, const onnx::AttributeProto& now) {
        if (old.has_g() || (old.has_t() ? sameTensor(old.t(), now.t()) : same(old, now))) return true;
        if (old.name() == "value" && old.has_t() && isRetyped(old.t(), now.t())) {
            m_retypedConstants[now.t().data_type()].push_back(firstOutputOf(node));
            return true;
        }
        if (!old.has_i() || !now.has_i()) return false;
        const bool isDType = old.name() == "to" || old.name().ends_with("type");
        add("named({}.attribute, {})[0].i = {}", makerOf(node), literal(old.name()),
            isDType ? dtypeText(now.i()) : std::to_string(now.i()));
        return true;
    }

    void compareWeights(const onnx::GraphProto& before, const onnx::GraphProto& after) {
        auto added = byName(after.initializer());
        std::map<int, Lines> retyped;
        Lines removed;
        for (const onnx::TensorProto& old : before.initializer()) {
            const auto now = added.find(old.name());
            if (now == added.end() || !(isRetyped(old, *now->second) || sameTensor(old, *now->second))) {
                removed.push_back(old.name());
                continue;
            }
            if (isRetyped(old, *now->second)) retyped[now->second->data_type()].push_back(old.name());
            added.erase(now);
        }
        for (const auto& [dtype, names] : retyped)
            add("for t in named(graph.initializer, {}): retype(t, {})", literals(names), dtypeText(dtype));
        removeNamed("graph.initializer", removed);
        for (const onnx::TensorProto& now : after.initializer()) {
            if (added.contains(now.name())) append("graph.initializer", now);
        }
        m_cannotSpell |= before.sparse_initializer_size() != after.sparse_initializer_size();
        for (int index = 0; !m_cannotSpell && index < after.sparse_initializer_size(); ++index) {
            const onnx::TensorProto& values = after.sparse_initializer(index).values();
            if (isRetyped(before.sparse_initializer(index).values(), values))
                add("retype(graph.sparse_initializer[{}].values, {})", index, dtypeText(values.data_type()));
        }
    }

    using Infos = RepeatedPtrField<onnx::ValueInfoProto>;

    void compareOutputs(Infos before, const Infos& after) {
        for (int index = 0; before.size() == after.size() && index < after.size(); ++index) {
            if (before[index].name() == after[index].name()) continue;
            add("graph.output[{}].name = {}", index, literal(after[index].name()));
            before[index].set_name(after[index].name());
        }
        compareDeclarations("graph.output", before, after);
    }

    void compareDeclarations(std::string_view list, const Infos& before, const Infos& after) {
        const auto olds = byName(before), nows = byName(after);
        std::map<int, Lines> retyped;
        Lines removed;
        for (const onnx::ValueInfoProto& old : before) {
            if (!nows.contains(old.name())) removed.push_back(old.name());
        }
        removeNamed(list, removed);
        for (const onnx::ValueInfoProto& now : after) {
            const auto old = olds.find(now.name());
            if (old == olds.end()) append(list, now);
            if (old == olds.end() || same(*old->second, now)) continue;
            onnx::ValueInfoProto tried = *old->second;
            const int dtype = now.type().tensor_type().elem_type();
            tried.mutable_type()->mutable_tensor_type()->set_elem_type(dtype);
            if (same(tried, now)) {
                retyped[dtype].push_back(now.name());
            } else {
                add("for v in named({}, {}): v.Clear(); text_format.Parse({}, v)", list, literal(now.name()),
                    spelled(now));
            }
        }
        for (const auto& [dtype, names] : retyped)
            add("for v in named({}, {}): v.type.tensor_type.elem_type = {}", list, literals(names), dtypeText(dtype));
    }

    const WrittenModel &m_before, &m_after;
    std::unordered_map<NodeId, std::uint32_t> m_firstSubgraph;
    google::protobuf::TextFormat::Printer m_printer;
    std::map<int, Lines> m_retypedConstants;  // of the graph in hand
    Lines m_lines;
    bool m_cannotSpell = false;
};

}  // namespace

std::optional<Lines> scriptBetween(const WrittenModel& before, const WrittenModel& after) {
    return Script(before, after).write();
}

}  // namespace kernelscope::onnx_writer
