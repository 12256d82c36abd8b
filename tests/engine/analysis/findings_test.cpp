#include <QTest>

#include "engine/analysis/cause_chain.h"
#include "engine/analysis/costs.h"
#include "engine/analysis/explanation.h"
#include "engine/analysis/problems.h"
#include "engine/analysis/search.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

class FindingsTest : public QObject {
    Q_OBJECT

    std::shared_ptr<const Analysis> m_resnet = analysed(readSample("resnet50"));

private slots:
    void alikeNodesAreOneProblem() {
        const std::vector<Problem> problems = findProblems(*m_resnet);
        COMPARE_TEXT(problems.at(0).title, "Conv2D reduced to float16");
        QCOMPARE(problems[0].nodes.size(), 53U);
        std::int64_t converted = 0;
        for (const Problem& problem : problems)
            converted += problem.kind == ProblemKind::Conversions ? problem.bytes : 0;
        QCOMPARE(converted, m_resnet->summary.convertedBytes);
    }

    void aProfileShowsAFallbackToBeHarmless() {
        Document document = readSample("aicpu-fallback");
        QVERIFY(!findProblems(*analysed(document)).at(0).harmless);
        document.profile = std::make_shared<const Profile>(Profile{"times", {{"cast", 1}, {"log", 999}}, 1000});
        const Problem problem = findProblems(*analysed(document)).at(0);
        QVERIFY(problem.harmless);
        QCOMPARE(problem.microseconds, 1.0);
    }

    void aFormatIsFollowedToTheOpThatStartedIt() {
        const Graph& graph = m_resnet->graph;
        const CauseChain chain = causeChain(*m_resnet, {graph.find("layer1/0/relu3")}, Aspect::Format);
        QCOMPARE(chain.links.size(), 3U);
        COMPARE_TEXT(graph[chain.links.back().value.node].name, "layer1/0/bn3");
        QVERIFY(std::ranges::find(chain.heirs, graph.find("layer1/0/relu3")) != chain.heirs.end());
    }

    void aDTypeIsFollowedToItsSource() {
        const auto analysis = analysed(readSample("no-kernel"));
        const CauseChain chain = causeChain(*analysis, {analysis->graph.find("root")}, Aspect::DType);
        COMPARE_TEXT(analysis->graph[chain.links.back().value.node].name, "x");
        QCOMPARE(chain.heirs.size(), 3U);
    }

    void aWeightLeadsToTheKernelThatPlacedIt() {
        const NodeId weight = m_resnet->graph.find("stem/conv1.weight");
        QCOMPARE(causeChain(*m_resnet, {weight}, Aspect::Format).links.back().value.node,
                 m_resnet->graph.find("stem/conv1"));
        VERIFY_HOLDS(explain(*m_resnet, weight).answer, "float16:FracZ");
    }

    void searchCombinesWordsAndFilters() {
        QCOMPARE(searchNodes(*m_resnet, "STATUS:reduced op:conv layer1/").size(), 10U);
        QCOMPARE(searchNodes(*m_resnet, "kind:weight format:FracZ").size(), 53U);
        QCOMPARE(searchNodes(*m_resnet, "stem/conv1").front(), m_resnet->graph.find("stem/conv1"));
        QVERIFY(searchNodes(*m_resnet, "backend:AICPU").empty());
    }

    void scopeCostsAddUpToTheWhole() {
        const std::vector<ScopeCost> costs = costsByScope(*m_resnet);
        std::int64_t topLevel = 0;
        for (const ScopeCost& cost : costs) topLevel += cost.depth == 1 ? cost.convertedBytes : 0;
        QCOMPARE(topLevel, m_resnet->summary.convertedBytes);
        QCOMPARE(costs[0].convertedBytes, topLevel);
        QVERIFY(costs[0].paddingBytes >= (16 - 3) * 64 * 7 * 7 * 2);  // the first weight's three channels
    }
};

KERNELSCOPE_SUITE(FindingsTest)
#include "findings_test.moc"
