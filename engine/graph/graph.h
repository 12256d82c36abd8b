#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/base/box.h"
#include "engine/base/json.h"
#include "engine/graph/kernel.h"
#include "engine/graph/port.h"

// Qt defines `slots` as a macro.
#pragma push_macro("slots")
#undef slots

namespace kernelscope {

class DataSeal;
class Graph;

/// Names a source or an op. It survives edits, and indexes tables of `Graph::idLimit()` entries.
enum class NodeId : std::uint32_t { None = UINT32_MAX };
constexpr std::size_t indexOf(NodeId id) { return static_cast<std::size_t>(id); }

/// One output of a node. The default is an absent optional input.
struct Value {
    NodeId node = NodeId::None;
    std::uint32_t output = 0;
    bool present() const { return node != NodeId::None; }
    friend bool operator==(const Value&, const Value&) = default;
};

/// Where a value is read: input `index` of `node`, or the graph's output `index` if `node` is None.
struct Use {
    NodeId node = NodeId::None;
    std::uint32_t index = 0;
    friend bool operator==(const Use&, const Use&) = default;
};

/// All but `Op` are sources, which have no inputs and one output.
enum class NodeKind : std::uint8_t { Op, Input, Weight, Constant, Scalar };
std::string_view nameOf(NodeKind kind);
std::optional<NodeKind> parseSourceKind(std::string_view text);

/// `Unknown`: what the outcome depends on cannot be known here. It is neither a failure nor a pass.
enum class Status : std::uint8_t { Exact, Raised, Reduced, Unmatched, Unmapped, Unknown };
inline constexpr std::array kStatusesWorstFirst{Status::Unmatched, Status::Unmapped, Status::Reduced,
                                                Status::Raised,    Status::Unknown,  Status::Exact};
constexpr bool isFailure(Status status) { return status == Status::Unmatched || status == Status::Unmapped; }
std::string_view nameOf(Status status);
std::optional<Status> parseStatus(std::string_view text);

/// A source's elements, packed and little-endian: in memory if small, else left in their file until something runs.
struct TensorData {
    std::string bytes;
    std::filesystem::path file;
    std::uint64_t offset = 0, size = 0;    ///< in `file`
    DType storedAs = DType::Unknown;       ///< the dtype in `file`, where an edit has given the source another
    std::shared_ptr<const DataSeal> seal;  ///< tells whether `file` still holds the same bytes
};

/// What a dump or a log says that the framework did. It is compared with our verdict and never fed to it.
struct Recorded {
    std::vector<Port> inputs, outputs;  ///< empty where it gave none
    std::optional<Status> status;
    Symbol backend, priorityFormat;
    std::string message;  ///< the log's own words
    std::string origin;   ///< the file that it came from
    /// What the log's words mean, or what to capture next, in whole sentences.
    std::string diagnosis;
    /// It holds under the policies whose names begin so (a `PolicyInfo::family`); empty for any.
    Symbol policy;
    /// False where no verdict of ours can be set beside it: the log gives no dtype, or our rules are not that
    /// release's.
    bool comparable = true;
    /// The inputs' inferred dtypes at the time: once they are edited, the record is of another node.
    std::optional<std::vector<DType>> inputDTypes;
    /// The ops that the framework inserted before each input, where the dump is of a pass that shows them.
    std::optional<std::vector<std::vector<Symbol>>> inserted;
    bool refused = false;  ///< the framework found the node invalid, and never looked for a kernel
    friend bool operator==(const Recorded&, const Recorded&) = default;
};

/// What a pin means, so that it stays with its kernel when the candidates change.
struct PinnedKernel {
    std::size_t candidate = 0;  ///< where the kernel stood when it was pinned; void once the `pin` is another number
    Kernel kernel;              ///< its backend and ports

