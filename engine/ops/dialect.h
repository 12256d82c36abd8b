#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/graph/document.h"

namespace kernelscope {

namespace fixes {
class FixCode;
}
namespace ops {
class OpCall;
}
namespace reference {
struct OpRow;
}

struct OpLanguage;

/// For each port of an op, a name for its dtype. Ports with one name must agree. An empty one is fixed by the op.
struct PortTies {
    std::vector<Symbol> inputs, outputs;
    bool areKnown = true;  ///< otherwise all have one name, and those of equal dtype are taken to be tied
};
PortTies tiesOf(const Node& node, const OpLanguage& language);

/// What an op does with its numbers, as far as a choice of precision cares.
enum class NumericRole : std::uint8_t {
    Other,
    Moves,       ///< it copies or picks elements, and computes none
    ReadsShape,  ///< the dtype of its input plays no part
    Guards,      ///< a small constant operand keeps the other away from zero
    Scales,      ///< one operand by the other, element by element
    Sums,        ///< many elements into one
    Multiplies,  ///< matrices, along the last axis of its first input
    Convolves,   ///< with its second input
    Softmax,     ///< a large negative score leaves its place out
    TakesAngle,  ///< a large argument needs all its digits
    Quantises,   ///< between floats and integers, in either direction
};

/// Whose ops a graph holds: what they are called, what types they give, what they compute and how a user writes them.
class Dialect {
public:
    virtual ~Dialect() = default;

    /// As in a graph file's `dialect`.
    virtual std::string_view name() const = 0;

    /// Sets the outputs' types. False if there is no rule for the op. Throws `ops::Misfit`.
    virtual bool infer(ops::OpCall& call) const = 0;
    /// True if its files state only some types, so that `unknown` is a gap for inference to fill. Otherwise a stated
    /// type is the framework's own record.
    virtual bool leavesTypesOpen() const { return false; }
    /// Empty for the dialect's own ops.
    virtual Symbol domainOf(const Node& node) const { return node.domain; }
    /// The version of the node's op set, from the target's `opsets`.
    virtual std::int64_t opsetOf(const Node& /*node*/, const Json& /*opsets*/) const { return INT32_MAX; }

    /// The type that `owner` gives to input `index` of its subgraph, if it gives one.
    virtual std::optional<TensorType> subgraphInputType(const Graph& /*graph*/, const Node& /*owner*/,
                                                        std::size_t /*index*/, std::int64_t /*opset*/) const {
        return std::nullopt;
    }
    /// Fills in `outputs` from the types of the subgraphs' outputs.
    virtual void inferFromSubgraphs(const Graph& /*graph*/, const Node& /*owner*/,
                                    const std::vector<const Subgraph*>& /*subgraphs*/, std::int64_t /*opset*/,
                                    std::vector<TensorType>& /*outputs*/) const {}

    /// A format may have had several names.
    virtual bool sameFormat(Symbol left, Symbol right) const { return left == right; }

    virtual std::optional<PortTies> tiesOf(const Node& /*node*/, std::int64_t /*opset*/) const { return std::nullopt; }
    /// For an op other than a Cast whose attribute states its output's dtype: that attribute, stating `to`.
    virtual std::optional<JsonMember> statingAttribute(const Node& /*node*/, DType /*to*/) const {
        return std::nullopt;
    }
    /// Whether whole numbers give the same result when they are held in floats that are wide enough.
    virtual bool computesAlikeInFloats(Symbol /*op*/) const { return false; }

    /// True where a model is code, whose values take whatever dtype the ops before them give. A failing op has no
    /// result
    /// then, so a fix casts its inputs and lets the new dtype flow on.
    virtual bool letsDTypesFlow() const { return false; }

    /// The op's own name for a port; empty where we know none.
    virtual std::string portNameOf(const Node& /*node*/, PortRef /*port*/, std::int64_t /*opset*/) const { return {}; }
    virtual NumericRole numericRoleOf(Symbol /*op*/) const { return NumericRole::Other; }
    /// For an op that fills its output with an attribute's number: that attribute, with this number.
    virtual std::optional<JsonMember> fillingAttribute(const Node& /*node*/, double /*number*/) const {
        return std::nullopt;
    }

    virtual Symbol castOp() const = 0;
    virtual void setCastTarget(Node& cast, DType to) const = 0;

    /// Null if there is no reference kernel.
    virtual const reference::OpRow* referenceOp(Symbol op) const = 0;
    virtual const fixes::FixCode& fixCode() const = 0;
};

/// A name that no framework has, as that of a policy from outside the catalog, gives the first framework's dialect.
const Dialect& dialectNamed(std::string_view name);
std::vector<std::string_view> dialectNames();

/// The name of the document's dialect, which is its policy's unless it says otherwise.
inline std::string_view dialectNameOf(const Document& document, std::string_view policyDialect) {
    return document.dialect.empty() ? policyDialect : document.dialect;
}

/// For dialects whose releases and exporters spell a Cast's target in several ways: sets each that the node has, or
/// else `usualKey`.
void setCastAttribute(Node& cast, std::string_view usualKey, DType to);

}  // namespace kernelscope
