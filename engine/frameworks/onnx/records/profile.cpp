#include "engine/frameworks/onnx/records/profile.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "engine/base/json_parser.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/frameworks/onnx/records/type_names.h"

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

/// One run of one kernel.
struct Event {
    std::size_t kernel;
    std::int64_t thread;
    double start, duration;
};

struct Timeline {
    std::vector<ProfileRow> kernels;  ///< one for each name
    std::vector<Event> events;
    std::size_t runs = 0;
};

Timeline readTimeline(const Input& input, Progress& progress) {
    Timeline timeline;
    std::unordered_map<std::string, std::size_t> byName;
    // As a member of an object the list is handed over event by event, and never held whole.
    const std::string text = fmt::format("{{\"\":{}}}", input.text());
    parseJson(text, input.name, [&](std::string_view, Json& event) {
        progress.step("Reading the profile", event.end, text.size());
        std::string_view name = event["name"].text();
        timeline.runs += name == "model_run";
        if (event["cat"].text() != "Node" || !name.ends_with(kKernelEvent)) return true;
        name.remove_suffix(kKernelEvent.size());
        const auto [found, isNew] = byName.try_emplace(std::string(name), timeline.kernels.size());
        if (isNew) timeline.kernels.push_back(rowOf(name, event["args"]));
        timeline.events.push_back({found->second, event["tid"].asInt().value_or(0), event["ts"].asNumber().value_or(0),
                                   std::max(event["dur"].asNumber().value_or(0), 0.0)});
        return true;
    });
    return timeline;
}

bool runsSubgraphs(std::string_view op) {
    constexpr auto kOps = std::to_array<std::string_view>(
        {"If", "Loop", "Scan", "BeamSearch", "GreedySearch", "Sampling", "WhisperBeamSearch"});
    return std::ranges::count(kOps, op) > 0;
}

/// The time of a Loop includes that of its body's nodes, which have events of their own. This takes it out again, and
/// gives a name a row for each graph that it occurs in.
class Unnesting {
public:
    std::vector<ProfileRow> rows;
    std::vector<std::vector<double>> durations;  ///< by row

    /// Events come by thread, then by start.
    void add(const Event& event, const ProfileRow& kernel) {
        const auto encloses = [&event](const Open& owner) {
            return owner.thread == event.thread && event.start + event.duration <= owner.end;
        };
        while (!m_open.empty() && !encloses(m_open.back())) m_open.pop_back();
        std::optional<std::size_t> within;
        if (!m_open.empty()) {
            within = m_open.back().row;
            double& ownersTime = durations[*within].back();
            ownersTime = std::max(ownersTime - event.duration, 0.0);
        }
        const auto [found, isNew] = m_rows.try_emplace({event.kernel, within}, rows.size());
        if (isNew) {
            rows.emplace_back(kernel).within = within;
            durations.emplace_back();
        }
        durations[found->second].push_back(event.duration);
        if (runsSubgraphs(kernel.op)) m_open.push_back({found->second, event.thread, event.start + event.duration});
    }

private:
    struct Open {
        std::size_t row;
        std::int64_t thread;
        double end;
    };

    std::vector<Open> m_open;
    std::map<std::pair<std::size_t, std::optional<std::size_t>>, std::size_t> m_rows;
};

}  // namespace

bool isOnnxRuntimeTrace(std::string_view head) {
    const auto has = [head](std::string_view part) { return head.find(part) != std::string_view::npos; };
    return trimmed(head).starts_with('[') && has("\"cat\"") && has("\"dur\"") &&
           (has(kKernelEvent) || has("\"session_initialization\""));
}

std::vector<ProfileRow> readOnnxRuntimeTrace(const Input& input, Progress& progress) {
    Timeline timeline = readTimeline(input, progress);
    // An owner's event follows those of its body in the file.
    if (std::ranges::any_of(timeline.kernels, runsSubgraphs, &ProfileRow::op)) {
        std::ranges::stable_sort(timeline.events, {}, [](const Event& event) {
            return std::tuple(event.thread, event.start, -event.duration);
        });
    }
    Unnesting unnested;
    for (const Event& event : timeline.events) unnested.add(event, timeline.kernels[event.kernel]);

    // The median leaves out the first run's allocations. A node of a loop runs several times in one run.
    for (std::size_t index = 0; index < unnested.rows.size(); ++index) {
        std::vector<double>& times = unnested.durations[index];
        std::ranges::sort(times);
        const double timesInARun =
            timeline.runs == 0 ? 1 : static_cast<double>(times.size()) / static_cast<double>(timeline.runs);
        unnested.rows[index].microseconds = times[(times.size() - 1) / 2] * timesInARun;
    }
    return std::move(unnested.rows);
}

ProfileFormat onnxRuntimeProfileFormat() {
    return {
        .title = "ONNX Runtime's JSON (enable_profiling)",
        .namesAdvice = "With --runtime or --optimised, they are joined through the optimised graph.",
        .recognises = isOnnxRuntimeTrace,
        .read = readOnnxRuntimeTrace,
        .policyFor = [](const std::vector<ProfileRow>&, std::string_view) { return std::string_view("onnxruntime"); },
        .graphShapeOf = [](const ProfileRow::Tensor& tensor) { return tensor.shape; }};
}

}  // namespace kernelscope