    friend bool operator==(const PinnedKernel&, const PinnedKernel&) = default;
};

/// Why a node's types cannot all hold.
struct Clash {
    bool ofDTypes = false;  ///< else of shapes
    std::string cause;
    bool inSubgraph = false;  ///< where it may never be run
};

struct Node {
    NodeKind kind = NodeKind::Op;
    std::string name;  ///< unique in its graph; `/` separates scopes
    Symbol op, domain;
    std::vector<Value> inputs;
    std::vector<TensorType> outputs;
    Json attributes;  ///< an object, or null

    /// False: the file left the outputs to inference, which fills them in the analysed graph.
    bool outputsDeclared = true;
    std::vector<std::uint32_t> absentOutputs;  ///< optional outputs that the model does not ask for
    std::vector<Symbol> slots;                 ///< the framework's name for each input, if given
    std::optional<Port> device;                ///< how a source already lies
    std::shared_ptr<const TensorData> data;    ///< a source's elements
    std::optional<std::size_t> pin;            ///< the candidate that the user forces
    std::shared_ptr<const Graph> body;         ///< of a fused kernel or a function; its `Input` sources are the params
    std::uint32_t subgraph = 0;                ///< 0 in the main graph, else 1 + its index in `Graph::subgraphs`
    std::shared_ptr<const Recorded> recorded;
    std::vector<std::string> valueNames;  ///< the model's own names for the outputs, where it has any
    std::string sourceLine;               ///< where the user's code made it

    // Set in the analysed graph, where the ops are another framework's than the policy's.
    Symbol originalOp;
    bool unmapped = false;
    bool folded = false;     ///< shape arithmetic that the policy's framework does while compiling, without a kernel
    bool wrapsAnOp = false;  ///< a Cast that `RunBetweenCasts` added, which may go again where two meet
    Symbol mappingNote;      ///< how the mapped op falls short of the original, or why there is none
    Box<std::vector<std::uint32_t>> writtenInputs;  ///< each input's place in the document's node, where that differs

    Box<PinnedKernel> pinned;  ///< what `pin` names
    Box<Clash> clash;          ///< set in the analysed graph

    bool isSource() const { return kind != NodeKind::Op; }
};

/// A branch or a loop body. Its nodes lie in the one `Graph`, and may read the values of outer graphs.
struct Subgraph {
    std::string name;
    NodeId owner = NodeId::None;  ///< the If or Loop, where there is one
    std::vector<Value> outputs;
    friend bool operator==(const Subgraph&, const Subgraph&) = default;
};

/// Copies share their nodes, which never change: an edit replaces one.
class Graph {
public:
    NodeId add(Node node);
    /// Puts an op into the file order just before `next`.
    NodeId insertBefore(NodeId next, Node node);
    /// The same ops in another file order.
    void reorderOps(std::vector<NodeId> ops) { m_ops = std::move(ops); }
    /// The node must stay a source, or stay an op.
    void replace(NodeId id, Node node);
    /// The caller has rewired the readers.
    void remove(std::span<const NodeId> ids);

    bool contains(NodeId id) const { return indexOf(id) < m_nodes.size() && m_nodes[indexOf(id)]; }
    const Node& operator[](NodeId id) const { return *m_nodes[indexOf(id)]; }
    /// For a value that is absent or not inferred yet: unknown dtype, no rank.
    const TensorType& typeOf(Value value) const;
    std::size_t idLimit() const { return m_nodes.size(); }

    /// In file order.
    const std::vector<NodeId>& sources() const { return m_sources; }
    const std::vector<NodeId>& ops() const { return m_ops; }

    /// A linear search; None if there is no such name.
    NodeId find(std::string_view name) const;
    /// `name`, `name:k`, or empty for an absent value.
    std::string referenceTo(Value value) const;
    /// The model's own name for the value, else `referenceTo`.
    std::string nameInModel(Value value) const;

    std::vector<Value> outputs;
    std::vector<Subgraph> subgraphs;

private:
    std::vector<std::shared_ptr<const Node>> m_nodes;
    std::vector<NodeId> m_sources, m_ops;
};

}  // namespace kernelscope

#pragma pop_macro("slots")
