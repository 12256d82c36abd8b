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
    connect(&workspace, &Workspace::problemChosen, this, &FixSearch::follow);
    connect(&m_job, &Job::cancelled, this, &FixSearch::changed);
}

FixSearch::State FixSearch::state() const {
    const auto problem = m_workspace.chosenProblem();
    if (!problem) return State::NoProblem;
    const auto found = m_found.find(*problem);
    if (found == m_found.end()) return m_job.running() ? State::Searching : State::NotSearched;
    return found->second.fix ? State::Found : State::NoFix;
}

const CheckedChange& FixSearch::fix() const { return *m_found.at(*m_workspace.chosenProblem()).fix; }

QString FixSearch::whyNoFix() const { return m_found.at(*m_workspace.chosenProblem()).whyNone; }

void FixSearch::follow() {
    m_job.cancel();
    if (state() == State::NotSearched && m_workspace.written()->graph.ops().size() <= kMostOpsSearchedUnasked)
        return search();
    emit changed();
}

void FixSearch::search() {
    const std::size_t problem = *m_workspace.chosenProblem();
    const auto keep = [this, problem](Found found) {
        m_found[problem] = std::move(found);
        emit changed();
    };
    m_job.start(
        [analysis = m_workspace.written(), problems = m_workspace.writtenProblems(), problem](Progress& progress) {
            const FixOrReason found = findFixOrReason(*analysis, (*problems)[problem], progress);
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
