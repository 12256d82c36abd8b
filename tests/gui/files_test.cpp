#include <sys/resource.h>
#include <unistd.h>

#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QDropEvent>
#include <QMimeData>
#include <QRegularExpression>
#include <QScopeGuard>
#include <QSettings>
#include <QStandardPaths>
#include <QTest>
#include <csignal>
#include <sstream>

#include "app/gui/workspace/recovery.h"
#include "engine/catalog.h"
#include "tests/gui/window_driver.h"
#include "tests/support/child_process.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"

using namespace kernelscope;
using testing::WindowDriver;

namespace {

std::string bytesOfFile(const QString& file) { return testing::fileBytes(file.toStdString()); }

QDir draftFolder() { return QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/recovery"; }

bool hasDraft() { return !draftFolder().entryList({"*.graph.json"}).isEmpty(); }

void renameSelected(WindowDriver& user, const QString& name) {
    user.press(Qt::Key_F2);
    user.enter(name);
}

/// Runs the window in another process, and kills that once it has made so many edits and `ready` holds.
bool killWhileEditing(const QStringList& arguments, int edits, int delayMicroseconds,
                      const std::function<bool()>& ready) {
    testing::ChildProcess child(QStringList{QCoreApplication::applicationFilePath(), "--edit-until-killed"} +
                                arguments);
    for (int made = 0; made < edits || !ready();) {
        const QByteArray line = child.readLine();
        if (line.isEmpty()) return false;
        made += !line.contains(' ');  // Qt's warnings come this way too
    }
    usleep(delayMicroseconds);
    child.kill();
    return child.wait() == -1;
}

struct ProgramResult {
    int status;
    QString printed;
};

ProgramResult runProgram(const QStringList& arguments) {
    testing::ChildProcess program(QStringList(QCoreApplication::applicationDirPath() + "/kernelscope") + arguments);
    const QString printed = program.readAll();
    return {program.wait(), printed};
}

}  // namespace

class FilesTest : public QObject {
    Q_OBJECT
    std::optional<QTemporaryDir> m_folder;
    QString m_file;
    std::string m_original;

    void checkThatTheEditSurvivesAFailedSave(WindowDriver& user) {
        QVERIFY2(user.bannerText("Error").contains("reduction.graph.json"), qPrintable(user.bannerText("Error")));
        QCOMPARE(bytesOfFile(m_file), m_original);
        QCOMPARE(QDir(m_folder->path()).entryList(QDir::Files | QDir::Hidden).size(), 1);
        QVERIFY(user.window.isWindowModified() && hasDraft());
        user.press({"Ctrl+S"});
        QVERIFY(bytesOfFile(m_file).find("renamed") != std::string::npos);
        QVERIFY(!hasDraft());
    }

private slots:
    void init() {
        m_folder.emplace();
        m_file = testing::copyOfSample(*m_folder, "reduction");
        m_original = bytesOfFile(m_file);
        draftFolder().removeRecursively();
    }

    void cleanup() {
        draftFolder().removeRecursively();
        QSettings().clear();
    }

    void aBadFileGetsABannerAndTheOpenGraphStays() {
        const QString broken = m_folder->filePath("broken.json");
        testing::writeBytes(broken.toStdString(), toQString(m_original).replace("float32", "flaot32").toStdString());
        WindowDriver user;
        user.open(m_file);
        user.open(broken);
        for (const char* part : {"broken.json:7:", "flaot32", "Did you mean"})
            QVERIFY2(user.bannerText("Error").contains(part), qPrintable(user.bannerText("Error")));
        QCOMPARE(user.selectedName(), "pool");
        QVERIFY(!QApplication::activeModalWidget());
    }

