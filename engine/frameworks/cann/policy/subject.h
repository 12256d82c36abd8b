#pragma once

#include "engine/frameworks/cann/policy/options.h"

namespace kernelscope::cann {

/// The keys of a query's `hints`.
namespace hint {
inline constexpr std::string_view kOrigins = "origins";  ///< the outputs' origin formats, unless all are ND
inline constexpr std::string_view kGiven = "given";      ///< for each input, the dtype behind a Cast that widens it
inline constexpr std::string_view kKept = "kept";
inline constexpr std::string_view kDTypes = "dtypes";  ///< from `customize_dtypes`
inline constexpr std::string_view kUnmapped = "unmapped";
inline constexpr std::string_view kOpset = "opset";    ///< a model's, where it is past the parsers'
inline constexpr std::string_view kSpread = "spread";  ///< the `format`, the `row` and every port's `formats`
}  // namespace hint

bool isMatMul(Symbol op);
/// It runs on the matrix unit.
bool isCubeOp(Symbol op);

/// A node as CANN's rules see it. Its query holds, as each input's `device`, the dtype that the producer was given and
/// the origin format.
class Subject {
public:
    explicit Subject(const Query& query);

    const Query& query() const { return m_query; }
    Symbol op() const { return m_query.op; }
    /// Those that are present, in the order of the rules: inputs, inputs from constants, outputs.
    const std::vector<PortRef>& ports() const { return m_ports; }
    DType dtypeAt(PortRef port) const { return m_query.typeAt(port).dtype; }
    Symbol originAt(PortRef port) const;
    bool isScalar(PortRef port) const;
    DType givenAt(std::uint32_t input) const;
    bool isKept() const { return m_query.hints[hint::kKept].isTrue(); }
    bool isCustomised() const { return m_query.hints.find(hint::kDTypes) != nullptr; }
    /// Unknown where `customize_dtypes` names none.
    DType customAt(PortRef port) const;
    /// The node's own dtypes and origin formats.
    Kernel asWritten(Symbol backend) const;

private:
    const Query& m_query;
    std::vector<PortRef> m_ports;
};

inline Port& portOf(Kernel& kernel, PortRef port) {
    return (port.side == Side::Input ? kernel.inputs : kernel.outputs)[port.index];
}

}  // namespace kernelscope::cann
