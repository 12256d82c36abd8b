#include <QTemporaryDir>
#include <QTest>
#include <sstream>

#include "engine/drawing/draw_scene.h"
#include "engine/drawing/pointing.h"
#include "tests/support/sketch.h"
#include "tests/support/suites.h"
#include "tests/support/test_files.h"

using namespace kernelscope;
using namespace std::chrono_literals;
using testing::Sketch;

namespace {

Folding foldingOf(std::shared_ptr<const Analysis> analysis) {
    Progress progress;
    return Folding(std::make_shared<const Hierarchy>(buildHierarchy(std::move(analysis), progress)));
}

Scene sceneOf(const Folding& folding, Layouter&& layouter = Layouter(60s)) {
    Progress progress;
    return buildScene(folding, layouter, progress);
}

std::size_t overlaps(const Scene& scene) {
    std::size_t count = 0;
    for (std::size_t first = 0; first < scene.cards.size(); ++first) {
        for (std::size_t second = 0; second < first; ++second)
            count += scene.cards[first].rect.touches(scene.cards[second].rect) ? 1 : 0;
    }
    return count;
}

/// Whether the edge's wires make one unbroken line from its producer's card to its reader's.
bool isJoinedUp(const Scene& scene, std::uint32_t edge) {
    const Rect& from = scene.cards[scene.cardOf(scene.hierarchy->edges[edge].from)].rect;
    const Rect& to = scene.cards[scene.cardOf(scene.hierarchy->edges[edge].to)].rect;
    std::map<double, const Wire*> downward;
    for (const Wire& wire : scene.wires) {
        if (std::count(wire.edges.begin(), wire.edges.end(), edge) > 0) downward[wire.points.front().y] = &wire;
    }
    Point reached{from.centre().x, from.bottom()};
    for (const auto& [top, wire] : downward) {
        if (wire->points.front() != reached) return false;
        reached = wire->points.back();
    }
    return from == to || (reached.y == to.y && to.contains(reached));
}

std::size_t stubsOf(const Scene& scene, std::uint32_t edge) {
    return std::count_if(scene.cards.begin(), scene.cards.end(), [edge](const Card& card) {
        return std::count(card.edges.begin(), card.edges.end(), edge) > 0;
    });
}

Sketch residualBlocks(std::size_t blocks) {
    Sketch sketch;
    std::string last = "x";
    for (std::size_t block = 0; block < blocks; ++block) {
        const std::string scope = fmt::format("block{}/", block);
        const std::string body =
            sketch.op(scope + "conv", {sketch.chain(scope + "n", 3, last), sketch.weight(scope + "w")}, "Half");
        const std::string sum = scope + "add";
        last = sketch.op(sum, {last, body});
    }
    sketch.output(last);
    return sketch;
}

std::filesystem::path script(const QTemporaryDir& folder, const std::string& body) {
    const std::filesystem::path path = folder.filePath("layout.sh").toStdString();
    testing::writeBytes(path, "#!/bin/sh\n" + body + "\n");
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
}

const Layers kFork{{{0, 200}, {1, 200}, {1, 200}}, {{0, 1}, {0, 2}}};

}  // namespace

