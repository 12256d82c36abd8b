#pragma once

#include <algorithm>

#include "engine/selection/trace.h"

namespace kernelscope::cann {

/// One stage of the funnel: a list of rows that port after port shortens, with the reason for each row that goes.
class Narrowing {
public:
    Narrowing(const Rule& stage, const std::vector<Kernel>& rows, CandidateList among)
        : m_stage(stage), m_rows(rows), m_start(among), m_left(std::move(among)), m_refusals(rows.size()) {}

    const CandidateList& left() const { return m_left; }

    /// Those that are left and whose `port` passes the test, in order.
    template <typename Test>
    CandidateList where(PortRef port, const Test& passes) const {
        CandidateList found;
        for (const std::size_t row : m_left) {
            if (passes(m_rows[row].at(port))) found.push_back(row);
        }
        return found;
    }

    /// `refusalOf` gives the reason for a row that is not among `kept`.
    template <typename Refusal>
    void keep(CandidateList kept, const Refusal& refusalOf) {
        std::vector<bool> stays(kept.size() < m_left.size() ? m_rows.size() : 0);
        if (!stays.empty()) {
            for (const std::size_t row : kept) stays[row] = true;
            for (const std::size_t row : m_left) {
                if (!stays[row]) m_refusals[row] = refusalOf(m_rows[row]);
            }
        }
        m_left = std::move(kept);
    }

    /// A step that finds nothing leaves the list alone. False then.
    template <typename Refusal>
    bool prefer(CandidateList found, const Refusal& refusalOf) {
        if (found.empty()) return false;
        keep(std::move(found), refusalOf);
        return true;
    }

    void startAgain() {
        m_left = m_start;
        std::ranges::fill(m_refusals, std::nullopt);
    }

    /// Records the stage, and gives the rows that passed it.
    CandidateList finish(Trace& trace) && {
        Stage& stage = trace.stages.emplace_back(Stage{&m_stage});
        stage.checks.reserve(m_start.size());
        for (const std::size_t row : m_start) stage.checks.push_back({row, std::move(m_refusals[row])});
        return std::move(m_left);
    }

private:
    const Rule& m_stage;
    const std::vector<Kernel>& m_rows;
    CandidateList m_start, m_left;
    std::vector<std::optional<Reason>> m_refusals;
};

}  // namespace kernelscope::cann
