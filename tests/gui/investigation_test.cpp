#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QTest>
#include <QTreeView>

#include "app/gui/canvas/graph_canvas.h"
#include "app/gui/shell/registry_browser.h"
#include "engine/catalog.h"
#include "tests/gui/window_driver.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"

using namespace kernelscope;
using testing::WindowDriver;

namespace {

/// What the canvas was last asked to light.
struct LightSpy : QObject {
    LightSpy(NodeFocus& focus, Light kind) {
        connect(&focus, &NodeFocus::lightRequested, this,
                [this, kind](Light light, const std::vector<NodeId>& litNodes, const std::vector<Use>& litEdges) {
                    if (light == kind) std::tie(nodes, edges) = std::tie(litNodes, litEdges);
                });
    }
    std::vector<NodeId> nodes;
    std::vector<Use> edges;
};

}  // namespace

class InvestigationTest : public QObject {
    Q_OBJECT
private slots:
    void oneClickOpensResNetAndAnotherExplainsAConv2D() {
        WindowDriver user;
        user.clickButton("resnet50");
        QVERIFY(user.isOnScreen(user.selectedName().toStdString()));
        user.fill("Search", "layer1/0/relu1");
        user.press(Qt::Key_Escape);
        user.clickNode("layer1/0/conv2");

        QCOMPARE(user.selectedName(), "layer1/0/conv2");
        QCOMPARE(user.analysis().statusOf(user.id("layer1/0/conv2")), Status::Reduced);
        for (const char* words : {"float32", "reduced", "float16", "Conv2D"})
            QVERIFY2(user.answer().contains(words, Qt::CaseInsensitive), qPrintable(user.answer()));
        QVERIFY(user.table("Candidates").cell(0, 0).mark == Mark::Reduced);
        QVERIFY(user.table("Candidates").cell(0, 1).text.startsWith("f16 NC1HWC0, f16 FracZ"));
        QVERIFY(user.table("Ports").cell(0, 1).text.startsWith("f32 NC1HWC0\n→ f16 NC1HWC0\nby Cast"));
        QVERIFY(user.find<QLabel>("Provenance").text().contains("MindSpore"));
    }

    void everySampleOpensAtAnExplanation() {
        WindowDriver user;
        for (const Sample& sample : allSamples()) {
            user.open("sample:" + toQString(sample.name));
            QVERIFY2(!user.selectedName().isEmpty() && !user.answer().isEmpty(), sample.name.c_str());
            QVERIFY2(user.isOnScreen(user.selectedName().toStdString()), sample.name.c_str());
        }
    }

    void theDecidingPositionIsBoxedAndThePortsAddUp() {
        WindowDriver user;
        user.open("sample:resnet50");
        user.fill("Search", "layer1/0/add");
        const Trace& trace = user.analysis().trace(user.id("layer1/0/add"));
        DataTable &candidates = user.table("Candidates"), &ports = user.table("Ports");
        const auto loser = static_cast<std::size_t>(candidates.cell(1, 0).number.value());
        const std::size_t deciding = trace.decidingPosition(loser).value();
        user.clickCell("Candidates", 1);
        QVERIFY(user.find<QLabel>("Why not").text().startsWith("It lost to kernel"));
        for (std::size_t position = 0; position < trace.scorePositions; ++position) {
            const int column = static_cast<int>(position) + 2;
            QCOMPARE(candidates.cell(1, column).boxed, position == deciding);
            QCOMPARE(candidates.cell(1, column).faded, position > deciding);
            double sum = 0;
            for (std::size_t port = 0; port < ports.rows(); ++port) sum += ports.cell(port, column).number.value();
            QCOMPARE(sum, trace.counts(loser)->at(position));
        }
    }

    void hoveringACountLightsTheEdgeThatEarnedIt() {
        WindowDriver user;
        user.open("sample:resnet50");
        user.fill("Search", "layer1/0/relu1");
        LightSpy lit(user.workspace.focus(), Light::Hover);
        DataTable& candidates = user.table("Candidates");
        const QPoint dtypeCount = candidates.viewport()->mapTo(&user.window, candidates.cellRect(0, 2).center());
        QTest::mouseMove(user.window.windowHandle(), dtypeCount);
        QTRY_COMPARE(lit.edges, (std::vector{Use{user.id("layer1/0/relu1"), 0}}));
        QVERIFY(candidates.cell(0, 2).tip.contains("← bn1"));
        QTest::mouseMove(user.window.windowHandle(), {2, 2});
        QTRY_VERIFY(lit.edges.empty());
    }

