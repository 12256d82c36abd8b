#include <algorithm>
#include <utility>

#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/frameworks/mindspore/dumps/ir_syntax.h"
#include "engine/frameworks/mindspore/dumps/mindspore_readers.h"
#include "engine/frameworks/mindspore/dumps/passes.h"
#include "engine/readers/colour_codes.h"

namespace kernelscope {
namespace {

using namespace anf;

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";

bool has(std::string_view text, std::string_view part) { return text.find(part) != kNowhere; }

/// The next line, without the number or the quotation mark that a page or a mail put before it.
std::string_view takeLine(std::string_view& text) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::string_view line = trimmed(text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    if (line.starts_with("> ")) line = trimmed(line.substr(2));
    const std::size_t digits = std::min(line.find_first_not_of(kDigits), line.size());
    if (digits == 0) return line;
    std::string_view rest = line.substr(digits);
    if (rest.starts_with(':') || rest.starts_with('|')) return trimmed(rest.substr(1));
    return rest.empty() || rest.front() == ' ' || rest.front() == '\t' ? trimmed(rest) : line;
}

enum class LineKind : std::uint8_t { Node, Return, Parameter, Detail, Comment, Subgraph, End, Unknown };

LineKind kindOf(std::string_view line) {
    if (line.starts_with("%para")) {
        const std::size_t after = line.find_first_of(":=,)");
        return after != kNowhere && (line[after] == ':' || line[after] == '=') ? LineKind::Parameter
                                                                               : LineKind::Unknown;
    }
    if (line.starts_with('%')) {
        const std::size_t after = line.find_first_not_of(kDigits, 1);
        const bool numbered = after > 1 && after != kNowhere && (line[after] == '(' || line[after] == ' ');
        return numbered && has(line, " = ") ? LineKind::Node : LineKind::Unknown;
    }
    if (line.starts_with("Return(") || line.starts_with("return(")) return LineKind::Return;
    if (line.starts_with(':')) return LineKind::Detail;
    if (line.starts_with('#')) return LineKind::Comment;
    if (line.starts_with("subgraph @")) return LineKind::Subgraph;
    return line == "}" ? LineKind::End : LineKind::Unknown;
}

int bracketBalance(std::string_view text) {
    int balance = 0;
    for (const char letter : text) {
        balance += letter == '(' || letter == '[' || letter == '{';
        balance -= letter == ')' || letter == ']' || letter == '}';
    }
    return balance;
}

bool continuesALine(std::string_view before, std::string_view line) {
    return before.ends_with("->") || before.ends_with(':') || line.starts_with("->") || line.starts_with('{') ||
           line.starts_with("primitive_attrs") || line.starts_with("cnode_");
}

Era eraShownBy(std::string_view text) {
    const auto any = [text](std::initializer_list<std::string_view> marks) {
        return std::ranges::any_of(marks, [text](std::string_view mark) { return has(text, mark); });
    };
    if (any({"PrimFunc_", "Node counting information"})) return Era::From2_3;
    if (any({"# IR entry", "# Fullname with scope", "is_backend_cast", "Ref[Tensor[", "I64("})) return Era::From2_0;
    return any({"primitive_attrs:", " Return(", "= MakeTuple(", "= Load(", "], ("}) ? Era::From1_2 : Era::UpTo1_1;
}

std::size_t itemsIn(const Type& type) {
    std::size_t count = type.items.size();
    for (const Type& item : type.items) count += itemsIn(item);
    return count;
}

class DumpParser {
public:
    DumpParser(const Input& input, Progress& progress) : m_input(input), m_progress(progress) {}

    Module parse(std::string_view text) && {
        m_module.era = eraShownBy(text);
        m_module.functions.emplace_back();
        std::string joined;
        for (std::string_view rest = text; !rest.empty();) {
            m_progress.step("Reading the dump", text.size() - rest.size(), text.size());
            ++m_line;
            std::string_view line = takeLine(rest);
            const LineKind kind = kindOf(line);
            if (kind <= LineKind::Detail || kind == LineKind::Subgraph) line = withContinuations(line, rest, joined);
            read(kind, line);
        }
        finish();
        return std::move(m_module);
    }

private:
    Function& function() { return m_module.functions[m_current]; }