    void aDroppedFileOpensAndBecomesARecentOne() {
        WindowDriver user;
        QMimeData dragged;
        dragged.setUrls({QUrl::fromLocalFile(m_file)});
        QDragEnterEvent enter(QPoint(200, 200), Qt::CopyAction, &dragged, Qt::LeftButton, {});
        QDropEvent drop({200, 200}, Qt::CopyAction, &dragged, Qt::LeftButton, {});
        QApplication::sendEvent(user.window.windowHandle(), &enter);
        QApplication::sendEvent(user.window.windowHandle(), &drop);
        user.settle();
        QCOMPARE(user.selectedName(), "pool");
        QCOMPARE(DocumentFile::recentFiles(), QStringList(m_file));
    }

    void slowWorkShowsItsStageAndIsCancelled() {
        WindowDriver user;
        user.open(m_file);
        user.workspace.open([](Progress& progress) -> Document {
            for (;; usleep(1000)) progress.step("Reading for ever");
        });
        QTRY_VERIFY(user.find<QLabel>("Stage").text().contains("Reading for ever"));
        user.clickButton("Cancel");
        QCOMPARE(user.selectedName(), "pool");
        QVERIFY(user.bannerText("Error").isEmpty());
    }

    void aChangeOnDiskOffersReloadAndGuardsSaving() {
        WindowDriver user;
        user.open(m_file);
        writeFileAtomically(m_file.toStdString(), toQString(m_original).replace("float32", "float16").toStdString());
        QTRY_VERIFY(user.bannerText("Notice").contains("changed on disk"));
        user.clickButton("Reload");
        QCOMPARE(user.selectedName(), "pool");
        QCOMPARE(user.analysis().statusOf(user.id("pool")), Status::Exact);

        renameSelected(user, "renamed");
        testing::writeBytes(m_file.toStdString(), m_original + "\n");
        user.press({"Ctrl+S"});
        QCOMPARE(bytesOfFile(m_file), m_original + "\n");
        user.clickButton("Overwrite");
        QVERIFY(bytesOfFile(m_file).find("renamed") != std::string::npos);
    }

    void closingAsksAboutEdits() {
        WindowDriver user;
        user.open(m_file);
        renameSelected(user, "renamed");
        user.press({"Ctrl+Q"});
        user.clickButton("Cancel");
        QVERIFY(user.window.isVisible());
        user.press({"Ctrl+Q"});
        user.clickButton("Save");
        QVERIFY(!user.window.isVisible() && !hasDraft());
        QCOMPARE(bytesOfFile(m_file), toQString(m_original).replace("\"pool\"", "\"renamed\"").toStdString());
    }

    void editsAreRecoveredAfterAKill() {
        QVERIFY(killWhileEditing({m_file}, 3, 0, hasDraft));
        QCOMPARE(bytesOfFile(m_file), m_original);
        WindowDriver user;
        user.window.resumeSession();
        QVERIFY(user.bannerText("Notice").contains("reduction.graph.json"));
        user.clickButton("Restore");
        QVERIFY(user.selectedName().startsWith("edit") && user.window.isWindowModified());
        user.press({"Ctrl+S"});
        QVERIFY(bytesOfFile(m_file).find(user.selectedName().toStdString()) != std::string::npos);
        QVERIFY(!hasDraft());
    }

    void aKillWhileSavingLeavesAWholeFile() {
        for (const int delay : {0, 500, 1500, 4000}) {
            QVERIFY(killWhileEditing({m_file, "--saving"}, 2, delay, [] { return true; }));
            const QString text = toQString(bytesOfFile(m_file));
            QVERIFY(text.contains("\"edit"));
            QCOMPARE(QString(text).replace(QRegularExpression("\"edit\\d+\""), "\"pool\""), toQString(m_original));
        }
    }

    void theDraftOfARunningWindowIsNotOffered() {
        WindowDriver user;
        user.open(m_file);
        renameSelected(user, "renamed");
        QTRY_VERIFY(hasDraft());
        QVERIFY(!Recovery::findAbandoned());
    }

