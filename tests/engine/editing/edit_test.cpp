#include <QTest>

#include "engine/analysis/diff.h"
#include "engine/analysis/fixes.h"
#include "engine/editing/edit.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

class EditTest : public QObject {
    Q_OBJECT

    static Document edited(const Document& document, const Edit& edit) {
        return applyEdits(document, {&edit, 1}, "mindspore");
    }
    static std::string typeOf(const Document& document, const char* name) {
        const TensorType& type = document.graph.typeOf({document.graph.find(name)});
        return std::string(nameOf(type.dtype)) + toText(type.shape);
    }

    static Document chain() {
        return GraphText()
            .source("x", "input", "float32", "[4, 8]")
            .node("relu", "ReLU", "x", "float32", "[4, 8]")
            .node("mine", "Custom", "relu", "float32", "[4, 8]")
            .node("less", "Less", "mine x", "bool", "[4, 8]")
            .document();
    }

    static Edit randomEdit(std::mt19937& random, const Graph& graph) {
        const auto anyOf = [&random](const std::vector<NodeId>& ids) { return ids[random() % ids.size()]; };
        const NodeId op = anyOf(graph.ops()), source = anyOf(graph.sources());
        const DType dtype = random() % 2 ? DType::Float16 : DType::Float32;
        switch (random() % 9) {
            case 0: return edit::SetType{{source}, {dtype, {2, static_cast<Dim>(1 + random() % 20)}}};
            case 1: return edit::InsertCast{{op, 0}, dtype};
            case 2: return edit::Connect{{op, 0}, {anyOf(graph.ops())}};
            case 3: return edit::AddOp{"", Symbol("Op2"), {}, {{op}, {source}}};
            case 4: return edit::Remove{{graph.ops().size() > 2 ? op : NodeId::None}};
            case 5: return edit::Rename{op, "renamed" + std::to_string(random() % 4)};
            case 6: return edit::SetKind{source, random() % 2 ? NodeKind::Weight : NodeKind::Input};
            case 7: return edit::SetPin{op, random() % 3};
            default: return edit::SetAttribute{op, "axis", random() % 3};
        }
    }

private slots:
    void aSourcesTypeFlowsDownstream() {
        const Document document = edited(chain(), edit::SetType{{NodeId(0)}, {DType::Float16, {2, 8}}});
        COMPARE_TEXT(typeOf(document, "mine"), "float16[2, 8]");
        COMPARE_TEXT(typeOf(document, "less"), "bool[2, 8]");
    }

    void removingAnOpJoinsItsNeighbours() {
        const Document document = edited(chain(), edit::Remove{{NodeId(1), NodeId(2)}});
        QCOMPARE(document.graph[document.graph.find("less")].inputs[0].node, document.graph.find("x"));
    }

    void refusedEditsSayWhy() {
        VERIFY_HOLDS(errorOf([] { edited(chain(), edit::Connect{{NodeId(1), 0}, {NodeId(3)}}); }),
                     "depend on its own result");
        VERIFY_HOLDS(errorOf([] { edited(chain(), edit::Rename{NodeId(1), "x"}); }), "is taken");
        VERIFY_HOLDS(errorOf([] { edited(chain(), edit::Connect{{NodeId(3), 0}, {NodeId(1), 4}}); }),
                     "has no output 4");
    }

    void pastedNodesReadWhatTheOriginalsRead() {
        const Document original = chain();
        const Document document =
            edited(original, edit::Paste{copyOf(original.graph, original.graph, std::vector{NodeId(2), NodeId(3)})});
        const Graph& graph = document.graph;
        QCOMPARE(graph.sources().size(), 1U);
        QCOMPARE(graph[graph.find("less_2")].inputs[0].node, graph.find("mine_2"));
        QCOMPARE(graph[graph.find("mine_2")].inputs[0].node, graph.find("relu"));
    }

    void aConstantsValueFollowsItsDType() {
        const Document document = GraphText().source("c", "constant", "float64", "[1]", "'value': [2.5]").document();
        VERIFY_HOLDS(graphFileText(edited(document, edit::SetType{{NodeId(0)}, {DType::Float16, {1}}})),
                     "\"float16\", \"shape\": [1], \"value\": [2.5]");
    }

    void aPinOrAnAbsentBackendShowsInTheDifference() {
        Progress progress;
        const auto tie = analysed(readSample("tie"));
        const auto pinned = whatIf(*tie, std::vector<Edit>{edit::SetPin{tie->graph.find("swish"), 1}}, progress);
        const Difference difference = diff(*tie, *pinned);
        QCOMPARE(difference.changes.size(), 1U);
        VERIFY_HOLDS(effectText(difference.before, difference.after), "conversions 1 → 0");
        QVERIFY(diff(*tie, *tie).empty());

        Document document = readSample("aicpu-fallback");
        document.target.options.set("disabled_backends", Json::Array{"aicpu"});
        QCOMPARE(analysed(document)->summary.count(Status::Unmatched), 1U);
    }

    void randomEditsGiveWhatAFreshSelectionGives() {
        std::mt19937 random(3);
        std::size_t applied = 0;
        for (int round = 0; round < 40; ++round) {
            std::vector<std::shared_ptr<const Analysis>> history{analysed(randomGraph(random, 8))};
            const std::string original = graphFileText(*history.front()->document);
            for (int step = 0; step < 12; ++step) {
                const Document& current = *history.back()->document;
                if (!errorOf([&] {
                         history.push_back(
                             analysed(edited(current, randomEdit(random, current.graph)), history.back().get()));
                     }).empty())
                    continue;
                ++applied;
                const Analysis& reused = *history.back();
                const auto fresh = analysed(readGraph(graphFileText(*reused.document)));
                QCOMPARE(fresh->summary, reused.summary);
                for (const NodeId op : reused.graph.ops())
                    QVERIFY(reused.trace(op) == traceOf(*fresh, reused.graph[op].name));
            }
            // Undoing goes back to an earlier document, which no later edit may have touched.
            COMPARE_TEXT(graphFileText(*history.front()->document), original);
        }
        QVERIFY(applied > 300);
    }
};

KERNELSCOPE_SUITE(EditTest)
#include "edit_test.moc"