    /// Tensors are printed over several lines, and pages wrap long ones.
    std::string_view withContinuations(std::string_view first, std::string_view& rest, std::string& joined) {
        joined = first;
        int balance = bracketBalance(first) - (first.starts_with("subgraph") && first.ends_with('{'));
        while (!rest.empty()) {
            std::string_view after = rest;
            const std::string_view line = takeLine(after);
            if (kindOf(line) != LineKind::Unknown || (balance <= 0 && !continuesALine(joined, line))) break;
            joined.append(" ").append(line);
            balance += bracketBalance(line) - (first.starts_with("subgraph") && line.ends_with('{'));
            rest = after;
            ++m_line;
        }
        return joined;
    }

    void read(LineKind kind, std::string_view line) {
        if (kind <= LineKind::Parameter || kind == LineKind::Subgraph || kind == LineKind::End) m_node = nullptr;
        switch (kind) {
            case LineKind::Node: return readNode(line);
            case LineKind::Return: return readReturn(line);
            case LineKind::Parameter: return readParameter(line);
            case LineKind::Detail: return readDetail(trimmed(line.substr(1)));
            case LineKind::Comment: return readComment(trimmed(line.substr(1)));
            case LineKind::Subgraph: return openSubgraph(line.substr(line.find('@') + 1));
            case LineKind::End: m_inBody = false; return;
            case LineKind::Unknown: break;
        }
        // Between the bodies stand the graphs' attributes, which have any form.
        const bool isGap = line.find_first_not_of(".`~ ") == kNowhere || line == "…" || line.starts_with("```");
        if (m_inBody && !isGap && m_skipped++ == 0)
            m_firstSkipped = {.line = m_line, .excerpt = printable(line.substr(0, 120))};
    }

    void readComment(std::string_view comment) {
        if (comment.starts_with("IR entry") && m_entry.empty()) {
            m_entry = trimmed(comment.substr(comment.find('@') + 1));
        } else if (m_node && has(lowered(comment.substr(0, 24)), "name") && has(comment.substr(0, 24), "scope")) {
            readFullName(comment);
        } else if (const std::size_t at = comment.find("In file "); m_node && at != kNowhere) {
            readSourceLine(comment.substr(at + std::string_view("In file ").size()));
        }
    }

    void readFullName(std::string_view text) {
        const std::size_t open = text.find('(');
        if (open != kNowhere && text.ends_with(')')) m_node->fullName = text.substr(open + 1, text.size() - open - 2);
    }

    /// Keeps the innermost line of the user's own code: the first of a list, or the last once columns are printed.
    void readSourceLine(std::string_view text) {
        const std::size_t code = text.find(text.find(".py") == kNowhere ? "/ " : "/", text.find(".py") + 1);
        const std::string_view place = text.substr(0, code);
        std::string_view statement = code == kNowhere ? "" : trimmed(text.substr(code + 1));
        if (statement.starts_with("def ") || statement.ends_with("duplicated./")) return;
        if (statement.ends_with('/')) statement.remove_suffix(1);

        const std::size_t mark = place.find_last_of(place.ends_with(')') ? '(' : ':');
        if (mark == kNowhere) return;
        const std::string_view file = place.substr(0, mark);
        const std::string_view number = place.substr(mark + 1, place.find_first_not_of(kDigits, mark + 1) - mark - 1);
        const bool isUsers = !isFrameworkFile(file);
        const bool outermostFirst = has(place.substr(mark), ", ");
        if (m_node->sourceLine.empty() || (isUsers && (outermostFirst || !m_hasUsersLine))) {
            m_node->sourceLine = fmt::format("{}:{}{}{}", file, number, statement.empty() ? "" : ": ", statement);
            m_hasUsersLine = isUsers;
        }
    }

    void readParameter(std::string_view line) {
        const std::size_t colon = std::min(line.find(':'), line.size());
        const std::string_view declared = trimmed(line.substr(0, colon));
        const std::size_t equals = declared.find(" = ");
        Parameter parameter = parameterNamed(declared.substr(0, equals));
        if (equals != kNowhere) parameter.name = trimmed(declared.substr(equals + 3));

        const std::string types = fmt::format("({})", line.substr(colon));
        std::string_view rest = types;
        if (const Signature signature = takeSignature(rest); !signature.inputs.empty()) {
            parameter.type = typeOf(signature.inputs.front());
        }
        const std::size_t flag = line.rfind("IsWeight:");
        parameter.isWeight = flag != kNowhere ? has(line.substr(flag), "true")
                                              : parameter.type.isReference || has(line.substr(colon), "has_default");
        m_module.functions.front().parameters.push_back(std::move(parameter));
    }

    static Parameter parameterNamed(std::string_view key) {
        const std::size_t name = key.find('_');
        return {std::string(key), std::string(key.substr(name == kNowhere ? 1 : name + 1))};
    }

