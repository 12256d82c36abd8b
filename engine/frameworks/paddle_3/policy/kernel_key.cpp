#include "engine/frameworks/paddle_3/policy/kernel_key.h"

#include <algorithm>

#include "engine/frameworks/paddle_3/op_table.h"

namespace kernelscope::paddle3 {
namespace {

constexpr std::string_view kSource = "pd_op_to_kernel_pass.cc: GetKernelKey";

constexpr Rule kOfInput{"paddle-3.dtype-of-input", "the op's table names {slot}, so the key has the dtype of {port}",
                        kSource};
constexpr Rule kOfAttribute{"paddle-3.dtype-of-attribute", "the key's dtype is the attribute {slot}", kSource};
constexpr Rule kOfLast{"paddle-3.dtype-of-last",
                       "the op's table names no input, so the key has the dtype of the last tensor, {port} ({slot})",
                       kSource};

std::optional<std::size_t> inputNamed(const Query& query, const Json& row, std::string_view slot) {
    for (std::size_t input = 0; input < query.inputs.size(); ++input) {
        if (query.inputs[input].present && slotOf(row, query.slots, input) == slot) return input;
    }
    return std::nullopt;
}

bool liesOnGpu(const Query& query, std::size_t input) {
    const Json::Array& places = query.hints[kOnGpu].items();
    return input < places.size() && places[input].isTrue();
}

void takeNamedDType(const Query& query, const Json& row, KernelKey& key) {
    constexpr std::string_view kComplex = "complex:";
    for (const Json& name : row["key_dtype"].items()) {
        const bool wantsComplex = name.text().starts_with(kComplex);
        const std::string_view slot = name.text().substr(wantsComplex ? kComplex.size() : 0);
        key.decidingInput = inputNamed(query, row, slot);
        if (key.decidingInput) {
            key.dtype = query.inputs[*key.decidingInput].device.dtype;
            if (wantsComplex) key.dtype = key.dtype == DType::Float64 ? DType::Complex128 : DType::Complex64;
            key.whyDType = {&kOfInput, inputPort(*key.decidingInput), {{"slot", Symbol(slot)}}};
            return;
        }
        key.dtype = dtypeNamed(slot.starts_with("DataType::") ? slot.substr(slot.rfind(':') + 1)
                                                              : query.attributes[slot].text());
        if (key.dtype == DType::Unknown) continue;
        key.whyDType = {&kOfAttribute, std::nullopt, {{"slot", Symbol(slot)}}};
        return;
    }
}

void takeNamedBackend(const Query& query, const Json& row, Symbol place, KernelKey& key) {
    for (const Json& name : row["key_backend"].items()) {
        if (const auto input = inputNamed(query, row, name.text()))
            key.backend = liesOnGpu(query, *input) ? kGpu : kCpu;
        // A program that was saved on a GPU is moved to the executor's place.
        if (query.attributes[name.text()].text() == "cpu") key.backend = kCpu;
        if (!key.backend.empty()) return;
    }
    if (!row["key_backend"].isNull()) key.backend = place;
}

void takeFromOperands(const Query& query, const Json& row, KernelKey& key) {
    const bool needsDType = key.dtype == DType::Unknown, needsBackend = key.backend.empty();
    bool sawOneDnn = false;
    for (std::size_t input = 0; input < query.inputs.size(); ++input) {
        const std::string_view slot = slotOf(row, query.slots, input);
        if (!query.inputs[input].present || isAmong(slot, row["tensor_attributes"])) continue;
        const Port own = query.inputs[input].device;
        sawOneDnn |= own.format == kOneDnn;
        key.layout = Symbol(sawOneDnn ? "ALL_LAYOUT" : "NCHW");
        if (needsBackend && key.backend != kGpu) key.backend = liesOnGpu(query, input) ? kGpu : kCpu;
        // A complex operand is never cast to a real one.
        if (!needsDType || (isComplex(key.dtype) && own.dtype != DType::Complex128)) continue;
        key.dtype = own.dtype;
        key.decidingInput = input;
        key.whyDType = {&kOfLast, inputPort(input), {{"slot", Symbol(slot)}}};
    }
}

}  // namespace

KernelKey keyOf(const Query& query, const Json& row, const Setting& setting) {
    const Symbol place = runsOnGpu(setting.options) ? kGpu : kCpu;
    KernelKey key{.layout = Symbol("ALL_LAYOUT")};
    takeNamedDType(query, row, key);
    takeNamedBackend(query, row, place, key);
    if (query.op == "full_with_tensor" || query.op == "create_array") key.backend = place;
    if (key.backend.empty() || key.dtype == DType::Unknown) takeFromOperands(query, row, key);
    if (key.backend.empty()) key.backend = place;
    return key;
}

bool runsOnGpu(const Json& options) { return options["place"].text() == "gpu"; }

}  // namespace kernelscope::paddle3
