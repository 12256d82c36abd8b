#include <QTemporaryDir>
#include <QTest>

#include "engine/analysis/fixes.h"
#include "engine/base/text.h"
#include "engine/input_guard.h"
#include "engine/reports/change_reports.h"
#include "engine/retarget.h"
#include "engine/run/plain_run.h"
#include "engine/session/session_request.h"
#include "engine/writers/model_writer.h"
#include "tests/engine/onnx/onnx_text.h"
#include "tests/support/runtimes.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;
namespace fs = std::filesystem;

namespace {

constexpr auto kErf = "g (double[4] x) => (double[4] y) { y = Erf(x) }";

Repair repairOf(Document document) {
    Progress progress;
    return planRepair(*analysed(std::move(document), ""), {}, progress);
}

std::string opsOf(const Graph& graph) {
    std::vector<std::string> ops;
    for (const NodeId op : graph.ops())
        ops.push_back(fmt::format("{}:{}", graph[op].op, shortNameOf(graph.typeOf({op}).dtype)));
    return fmt::format("{}", fmt::join(ops, " "));
}

Document opened(const fs::path& path) {
    Progress progress;
    return readDocument(Input::open(path), progress);
}

SavedModel save(const Document& document, const fs::path& path) {
    Progress progress;
    return saveModel(document, path, {}, progress);
}

}  // namespace

class MendedModelTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;
    fs::path pathOf(const char* name) const { return m_folder.filePath(name).toStdString(); }

    /// Mended, written and read again.
    std::shared_ptr<const Analysis> mended(std::string_view graph) const {
        const auto original = analysed(readBytes(onnxBytes(graph)), "");
        Progress progress;
        save(*afterFixes(*original, planFixes(*original, progress)).document, pathOf("mended.onnx"));
        return analysed(opened(pathOf("mended.onnx")), "");
    }

