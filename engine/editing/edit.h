#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "engine/graph/document.h"

namespace kernelscope {
namespace edit {

/// An empty name is made up. A new node gets the id `graph.idLimit()`.
struct AddSource {
    std::string name;
    NodeKind kind = NodeKind::Input;
    TensorType type;
};
/// Its outputs are inferred; for an op that we cannot infer, one output follows the first input.
struct AddOp {
    std::string name;
    Symbol op, domain;
    std::vector<Value> inputs;
    Json attributes;
};
/// An index past the last input or graph output appends; an absent value disconnects.
struct Connect {
    Use use;
    Value value;
};
/// A reader of a removed op reads that op's first input instead, if one is left.
struct Remove {
    std::vector<NodeId> nodes;
};
struct Rename {
    NodeId node;
    std::string name;
};
/// A source's type, or an op's declared output.
struct SetType {
    Value value;
    TensorType type;
};
struct SetKind {
    NodeId source;
    NodeKind kind;
};
struct SetDevice {
    NodeId source;
    std::optional<Port> device;
};
struct SetOp {
    NodeId node;
    Symbol op;
    std::shared_ptr<const Graph> body;  ///< if given, the node calls this function, which no other call shares
};
/// Null removes it.
struct SetAttribute {
    NodeId node;
    std::string key;
    Json value;
};
struct SetPin {
    NodeId node;
    std::optional<std::size_t> candidate;
    Box<PinnedKernel> kernel;  ///< from `pinOn`; without it the pin is only a place in the list
};
struct SetTarget {
    Target target;
};
/// Nothing gives the op back to the registry.
struct SetKernels {
    Symbol op;
    std::optional<std::vector<Kernel>> kernels;
};
/// Puts the framework's Cast op on an edge.
struct InsertCast {
    Use use;
    DType to;
};
/// Changes what a Cast converts to, and removes it if its input has that dtype already.
struct RetargetCast {
    NodeId cast;
    DType to;
};
/// Runs an op in other dtypes between Casts, so that its readers see no change. Each port has the dtypes that its value
/// passes through, from the graph's side to the op's; none leaves the port alone.
/// Where two such ops meet, the Casts between them cancel.
struct RunBetweenCasts {
    NodeId node;
    std::vector<std::vector<DType>> inputs, outputs;
};
/// What `copyOf` made. Names that are taken get a number.
struct Paste {
    Graph fragment;
};

}  // namespace edit

using Edit =
    std::variant<edit::AddSource, edit::AddOp, edit::Connect, edit::Remove, edit::Rename, edit::SetType, edit::SetKind,
                 edit::SetDevice, edit::SetOp, edit::SetAttribute, edit::SetPin, edit::SetTarget, edit::SetKernels,
                 edit::InsertCast, edit::RetargetCast, edit::RunBetweenCasts, edit::Paste>;

/// The document after the edits, with the types downstream of them inferred again. `policyDialect` serves a document
/// that names none. Throws `Error` for an edit that is refused: a cycle, a name that is taken.
Document applyEdits(const Document& document, std::span<const Edit> edits, std::string_view policyDialect);

/// The nodes as a graph of their own, for the clipboard. A value from outside becomes a stand-in source, which pasting
/// connects again where it can. `typed` is the analysed graph, which knows those values' types.
Graph copyOf(const Graph& graph, const Graph& typed, std::span<const NodeId> nodes);

}  // namespace kernelscope
