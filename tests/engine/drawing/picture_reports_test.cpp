#include <QStandardPaths>
#include <QTemporaryFile>
#include <QTest>
#include <QXmlStreamReader>
#include <QtEndian>
#include <sstream>

#include "engine/base/json_parser.h"
#include "tests/engine/small_graphs.h"
#include "tests/support/child_process.h"
#include "tests/support/sketch.h"
#include "tests/support/suites.h"

using namespace kernelscope;
using testing::Sketch;

namespace {

const std::string kOddName = "<b>\"&amp;\\N";

QByteArray report(std::string_view format, const Analysis& analysis, std::vector<NodeId> only = {}) {
    Progress progress;
    std::ostringstream out;
    findReportFormat(format).write({analysis, progress, std::move(only)}, out);
    return QByteArray::fromStdString(out.str());
}

/// Nothing unless it is well-formed.
QStringList textsOf(const QByteArray& svg) {
    QXmlStreamReader reader(svg);
    QStringList texts;
    while (!reader.atEnd()) {
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text")
            texts << reader.readElementText();
    }
    return reader.hasError() ? QStringList() : texts;
}

std::shared_ptr<const Analysis> oddlyNamed() {
    Sketch sketch;
    sketch.op("two\nlines\xEF\xBF\xBF", {sketch.op("<!--<script>%data%", {sketch.op(kOddName, {"x"}, "Half")})});
    return sketch.analysed(true, "</title></script>%name%");
}

}  // namespace

class PictureReportsTest : public QObject {
    Q_OBJECT

private slots:
    void aCharacterThatDejaVuLacksComesFromAnotherFont() {
        const auto fontsFor = [](const std::string& name) {
            Sketch sketch;
            sketch.op(name, {"x"});
            return report("pdf", *sketch.analysed()).count("/FontDescriptor\n");
        };
        QVERIFY(fontsFor("卷积") > fontsFor("conv"));
    }

    void everyPageOfAPdfIsA4() {
        const QByteArray pdf = report("pdf", *testing::analysed(testing::readSample("resnet50")));
        QCOMPARE_GE(pdf.count("/MediaBox"), 1);
        QCOMPARE(pdf.count("/MediaBox [ 0 0 595"), pdf.count("/MediaBox"));
        QCOMPARE_LE(pdf.count("/MediaBox"), 12);
    }

    void theSameInputGivesTheSameBytes_data() {
        QTest::addColumn<QByteArray>("start");
        QTest::newRow("svg") << QByteArray("<?xml");
        QTest::newRow("png") << QByteArray("\x89PNG");
        QTest::newRow("pdf") << QByteArray("%PDF");
        QTest::newRow("dot") << QByteArray("digraph");
        QTest::newRow("html") << QByteArray("<!DOCTYPE html>");
    }
    void theSameInputGivesTheSameBytes() {
        QFETCH(QByteArray, start);
        const std::string_view format = QTest::currentDataTag();
        const QByteArray bytes = report(format, *Sketch::random(1, 30, true).analysed());
        QVERIFY(bytes.startsWith(start));
        QVERIFY(!bytes.contains("CreationDate"));
        QCOMPARE(report(format, *Sketch::random(1, 30, true).analysed()), bytes);
        QVERIFY(report(format, *Sketch::random(2, 30, true).analysed()) != bytes);
        QVERIFY(report(format, *oddlyNamed()).startsWith(start));
        Progress progress;
        QVERIFY(report(format, *analyse(std::make_shared<const Document>(newDocument()), progress)).startsWith(start));
    }

    void namesStayTextInSvg() {
        const QStringList texts = textsOf(report("svg", *oddlyNamed()));
        QVERIFY(texts.contains(QString::fromStdString(kOddName)));
        QVERIFY(texts.contains("</title></script>%name%"));
        QVERIFY(texts.contains("Cast f32→f16") || texts.contains("Cast f32→f16, round trip"));
        QVERIFY(!texts.filter("Rules: ascend").isEmpty());
    }

    void namesStayTextInDot() {
        const QByteArray source = report("dot", *oddlyNamed());
        QVERIFY(source.contains("<b>\\\"&amp;amp;\\\\N"));
        if (QStandardPaths::findExecutable("dot").isEmpty()) QSKIP("Graphviz's dot is not installed");
        QTemporaryFile file;
        QVERIFY(file.open() && file.write(source) == source.size() && file.flush());
        QVERIFY(
            testing::ChildProcess({"dot", "-Tsvg", file.fileName()}).readAll().contains("&lt;b&gt;&quot;&amp;amp;\\N"));
    }

    void namesStayTextInHtml() {
        const QByteArray page = report("html", *oddlyNamed());
        QCOMPARE(page.count("</script>"), 2);
        QCOMPARE(page.count("</title>"), 1);
        QVERIFY(!page.contains("<!--"));
        const qsizetype start = page.indexOf("{\"bounds\"");
        const Json data = parseJson(page.sliced(start, page.indexOf("</script>") - start).toStdString(), "page");
        const auto nameAt = static_cast<std::size_t>(*data["nodes"].items().front().items().front().asInt());
        QCOMPARE(data["texts"].items()[nameAt].text(), kOddName);
    }

    void aLargeGraphIsFoldedAroundItsWorstProblem() {
        Sketch sketch;
        sketch.chain("b", 3000, sketch.op("culprit", {sketch.chain("a", 3000)}, "Lost"));
        const auto analysis = sketch.analysed();
        const QStringList texts = textsOf(report("svg", *analysis));
        QVERIFY(texts.contains("culprit"));
        QVERIFY(texts.contains("Part 1"));
        const QByteArray png = report("png", *analysis);
        QVERIFY(qFromBigEndian<quint32>(png.constData() + 16) > 400);  // its width: the cards can be read
    }

    void aSelectionUnfoldsOnlyItsOwnScopes() {
        Sketch sketch;
        sketch.chain("second/b", 5, sketch.chain("first/a", 5));
        const auto analysis = sketch.analysed();
        const std::vector<NodeId> only{analysis->graph.find("second/b2")};
        const QStringList texts = textsOf(report("svg", *analysis, only));
        QVERIFY(texts.contains("b2") && texts.contains("first") && !texts.contains("a2"));
        const QByteArray dot = report("dot", *analysis, only);
        QVERIFY(dot.contains("second/b2") && !dot.contains("second/b3") && !dot.contains("first"));
    }
};

KERNELSCOPE_SUITE(PictureReportsTest)
#include "picture_reports_test.moc"