class SceneTest : public QObject {
    Q_OBJECT

private slots:
    void everyEdgeIsOneLineOrTwoStubs_data() {
        QTest::addColumn<unsigned>("seed");
        QTest::addColumn<bool>("scoped");
        QTest::addColumn<bool>("graphviz");
        for (unsigned seed = 1; seed <= 6; ++seed)
            QTest::addRow("seed %u", seed) << seed << (seed % 2 == 0) << (seed <= 4);
    }
    void everyEdgeIsOneLineOrTwoStubs() {
        QFETCH(unsigned, seed);
        QFETCH(bool, scoped);
        QFETCH(bool, graphviz);
        Folding folding = foldingOf(Sketch::random(seed, 260, scoped).analysed());
        const Scene scene = sceneOf(folding, Layouter(60s, graphviz ? layoutProgram() : "/nonexistent"));
        const std::vector<UnitEdge>& edges = scene.hierarchy->edges;
        QCOMPARE(overlaps(scene), 0U);
        for (std::uint32_t edge = 0; edge < edges.size(); ++edge) {
            QVERIFY(edges[edge].from < edges[edge].to);
            QVERIFY(edges[edge].joined ? isJoinedUp(scene, edge) : stubsOf(scene, edge) == 2);
        }
        for (std::uint32_t group = 1; group < scene.hierarchy->groups.size(); group += 2) folding.setOpen(group, false);
        const Scene folded = sceneOf(folding);
        QVERIFY(folded.cards.size() < scene.cards.size());
        QCOMPARE(overlaps(folded), 0U);
        for (std::uint32_t edge = 0; edge < edges.size(); ++edge)
            QVERIFY(!edges[edge].joined || isJoinedUp(folded, edge));
    }

    void theSampleNetworksOpenAsOneGraphWithoutStubs() {
        std::size_t seen = 0;
        for (const Sample& sample : allSamples()) {
            Progress progress;
            const Scene scene = sceneOf(
                foldingOf(analyse(std::make_shared<const Document>(readDocument(sample.input, progress)), progress)));
            QCOMPARE(scene.cards.size(), scene.hierarchy->units.size());
            QCOMPARE(overlaps(scene), 0U);
            for (std::uint32_t edge = 0; edge < scene.hierarchy->edges.size(); ++edge) QVERIFY(isJoinedUp(scene, edge));
            seen = std::max(seen, scene.cards.size());
        }
        QVERIFY(seen > 150);
    }

    void aStackOfBlocksKeepsItsSpineStraight() {
        Sketch sketch;
        std::string last = "x";
        for (int block = 0; block < 10; ++block) {
            const std::string scope = fmt::format("block{}/", block);
            const std::string longer = sketch.chain(scope + "a", 4, last), shorter = sketch.chain(scope + "b", 1, last);
            const std::string sum = scope + "add";
            last = sketch.op(sum, {longer, shorter});
        }
        sketch.output(last);
        const Scene scene = sceneOf(foldingOf(sketch.analysed()));
        QCOMPARE(scene.frames.back().rect.x, scene.frames.front().rect.x);
        QCOMPARE(scene.cards.back().rect.x, scene.cards.front().rect.x);
    }

    void aLargeFlatGraphIsCutIntoNumberedParts() {
        Sketch sketch;
        sketch.chain("n", 6000);
        Folding folding = foldingOf(sketch.analysed());
        const Hierarchy& hierarchy = *folding.hierarchy();
        for (const Group& group : hierarchy.groups) QVERIFY(group.members.size() <= 80);
        const Scene overview = sceneOf(folding);
        QCOMPARE(overview.cards.front().title, "Part 1");
        const NodeId middle = hierarchy.analysis->graph.find("n3000");
        QVERIFY(!overview.rectOf(middle));
        folding.showWithNeighbours(hierarchy.unitOf(middle));
        const Scene opened = sceneOf(folding);
        QVERIFY(opened.rectOf(middle));
        QVERIFY(opened.cards.size() < 200);
    }

    void aScopeThatDataReentersBecomesTwoGroups() {
        Sketch sketch;
        sketch.chain("a/late", 4, sketch.chain("b/n", 4, sketch.chain("a/early", 4)));
        const Scene scene = sceneOf(foldingOf(sketch.analysed()));
        std::string titles;
        for (const Frame& frame : scene.frames) titles += frame.title;
        QCOMPARE(titles, "aba");
    }

    void aFoldShowsTheWorstInsideIt() {
        Sketch sketch;
        sketch.chain("tail/n", 8,
                     sketch.op("net/lost", {sketch.op("net/half", {sketch.chain("net/n", 4)}, "Half")}, "Lost"));
        Folding folding = foldingOf(sketch.analysed());
        folding.setScopeOpen("net", false);
        const Scene scene = sceneOf(folding);
        const Card& fold = scene.cards[1];
        QCOMPARE(fold.kind, CardKind::Fold);
        QCOMPARE(fold.status, Status::Unmatched);
        QCOMPARE(describe(scene, {Pointed::Kind::Card, 1}), "net\n6 ops, 1 with no kernel, 1 reduced");
    }

