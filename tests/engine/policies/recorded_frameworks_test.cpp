#include <QTest>
#include <algorithm>

#include "engine/base/json_parser.h"
#include "engine/base/text.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

Json dtypesOf(const std::vector<Port>& ports) {
    Json::Array names;
    for (const Port port : ports) names.emplace_back(nameOf(port.dtype));
    return names;
}

/// One of the observations that tests/oracles/compare_frameworks.py compares, as the trace has it.
Json predicted(const Trace& trace, const JsonMember& seen) {
    if (seen.key == "matched") return trace.verdict.status != Status::Unmatched;
    if (seen.key == "key") return trace.facts["key"];
    if (seen.key == "rule") {
        const auto isSeen = [&](const Reason& note) { return note.rule->id == seen.value.text(); };
        return std::ranges::any_of(trace.notes, isSeen) ? seen.value : Json(trace.verdict.why.rule->id);
    }
    if (seen.key == "signatures") {
        std::vector<std::string> texts;
        texts.reserve(trace.candidates.size());
        for (const auto& [kernel, credits] : trace.candidates) {
            texts.push_back(fmt::format("{}>{}", kernel.inputs.at(0).dtype, kernel.outputs.at(0).dtype));
        }
        return fmt::format("{}", fmt::join(texts, " "));
    }
    const Kernel* kernel = trace.selectedKernel();
    return kernel ? dtypesOf(seen.key == "inputs" ? kernel->inputs : kernel->outputs) : Json();
}

Json sortedConversions(const Analysis& analysis) {
    std::vector<std::string> texts;
    for (const Conversion& conversion : analysis.conversions) {
        const ConversionStep& step = conversion.step;
        const std::string_view to = step.kind == ConversionKind::Cast ? nameOf(step.to.dtype) : step.to.format.view();
        texts.push_back(fmt::format("{} {} {}", step.op, analysis.graph.referenceTo(conversion.value), to));
    }
    std::ranges::sort(texts);
    return Json::arrayOf(texts);
}

}  // namespace

class RecordedFrameworksTest : public QObject {
    Q_OBJECT
private slots:
    void thePolicyAgreesWithWhatTheFrameworkShowed_data() {
        QTest::addColumn<QByteArray>("line");
        for (const char* framework : {"paddle", "mindspore"}) {
            const std::string text = fileBytes(sourcePath(fmt::format("tests/data/recorded/{}.jsonl", framework)));
            int number = 0;
            for (const std::string_view line : split(trimmed(text), '\n')) {
                QTest::addRow("%s line %d", framework, ++number) << QByteArray(line.data(), std::ssize(line));
            }
        }
    }

    void thePolicyAgreesWithWhatTheFrameworkShowed() {
        QFETCH(const QByteArray, line);
        const Json recording = parseJson(line.toStdString(), "recording");
        const auto analysis = analysed(readGraph(recording["graph"].dump()));
        const Json::Array& nodes = recording["observed"]["nodes"].items();
        QVERIFY(!nodes.empty());
        for (std::size_t index = 0; index < nodes.size(); ++index) {
            const Trace& trace = analysis->trace(analysis->graph.ops().at(index));
            for (const JsonMember& seen : nodes[index].members())
                QCOMPARE(predicted(trace, seen).dump(), seen.value.dump());
        }
        if (const Json* conversions = recording["observed"].find("conversions")) {
            QCOMPARE(sortedConversions(*analysis).dump(), conversions->dump());
        }
    }
};

KERNELSCOPE_SUITE(RecordedFrameworksTest)
#include "recorded_frameworks_test.moc"
