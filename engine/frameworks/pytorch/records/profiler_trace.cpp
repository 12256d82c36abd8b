#include "engine/frameworks/pytorch/records/profiler_trace.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <unordered_map>

#include "engine/base/json_parser.h"
#include "engine/base/limits.h"
#include "engine/base/text.h"
#include "engine/frameworks/pytorch/overload.h"
#include "engine/frameworks/pytorch/records/type_names.h"
#include "engine/frameworks/pytorch/strides.h"

namespace kernelscope::pytorch {
namespace {

constexpr std::string_view kAten = "aten::", kCopy = "aten::_to_copy";

/// The op inside a call that shows its backend.
constexpr std::pair<std::string_view, std::string_view> kBackends[] = {
    {"aten::_scaled_dot_product_attention_math", "MATH"},
    {"aten::_scaled_dot_product_flash_attention", "FLASH"},
    {"aten::_scaled_dot_product_efficient_attention", "EFFICIENT"},
    {"aten::_scaled_dot_product_cudnn_attention", "CUDNN"},
    {"aten::mkldnn_convolution", "ONEDNN"},
    {"aten::cudnn_convolution", "CUDNN"},
    {"aten::_conv_depthwise2d", "DEPTHWISE"},
    {"aten::conv_depthwise3d", "DEPTHWISE"},
    {"aten::_nnpack_spatial_convolution", "NNPACK"},
    {"aten::thnn_conv2d", "NATIVE"},
    {"aten::slow_conv", "NATIVE"},
};
/// The arguments of the calls whose choice can be replayed, in order.
const std::map<std::string_view, std::vector<std::string_view>> kArguments{
    {"scaled_dot_product_attention", {"", "", "", "", "dropout_p", "is_causal", "scale", "enable_gqa"}},
    {"conv1d", {"", "", "", "stride", "padding", "dilation", "groups"}},
    {"conv2d", {"", "", "", "stride", "padding", "dilation", "groups"}},
    {"conv3d", {"", "", "", "stride", "padding", "dilation", "groups"}},
};
/// c10's own numbering, which is not an export's.
const std::map<std::int64_t, std::string_view> kScalarTypes{
    {0, "uint8"},           {1, "int8"},        {2, "int16"},         {3, "int32"},
    {4, "int64"},           {5, "float16"},     {6, "float32"},       {7, "float64"},
    {8, "complexhalf"},     {9, "complex64"},   {10, "complex128"},   {11, "bool"},
    {15, "bfloat16"},       {23, "float8e5m2"}, {24, "float8e4m3fn"}, {25, "float8e5m2fnuz"},
    {26, "float8e4m3fnuz"}, {27, "uint16"},     {28, "uint32"},       {29, "uint64"},
    {44, "float8e8m0"}};

struct Event {
    Symbol name;
    std::size_t thread = 0;
    double start = 0, duration = 0;
    std::int64_t id = 0;
    const Json* arguments = nullptr;  ///< null for an annotation

    double end() const { return start + duration; }
};

struct Timeline {
    std::vector<Event> events;
    std::unordered_map<std::string, Json> arguments;    ///< each distinct set once
    std::unordered_map<std::int64_t, double> onDevice;  ///< the kernels' time, by the id of the op that launched them
    Json options;
    bool showsCpuKernels = false;