private slots:
    void anUneditedModelIsWrittenByteForByte() {
        for (const char* name : {"function.onnx", "loop.onnx", "sparse.onnx"}) {
            const fs::path source = sourcePath("tests/data/onnx") / name;
            save(opened(source), pathOf("same.onnx"));
            QVERIFY2(fileBytes(source) == fileBytes(pathOf("same.onnx")), name);
        }
    }

    void externalWeightsGoBesideTheNewModel() {
        const SavedModel saved = save(opened(sourcePath("tests/data/onnx/external.onnx")), pathOf("moved.onnx"));
        QCOMPARE(saved.files, std::vector({pathOf("moved.onnx"), pathOf("moved.onnx.data")}));
        Progress progress;
        const auto outputsOf = [&](const fs::path& path) {
            return runPlainly(*analysed(opened(path), ""), {}, progress);
        };
        QCOMPARE(errorOf(outputsOf(sourcePath("tests/data/onnx/external.onnx")), outputsOf(pathOf("moved.onnx"))), 0);
    }

    void neitherTheSourceNorItsWeightsAreWrittenOver() {
        save(opened(sourcePath("tests/data/onnx/external.onnx")), pathOf("a.onnx"));
        VERIFY_HOLDS(errorOf([this] { save(opened(pathOf("a.onnx")), pathOf("a.onnx")); }), "this is the input");
        fs::rename(pathOf("a.onnx"), pathOf("b.onnx"));
        VERIFY_HOLDS(errorOf([this] { save(opened(pathOf("b.onnx")), pathOf("a.onnx")); }),
                     "a.onnx.data: this is the input");
    }

    void whatAModelCannotHoldIsNamed() {
        const Document model = readBytes(onnxBytes("g (float[4] x) => (float[4] y) { y = Erf(x) }"));
        const std::array<Edit, 1> pin{edit::SetPin{model.graph.ops().front(), 0}};
        VERIFY_HOLDS(save(applyEdits(model, pin, "onnx"), pathOf("pinned.onnx")).leftOut.at(0), "pin");
        const Document newer = retarget(model, {.options = Json().set("opsets", Json().set("", 18))});
        VERIFY_HOLDS(errorOf([&] { save(newer, pathOf("newer.onnx")); }), "version converter");
    }

    void anIslandHasCastsOnlyAtItsEdge() {
        const auto result = mended("g (double[4] x) => (double[4] y) { a = Erf(x) b = Erf(a) y = Erf(b) }");
        COMPARE_TEXT(opsOf(result->graph), "Cast:f32 Erf:f32 Erf:f32 Erf:f32 Cast:f64");
        COMPARE_TEXT(result->graph.nameInModel(result->graph.outputs.at(0)), "y");
    }

    void opsThatWorkAreNotNarrowed() {
        const auto result = mended(R"(g (float[4] x) => (float[4] y) <double big = {1.0e12}> {
            wide = Cast<to = 11>(x) up = Add(wide, big) down = Sub(up, big) erf = Erf(down) y = Cast<to = 1>(erf) })");
        VERIFY_HOLDS(opsOf(result->graph), "Add:f64 Sub:f64 Cast:f32 Erf:f32");
    }

    void indicesGetTheDTypeThatTheSchemaFixes() {
        const auto result =
            mended(R"(g (float[4] x, float[1] u) => (float[4] y) <int32[1, 1] at = {2}> { y = ScatterND(x, at, u) })");
        const Graph& graph = result->graph;
        QCOMPARE(graph.typeOf(graph[graph.ops().back()].inputs[1]).dtype, DType::Int64);
        QVERIFY(!result->summary.fails());
    }

    void operandsOfTwoDTypesAreMadeAlikeAndTheInterfaceStays() {
        COMPARE_TEXT(opsOf(mended("g (float16[4] x, float[4] k) => (float[4] y) { y = Mul(x, k) }")->graph),
                     "Cast:f32 Mul:f32");
        COMPARE_TEXT(opsOf(mended("g (int32[4] x, int64[4] z) => (int64[8] y) { y = Concat<axis = 0>(x, z) }")->graph),
                     "Cast:i64 Concat:i64");
        COMPARE_TEXT(outputTypesOf(*mended("g (float[4] x) => (float16[4] y) { y = Relu(x) }")), "float16 [4]");
    }

    void branchesAndFunctionsAreMendedInside() {
        for (const char* graph : {R"(g (double[4] x, bool c) => (double[4] y) {
                y = If<then_branch = t () => (double[4] p) { p = Erf(x) }, else_branch = e () => (double[4] q) { q = Neg(x) }>(c) })",
                                  R"(g (double[4] x) => (double[4] y) { y = local.F(x) }
                <domain: "local", opset_import: ["" : 17]> F (a) => (b) { b = Erf(a) })"}) {
            const auto result = mended(graph);
            QVERIFY2(!result->summary.fails(), graph);
            COMPARE_TEXT(outputTypesOf(*result), "float64 [4]");
        }
    }

    void marksClaimOnlyWhatWasChecked() {
        Document document = readBytes(onnxBytes(kErf));
        const CheckMarks bare = repairOf(document).fixes.at(0).marks;
        QVERIFY(bare.selects.passed() && bare.valid.passed());
        QCOMPARE(bare.loads.state, CheckMark::State::NotChecked);
        QCOMPARE(bare.sameNumbers.state, CheckMark::State::NotChecked);
        document.samples = {{{"x", "values:0.1,0.2,0.3,0.4"}}};
        QVERIFY(repairOf(document).fixes.at(0).marks.sameNumbers.passed());
        QCOMPARE(repairOf(readBytes(onnxBytes(kErf, 21))).fixes.at(0).marks.valid.failed(), false);
    }

    void aFixThatChangesTheNumbersSaysSo() {
        Document document = readBytes(onnxBytes("g (double[1] x) => (double[1] y) { y = Tan(x) }"));
        document.samples = {{{"x", "values:123456789.5"}}};
        QVERIFY(repairOf(document).fixes.at(0).marks.sameNumbers.failed());
        document = readBytes(onnxBytes("g (int64[1] x) => (int64[1] y) { y = Relu(x) }"));
        document.samples = {{{"x", "values:9007199254740993"}}};
        QVERIFY(repairOf(retarget(document, {.registry = "onnxruntime-1.15"})).fixes.at(0).marks.sameNumbers.failed());
    }

    void theRuntimeIsAskedWhetherItLoads() {
        if (testRuntime().empty()) QSKIP(kNoRuntime);
        Document document = withSessionRequest(readBytes(onnxBytes(kErf)), {.library = testRuntime()});
        document.samples = {{{"x", "values:0.1,0.2,0.3,0.4"}}};
        const CheckMarks marks = repairOf(document).fixes.at(0).marks;
        QVERIFY(marks.loads.passed() && marks.sameNumbers.passed());
        VERIFY_HOLDS(marks.sameNumbers.text, "in the runtime");
    }

    void anotherReleaseIsOfferedInstead() {
        const Document model = readBytes(onnxBytes("g (double[4] x) => (double[4] y) { y = Cos(x) }"));
        const Repair repair = repairOf(retarget(model, {.registry = "onnxruntime-1.15"}));
        QVERIFY(!repair.fixes.front().optional && repair.fixes.back().isAlternative);
        QVERIFY(!repair.fixes.back().result->summary.fails());
        COMPARE_TEXT(opsOf(repair.fixes.back().result->graph), "Cos:f64");
    }

    void aFallbackOnPurposeIsLeftAlone() {
        const Document model = readBytes(onnxBytes(R"(g (float[n, 4] x) => (float[n, 4] y) <int64[1] one = {1}> {
            s = Shape(x) t = Mul(s, one) y = Reshape(x, t) })"));
        const Document onCuda = retarget(model, {.options = Json().set("providers", Json::Array{"cuda", "cpu"})});
        const Repair repair = repairOf(onCuda);
        QCOMPARE(analysed(onCuda, "")->summary.fellBack, 1);
        QVERIFY(repair.fixes.empty());
    }

    void whatCannotBeMendedGetsItsReason() {
        const auto analysis = analysed(readBytes(onnxBytes("g (float[4] x) => (float[4] y) { y = Nonsense(x) }")), "");
        Progress progress;
        VERIFY_HOLDS(findFixOrReason(*analysis, findProblems(*analysis).at(0), progress).whyNone,
                     "no kernel for any dtype");
    }

    void manyFixesInALargeGraphAreTriedOnExcerpts() {
        std::string body = "v0 = Neg(x) ", outputs;
        for (int index = 1; index < 5000; ++index) body += fmt::format("v{} = Neg(v{}) ", index, index - 1);
        for (const char* op : {"Erf", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Asinh", "Acosh", "Atanh"}) {
            body += fmt::format("y{0} = {0}(d) ", op);
            outputs += fmt::format(", double[4] y{}", op);
        }
        const auto result =
            mended(fmt::format("g (float[4] x, double[4] d) => (float[4] v4999{}) {{ {} }}", outputs, body));
        QVERIFY(!result->summary.fails());
        QVERIFY(result->graph.ops().size() <= 5030);
    }
};

KERNELSCOPE_SUITE(MendedModelTest)
#include "mended_model_test.moc"
