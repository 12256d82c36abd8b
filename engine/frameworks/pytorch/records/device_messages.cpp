#include "engine/frameworks/pytorch/records/message_forms.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/overload.h"

namespace kernelscope::pytorch {
namespace {

using logs::LogEntry;

/// `aten::add.out` is the op add.
LogEntry aboutOperator(std::string_view name, std::string_view before, std::string_view device) {
    const std::size_t colons = name.find("::");
    const std::string_view space = colons == std::string_view::npos ? "aten" : name.substr(0, colons);
    name.remove_prefix(colons == std::string_view::npos ? 0 : colons + 2);
    LogEntry entry = failureOf(name.substr(0, name.find('.')), before);
    if (space != "aten") entry.domain = space;
    for (const Symbol known : {kCpu, kCuda, kMps, kXpu}) {
        if (device.ends_with(known.view())) entry.options.set("device", lowered(known.view()));
    }
    return entry;
}

/// Of `The operator 'NAME' ...`.
std::string_view operatorIn(std::string_view before) {
    const std::string_view name = trimmed(logs::afterLast(before, "The operator '"));
    return name.size() > Cursor::kLongestName ? "" : name.substr(0, name.find('\''));
}

bool newestHas(std::string_view op, std::string_view device) {
    const Overload overload(newestRegistry(), Symbol(op), {}, Symbol(device));
    return overload.isKnown() && overload.entry() == "own";
}

std::string upgradeHint(const LogEntry& entry, std::string_view device) {
    if (!entry.domain.empty() || !newestHas(entry.op, device)) return {};
    return fmt::format(" PyTorch {} lists a {} kernel for it, so an upgrade may cure it.",
                       newestRegistry().info.version, device);
}

std::string aboutQuantised(const LogEntry& entry, std::string_view key, const std::vector<std::string_view>& offered) {
    if (!key.starts_with("Quantized")) {
        const bool staysOnCpu = key != "CPU" && std::ranges::count(offered, fmt::format("Quantized{}", key)) == 0;
        return fmt::format(
            "{} is a quantised kernel, but its input is still a float tensor. Quantise the input first: put a "
            "QuantStub "
            "before the layer, or call torch.quantize_per_tensor. The build is not at fault, and no cast helps.{}",
            entry.op, staysOnCpu ? " It also runs only on the CPU, so keep the model and its input there." : "");
    }
    if (key != "QuantizedCPU" && std::ranges::count(offered, "QuantizedCPU") > 0)
        return fmt::format("The quantised {} exists only on the CPU: keep the quantised model and its input there.",
                           entry.op);
    return fmt::format(
        "A quantised tensor reaches {}, which has no quantised kernel. Put a DeQuantStub before it, or for add, mul "
        "and "
        "cat use torch.ao.nn.quantized.FloatFunctional. A plain cast does not dequantise.",
        entry.op);
}

std::string whyNoKernel(const LogEntry& entry, std::string_view key, const std::vector<std::string_view>& offered) {
    const auto offers = [&offered](std::string_view name) { return std::ranges::count(offered, name) > 0; };
    const bool wantsQuantised = entry.domain == "quantized" || (offers("QuantizedCPU") && !offers("CPU"));
    if (key.starts_with("Quantized") || (wantsQuantised && !offers("CPU"))) return aboutQuantised(entry, key, offered);
    if (entry.domain == "quantized")
        return fmt::format("The quantised {} has no {} kernel: keep the quantised model and its input on the CPU.",
                           entry.op, key);
    if (key.starts_with("Sparse") || key.starts_with("Nested") || key.starts_with("Mkldnn")) {
        return fmt::format(
            "The layout is at fault, not the dtype or the build: {} has no kernel for {} tensors. Convert the tensor "
            "first, with {}.",
            entry.op, key, key.starts_with("Nested") ? "torch.nested.to_padded_tensor" : ".to_dense()");
    }
    if (key == "Meta")
        return "A tensor lies on the meta device, which holds no data: load the weights, or move the model with "
               "to_empty.";
    if (offers("SparseCPU") && !offers("CPU") && !offers("CUDA"))
        return fmt::format("{} is for sparse tensors, and this one is dense: convert it with .to_sparse().", entry.op);
    std::vector<std::string> devices;
    for (const std::string_view device : {"CPU", "CUDA", "MPS", "XPU"}) {
        if (offers(device)) devices.emplace_back(device);
    }
    const std::string lack = fmt::format("The backend is at fault, not a dtype: {} has no {} kernel here{}.", entry.op,
                                         key, devices.empty() ? "" : fmt::format(", only {}", listed(devices)));
    if (!entry.domain.empty() && key == "CPU")
        return lack + " Move the model and its input to that device, or use another implementation.";
    if (!entry.domain.empty()) {
        return fmt::format(
            "{} The package {} was built without {}, or for another PyTorch: install the build of it that matches "
            "your torch, from the same index.",
            lack, entry.domain, key);
    }
    if (entry.op.starts_with("empty") && key != "CPU") {
        return fmt::format(
            "{} No tensor can be made there at all, so this build of PyTorch lacks {}: install one that has it, or "
            "load with map_location=\"cpu\".",
            lack, key);
    }
    return fmt::format("{} Move that call's tensors to {}, and the result back.{}", lack,
                       devices.empty() ? "another device" : devices.front(), upgradeHint(entry, key));
}

LogEntry fallbackOf(std::string_view name, std::string_view before, std::string_view device) {
    LogEntry entry = aboutOperator(name, before, device);
    entry.status.reset();
    entry.backend = kCpu;
    entry.showsMissingKernel = true;
    if (device == "MPS" || device == "XPU") entry.options.set("cpu_fallback", true);
    entry.message = fmt::format("The operator '{}' ", name);
    entry.diagnosis =
        fmt::format("This is no failure: {} has no {} kernel, so each call copies its tensors to the CPU and back.{}{}",
                    entry.op, device, device == "MPS" ? " MPS warns only once, so other ops may fall back unseen." : "",
                    upgradeHint(entry, device));
    return entry;
}

}  // namespace

Reading couldNotRun(std::string_view before, Cursor& after) {
    const std::string_view name = after.until("' with arguments from the '", 200), key = after.until("'", 60);
    if (name.empty() || key.empty()) return std::nullopt;
    after.take("backend.");
    std::vector<std::string_view> offered;
    if (Cursor rest(after.rest()); rest.skipPast("available for these backends: [", 800)) {
        for (const std::string_view each : split(rest.rest().substr(0, rest.rest().find(']')), ','))
            offered.push_back(trimmed(each));
    }
    LogEntry entry = aboutOperator(name, before, key);
    entry.diagnosis = whyNoKernel(entry, key.ends_with("TensorId") ? key.substr(0, key.size() - 8) : key, offered);
    return entry;
}

Reading notImplementedForDevice(std::string_view before, Cursor& after) {
    const std::string_view device = after.until("device", 20), name = operatorIn(before);
    if (device.empty() || name.empty()) return std::nullopt;
    LogEntry entry = aboutOperator(name, before, device);
    entry.message =
        fmt::format("The operator '{}' is not {}", name, before.ends_with("currently ") ? "currently " : "current ");
    entry.diagnosis = fmt::format(
        "{} has no {} kernel, for any dtype. Set PYTORCH_ENABLE_{}_FALLBACK=1 before Python starts, and it "
        "runs on the CPU, with copies both ways.{}",
        entry.op, device, device, upgradeHint(entry, device));
    return entry;
}

Reading fallsBackToCpu(std::string_view before, Cursor& after) {
    const std::string_view device = after.until("backend", 20), name = operatorIn(before);
    if (device.empty() || name.empty() || !after.skipPast("to run on the CPU", 40)) return std::nullopt;
    return fallbackOf(name, before, device);
}

Reading xpuFallsBack(std::string_view before, Cursor& /*after*/) {
    const std::string_view name = operatorIn(before);
    return name.empty() ? Reading() : fallbackOf(trimmed(name), before, "XPU");
}

}  // namespace kernelscope::pytorch