    void add(const Json& event) {
        const std::string category = lowered(event["cat"].text());
        const std::string_view name = event["name"].text();
        const Json& args = event["args"];
        const std::int64_t id = args["External id"].asInt().value_or(0);
        const double duration = event["dur"].asNumber().value_or(0);
        if (category == "kernel" || category == "gpu_memcpy") onDevice[id] += duration;
        const bool isCudas = name.starts_with("aten::cudnn_") || name.ends_with("_attention_forward");
        if (category == "cuda_runtime" || isCudas) options.set("device", "cuda");
        showsCpuKernels |= name.ends_with("_for_cpu") || name.starts_with("aten::mkldnn_");
        if (name.starts_with("autograd::engine")) options.set("training", true);

        const bool isOp = name.starts_with(kAten);
        if (event["ph"].text() != "X" || (!isOp && (category != "user_annotation" || name.starts_with("ProfilerStep"))))
            return;
        Json own;
        for (const std::string_view key : {"Input type", "Input Dims", "Input Strides", "Concrete Inputs"})
            own.set(key, args[key]);
        events.push_back({Symbol(name), event["tid"].hash() + event["pid"].hash() * 31,
                          event["ts"].asNumber().value_or(0), duration, id,
                          isOp ? &arguments.try_emplace(own.dump(), own).first->second : nullptr});
    }
};

Timeline timelineOf(const Input& input, Progress& progress) {
    Timeline timeline;
    const std::string text = input.text();
    const Json rest = parseJson(text, input.name, [&](std::string_view list, Json& event) {
        progress.step("Reading the events", event.end, text.size());
        if (list == "traceEvents") timeline.add(event);
        return list == "traceEvents";
    });
    const Json::Array& devices = rest["deviceProperties"].items();
    if (timeline.options.find("device") && !devices.empty()) {
        timeline.options.set(
            "capability", fmt::format("{}.{}", devices[0]["computeMajor"].dump(), devices[0]["computeMinor"].dump()));
    } else if (!timeline.options.find("device") && (devices.empty() || timeline.showsCpuKernels)) {
        timeline.options.set("device", "cpu");
    }
    std::ranges::stable_sort(timeline.events, {},
                             [](const Event& event) { return std::tuple(event.thread, event.start, -event.duration); });
    return timeline;
}

const Json& itemAt(const Json& list, std::size_t index) {
    static const Json kNone;
    return index < list.items().size() ? list.items()[index] : kNone;
}

/// `True`, `0.1` or `[1, 1]`.
Json valueOf(std::string_view text) {
    if (text == "True" || text == "False") return text == "True";
    Json numbers;
    for (const std::string_view part :
         text.starts_with('[') ? split(text.substr(1, text.size() - 2), ',') : std::vector<std::string_view>())
        numbers.push(parseInteger(trimmed(part)).value_or(1));
    double number = 0;
    const bool isNumber = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
    return isNumber ? Json(number) : numbers;
}

ProfileRow rowOf(const Event& call) {
    const Json& arguments = *call.arguments;
    ProfileRow row{.op = std::string(call.name.view().substr(kAten.size()))};
    std::vector<Strides> strides;
    for (std::size_t index = 0; index < arguments["Input type"].items().size(); ++index) {
        const DType dtype = dtypeInMessage(arguments["Input type"].items()[index].text());
        const auto sizes = itemAt(arguments["Input Dims"], index).asInts();
        if (dtype == DType::Unknown || !sizes || sizes->size() > limits::kRank || !std::ranges::all_of(*sizes, isKnown))
            continue;
        row.inputs.push_back({{dtype}, Shape(*sizes)});
        strides.push_back({itemAt(arguments["Input Strides"], index).asInts().value_or(std::vector<std::int64_t>())});
    }
    if (const auto names = kArguments.find(row.op); names != kArguments.end()) {
        for (std::size_t index = 0; index < names->second.size(); ++index) {
            Json value = valueOf(itemAt(arguments["Concrete Inputs"], index).text());
            if (!names->second[index].empty() && !value.isNull())
                row.attributes.set(names->second[index], std::move(value));
        }
        row.replayable = row.inputs.size() >= 2 && !row.attributes.isNull();
        describeStrides(Symbol(row.op), strides, row.attributes);
    }
    const auto code = call.name == kCopy ? parseInteger(itemAt(arguments["Concrete Inputs"], 1).text()) : std::nullopt;
    if (const auto name = kScalarTypes.find(code.value_or(-1)); name != kScalarTypes.end() && !row.inputs.empty())
        row.outputs.push_back({{dtypeInMessage(name->second)}, row.inputs[0].shape});
    // A trace has no outputs. A call without any port would count as one that is not known to have run.
    if (row.inputs.empty()) row.outputs.push_back({{}, Shape::unranked()});
    return row;
}

/// Calls that are alike become one row.
class Rows {
public:
    explicit Rows(const Timeline& timeline) : m_timeline(timeline) {
        const std::string_view device = timeline.options["device"].text();
        m_device = device == "cuda" ? kCuda : device == "cpu" ? kCpu : Symbol();
    }

