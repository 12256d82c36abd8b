#include <QTemporaryDir>
#include <QTest>

#include "engine/analysis/fixes.h"
#include "engine/base/text.h"
#include "engine/reports/verdict.h"
#include "engine/retarget.h"
#include "tests/engine/onnx/onnx_text.h"
#include "tests/engine/readers/opened_text.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

class CannTest : public QObject {
    Q_OBJECT

    static std::string kernelOf(const Analysis& analysis, std::string_view name) {
        const Kernel* kernel = traceOf(analysis, name).selectedKernel();
        return kernel ? fmt::format("{} {}", kernel->backend, signatureOf(*kernel)) : "none";
    }
    static std::shared_ptr<const Analysis> sampleWith(const Json& options) {
        return analysed(retarget(readSample("atc"), {.options = options}));
    }
    static Document installed(const GraphText& graph,
                              const std::filesystem::path& opp = sourcePath("tests/data/cann/opp")) {
        return retarget(graph.document(), {.registry = opp.string()});
    }
    static GraphText lone(std::string_view op, std::string_view dtype, std::string_view options = "",
                          std::string_view shape = "[4, 8]") {
        return GraphText("cann", options).source("x", "input", dtype, shape).node("n", op, "x", dtype, shape);
    }

private slots:
    void eachModeGivesItsDType_data() {
        QTest::addColumn<QString>("mode");
        QTest::addColumn<QString>("own");
        QTest::addColumn<QString>("rows");
        QTest::addColumn<QString>("taken");
        QTest::newRow("fp16 narrows") << "force_fp16" << "float32" << "float32 float16" << "float16";
        QTest::newRow("fp16 bans bfloat16") << "fp16" << "bfloat16" << "bfloat16 float32" << "float32";
        QTest::newRow("origin raises") << "origin" << "float16" << "bfloat16 float32" << "float32";
        QTest::newRow("allow keeps") << "allow_fp32_to_fp16" << "float32" << "float16 float32" << "float32";
        QTest::newRow("allow bfloat16") << "allow_fp32_to_bf16" << "float32" << "float16 bfloat16" << "bfloat16";
        QTest::newRow("fp32 widens") << "force_fp32" << "float16" << "float16 float32" << "float32";
        QTest::newRow("gray follows its input") << "allow_mix_precision" << "float32" << "float16 float32" << "float32";
    }
    void eachModeGivesItsDType() {
        QFETCH(QString, mode);
        QFETCH(QString, own);
        QFETCH(QString, rows);
        QFETCH(QString, taken);
        std::vector<std::string> kernels;
        for (const QString& dtype : rows.split(' '))
            kernels.push_back(QString("AICORE %1 -> %1").arg(dtype).toStdString());
        const auto analysis = lone("Op", own.toStdString(), fmt::format("'precision_mode': '{}'", mode.toStdString()))
                                  .kernels("Op", kernels)
                                  .analysis();
        COMPARE_TEXT(nameOf(traceOf(*analysis, "n").selectedKernel()->outputs[0].dtype), taken.toStdString());
    }

    void aGrayOpDoesNotFollowItsProducerIntoTheBannedDType() {
        GraphText graph =
            lone("Op", "float32", "'precision_mode': 'mixed_float16', 'customize_dtypes': ['n::OutputDtype:bfloat16']");
        graph.node("m", "Gray", "n", "float32", "[4, 8]")
            .kernels("Op", {"AICORE float32 -> bfloat16"})
            .kernels("Gray", {"AICORE bfloat16 -> bfloat16", "AICORE float32 -> float32"});
        COMPARE_TEXT(kernelOf(*graph.analysis(), "m"), "AICORE f32 ND -> f32 ND");
    }

    void aHeavyFormatSpreadsAndInt64FallsBack() {
        const auto analysis = analysed(readSample("atc"));
        COMPARE_TEXT(kernelOf(*analysis, "relu"), "AICORE f16 NC1HWC0 -> f16 NC1HWC0");
        COMPARE_TEXT(kernelOf(*analysis, "exp"), "AICORE f32 NC1HWC0 -> f32 NC1HWC0");
        COMPARE_TEXT(kernelOf(*analysis, "running"), "AICPU i64 ND -> i64 ND");
        COMPARE_TEXT(stepsInto(*analysis, "conv"), "Cast f32→f16, TransData NCHW→NC1HWC0");
    }

