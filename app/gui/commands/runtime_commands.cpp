#include "app/gui/commands/runtime_commands.h"

#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QProcess>
#include <QSettings>
#include <utility>

#include "app/gui/commands/commands.h"
#include "app/gui/commands/file_commands.h"
#include "app/gui/widgets/banner.h"
#include "app/gui/widgets/dialogs.h"
#include "app/gui/workspace/workspace.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

constexpr auto kLibraryKey = "runtime/library";

/// As a shell would take them apart again.
QString wordsText(const std::vector<std::string>& words) {
    QStringList quoted;
    for (const std::string& word : words) {
        const QString text = toQString(word).replace('"', R"(""")");
        quoted << (text.contains(' ') ? '"' + text + '"' : text);
    }
    return quoted.join(' ');
}

QString optionsText(const Json& options) {
    std::vector<std::string> words;
    for (const JsonMember& option : options.members())
        words.push_back(fmt::format("{}={}", option.key, option.value.text()));
    return wordsText(words);
}

Json optionsIn(const QString& text, std::string_view field) {
    Json options;
    for (const QString& word : QProcess::splitCommand(text)) setOption(options, word.toStdString(), field);
    return options;
}

}  // namespace

RuntimeCommands::RuntimeCommands(Workspace& workspace, QWidget& window, Banner& notice, Commands& commands)
    : QObject(&window),
      m_workspace(workspace),
      m_window(window),
      m_notice(notice),
      m_findJob(workspace.activity()),
      m_joinJob(workspace.activity(), Job::Stake::UsersWork) {
    addCommands(commands);
    connect(&workspace, &Workspace::opened, &m_joinJob, &Job::cancel);
    connect(&workspace, &Workspace::analysed, this, &RuntimeCommands::followAnalysis);
    workspace.usualRequest = [](const Document& document) {
        // Only a model is what people give to a runtime. For a graph file, one is chosen each time.
        const bool applies = document.modelFile && runtimeFor(document);
        return SessionRequest{.library = applies ? toPath(QSettings().value(kLibraryKey).toString()) : ""};
    };
}

void RuntimeCommands::addCommands(Commands& commands) {
    QMenu& menu = commands.run;
    commands.add(menu, "&Ask the Runtime", {}, Needs::Runtime,
                 [this] { m_libraries.empty() ? tellHowToGetOne() : useLibrary(m_libraries.front().path); });
    commands.add(menu, "Choose a Runtime's &Library…", {}, Needs::Runtime, [this] { askForLibrary(); });
    commands.add(menu, "Choose a Runtime's &Python Environment…", {}, Needs::Runtime, [this] { askForEnvironment(); });
    commands.add(menu, "&Join an Optimised Graph…", {}, Needs::Runtime, [this] { askForSavedGraph(); });
    commands.add(menu, "Session &Options…", {}, Needs::Runtime, [this] { askForOptions(); });
    commands.add(menu, "Name Every Change's Optimiser", {}, Needs::Runtime, [this] {
        changeRequest("Name the optimisers", [](SessionRequest& request) { request.namesOptimisers = true; });
    });
    commands.add(commands.view, "S&witch Between As Written and As It Runs", {{"Ctrl+T"}}, Needs::Runtime, [this] {
        if (!m_workspace.canShowRunning()) return emit m_workspace.remarked("Choose a runtime to see what runs");
        m_workspace.showView(m_workspace.showsRunning() ? Workspace::View::AsWritten : Workspace::View::AsItRuns);
    });
}

void RuntimeCommands::followAnalysis(bool sameGraph) {
    const auto& analysis = m_workspace.written();
    const Runtime* runtime = analysis ? runtimeFor(*analysis->document) : nullptr;
    if (runtime && std::exchange(m_searchedFor, runtime) != runtime) {
        m_findJob.start([runtime](Progress&) { return runtime->findLibraries(); },
                        [this](std::vector<FoundLibrary> found) {
                            m_libraries = std::move(found);
                            emit librariesFound();
                        });
    }
    const std::string trouble = runtime && analysis->whyNoSession ? toText(*analysis->whyNoSession) : "";
    const std::string before = std::exchange(m_toldTrouble, trouble);
    if (!trouble.empty() && (trouble != before || !sameGraph)) m_notice.warn(*analysis->whyNoSession);
    if (trouble.empty() && !before.empty()) m_notice.hide();
}