    /// `events` are an outermost op and all that ran inside it.
    void addCall(const std::string& scope, std::span<const Event> events) {
        const Event* call = &events.front();
        Symbol backend;
        double time = timeOf(events);
        for (std::size_t index = 1; index < events.size(); ++index) {
            const Event& inner = events[index];
            // Under autocast an op casts its inputs, and then calls itself.
            if (inner.name == events.front().name && inner.arguments) call = &inner;
            for (const auto& [start, name] : kBackends) {
                if (backend.empty() && inner.name.view().starts_with(start)) backend = Symbol(name);
            }
            if (inner.name != kCopy || events.front().name == kCopy) continue;
            const std::span copy = within(events.subspan(index));
            add(fmt::format("{}{}/", scope, events.front().name.view().substr(kAten.size())), inner, {}, timeOf(copy));
            time -= timeOf(copy);
            index += copy.size() - 1;
        }
        add(scope, *call, backend, time);
    }

    /// The first event, and those after it that lie inside it.
    static std::span<const Event> within(std::span<const Event> events) {
        const auto isOutside = [&first = events.front()](const Event& other) {
            return other.thread != first.thread || other.start >= first.end();
        };
        return events.first(std::find_if(events.begin() + 1, events.end(), isOutside) - events.begin());
    }

    std::vector<ProfileRow> finish() && {
        for (std::size_t index = 0; index < m_rows.size(); ++index)
            m_rows[index].name += fmt::format(" ×{}", m_calls[index]);
        if (!m_rows.empty()) m_rows.front().options = m_timeline.options;
        return std::move(m_rows);
    }

private:
    /// On a device, an op's own time is only that of launching.
    double timeOf(std::span<const Event> events) const {
        if (m_timeline.onDevice.empty()) return events.front().duration;
        double sum = 0;
        for (const Event& event : events) {
            if (const auto found = m_timeline.onDevice.find(event.id); found != m_timeline.onDevice.end())
                sum += found->second;
        }
        return sum;
    }

    void add(const std::string& scope, const Event& call, Symbol backend, double time) {
        const auto [entry, isNew] =
            m_indexes.try_emplace({scope, call.name.id(), backend.id(), call.arguments}, m_rows.size());
        if (isNew) {
            ProfileRow& row = m_rows.emplace_back(rowOf(call));
            row.name = scope + row.op;
            row.backend = backend.empty() ? m_device : backend;
            row.replayable =
                row.replayable && !backend.empty() && (m_device == kCpu || m_timeline.options.find("capability"));
            m_calls.push_back(0);
        }
        m_rows[entry->second].microseconds = m_rows[entry->second].microseconds.value_or(0) + std::max(time, 0.0);
        ++m_calls[entry->second];
    }

    const Timeline& m_timeline;
    Symbol m_device;
    std::vector<ProfileRow> m_rows;
    std::vector<std::size_t> m_calls;
    std::map<std::tuple<std::string, std::uint32_t, std::uint32_t, const Json*>, std::size_t> m_indexes;
};

std::vector<ProfileRow> readTrace(const Input& input, Progress& progress) {
    const Timeline timeline = timelineOf(input, progress);
    Rows rows(timeline);
    std::vector<const Event*> annotations;
    for (std::span<const Event> rest = timeline.events; !rest.empty();) {
        progress.step("Nesting the events", timeline.events.size() - rest.size(), timeline.events.size());
        const Event& event = rest.front();
        std::erase_if(annotations, [&event](const Event* open) {
            return open->thread != event.thread || open->end() <= event.start;
        });
        const std::span call = event.arguments ? Rows::within(rest) : rest.first(1);
        rest = rest.subspan(call.size());
        if (!event.arguments) {
            if (annotations.size() < limits::kNesting) annotations.push_back(&event);
            continue;
        }
        std::string scope;
        for (const Event* annotation : annotations) scope += fmt::format("{}/", annotation->name);
        rows.addCall(scope, call);
    }
    return std::move(rows).finish();
}

bool isTrace(std::string_view head) {
    const auto has = [head](std::string_view part) { return head.find(part) != std::string_view::npos; };
    return trimmed(head).starts_with('{') && (has("\"traceEvents\"") || has("\"deviceProperties\"")) &&
           (has("\"schemaVersion\"") || has("\"cpu_op\""));
}

}  // namespace

ProfileFormat profilerTraceFormat() {
    return {.title = "PyTorch's trace (export_chrome_trace)",
            .namesAdvice = "A trace of PyTorch names no nodes: open it by itself.",
            .recognises = isTrace,
            .read = readTrace,
            .policyFor = [](const std::vector<ProfileRow>&, std::string_view) { return std::string_view("pytorch"); },
            .graphShapeOf = [](const ProfileRow::Tensor& tensor) { return tensor.shape; }};
}

}  // namespace kernelscope::pytorch
