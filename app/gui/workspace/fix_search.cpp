#include "app/gui/workspace/fix_search.h"

#include "app/gui/base/text.h"
#include "app/gui/workspace/workspace.h"
#include "engine/analysis/checking.h"
#include "engine/analysis/fixes.h"

namespace kernelscope {
namespace {

/// Each try selects the whole graph again.
constexpr std::size_t kMostOpsSearchedUnasked = 2000;

}  // namespace

CheckedChange checkedChangeOf(const Fix& fix, std::shared_ptr<const Document> from) {
    QStringList code;
    for (const std::string& line : fix.code) code << lineOf(line);
    if (!code.empty()) code << "# " + lineOf(fix.whereRun);
    const QString check = !fix.checked ? "It is " : fix.result->session ? "In the runtime: " : "By our rules: ";
    QStringList marks;
    for (const auto& [name, mark] : fix.marks.named()) {
        if (fix.checked)
            marks << QString("%1: %2 (%3)").arg(toQString(name), toQString(nameOf(mark->state)), lineOf(mark->text));
    }
    return {lineOf(fix.title),  check + toQString(effectTextOf(fix)) + '.',
            lineOf(fix.risk),   code.join('\n'),
            std::move(from),    fix.result->document,
            fix.losesPrecision, marks.join('\n')};
}

void takeChange(Workspace& workspace, const CheckedChange& checked, bool onTrial) {
    if (workspace.document() != checked.from)
        return emit workspace.remarked("The graph changed since that was checked");
    if (onTrial) workspace.beginWhatIf(checked.title);
    workspace.change(checked.title, *checked.to);
}

FixSearch::FixSearch(Workspace& workspace) : m_workspace(workspace), m_job(workspace.activity()) {
    connect(&workspace, &Workspace::analysed, this, [this] {
        m_found.clear();
        follow();
    });
    connect(&workspace, &Workspace::findingChosen, this, &FixSearch::follow);
    connect(&m_job, &Job::cancelled, this, &FixSearch::changed);
}

FixSearch::State FixSearch::state() const {
    const auto finding = m_workspace.chosenFinding();
    if (!finding) return State::NoProblem;
    const auto found = m_found.find(*finding);
    if (found == m_found.end()) return m_job.running() ? State::Searching : State::NotSearched;
    return found->second.fix ? State::Found : State::NoFix;
}

const CheckedChange& FixSearch::fix() const { return *m_found.at(*m_workspace.chosenFinding()).fix; }

QString FixSearch::whyNoFix() const { return m_found.at(*m_workspace.chosenFinding()).whyNone; }

void FixSearch::follow() {
    m_job.cancel();
    if (state() == State::NotSearched && m_workspace.written()->graph.ops().size() <= kMostOpsSearchedUnasked)
        return search();
    emit changed();
}

void FixSearch::search() {
    const std::size_t finding = *m_workspace.chosenFinding();
    const auto keep = [this, finding](Found found) {
        m_found[finding] = std::move(found);
        emit changed();
    };
    m_job.start(
        [analysis = m_workspace.written(), findings = m_workspace.writtenFindings(), finding](Progress& progress) {
            const FixOrReason found = findFixOrReason(*analysis, (*findings)[finding], progress);
            if (found.fix) return Found{checkedChangeOf(*found.fix, analysis->document)};
            return Found{.whyNone = lineOf(found.whyNone)};
        },
        keep,
        [this](const Diagnostic& diagnostic) {
            emit changed();
            m_workspace.report(diagnostic);
        });
    emit changed();
}

}  // namespace kernelscope
