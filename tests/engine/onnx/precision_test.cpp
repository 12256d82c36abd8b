#include "engine/precision/precision.h"

#include <QTemporaryDir>
#include <QTest>
#include <cmath>
#include <random>

#include "engine/base/text.h"
#include "engine/editing/casts.h"
#include "engine/input_guard.h"
#include "engine/reports/precision_report.h"
#include "engine/run/input_samples.h"
#include "engine/run/plain_run.h"
#include "engine/writers/model_writer.h"
#include "tests/engine/onnx/onnx_text.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

constexpr auto kNorm = R"(g (float[1, 4] x) => (float[1, 4] y) <float two = {2.0}, float eps = {1.0e-12}> {
    a = Neg(x) square = Pow(a, two) mean = ReduceMean<axes = [1]>(square) guarded = Add(mean, eps)
    root = Sqrt(guarded) b = Div(a, root) y = Tanh(b) })";

std::shared_ptr<const Analysis> modelWith(std::string_view graph, std::vector<InputSample> samples, int opset = 17) {
    Document document = readBytes(onnxBytes(graph, opset));
    document.samples = std::move(samples);
    return analysed(std::move(document), "");
}

PrecisionResult narrowed(std::string_view graph, const std::string& x, const PrecisionRequest& request = {}) {
    Progress progress;
    return choosePrecision(*modelWith(graph, {{{"x", x}}}), request, progress);
}

/// By the names of their outputs.
std::string keptFor(const PrecisionResult& result, WideCause cause) {
    std::vector<std::string> names;
    for (const WideGroup& group : result.groups) {
        for (const NodeId op : group.cause == cause ? group.ops : std::vector<NodeId>())
            names.push_back(result.converted->graph.nameInModel({op}));
    }
    return fmt::format("{}", fmt::join(names, " "));
}

std::string opsOf(const PrecisionResult& result) {
    const Graph& graph = result.converted->graph;
    std::vector<std::string> ops;
    for (const NodeId op : graph.ops())
        ops.push_back(fmt::format("{}:{}", graph[op].op, shortNameOf(graph.typeOf({op}).dtype)));
    return fmt::format("{}", fmt::join(ops, " "));
}

double errorOn(const Analysis& original, const Analysis& converted, const InputSample& sample) {
    Progress progress;
    return errorOf(runPlainly(original, requestFor(sample), progress, Halves::Widened),
                   runPlainly(converted, requestFor(sample), progress));
}

std::string randomModel(std::mt19937& random) {
    constexpr std::array kCalls{"Add({}, {})",  "Sub({}, {})",  "Mul({}, {})",     "Max({}, {})",
                                "Tanh({})",     "Sin({})",      "Softmax({})",     "Mul({}, big)",
                                "Add({}, big)", "Sub({}, big)", "Cast<to = 1>({})"};
    std::string body = "v0 = Identity(x) ";
    const std::size_t count = 4 + random() % 16;
    for (std::size_t index = 1; index <= count; ++index) {
        const std::string call = fmt::format(fmt::runtime(kCalls[random() % kCalls.size()]),
                                             fmt::format("v{}", index - 1), fmt::format("v{}", random() % index));
        body += fmt::format("v{} = {} ", index, call);
    }
    return fmt::format("g (float[8] x) => (float[8] v{}, float[8] v{}) <float big = {{301.5}}> {{ {} }}", count,
                       count / 2, body);
}

}  // namespace

class PrecisionTest : public QObject {
    Q_OBJECT

private slots:
    void aHarmlessModelIsAllNarrowAndKeepsItsInterface() {
        const auto result = narrowed(
            "g (float[2] x) => (float[2] y) <float[2] w = {0.5, 2.0}> { a = Mul(x, w) y = Tanh(a) }", "values:0.1,0.7");
        COMPARE_TEXT(opsOf(result), "Cast:f16 Mul:f16 Tanh:f16 Cast:f32");
        QVERIFY(result.isMet() && result.groups.empty() && result.marks.valid.passed() && !result.hasMadeUpValues);
        QVERIFY(result.error > 0 && result.error < 1e-3);
        QCOMPARE(result.casts, 2);
        QCOMPARE(result.raisedOnTarget.size(), 2);
    }

