#include <QApplication>
#include <QSettings>
#include <QTemporaryDir>

#include "tests/support/suites.h"

int main(int argc, char** argv) {
    // Settings and recovery files go to a folder of this run's own.
    const QTemporaryDir home;
    qputenv("XDG_CONFIG_HOME", home.filePath("config").toUtf8());
    qputenv("XDG_DATA_HOME", home.filePath("data").toUtf8());
    qputenv("XDG_RUNTIME_DIR", home.path().toUtf8());
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");

    const QApplication application(argc, argv);
    QApplication::setOrganizationName("Kernelscope");
    QApplication::setApplicationName("kernelscope");
    return kernelscope::testing::runSuites();
}
