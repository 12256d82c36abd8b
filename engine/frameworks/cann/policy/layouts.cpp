#include "engine/frameworks/cann/policy/layouts.h"

#include "engine/frameworks/cann/formats.h"
#include "engine/frameworks/cann/policy/narrowing.h"

namespace kernelscope::cann {
namespace {

constexpr std::string_view kMatcher = "ge: op_format_matcher.cc";
constexpr Rule kStage{"cann.stage.format", "formats", kMatcher};
constexpr Rule kNotTiled{"cann.not-tiled", "it has {has} at {port}, and a heavy op prefers a tiled format", kMatcher};
constexpr Rule kOtherAxes{"cann.other-axes",
                          "it has {has} at {port}, a format for another number of axes than {origin}", kMatcher};
constexpr Rule kNotOrigin{"cann.not-origin-format", "it has {has} at {port}, and the tensor's own format is {origin}",
                          kMatcher};

bool canHold(const Subject& subject, PortRef port, Symbol format) {
    const Symbol origin = subject.originAt(port);
    const std::size_t rank = subject.query().typeAt(port).shape.rank();
    if (format == kNc1hwc0) return origin != kNd && origin != kHwcn;
    if (format == kNdc1hwc0) return origin != kNd;
    if (format == kFractalZ) return origin != kNhwc && (origin != kNd || rank <= 2);
    return format != kFractalNz || rank >= 2;
}

int pointsFor(Symbol listed, Symbol offered, Symbol origin) {
    if (listed == offered) return 2000;
    if (listed == kNc1hwc0 || listed == kFractalZ || listed == kFractalZ3d || listed == kC1hwncoc0 ||
        listed == kFractalNz)
        return 200;
    return listed == origin || listed == kNd ? 100 : 1;
}

}  // namespace

CandidateList narrowByFormat(const Subject& subject, const OpTable& table, CandidateList among, Trace& trace) {
    Narrowing rows(kStage, table.rows, std::move(among));
    const auto refusal = [&subject](const Rule& rule, PortRef port) {
        return [&subject, &rule, port](const Kernel& row) {
            return Reason{&rule, port, {{"has", row.at(port).format}, {"origin", subject.originAt(port)}}};
        };
    };
    const auto preferTiled = [&](PortRef port) {
        rows.prefer(rows.where(port, [](Port listed) { return !isPlain(listed.format); }), refusal(kNotTiled, port));
    };
    const bool multiplies = isMatMul(subject.op());
    for (std::size_t index = 0; table.isHeavy && multiplies && index < subject.query().inputs.size(); ++index) {
        if (subject.query().inputs[index].present) preferTiled(inputPort(index));
    }
    const bool hasChoice = rows.left().size() > 1;
    for (const PortRef port : subject.ports()) {
        const int axes = axesOf(subject.originAt(port));
        const auto suits = [axes](Port listed) { return axesOf(listed.format) == 0 || axesOf(listed.format) == axes; };
        if (hasChoice && axes != 0) rows.keep(rows.where(port, suits), refusal(kOtherAxes, port));
    }
    for (const PortRef port : subject.ports()) {
        const Symbol origin = subject.originAt(port);
        if (table.isHeavy && !multiplies) preferTiled(port);
        const auto isOwn = [origin](Port listed) { return listed.format == origin || listed.format == kNd; };
        if (!rows.prefer(rows.where(port, isOwn), refusal(kNotOrigin, port)) && origin == kNd)
            rows.keep(rows.where(port, [](Port listed) { return listed.format != kNc1hwc0; }),
                      refusal(kNotOrigin, port));
    }
    return std::move(rows).finish(trace);
}

Kernel resolved(const Subject& subject, Kernel row) {
    for (const PortRef port : subject.ports()) {
        if (row.at(port).format == kNd || subject.isScalar(port)) portOf(row, port).format = subject.originAt(port);
    }
    return row;
}

std::optional<std::size_t> rowForOffer(const Subject& subject, const std::vector<Kernel>& rows, const Kernel& present,
                                       PortRef offered, Symbol format) {
    const std::vector<PortRef>& ports = subject.ports();
    const auto isInt64 = [&present](PortRef port) { return present.at(port).dtype == DType::Int64; };
    if (subject.op() == "Cast" && std::ranges::any_of(ports, isInt64)) return std::nullopt;
    std::optional<std::size_t> best;
    int most = 0;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const Kernel& row = rows[index];
        const auto fits = [&](PortRef port) {
            return row.at(port).dtype == present.at(port).dtype && canHold(subject, port, row.at(port).format);
        };
        if (row.at(offered).format != format || !std::ranges::all_of(ports, fits)) continue;
        int points = 0;
        for (const PortRef port : ports) points += pointsFor(row.at(port).format, format, subject.originAt(port));
        if (points > most) std::tie(best, most) = std::pair(index, points);
    }
    return best;
}

}  // namespace kernelscope::cann