    void theInterfaceIsNarrowedWhenAsked() {
        const auto result =
            narrowed("g (float[2] x) => (float[2] y) { y = Tanh(x) }", "values:0.1,0.7", {.narrowsInterface = true});
        COMPARE_TEXT(opsOf(result), "Tanh:f16");
        QVERIFY(result.isMet() && result.marks.valid.passed());
    }

    void anOverflowKeepsItsOpsWideWithNoCastBetweenThem() {
        const auto result = narrowed(kNorm, "values:1000,-2000,500,40");
        COMPARE_TEXT(
            opsOf(result),
            "Cast:f16 Neg:f16 Cast:f32 Pow:f32 ReduceMean:f32 Add:f32 Sqrt:f32 Cast:f16 Div:f16 Tanh:f16 Cast:f32");
        COMPARE_TEXT(result.groups.at(0).why, "Pow_1 reaches 4.0e6; float16 ends at 65,504.");
        QVERIFY(result.isMet() && result.plainError > 0.9);
    }

    void aValueNearTheLimitStaysWideForOtherInputs() {
        const auto result = narrowed(kNorm, "values:200,1,1,1");
        COMPARE_TEXT(keptFor(result, WideCause::Overflow), "square mean");
        VERIFY_HOLDS(result.groups.at(0).why, "40,000; float16 ends at 65,504, which leaves too little room");
        QCOMPARE(narrowed(kNorm, "values:200,1,1,1", {.headroom = 1}).keptWide, 0);
        COMPARE_TEXT(keptFor(narrowed(kNorm, "values:200,1,1,1", {.headroom = 10}), WideCause::Overflow),
                     "square mean guarded root");
    }

    void everySampleCounts() {
        Progress progress;
        const auto result =
            choosePrecision(*modelWith(kNorm, {{{"x", "values:1,2,3,4"}}, {{"x", "values:300,2,3,4"}}}), {}, progress);
        COMPARE_TEXT(keptFor(result, WideCause::Overflow), "square mean");
    }

    void anEpsilonThatMattersStaysWide() {
        const auto result = narrowed(kNorm, "values:0,0,0,0");
        COMPARE_TEXT(keptFor(result, WideCause::Underflow), "guarded root");
        QVERIFY(result.isMet() && std::isinf(result.plainError) && result.changes.empty());
    }

    void anEpsilonThatDoesNotYetMatterStillGuards() {
        const auto result = narrowed(kNorm, "values:1,2,3,4");
        QCOMPARE(result.keptWide, 0);
        VERIFY_HOLDS(result.changes.at(0), "eps was 1.0e-12 and is now 6.0e-8");
        QCOMPARE(errorOn(*modelWith(kNorm, {}), *result.converted, {{"x", "values:0,0,0,0"}}), 0);
        QCOMPARE(result.keepList, std::vector<std::string>({"Add_3", "Sqrt_4"}));
    }

