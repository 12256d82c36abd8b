// Each line of tests/data/rules has a rule's id, a small graph that reaches it, and what the rule says there. The lines
// hold what Kernelscope says, so they guard against a rule that is lost or changed; the oracles check that it is right.
#include <QRegularExpression>
#include <QTest>

#include <set>

#include "engine/base/json_parser.h"
#include "engine/base/text.h"
#include "tests/engine/rules/reached_rules.h"
#include "tests/engine/sessions/session_models.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"
#include "tests/support/text_checks.h"

using namespace kernelscope;
using namespace kernelscope::testing;

namespace {

constexpr auto kTables = "tests/data/rules";

std::map<std::string, Json> rowsByRule() {
    std::map<std::string, Json> rows;
    for (const auto& table : std::filesystem::directory_iterator(sourcePath(kTables))) {
        if (table.path().extension() != ".jsonl") continue;
        const std::string text = fileBytes(table.path());
        for (const std::string_view line : split(trimmed(text), '\n')) {
            const Json row = parseJson(line, table.path().string());
            rows.emplace(row["rule"].text(), row);
        }
    }
    return rows;
}

Input inputOf(const Json& graph) {
    Input input = Input::fromBytes("graph", Json(graph).set("kernelscope_graph", 1).dump());
    input.path = sourcePath(kTables) / "graph";  // some rows name a registry there
    return input;
}

/// A row gives a `graph`, perhaps with the one that was `saved` of it; or a `model` of tests/data/onnxruntime/sessions,
/// whose saved graph is joined unless the runtime is to be asked at a `level`.
Document documentOf(const Json& row) {
    const std::string model(row["model"].text());
    if (row.find("level")) return askingRuntime(model, {.level = std::string(row["level"].text())});
    if (!model.empty()) return withSavedGraph(model);
    Progress progress;
    const Document document = readDocument(inputOf(row["graph"]), progress);
    return row.find("saved") ? attachOptimised(document, inputOf(row["saved"]), progress) : document;
}

std::set<std::string> rulesDefinedIn(const QString& source) {
    // A named rule, or one of a list, which is known by the dot in its id and the sentence after it.
    static const QRegularExpression kDefinition(
        "(?|\\bRule\\s+\\w+\\s*(?:=\\s*)?\\{\\s*(?:\\.id\\s*=\\s*)?\"([^\"]+)\""
        "|\\{\\s*\"([a-z][a-z0-9-]*(?:\\.[a-z0-9-]+)+)\",\\s*\")");
    std::set<std::string> ids;
    for (const auto& match : kDefinition.globalMatch(source)) ids.insert(match.captured(1).toStdString());
    return ids;
}

}  // namespace

class RulesTest : public QObject {
    Q_OBJECT

    std::map<std::string, Json> m_rows = rowsByRule();

private slots:
    void everyRuleHasARow() {
        QCOMPARE(rulesDefinedIn("constexpr Rule kA{\n\"a\", \"\"}; const Rule kB = {.id = \"b\"}; {{\"x.c\", \"\"}}"),
                 (std::set<std::string>{"a", "b", "x.c"}));
        QStringList missing;
        std::set<std::string> defined;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(sourcePath("engine"))) {
            if (entry.is_regular_file()) defined.merge(rulesDefinedIn(QString::fromStdString(fileBytes(entry.path()))));
        }
        for (const std::string& id : defined) {
            if (!m_rows.contains(id)) missing << QString::fromStdString(id);
        }
        QVERIFY2(missing.isEmpty(), qPrintable(QString("no row in %1 for ").arg(kTables) + missing.join(", ")));
        for (const auto& [id, row] : m_rows) QVERIFY2(defined.contains(id), ("no rule has the id " + id).c_str());
    }

    void itsGraphReachesTheRule_data() {
        QTest::addColumn<QString>("id");
        for (const auto& [id, row] : m_rows) QTest::newRow(id.c_str()) << QString::fromStdString(id);
    }

    void itsGraphReachesTheRule() {
        QFETCH(QString, id);
        const Json& row = m_rows.at(id.toStdString());
        if (row.find("level") && testRuntime().empty()) QSKIP(kNoRuntime);
        const auto reached = rulesReachedBy(*analysed(documentOf(row)));
        QVERIFY(reached.contains(id.toStdString()));
        COMPARE_TEXT(reached.at(id.toStdString()), row["says"].text());
    }
};

KERNELSCOPE_SUITE(RulesTest)
#include "rules_test.moc"