void RuntimeCommands::changeRequest(const QString& title, const std::function<void(SessionRequest&)>& change) {
    const Document& document = *m_workspace.document();
    SessionRequest request = sessionRequestOf(document);
    change(request);
    if (request.library.empty() && !document.sessionRequest) return emit m_workspace.remarked("No runtime is chosen");
    m_toldTrouble.clear();
    m_notice.hide();
    m_workspace.change(title, withSessionRequest(document, std::move(request)), Workspace::Keep::Passing);
}

void RuntimeCommands::useLibrary(const std::filesystem::path& library) {
    QSettings().setValue(kLibraryKey, pathText(library));
    changeRequest(library.empty() ? "Use no runtime" : "Use a runtime", [&library](SessionRequest& request) {
        request.library = library;
        request.saved.reset();
    });
}

void RuntimeCommands::setLevel(const std::string& level) {
    changeRequest("Optimise at the level " + toQString(level),
                  [&level](SessionRequest& request) { request.level = level; });
}

void RuntimeCommands::askForLibrary() {
    askForFile(m_window, "Choose a runtime's library", "Libraries (*.so *.so.*);;All files (*)",
               [this](const auto& path) { useLibrary(path); });
}

void RuntimeCommands::askForEnvironment() {
    askForFolder(m_window, "Choose a Python environment that holds a runtime",
                 [this](const auto& path) { useLibrary(path); });
}

void RuntimeCommands::askForSavedGraph() {
    askForFile(m_window, "Join the graph that a runtime saved after optimising", readableFileFilters(),
               [this](const auto& path) { joinSavedGraph(path); });
}

void RuntimeCommands::joinSavedGraph(const std::filesystem::path& path) {
    const auto model = m_workspace.document();
    m_joinJob.start([model, path](Progress& progress) { return attachOptimised(*model, Input::open(path), progress); },
                    [this, model, path](Document joined) {
                        if (m_workspace.document() != model) return joinSavedGraph(path);
                        m_workspace.change("Join an optimised graph", std::move(joined), Workspace::Keep::Passing);
                    });
}

void RuntimeCommands::askForOptions() {
    const SessionRequest now = sessionRequestOf(*m_workspace.document());
    if (now.library.empty()) return emit m_workspace.remarked("Choose a runtime first");
    std::vector<std::string> providers;
    for (const Json& name : m_workspace.written()->options["providers"].items()) providers.emplace_back(name.text());
    const std::vector<PickerItem> fields{
        {"Session options", optionsText(now.options)},
        {"Providers", wordsText(providers)},
        {"The first one's options", optionsText(now.providerOptions)},
        {"Plug-in libraries", wordsText({now.plugins.begin(), now.plugins.end()})},
        {"Time limit in seconds", now.timeLimit ? QString::number(now.timeLimit->count()) : ""}};
    const auto apply = [this, fields](const std::vector<QString>& typed) {
        SessionRequest request = sessionRequestOf(*m_workspace.document());
        request.options = optionsIn(typed[0], "Session options");
        request.providerOptions = optionsIn(typed[2], "The first one's options");
        request.plugins.clear();
        for (const QString& plugin : QProcess::splitCommand(typed[3])) request.plugins.push_back(toPath(plugin));
        request.timeLimit.reset();
        if (!typed[4].isEmpty()) request.timeLimit = parseTimeLimit(typed[4].toStdString(), "Time limit");
        Document next = withSessionRequest(*m_workspace.document(), std::move(request));
        if (typed[1] != fields[1].detail) {
            Json names;
            for (const QString& name : QString(typed[1]).replace(',', ' ').split(' ', Qt::SkipEmptyParts))
                names.push(name.toStdString());
            next.target.options.set("providers", std::move(names));
        }
        m_workspace.change("Change the session's options", std::move(next), Workspace::Keep::Passing);
    };
    askForFields(
        m_window, "Session options",
        "Give options as KEY=VALUE, with spaces between them. A plug-in is a provider, or a library of custom ops.",
        fields, apply);
}

void RuntimeCommands::tellHowToGetOne() {
    const QString command = toQString(runtimeFor(*m_workspace.document())->howToGet());
    m_searchedFor = nullptr;
    m_notice.offer(Status::Raised, std::nullopt, "This command gets a runtime:\n" + command,
                   {{"Copy It", [command] { QApplication::clipboard()->setText(command); }},
                    {"Look Again", [this] { followAnalysis(true); }},
                    {"Dismiss", {}}});
}

}  // namespace kernelscope
