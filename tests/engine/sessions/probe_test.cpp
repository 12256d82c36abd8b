// Asks the real ONNX Runtime, and one that misbehaves.
#include <QTemporaryDir>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/probe/libraries.h"
#include "engine/retarget.h"
#include "tests/engine/sessions/session_models.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;
namespace fs = std::filesystem;

#define NEEDS_RUNTIME() \
    if (testRuntime().empty()) QSKIP(kNoRuntime)

namespace {

/// Why there is no session; empty if there is one, or if the as-written answer is not whole.
std::string troubleOf(const Document& document) {
    const auto analysis = analysed(document);
    const bool isAsWritten = analysis->summary == analysed(withSessionRequest(document, {}))->summary;
    return analysis->whyNoSession && isAsWritten ? toText(analysis->warnings.back()) : "";
}

std::string optimisersOf(const Analysis& analysis, std::string_view name) {
    return traceOf(analysis, name).facts["optimisers"].dump();
}

}  // namespace

class ProbeTest : public QObject {
    Q_OBJECT

    Progress m_progress;

    std::shared_ptr<const Analysis> fixed(const Document& document, std::string_view title) {
        const auto analysis = analysed(document);
        const std::optional<Fix> fix = findFix(*analysis, findProblems(*analysis).front(), m_progress);
        if (!fix || fix->title != title) throw std::runtime_error(fix ? fix->title : "no fix");
        return fix->result;
    }

private slots:
    void aRuntimeThatMisbehavesLeavesTheAnswerAsWritten_data() {
        QTest::addColumn<QString>("message");
        QTest::newRow("crash") << "the runtime crashed while it was loaded (Aborted)";
        QTest::newRow("crash-in-session") << "the runtime crashed while it made a session (Aborted)";
        QTest::newRow("hang") << "no answer within 1 s while it was loaded";
        QTest::newRow("hang-in-session") << "while it made a session, and was stopped";
        QTest::newRow("1.17.3") << "\n    options.optimized_model_filepath = \"optimised.onnx\"\n";
        QTest::newRow("telemetry") << "with ORT_DISABLE_TELEMETRY=1";
    }

    void aRuntimeThatMisbehavesLeavesTheAnswerAsWritten() {
        QFETCH(QString, message);
        qunsetenv("ORT_DISABLE_TELEMETRY");
        const std::string_view mode = QTest::currentDataTag();
        SessionRequest request{.library = standInRuntime(mode.data())};
        if (mode.starts_with("hang")) request.timeLimit = std::chrono::seconds(mode == "hang" ? 1 : 3);
        VERIFY_HOLDS(troubleOf(askingRuntime("half_gelu", request)), message.toStdString());
    }

    void whatIsNoRuntimeIsSaidToBeNone() {
        const QTemporaryDir folder;
        const fs::path path = folder.path().toStdString();
        VERIFY_HOLDS(troubleOf(askingRuntime("idle", {.library = path / "missing"})), "there is no such runtime");
        VERIFY_HOLDS(troubleOf(askingRuntime("idle", {.library = path})), "there is no ONNX Runtime here");
        VERIFY_HOLDS(troubleOf(askingRuntime("idle", {.library = sessionFile("idle")})), "it cannot be loaded");
        fs::create_directories(path / "lib/python3.9/site-packages/onnxruntime/capi");
        writeBytes(path / "lib/python3.9/site-packages/onnxruntime/capi/onnxruntime_pybind11_state.so", "");
        VERIFY_HOLDS(troubleOf(askingRuntime("idle", {.library = path})), "too old to be asked");
    }

