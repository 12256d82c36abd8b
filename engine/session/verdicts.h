#pragma once

#include "engine/analysis/analysis.h"
#include "engine/session/session.h"

/// Verdicts that are read from a session.
namespace kernelscope::sessions {

/// `kept`, `replaced`, `fused`, `folded`, `merged` or `removed`.
std::string_view fateWord(const Session& session, const Graph& written, NodeId op);
/// The same in a sentence.
Reason fateReason(const Session& session, const Graph& written, NodeId op);
/// The launch that does most of the op's work. The op must run.
NodeId chiefLaunchOf(const Session& session, NodeId op);
/// `Add and Relu`, or `3 Mul, 2 Add and Erf`.
std::string opsText(const Graph& graph, std::span<const NodeId> ops);
std::optional<Reason> optimisersNote(const std::vector<std::string>& optimisers);

/// For a written op, from the trace that our rules gave it.
Trace traceFor(const Analysis& predicted, NodeId op, std::span<const Session::Remark* const> remarks);
/// The kernel that a node of the session's graph shows by its ports.
Kernel kernelAt(const Session& session, NodeId launch);
/// Why the session's failure is a problem of the whole graph.
Reason failureReason(const Session::Failure& failure);
/// Marks the ops that the session's error names; false if it names none.
bool markFailure(Analysis& analysis, Progress& progress);

}  // namespace kernelscope::sessions