    void aFloat32ConvolutionSpreadsOnlyOnTheOlderChips() {
        Json options = Json().set("precision_mode_v2", "origin");
        COMPARE_TEXT(stateOf(*sampleWith(options), "relu"), "float32:NCHW");
        COMPARE_TEXT(stateOf(*sampleWith(options.set("soc", "Ascend310P3")), "relu"), "float32:NC1HWC0");
    }

    void theUsersListsOutrankTheMode() {
        const auto dtypeOfRelu = [](Json options) {
            const auto analysis = sampleWith(options.set("precision_mode", "fp16"));
            return analysis->state({analysis->graph.find("relu")}).dtype;
        };
        QVERIFY(dtypeOfRelu({}) == DType::Float16);
        QVERIFY(dtypeOfRelu(Json().set("keep_dtype", Json::Array{"OpType::Relu"})) == DType::Float32);
        QVERIFY(dtypeOfRelu(Json().set("customize_dtypes", Json::Array{"OpType::Relu:InputDtype:float16",
                                                                       "relu::InputDtype:float,OutputDtype:float"})) ==
                DType::Float32);
    }

    void optionsThatAtcWouldRefuseAreErrors() {
        const auto errorWith = [](const Json& options) { return errorOf([&options] { sampleWith(options); }); };
        QVERIFY(mentions(errorWith(Json().set("soc", "Ascend310P3").set("precision_mode", "mixed_bfloat16")),
                         "has no bfloat16"));
        QVERIFY(mentions(errorWith(Json().set("customize_dtypes", Json::Array{"relu::InputDtype:flaot"})), "no dtype"));
        QVERIFY(mentions(errorWith(Json().set("modify_mixlist", Json().set("blacklist", 1))), "target.modify_mixlist"));
    }

    void optionsThatDoNothingGetAWarning() {
        const auto warningsWith = [](const Json& options) { return warningsOf(sampleWith(options)->warnings); };
        COMPARE_TEXT(warningsWith(Json().set("keep_dtype", Json::Array{"relu", "OpType::Exp"})), "");
        QVERIFY(mentions(warningsWith(Json().set("keep_dtype", Json::Array{"keep.cfg"})), "no node is named"));
        QVERIFY(mentions(warningsWith(Json().set("precision_mode_v2", "origin")), "it is ignored"));
    }

    void aDumpOfAChipThatTheInstallationLacksMeetsTheStandIns() {
        const Document dump =
            documentOf(pasted(replacedAll(dataFile("cann/ge_proto_00000001_Build.txt"), "310P3", "310")));
        const auto analysis = analysed(retarget(dump, {.registry = sourcePath("tests/data/cann/opp").string()}));
        QVERIFY(mentions(traceOf(*analysis, "tanh").assumptions, "cann.stand-in"));
    }

    void theCommandNamesOpenShapes() {
        const auto analysis = analysed(readBytes(onnxBytes("g (float[n, 4] x) => (any y) { y = Relu(x) }")), "cann");
        Progress progress;
        const Fix fix = findFix(*analysis, findingsOf(*analysis).at(0), progress).value();
        QVERIFY2(mentions(fix.code.back(), "=origin --input_shape='x:-1,4'"), fix.code.back().c_str());
    }

    void aFixIsTheFileAndTheCommandThatAtcTakes() {
        const auto analysis = analysed(readSample("atc"));
        Progress progress;
        const Fix fix = findFix(*analysis, findingsOf(*analysis).at(0), progress).value();
        QCOMPARE(fix.result->summary.count(Status::Reduced), 0U);
        QCOMPARE(fix.code.size(), 2U);
        COMPARE_TEXT(fix.code[0], R"(printf '%s\n' '{"black-list": {"to-add": ["Conv2D"]}}' > mixlist.json)");
        QVERIFY(fix.code[1].ends_with(
            "--soc_version=Ascend910B1 --precision_mode_v2=mixed_float16 --modify_mixlist=mixlist.json"));
    }

    void originFormatsSurviveSaving() {
        Document document = readSample("atc");
        document.savedText.reset();
        const auto again = analysed(documentOf(pasted(graphFileText(document))));
        COMPARE_TEXT(kernelOf(*again, "exp"), "AICORE f32 NC1HWC0 -> f32 NC1HWC0");
    }

