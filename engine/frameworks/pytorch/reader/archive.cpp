#include "engine/frameworks/pytorch/reader/archive.h"

#include <algorithm>

#include "engine/base/json_parser.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/base/zip_archive.h"
#include "engine/frameworks/pytorch/policy/options.h"
#include "engine/frameworks/pytorch/promotion.h"
#include "engine/frameworks/pytorch/reader/graph_builder.h"
#include "engine/readers/unread/unread_kind.h"

namespace kernelscope::pytorch {
namespace {

constexpr std::int64_t kSchema = 8;
/// PyTorch stores its entries, and JSON that someone packed again shrinks to a fiftieth at most.
constexpr std::uint64_t kMostInflation = 200, kAlwaysAllowed = 1U << 20U;
constexpr std::string_view kOlderGraph = "serialized_exported_program.json";

bool isGraphEntry(std::string_view name) {
    const std::vector<std::string_view> parts = split(name, '/');
    return parts.back() == kOlderGraph || (parts.size() > 1 && parts[parts.size() - 2] == "models" &&
                                           name.ends_with(".json") && !parts.back().starts_with("._"));
}

std::vector<std::string> graphEntriesOf(const ZipArchive& archive, const Input& input) {
    std::vector<std::string> names = archive.names();
    const auto has = [&names](std::string_view part) {
        return std::ranges::any_of(names, [part](const std::string& name) { return name.find(part) != name.npos; });
    };
    const std::string what = has("/aotinductor/") ? "it holds compiled code, which is never loaded, but no graph"
                             : has(".pkl")        ? "it holds pickles, which are never loaded, but no exported graph"
                                                  : "it holds no exported graph";
    std::erase_if(names, std::not_fn(isGraphEntry));
    if (names.empty()) {
        throw Error(
            {.file = input.name,
             .cause = what,
             .hint = "Save the model with torch.export.save(torch.export.export(model, inputs), \"model.pt2\")."});
    }
    std::ranges::stable_partition(names, [](const std::string& name) { return name.ends_with("/model.json"); });
    return names;
}

void chooseRelease(std::string_view version, Document& document) {
    const std::string_view release = releaseNearest(version);
    document.target.options.set("release", release);
    if (version.empty() || version.starts_with(fmt::format("{}.", release))) return;
    document.notices.push_back(
        fmt::format("The file was saved by PyTorch {}. This answer is for {}, the nearest release that was checked, "
                    "and kernels and "
                    "attention's rules move between releases.",
                    printable(version), release));
}

/// Autocast around an export leaves no mark but this: an op that it lowers gives a 16-bit float for a float32.
void detectAutocast(Document& document) {
    const Graph& graph = document.graph;
    for (const NodeId id : graph.ops()) {
        const Node& node = graph[id];
        const auto isFloat32 = [&graph](Value input) { return graph.typeOf(input).dtype == DType::Float32; };
        const DType result = graph.typeOf({id}).dtype;
        if (!isHalf(result) || node.attributes.find("autocast") || node.inputs.empty() || !isFloat32(node.inputs[0]) ||
            Overload(newestRegistry(), node.op, node.attributes, kCpu).autocastClass() != "lower")
            continue;
        document.target.options.set("autocast", nameOf(result));
        document.notices.push_back(
            fmt::format("The model was exported under autocast, since {} gives {} for float32 inputs. So the option "
                        "autocast starts as {}.",
                        node.name, result, result));
        return;
    }
}

}  // namespace

bool isExportedProgram(const Input& input, std::string_view head) {
    // People also unpack the archive, and open the graph.
    if (!ZipArchive::recognises(input))
        return trimmed(head).starts_with('{') && head.find("\"graph_module\":") != head.npos &&
               head.find("\"kernelscope") == head.npos;
    // An archive that was cut off has lost its index, but not the name of its first entry.
    constexpr std::size_t kSampled = 1U << 16U;
    const FileEnds file{input.bytes.substr(0, kSampled),
                        input.bytes.substr(input.bytes.size() - std::min(input.bytes.size(), kSampled))};
    return file.has("archive_format") || file.has("data/weights/") || file.has("models/model.json") ||
           file.has(kOlderGraph) || (lowered(input.name).ends_with(".pt2") && !file.has("data.pkl"));
}

Document readExportedProgram(const Input& input, Progress& progress) {
    progress.step("Unpacking the graph");
    std::vector<std::string> entries;
    Input entry = input;
    if (ZipArchive::recognises(input)) {
        const ZipArchive archive(input);
        entries = graphEntriesOf(archive, input);
        entry = archive.read(entries.front(),
                             std::min(limits::kTextFileBytes, kAlwaysAllowed + kMostInflation * input.bytes.size()));
    }
    const std::string text = entry.text();
    const JsonSource source{entry.name, text};
    const Json json = parseJson(text, entry.name);
    const JsonField root(json, source), schema = root.required("schema_version");
    Document document = buildGraph(root.required("graph_module"), progress);
    if (const std::int64_t major = schema["major"].json().asInt().value_or(0); major != kSchema) {
        document.warnings.push_back(
            {.file = input.name,
             .cause = fmt::format("its schema has the version {}, and only {} is known, so parts may be misread", major,
                                  kSchema)});
    }
    if (entries.size() > 1) {
        document.notices.push_back(fmt::format("The archive holds {}, and only {} is shown.",
                                               counted(entries.size(), "model"), printable(entries.front())));
    }
    chooseRelease(root["torch_version"].text(), document);
    detectAutocast(document);
    return document;
}

}  // namespace kernelscope::pytorch
