#include "engine/frameworks/cann/dumps/dumped_graph.h"

#include <algorithm>
#include <unordered_map>

#include "engine/base/text.h"
#include "engine/frameworks/cann/formats.h"
#include "engine/frameworks/cann/policy/options.h"
#include "engine/graph/origin_format.h"
#include "engine/readers/unique_names.h"

namespace kernelscope::cann {
namespace {

constexpr std::size_t kLongestChain = 16;

bool isAmong(std::string_view type, std::initializer_list<std::string_view> types) {
    return std::ranges::count(types, type) > 0;
}

/// It is no op of the model, but a source or the plumbing between streams and partitions.
std::optional<NodeKind> sourceKindOf(const DumpedOp& op) {
    if (isAmong(op.type, {"Const", "Constant", "Variable", "FileConstant"})) return NodeKind::Weight;
    const bool isPlumbing =
        isAmong(op.type, {"Data", "RefData", "AippData", "PlaceHolder", "PartitionedCall", "NetOutput", "End"});
    return isPlumbing || op.outputTensors.empty() ? std::optional(NodeKind::Input) : std::nullopt;
}

/// A model's own op may have been fused into one of them, and then has such a name too.
bool isInserted(const DumpedOp& op) {
    return op.name.starts_with("trans_") && !op.inputs.empty() && op.standsFor.size() <= 1 &&
           isAmong(op.type, {"Cast", "TransData", "ReFormat", "Reshape", "SqueezeV2", "UnsqueezeV2"});
}

Symbol backendOf(std::string_view engine) {
    if (engine.starts_with("aicpu")) return kAiCpu;
    return engine == "AIcoreEngine" || engine == "VectorEngine" ? kAiCore : Symbol();
}

Status statusOf(const DumpedOp& op) {
    Status status = Status::Exact;
    for (const auto* side : {&op.inputTensors, &op.outputTensors}) {
        for (const DumpedTensor& tensor : *side) {
            const DType own = tensor.origin.dtype, taken = tensor.port.dtype;
            if (own != taken && own != DType::Unknown && taken != DType::Unknown)
                status = std::max(status, bitsOf(taken) > bitsOf(own) ? Status::Raised : Status::Reduced);
        }
    }
    return status;
}

class Importer {
public:
    Importer(const DumpedGraph& dump, const std::string& origin)
        : m_ops(dump.ops), m_origin(origin), m_nodes(m_ops.size(), NodeId::None) {
        for (std::size_t index = 0; index < m_ops.size(); ++index) m_places.emplace(m_ops[index].name, index);
    }

    Graph run() && {
        for (const std::size_t index : producersFirst()) {
            if (!sourceKindOf(m_ops[index]) && !isInserted(m_ops[index])) addOp(index);
        }
        for (const DumpedOp& op : m_ops) {
            if (op.type != "NetOutput" && op.type != "End") continue;
            for (const std::string& input : op.inputs) {
                std::vector<Symbol> inserted;
                const auto end = behindInserted(input, inserted);
                if (end && m_nodes[end->op] != NodeId::None) m_graph.outputs.push_back({m_nodes[end->op], end->output});
            }
        }
        return std::move(m_graph);
    }

private:
    struct End {
        std::size_t op;
        std::uint32_t output;
    };

    std::optional<End> endOf(std::string_view reference) const {
        const std::size_t colon = reference.rfind(':');
        const auto found = m_places.find(reference.substr(0, colon));
        const auto output =
            colon == std::string_view::npos ? 0 : parseInteger(reference.substr(colon + 1)).value_or(-1);
        if (found == m_places.end() || output < 0 || output >= std::ssize(m_ops[found->second].outputTensors))
            return std::nullopt;
        return End{found->second, static_cast<std::uint32_t>(output)};
    }

    std::optional<End> behindInserted(std::string_view reference, std::vector<Symbol>& inserted) const {
        std::optional<End> end = endOf(reference);
        for (std::size_t steps = 0; end && isInserted(m_ops[end->op]) && steps < kLongestChain; ++steps) {
            const DumpedOp& op = m_ops[end->op];
            if (op.type == "Cast" || op.type == "TransData") inserted.emplace(inserted.begin(), op.type);
            end = endOf(op.inputs.front());
        }
        return end;
    }

    /// The ops of a loop come last, in the file's order.
    std::vector<std::size_t> producersFirst() const {
        std::vector<std::size_t> order, waiting(m_ops.size());
        std::vector<std::vector<std::size_t>> readers(m_ops.size());
        for (std::size_t index = 0; index < m_ops.size(); ++index) {
            for (const std::string& input : m_ops[index].inputs) {
                const auto end = endOf(input);
                if (!end) continue;
                readers[end->op].push_back(index);
                ++waiting[index];
            }
            if (waiting[index] == 0) order.push_back(index);
        }
        for (std::size_t done = 0; done < order.size(); ++done) {
            for (const std::size_t reader : readers[order[done]]) {
                if (--waiting[reader] == 0) order.push_back(reader);
            }
        }
        for (std::size_t index = 0; index < m_ops.size(); ++index) {
            if (waiting[index] > 0) order.push_back(index);
        }
        return order;
    }

