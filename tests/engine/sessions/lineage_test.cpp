// Models with the graphs that the real ONNX Runtime saved of them. No runtime is needed here.
#include "engine/analysis/cause_chain.h"
#include "engine/analysis/costs.h"
#include "engine/base/text.h"
#include "engine/selection/execution.h"
#include "engine/session/as_it_runs.h"
#include "tests/engine/onnx/onnx_text.h"
#include "tests/engine/sessions/session_models.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

Input profileOf(const std::vector<std::tuple<std::string, std::string, int>>& rows) {
    Json events;
    for (const auto& [name, op, microseconds] : rows) {
        events.push(Json()
                        .set("cat", "Node")
                        .set("name", name + "_kernel_time")
                        .set("dur", microseconds)
                        .set("args", Json().set("op_name", op)));
    }
    return Input::fromBytes("profile.json", events.dump());
}

}  // namespace

class LineageTest : public QObject {
    Q_OBJECT

    Progress m_progress;

private slots:
    void eachLaunchStandsForItsNodes_data() {
        QTest::addColumn<QString>("expected");
        QTest::newRow("residual") << "+ReorderInput, +ReorderOutput, Conv(conv1 norm1 relu1), Conv(conv2 sum y)";
        QTest::newRow("feed_forward")
            << "Gelu(scaled erf lifted gated hidden), LayerNormalization(mean centred squared "
               "variance steadied deviation normal stretched y)";
        QTest::newRow("unsigned_fork")
            << "+Transpose, +Transpose, DequantizeLinear(y), QLinearAdd(b c sum y_q), "
               "QLinearConv(a b_w b_conv b_q), QLinearConv(b c_w c_conv c_q), QuantizeLinear(a_q)";
        QTest::newRow("idle_end") << "+ReorderInput, +ReorderOutput, Conv(conv relu)";
        QTest::newRow("function") << "Abs(y), Cos(called), Sin(called)";
        QTest::newRow("known_branch") << "Neg(second/inner), Tanh(second/tanh)";
        QTest::newRow("open_branch") << "Erf(second/erf), Gelu(first/scaled first/erf first/lifted first/gated "
                                        "first/result), If(y), Neg(second/result)";
        QTest::newRow("moved_transpose") << "+Transpose, ReduceMax(y)";
    }

    void eachLaunchStandsForItsNodes() {
        QFETCH(QString, expected);
        COMPARE_TEXT(launchesOf(*analysed(withSavedGraph(QTest::currentDataTag()))), expected.toStdString());
    }

    void anIntegerKernelShowsItsDTypes() {
        const auto fork = analysed(withSavedGraph("unsigned_fork"));
        COMPARE_TEXT(signatureOf(*traceOf(*fork, "b_conv_op").selectedKernel()), "u8, i8 -> u8");
    }

    void aStrangersSavedGraphIsRefused() {
        const auto refusal = [this](const Document& model, const Input& saved) -> std::string {
            try {
                attachOptimised(model, saved, m_progress);
            } catch (const Error& error) {
                return error.diagnostic().cause;
            }
            return {};
        };
        VERIFY_HOLDS(refusal(sessionModel("no_kernel"), Input::open(sessionFile("relu_clip"))),
                     "the model has no Relu");
        const auto withWeight = [](std::string_view dtype) {
            return onnxBytes(
                fmt::format("g (float[1] x) => (float[1] y) <{}[1] w = {{1.0}}> {{ y = CastLike(x, w) }}", dtype));
        };
        VERIFY_HOLDS(refusal(readBytes(withWeight("float")), Input::fromBytes("saved", withWeight("double"))),
                     "float32 there, and float64 here");
    }

    void nodesThatNeverRunAreToldApart() {
        const auto idle = analysed(withSavedGraph("idle"));
        COMPARE_TEXT(fateOf(*idle, "same_op"), "removed");
        COMPARE_TEXT(fateOf(*idle, "left_op"), "merged");
        COMPARE_TEXT(fateOf(*idle, "known_op"), "folded");
        COMPARE_TEXT(fateOf(*idle, "right_op"), "kept");
        const Execution execution(*idle);
        COMPARE_TEXT(execution[execution.follow(Value{idle->graph.find("left_op")}).launch].name, "right_op");
        // The Add only took over the name of the Transpose's result.
        COMPARE_TEXT(fateOf(*analysed(withSavedGraph("transposed_norm")), "y_op"), "removed");
    }

    void theSessionOutranksThePrediction() {
        QVERIFY(analysed(sessionModel("known_branch"))->summary.fails());
        QVERIFY(!analysed(withSavedGraph("known_branch"))->summary.fails());

        QCOMPARE(analysed(sessionModel("half_gelu"))->summary.casts, 6U);
        const auto half = analysed(withSavedGraph("half_gelu"));
        QCOMPARE(half->summary.casts, 2U);
        QCOMPARE(half->summary.count(Status::Raised), 6U);
        COMPARE_TEXT(stepsInto(*half, "product_op", 0), "Cast f16→f32");
        COMPARE_TEXT(stepsInto(*half, "product_op", 1), "");
        QCOMPARE(costsByScope(*half).front().conversions, 2U);
    }

