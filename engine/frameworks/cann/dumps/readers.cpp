#include "engine/frameworks/cann/dumps/readers.h"

#include <algorithm>
#include <map>

#include "engine/base/json_parser.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/frameworks/cann/dumps/dumped_graph.h"
#include "engine/frameworks/cann/dumps/text_proto.h"
#include "engine/frameworks/cann/formats.h"

namespace kernelscope::cann {
namespace {

constexpr std::string_view kEngineKey = "_ge_attr_op_kernel_lib_name", kStandsForKey = "_datadump_original_op_names";

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string textOf(const Json& value) { return validUtf8(value.text()); }

std::vector<std::string> textsOf(const Json& field) {
    std::vector<std::string> texts;
    for (const Json& item : each(field)) texts.push_back(textOf(item));
    return texts;
}

/// A lone -2 is CANN's unknown rank.
Shape shapeOf(const Json& dims) {
    Shape shape;
    for (const Json& dim : each(dims)) shape.dims.push_back(dim.asInt().value_or(kUnknownDim));
    const bool isOdd = std::ranges::any_of(shape.dims, [](Dim dim) { return dim < kUnknownDim; });
    return isOdd || shape.rank() > limits::kRank ? Shape::unranked() : shape;
}

DumpedTensor tensorOf(const Json& dtype, const Json& layout, const Json& originDType, const Json& originLayout,
                      Shape shape) {
    const auto formatOf = [](const Json& name) {
        return has(name.text(), "RESERVED") ? kNd : formatNamed(textOf(name));
    };
    const auto dtypeOf = [](const Json& name) {
        return has(name.text(), "RESERVED") ? DType::Unknown : dtypeNamed(textOf(name));
    };
    return {{dtypeOf(dtype), formatOf(layout)}, {dtypeOf(originDType), std::move(shape)}, formatOf(originLayout)};
}

/// Older models give only the kind of kernel.
std::string engineOf(const Json& library, const Json& implyType) {
    constexpr int kTbe = 1, kAiCpuKind = 3;
    if (!library.text().empty()) return textOf(library);
    return implyType.asInt() == kTbe ? "AIcoreEngine" : implyType.asInt() == kAiCpuKind ? "aicpu" : "";
}

void noteSetting(std::string_view key, const Json& value, DumpedGraph& dump) {
    const std::string_view text = value.text();
    if (text.empty()) return;
    if (key == "soc_version" || key.ends_with("ge.socVersion")) dump.soc = text;
    if (key == "target_type" && text == "MINI" && dump.soc.empty()) dump.soc = "Ascend310";
    if (key.ends_with("ge.exec.precision_mode") || key.ends_with("ge.exec.precision_mode_v2"))
        dump.precisionMode = text;
    if (key.ends_with("ge.graphRunMode")) dump.isTraining = text == "1";
    if (const std::size_t flag = key == "atc_cmdline" ? text.find("--precision_mode") : std::string_view::npos;
        flag != std::string_view::npos) {
        const std::string_view mode = text.substr(std::min(text.find_first_of("= ", flag), text.size() - 1) + 1);
        dump.precisionMode = mode.substr(0, mode.find(' '));
    }
}

/// Settings stand at many depths.
void findSettings(const Json& json, DumpedGraph& dump) {
    if (const Json* key = json.find("key")) noteSetting(key->text(), json["value"]["s"], dump);
    if (const Json* name = json.find("name")) noteSetting(name->text(), json["s"], dump);
    for (const Json& item : json.items()) findSettings(item, dump);
    for (const JsonMember& member : json.members()) findSettings(member.value, dump);
}

const Json& attributeOf(const Json& owner, std::string_view key) {
    static const Json kNone;
    const auto attributes = each(owner["attr"]);
    const auto found =
        std::ranges::find(attributes, key, [](const Json& attribute) { return attribute["key"].text(); });
    return found == attributes.end() ? kNone : (*found)["value"];
}

std::vector<DumpedTensor> tensorsOfDescs(const Json& descs) {
    std::vector<DumpedTensor> tensors;
    for (const Json& desc : each(descs)) {
        const Json& origin = attributeOf(desc, "origin_shape")["list"];  // a scalar's has no items
        tensors.push_back(tensorOf(desc["dtype"], desc["layout"], attributeOf(desc, "origin_data_type")["s"],
                                   attributeOf(desc, "origin_format")["s"],
                                   shapeOf(origin.isNull() ? desc["shape"]["dim"] : origin["i"])));
    }
    return tensors;
}

DumpedOp opOfProto(const Json& op) {
    return {textOf(op["name"]),
            textOf(op["type"]),
            textsOf(op["input"]),
            tensorsOfDescs(op["input_desc"]),
            tensorsOfDescs(op["output_desc"]),
            engineOf(attributeOf(op, kEngineKey)["s"], attributeOf(op, "imply_type")["i"]),
            textsOf(attributeOf(op, kStandsForKey)["list"]["s"])};
}

/// In the ONNX form a tensor is a group of attributes, and a subgraph a node.
void addOpsOfOnnxForm(const Json& graph, DumpedGraph& dump) {
    for (const Json& node : each(graph["node"])) {
        std::map<std::string, const Json*, std::less<>> attributes;
        for (const Json& attribute : each(node["attribute"])) {
            attributes.emplace(attribute["name"].text(), &attribute);
            if (const Json* inner = attribute.find("g")) addOpsOfOnnxForm(*inner, dump);
        }
        if (!node["op_type"].text().starts_with("ge:")) continue;
        const auto valueOf = [&attributes](std::string_view name, std::string_view kind) {
            const auto found = attributes.find(name);
            return found == attributes.end() ? Json() : (*found->second)[kind];
        };
        const auto tensorsOf = [&](std::string_view side) {
            std::vector<DumpedTensor> tensors;
            const auto part = [&](std::string_view what, std::string_view kind = "s") {
                return valueOf(fmt::format("{}_desc_{}:{}", side, what, tensors.size()), kind);
            };
            while (!part("dtype").isNull())
                tensors.push_back(tensorOf(part("dtype"), part("layout"), part("origin_dtype"), part("origin_layout"),
                                           shapeOf(part("origin_shape", "ints"))));
            return tensors;
        };
        dump.ops.push_back({textOf(node["name"]), textOf(node["op_type"]).substr(3), textsOf(node["input"]),
                            tensorsOf("input"), tensorsOf("output"),
                            engineOf(valueOf(kEngineKey, "s"), valueOf("imply_type", "i")),
                            textsOf(valueOf(kStandsForKey, "strings"))});
    }
}

bool isJson(std::string_view text) { return trimmed(text).starts_with('{'); }

void collectFusions(const Json& json, std::map<std::string, std::int64_t>& times) {
    for (const JsonMember& member : json.members()) {
        const Json& count = member.value["effect_times"];
        const std::int64_t taken = count.asInt().value_or(parseInteger(count.text()).value_or(0));
        if (taken > 0 && taken < INT32_MAX) times[member.key] += taken;
        collectFusions(member.value, times);
    }
}

}  // namespace

bool isGraphDump(const Input& /*input*/, std::string_view head) {
    if (isJson(head)) return has(head, "\"VT_LIST_") || (has(head, "\"output_desc\"") && has(head, "\"layout\""));
    return (has(head, "output_desc {") && has(head, "op {")) || (has(head, "op_type: \"ge:") && has(head, "node {"));
}

Document readGraphDump(const Input& input, Progress& progress) {
    const std::string text = input.text();
    const Json json = isJson(text) ? parseJson(text, input.name) : parseTextProto(text, input.name, progress);
    if (has(text, "attr_name_enum")) {
        throw Error({.file = input.name,
                     .cause = "the names of its attributes are coded as numbers, which Kernelscope cannot read",
                     .hint = "Run ATC again with DUMP_GE_GRAPH=2, and open the dump that is named Build."});
    }
    DumpedGraph dump;
    findSettings(json, dump);
    for (const Json& graph : each(json["graph"])) {
        for (const Json& op : each(graph["op"])) dump.ops.push_back(opOfProto(op));
        addOpsOfOnnxForm(graph, dump);
    }
    if (dump.ops.empty())
        throw Error({.file = input.name, .cause = "it looks like a dump of CANN, but has no graph with ops"});
    if (dump.ops.size() > limits::kNodes)
        throw Error({.file = input.name, .cause = fmt::format("it has more than {} ops", limits::kNodes)});
    if (std::ranges::all_of(dump.ops, [](const DumpedOp& op) { return op.outputTensors.empty(); }))
        throw Error({.file = input.name,
                     .cause = "the dump has no dtypes or formats",
                     .hint = "Dump again with DUMP_GE_GRAPH=2."});
    return documentOf(dump, input.path.empty() ? input.name : input.path.filename().string());
}

bool isFusionResult(const Input& /*input*/, std::string_view head) {
    return isJson(head) && has(head, "\"effect_times\"");
}

Document readFusionResult(const Input& input, Progress& /*progress*/) {
    std::map<std::string, std::int64_t> times;
    collectFusions(parseJson(input.text(), input.name), times);
    std::vector<std::string> passes;
    passes.reserve(times.size());
    for (const auto& [pass, count] : times) passes.push_back(fmt::format("{} ({})", pass, count));
    Document document;
    document.target.policy = "cann";
    document.notices = {
        passes.empty() ? "No fusion pass of CANN took effect."
                       : fmt::format("These fusion passes of CANN took effect, this many times: {}.", listed(passes)),
        "This file names no node. A dump made with DUMP_GE_GRAPH=2, or the JSON of the .om model, shows what was "
        "fused."};
    return document;
}

}  // namespace kernelscope::cann