    void aModelIsMappedAndWhatIsAssumedIsSaid() {
        const auto analysis = analysed(readBytes(onnxBytes("g (float[1, 16, 8, 8] x, float[16, 16, 1, 1] w) => (any y, "
                                                           "any z) { c = Conv(x, w) y = Relu(c) z = Det(c) }")),
                                       "cann");
        const std::vector<NodeId>& ops = analysis->graph.ops();
        QVERIFY(analysis->graph[ops[0]].op == "Conv2D" && analysis->decision(ops[0]).assumed());
        COMPARE_TEXT(toText(analysis->state({ops[1]})), "float16:NC1HWC0");
        QVERIFY(analysis->statusOf(ops[2]) == Status::Unknown && !analysis->summary.fails());
        const std::string verdict = verdictOf(*analysis, findingsOf(*analysis));
        QVERIFY2(mentions(verdict, "Fusions are left out") && mentions(verdict, "no CANN installation"),
                 verdict.c_str());
    }

    void anInstallationServesEachChipFromItsOwnTables() {
        const auto usual = analysed(installed(lone("Gentle", "float32", "'precision_mode': 'origin'")));
        COMPARE_TEXT(kernelOf(*usual, "n"), "AICORE f32 ND -> f32 ND");
        COMPARE_TEXT(usual->registry->info.version, "0.1.made-up");
        QVERIFY(analysed(installed(lone("Gentle", "float32", "'precision_mode': 'origin', 'soc': 'Ascend310P3'")))
                    ->summary.fails());
        QVERIFY(mentions(errorOf([] { analysed(installed(lone("Gentle", "float32", "'soc': 'Ascend310'"))); }),
                         "no op information for Ascend310"));
        COMPARE_TEXT(kernelOf(*analysed(installed(lone("Stiff", "int64"))), "n"), "AICPU i64 ND -> i64 ND");
    }

    void aPortRepeatsAndOpenShapesHaveTheirOwnRows() {
        const auto joinOf = [](std::string_view shape) {
            GraphText graph("cann");
            graph.source("x", "input", "float32", shape)
                .source("axis", "constant", "int32", "[]")
                .node("n", "Join", "x x x axis", "float32", shape);
            return kernelOf(*analysed(installed(graph)), "n");
        };
        COMPARE_TEXT(joinOf("[4]"), "AICORE f16 ND, f16 ND, f16 ND, i32 ND -> f16 ND");
        COMPARE_TEXT(joinOf("['n']"), "AICORE f32 ND, f32 ND, f32 ND, i32 ND -> f32 ND");
    }

    void rowsThatOnlyCodeKnowsAreStandInsUnderTheInstallationsMarks() {
        GraphText graph("cann", "'precision_mode': 'mixed_float16'");
        graph.source("x", "input", "float32", "[1, 16, 8, 8]", "'origin_format': 'NCHW'");
        Document document = installed(graph.node("n", "Conv2D", "x x", "float32"));
        Node conv = document.graph[document.graph.find("n")];
        conv.attributes.set("origin_formats", Json::Array{"NCHW"});
        document.graph.replace(document.graph.find("n"), conv);
        const auto analysis = analysed(document);
        COMPARE_TEXT(kernelOf(*analysis, "n"), "AICORE f32 NC1HWC0, f32 FRACTAL_Z -> f32 NC1HWC0");
        QVERIFY(mentions(traceOf(*analysis, "n").assumptions, "cann.stand-in"));
    }

    void badOpInformationIsNamed_data() {
        QTest::addColumn<QString>("content");
        QTest::addColumn<QString>("cause");
        QTest::newRow("missing") << "" << "holds no op information";
        QTest::newRow("cut off") << R"({"Op": {"input0": {"dtype": )" << "table.json:1:";
        QTest::newRow("foreign") << R"({"name": "a package", "version": 3})" << "not CANN's op information";
        QTest::newRow("ragged") << R"({"Op": {"input0": {"dtype": "float,int8"}, "output0": {"dtype": "float"}}})"
                                << "different numbers";
    }
    void badOpInformationIsNamed() {
        QFETCH(QString, content);
        QFETCH(QString, cause);
        const QTemporaryDir folder;
        const std::filesystem::path opp = folder.path().toStdString(),
                                    tables = opp / "built-in/op_impl/ai_core/tbe/config/ascend910b";
        std::filesystem::create_directories(tables);
        if (!content.isEmpty()) writeBytes(tables / "table.json", content.toStdString());
        const std::string error = errorOf([&opp] { analysed(installed(lone("Op", "float32"), opp)); });
        QVERIFY2(mentions(error, cause.toStdString()) && mentions(error, opp.string()), error.c_str());
    }
};

KERNELSCOPE_SUITE(CannTest)
#include "cann_test.moc"