    void aMaskIsMadeToFitOnlyWhereItReachesNothingButSoftmax() {
        const auto graph = [](std::string_view last) {
            return fmt::format(
                R"(g (float[4] x) => (float[4] y) <float[4] off = {{0.0, 0.0, 1.0, 0.0}}, float low = {{-3.0e38}}> {{
                mask = Mul(off, low) scores = Add(x, mask) y = {}(scores) }})",
                last);
        };
        const auto masked = narrowed(graph("Softmax"), "values:1,2,3,4");
        QVERIFY(masked.isMet() && masked.keptWide == 0);
        VERIFY_HOLDS(masked.changes.at(0), "low was -3.0e38 and is now -10,000");
        const auto other = narrowed(graph("Neg"), "values:1,2,3,4");
        QVERIFY(other.isMet() && other.changes.empty() && other.keptWide == 3);
        QVERIFY(narrowed(graph("Softmax"), "values:1,2,20000,4").changes.empty());
        QVERIFY(narrowed(graph("Softmax"), "values:-15000").changes.empty());
    }

    void theSearchFindsACancellationAndNothingElse() {
        const auto result = narrowed(R"(g (float[4] x) => (float[4] y) <float big = {1000.0}> {
            a = Tanh(x) b = Neg(a) up = Add(b, big) down = Sub(up, big) c = Abs(down) d = Sqrt(c) y = Sigmoid(d) })",
                                     "values:0.1,0.2,0.3,0.4");
        COMPARE_TEXT(keptFor(result, WideCause::Error), "up down");
        QVERIFY(result.isMet() && result.keptWide == 2 && result.plainError > 0.01 && result.trials.size() > 4);
        VERIFY_HOLDS(result.groups.at(0).why, "With them narrow, the error is ");
    }

    void positionsStayWideEvenWhereTheSampleIsShort() {
        const auto result =
            narrowed(R"(g (float[n] x) => (float[n] y) <float rate = {0.37}, int64 zero = {0}, int64 one = {1}> {
            size = Size(x) steps = Range(zero, size, one) at = Cast<to = 1>(steps) angle = Mul(at, rate) wave = Cos(angle)
            y = Mul(x, wave) })",
                     "values:1");
        COMPARE_TEXT(keptFor(result, WideCause::Positions), "angle wave");
        VERIFY_HOLDS(opsOf(result), "Range:i64 Cast:f32 Mul:f32 Cos:f32");
    }

    void aPortThatTheOpFixesStaysAsItIs() {
        const auto result = narrowed(R"(g (float[1, 1, 2] x) => (float[1, 1, 4] y) <float[3] scales = {1.0, 1.0, 2.0}> {
            y = Resize(x, , scales) })",
                                     "values:1,2");
        const Graph& graph = result.converted->graph;
        QCOMPARE(graph.typeOf({graph.find("scales")}).dtype, DType::Float32);
        QVERIFY(result.isMet() && result.keptWide == 0 && result.marks.valid.passed());
    }

    void anOpWithoutANarrowKernelStaysWide() {
        constexpr auto kGraph = "g (float[2] x) => (float[2] y) { a = Neg(x) y = Celu(a) }";
        const auto undefined = narrowed(kGraph, "values:1,2");
        COMPARE_TEXT(undefined.groups.back().why, "Celu is not defined for float16 at opset 17.");
        QVERIFY(undefined.marks.valid.passed() && undefined.marks.selects.passed());
        const auto onCpu = narrowed("g (float[2] x) => (float[2] y) { y = Tanh(x) }", "values:1,2", {DType::BFloat16});
        VERIFY_HOLDS(onCpu.groups.at(0).why, "The target has no bfloat16 kernel for Tanh");
        COMPARE_TEXT(headlineOf(onCpu), "No op is left in bfloat16: the model's one float op stays in float32.");
    }

    void aLoneOpBetweenWideOnesIsNotWorthItsCasts() {
        const auto result =
            narrowed("g (float[2] x) => (float[2] y) { a = Celu(x) b = Neg(a) y = Celu(b) }", "values:1,2");
        COMPARE_TEXT(keptFor(result, WideCause::Between), "b");
        QCOMPARE(result.casts, 0);
    }

    void aFilledTensorIsNarrowedWhateverItsValue() {
        const auto result = narrowed(R"(g (float[4] x) => (float[4] y) {
            size = Shape(x) low = ConstantOfShape<value = float[1] {-3.0e38}>(size) zero = ConstantOfShape(size)
            negative = Less(x, zero) scores = Where(negative, low, x) y = Softmax(scores) })",
                                     "values:1,-2,3,4");
        QVERIFY(result.isMet() && result.keptWide == 0);
        const QTemporaryDir folder;
        const std::filesystem::path path = folder.filePath("filled.onnx").toStdString();
        Progress progress;
        saveModel(*result.converted->document, path, {}, progress);
        const auto written = analysed(readDocument(Input::open(path), progress), "");
        QVERIFY(errorOn(*result.converted, *written, {{"x", "values:1,-2,3,4"}}) < 1e-3);
    }

    void anIndexMustBeExact() {
        const auto result = narrowed(
            "g (float[1000] x) => (int64[1] at) <float k = {8.0}> { sum = Add(x, k) at = ArgMax(sum) }", "ramp:0,1");
        QVERIFY(result.isMet() && result.error == 0 && result.plainError == 1);
    }

    void aSampleThatGivesNoNumbersIsRefused() {
        VERIFY_HOLDS(errorOf([] { narrowed(kNorm, "values:nan"); }), "empty or all NaN");
    }

    void theUserKeepsAndReleases() {
        COMPARE_TEXT(keptFor(narrowed(kNorm, "values:1,2,3,4", {.keep = {"Pow", "Sqrt_4"}}), WideCause::Asked),
                     "square root");
        QVERIFY(!narrowed(kNorm, "values:1000,2,3,4", {.release = {"Pow"}}).isMet());
        VERIFY_HOLDS(errorOf([] { narrowed(kNorm, "ramp", {.keep = {"Sqr"}}); }), "Did you mean \"Sqrt\"?");
    }

    void aNarrowModelIsToldWhereItFirstGoesWrong() {
        const auto result = narrowed(R"(g (float[2] x) => (float[2] y) {
            half = Cast<to = 10>(x) a = Neg(half) square = Mul(a, a) root = Sqrt(square) b = Neg(root) y = Cast<to = 1>(b) })",
                                     "values:300,2");
        QVERIFY(result.isMet() && std::isinf(result.errorAsGiven.value_or(0)));
        VERIFY_HOLDS(remarksOn(result).at(0), "The first op that must be wide is Mul_2.");
        COMPARE_TEXT(outputTypesOf(*result.converted), "float32 [2]");
    }

    void madeUpInputsAndLongSumsAreFlagged() {
        Progress progress;
        const auto result = choosePrecision(
            *modelWith("g (float[5000] x) => (float[1] y) { a = Abs(x) y = ReduceMean(a) }", {}), {}, progress);
        QVERIFY(result.hasMadeUpValues && !result.marks.sameNumbers.passed());
        VERIFY_HOLDS(result.notes.back(), "the longest is 5,000 terms");
    }

    void whatCannotRunIsRefused() {
        VERIFY_HOLDS(errorOf([] { narrowed("g (float[2] x) => (float[2] y) { y = local.Mine(x) }", "ramp"); }),
                     "no reference kernel for local.Mine");
        VERIFY_HOLDS(errorOf([] { narrowed(kNorm, "ramp", {DType::Int8}); }), "not to int8");
    }

    void itCanBeCancelled() {
        Progress progress([&progress](std::string_view stage, std::size_t, std::size_t) {
            if (stage.starts_with("Trying")) progress.cancel();
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled, choosePrecision(*modelWith(kNorm, {}), {}, progress));
    }

    void anyWrittenModelIsValidAndHasTheErrorThatWasTried() {
        std::mt19937 random(15);
        const QTemporaryDir folder;
        const std::filesystem::path path = folder.filePath("narrow.onnx").toStdString();
        for (int round = 0; round < 40; ++round) {
            const std::string graph = randomModel(random);
            const InputSample sample{{"x", "random:-3,3"}};
            const auto original = modelWith(graph, {sample});
            Progress progress;
            const PrecisionResult result = choosePrecision(*original, {}, progress);
            saveModel(*result.converted->document, path, {}, progress);
            const auto written = analysed(readDocument(Input::open(path), progress), "");
            const double error = errorOn(*original, *written, sample);
            QVERIFY2(result.isMet() && result.marks.valid.passed() && error == result.error, graph.c_str());
            QVERIFY2(std::ranges::count(result.trials, error, &PrecisionTrial::error) > 0, graph.c_str());
            for (const NodeId op : written->graph.ops())
                QVERIFY2(!isCast(written->graph[op]) || !isCast(written->graph[written->graph[op].inputs[0].node]),
                         graph.c_str());
        }
    }
};

KERNELSCOPE_SUITE(PrecisionTest)
#include "precision_test.moc"
