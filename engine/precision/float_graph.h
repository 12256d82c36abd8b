#pragma once

#include <memory>
#include <vector>

#include "engine/analysis/analysis.h"
#include "engine/ops/dialect.h"

namespace kernelscope::precision {

/// By node id: whether the op stays in float32.
using WideSet = std::vector<bool>;

/// What decides the dtype at a port.
enum class PortKind : std::uint8_t {
    NoFloat,   ///< of 16 or 32 bits
    Follows,   ///< it is wide or narrow with its op
    Fixed,     ///< the op takes only what the model declares
    AsItLies,  ///< the op reads any float
};

struct FloatLimits {
    double largest, smallest;  ///< the least above zero
};
FloatLimits limitsOf(DType narrow);

/// A model without its Casts between floats, and the dtype that each value gets under a choice of wide ops. The trials
/// and the conversion both ask here, so they cannot disagree.
class FloatGraph {
public:
    /// `document` is the analysis's own, or that with other constants.
    FloatGraph(const Analysis& analysis, Document document, DType narrow, bool narrowsInterface, Progress& progress);

    /// Under the original's policy, without a session.
    const Analysis& analysis() const { return *m_analysis; }
    /// With its types inferred.
    const Graph& graph() const { return m_typed; }
    const Readers& readers() const { return m_readers; }
    const std::vector<NodeId>& order() const { return m_order; }
    const Dialect& dialect() const { return m_dialect; }
    DType narrow() const { return m_narrow; }

    bool holdsFloat(Value value) const;
    bool isConstant(NodeId id) const { return m_typed[id].isSource() && m_typed[id].kind != NodeKind::Input; }
    NumericRole roleOf(NodeId op) const { return m_roles[indexOf(op)]; }
    PortKind kindAt(Use use) const;
    PortKind kindAt(Value value) const;
    /// Whether some port follows it.
    bool canBeNarrow(NodeId op) const;
    /// Whether it works on floats. A Cast only hands them over.
    bool counts(NodeId op) const;
    /// Of a choice's wide ops, those that count.
    std::size_t countOf(const WideSet& wide) const;
    /// Only the ops that cannot be narrow.
    WideSet narrowest() const;

    /// As its producer leaves it.
    DType dtypeOf(Value value, const WideSet& wide) const;
    /// As the reader, or the model's caller, must get it. Unknown where any will do.
    DType wantedAt(Use use, const WideSet& wide) const;

private:
    struct Ports {
        std::vector<PortKind> inputs, outputs;
    };
    Ports portsOf(NodeId op, const OpLanguage& language) const;
    DType dtypeOfConstant(NodeId source, const WideSet& wide) const;

    const Dialect& m_dialect;
    DType m_narrow;
    bool m_narrowsInterface;
    std::shared_ptr<const Analysis> m_analysis;
    Graph m_typed;
    Readers m_readers;
    std::vector<NodeId> m_order;
    Graph m_declared;  // with its Casts
    std::vector<Ports> m_ports;
    std::vector<NumericRole> m_roles;
};

}  // namespace kernelscope::precision
