#include <QTest>

#include "engine/analysis/findings.h"
#include "engine/base/text.h"
#include "tests/engine/readers/opened_text.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

class CannRecordsTest : public QObject {
    Q_OBJECT

    static std::shared_ptr<const Analysis> opened(std::string text) {
        return analysed(documentOf(pasted(std::move(text))));
    }
    static std::string dump() { return dataFile("cann/ge_proto_00000001_Build.txt"); }

private slots:
    void theEnginesRefusalsAreOneNode() {
        const auto analysis = opened(dataFile("cann/atc.log"));
        QCOMPARE(analysis->graph.ops().size(), 1U);
        const Node& node = analysis->graph[analysis->graph.ops()[0]];
        QVERIFY(node.name == "head/inverse" && node.op == "Erfinv" && analysis->summary.fails());
        COMPARE_TEXT(node.recorded->diagnosis,
                     "On this chip AI Core's Erfinv does not take float64 at its input x, only float16 or float32. "
                     "Give it one of those. AI CPU does not take float64 at its input[0, x].");
    }

    void eachMessageGetsItsCause_data() {
        QTest::addColumn<QString>("log");
        QTest::addColumn<bool>("fails");
        QTest::addColumn<QString>("cause");
        const QString refusal = "EZ3002: Optype [Tile] of Ops kernel [AIcoreEngine] is unsupported. Reason: ";
        QTest::newRow("open shape")
            << refusal + "The op is dynamic shape, but is not configured to support dynamic shape in op store." << true
            << "no dynamic shapes";
        QTest::newRow("missing op") << refusal + "[tbe-builtin]:op type Tile is not found in this op store." << true
                                    << "AI Core has no Tile";
        QTest::newRow("other reason") << refusal + "The moon is full." << true << "does not know: \"The moon is full.";
        QTest::newRow("no table") << "EZ3003: No supported Ops kernel and engine are found for [a], optype [Mine]."
                                  << true << "No engine";
        QTest::newRow("opset") << "EZ9010: No parser is registered for Op [a, optype [ai.onnx::21::Relu]]." << true
                               << "opsets 8 to 18";
        QTest::newRow("parser") << "E16002: No ONNX parser is registered for optype ai.onnx::11::Mine." << true
                                << "plug-in";
        QTest::newRow("definition") << "EZ0501: IR for Op [a, optype [Mine]], is not registered." << true
                                    << "no definition of Mine";
        QTest::newRow("older definition")
            << "E10501: IR for Op a with optype Mine is not registered." << true << "no definition of Mine";
        QTest::newRow("aclnn dtype") << "call aclnnAbs failed, detail:EZ1001: Tensor self not implemented for "
                                        "DT_DOUBLE, should be in dtype support list [DT_FLOAT,DT_INT8,]."
                                     << true
                                     << "aclnnAbs does not take float64 for its argument self, only float32 or int8";
        QTest::newRow("aclnn package")
            << "call aclnnAbs failed, detail:EZ1001: Get path and read binary_info_config.json failed, please check"
            << true << "kernel package";
        QTest::newRow("slow engine")
            << "W11001: Op [a] does not hit the high-priority operator information library, which might" << false
            << "slower AI CPU";
        QTest::newRow("no brackets")
            << "W11001: Op a does not hit the high-priority operator information library, which might" << false
            << "slower AI CPU";
        QTest::newRow("host") << "CAUTION: The operator 'aten::erfinv.out' is not currently supported on the NPU "
                                 "backend and will fall back"
                              << false << "host's CPU";
    }
    void eachMessageGetsItsCause() {
        QFETCH(QString, log);
        QFETCH(bool, fails);
        QFETCH(QString, cause);
        const auto analysis = opened(log.toStdString());
        QCOMPARE(analysis->summary.fails(), fails);
        const std::string said = findingsOf(*analysis).at(0).cause;
        QVERIFY2(mentions(said, cause.toStdString()), said.c_str());
    }

    void aWarningIsSetBesideItsModelsNode() {
        const Document model = readSample("atc");
        Progress progress;
        const LoggedDocument logged =
            attachLog(model, pasted("W11001: Op [running] does not hit the high-priority operator information library"),
                      progress);
        QVERIFY(logged.nodes == std::vector{model.graph.find("running")});
        QVERIFY(analysed(logged.document)->agreesWithRecord(logged.nodes[0]) == true);
    }