    void aValueWithManyReadersBecomesStubs() {
        Sketch sketch;
        for (int index = 0; index < 40; ++index) sketch.op(fmt::format("n{}", index), {"x"});
        const Scene scene = sceneOf(foldingOf(sketch.analysed()));
        QCOMPARE(std::count_if(scene.cards.begin(), scene.cards.end(),
                               [](const Card& card) { return card.title == "from x"; }),
                 39);
        QVERIFY(scene.bounds.width < 1600);
    }

    void aVerdictMovesNoCard() {
        const Sketch sketch = residualBlocks(3);
        const Scene reduced = sceneOf(foldingOf(sketch.analysed(true)));
        const Scene refused = sceneOf(foldingOf(sketch.analysed(false)));
        QVERIFY(reduced.pills.size() > refused.pills.size());
        QCOMPARE(reduced.cards.size(), refused.cards.size());
        for (std::size_t card = 0; card < reduced.cards.size(); ++card)
            QVERIFY(reduced.cards[card].rect == refused.cards[card].rect);
    }

    void aReusedHierarchyCountsTheNewVerdicts() {
        const Sketch sketch = residualBlocks(3);
        Progress progress;
        std::optional earlier = buildHierarchy(sketch.analysed(true), progress);
        const Hierarchy reused = buildHierarchy(sketch.analysed(false), progress, &*earlier);
        const Hierarchy longer = buildHierarchy(residualBlocks(4).analysed(), progress, &*earlier);
        QCOMPARE(reused.scopeText, earlier->scopeText);
        QVERIFY(longer.units.size() > earlier->units.size());
        earlier.reset();
        const Hierarchy fresh = buildHierarchy(sketch.analysed(false), progress);
        QCOMPARE(reused.groups.size(), fresh.groups.size());
        for (std::uint32_t group = 0; group < fresh.groups.size(); ++group) {
            QCOMPARE(reused.labelOf(group), fresh.labelOf(group));
            QCOMPARE(reused.groups[group].tally.byStatus, fresh.groups[group].tally.byStatus);
        }
    }

    void aCardSaysWhatChangedAndCarriesItsWeights() {
        const Scene scene = sceneOf(foldingOf(residualBlocks(1).analysed()));
        const Card& card =
            scene.cards[scene.cardOf(scene.hierarchy->unitOf(scene.analysis().graph.find("block0/conv")))];
        QCOMPARE(card.detail, "f32→f16");
        QCOMPARE(card.chips.size(), 1U);
        QCOMPARE(card.chips.front().text, "w 16×16");
        QCOMPARE(scene.pills.front().text.substr(0, 14), "Cast f32→f16");
    }

    void repeatedBlocksCostOneLayout() {
        Layouter layouter(60s);
        Progress progress;
        buildScene(foldingOf(residualBlocks(40).analysed()), layouter, progress);
        QCOMPARE(layouter.takeFailure(), "");
        QCOMPARE(layouter.graphvizLayouts(), 1U);
    }

    void graphvizSetsALineUprightAtItsPort() {
        std::istringstream in(toText(Layers{{{0, 400}, {1, 40}, {1, 40}}, {{0, 1, -120, 0, 4}, {0, 2, 80, 0, 4}}}));
        std::ostringstream out;
        QVERIFY(serveLayouts(in, out));
        QCOMPARE(out.str(), "0 -120 80 \n");
        std::istringstream wrong("2 1 0 8 1 8 0 7 0 0 1\n");
        QVERIFY(!serveLayouts(wrong, out));
    }