    static TensorType typeOf(const DumpedTensor& tensor) {
        return {tensor.origin.dtype == DType::Unknown ? tensor.port.dtype : tensor.origin.dtype, tensor.origin.shape};
    }

    /// What is no op yet becomes a source. A constant has been converted already, so its reader tells what it was.
    Value valueOf(End end, const DumpedTensor& read) {
        if (m_nodes[end.op] != NodeId::None) return {m_nodes[end.op], end.output};
        const DumpedOp& op = m_ops[end.op];
        const auto [entry, isNew] = m_sources.try_emplace(fmt::format("{}:{}", end.op, end.output));
        if (!isNew) return {entry->second};
        const DumpedTensor& tensor = op.outputTensors[end.output];
        const NodeKind kind = sourceKindOf(op).value_or(NodeKind::Input);
        const DumpedTensor& meant = kind == NodeKind::Weight && read.origin.dtype != DType::Unknown ? read : tensor;
        Node source{.kind = kind, .name = m_names.take(op.name), .outputs = {typeOf(meant)}, .device = tensor.port};
        setOriginFormat(source, 0, meant.originFormat.view());
        return {entry->second = m_graph.add(std::move(source))};
    }

    void addOp(std::size_t place) {
        const DumpedOp& op = m_ops[place];
        Node node{.name = m_names.take(op.name), .op = Symbol(op.type)};
        Recorded record{
            .status = statusOf(op), .backend = backendOf(op.engine), .origin = m_origin, .policy = Symbol("cann")};
        record.inserted.emplace();
        record.inputDTypes.emplace();
        for (std::size_t index = 0; index < std::min(op.inputs.size(), op.inputTensors.size()); ++index) {
            const DumpedTensor& read = op.inputTensors[index];
            const auto end = behindInserted(op.inputs[index], record.inserted->emplace_back());
            node.inputs.push_back(end ? valueOf(*end, read) : Value());
            record.inputDTypes->push_back(m_graph.typeOf(node.inputs.back()).dtype);
            record.inputs.push_back(end ? read.port : Port());
        }
        for (const DumpedTensor& tensor : op.outputTensors) {
            setOriginFormat(node, node.outputs.size(), tensor.originFormat.view());
            node.outputs.push_back(typeOf(tensor));
            record.outputs.push_back(tensor.port);
        }
        if (op.standsFor.size() > 1) {
            record.comparable = false;
            std::vector<std::string> parts = op.standsFor;
            parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
            record.diagnosis = fmt::format("A fusion made it of {}, and fusions are not predicted.", listed(parts));
        }
        if (!op.engine.empty()) node.recorded = std::make_shared<const Recorded>(std::move(record));
        m_nodes[place] = m_graph.add(std::move(node));
    }

    const std::vector<DumpedOp>& m_ops;
    const std::string& m_origin;
    std::unordered_map<std::string_view, std::size_t> m_places;
    std::vector<NodeId> m_nodes;  // by place in the dump
    std::unordered_map<std::string, NodeId> m_sources;
    UniqueNames m_names;
    Graph m_graph;
};

void takeTarget(const DumpedGraph& dump, Document& document) {
    document.target.policy = "cann";
    const Chip* chip = findChip(dump.soc);
    if (chip) document.target.options.set("soc", chip->soc);
    const bool hasMode = modeNamed(dump.precisionMode).has_value();
    const std::string_view usual = !dump.isTraining                ? "fp16"
                                   : !chip || chip->hasFloat32Cube ? "origin"
                                                                   : "allow_fp32_to_fp16";
    document.target.options.set("precision_mode", hasMode ? dump.precisionMode : usual);
    if (!chip)
        document.notices.push_back(
            fmt::format("The dump names no chip that we know, so predictions are for {}.", allChips().front().soc));
    if (!hasMode)
        document.notices.push_back(
            fmt::format("The dump names no precision mode that we know, so predictions take the default, {}.", usual));
}

}  // namespace

Document documentOf(const DumpedGraph& dump, const std::string& origin) {
    Document document;
    document.graph = Importer(dump, origin).run();
    document.dialect = "cann";
    takeTarget(dump, document);
    if (std::ranges::all_of(dump.ops, [](const DumpedOp& op) { return op.engine.empty(); })) {
        document.notices.emplace_back(
            "This dump is from before engines were chosen, or leaves them out, so it records no choice. The one named "
            "ge_proto_*_Build.txt does.");
        return document;
    }
    const auto inserted = [&dump](std::string_view type) {
        return std::ranges::count_if(dump.ops,
                                     [type](const DumpedOp& op) { return op.type == type && isInserted(op); });
    };
    document.notices.push_back(fmt::format(
        "This is the graph after CANN's fusions, in which it kept {} and {} TransData of those that it inserted.",
        counted(inserted("Cast"), "Cast"), inserted("TransData")));
    return document;
}

}  // namespace kernelscope::cann
