#include <QTest>

#include "tests/cli/terminal.h"
#include "tests/support/runtimes.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope::testing;

class SessionFlagsTest : public QObject {
    Q_OBJECT

    Terminal m_terminal;

private slots:
    void initTestCase() {
        for (const char* file : {"residual.onnx", "residual.saved.onnx", "relu_clip.onnx", "signed_fork.onnx"})
            m_terminal.write(file, fileBytes(sessionFile(file, "")));
    }

    void theVerdictSaysWhichGraphItIsOf() {
        VERIFY_HOLDS(m_terminal.run("select residual.onnx").out, "residual, as written: 6 ops: 6 exact.");
        VERIFY_HOLDS(m_terminal.run("select residual.onnx --optimised residual.saved.onnx").out,
                     "residual, as it runs: 6 ops, run as 4 kernels");
    }

    void executedListsWhatRuns() {
        QCOMPARE(m_terminal.run("select residual.onnx --format json").json()["executed"].toArray().size(), 6);
        const Result joined = m_terminal.run("select residual.onnx --optimised residual.saved.onnx --format json");
        QCOMPARE(joined.json()["executed"].toArray().size(), 4);
        QVERIFY(joined.item("executed", 0)["inserted"].toBool());
        QCOMPARE(joined.item("executed", 1)["stands_for"].toArray(), QJsonArray({"conv1_op", "norm1_op", "relu1_op"}));
        QCOMPARE(joined.item("executed", 1)["backend"].toString(), "CPU");
        QCOMPARE(joined.item("findings", 0)["harmless"], QJsonValue(false));
    }

    void everyReportHoldsEitherView() {
        for (const QString format : {"text", "json", "csv", "md", "html", "svg", "dot"}) {
            const QString call = "select residual.onnx --optimised residual.saved.onnx --format " + format;
            VERIFY_HOLDS(m_terminal.run(call).out, format == "md" ? "ReorderInput" : "norm1");
            VERIFY_HOLDS(m_terminal.run(call + " --as-it-runs").out, "ReorderInput");
        }
    }

    void wrongCallsAreRefused() {
        for (const auto& [flags, message] :
             {std::pair{"--level basic", "--level: it needs a runtime"},
              {"--runtime x --level most", "expected disabled, basic, extended or all"},
              {"--runtime x --session-option on", "expected KEY=VALUE"},
              {"--runtime x --time-limit 0", "expected 1 to"},
              {"--as-it-runs", "it needs --runtime or --optimised"},
              {"--optimised residual.saved.onnx -o residual.saved.onnx", "this is the input"}}) {
            const Result result = m_terminal.run(QString("select residual.onnx ") + flags);
            QCOMPARE(result.status, 2);
            VERIFY_HOLDS(result.error, message);
        }
    }

    void aCrashGivesAWarningAndLeavesNoFiles() {
        const QString library = QString::fromStdString(standInRuntime("crash-in-session").string());
        const Result result =
            m_terminal.shell("mkdir tmp; TMPDIR=tmp $ks select residual.onnx --runtime '" + library + "' && rmdir tmp");
        QCOMPARE(result.status, 0);
        VERIFY_HOLDS(result.error, "the runtime crashed");
        VERIFY_HOLDS(result.out, "as written");
    }

    void aSignalLeavesNoFiles() {
        const QString library = QString::fromStdString(standInRuntime("hang-in-session").string());
        const Result result =
            m_terminal.shell("mkdir held; TMPDIR=held $ks select residual.onnx --runtime '" + library +
                             "' & until [ -s held/*/skeleton.onnx ]; do sleep 0.05; done; kill $!; wait; rmdir held");
        QCOMPARE(result.status, 0);
    }

    void theRuntimesFailureSetsTheExitStatus() {
        if (testRuntime().empty()) QSKIP(kNoRuntime);
        const QString runtime = QString(" --runtime \"%1\"").arg(testRuntime().c_str());
        QCOMPARE(m_terminal.run("select relu_clip.onnx").status, 0);
        for (const QString format : {"text", "json", "md", "html", "svg"})
            QCOMPARE(m_terminal.run("select relu_clip.onnx --format " + format + runtime).status, 1);
        QCOMPARE(m_terminal.run("select relu_clip.onnx --level disabled" + runtime).status, 0);
        VERIFY_HOLDS(
            m_terminal.run("diff signed_fork.onnx --to-session-option session.qdqisint8allowed=1" + runtime).out,
            "raised 3 → 0");
    }
};

KERNELSCOPE_SUITE(SessionFlagsTest)
#include "session_flags_test.moc"
