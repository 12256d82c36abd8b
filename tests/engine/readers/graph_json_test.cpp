#include <QTest>

#include "engine/base/text.h"
#include "engine/editing/edit.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/suites.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

class GraphJsonTest : public QObject {
    Q_OBJECT

    static GraphText twoNodes() {
        GraphText text;
        text.source("image", "input", "float32")
            .node("first", "ReLU", "image", "float32")
            .node("second", "Tanh", "first", "float32");
        return text;
    }

    static std::string replaced(std::string text, std::string_view from, std::string_view to) {
        return text.replace(text.find(from), from.size(), to);
    }
    static std::string errorIn(const std::string& text) {
        return errorOf([&] { analysed(readGraph(text)); });
    }
    static std::string canonical(Document document) {
        document.savedText.reset();
        return graphFileText(document);
    }
    static std::string savedAfter(const Document& document, const Edit& edit) {
        return graphFileText(applyEdits(document, {&edit, 1}, "mindspore"));
    }

private slots:
    void aMisspeltDTypeNamesItsPlaceAndTheNearestWord() {
        const std::string error = errorIn(replaced(twoNodes().text(), "float32", "flaot32"));
        VERIFY_HOLDS(std::string_view{error}, "test.json:3:45: sources[0].dtype: \"flaot32\" is not a dtype");
        VERIFY_HOLDS(std::string_view{error}, "Did you mean \"float32\"?");
    }

    void aDanglingNameIsRefused() {
        const std::string error = errorIn(twoNodes().node("third", "Tanh", "secnod", "float32").text());
        VERIFY_HOLDS(std::string_view{error},
                     "test.json:8:44: nodes[2].inputs[0]: no source or node is named \"secnod\"");
        VERIFY_HOLDS(std::string_view{error}, "Did you mean \"second\"?");
        VERIFY_HOLDS(errorIn(twoNodes().node("third", "Tanh", "second:1", "float32").text()),
                     "\"second\" has no output 1");
    }

    void aNameUsedTwiceNamesBothPlaces() {
        VERIFY_HOLDS(errorIn(twoNodes().node("image", "Tanh", "first", "float32").text()),
                     "nodes[2].name: the name \"image\" is used twice: sources[0] on line 3");
    }

    void aCycleIsSpelledOut() {
        VERIFY_HOLDS(errorIn(twoNodes()
                                 .node("a", "Neg", "c", "float32")
                                 .node("b", "Neg", "a", "float32")
                                 .node("c", "Neg", "b", "float32")
                                 .text()),
                     "cycle: a -> b -> c -> a");
    }

    void aFileCutAnywhereGivesAnError() {
        const std::string text = twoNodes().text();
        for (std::size_t size = 0; size + 2 < text.size(); ++size)
            QVERIFY(errorIn(text.substr(0, size)).starts_with("test.json"));
        VERIFY_HOLDS(errorIn(text.substr(0, text.find("Tanh"))), "nodes[1].op: the file ends in the middle");
    }

    void wrongValuesAreNotCoerced() {
        const std::string text = twoNodes().text();
        VERIFY_HOLDS(errorIn(replaced(text, "16", "1.7")), "sources[0].shape[1]: expected a whole number, found 1.7");
        VERIFY_HOLDS(errorIn(replaced(text, "16", "1e999")), "test.json:3:");
        VERIFY_HOLDS(errorIn(replaced(text, "\"op\"", "'op': 'Neg', 'op'")), "the key \"op\" stands twice");
        VERIFY_HOLDS(errorIn(replaced(text, "\"input\"", "'wieght'")), "Did you mean \"weight\"?");
        VERIFY_HOLDS(errorIn(replaced(text, "ascend", "acsend")), "target.policy: there is no policy named \"acsend\"");
        VERIFY_HOLDS(errorIn(GraphText("ascend", "'mode': 'grpah'").text()), "Did you mean \"graph\"?");
        VERIFY_HOLDS(errorIn(replaced(text, ": 1,", ": 2,")), "format version 2");
    }

