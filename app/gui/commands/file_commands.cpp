#include "app/gui/commands/file_commands.h"

#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QPushButton>

#include "app/gui/commands/commands.h"
#include "app/gui/widgets/banner.h"
#include "app/gui/widgets/dialogs.h"
#include "app/gui/widgets/labels.h"
#include "engine/base/text.h"
#include "engine/catalog.h"
#include "engine/writers/model_writer.h"

namespace kernelscope {
namespace {

/// A longer clipboard is not put into the dialog unasked, since laying it out would stall the window.
constexpr qsizetype kLongestOfferedText = 100'000;

std::string_view formatOf(const Input& input) {
    const std::string head = input.head();
    for (const Reader& reader : allReaders()) {
        if (reader.recognises(input, head)) return reader.name;
    }
    return {};
}

}  // namespace

QString readableFileFilters() {
    QStringList filters{"All files (*)"};
    for (const Reader& reader : allReaders()) {
        if (!reader.patterns.empty()) filters << toQString(fmt::format("{} ({})", reader.title, reader.patterns));
    }
    return filters.join(";;");
}

FileCommands::FileCommands(Workspace& workspace, QWidget& window, Banner& notice, Commands& commands)
    : m_workspace(workspace),
      m_window(window),
      m_notice(notice),
      m_file(workspace),
      m_recovery(workspace, m_file),
      m_unsaved(
          workspace, window, [this] { return baseName(); }, [this](const auto& then) { save(then); }),
      m_models(workspace, window, notice, [this] { return baseName(); }),
      m_attachJob(workspace.activity(), Job::Stake::UsersWork),
      m_exportJob(workspace.activity(), Job::Stake::UsersWork) {
    addCommands(commands);
    connect(&m_file, &DocumentFile::changeNoticed, this, &FileCommands::offerReload);
    connect(&m_file, &DocumentFile::deletionNoticed, this, &FileCommands::offerToSaveAgain);
    connect(&workspace, &Workspace::opened, this, [this](Workspace::Opening opening) {
        m_attachJob.cancel();
        m_notice.hide();
        const auto& document = m_workspace.document();
        if (!document || document->alternatives.empty() || opening == Workspace::Opening::Reload) return;
        const std::string text = fmt::format(
            "This is {}. The dump has {}.", printable(document->path.filename().string()),
            document->alternatives.size() == 1 ? "1 other pass"
                                               : fmt::format("{} other passes", document->alternatives.size()));
        m_notice.offer(Status::Raised, std::nullopt, toQString(text),
                       {{"Choose a Pass…", [this] { askForPass(); }}, {"Dismiss", {}}});
    });
}

void FileCommands::addCommands(Commands& commands) {
    QMenu& menu = commands.file;
    commands.add(menu, "&New Graph", {QKeySequence::New}, Needs::Nothing, [this] { newGraph(); });
    commands.add(menu, "&Open…", {QKeySequence::Open}, Needs::Nothing, [this] { askToOpen(); });
    commands.add(menu, "Open a Dump &Folder…", {}, Needs::Nothing,
                 [this] { askForFolder(m_window, "Open a dump folder", [this](const auto& path) { open(path); }); });
    QAction* pass = commands.add(menu, "Open Another Pass…", {}, Needs::Nothing, [this] { askForPass(); });
    pass->setVisible(false);
    connect(&m_workspace, &Workspace::opened, pass, [this, pass] {
        pass->setVisible(m_workspace.document() && !m_workspace.document()->alternatives.empty());
    });
    QMenu* recent = menu.addMenu("Open &Recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecent(*recent); });
    QMenu* samples = menu.addMenu("Open a Sa&mple");
    for (const Sample& sample : allSamples()) {
        commands.add(*samples, withoutMnemonic(toQString(sample.title)), {}, Needs::Nothing,
                     [this, sample] { openSample(sample); });
    }
    menu.addSeparator();
    commands.add(menu, "Paste a &Log…", {{"Ctrl+L"}}, Needs::Nothing, [this] { askForLog(); });
    commands.add(menu, "A&ttach a Log File…", {}, Needs::Graph, [this] {
        askForFile(m_window, "Attach a log", {},
                   [this](const auto& path) { attachLogTo([path] { return Input::open(path); }); });
    });
    commands.add(menu, "Load a &Profile…", {}, Needs::Graph, [this] {
        askForFile(m_window, "Load a profile", "Profiles (*.json *.csv);;All files (*)",
                   [this](const auto& path) { loadProfile(path); });
    });
    menu.addSeparator();
    commands.add(menu, "Reloa&d", {{"F5"}}, Needs::Graph, [this] { reload(); });
    commands.addSwitch(menu, "Reload Without Asking", "reloadWithoutAsking", false,
                       [this](bool on) { m_reloadsAlone = on; });
    commands.add(menu, "&Save", {QKeySequence::Save}, Needs::Graph, [this] { m_unsaved.settle([this] { save(); }); });
    commands.add(menu, "Save &As…", {{"Ctrl+Shift+S"}}, Needs::Graph,
                 [this] { m_unsaved.settle([this] { askToSaveAs(); }); });
    commands.add(menu, "Save as a Model…", {}, Needs::Graph, [this] {
        m_unsaved.settle([this] {
            if (m_workspace.document()) m_models.askToSave(m_workspace.document(), "edited");
        });
    });
    commands.add(menu, "Save the Mended Model…", {{"Ctrl+M"}}, Needs::Graph, [this] {
        m_unsaved.settle([this] {
            if (m_workspace.document()) m_models.askToSaveMended();
        });
    });
    commands.add(menu, "&Export a Report…", {{"Ctrl+E"}}, Needs::Graph, [this] { askToExport(false); });
    commands.add(menu, "E&xport the Selection…", {{"Ctrl+Shift+E"}}, Needs::Graph, [this] { askToExport(true); });
    menu.addSeparator();
    commands.add(menu, "&Close", {{"Ctrl+W"}}, Needs::Graph,
                 [this] { m_unsaved.beforeLeaving([this] { m_workspace.close(); }); });
    commands.add(menu, "&Quit", {{"Ctrl+Q"}}, Needs::Nothing, [this] { m_window.close(); });
}

void FileCommands::fillRecent(QMenu& menu) {
    menu.clear();
    for (const QString& file : DocumentFile::recentFiles()) {
        menu.addAction(withoutMnemonic(file), this, [this, file] { open(toPath(file)); });
    }
    if (menu.isEmpty()) menu.addAction("No file was opened yet")->setEnabled(false);
}

void FileCommands::askToOpen() {
    askForFile(m_window, "Open", readableFileFilters(), [this](const auto& path) { open(path); });
}

void FileCommands::open(const std::filesystem::path& path) {
    m_unsaved.beforeLeaving([this, path] { m_workspace.open(path); });
}

void FileCommands::openBytes(const Input& input) {
    m_unsaved.beforeLeaving(
        [this, input] { m_workspace.open([input](Progress& progress) { return readDocument(input, progress); }); });
}

void FileCommands::openSample(const Sample& sample) { openBytes(sample.input); }

void FileCommands::newGraph() {
    m_unsaved.beforeLeaving([this] { m_workspace.open([](Progress&) { return newDocument(); }); });
}

void FileCommands::askForPass() {
    const std::vector<std::filesystem::path> passes = m_workspace.document()->alternatives;
    std::vector<PickerItem> items;
    items.reserve(passes.size());
    for (const auto& pass : passes)
        items.push_back({pathText(pass.filename()), pathText(pass.parent_path().filename())});
    askToPick(m_window, "Pass", std::move(items),
              [this, passes](std::size_t index, const QString&) { openPass(passes[index]); });
}

void FileCommands::openPass(const std::filesystem::path& path) {
    std::vector<std::filesystem::path> others = m_workspace.document()->alternatives;
    std::ranges::replace(others, path, m_workspace.document()->path);
    std::ranges::sort(others);
    m_unsaved.beforeLeaving([this, path, others] {
        m_workspace.open([path, others](Progress& progress) {
            Document document = readDocument(Input::open(path), progress);
            document.alternatives = others;
            return document;
        });
    });
}

void FileCommands::askForLog() {
    const QString copied = QApplication::clipboard()->text();
    const QString use =
        m_workspace.document() ? "It is matched with the nodes of the open graph." : "No model is needed.";
    askForText(
        m_window,
        {"Paste a log", "Paste an error, a traceback or a log as it is, with its timestamps and colour codes. " + use,
         copied.size() <= kLongestOfferedText ? copied : QString(), "Explain"},
        [this](const QString& text) {
            if (text.trimmed().isEmpty()) throw Error({.cause = "There is no text yet."});
            takeLog(Input::fromBytes("pasted text", text.toStdString()));
        });
}

void FileCommands::takeLog(const Input& log) {
    const auto& document = m_workspace.document();
    if (!document || document->graph.ops().empty() || document->format == formatOf(log)) return openBytes(log);
    attachLogTo([log] { return log; });
}

void FileCommands::attachLogTo(const std::function<Input()>& log) {
    const auto model = m_workspace.document();
    m_attachJob.start([model, log](Progress& progress) { return attachLog(*model, log(), progress); },
                      [this, model, log](LoggedDocument logged) {
                          if (m_workspace.document() != model) return attachLogTo(log);
                          m_workspace.change("Attach a log", std::move(logged.document), Workspace::Keep::Passing);
                          if (!logged.nodes.empty()) {
                              m_workspace.selectWhenAnalysed(logged.nodes.front(), NodeFocus::Move::Reveal);
                              return emit m_workspace.remarked(
                                  toQString("The log speaks of " + counted(logged.nodes.size(), "node")));
                          }
                          const auto openAlone = [this, log] {
                              m_unsaved.beforeLeaving([this, log] {
                                  m_workspace.open([log](Progress& progress) { return readDocument(log(), progress); });
                              });
                          };
                          m_notice.offer(Status::Reduced, Mark::Warning, "The log names no node of this graph.",
                                         {{"Open It Alone", openAlone}, {"Dismiss", {}}});
                      });
}

void FileCommands::loadProfile(const std::filesystem::path& path) {
    const auto model = m_workspace.document();
    m_attachJob.start([model, path](Progress& progress) { return attachProfile(*model, Input::open(path), progress); },
                      [this, model, path](Document profiled) {
                          if (m_workspace.document() != model) return loadProfile(path);
                          m_workspace.change("Load a profile", std::move(profiled), Workspace::Keep::Passing);
                          emit m_workspace.remarked("Problems are now ranked by measured time");
                      });
}

QString FileCommands::baseName() const {
    QString name =
        m_file.path().empty() ? lineOf(m_workspace.document()->name).replace('/', '_') : pathText(m_file.path().stem());
    if (name.endsWith(".graph")) name.chop(6);
    return name.isEmpty() ? "untitled" : name;
}

void FileCommands::save(const std::function<void()>& then) {
    if (!m_workspace.document()) return;
    if (!m_file.savesInPlace()) return askToSaveAs(then);
    if (!m_file.changedOnDisk()) return m_file.saveAs(m_file.path(), then);
    m_notice.offer(
        Status::Reduced, Mark::Warning,
        pathText(m_file.path().filename()) + " changed on disk since it was opened. Saving would lose that change.",
        {{"Overwrite", [this, then] { saveAs(m_file.path(), then); }},
         {"Save As…", [this, then] { askToSaveAs(then); }},
         {"Cancel", {}}});
}

void FileCommands::saveAs(const std::filesystem::path& path, const std::function<void()>& then) {
    m_unsaved.settle([this, path, then] {
        if (!m_workspace.document()) return;
        namesWritableModel(path) ? m_models.saveOpenDocument(path, then) : m_file.saveAs(path, then);
    });
}

void FileCommands::askToSaveAs(const std::function<void()>& then) {
    QString filters = "Graph files (*.json)";
    if (const ModelWriter* writer = writerFor(*m_workspace.document()))
        filters += toQString(fmt::format(";;{} models (*{})", writer->title(), writer->ending()));
    askWhereToSave(m_window, "Save as", baseName() + ".graph.json", filters,
                   [this, then](const auto& path) { saveAs(path, then); });
}

void FileCommands::reload() {
    // After a cancelled analysis, F5 finishes it and keeps the edits.
    if (m_workspace.outOfDate() || m_file.path().empty()) return m_workspace.reanalyse();
    m_unsaved.beforeLeaving([this] { m_file.reload(); });
}

void FileCommands::offerReload() {
    const bool edited = m_workspace.modified();
    if (m_reloadsAlone && !edited) return m_file.reload();
    m_notice.offer(Status::Reduced, Mark::Warning, pathText(m_file.path().filename()) + " changed on disk.",
                   {{edited ? "Reload and Lose My Edits" : "Reload", [this] { m_file.reload(); }}, {"Ignore", {}}});
}

void FileCommands::offerToSaveAgain() {
    m_notice.offer(
        Status::Reduced, Mark::Warning,
        pathText(m_file.path().filename()) + " was deleted or moved. This window may hold the last copy of the graph.",
        {{"Save", [this] { m_unsaved.settle([this] { save(); }); }}, {"Ignore", {}}});
}

void FileCommands::offerRecovery() {
    const auto draft = Recovery::findAbandoned();
    if (!draft) return;
    const auto discard = [this, draft] {
        Recovery::discard(*draft);
        offerRecovery();
    };
    m_notice.offer(
        Status::Raised, Mark::Warning,
        QString("Kernelscope stopped with unsaved edits to %1. They were kept.").arg(draft->name),
        {{"Restore", [this, draft] { m_unsaved.beforeLeaving([this, draft] { m_recovery.restore(*draft); }); }},
         {"Discard", discard},
         {"Later", {}}});
}

void FileCommands::askToExport(bool selectionOnly) {
    std::vector<NodeId> only;
    if (selectionOnly) {
        const NodeFocus& focus = m_workspace.focus();
        only = focus.hits() ? *focus.hits() : focus.nodes();
        std::erase_if(
            only, [&](NodeId node) { return node == NodeId::None || m_workspace.analysis()->graph[node].isSource(); });
        if (only.empty())
            return m_workspace.report(
                {.cause = "No op is selected.", .hint = "Click an op, or search for the ones to export."});
    }
    std::vector<PickerItem> items;
    for (const ReportFormat& format : allReportFormats())
        items.push_back({toQString(format.title), toQString(format.name)});
    const QString title =
        selectionOnly ? toQString("Export " + counted(only.size(), "op") + " as") : "Export the graph as";
    askToPick(m_window, title, std::move(items), [this, only, title](std::size_t index, const QString&) {
        const ReportFormat& format = allReportFormats()[index];
        const QString extension = toQString(format.extension).remove('.');
        askWhereToSave(m_window, title, baseName() + ".report." + extension,
                       QString("%1 (*.%2)").arg(toQString(format.title), extension),
                       [this, &format, only](const auto& path) {
                           m_unsaved.settle([this, &format, path, only] { exportReport(format, path, only); });
                       });
    });
}

void FileCommands::exportReport(const ReportFormat& format, const std::filesystem::path& path,
                                std::vector<NodeId> only) {
    if (!m_workspace.analysis()) return;
    std::erase_if(only, [&](NodeId node) { return !m_workspace.analysis()->graph.contains(node); });
    m_exportJob.start(
        [&format, path, only = std::move(only), analysis = m_workspace.written(), shown = m_workspace.analysis(),
         run = m_workspace.currentRun(), inputs = m_workspace.inputs()](Progress& progress) {
            progress.step("Exporting");
            inputs.check(path);
            // Fixes are about the written nodes, but a selection and a picture are of the view that is shown.
            const bool isOfView = !only.empty() || format.name == "svg" || format.name == "png" || format.name == "dot";
            const ReportRequest request{.analysis = isOfView ? *shown : *analysis,
                                        .progress = progress,
                                        .only = only,
                                        .all = true,
                                        .run = run.get()};
            writeFileAtomically(path, [&](std::ostream& out) { format.write(request, out); });
            return true;
        },
        [this, path](bool) { emit m_workspace.remarked("Exported " + pathText(path.filename())); });
}

}  // namespace kernelscope
