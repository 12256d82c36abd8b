#include <QTest>

#include "engine/analysis/explanation.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

class SelectionPropertiesTest : public QObject {
    Q_OBJECT

    static void checkEveryCandidateHasAReason(const Analysis& analysis) {
        const auto renders = [](const Reason& reason) {
            return reason.rule && !describe(reason).empty() && describe(reason).find('{') == std::string::npos;
        };
        for (const NodeId op : analysis.graph.ops()) {
            const Trace& trace = analysis.trace(op);
            QVERIFY2(renders(trace.verdict.why), describe(trace.verdict.why).c_str());
            for (const auto* reasons : {&trace.notes, &trace.assumptions, &trace.warnings})
                QVERIFY(std::ranges::all_of(*reasons, renders));
            for (std::size_t index = 0; index < trace.candidates.size(); ++index) {
                const Reason* refusal = trace.refusalOf(index);
                QVERIFY(!refusal || renders(*refusal));
                QVERIFY(!whyNot(*analysis.policy, trace, index).empty());
                if (trace.scorePositions > 0) QVERIFY((refusal != nullptr) != trace.counts(index).has_value());
            }
        }
    }

private slots:
    void theWinnerIsTheFirstMaximumAmongTheSurvivors() {
        std::mt19937 random(1);
        std::size_t contested = 0;
        for (int round = 0; round < 200; ++round) {
            const auto analysis = analysed(randomGraph(random, 12, round % 2 ? "ascend" : "ascend-1.10"));
            checkEveryCandidateHasAReason(*analysis);
            for (const NodeId op : analysis->graph.ops()) {
                const Trace& trace = analysis->trace(op);
                std::optional<std::size_t> best;
                for (std::size_t index = 0; index < trace.candidates.size(); ++index) {
                    if (trace.counts(index) && (!best || trace.counts(index) > trace.counts(*best))) best = index;
                }
                QCOMPARE(trace.verdict.selected, best);
                contested += trace.verdict.decidedBy.has_value();
            }
        }
        QVERIFY(contested > 200);
    }

    void everySampleIsExplainedUnderEveryPolicy() {
        for (const Sample& sample : allSamples()) {
            for (const Policy* policy : allPolicies()) {
                Document document = readSample(sample.name);
                document.target = {std::string(policy->info().name), "",
                                   Json().set("opsets", document.target.options["opsets"])};
                checkEveryCandidateHasAReason(*analysed(document));
            }
        }
    }

    void savingThenLoadingChangesNothing() {
        std::mt19937 random(2);
        for (int round = 0; round < 100; ++round) {
            Document document = randomGraph(random, 10);
            document.savedText.reset();
            const std::string text = graphFileText(document);
            Document again = readGraph(text);
            COMPARE_TEXT(graphFileText(again), text);
            again.savedText.reset();
            COMPARE_TEXT(graphFileText(again), text);
            const auto before = analysed(document), after = analysed(again);
            for (const NodeId op : before->graph.ops()) QVERIFY(before->trace(op) == after->trace(op));
        }
    }

    void theSmallSamplesEachShowTheirOneThing() {
        const auto summaryOf = [](const char* name) { return analysed(readSample(name))->summary; };
        QCOMPARE(summaryOf("raise").count(Status::Raised), 1U);
        QCOMPARE(summaryOf("reduction").count(Status::Reduced), 1U);
        QCOMPARE(summaryOf("aicpu-fallback").fellBack, 1U);
        QVERIFY(summaryOf("no-kernel").fails());
        COMPARE_TEXT(traceOf(*analysed(readSample("tie")), "swish").verdict.decidedBy->rule->id, "tie-keeps-first");
        QCOMPARE(summaryOf("resnet50").count(Status::Reduced), 54U);
        QVERIFY(!summaryOf("bert").fails());
    }

    void cancellingStopsTheWalk() {
        Progress progress;
        progress.cancel();
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 analyse(std::make_shared<const Document>(readSample("resnet50")), progress));
    }

    void onlyTheCatalogIncludesAPolicyAndTheEngineKnowsNoQt() {
        std::size_t files = 0;
        for (const char* folder : {"app", "engine", "kernels"}) {
            for (const auto& entry : std::filesystem::recursive_directory_iterator(sourcePath(folder))) {
                const std::string path = entry.path().lexically_relative(sourcePath("")).string();
                if (!path.ends_with(".cpp") && !path.ends_with(".h")) continue;
                const std::string text = fileBytes(entry.path());
                const auto includes = [&text](const std::string& start) {
                    return text.find("#include " + start) != std::string::npos;
                };
                QVERIFY2(!includes("\"engine/policies/") || path.starts_with("engine/policies/") ||
                             path == "engine/catalog.cpp",
                         path.c_str());
                QVERIFY2(path.starts_with("app/gui/") || !includes("<Q"), path.c_str());
                QVERIFY2(path.starts_with("app/") || !includes("\"app/"), path.c_str());
                QVERIFY2(!path.starts_with("kernels/") || !includes("\"engine/"), path.c_str());
                ++files;
            }
        }
        QVERIFY(files > 100);
    }
};

KERNELSCOPE_SUITE(SelectionPropertiesTest)
#include "selection_properties_test.moc"
