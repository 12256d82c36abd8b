#pragma once

#include <QString>
#include <optional>
#include <vector>

#include "engine/analysis/findings.h"
#include "engine/analysis/problems.h"
#include "engine/drawing/palette.h"

// What the inspector says, apart from how it is laid out.
namespace kernelscope {

struct Statement {
    std::optional<Mark> mark;
    QString text;
    bool muted = false;
};

struct NodeFact {
    QString name, value;
};

/// The answer first.
std::vector<Statement> statementsOnNode(const Analysis& analysis, NodeId node);
std::vector<Statement> statementsOnConversion(const Analysis& analysis, std::uint32_t conversion);
std::vector<Statement> statementsOnGraph(const Analysis& analysis, const std::vector<Finding>& problems);

/// What the graph says of the node, what it costs, and the rule behind its verdict.
std::vector<NodeFact> factsOnNode(const Analysis& analysis, NodeId node);
std::vector<NodeFact> factsOnGraph(const Analysis& analysis);

/// `All 176 ops match exactly.`
QString allIsWellText(const Analysis& analysis);
std::optional<Mark> markOfProblem(ProblemKind kind);

}  // namespace kernelscope