    void candidatesAreFilteredSortedAndCopied() {
        WindowDriver user;
        user.open("sample:resnet50");
        user.fill("Search", "layer1/0/add");
        const Trace& trace = user.analysis().trace(user.id("layer1/0/add"));
        DataTable& candidates = user.table("Candidates");
        QCOMPARE(candidates.rows(), trace.candidates.size());

        user.clickButton("› best");
        QCOMPARE(candidates.rows(), std::size_t{5});  // float32 in each of its formats
        user.clickButton("› best");
        user.fill("Candidate filter", "int32");
        QCOMPARE(candidates.rows(), std::size_t{5});
        QVERIFY(candidates.cell(0, 1).markedSize > 0 && candidates.cell(0, 2).text.contains("int32"));
        user.fill("Candidate filter", "");

        QTest::mouseClick(candidates.horizontalHeader()->viewport(), Qt::LeftButton, {}, {12, 8});
        for (int row = 0; row < 3; ++row) QCOMPARE(candidates.model()->index(row, 0).data(), QString::number(row));
        user.clickCell("Candidates", 0);
        user.press({"Ctrl+C"});
        const QStringList copied = QApplication::clipboard()->text().split('\n');
        QVERIFY(copied[0].startsWith("#\tkernel\tdtype\tformat"));
        QVERIFY(copied[1].contains("f32 NC1HWC0 ×2 → f32 NC1HWC0 TBE"));
    }

    void searchFindsFoldedNodesAndHistoryGoesBack() {
        WindowDriver user;
        user.open("sample:resnet50");
        user.press({"Ctrl+F"});
        user.type("layer4/2 op:Conv2D status:reduced");
        QCOMPARE(user.table("Search hits").rows(), std::size_t{3});
        user.press(Qt::Key_Return);
        QCOMPARE(user.selectedName(), "layer4/2/conv1");
        user.press(Qt::Key_F3);
        QVERIFY(user.isOnScreen("layer4/2/conv2"));
        user.press({"Alt+Left"});
        QCOMPARE(user.selectedName(), "layer4/2/conv1");
        user.press({"Alt+Right"});
        QCOMPARE(user.selectedName(), "layer4/2/conv2");

        user.fill("Search", "nothing-is-called-so");
        QVERIFY(user.table("Search hits").accessibleDescription().contains("nothing-is-called-so"));
        user.clickButton("Clear");
        QVERIFY(user.find<QLineEdit>("Search").text().isEmpty());
    }

    void eachCountOfTheSummaryIsAFilter() {
        WindowDriver user;
        user.open("sample:resnet50");
        user.clickButton("status:reduced");
        QCOMPARE(user.table("Search hits").rows(), user.analysis().summary.count(Status::Reduced));
        user.clickButton("status:reduced");
        QVERIFY(!user.workspace.focus().hits());
    }

    void foldingHidesANodeAndTheOutlineBringsItBack() {
        WindowDriver user;
        user.open("sample:resnet50");
        user.fill("Search", "layer2/1/conv2");
        user.press(Qt::Key_Escape);
        user.press(Qt::Key_Backspace);
        QVERIFY(!user.isOnScreen("layer2/1/conv2"));
        user.press(Qt::Key_Return);
        QVERIFY(!user.window.canvas().rectOf(user.id("layer2/1/conv2")).isEmpty());

        user.command("Fold All");
        QVERIFY(!user.isOnScreen("layer2/1/conv2"));
        user.fill("Search", "layer2/1/conv1");
        user.press(Qt::Key_Escape);
        user.clickTab("Outline");
        auto* outline = user.window.findChild<QTreeView*>();
        const QModelIndex next = outline->indexBelow(outline->currentIndex());
        outline->scrollTo(next);
        QTest::mouseClick(outline->viewport(), Qt::LeftButton, {}, outline->visualRect(next).center());
        user.settle();
        QCOMPARE(user.selectedName(), "layer2/1/bn1");
        QVERIFY(user.isOnScreen("layer2/1/bn1"));
    }

