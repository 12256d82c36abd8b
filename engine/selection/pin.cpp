#include "engine/selection/pin.h"

namespace kernelscope {
namespace {

constexpr Rule kPinned{"pinned", "you pinned kernel {candidate}; the framework itself {choice}", ""};
constexpr Rule kPinUnusable{"pin-unusable",
                            "the pin on kernel {candidate} is ignored: no such candidate fits the node's ports", ""};

}  // namespace

Status statusWith(const Query& query, const Kernel& kernel) {
    if (kernel.inputs.size() != query.inputs.size() || kernel.outputs.size() != query.outputs.size()) {
        return Status::Unmatched;
    }
    Status status = Status::Exact;
    for (const PortRef port : kernel.ports()) {
        const DType own = query.typeAt(port).dtype, taken = kernel.at(port).dtype;
        if (own == taken || own == DType::Unknown) continue;
        const bool widens = isFloat(own) == isFloat(taken) && bitsOf(taken) > bitsOf(own);
        const bool sameWidth = own == DType::Float && taken == DType::Float32;
        status = std::max(status, widens || sameWidth ? Status::Raised : Status::Reduced);
    }
    return status;
}

bool isOverruled(const Trace& trace) { return trace.verdict.why.rule == &kPinned; }

void applyPin(Trace& trace) {
    const std::optional<std::size_t> pin = trace.query.pin;
    if (!pin || pin == trace.verdict.selected) return;
    const Arg candidate{"candidate", static_cast<std::int64_t>(*pin)};
    const Status status =
        *pin < trace.candidates.size() ? statusWith(trace.query, trace.candidates[*pin].kernel) : Status::Unmatched;
    if (status == Status::Unmatched) {
        trace.warnings.push_back({&kPinUnusable, std::nullopt, {candidate}});
        return;
    }
    const Kernel* own = trace.selectedKernel();
    const bool sameBackend = own && own->backend == trace.candidates[*pin].kernel.backend;
    const std::string choice = own ? "takes kernel " + std::to_string(*trace.verdict.selected) : "finds none";
    trace.verdict = {.status = status,
                     .selected = pin,
                     .fellBack = sameBackend
                                     ? trace.verdict.fellBack
                                     : trace.candidates[*pin].kernel.backend != trace.candidates.front().kernel.backend,
                     .why = {&kPinned, std::nullopt, {candidate, {"choice", choice}}}};
}

}  // namespace kernelscope
