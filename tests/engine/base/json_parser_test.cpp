#include "engine/base/json_parser.h"

#include <fmt/format.h>

#include <QTest>
#include <algorithm>
#include <random>

#include "engine/base/diagnostic.h"
#include "engine/base/strict_json.h"
#include "tests/support/suites.h"

using namespace kernelscope;

namespace {

constexpr std::string_view kEveryKind =
    " { \"list\": [ {\"a\\\"\\u00e9\" : [ ] , \"b\":{ } } , 1 ,-2.5e3, \"x\\\\y\\n\" ,\"é]\"],\n"
    "\"words\" : [true , false,null ], \"deep\": {\"list\": [[-0, 9223372036854775807, 1E2], \"\"]} } ";

/// Every value with the bytes that spell it.
std::string withPlaces(const Json& json) {
    std::string text = fmt::format("({}-{} {}", json.begin, json.end, json.dump());
    for (const Json& item : json.items()) text += withPlaces(item);
    for (const JsonMember& member : json.members())
        text += fmt::format(" {}{}", member.keyBegin, withPlaces(member.value));
    return text + ')';
}

std::string longList(std::string_view end) {
    std::string text = "{\"list\": [";
    for (int number = 0; number < 1000; ++number) text += fmt::format("{}, ", number);
    return text += end;
}

}  // namespace

// A short text never takes the quick way, so `parseJson` is the oracle here.
class JsonParserTest : public QObject {
    Q_OBJECT
private slots:
    void theQuickWayGivesTheSameValuesAndPlaces() {
        QCOMPARE(withPlaces(parseStrictJson(kEveryKind, {}).value()), withPlaces(parseJson(kEveryKind, "file")));
    }

    void theQuickWayAcceptsNothingThatTheOtherRefuses() {
        constexpr std::string_view kLetters = "{}[],:\"\\ 0-.etnx/\n";
        std::mt19937 random(1);
        int accepted = 0;
        for (int turn = 0; turn < 20'000; ++turn) {
            std::string text(kEveryKind);
            for (int change = 0; change <= turn % 2; ++change)
                text.replace(random() % text.size(), random() % 2, random() % 2, kLetters[random() % kLetters.size()]);
            const std::optional<Json> quick = parseStrictJson(text, {});
            if (!quick) continue;
            ++accepted;
            QCOMPARE(withPlaces(*quick), withPlaces(parseJson(text, "file")));
        }
        QVERIFY(accepted > 1000);
    }

    void theSinkSeesEachElementOnceThoughALateCommentEndsTheQuickWay() {
        std::vector<std::int64_t> seen;
        const Json json = parseJson(longList("/* last */ 1000,]}"), "file", [&](std::string_view, const Json& element) {
            seen.push_back(*element.asInt());
            return seen.back() % 500 != 0;
        });
        QCOMPARE(seen.size(), 1001U);
        QVERIFY(std::ranges::is_sorted(seen));
        QCOMPARE(json.dump(), R"({"list": [0, 500, 1000]})");
    }

    void aLateFaultStillNamesItsPlace() {
        try {
            parseJson(longList("\n  oops]}"), "file");
            QFAIL("it was read");
        } catch (const Error& error) {
            QCOMPARE(error.diagnostic().line, 2);
            QCOMPARE(error.diagnostic().place, "list[1000]");
        }
    }
};

KERNELSCOPE_SUITE(JsonParserTest)
#include "json_parser_test.moc"
