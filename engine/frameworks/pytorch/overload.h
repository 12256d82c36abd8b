#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/registry/registry.h"

namespace kernelscope::pytorch {

inline const Symbol kCpu{"CPU"}, kCuda{"CUDA"}, kMps{"MPS"}, kXpu{"XPU"};
inline constexpr std::string_view kNewestRegistry = "pytorch-2.16";

/// What a registry knows of one overload of an op, on one device.
class Overload {
public:
    /// `attributes` may name the `overload`. Without that, it is the default one, or else the one with most operands.
    Overload(const Registry& registry, Symbol op, const Json& attributes, Symbol device);

    bool isKnown() const { return m_description != nullptr; }
    /// `own`, `explicit`, `implicit` or `none`: what the dispatcher's table holds for the device.
    std::string_view entry() const;
    /// An op inside this composite that the device has no kernel for.
    std::string_view lackingPart() const;
    /// `lower`, `float32`, `float32_result`, `widest`, `banned`, or empty.
    std::string_view autocastClass() const { return m_autocastClass; }

    /// MPS goes by what the CPU takes, and XPU by CUDA.
    bool wasProbed() const { return m_probe != nullptr; }
    std::span<const Kernel> kernels() const;
    const Kernel* kernelFor(DType dtype) const;
    /// Such as `mixing`, `ports` or `labels`, which the registry's generator describes.
    const Json& probe(std::string_view key) const;

    /// The argument's name; by its place if the node gives no slots.
    std::string_view slotOf(std::span<const Symbol> slots, std::size_t input) const;
    /// An operand takes part in the arithmetic, unlike an index, a label or a mask.
    bool isOperand(std::string_view slot) const;

private:
    const Json& described(std::string_view key) const;

    Symbol m_device;
    std::size_t m_deviceIndex = 0;
    std::string_view m_autocastClass;
    const OpEntry *m_description = nullptr, *m_probe = nullptr;
};

bool lists(const Json& names, std::string_view name);
/// For what has no target at hand: inference, and reading messages.
const Registry& newestRegistry();

}  // namespace kernelscope::pytorch