    void openSubgraph(std::string_view line) {
        const std::size_t list = std::min(line.find("(%"), line.rfind('('));
        const std::string_view name = line.substr(0, list);
        const Function& entry = m_module.functions.front();
        const bool isEntry = entry.name.empty() && entry.nodes.empty() && (m_entry.empty() || name == m_entry);
        m_current = isEntry ? 0 : m_module.functions.size();
        if (!isEntry) m_module.functions.emplace_back();
        function().name = name;
        m_inBody = m_sawSubgraph = true;
        std::string_view rest = list == kNowhere || isEntry ? "" : line.substr(list);
        for (const std::string_view key : splitItems(takeGroup(rest))) {
            if (key.starts_with('%')) function().parameters.push_back(parameterNamed(key));
        }
    }

    Operand parseOperand(std::string_view text) {
        if (text == "%arg") m_hasAmbiguousOperands = true;
        if (text.starts_with('%')) return {std::string(text)};
        if (text.starts_with("$(")) {
            // Labels repeat, so only a parameter of an outer graph can be found again.
            const std::size_t parameter = text.find(":para");
            if (parameter == kNowhere) return {std::string(text)};
            return {fmt::format("%{}", text.substr(parameter + 1, text.size() - parameter - 2))};
        }
        return {{}, text.starts_with('@') ? Type{Type::Kind::Other} : typeOfLiteral(text), parseValue(text)};
    }

    void readReturn(std::string_view line) {
        std::string_view rest = line.substr(line.find('('));
        m_return = {};
        for (const std::string_view item : splitItems(takeGroup(rest)))
            function().results.push_back(parseOperand(item));
        m_node = &m_return;
        m_inBody = m_sawSubgraph;
    }

    void readNode(std::string_view line) {
        if (++m_nodeCount > limits::kNodes) {
            throw Error({.file = m_input.name,
                         .line = m_line,
                         .cause = fmt::format("past the limit of {} nodes", limits::kNodes)});
        }
        m_node = &function().nodes.emplace_back();
        m_node->key = line.substr(0, line.find_first_not_of(kDigits, 1));
        m_hasUsersLine = m_hasTypes = false;
        m_inBody = true;

        std::string_view rest = trimmed(line.substr(line.find(" = ") + 3));
        const std::size_t length = rest.size();
        if (rest.starts_with("$(")) rest.remove_prefix(1), takeGroup(rest);
        while (!rest.empty() && rest.front() != '(') {
            if (rest.front() == '[' || rest.front() == '{') {
                takeGroup(rest);
            } else {
                rest.remove_prefix(1);
            }
        }
        const std::string_view callee =
            trimmed(line.substr(line.size() - std::min(length, line.size()), length - rest.size()));
        const bool isOp = !callee.empty() && callee.find_first_of("%$@[ ") == kNowhere;
        m_node->op = isOp ? plainOpName(callee) : "call";
        for (const std::string_view item : splitItems(takeGroup(rest))) m_node->operands.push_back(parseOperand(item));
        readAttributes(rest);
    }

    void readAttributes(std::string_view rest) {
        Json::Object attributes;
        for (std::size_t open = 0; (open = rest.find('{')) != kNowhere;) {
            const bool isBookkeeping = has(rest.substr(0, open), "primal_attrs");
            rest.remove_prefix(open);
            const std::string_view group = takeGroup(rest);
            if (isBookkeeping || group.starts_with("instance name")) continue;
            for (const std::string_view item : splitItems(group)) {
                const std::size_t colon = item.find(':');
                if (colon == kNowhere || attributes.size() >= kMostAttributes) continue;
                const std::string_view key = trimmed(item.substr(0, colon));
                if (std::ranges::find(attributes, key, &JsonMember::key) != attributes.end()) continue;
                attributes.push_back({std::string(key), parseValue(trimmed(item.substr(colon + 1)))});
            }
        }
        if (!attributes.empty()) m_node->attributes = std::move(attributes);
    }

    void readDetail(std::string_view text) {
        if (!m_node || m_node == &m_return) return;
        std::string_view rest = text;
        const Signature signature = takeSignature(rest);
        if (!signature.hasArrow) {
            if (!text.starts_with("(<")) readFullName(text);
            return;
        }
        const auto& sample = signature.outputs.empty() ? signature.inputs : signature.outputs;
        if (sample.empty()) return;  // symbolic shapes, or object kinds
        if (parseDevicePort(sample.front())) {
            m_node->deviceInputs = parseDevicePorts(signature.inputs);
            m_node->deviceOutputs = parseDevicePorts(signature.outputs);
            const auto decided = [](Port port) { return port.dtype != DType::Unknown; };
            m_node->hasKernel = std::ranges::any_of(m_node->deviceInputs, decided) ||
                                std::ranges::any_of(m_node->deviceOutputs, decided);
        } else if (!std::exchange(m_hasTypes, true)) {
            readInferredTypes(signature);
        }
    }

