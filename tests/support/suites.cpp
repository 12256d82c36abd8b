#include "tests/support/suites.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QTest>
#include <map>

namespace kernelscope::testing {
namespace {

std::multimap<QString, SuiteFactory>& suites() {
    static std::multimap<QString, SuiteFactory> all;
    return all;
}

}  // namespace

bool addSuite(const char* sourceFile, SuiteFactory factory) {
    suites().emplace(QFileInfo(sourceFile).baseName(), factory);
    return true;
}

int runSuites() {
    QStringList arguments = QCoreApplication::arguments();
    const QString wanted = arguments.size() > 1 && !arguments[1].startsWith('-') ? arguments.takeAt(1) : QString();
    if (!wanted.isEmpty() && !suites().contains(wanted)) {
        qCritical("There is no suite named %s.", qPrintable(wanted));
        return 1;
    }
    bool failed = false;
    for (const auto& [name, factory] : suites()) {
        if (wanted.isEmpty() || name == wanted) failed |= QTest::qExec(factory().get(), arguments) != 0;
    }
    return failed ? 1 : 0;
}

}  // namespace kernelscope::testing
