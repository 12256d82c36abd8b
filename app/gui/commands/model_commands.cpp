#include "app/gui/commands/model_commands.h"

#include "app/gui/widgets/banner.h"
#include "app/gui/widgets/dialogs.h"
#include "engine/analysis/checking.h"
#include "engine/analysis/fixes.h"
#include "engine/base/text.h"
#include "engine/catalog.h"
#include "engine/reports/change_reports.h"
#include "engine/writers/model_writer.h"

namespace kernelscope {
namespace {

Diagnostic noWriter() {
    return {.cause = "Kernelscope cannot write this framework's models.",
            .hint = "Save As keeps the graph as a graph file, and each fix gives the lines for your own script."};
}

struct Mended {
    std::shared_ptr<const Document> document;  ///< null if no fix was found
    std::string remark;
};

Mended mend(const Analysis& analysis, Progress& progress) {
    const Repair repair = planRepair(analysis, {}, progress);
    const Analysis& fixed = afterFixes(analysis, repair.fixes);
    std::string left;
    if (const std::vector<Problem> problems = findProblems(fixed); fixed.summary.fails() && !problems.empty())
        left = fmt::format("Not mended: {}. {}", problems.front().title, repair.whyNoFixFor(problems.front()));
    if (&fixed == &analysis) return {nullptr, left.empty() ? "No fix was found that keeps the precision." : left};
    const auto applied = std::ranges::count(repair.fixes, false, &Fix::optional);
    return {fixed.document, fmt::format("It has {} {} ({}). {}", applied, applied == 1 ? "fix" : "fixes",
                                        marksLine(repair.fixes.front().marks), left)};
}

}  // namespace

ModelCommands::ModelCommands(Workspace& workspace, QWidget& window, Banner& notice, std::function<QString()> baseName)
    : m_workspace(workspace),
      m_window(window),
      m_notice(notice),
      m_baseName(std::move(baseName)),
      m_mendJob(workspace.activity()),
      m_saveJob(workspace.activity(), Job::Stake::UsersWork) {
    connect(&workspace, &Workspace::opened, &m_mendJob, &Job::cancel);
}

void ModelCommands::askToSave(const std::shared_ptr<const Document>& document, const QString& kind,
                              const QString& remark) {
    const ModelWriter* writer = writerFor(*document);
    if (!writer) return m_workspace.report(noWriter());
    const QString ending = toQString(writer->ending());
    askWhereToSave(m_window, "Save as a model", m_baseName() + '.' + kind + ending,
                   QString("%1 models (*%2)").arg(toQString(writer->title()), ending),
                   [this, document, remark](const auto& path) { save(document, path, remark); });
}

void ModelCommands::askToSaveMended() {
    if (!writerFor(*m_workspace.document())) return m_workspace.report(noWriter());
    m_mendJob.start([analysis = m_workspace.written()](Progress& progress) { return mend(*analysis, progress); },
                    [this](const Mended& mended) {
                        if (mended.document) return askToSave(mended.document, "mended", lineOf(mended.remark));
                        m_notice.offer(Status::Reduced, Mark::Warning, lineOf(mended.remark), {{"Dismiss", {}}});
                    });
}

void ModelCommands::saveOpenDocument(const std::filesystem::path& path, const std::function<void()>& then) {
    save(m_workspace.document(), path, {}, then);
}

void ModelCommands::save(const std::shared_ptr<const Document>& document, const std::filesystem::path& path,
                         const QString& remark, const std::function<void()>& then) {
    // Starting again would cancel the other model.
    if (m_saveJob.running())
        return m_workspace.report(
            {.cause = "Another model is being saved.", .hint = "Save this one when that is done."});
    m_saveJob.start(
        [document, path, inputs = m_workspace.inputs()](Progress& progress) {
            return saveModel(*document, path, inputs, progress);
        },
        [this, document, remark, then](const SavedModel& saved) {
            QStringList sentences{"Saved " + pathText(saved.files.front().filename()) + '.', remark.trimmed()};
            if (saved.files.size() > 1)
                sentences << "Its weights are in " + pathText(saved.files.back().filename()) +
                                 "; keep the two together.";
            for (const std::string& sentence : saved.leftOut) sentences << lineOf(sentence);
            sentences.removeAll({});
            const bool isWhole = saved.leftOut.empty();
            m_notice.offer(isWhole ? Status::Exact : Status::Reduced,
                           isWhole ? std::nullopt : std::optional(Mark::Warning), sentences.join(' '),
                           {{"Dismiss", {}}});
            // A graph file still lacks the edits.
            if (!isWhole || document != m_workspace.document() || isGraphFile(*document)) return;
            m_workspace.markSaved(m_workspace.revision());
            if (then) then();
        });
}

}  // namespace kernelscope