    /// `Tuple[Bool*9999]` is short to write, so the file as a whole has a bound too.
    Type typeOf(std::string_view text) {
        Type type = parseType(text);
        m_tupleItems += itemsIn(type);
        if (m_tupleItems <= limits::kNodes) return type;
        throw Error({.file = m_input.name,
                     .line = m_line,
                     .cause = fmt::format("its tuples are past the limit of {} items", limits::kNodes)});
    }

    void readInferredTypes(const Signature& signature) {
        if (!signature.outputs.empty()) m_node->type = typeOf(signature.outputs.front());
        if (signature.inputs.size() != m_node->operands.size()) return;
        for (std::size_t index = 0; index < signature.inputs.size(); ++index) {
            Type type = typeOf(signature.inputs[index]);
            if (type.kind != Type::Kind::NotInferred) m_node->operands[index].type = std::move(type);
        }
    }

    void warn(Diagnostic diagnostic, std::string cause) {
        diagnostic.file = m_input.name;
        diagnostic.cause = std::move(cause);
        m_module.warnings.push_back(std::move(diagnostic));
    }

    void finish() {
        m_module.isExcerpt = !m_sawSubgraph || m_inBody;
        if (m_module.functions.front().name.empty()) m_module.functions.front().name = m_entry;
        if (m_sawSubgraph && m_inBody)
            warn({.line = m_line}, "the dump ends inside a graph: it is cut off, or an excerpt");
        if (m_skipped > 0)
            warn(m_firstSkipped, fmt::format("{} not understood; this is the first", counted(m_skipped, "line")));
        if (m_hasAmbiguousOperands) {
            warn({},
                 "this release prints each parameter of a subgraph as %arg and outer nodes under wrong numbers, "
                 "so the edges inside subgraphs cannot be trusted");
        }
    }

    static constexpr std::size_t kMostAttributes = 256;