    void findingsNameTheirCause_data() {
        QTest::addColumn<QString>("rules");
        QTest::newRow("signed_fork") << "onnxruntime.quantised.signed";
        QTest::newRow("unsigned_fork") << "onnxruntime.session.channels-last";
        QTest::newRow("sixteen_bits") << "onnxruntime.quantised.not-eight-bits";
        QTest::newRow("quantised_tanh") << "onnxruntime.quantised.no-integer-form";
        QTest::newRow("float_result") << "onnxruntime.quantised.float-result";
        QTest::newRow("other_scale") << "onnxruntime.quantised.other-scale";
        QTest::newRow("exposed_norm") << "onnxruntime.unfused.inner-output";
        QTest::newRow("shared_gelu") << "onnxruntime.unfused.inner-reader";
        QTest::newRow("transposed_norm") << "onnxruntime.unfused.transposed";
        QTest::newRow("skip_norm") << "onnxruntime.unfused.dimensions";
        QTest::newRow("feed_forward") << "";
        QTest::newRow("moved_transpose") << "";
    }

    void findingsNameTheirCause() {
        QFETCH(QString, rules);
        COMPARE_TEXT(problemRulesOf(*analysed(withSavedGraph(QTest::currentDataTag()))), rules.toStdString());
    }

    void aSavedGraphsFixIsOfferedAsUnchecked() {
        const auto analysis = analysed(withSavedGraph("signed_fork"));
        COMPARE_TEXT(findProblems(*analysis).front().title, "2 Conv and 1 Add quantised, but run in floats");
        const std::vector<Fix> plan = planFixes(*analysis, m_progress);
        QCOMPARE(plan.size(), 1U);
        QVERIFY(plan[0].optional && !plan[0].checked);
    }

    void theViewAsItRunsHasTheSameProblemsOnItsOwnNodes() {
        const auto written = analysed(withSavedGraph("residual"));
        const auto running = asItRuns(*written, m_progress);
        const NodeId conv = runningNodeFor(*written, written->graph.find("norm1_op"));
        COMPARE_TEXT(running->graph[conv].name, "relu1_nchwc");
        COMPARE_TEXT(written->graph[writtenNodeFor(*written, conv)].name, "conv1_op");
        COMPARE_TEXT(toText(running->state({conv})), "float32:NCHWc");
        VERIFY_HOLDS(causeChain(*running, {conv}, Aspect::Format).links.back().text, "ReorderInput starts it");
        const std::vector<Problem> problems = findProblems(*running);
        QCOMPARE(problems.size(), 1U);
        COMPARE_TEXT(running->graph[problems[0].nodes.front()].op.view(), "ReorderInput");

        // What never runs is shown by the next node that does.
        const auto idle = analysed(withSavedGraph("idle"));
        COMPARE_TEXT(idle->session->graph[runningNodeFor(*idle, idle->graph.find("known_op"))].name, "y_op");
    }

    void aProfileJoinsThroughTheLineage() {
        const Input profile =
            profileOf({{"ReorderInput", "ReorderInput", 5}, {"relu1_nchwc", "Conv", 60}, {"conv2_nchwc", "Conv", 35}});
        QCOMPARE(analysed(attachProfile(sessionModel("residual"), profile, m_progress))->profile->unjoined, 100);

        const auto analysis = analysed(attachProfile(withSavedGraph("residual"), profile, m_progress));
        QCOMPARE(analysis->profile->unjoined, 0);
        QCOMPARE(analysis->profile->microseconds.at("conv1_op"), 65);
        QCOMPARE(findProblems(*analysis).front().microseconds, 5);
        QVERIFY(analysis->warnings.empty());

        const auto other =
            analysed(attachProfile(withSavedGraph("residual"), profileOf({{"stranger", "Conv", 1}}), m_progress));
        VERIFY_HOLDS(other->warnings.at(0).cause, "name no node of the session");
    }

    void aDevicesGraphIsPlacedByItsCopiesAndThenByItsLog() {
        const auto guessed = analysed(withSavedGraph("on_cuda"));
        COMPARE_TEXT(traceOf(*guessed, "before_op").selectedKernel()->backend.view(), "CUDA");
        COMPARE_TEXT(problemRulesOf(*guessed), "onnxruntime.no-such-op onnxruntime.session.copy");
        QCOMPARE(guessed->summary.assumed, 1U);

        const auto logged = analysed(
            attachLog(withSavedGraph("on_cuda"), Input::open(sessionFile("on_cuda", ".log")), m_progress).document);
        QCOMPARE(logged->summary.assumed, 0U);
        QCOMPARE(logged->summary.fellBack, 1U);
        QCOMPARE(logged->summary.copies, 2U);
        QVERIFY(logged->warnings.empty());

        // A log outranks even the copies.
        const Input onCpu = Input::fromBytes("log", "All nodes placed on [CPUExecutionProvider]. Number of nodes: 5");
        QCOMPARE(analysed(attachLog(withSavedGraph("on_cuda"), onCpu, m_progress).document)->summary.fellBack, 3U);
    }

    void anotherModelsGraphIsRefused() {
        VERIFY_HOLDS(errorOf([this] {
                         attachOptimised(sessionModel("idle"), Input::open(sessionFile("exposed_norm", ".saved.onnx")),
                                         m_progress);
                     }),
                     "output variance: this is no optimised form of idle");
        VERIFY_HOLDS(errorOf([this] {
                         attachOptimised(sessionModel("idle"), Input::open(sessionFile("residual", ".saved.onnx")),
                                         m_progress);
                     }),
                     "this is no optimised form of idle");
    }

    void anEditLeavesTheSavedGraphBehind() {
        const auto analysis = analysed(withSavedGraph("idle"));
        const auto edited = whatIf(
            *analysis, std::array<Edit, 1>{edit::SetOp{analysis->graph.find("y_op"), Symbol("Add")}}, m_progress);
        QVERIFY(!edited->session);
        VERIFY_HOLDS(edited->whyNoSession->cause, "no longer its optimised form");
    }
};

KERNELSCOPE_SUITE(LineageTest)
#include "lineage_test.moc"
