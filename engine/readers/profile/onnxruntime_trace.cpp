#include <algorithm>
#include <unordered_map>

#include "engine/base/json_parser.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/readers/onnx_type_names.h"
#include "engine/readers/profile/profile_rows.h"

namespace kernelscope {
namespace {

constexpr std::string_view kKernelEvent = "_kernel_time";

/// From `[{"float": [64, 64]}, ...]`.
std::vector<ProfileRow::Tensor> tensorsOf(const Json& list) {
    std::vector<ProfileRow::Tensor> tensors;
    for (const Json& tensor : list.items()) {
        for (const JsonMember& type : tensor.members()) {
            const auto dims = type.value.asInts();
            const bool usable = dims && dims->size() <= limits::kRank && std::ranges::all_of(*dims, isKnown);
            tensors.push_back({{dtypeOfOnnxName(type.key)}, usable ? Shape(*dims) : Shape::unranked()});
        }
    }
    return tensors;
}

ProfileRow rowOf(std::string_view name, const Json& args) {
    const std::string_view provider = args["provider"].text();
    ProfileRow row{.name = std::string(name),
                   .op = std::string(args["op_name"].text()),
                   .backend = Symbol(provider.substr(0, provider.find("ExecutionProvider"))),
                   .inputs = tensorsOf(args["input_type_shape"]),
                   .outputs = tensorsOf(args["output_type_shape"])};
    const auto index =
        args["node_index"].isString() ? parseInteger(args["node_index"].text()) : args["node_index"].asInt();
    if (index && *index >= 0) row.index = *index;
    return row;
}

}  // namespace

bool isOnnxRuntimeTrace(std::string_view head) {
    const auto has = [head](std::string_view part) { return head.find(part) != std::string_view::npos; };
    return trimmed(head).starts_with('[') && has("\"cat\"") && has("\"dur\"") &&
           (has(kKernelEvent) || has("\"session_initialization\""));
}

std::vector<ProfileRow> readOnnxRuntimeTrace(const Input& input, Progress& progress) {
    std::vector<ProfileRow> rows;
    std::vector<std::vector<double>> durations;
    std::unordered_map<std::string, std::size_t> rowByName;
    std::size_t runs = 0;
    // As a member of an object the list is handed over event by event, and never held whole.
    const std::string text = fmt::format("{{\"\":{}}}", input.text());
    parseJson(text, input.name, [&](std::string_view, Json& event) {
        progress.step("Reading the profile", event.end, text.size());
        std::string_view name = event["name"].text();
        runs += name == "model_run";
        if (event["cat"].text() != "Node" || !name.ends_with(kKernelEvent)) return true;
        name.remove_suffix(kKernelEvent.size());
        const auto [found, isNew] = rowByName.try_emplace(std::string(name), rows.size());
        if (isNew) {
            rows.push_back(rowOf(name, event["args"]));
            durations.emplace_back();
        }
        durations[found->second].push_back(std::max(event["dur"].asNumber().value_or(0), 0.0));
        return true;
    });

    // The median leaves out the first run's allocations. A node of a loop runs several times in one run.
    for (std::size_t index = 0; index < rows.size(); ++index) {
        std::vector<double>& times = durations[index];
        std::ranges::sort(times);
        const double timesInARun = runs == 0 ? 1 : static_cast<double>(times.size()) / static_cast<double>(runs);
        rows[index].microseconds = times[(times.size() - 1) / 2] * timesInARun;
    }
    return rows;
}

}  // namespace kernelscope
