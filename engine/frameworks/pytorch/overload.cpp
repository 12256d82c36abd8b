#include "engine/frameworks/pytorch/overload.h"

#include <algorithm>

#include "engine/catalog.h"

namespace kernelscope::pytorch {
namespace {

const Json kNothing;

const OpEntry* descriptionOf(std::span<const OpEntry> entries, const Json& wanted) {
    const OpEntry* fullest = nullptr;
    const auto operands = [](const OpEntry& entry) { return entry.details["operands"].items().size(); };
    for (const OpEntry& entry : entries) {
        if (!entry.backend.empty()) continue;
        if (entry.details["overload"] == wanted) return &entry;
        if (!fullest || operands(entry) > operands(*fullest)) fullest = &entry;
    }
    return wanted.isNull() ? fullest : nullptr;
}

}  // namespace

Overload::Overload(const Registry& registry, Symbol op, const Json& attributes, Symbol device)
    : m_device(device), m_description(descriptionOf(registry.entriesOf(op), attributes["overload"])) {
    const Json::Array& devices = registry.details["devices"].items();
    m_deviceIndex = std::ranges::find(devices, device.view(), &Json::text) - devices.begin();
    const Symbol probed = device == kMps ? kCpu : device == kXpu ? kCuda : device;
    for (const OpEntry& entry : registry.entriesOf(op)) {
        if (entry.backend == probed && entry.details["overload"] == described("overload") && isKnown())
            m_probe = &entry;
    }
    if (device == kMps) {
        // Where MPS has a class, it is CUDA's.
        if (lists(described("autocast_keys"), "MPS"))
            m_autocastClass = Overload(registry, op, attributes, kCuda).autocastClass();
    } else if (const Json& modes = probe("autocast_modes"); modes.isNull() || lists(modes, attributes["mode"].text())) {
        m_autocastClass = probe("autocast").text();
    }
}

const Json& Overload::described(std::string_view key) const {
    return m_description ? m_description->details[key] : kNothing;
}

const Json& Overload::probe(std::string_view key) const { return m_probe ? m_probe->details[key] : kNothing; }

std::string_view Overload::entry() const {
    const Json::Array& entries = described("dispatch").items();
    return m_deviceIndex < entries.size() ? entries[m_deviceIndex].text() : "none";
}

std::string_view Overload::lackingPart() const {
    return entry() == "implicit" ? described("needs")[m_device.view()].text() : "";
}

std::span<const Kernel> Overload::kernels() const {
    return m_probe ? std::span(m_probe->kernels) : std::span<const Kernel>();
}

const Kernel* Overload::kernelFor(DType dtype) const {
    const auto found = std::ranges::find_if(
        kernels(), [dtype](const Kernel& kernel) { return !kernel.inputs.empty() && kernel.inputs[0].dtype == dtype; });
    return found == kernels().end() ? nullptr : &*found;
}

std::string_view Overload::slotOf(std::span<const Symbol> slots, std::size_t input) const {
    if (input < slots.size()) return slots[input].view();
    const Json::Array& names = described(described("tensors").isNull() ? "operands" : "tensors").items();
    if (input < names.size()) return names[input].text();
    // A plural, such as `tensors`, names a list.
    return !names.empty() && names.back().text().ends_with('s') && names.back().text() != "bias" ? names.back().text()
                                                                                                 : "argument";
}

bool Overload::isOperand(std::string_view slot) const {
    return lists(described("operands"), slot) && slot != "attn_mask";
}

bool lists(const Json& names, std::string_view name) {
    return std::ranges::find(names.items(), name, &Json::text) != names.items().end();
}

const Registry& newestRegistry() {
    static const std::shared_ptr<const Registry> kRegistry = loadRegistry(kNewestRegistry);
    return *kRegistry;
}

}  // namespace kernelscope::pytorch
