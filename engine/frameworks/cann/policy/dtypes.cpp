#include "engine/frameworks/cann/policy/dtypes.h"

#include <utility>

#include "engine/frameworks/cann/formats.h"
#include "engine/frameworks/cann/policy/narrowing.h"

namespace kernelscope::cann {
namespace {

constexpr std::string_view kJudge = "ge: op_dtype_selection_strategy_*.cc";
constexpr Rule kStage{"cann.stage.dtype", "dtypes", kJudge};
constexpr Rule kOtherDType{"cann.other-dtype", "the mode takes {wanted} at {port}, not {has}", kJudge};
constexpr Rule kBanned{"cann.banned-dtype",
                       "it has {has} at {port}, which this precision mode never gives a white-listed op", kJudge};

bool ignoresMode(const Subject& subject) {
    return subject.isKept() || subject.op() == "Cast" ||
           std::ranges::any_of(subject.ports(), [&](PortRef port) { return isComplex(subject.dtypeAt(port)); });
}

Mode modeFor(const OpTable& table, Mode mode) {
    return table.hasNoKernel && mode != Mode::Float16 ? Mode::MixedFloat16 : mode;
}

class Judge {
public:
    Judge(const Subject& subject, const OpTable& table, Mode mode, CandidateList among)
        : m_subject(subject),
          m_table(table),
          m_mode(modeFor(table, mode)),
          m_ignoresMode(ignoresMode(subject)),
          m_isCube(isCubeOp(subject.op()) && !subject.isKept()),
          m_rows(kStage, table.rows, std::move(among)) {}

    CandidateList run(Trace& trace) && {
        bool atInputs = true;
        for (const PortRef port : m_subject.ports()) {
            if (port.side == Side::Output && std::exchange(atInputs, false) && m_rows.left().empty())
                m_rows.startAgain();
            m_port = port;
            visit(m_subject.dtypeAt(port));
        }
        return std::move(m_rows).finish(trace);
    }

private:
    void visit(DType own) {
        using enum DType;
        m_banned = Unknown;
        if (m_ignoresMode) return keepOrNarrow(own);
        switch (m_mode) {
            case Mode::Float16:
                m_banned = BFloat16;
                up(isConvertible(own) ? Float16 : own);
                return;
            case Mode::Origin: up(own); return;
            case Mode::AllowFloat16:
                if (!m_wentDown) {
                    banUnlessOwn(BFloat16, own);
                    return keepOrNarrow(own);
                }
                up(isConvertible(own) ? Float16 : own);
                return;
            case Mode::AllowBFloat16: banUnlessOwn(Float16, own); return upElseDown(own);
            case Mode::Float32:
                m_banned = BFloat16;
                return upElseDown(!isConvertible(own) ? own : takesHalfForFullResult() ? Float16 : Float32);
            case Mode::MixedFloat16:
            case Mode::MixedBFloat16: return followList(own);
        }
    }

    void followList(DType own) {
        banUnlessOwn(m_mode == Mode::MixedFloat16 ? DType::BFloat16 : DType::Float16, own);
        if (m_table.list == MixList::Black || (m_table.list == MixList::White && !isConvertible(own))) {
            up(own);
        } else if (m_table.list == MixList::White) {
            m_rows.keep(m_rows.where(m_port, [this](Port listed) { return listed.dtype != m_banned; }),
                        [this](const Kernel&) { return Reason{&kBanned, m_port, {{"has", m_banned}}}; });
            take(m_rows.where(m_port, [](Port listed) { return isHalf(listed.dtype); }));
        } else if (m_port.side == Side::Input) {
            upElseDown(m_subject.givenAt(m_port.index));
        } else {
            m_mode == Mode::MixedFloat16 ? keepOrNarrow(own) : upElseDown(own);
        }
    }

    void banUnlessOwn(DType banned, DType own) { m_banned = own == banned ? DType::Unknown : banned; }

    bool takesHalfForFullResult() const {
        return m_isCube && m_port == inputPort(0) && std::ranges::any_of(m_rows.left(), [this](std::size_t index) {
                   const Kernel& row = m_table.rows[index];
                   return row.inputs[0].dtype == DType::Float16 && !row.outputs.empty() &&
                          row.outputs[0].dtype == DType::Float32;
               });
    }

    CandidateList with(DType dtype) const {
        return dtype == m_banned ? CandidateList()
                                 : m_rows.where(m_port, [dtype](Port listed) { return listed.dtype == dtype; });
    }

    bool take(CandidateList found) {
        const DType wanted = found.empty() ? DType::Unknown : m_table.rows[found.front()].at(m_port).dtype;
        return m_rows.prefer(std::move(found), [&](const Kernel& row) {
            return Reason{&kOtherDType, m_port, {{"has", row.at(m_port).dtype}, {"wanted", wanted}}};
        });
    }

    bool up(DType dtype) { return take(with(dtype)) || (isHalf(dtype) && take(with(DType::Float32))); }

    void upElseDown(DType dtype) {
        if (up(dtype) || (dtype != DType::Float32 && dtype != DType::BFloat16)) return;
        CandidateList narrower = dtype == DType::Float32 ? with(DType::BFloat16) : CandidateList();
        std::ranges::copy(with(DType::Float16), std::back_inserter(narrower));
        if (take(std::move(narrower)) && dtype == DType::Float32) m_wentDown = true;
    }

    /// The matrix unit is so much faster in float16 that its ops do not keep float32.
    void keepOrNarrow(DType dtype) {
        if (!m_isCube || dtype != DType::Float32) return upElseDown(dtype);
        up(DType::Float16);
    }

    const Subject& m_subject;
    const OpTable& m_table;
    Mode m_mode;
    bool m_ignoresMode, m_isCube, m_wentDown = false;
    Narrowing m_rows;
    PortRef m_port;
    DType m_banned = DType::Unknown;  // at this port
};

}  // namespace

CandidateList narrowByDType(const Subject& subject, const OpTable& table, Mode mode, CandidateList among,
                            Trace& trace) {
    return Judge(subject, table, mode, std::move(among)).run(trace);
}

bool followsLists(const Subject& subject, const OpTable& table, Mode mode) {
    mode = modeFor(table, mode);
    return (mode == Mode::MixedFloat16 || mode == Mode::MixedBFloat16) && !ignoresMode(subject);
}

}  // namespace kernelscope::cann