    void cancellingStopsARuntimeThatHangs() {
        const auto document =
            std::make_shared<const Document>(askingRuntime("idle", {.library = standInRuntime("hang-in-session")}));
        Progress progress([&progress](std::string_view stage, std::size_t, std::size_t) {
            if (stage == "Asking the runtime") progress.cancel();
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled, analyse(document, progress));
    }

    void noFileChoosesTheLibrary() {
        const std::string library = standInRuntime("crash").string();
        const std::string keys = fmt::format(", 'runtime': '{0}', 'library': '{0}', 'plugins': ['{0}']", library);
        const auto analysis = GraphText("onnxruntime", keys.substr(2))
                                  .source("x", "input", "float32")
                                  .node("n", "Neg", "x", "float32")
                                  .analysis();
        QVERIFY(!analysis->document->sessionRequest && !analysis->whyNoSession);
        QVERIFY(graphFileText(askingRuntime("idle", {.library = library})).find("stand_in") == std::string::npos);
    }

    void librariesAreFoundInTheUsualFolders() {
        const QTemporaryDir home;
        const fs::path folder =
            fs::path(home.path().toStdString()) / "a [b]/lib/python3.11/site-packages/onnxruntime/capi";
        fs::create_directories(folder);
        writeBytes(folder / "libonnxruntime.so.1.22.1", "");
        qputenv("VIRTUAL_ENV", home.filePath("a [b]").toUtf8());
        const std::vector<FoundLibrary> found = onnxruntime::findLibraries();
        qunsetenv("VIRTUAL_ENV");
        const auto own = std::ranges::find(found, canonical(folder / "libonnxruntime.so.1.22.1"), &FoundLibrary::path);
        QVERIFY(own != found.end());
        QVERIFY(own->title.starts_with("1.22.1 in "));
    }

    void theProbeGivesWhatPythonsSessionSaved_data() {
        QTest::addColumn<int>("unused");
        for (const char* model : {"feed_forward", "half_gelu", "idle", "function", "known_branch", "open_branch"})
            QTest::newRow(model) << 0;
    }

    void theProbeGivesWhatPythonsSessionSaved() {
        NEEDS_RUNTIME();
        const auto asked = analysed(askingRuntime(QTest::currentDataTag()));
        COMPARE_TEXT(launchesOf(*asked), launchesOf(*analysed(withSavedGraph(QTest::currentDataTag()))));
        VERIFY_HOLDS(asked->provenance(), "ONNX Runtime 1.32.0 itself (level all");
    }

    void levelsAndOptionsReachTheSession() {
        NEEDS_RUNTIME();
        QCOMPARE(analysed(askingRuntime("feed_forward", {.level = "disabled"}))->summary.launches, 14U);
        QCOMPARE(analysed(askingRuntime("feed_forward", {.level = "basic"}))->summary.launches, 6U);
        const Json withoutGelu = Json().set("optimization.disable_specified_optimizers", "GeluFusionL2");
        COMPARE_TEXT(fateOf(*analysed(askingRuntime("feed_forward", {.options = withoutGelu})), "erf_op"), "kept");
        VERIFY_HOLDS(
            troubleOf(retarget(askingRuntime("idle"), {.options = Json().set("providers", Json::Array{"cuda"})})),
            "has no CUDA provider");
        VERIFY_HOLDS(troubleOf(retarget(askingRuntime("idle"), {.registry = "onnxruntime-1.18"})),
                     "the target is release 1.18, but the runtime is 1.32");
    }

    void eachChangeHasItsOptimiser() {
        NEEDS_RUNTIME();
        const auto idle = analysed(askingRuntime("idle"));
        COMPARE_TEXT(optimisersOf(*idle, "same_op"), R"(["EliminateIdentity"])");
        COMPARE_TEXT(optimisersOf(*idle, "left_op"), R"(["CommonSubexpressionElimination"])");
        COMPARE_TEXT(optimisersOf(*idle, "known_op"), R"(["ConstantFolding"])");
        COMPARE_TEXT(optimisersOf(*idle, "y_op"), "null");
        COMPARE_TEXT(optimisersOf(*analysed(askingRuntime("residual", {.level = "extended"})), "norm1_op"),
                     R"(["ConvBNFusion", "ConvActivationFusion"])");
    }

    void aSessionThatFailsIsAVerdict() {
        NEEDS_RUNTIME();
        const auto noKernel = analysed(askingRuntime("no_kernel"));
        QVERIFY(mentions(traceOf(*noKernel, "y_op").notes, "session.fails-here"));
        QVERIFY(noKernel->summary.fails() && !noKernel->summary.failedInSession);

        QVERIFY(!analysed(sessionModel("odd_mode"))->summary.fails());
        const auto oddMode = analysed(askingRuntime("odd_mode"));
        QVERIFY(oddMode->summary.fails());
        VERIFY_HOLDS(findProblems(*oddMode).front().cause, "Invalid 'mode' attribute value");
    }

    void fixesAreCheckedInTheRuntime() {
        NEEDS_RUNTIME();
        COMPARE_TEXT(launchesOf(*fixed(askingRuntime("signed_fork"), "Make the activations uint8")),
                     launchesOf(*analysed(askingRuntime("unsigned_fork"))));
        QCOMPARE(fixed(askingRuntime("exposed_norm"), "Drop the output variance")->summary.launches, 1U);
        QCOMPARE(fixed(askingRuntime("relu_clip"), "Disable the optimiser FuseReluClip")->summary.launches, 2U);
        COMPARE_TEXT(launchesOf(*fixed(askingRuntime("skip_norm"), "Pin batch to 1, length to 128 and steps to 128")),
                     "SkipLayerNormalization(sum y)");
        const auto widened = fixed(askingRuntime("half_gelu"), "Make the input x and 4 other tensors float32");
        QCOMPARE(widened->summary.conversions(), 0U);
        COMPARE_TEXT(problemRulesOf(*widened), "onnxruntime.unfused.divisor");
    }

    void anEditedModelIsAskedAboutAsEdited() {
        NEEDS_RUNTIME();
        const auto before = analysed(askingRuntime("open_branch"));
        const Graph& graph = before->graph;
        const std::vector<Edit> edits{edit::SetOp{graph.find("second/erf_op"), Symbol("Tanh")},
                                      edit::Rename{graph.find("y_op"), "choice"},
                                      edit::InsertCast{{NodeId::None, 0}, DType::Float64}};
        const auto after = whatIf(*before, edits, m_progress);
        COMPARE_TEXT(launchesOf(*after),
                     "Cast(choice_cast_f64), Gelu(first/scaled first/erf first/lifted first/gated first/result), "
                     "If(choice), Neg(second/result), Tanh(second/erf)");
        COMPARE_TEXT(after->session->graph.nameInModel(after->session->graph.outputs.front()), "y");
    }

    void aGraphFileIsAskedAboutToo() {
        NEEDS_RUNTIME();
        for (const char* model : {"residual", "open_branch", "signed_fork"}) {
            const Document converted = readGraph(graphFileText(sessionModel(model)));
            COMPARE_TEXT(launchesOf(*analysed(askingRuntime(converted))), launchesOf(*analysed(askingRuntime(model))));
        }
    }

    void missingWeightsAreZerosAndSaidToBe() {
        NEEDS_RUNTIME();
        const QTemporaryDir folder;
        const fs::path model = fs::path(folder.path().toStdString()) / "external.onnx";
        fs::copy(sourcePath("tests/data/onnx/external.onnx"), model);
        const auto without = analysed(askingRuntime(readDocument(Input::open(model), m_progress)));
        VERIFY_HOLDS(without->session->caveats.at(0), "Zeros stand in");

        fs::copy(sourcePath("tests/data/onnx/external.data"), model.parent_path());
        const Document complete = askingRuntime(readDocument(Input::open(model), m_progress));
        QVERIFY(analysed(complete)->session->caveats.empty());
        COMPARE_TEXT(launchesOf(*analysed(complete)), launchesOf(*without));

        writeBytes(model, fileBytes(sessionFile("idle")));
        VERIFY_HOLDS(troubleOf(complete), "it has changed since it was opened");
    }

    void aRunTakesTheRuntimesTensorsAndTimes() {
        NEEDS_RUNTIME();
        for (const char* model : {"residual", "unsigned_fork"}) {
            const auto analysis = analysed(askingRuntime(model));
            const RunResult real = runGraph(analysis, {.keptBytes = 1 << 20, .inRuntime = true}, m_progress);
            QVERIFY(real.seconds > 0 && !real.ranIn.empty());
            // It is blocked or has its channels last in the session, and would differ much if that were not undone.
            const NodeRun& inner =
                *real.find(analysis->graph.find(model == std::string_view("residual") ? "relu1_op" : "b_q_op"));
            QVERIFY(inner.total.elements > 0 && inner.total.relative < 0.05);
            QCOMPARE(inner.outputs.size(), 1U);
        }
        const auto analysis = analysed(askingRuntime("residual"));
        const Tensor ours = runGraph(analysis, {}, m_progress).outputs.at(0).value.selected;
        QVERIFY(
            compare(ours, runGraph(analysis, {.inRuntime = true}, m_progress).outputs.at(0).value.selected).relative <
            1e-5);
    }
};

KERNELSCOPE_SUITE(ProbeTest)
#include "probe_test.moc"