    void aDumpShowsItsFusionsAndIsComparedElsewhere() {
        const auto analysis = opened(dump());
        const Graph& graph = analysis->graph;
        QCOMPARE(graph.ops().size(), 2U);
        COMPARE_TEXT(analysis->options["soc"].text(), "Ascend310P3");
        const NodeId fused = graph.find("convrelu"), tanh = graph.find("tanh");
        QVERIFY(mentions(describe(analysis->trace(fused).verdict.why), "fusion made it of conv and relu"));
        QVERIFY(!analysis->agreesWithRecord(fused) && analysis->statusOf(fused) == Status::Reduced);
        QVERIFY(graph[fused].recorded->inserted.value().at(0) == (std::vector{Symbol("Cast"), Symbol("TransData")}));
        COMPARE_TEXT(stepsInto(*analysis, "convrelu", 1), "");
        QVERIFY(analysis->agreesWithRecord(tanh) == true);
    }

    void theOtherFormsOfADumpGiveTheSameRecord() {
        const std::string json = withDoubleQuotes(
            "{'graph': [{'op': [{'name': 'x', 'type': 'Data', 'output_desc': [{'dtype': 'DT_INT64', 'layout': 'ND'}]}, "
            "{'name': 'n', 'type': 'Cumsum', 'input': ['x:0'], 'attr': [{'key': 'imply_type', 'value': {'i': 3}}], "
            "'input_desc': [{'dtype': 'DT_INT64', 'layout': 'ND'}], 'output_desc': [{'dtype': 'DT_INT64', 'layout': "
            "'ND'}]}]}]}");
        const std::string onnx =
            R"(graph { node { name: "x" op_type: "ge:Data" attribute { name: "output_desc_dtype:0" s: "DT_INT64" } }
            node { input: "x:0" name: "n" op_type: "ge:Cumsum" attribute { name: "_ge_attr_op_kernel_lib_name" s: "aicpu_tf_kernel" }
            attribute { name: "input_desc_dtype:0" s: "DT_INT64" } attribute { name: "output_desc_dtype:0" s: "DT_INT64" } } })";
        for (const std::string& text : {json, onnx}) {
            const auto analysis = opened(text);
            const NodeId op = analysis->graph.find("n");
            QVERIFY(analysis->graph[op].recorded->backend == "AICPU" && analysis->agreesWithRecord(op) == true);
        }
    }

    void aCutOrEndlessDumpIsRefusedWithItsPlace() {
        const std::string cut = errorOf([] { opened(dump().substr(0, dump().find("\"tanh\""))); });
        QVERIFY2(mentions(cut, "cut off") && mentions(cut, "pasted:"), cut.c_str());
        std::string deep = "op { output_desc { ";
        for (int depth = 0; depth < 1000; ++depth) deep += "a { ";
        QVERIFY(mentions(errorOf([&deep] { opened(deep); }), "nested"));
        QCOMPARE_LE(beginningsThatOpen(dump(), 37), 2U);
    }

    void aProfileRanksAnAiCpuOpByItsTime() {
        const auto analysis = opened(dataFile("cann/op_summary.csv"));
        QCOMPARE(analysis->graph.ops().size(), 2U);
        const Finding worst = findingsOf(*analysis).at(0);
        COMPARE_TEXT(worst.title, "Cumsum fell back to AICPU");
        QCOMPARE(worst.microseconds.value_or(0), 310.25);
        QCOMPARE(analysis->graph.typeOf(analysis->graph[worst.nodes[0]].inputs[0]).shape, (Shape{4, 8}));
        QVERIFY(mentions(errorOf([] { opened(replacedAll(dataFile("cann/op_summary.csv"), "2.5", "soon")); }),
                         "not a time"));
        QCOMPARE(opened(replacedAll(dataFile("cann/op_summary.csv"), "2.5", "N/A"))->profile->total, 310.25);
    }

    void fusionCountsAreListed() {
        const Document document =
            documentOf(pasted(R"({"graph_fusion": {"A": {"effect_times": "3"}, "B": {"effect_times": "0"}}})"));
        QVERIFY(hasNotice(document, "times: A (3)."));
    }
};

KERNELSCOPE_SUITE(CannRecordsTest)
#include "cann_records_test.moc"
