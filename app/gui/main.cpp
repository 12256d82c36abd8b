#include <QApplication>
#include <QBuffer>
#include <QCommandLineParser>
#include <QThreadPool>
#include <QTimer>
#include <cstdio>

#include "app/gui/shell/main_window.h"
#include "app/gui/shell/theme.h"
#include "app/gui/widgets/dialogs.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/base/output_file.h"
#include "engine/base/resources.h"
#include "engine/catalog.h"
#include "engine/named_input.h"
#include "engine/session/runtime.h"

namespace kernelscope {
namespace {

constexpr int kWrongCall = 2;

constexpr auto kUsage = R"(Shows why a deep-learning framework chose the kernel it chose for each op of a graph.

Usage: kernelscope [FILE] [--select NODE] [--runtime LIBRARY | --optimised SAVED] [--screenshot OUT.png] [--theme light|dark]

  FILE                  A graph file, a model, a dump, a dump folder or a log; or sample:NAME
  --select NODE         Start at this node instead of the worst problem
  --runtime LIBRARY     Ask this runtime what runs, in place of the one that was chosen last
  --optimised SAVED     Join a graph that the framework saved after optimising
  --screenshot OUT.png  Wait until the graph is drawn, save a picture of the window and exit
  --theme light|dark    For this run only
  -h, --help            Print this and exit
  --version             Print the version and exit

Reports and scripts are the job of kernelscope-cli.
)";

int refuse(const QString& cause) {
    std::fprintf(stderr, "kernelscope: %s\n", qUtf8Printable(cause));
    return kWrongCall;
}

int saveScreenshot(MainWindow& window, const Workspace& workspace, const std::filesystem::path& path) {
    QBuffer picture;
    window.grab().save(&picture, "PNG");
    try {
        workspace.inputs().check(path);
        writeFileAtomically(path, picture.data().toStdString());
    } catch (const Error& error) {
        return refuse(toQString(error.what()));
    }
    return 0;
}

/// Settled on two looks in a row, so that what the last result set off has been painted too.
void exitWithScreenshot(MainWindow& window, Workspace& workspace, const QString& file) {
    QObject::connect(&workspace.activity(), &Activity::failed, &window,
                     [](const Diagnostic& failure) { QApplication::exit(refuse(toQString(toText(failure)))); });
    auto* timer = new QTimer(&window);
    QObject::connect(timer, &QTimer::timeout, &window, [&window, &workspace, file, looks = 0]() mutable {
        looks = window.isSettled() ? looks + 1 : 0;
        if (looks == 2) QApplication::exit(saveScreenshot(window, workspace, toPath(file)));
    });
    timer->start(10);
}

Workspace::Loader loaderFor(const QCommandLineParser& call) {
    return [file = toPath(call.positionalArguments().first()), library = toPath(call.value("runtime")),
            saved = toPath(call.value("optimised"))](Progress& progress) {
        const Document model = withSessionRequest(readDocument(openInput(file), progress), {.library = library});
        return saved.empty() ? model : attachOptimised(model, Input::open(saved), progress);
    };
}

int showWindow(const QCommandLineParser& call) {
    const bool screenshot = call.isSet("screenshot");
    applyTheme(!call.isSet("theme") ? rememberedTheme() : call.value("theme") == "dark" ? Theme::Dark : Theme::Light);
    Workspace workspace;
    // The file is read while the window is built.
    if (!call.positionalArguments().isEmpty())
        workspace.open(loaderFor(call), Workspace::Opening::Fresh, call.value("select").toStdString());
    MainWindow window(workspace);
    if (screenshot) {
        exitWithScreenshot(window, workspace, call.value("screenshot"));
    } else {
        window.resumeSession();
    }
    window.show();
    return QApplication::exec();
}

QString faultOf(const QCommandLineParser& call) {
    if (call.positionalArguments().size() > 1) return "give one file at a time";
    for (const QString flag : {"select", "runtime", "optimised"}) {
        if (call.isSet(flag) && call.positionalArguments().isEmpty()) return QString("--%1 needs a file").arg(flag);
    }
    if (call.isSet("theme") && call.value("theme") != "light" && call.value("theme") != "dark")
        return "--theme is light or dark";
    return {};
}

}  // namespace
}  // namespace kernelscope

int main(int argc, char** argv) {
    using namespace kernelscope;
    // The call is read before Qt looks for a display, so that --help needs none.
    QCommandLineParser call;
    call.addOptions({{"select", {}, "NODE"},
                     {"runtime", {}, "LIBRARY"},
                     {"optimised", {}, "SAVED"},
                     {"screenshot", {}, "OUT"},
                     {"theme", {}, "THEME"},
                     QCommandLineOption(QStringList{"h", "help"}),
                     QCommandLineOption("version")});
    const QString fault = call.parse(QStringList(argv, argv + argc)) ? faultOf(call) : call.errorText();
    if (!fault.isEmpty()) return refuse(fault + "\nkernelscope --help lists the options.");
    if (call.isSet("help")) return std::fputs(kUsage, stdout) < 0;
    if (call.isSet("version")) return std::printf("kernelscope %s\n", qUtf8Printable(toQString(programVersion()))) < 0;
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        if (!call.isSet("screenshot"))
            return refuse("there is no display to open the window on.\nkernelscope-cli and --screenshot need none.");
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }

    removeDraftsOnSignals();
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("Kernelscope");
    QApplication::setApplicationName("kernelscope");
    QApplication::setDesktopFileName("kernelscope");
    const int status = showWindow(call);
    QThreadPool::globalInstance()->waitForDone();
    return status;
}
