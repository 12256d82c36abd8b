#include <QApplication>
#include <QTemporaryDir>

#include "tests/gui/window_driver.h"
#include "tests/support/suites.h"

int main(int argc, char** argv) {
    const bool isVictim = argc > 2 && std::string_view(argv[1]) == "--edit-until-killed";
    // Settings and recovery files go to a folder of this run's own, which a process that it starts inherits.
    std::optional<QTemporaryDir> home;
    if (!isVictim) {
        home.emplace();
        qputenv("XDG_CONFIG_HOME", home->filePath("config").toUtf8());
        qputenv("XDG_DATA_HOME", home->filePath("data").toUtf8());
        qputenv("XDG_RUNTIME_DIR", home->path().toUtf8());
    }
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");

    const QApplication application(argc, argv);
    QApplication::setOrganizationName("Kernelscope");
    QApplication::setApplicationName("kernelscope");
    if (isVictim) return kernelscope::testing::editUntilKilled(argv[2], argc > 3);
    return kernelscope::testing::runSuites();
}
