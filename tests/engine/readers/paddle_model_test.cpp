#include <QTest>

#include "engine/base/json_parser.h"
#include "engine/base/text.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

std::string fixture(std::string_view name) { return fileBytes(sourcePath(fmt::format("tests/data/paddle/{}", name))); }

Document documentOf(std::string bytes) {
    Progress progress;
    return readDocument(Input::fromBytes("model", std::move(bytes)), progress);
}

/// A length-delimited field of fewer than 16384 bytes.
std::string field(int number, const std::string& bytes) {
    return std::string{static_cast<char>(number * 8 + 2), static_cast<char>(bytes.size() % 128 + 128),
                       static_cast<char>(bytes.size() / 128)} +
           bytes;
}

std::string programWithOp(const std::string& op) {
    return field(1, std::string("\x08\x00\x10", 3) + std::string(9, '\xFF') + "\x01" + field(4, op));
}

}  // namespace

class PaddleModelTest : public QObject {
    Q_OBJECT
private slots:
    void feedsWeightsSlotsAndFetchesBecomeTheGraph() {
        const Document document = documentOf(fixture("classifier.pdmodel"));
        const Graph& graph = document.graph;
        QCOMPARE(document.target.policy, "paddle");
        QCOMPARE(graph.ops().size(), 14U);
        QCOMPARE(graph[graph.find("image")].kind, NodeKind::Input);
        QCOMPARE(toText(graph.typeOf({graph.find("image")}).shape), "[?, 3, 8, 8]");

        const Node& convolution = graph[graph.ops().front()];
        QCOMPARE(convolution.op.view(), "conv2d");
        QCOMPARE(graph[convolution.inputs.front().node].kind, NodeKind::Weight);
        QCOMPARE(convolution.attributes["strides"].dump(), Json::arrayOf(std::vector{1, 1}).dump());
        QVERIFY(convolution.attributes["use_cudnn"].isTrue());
        QCOMPARE(toText(graph.typeOf({graph.find("batch_norm_0.tmp_2")}).shape), "[?, 4, 6, 6]");
        QCOMPARE(graph.outputs, std::vector{Value{graph.ops().back()}});
    }

    void theKeysAndTransformsAreThoseThatPaddleLogged() {
        Document document = documentOf(fixture("classifier.pdmodel"));
        document.target.options.set("use_onednn", true);
        const auto analysis = analysed(std::move(document));
        Json::Array keys;
        for (const NodeId op : analysis->graph.ops()) keys.push_back(analysis->trace(op).facts["key"]);
        const Json logged = parseJson(fixture("classifier.onednn.json"), "log");
        QCOMPARE(Json(keys).dump(), logged["keys"].dump());
        QCOMPARE(logged["transfer_layout"].asInt(), analysis->summary.transData);
    }

    void branchesBecomeSubgraphsAndTensorAxesLeaveDimOut() {
        const auto analysis = analysed(documentOf(fixture("branching.pdmodel")));
        const Graph& graph = analysis->graph;
        QCOMPARE(graph.subgraphs.size(), 2U);
        QCOMPARE(graph[graph.subgraphs.front().owner].op.view(), "conditional_block");
        QCOMPARE(graph[graph.find("block_1/tanh_0.tmp_0")].inputs.front().node, graph.find("x"));
        QVERIFY(graph[graph.find("sum_0.tmp_0")].attributes["dim"].isNull());
        QVERIFY(analysis->trace(graph.find("sum_0.tmp_0")).facts["dnn_fallback"].isTrue());
        QVERIFY(!analysis->summary.fails());
    }

    void aModelWrittenAsAGraphFileSelectsAlike() {
        for (const char* name : {"classifier.pdmodel", "branching.pdmodel"}) {
            Document document = documentOf(fixture(name));
            document.target.options.set("use_onednn", true);
            QCOMPARE(analysed(documentOf(graphFileText(document)))->summary, analysed(document)->summary);
        }
    }

    void aReductionGetsPaddlesDefaultsAndItsSourceLine() {
        const std::string stack = field(1, "op_callstack") + "\x10\x05" +
                                  field(8, "  File \"net.py\", line 7, in forward") + field(8, "    y = x.sum()") +
                                  field(8, "  File \"/lib/paddle/math.py\", line 9, in sum");
        const Graph graph = documentOf(programWithOp(field(3, "reduce_sum") + field(4, stack))).graph;
        const Node& node = graph[graph.ops().front()];
        QCOMPARE(node.attributes["dim"].asInts(), std::vector<std::int64_t>{0});
        QCOMPARE(node.attributes["reduce_all"].asBool(), false);
        QCOMPARE(node.sourceLine, "net.py:7 y = x.sum()");
    }

    void aMissingBlockIsNamed() {
        try {
            documentOf(programWithOp(field(3, "while") + field(4, field(1, "sub_block") + "\x10\x08\x60\x03")));
            QFAIL("the model was accepted");
        } catch (const Error& error) {
            QCOMPARE(error.diagnostic().place, "op while");
            QVERIFY(error.diagnostic().cause.starts_with("it runs block 3, but the file has 1 block"));
        }
    }

    void aCutOffFileIsRefusedOrStillWhole() {
        const std::string bytes = fixture("branching.pdmodel");
        std::size_t refused = 0;
        for (std::size_t size = 1; size < bytes.size(); size += 7) {
            try {
                QCOMPARE(documentOf(bytes.substr(0, size)).graph.ops().size(), 14U);
            } catch (const Error& error) {
                refused += error.diagnostic().file == "model";
            }
        }
        QVERIFY(refused > bytes.size() / 8);
    }
};

KERNELSCOPE_SUITE(PaddleModelTest)
#include "paddle_model_test.moc"