    void aFullDiskLeavesTheOldFileAndTheEdits() {
        WindowDriver user;
        user.open(m_file);
        renameSelected(user, "renamed");
        QTRY_VERIFY(hasDraft());
        {
            // A limit on file size fails a write part of the way through, as a full disk does.
            rlimit usual{};
            getrlimit(RLIMIT_FSIZE, &usual);
            const rlimit tiny{100, usual.rlim_max};
            const auto handler = std::signal(SIGXFSZ, SIG_IGN);
            const auto restore = qScopeGuard([&] {
                setrlimit(RLIMIT_FSIZE, &usual);
                std::signal(SIGXFSZ, handler);
            });
            setrlimit(RLIMIT_FSIZE, &tiny);
            user.press({"Ctrl+S"});
        }
        checkThatTheEditSurvivesAFailedSave(user);
    }

    void aReadOnlyFolderLeavesTheOldFileAndTheEdits() {
        constexpr uid_t kNobody = 65534;
        WindowDriver user;
        user.open(m_file);
        renameSelected(user, "renamed");
        QTRY_VERIFY(hasDraft());
        {
            const uid_t self = geteuid();
            const auto restore = qScopeGuard([&] {
                QCOMPARE(seteuid(self), 0);
                std::filesystem::permissions(m_folder->path().toStdString(), std::filesystem::perms::owner_all);
            });
            std::filesystem::permissions(m_folder->path().toStdString(), std::filesystem::perms{0555});
            if (self == 0) QCOMPARE(seteuid(kNobody), 0);  // root may write anywhere
            user.press({"Ctrl+S"});
        }
        checkThatTheEditSurvivesAFailedSave(user);
    }

    void everyReportFormatIsExported() {
        WindowDriver user;
        user.open(m_file);
        for (const ReportFormat& format : allReportFormats()) {
            const QString file = m_folder->filePath("report." + toQString(format.name));
            user.press({"Ctrl+E"});
            user.enter(toQString(format.title));
            user.enter(file);
            std::ostringstream expected;
            Progress progress;
            format.write({.analysis = user.analysis(), .progress = progress, .all = true}, expected);
            QCOMPARE(bytesOfFile(file), expected.str());
        }
        user.press({"Ctrl+Shift+E"});
        user.enter(toQString(findReportFormat("json").title));
        user.enter(m_folder->filePath("part.json"));
        const std::string part = bytesOfFile(m_folder->filePath("part.json"));
        QVERIFY(part.find(R"("MaxPool")") != std::string::npos && part.find(R"("Tanh")") == std::string::npos);
    }

    void theDocksAreRemembered() {
        int width = 0;
        {
            WindowDriver user;
            user.window.resumeSession();
            user.open(m_file);
            user.command("Show the Findings");
            width = user.find("Inspector dock").width();
            user.press({"Ctrl+Q"});
        }
        WindowDriver user;
        user.window.resumeSession();
        user.open(m_file);
        QVERIFY(!user.find("Findings dock").isVisible() && user.find("Inspector dock").isVisible());
        QCOMPARE(user.find("Inspector dock").width(), width);
    }

    void theProgramTakesAScreenshotOrSaysWhyNot() {
        const QString picture = m_folder->filePath("window.png");
        QCOMPARE(runProgram({m_file, "--select", "tanh", "--screenshot", picture}).status, 0);
        QCOMPARE(QImage(picture).size(), QSize(1280, 720));
        const ProgramResult misspelt = runProgram({m_file, "--select", "tanhh", "--screenshot", picture});
        QCOMPARE(misspelt.status, 2);
        QVERIFY2(misspelt.printed.contains("Did you mean"), qPrintable(misspelt.printed));
        QCOMPARE(runProgram({"--no-such-flag"}).status, 2);
        QVERIFY(runProgram({"--help"}).printed.contains("--screenshot"));
        QVERIFY(runProgram({"--version"}).printed.startsWith("kernelscope "));
    }
};

KERNELSCOPE_SUITE(FilesTest)
#include "files_test.moc"