    void aChildThatFailsGivesWayToThePlainLayout_data() {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("cause");
        QTest::newRow("hangs") << "exec sleep 60" << "Graphviz took more than 500 ms";
        QTest::newRow("dies") << "exit 1" << "Graphviz stopped";
        QTest::newRow("babbles") << "read line; echo what" << "Graphviz gave no positions";
    }
    void aChildThatFailsGivesWayToThePlainLayout() {
        QFETCH(QString, body);
        QFETCH(QString, cause);
        const QTemporaryDir folder;
        Layouter layouter(body.contains("sleep") ? 500ms : 60s, script(folder, body.toStdString()));
        Progress progress;
        QCOMPARE(layouter.place(kFork, progress), placePlainly(kFork));
        QCOMPARE(layouter.takeFailure(), cause.toStdString());
    }

    void aHungLayoutCanBeCancelled() {
        const QTemporaryDir folder;
        Layouter layouter(60s, script(folder, "exec sleep 60"));
        Progress progress;
        progress.cancel();
        QVERIFY_THROWS_EXCEPTION(Cancelled, layouter.place(kFork, progress));
    }

    void fromAfarProblemsKeepTheirMarksAndLabelsCanBeRead() {
        const Scene scene = sceneOf(foldingOf(residualBlocks(2).analysed()));
        const Picture picture = drawScene(scene, lookOf(scene, {}, {}, lightPalette()), scene.bounds, 0.1);
        std::size_t marks = 0, labels = 0;
        for (const auto& shape : picture.shapes) {
            if (const auto* label = std::get_if<TextShape>(&shape)) {
                QCOMPARE_GE(label->size * 0.1, 10.0);
                ++labels;
            }
            const auto* path = std::get_if<PathShape>(&shape);
            marks += path && path->fill == inkOf(Mark::Reduced, lightPalette()) ? 1 : 0;
        }
        QCOMPARE(marks, 2U);
        QCOMPARE_GE(labels, 2U);
    }

    void numbersColourOnALogarithmicScale() {
        Sketch sketch;
        sketch.chain("n", 5);
        const auto analysis = sketch.analysed();
        const std::vector<NodeId>& ops = analysis->graph.ops();
        const Palette& palette = lightPalette();
        const Colouring colouring =
            colourNodes(*analysis, ColourBy::Number,
                        {"Time", "µs", {{ops[0], 1}, {ops[1], 100}, {ops[2], 1e4}, {ops[3], NAN}}}, palette);
        QVERIFY(colouring.fills[indexOf(ops[0])] == palette.ramp[0]);
        QVERIFY(colouring.fills[indexOf(ops[1])] == mix(palette.ramp[0], palette.ramp[1], 0.5));
        QVERIFY(colouring.fills[indexOf(ops[3])] == palette.ramp[1]);
        QVERIFY(!colouring.fills[indexOf(ops[4])].visible());
        QCOMPARE(colouring.legend.front().text, "10000 µs");
    }

    void inksAndWordsStandOutInBothPalettes() {
        for (const Palette* palette : {&lightPalette(), &darkPalette()}) {
            QVERIFY(contrast(palette->lit, palette->canvas) >= 3);
            for (const Tone& tone : palette->statuses) {
                QVERIFY(std::min(contrast(tone.ink, tone.fill), contrast(tone.ink, palette->canvas)) >= 3);
                QVERIFY(contrast(palette->mutedText, tone.fill) >= 5);
            }
            for (const Colour fill : palette->categories) QVERIFY(contrast(palette->text, fill) >= 5);
            for (const Colour fill : palette->ramp) QVERIFY(contrast(palette->text, fill) >= 5);
        }
    }

    void longTextIsCutBetweenCharacters() {
        QCOMPARE(fitted("αβγδεζηθικ", 5 * 0.61, 1, Face::Mono), "αβ…ικ");
        QCOMPARE(fitted("abcdefghij", 5 * 0.61, 1, Face::Mono, Cut::End), "abcd…");
        QCOMPARE(fitted("a\nb\xFF", 100, 1, Face::Mono), "a\\nb\xEF\xBF\xBD");
    }
};

KERNELSCOPE_SUITE(SceneTest)
#include "scene_test.moc"
