#pragma once

#include <QObject>
#include <map>
#include <memory>
#include <optional>

#include "app/gui/base/job.h"
#include "engine/graph/document.h"

namespace kernelscope {

class Workspace;
struct Fix;

/// A change whose effect was checked on a copy, in the words that the window shows.
struct CheckedChange {
    QString title, effect, risk, code;
    std::shared_ptr<const Document> from, to;
    bool givesUpPrecision = false;
    QString marks;  ///< a line for each check
};

CheckedChange checkedChangeOf(const Fix& fix, std::shared_ptr<const Document> from);
/// Makes the change; on trial, it can be compared and discarded. Does nothing once the document has moved on.
void takeChange(Workspace& workspace, const CheckedChange& checked, bool onTrial);

/// The fix for the workspace's chosen finding. Small graphs are searched unasked.
class FixSearch : public QObject {
    Q_OBJECT
public:
    enum class State : std::uint8_t { NoProblem, NotSearched, Searching, NoFix, Found };

    explicit FixSearch(Workspace& workspace);

    State state() const;
    /// While the state is `Found`.
    const CheckedChange& fix() const;
    /// While the state is `NoFix`.
    QString whyNoFix() const;
    void search();

signals:
    void changed();

private:
    void follow();

    Workspace& m_workspace;
    struct Found {
        std::optional<CheckedChange> fix;
        QString whyNone;
    };
    std::map<std::size_t, Found> m_found;  ///< by finding
    Job m_job;
};

}  // namespace kernelscope
