#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/graph/kernel.h"

// Qt defines `slots` as a macro.
#pragma push_macro("slots")
#undef slots

namespace kernelscope {

/// Something that a framework does. `id` appears in reports: never rename one. `sentence` starts in lower case, has no
/// full stop, and may hold `{port}`, `{cause}` and its reason's `{arguments}`. A stage's sentence is its short name in
/// the funnel.
struct Rule {
    std::string_view id, sentence, upstream;

    enum class Role : std::uint8_t {
        Plain,
        Refusal,     ///< the framework stops on loading, before it looks for a kernel
        Cure,        ///< a note that says what would work; the problem's cause repeats it
        Advice,      ///< a warning of what could be faster, which ranks after what is wrong
        Deliberate,  ///< the framework does it because it is better so, and no fix should undo it
    };
    Role role = Role::Plain;
    /// Of a problem with this cause, where the usual one would mislead. Without `{op}`, it gathers every op's nodes.
    /// `{ops}` at its start then lists them, as `20 Conv and 16 Add`.
    std::string_view title;
};

struct Arg {
    std::string_view name;
    std::variant<std::int64_t, DType, Shape, Port, Symbol, std::string> value;
    friend bool operator==(const Arg&, const Arg&) = default;
};

struct Reason {
    const Rule* rule = nullptr;
    std::optional<PortRef> at;
    std::vector<Arg> args;
    Box<Reason> cause;  ///< the reason behind this one
    friend bool operator==(const Reason&, const Reason&) = default;
};

/// For a reason that reports show: they hold the words of its cause as the argument `name`.
Reason withCause(Reason reason, Reason cause, std::string_view name = "cause");
/// The rule's sentence with its arguments filled in.
std::string describe(const Reason& reason);
/// The same with a capital and a full stop.
std::string asSentence(const Reason& reason);
/// Equal for reasons of one rule that agree in all that its sentence mentions.
std::string identityOf(const Reason& reason);
/// `{"rule", "port", "args", "text"}`.
Json toJson(const Reason& reason);

struct QueryInput {
    TensorType type;
    Port device;  ///< as it lies when the node is decided
    NodeKind origin = NodeKind::Op;
    bool present = true;
    bool featureMap = false;  ///< depends on run-time data; set by policies that care
    friend bool operator==(const QueryInput&, const QueryInput&) = default;
};

/// All that one choice may depend on, besides its `Setting`. Equal queries share one trace.
struct Query {
    Symbol op, domain;
    Json attributes;
    std::vector<QueryInput> inputs;
    std::vector<TensorType> outputs;
    std::vector<std::uint32_t> absentOutputs;
    std::vector<Symbol> slots;
    std::optional<std::size_t> pin;
    Json hints;  ///< what the policy's `run` learnt from the node's neighbours
    Box<PinnedKernel> pinned;

    const TensorType& typeAt(PortRef port) const {
        return port.side == Side::Input ? inputs[port.index].type : outputs[port.index];
    }
    friend bool operator==(const Query&, const Query&) = default;
};

struct Check {
    std::size_t candidate = 0;
    std::optional<Reason> refusal;
    friend bool operator==(const Check&, const Check&) = default;
};

/// One step of the funnel. A stage that was never reached has no checks.
struct Stage {
    const Rule* rule = nullptr;
    std::vector<Check> checks;
    bool reached = true;
    std::size_t survivors() const;
    friend bool operator==(const Stage&, const Stage&) = default;
};

/// One port's share of one position of the match-count vector.
struct Credit {
    std::size_t position = 0;
    PortRef from;
    int points = 0;
    friend bool operator==(const Credit&, const Credit&) = default;
};

struct Candidate {
    Kernel kernel;
    std::optional<std::vector<Credit>> credits;  ///< none: never scored
    friend bool operator==(const Candidate&, const Candidate&) = default;
};

struct Verdict {
    Status status = Status::Unmatched;
    std::optional<std::size_t> selected;
    bool fellBack = false;
    Reason why;  ///< the answer: why this status
    /// What decided among the survivors, where more than one was left.
    std::optional<Reason> decidedBy;
    friend bool operator==(const Verdict&, const Verdict&) = default;
};

using CandidateList = std::vector<std::size_t>;

/// The computation of one choice. It names ports by index, and never a node.
struct Trace {
    Query query;  ///< filled in by the walk
    Verdict verdict;
    std::vector<Candidate> candidates;  ///< in the order the framework looks at them
    std::vector<Stage> stages;
    std::size_t scorePositions = 0;   ///< the length of a match-count vector
    Json facts;                       ///< for reports alone: each becomes a key of the node
    std::vector<Reason> assumptions;  ///< what only the device or a compiler could settle
    std::vector<Reason> notes;        ///< quirks that decided something, and what would work instead
    std::vector<Reason> warnings;     ///< it has a kernel, but something is wrong; each is listed as a problem
    Symbol priorityFormat;            ///< the format that the scoring prefers, if it prefers one
    bool followsInputFormat = false;  ///< the candidates depend on how the inputs lie
    bool recordIsCandidate = false;   ///< of a trace that only repeats a record: our rules know that kernel too

    /// Adds candidates and gives their indexes.
    CandidateList add(std::vector<Kernel> kernels);
    /// Records a stage and gives those that `refuse` let pass.
    CandidateList filter(const Rule& stage, const CandidateList& among,
                         const std::function<std::optional<Reason>(const Kernel&)>& refuse);
    void skip(const Rule& stage) { stages.push_back({&stage, {}, false}); }

    const Kernel* selectedKernel() const { return verdict.selected ? &candidates[*verdict.selected].kernel : nullptr; }
    /// The match-count vector; nothing for a candidate that was never scored.
    std::optional<std::vector<int>> counts(std::size_t candidate) const;
    /// The first position at which a scored loser differs from the winner; nothing for a tie.
    std::optional<std::size_t> decidingPosition(std::size_t candidate) const;
    /// The last stage that looked at the candidate, if that one refused it.
    const Stage* droppedAt(std::size_t candidate) const;
    const Reason* refusalOf(std::size_t candidate) const;

    friend bool operator==(const Trace&, const Trace&) = default;
};

}  // namespace kernelscope

#pragma pop_macro("slots")