    void inputPastALimitIsRefusedByName() {
        VERIFY_HOLDS(errorIn("{'kernelscope_graph': 1, 'note': " + std::string(100'000, '[')), "limit of 64 levels");
        VERIFY_HOLDS(errorIn(GraphText().source("x", "input", "bool", Json::arrayOf(std::vector(33, 1)).dump()).text()),
                     "rank 33 is past the limit of 32");
        VERIFY_HOLDS(errorIn(GraphText().kernels("Op", std::vector<std::string>(10'001, "TBE ->")).text()),
                     "limit of 10000");
    }

    void aMisspeltKeyOnlyWarns() {
        const Document document =
            readGraph(twoNodes().node("third", "Neg", "second", "float32", "[1]", "'atrs': {}, 'note': 'mine'").text());
        QCOMPARE(document.warnings.size(), 1U);
        COMPARE_TEXT(document.warnings[0].hint, "Did you mean \"attrs\"?");
    }

    void filesAsPeopleSaveThemReadLikeCleanOnes() {
        const std::string clean = replaced(twoNodes().text(), "\"second\"", "\"层/二\"");
        const QString wide = QString::fromStdString(clean).replace('\n', "\r\n");
        const std::string utf16(reinterpret_cast<const char*>(wide.utf16()), wide.size() * 2);
        for (const std::string& variant :
             {"\xEF\xBB\xBF" + clean, wide.toStdString(), "\xFF\xFE" + utf16, utf16,
              "/* mine */" + replaced(clean, "\n],", ", /* last */\n],"), replaced(clean, "float32", "FP32"),
              replaced(replaced(clean, "\"nodes\"", "\"Nodes\""), "\"input\"", "\"Input\""),
              replaced(clean, "ascend", "Ascend")}) {
            Progress progress;
            COMPARE_TEXT(canonical(readDocument(Input::fromBytes("test.txt", variant), progress)),
                         canonical(readGraph(clean)));
        }
    }

    void nodesMayComeBeforeTheirProducers() {
        const auto analysis = GraphText()
                                  .source("x", "input", "float32")
                                  .node("late", "Neg", "early", "float32")
                                  .node("early", "Neg", "x", "float32")
                                  .analysis();
        COMPARE_TEXT(analysis->graph[analysis->order.front()].name, "early");
    }

    void valuesSurviveSaving() {
        const Document document =
            GraphText()
                .source("half", "constant", "float16", "[3]", "'value': [0.5, -2, 'inf']")
                .source("whole", "constant", "int8", "[]", "'value': -3")
                .source("far", "weight", "int8", "[1]", "'data': {'file': '../secret', 'offset': 0, 'size': 1}")
                .document();
        VERIFY_HOLDS(canonical(document), "[0.5, -2.0, \"inf\"]");
        VERIFY_HOLDS(canonical(document), "[-3]");
        VERIFY_HOLDS(document.warnings.at(0).cause, "outside the graph's folder");
    }

    void anEditChangesOnlyItsOwnText() {
        const std::string text = withDoubleQuotes(
            "{ 'owner': 'me', 'kernelscope_graph': 1,\n  'nodes': [\n    /* keep */ { 'op': 'Neg', 'name': 'a', 'why': "
            "[1,2], 'inputs': ['x'] },\n"
            "    { 'name': 'b', 'op': 'Neg', 'inputs': ['a'] }\n  ],\n  'outputs': ['b'],\n  'sources': [{'name':'x', "
            "'kind':'Input', 'dtype':'fp16'}] }\n");
        const Document document = readGraph(text);
        const NodeId a = document.graph.find("a");
        COMPARE_TEXT(graphFileText(document), text);
        COMPARE_TEXT(savedAfter(document, edit::Rename{a, "z"}),
                     replaced(replaced(text, "\"a\"", "\"z\""), "\"a\"", "\"z\""));
        COMPARE_TEXT(savedAfter(document, edit::SetPin{a, 2}), replaced(text, "[\"x\"] }", "[\"x\"], \"pin\": 2 }"));
        COMPARE_TEXT(savedAfter(document, edit::SetType{{document.graph.find("x")}, {DType::Int8}}),
                     replaced(text, "fp16", "int8"));
    }
};

KERNELSCOPE_SUITE(GraphJsonTest)
#include "graph_json_test.moc"