    void theFindingsListGroupsNodesAndJumpsToThem() {
        WindowDriver user;
        user.open("sample:resnet50");
        const QString first = user.table("Finding list").cell(0, 0).text;
        QVERIFY2(first.contains("Conv2D") && first.contains("MaxPool") && first.contains("reduced"), qPrintable(first));
        user.clickCell("Finding list", 0);
        const QString worst = user.selectedName();
        QVERIFY(user.isOnScreen(worst.toStdString()));
        user.clickButton("Next node");
        QVERIFY(user.selectedName() != worst && user.find<QLabel>("Place in finding").text().startsWith("node 2 of"));
        user.press(Qt::Key_F8);
        QCOMPARE(user.table("Finding list").chosenRow(), 1U);
        user.press({"Shift+F8"});
        QCOMPARE(user.selectedName(), worst);

        user.clickTab("Conversions");
        QCOMPARE(user.table("Conversion list").rows(), user.analysis().summary.conversions());
        user.clickCell("Conversion list", 0);
        QVERIFY(user.answer().startsWith("The framework would insert"));
    }

    void theCauseChainLeadsUpstreamAndLightsTheHeirs() {
        WindowDriver user;
        user.open("sample:resnet50");
        user.fill("Search", "layer1/0/relu1");
        LightSpy lit(user.workspace.focus(), Light::Cause);
        user.clickButton("Why NC1HWC0?");
        DataTable& chain = user.table("Cause chain");
        QVERIFY(chain.rows() > 1);
        QVERIFY(chain.cell(0, 0).text.startsWith("relu1") && chain.cell(1, 0).text.startsWith("bn1"));
        QVERIFY(std::ranges::count(lit.nodes, user.id("layer1/0/bn1")) > 0);
        user.clickCell("Cause chain", chain.rows() - 1);
        QVERIFY(user.isOnScreen(chain.cell(chain.rows() - 1, 0).tip.toStdString()));
        user.press(Qt::Key_Escape);
        QVERIFY(lit.nodes.empty() && !chain.isVisible());
    }

    void anOptionSelectsAgainAndKeepsTheView() {
        WindowDriver user;
        user.open("sample:resnet50");
        user.press({"Ctrl+G"});
        const NodeId conv = user.workspace.focus().node();
        const QRect before = user.window.canvas().rectOf(conv);
        user.clickButton("Reduce precision");
        QCOMPARE(user.analysis().statusOf(conv), Status::Unmatched);
        QCOMPARE(user.workspace.focus().node(), conv);
        QCOMPARE(user.window.canvas().rectOf(conv), before);
        QVERIFY(!user.window.isWindowModified());
    }

    void aLogIsNotTriedUnderOtherPolicies() {
        WindowDriver user;
        user.open(QString::fromStdString(testing::sourcePath("tests/data/logs/ascend-1.8.log")));
        user.clickTab("Policies");
        QCOMPARE(user.table("Policy list").rows(), 0U);
    }

    void everyPolicyGetsItsControlsAndItsRow() {
        WindowDriver user;
        user.open("sample:reduction");
        user.clickTab("Policies");
        QCOMPARE(user.table("Policy list").rows(), allPolicies().size());
        for (const Policy* policy : allPolicies().subspan(1)) {
            QTest::keyClick(&user.find<QComboBox>("Framework"), Qt::Key_Down);
            user.settle();
            QCOMPARE(user.analysis().policy, policy);
            for (const PolicyOption& option : policy->info().options) {
                if (option.fallback.asBool() || !option.choices.empty())
                    QVERIFY(user.window.findChild<QWidget*>(toQString(option.label)));
            }
            const std::size_t row = std::ranges::find(allPolicies(), policy) - allPolicies().begin();
            QCOMPARE(user.table("Policy list").cell(row, 6).number,
                     static_cast<double>(user.analysis().summary.count(Status::Exact)));
        }
    }

    void theStepperFollowsTheFrameworksOrder() {
        WindowDriver user;
        user.open("sample:reduction");
        user.press(Qt::Key_F10);
        user.clickButton("Back");
        QCOMPARE(user.selectedName(), "relu");
        user.clickButton("Next");
        user.clickButton("Next");
        QCOMPARE(user.selectedName(), "tanh");
        user.press(Qt::Key_Escape);
        QVERIFY(!user.find("Stepper").isVisible());
    }

    void theRegistryBrowserNeedsNoGraph() {
        WindowDriver user;
        user.clickButton("Browse the Registries");
        QTest::keyClicks(user.window.findChild<RegistryBrowser*>()->findChild<QLineEdit*>(), "maxpool");
        QCOMPARE(user.table("Ops").cell(0, 0).text, "MaxPool");
        QCOMPARE(user.table("Kernels").cell(0, 2).text, "f16 NC1HWC0\n→ f16 NC1HWC0");
    }
};

KERNELSCOPE_SUITE(InvestigationTest)
#include "investigation_test.moc"
