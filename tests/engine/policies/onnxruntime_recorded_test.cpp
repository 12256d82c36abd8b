#include <QTest>

#include "engine/base/json_parser.h"
#include "engine/base/text.h"
#include "engine/catalog.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"

using namespace kernelscope;

// Replays what tests/oracles/onnxruntime/compare.py --record saw the real ONNX Runtime do.

namespace {

using Strings = std::vector<std::string>;

Strings stringsOf(const Json& list) {
    Strings texts;
    for (const Json& item : list.items()) texts.emplace_back(item.text());
    return texts;
}

/// The selection and those of its bodies.
std::vector<const Selection*> withBodies(const Selection& selection) {
    std::vector<const Selection*> all{&selection};
    for (std::size_t index = 0; index < all.size(); ++index) {
        for (const Decision& decision : all[index]->decisions) {
            if (decision.body) all.push_back(decision.body.get());
        }
    }
    return all;
}

Strings insertedSteps(const Analysis& analysis, ConversionKind kind) {
    Strings steps;
    for (const Selection* selection : withBodies(analysis)) {
        for (const Conversion& conversion : selection->conversions) {
            const ConversionStep& step = conversion.step;
            if (step.kind != kind) continue;
            steps.push_back(kind == ConversionKind::Cast ? fmt::format("{} to {}", step.from.dtype, step.to.dtype)
                                                         : step.op.str());
        }
    }
    std::ranges::sort(steps);
    return steps;
}

std::string predictedMessage(const Analysis& analysis) {
    for (const Selection* selection : withBodies(analysis)) {
        for (const NodeId op : selection->order) {
            const Json& facts = selection->trace(op).facts;
            if (facts["stops_session"].isTrue() && facts.find("message")) return std::string(facts["message"].text());
        }
    }
    return {};
}

void compareNode(const Trace& trace, const Json& seen) {
    QCOMPARE(trace.facts["expanded"].isTrue() || trace.facts["removed"].isTrue(), seen["gone"].isTrue());
    if (seen["gone"].isTrue()) return;
    QVERIFY(trace.selectedKernel());
    QCOMPARE(trace.selectedKernel()->backend.view(), seen["backend"].text());
    Strings inputs;
    for (const Port port : trace.selectedKernel()->inputs) {
        if (port.dtype != DType::Blank) inputs.emplace_back(nameOf(port.dtype));
    }
    QCOMPARE(inputs, stringsOf(seen["inputs"]));
}

Json observedIn(const std::filesystem::path& folder) {
    return parseJson(testing::fileBytes(folder / "observed.json"), "observed.json");
}

}  // namespace

class OnnxRuntimeRecordedTest : public QObject {
    Q_OBJECT
private slots:
    void weAgreeWithWhatWasRecorded_data() {
        QTest::addColumn<QString>("path");
        for (const char* provider : {"cpu", "cuda"}) {
            const std::filesystem::path folder = testing::sourcePath("tests/data/onnxruntime") / provider;
            const Json observed = observedIn(folder);
            QVERIFY(!observed["models"].members().empty());
            for (const JsonMember& model : observed["models"].members()) {
                QTest::addRow("%s/%s", provider, model.key.c_str()) << QString::fromStdString(folder / model.key);
            }
        }
    }

    void weAgreeWithWhatWasRecorded() {
        QFETCH(const QString, path);
        const std::filesystem::path file = path.toStdString();
        const Json observed = observedIn(file.parent_path());
        const Json& seen = observed["models"][file.filename().string()];
        Progress progress;
        Document document = readDocument(Input::open(file), progress);
        document.target.options.set("providers", observed["providers"]);
        const auto analysis = analyse(std::make_shared<const Document>(std::move(document)), progress);

        QCOMPARE(analysis->registry->info.version, observed["onnxruntime"].text());
        QCOMPARE(analysis->summary.fails(), !seen.find("nodes"));
        QCOMPARE(predictedMessage(*analysis), seen["no_kernel"]["message"].text());
        if (!seen.find("nodes")) return;
        QCOMPARE(insertedSteps(*analysis, ConversionKind::Cast), stringsOf(seen["casts"]));
        QCOMPARE(insertedSteps(*analysis, ConversionKind::Copy), stringsOf(seen["copies"]));
        for (const JsonMember& node : seen["nodes"].members()) {
            const NodeId id = analysis->graph.find(node.key);
            QVERIFY2(id != NodeId::None, node.key.c_str());
            compareNode(analysis->trace(id), node.value);
        }
    }
};

KERNELSCOPE_SUITE(OnnxRuntimeRecordedTest)
#include "onnxruntime_recorded_test.moc"
