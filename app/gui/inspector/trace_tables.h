#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "app/gui/widgets/data_table.h"
#include "engine/analysis/analysis.h"

namespace kernelscope {

/// `f16 NC1HWC0, f16 FracZ`.
QString portsText(const std::vector<Port>& ports);
/// `rule: value, ...` of a JSON object.
QString detailsText(const Json& details);

/// An op's trace as the rows of the inspector's two tables. It is a snapshot, safe on any thread.
class TraceTables {
public:
    /// In both tables, the match-count vector starts here.
    static constexpr int kFirstScoreColumn = 2;

    TraceTables(std::shared_ptr<const Analysis> analysis, NodeId op);

    const Analysis& analysis() const { return *m_analysis; }
    const Trace& trace() const { return m_analysis->trace(m_op); }
    NodeId op() const { return m_op; }

    /// How to read the points; empty where there are none.
    QString scoresText() const;
    std::vector<TableColumn> candidateColumns() const;
    /// With a `stage`, a candidate that it refused shows that refusal, though a later stage may have taken it.
    TableCell candidateCell(std::size_t candidate, int column, const Stage* stage) const;

    /// The op's inputs, then its outputs.
    std::vector<PortRef> ports() const;
    std::vector<TableColumn> portColumns(std::optional<std::size_t> candidate) const;
    TableCell portCell(std::optional<std::size_t> candidate, PortRef port, int column) const;
    /// Absent for an optional input that is not given.
    Value valueAt(PortRef port) const;
    std::vector<Use> edgesAt(PortRef port) const;
    /// The ports that earned the candidate its points at a position.
    std::vector<PortRef> earners(std::size_t candidate, std::size_t position) const;

private:
    void addScoreColumns(std::vector<TableColumn>& columns) const;
    TableCell signatureCell(const Kernel& kernel, const Reason* refusal) const;
    TableCell scoreCell(std::size_t candidate, std::size_t position) const;
    TableCell portStateCell(std::optional<std::size_t> candidate, PortRef port) const;
    std::vector<ConversionStep> stepsBefore(std::size_t candidate, PortRef input) const;
    int pointsOf(std::size_t candidate, std::size_t position, PortRef port) const;
    QString nameOfPort(PortRef port) const;

    std::shared_ptr<const Analysis> m_analysis;
    NodeId m_op;
    std::optional<std::size_t> m_deciding;  ///< the position at which the winner left its last rival behind
    std::size_t m_positions = 0;            ///< 0 where no candidate was scored
};

}  // namespace kernelscope
