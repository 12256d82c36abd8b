#include <QTemporaryDir>
#include <QTest>

#include "engine/analysis/fixes.h"
#include "engine/base/text.h"
#include "engine/ops/dialect.h"
#include "engine/retarget.h"
#include "tests/engine/readers/opened_text.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

Document saved(std::string_view name, Json options = {}) {
    return retarget(documentOf(Input::open(sourcePath("tests/data/paddle-3") / name)), {.options = std::move(options)});
}

std::string keyOf(const Analysis& analysis, std::string_view name) {
    const Json& key = traceOf(analysis, name).facts["key"];
    return fmt::format("{} {} {}", key["backend"].text(), key["layout"].text(), key["dtype"].text());
}

}  // namespace

class Paddle3Test : public QObject {
    Q_OBJECT

private slots:
    void aMixedOpKeepsItsKeyAndLeavesOneDnnLater() {
        const auto analysis = analysed(saved("detector.json"));
        COMPARE_TEXT(keyOf(*analysis, "mean_13"), "ONEDNN ONEDNN float32");
        COMPARE_TEXT(traceOf(*analysis, "mean_13").selectedKernel()->backend.view(), "CPU");
        COMPARE_TEXT(traceOf(*analysis, "sum_19").selectedKernel()->backend.view(), "ONEDNN");
        COMPARE_TEXT(keyOf(*analysis, "full_8"), "CPU ALL_LAYOUT int32");
        QCOMPARE(analysis->summary.transData, 1U);
    }

    void vectorsDissolveIntoTheirTensors() {
        const Graph graph = saved("detector.json").graph;
        const Node& concat = graph[graph.find("concat_16")];
        COMPARE_TEXT(graph.referenceTo(concat.inputs.at(1)), "split_with_num_9:1");
        COMPARE_TEXT(dialectNamed("paddle-3").portNameOf(concat, inputPort(2), 0), "axis");
        QCOMPARE(concat.attributes["axis"].asInt(), 1);
    }

    void theOpBehindAnUnconvertedAttributeIsNamedAndCured() {
        Progress progress;
        const LoggedDocument logged = attachLog(
            saved("detector.json"),
            pasted("ConvertPirAttribute2RuntimeAttribute not support [pir::ArrayAttribute<pir::DoubleAttribute>]"),
            progress);
        QCOMPARE(logged.nodes, std::vector{logged.document.graph.find("nearest_interp_17")});
        for (const Document& document : {saved("detector.json"), logged.document}) {
            const std::vector<Fix> fixes = planFixes(*analysed(document), progress);
            VERIFY_HOLDS(fixes.at(0).code.at(0), "config.disable_mkldnn()");
            QCOMPARE(fixes.at(0).result->summary.count(Status::Unmatched), 0U);
        }
    }

    void indicesAreCastAndTheDataIsLeftAlone() {
        for (const auto& [op, inputs] : {std::pair("gather", "data at"), std::pair("embedding", "at data")}) {
            const auto analysis = GraphText("paddle-3")
                                      .source("data", "weight", "float32")
                                      .source("in", "input", "float32")
                                      .node("at", "relu", "in", "float32")
                                      .node("n", op, inputs, "float32")
                                      .analysis();
            Progress progress;
            const Graph mended = planFixes(*analysis, progress).at(0).result->document->graph;
            QCOMPARE(mended.ops().size(), 3U);
        }
    }

    void aStateThatIsNotSavedCostsNoWeights() {
        const Document document = saved("recurrent.json");
        QVERIFY(document.warnings.empty());
        const auto hasData = [&document](NodeId source) { return document.graph[source].data != nullptr; };
        QCOMPARE(std::ranges::count_if(document.graph.sources(), hasData), 4);
    }

    void branchesAndLoopsAreLoweredToo() {
        const auto analysis = analysed(saved("looping.json"));
        QCOMPARE(analysis->graph.subgraphs.size(), 3U);
        COMPARE_TEXT(keyOf(*analysis, "while_14.body/sqrt_16"), "ONEDNN ONEDNN float32");
        COMPARE_TEXT(keyOf(*analysis, "greater_than_6"), "CPU ALL_LAYOUT float32");
        COMPARE_TEXT(stepsInto(*analysis, "greater_than_6"), "onednn_to_paddle_layout ONEDNN→Default");
        COMPARE_TEXT(analysis->graph[analysis->graph.find("if_7.false/clip_11")].attributes["min"].text(), "-inf");
        QCOMPARE(analysed(saved("looping.json", Json().set("use_onednn", false)))->summary.conversions(), 0U);
        QVERIFY(analysed(documentOf(pasted(graphFileText(*analysis->document))))->summary == analysis->summary);
    }

    void theGpuIsAssumedThroughout() {
        const auto analysis = analysed(saved("detector.json", Json().set("place", "gpu")));
        COMPARE_TEXT(keyOf(*analysis, "Conv2D/conv2d_4"), "GPUDNN NCHW float32");
        COMPARE_TEXT(keyOf(*analysis, "full_8"), "CPU ALL_LAYOUT int32");
        QVERIFY(analysis->decision(analysis->graph.find("Conv2D/conv2d_4")).assumed());
        QCOMPARE(analysis->summary.copies, 1U);
    }

    void weightsAreFoundInTheOrderOfTheirNames() {
        const Document document = saved("detector.json");
        const TensorData& filter = *document.graph[document.graph.find("conv2d_0.w_0")].data;
        QCOMPARE(filter.size, 4 * 2 * sizeof(float));
        QCOMPARE(filter.offset + filter.size, file_size(filter.file));

        const QTemporaryDir folder;
        const std::filesystem::path path = folder.path().toStdString();
        writeBytes(path / "inference.json", dataFile("paddle-3/detector.json"));
        writeBytes(path / "inference.pdiparams", dataFile("paddle-3/detector.pdiparams").substr(0, 90));
        VERIFY_HOLDS(documentOf(Input::open(path)).warnings.at(0).cause, "the weight conv2d_0.w_0 is cut off");
    }

    void aDamagedProgramIsRefused() {
        const std::string whole = dataFile("paddle-3/looping.json");
        QCOMPARE(beginningsThatOpen(whole, 97), 0U);
        VERIFY_HOLDS(errorOf([&] { documentOf(pasted(replacedAll(whole, "{\"%\":4}", "{\"%\":404}"))); }),
                     "it reads the value 404, which nothing before it gives");
    }
};

KERNELSCOPE_SUITE(Paddle3Test)
#include "paddle_3_test.moc"