    const Input& m_input;
    Progress& m_progress;
    Module m_module;
    std::string m_entry;
    std::size_t m_current = 0, m_nodeCount = 0, m_skipped = 0, m_tupleItems = 0;
    Apply* m_node = nullptr;  ///< whose detail lines follow
    Apply m_return;
    Diagnostic m_firstSkipped;
    int m_line = 0;
    bool m_inBody = false, m_sawSubgraph = false, m_hasTypes = false, m_hasUsersLine = false;
    bool m_hasAmbiguousOperands = false;
};

bool isAnalyzeFail(const Input& input, std::string_view head) {
    return input.path.filename().string().starts_with("analyze_fail") || has(head, "last analyze fail log message") ||
           has(head, "function graphs evaluation fails") || has(head, "\n#------------------------> ");
}

/// What a file of `save_graphs` that holds no graph is; empty for any other.
std::string_view tableKind(const Input& input, std::string_view head) {
    const std::string name = input.path.filename().string();
    if (has(head.substr(0, 200), "_DataPrepareActor(")) return "the runtime's table of actors";
    if (head.starts_with("# [No.1] ") && !isAnalyzeFail(input, head)) return "a second print of the .ir file before it";
    if (!name.ends_with(".ir") || has(head, "IR entry")) return {};
    if (name.starts_with("somas_")) return "the memory planner's table";
    if (name.starts_with("task_error_debug") || name.starts_with("task_info")) return "a table of device tasks";
    return has(name, "actor_set") ? "the runtime's table of actors" : "";
}

Document nothingToSelect(std::vector<std::string> notices) {
    Document document;
    document.target.policy = "mindspore-cpu-2";
    document.notices = std::move(notices);
    return document;
}

/// The last node that the report marks with an arrow, alone with its typed inputs. False if it marks none.
bool addFailingNode(std::string_view text, Recorded record, Graph& graph) {
    const std::size_t arrow = text.rfind("\n#------------------------>");
    if (arrow == kNowhere) return false;
    std::string_view rest = text.substr(arrow + 1);
    takeLine(rest);
    const std::string_view line = takeLine(rest);
    if (kindOf(line) != LineKind::Node) return false;
    const std::string_view call = line.substr(line.find(" = ") + 3);
    std::string_view op = call.substr(0, call.find_first_of("(["));
    for (const std::string_view prefix : {"S_Prim_", "S-Prim-", "PrimFunc_"}) {
        if (op.starts_with(prefix)) op.remove_prefix(prefix.size());
    }
    Node node{.op = Symbol(op.empty() || op.starts_with('%') ? "call" : validUtf8(op)), .outputs = {TensorType()}};
    node.name = node.op.str();
    for (std::string_view next = takeLine(rest); kindOf(next) == LineKind::Detail || kindOf(next) == LineKind::Comment;
         next = takeLine(rest)) {
        if (next.starts_with("# In file ") && node.sourceLine.empty())
            node.sourceLine = validUtf8(next.substr(10, next.find(',') - 10));
        if (kindOf(next) != LineKind::Detail || !node.inputs.empty()) continue;
        std::string_view types = trimmed(next.substr(1));
        for (const std::string_view input : takeSignature(types).inputs) {
            const Type type = parseType(input);
            if (type.kind != Type::Kind::Tensor) continue;
            node.inputs.push_back({graph.add({.kind = NodeKind::Input,
                                              .name = fmt::format("input {}", node.inputs.size()),
                                              .outputs = {type.tensor}})});
        }
    }
    node.recorded = std::make_shared<const Recorded>(std::move(record));
    graph.add(std::move(node));
    return true;
}

Document readAnalyzeFail(std::string_view text, const Input& input) {
    std::size_t nodes = 0;
    std::string message;
    std::string place;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = takeLine(rest);
        nodes += kindOf(line) == LineKind::Node;
        const bool isProse = kindOf(line) == LineKind::Unknown && !line.empty() && !line.starts_with('-');
        if (nodes > 0 || !isProse || line.starts_with("subgraph")) continue;
        if (message.empty()) {
            message = line.substr(0, 600);
        } else if (place.empty() && line.starts_with("In file ")) {
            place = line;
        }
    }
    std::vector<std::string> notices{fmt::format(
        "This is MindSpore's report of a failure in type inference (analyze_fail). Compiling stopped before any kernel "
        "was chosen, so there is nothing to select among its {}.",
        counted(nodes, "node"))};
    const bool hasMessage = !message.empty() && has(text, "analyze fail log message");
    const std::string diagnosis = hasMessage
                                      ? validUtf8(trimmed(fmt::format("MindSpore's message: {} {}", message, place)))
                                      : "Type inference failed here. The log has MindSpore's message.";
    Document document = nothingToSelect(std::move(notices));
    const Recorded record{.status = Status::Unmatched,
                          .message = hasMessage ? validUtf8(message) : "",
                          .origin = input.path.empty() ? input.name : input.path.filename().string(),
                          .diagnosis = diagnosis,
                          .comparable = false,
                          .refused = true};
    document.failedInLog = !addFailingNode(text, record, document.graph);
    if (document.failedInLog && hasMessage) document.notices.push_back(diagnosis);
    return document;
}

}  // namespace

bool isIrDump(const Input& input, std::string_view head) {
    if (input.isFolder || has(head.substr(0, 512), std::string_view("\0", 1))) return false;
    if (!tableKind(input, head).empty() || head.starts_with("# [No.1] ")) return true;
    if (input.path.filename().string().starts_with("analyze_fail")) return true;
    const std::string plain = withoutColourCodes(head);
    bool sawNode = false;
    for (std::string_view rest = plain; !rest.empty();) {
        const std::string_view line = takeLine(rest);
        const LineKind kind = kindOf(line);
        if (kind == LineKind::Comment && (has(line.substr(0, 12), "IR entry") || has(line, "analyze fail log")))
            return true;
        if (kind == LineKind::Detail && sawNode && has(line, "(<")) return true;
        sawNode = sawNode || kind == LineKind::Node;
    }
    return false;
}

Document readIrDump(const Input& input, Progress& progress) {
    const std::string head = input.head();
    if (const std::string_view table = tableKind(input, head); !table.empty()) {
        return nothingToSelect(
            {fmt::format("This file is {}, and has nothing to select kernels for. Open the whole "
                         "dump folder, or its graph_build or select_kernel file.",
                         table)});
    }
    const std::string text = withoutColourCodes(input.text());
    if (isAnalyzeFail(input, head)) return readAnalyzeFail(text, input);
    Document document = toDocument(DumpParser(input, progress).parse(text), input, progress);
    document.alternatives = otherPassesBeside(input.path);
    return document;
}

}  // namespace kernelscope
