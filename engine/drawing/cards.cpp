#include "engine/drawing/cards.h"

#include <algorithm>
#include <cmath>

#include "engine/analysis/explanation.h"
#include "engine/analysis/port_names.h"
#include "engine/base/text.h"
#include "engine/drawing/picture.h"
#include "engine/selection/execution.h"
#include "engine/session/verdicts.h"

namespace kernelscope {
namespace {

constexpr double kCardWidth = 192, kTextRoom = kCardWidth - kCardInset - 8;
constexpr double kChipHeight = 15, kChipRow = 20, kChipGap = 3, kChipPadding = 6;
constexpr std::size_t kMostChips = 4;
constexpr std::int64_t kMostChipValues = 4;
constexpr double kPillHeight = 16, kPillPadding = 14;
constexpr std::size_t kMostPills = 2;

double widthFor(double text, double least, double most) { return std::clamp(std::ceil(text / 8) * 8, least, most); }

std::string dimsText(const Shape& shape) {
    std::string text;
    for (const Dim dim : shape.dims) {
        if (!text.empty()) text += "×";
        text += isKnown(dim) ? std::to_string(dim) : std::string(nameOfDim(dim).empty() ? "?" : nameOfDim(dim));
    }
    return text;
}

/// `weight` of `layer1/conv1.weight`.
std::string_view lastWord(std::string_view name) {
    const std::size_t start = name.find_last_of("/.:") + 1;
    return name.find_first_not_of("0123456789", start) == std::string_view::npos ? shortName(name) : name.substr(start);
}

std::string_view withoutScope(std::string_view name, std::string_view scope) {
    const std::size_t start = name.find_first_not_of('/', name.starts_with(scope) ? scope.size() : 0);
    return start == std::string_view::npos ? name : name.substr(start);
}

void addChips(const Hierarchy& hierarchy, NodeId op, Card& card) {
    const Analysis& analysis = *hierarchy.analysis;
    const std::vector<Value>& inputs = analysis.graph[op].inputs;
    for (std::uint32_t index = 0; index < inputs.size(); ++index) {
        if (inputs[index].present() && hierarchy.isChip(inputs[index].node)) {
            card.chips.push_back({.source = inputs[index].node, .use = {op, index}});
        }
    }
    if (card.chips.empty()) return;
    card.rect.height += kChipRow;
    const std::size_t count = card.chips.size();
    card.chips.resize(std::min(count, kMostChips));
    double room = kTextRoom + 2 - kChipGap * (card.chips.size() - 1);
    std::vector<Chip*> shortestFirst;
    for (Chip& chip : card.chips) {
        const Node& source = analysis.graph[chip.source];
        chip.conversions = analysis.conversionsTo(chip.use);
        chip.text = source.kind == NodeKind::Weight || !lastWord(source.name).starts_with("Constant")
                        ? lastWord(source.name)
                        : "const";
        if (count == 1) chip.text = trimmed(chip.text + ' ' + dimsText(analysis.graph.typeOf({chip.source}).shape));
        if (const std::string values = valuesTextOf(source, kMostChipValues); !values.empty()) {
            // An exporter's name for a constant says nothing.
            chip.text = count > 1 || chip.text.starts_with("const")
                            ? values
                            : fmt::format("{} = {}", lastWord(source.name), values);
        }
        if (count > kMostChips && &chip == &card.chips.back()) chip.text = fmt::format("+{}", count - kMostChips + 1);
        shortestFirst.push_back(&chip);
    }
    std::stable_sort(shortestFirst.begin(), shortestFirst.end(),
                     [](const Chip* a, const Chip* b) { return a->text.size() < b->text.size(); });
    for (std::size_t index = 0; index < shortestFirst.size(); ++index) {
        Chip& chip = *shortestFirst[index];
        const double share = room / static_cast<double>(shortestFirst.size() - index);
        chip.text =
            fitted(chip.text, share - kChipPadding, kSmallSize, Face::Plain, count > 2 ? Cut::End : Cut::Middle);
        chip.rect.width = std::min(share, textWidth(chip.text, kSmallSize, Face::Plain) + kChipPadding + 2);
        room -= chip.rect.width;
    }
    double x = kCardInset - 1;
    for (Chip& chip : card.chips) {
        chip.rect = {x, kCardHeight - 1, chip.rect.width, kChipHeight};
        x = chip.rect.right() + kChipGap;
    }
}

/// `f32→f16 NC1HWC0`, or what an op without a kernel was asked for.
std::string detailOf(const Analysis& analysis, NodeId op, Status status) {
    const Node& node = analysis.graph[op];
    const Kernel* kernel = analysis.trace(op).selectedKernel();
    if (status == Status::Unmapped || status == Status::Unknown) return std::string(nameOf(status));
    if (analysis.isRefused(op)) return "refused";
    if (status == Status::Unmatched) {
        const Value first = node.inputs.empty() ? Value{op} : node.inputs.front();
        return fmt::format("{} no kernel", shortNameOf(analysis.graph.typeOf(first).dtype));
    }
    if (node.outputs.empty()) return "";
    if (analysis.rewrites.isWhole && Execution(analysis).rewriteOf(op)) {
        const Session& session = *analysis.session;
        if (!kernel) return "does not run";
        return fmt::format("in {}", session.graph[sessions::chiefLaunchOf(session, op)].op);
    }
    const Port port = analysis.state({op});
    if (status == Status::Exact) return toShortText(port);
    DType before = node.outputs.front().dtype;
    DType after = port.dtype;
    // A comparison's result keeps its dtype, whatever became of its inputs.
    const std::size_t inputs = kernel ? std::min(node.inputs.size(), kernel->inputs.size()) : 0;
    for (std::size_t index = 0; index < inputs && before == after; ++index) {
        if (!node.inputs[index].present()) continue;
        before = analysis.graph.typeOf(node.inputs[index]).dtype;
        after = kernel->inputs[index].dtype;
    }
    if (before == after || before == DType::Unknown) return toShortText(port);
    return fmt::format("{}→{}", shortNameOf(before), toShortText({after, port.format}));
}

Card opCard(const Hierarchy& hierarchy, std::uint32_t unit) {
    const Analysis& analysis = *hierarchy.analysis;
    const NodeId op = hierarchy.units[unit].node;
    const Node& node = analysis.graph[op];
    const Trace& trace = analysis.trace(op);
    Card card{.rect = {0, 0, kCardWidth, kCardHeight},
              .unit = unit,
              .status = analysis.statusOf(op),
              .fellBack = trace.verdict.fellBack,
              .assumed = analysis.decision(op).assumed(),
              .differs = !analysis.agreesWithRecord(op).value_or(true),
              .warned = !trace.warnings.empty()};
    if (const Kernel* kernel = trace.selectedKernel()) {
        card.badge = fitted(badgeOf(kernel->backend), 56, kSmallSize, Face::Plain);
    } else if (node.folded) {
        card.badge = "folded";
    } else if (analysis.rewrites.isWhole) {
        card.badge = sessions::fateWord(*analysis.session, analysis.graph, op);
    }
    const double badge = textWidth(card.badge, kSmallSize, Face::Plain) + (card.fellBack ? 22 : 4);
    const int flags = (card.assumed ? 1 : 0) + (card.differs ? 1 : 0) + (card.warned ? 1 : 0);
    card.title = fitted(node.op.view(), kTextRoom - 15 - badge, kTitleSize, Face::Bold);
    card.name = fitted(withoutScope(node.name, hierarchy.groups[hierarchy.units[unit].group].scope),
                       kTextRoom - 13 * flags, kTextSize, Face::Plain);
    card.detail = fitted(detailOf(analysis, op, card.status), kTextRoom, kTextSize, Face::Mono);
    addChips(hierarchy, op, card);
    return card;
}

std::string_view memberName(const Hierarchy& hierarchy, const Group& part, bool last) {
    Member member = last ? part.members.back() : part.members.front();
    while (member.group != kNoIndex && hierarchy.groups[member.group].part != 0) {
        const std::vector<Member>& inner = hierarchy.groups[member.group].members;
        member = last ? inner.back() : inner.front();
    }
    return shortName(member.group != kNoIndex ? hierarchy.groups[member.group].scope
                                              : hierarchy.analysis->graph[hierarchy.units[member.unit].node].name);
}

std::string pillText(const Analysis& analysis, std::uint32_t conversion, bool brief) {
    const ConversionStep& step = analysis.conversions[conversion].step;
    if (brief)
        return step.kind == ConversionKind::Cast ? fmt::format("→{}", shortNameOf(step.to.dtype)) : step.op.str();
    std::string text = labelOf(step);
    if (const std::size_t at = text.find(kDefaultFormat.view()); at != std::string::npos) {
        text.replace(at, kDefaultFormat.view().size(), "Default");
    }
    return isRoundTrip(analysis, conversion) ? text + ", round trip" : text;
}

/// The pills of one wire, one above the other.
struct PillStack {
    Wire* wire = nullptr;
    std::vector<Pill> pills;
    std::size_t omitted = 0;
    double width = 0;

    double x() const { return wire->label.x; }
    void word(const Analysis& analysis, bool brief) {
        width = 0;
        for (Pill& pill : pills) {
            pill.text = fitted(pillText(analysis, pill.conversion, brief), kCardWidth, kSmallSize, Face::Plain);
            if (omitted > 0 && &pill == &pills.back()) pill.text += fmt::format(" +{}", omitted);
            pill.rect.width = textWidth(pill.text, kSmallSize, Face::Plain) + kPillPadding;
            width = std::max(width, pill.rect.width);
        }
    }
};

std::vector<PillStack> pillStacks(Scene& scene) {
    const Analysis& analysis = scene.analysis();
    std::vector<PillStack> stacks;
    for (std::uint32_t index = 0; index < scene.wires.size(); ++index) {
        Wire& wire = scene.wires[index];
        const UnitEdge& edge = scene.hierarchy->edges[wire.edges.front()];
        if (wire.edges.size() > 1) continue;
        std::vector<std::uint32_t> steps = analysis.conversionsTo(edge.use);
        for (const std::uint32_t step : steps) {
            wire.convertedBytes = wire.convertedBytes.value_or(0) + analysis.conversions[step].bytes.value_or(0);
        }
        if (steps.empty() || !wire.arrives || scene.cards[scene.cardOf(edge.to)].kind == CardKind::Fold) continue;
        const std::size_t all = steps.size();
        if (all > kMostPills) {
            std::stable_partition(steps.begin(), steps.end(), [&](std::uint32_t step) {
                return analysis.conversions[step].step.kind != ConversionKind::Helper;
            });
            steps.resize(kMostPills);
            std::sort(steps.begin(), steps.end());
        }
        PillStack& stack = stacks.emplace_back(PillStack{.wire = &wire, .omitted = all - steps.size()});
        for (const std::uint32_t step : steps)
            stack.pills.push_back({.conversion = step, .wire = index, .use = edge.use});
        stack.word(analysis, false);
    }
    return stacks;
}

std::string outputTitle(const Graph& graph, const Unit& unit) {
    return graph[unit.node].valueNames.empty() ? fmt::format("output {}", unit.graphOutput)
                                               : graph.nameInModel(graph.outputs[unit.graphOutput]);
}

}  // namespace

Card unitCard(const Hierarchy& hierarchy, std::uint32_t index) {
    const Analysis& analysis = *hierarchy.analysis;
    const Unit& unit = hierarchy.units[index];
    if (!unit.isOutput() && !analysis.graph[unit.node].isSource()) return opCard(hierarchy, index);
    const Value value = unit.isOutput() ? analysis.graph.outputs[unit.graphOutput] : Value{unit.node};
    const TensorType& type = analysis.graph.typeOf(value);
    Card card{.kind = unit.isOutput() ? CardKind::Output : CardKind::Source, .unit = index};
    card.title = fitted(unit.isOutput() ? outputTitle(analysis.graph, unit) : analysis.graph[unit.node].name,
                        kCardWidth - 32, kTextSize, Face::Bold);
    card.detail = fitted(trimmed(fmt::format("{} {}", shortNameOf(type.dtype), dimsText(type.shape))), kCardWidth - 32,
                         kSmallSize, Face::Mono);
    card.rect = {0, 0, kCardWidth, 36};
    return card;
}

Card foldCard(const Hierarchy& hierarchy, std::uint32_t index) {
    const Group& group = hierarchy.groups[index];
    Card card{.kind = CardKind::Fold,
              .rect = {0, 0, kCardWidth, kCardHeight + (group.part != 0 ? 16 : 0)},
              .unit = group.begin,
              .group = index,
              .badge = counted(group.tally.ops(), "op"),
              .status = group.tally.worst(),
              .fellBack = group.tally.fellBack > 0,
              .differs = group.tally.differs > 0};
    card.title = fitted(hierarchy.labelOf(index), kTextRoom - 19 - textWidth(card.badge, kSmallSize, Face::Plain),
                        kTitleSize, Face::Bold);
    if (group.part != 0) {
        const auto end = [&](bool last) {
            return fitted(memberName(hierarchy, group, last), kTextRoom / 2 - 7, kTextSize, Face::Plain);
        };
        card.name = fmt::format("{} – {}", end(false), end(true));
    }
    return card;
}

Card stubCard(const Hierarchy& hierarchy, CardKind kind, std::vector<std::uint32_t> edges) {
    const UnitEdge& edge = hierarchy.edges[edges.front()];
    const bool in = kind == CardKind::StubIn;
    const Unit& other = hierarchy.units[in ? edge.from : edge.to];
    const Group& home = hierarchy.groups[hierarchy.units[in ? edge.to : edge.from].group];
    std::string name(withoutScope(hierarchy.analysis->graph[other.node].name, home.scope));
    if (other.isOutput()) name = outputTitle(hierarchy.analysis->graph, other);
    if (edges.size() > 1) name = counted(edges.size(), in ? "more input" : "reader");
    Card card{.kind = kind, .unit = in ? edge.to : edge.from, .edges = std::move(edges)};
    card.title = fitted(fmt::format("{} {}", in ? "from" : "to", name), 144, kSmallSize, Face::Plain);
    card.rect = {0, 0, widthFor(textWidth(card.title, kSmallSize, Face::Plain) + 16, 48, 160), 20};
    return card;
}

void addPills(Scene& scene) {
    std::vector<PillStack> stacks = pillStacks(scene);
    std::stable_sort(stacks.begin(), stacks.end(), [](const PillStack& a, const PillStack& b) {
        return std::pair(a.wire->label.y, a.x()) < std::pair(b.wire->label.y, b.x());
    });
    const auto overlap = [&stacks](std::size_t right) {
        const PillStack& left = stacks[right - 1];
        if (left.wire->label.y != stacks[right].wire->label.y) return 0.0;
        return left.x() + (left.width + stacks[right].width) / 2 + kChipGap - stacks[right].x();
    };
    for (std::size_t index = 1; index < stacks.size(); ++index) {
        if (overlap(index) <= 0) continue;
        stacks[index - 1].word(scene.analysis(), true);
        stacks[index].word(scene.analysis(), true);
    }
    for (std::size_t index = 1; index < stacks.size(); ++index)
        stacks[index].wire->label.x += std::max(overlap(index), 0.0);
    for (PillStack& stack : stacks) {
        Rect& label = stack.wire->label;
        label = Rect::around(label.corner(), stack.width, (kPillHeight + 2) * stack.pills.size());
        double y = label.y + 1;
        for (Pill& pill : stack.pills) {
            pill.rect = {label.centre().x - pill.rect.width / 2, y, pill.rect.width, kPillHeight};
            y += kPillHeight + 2;
            scene.pills.push_back(std::move(pill));
        }
        scene.bounds = scene.bounds.united(label);
    }
}

std::string valueLabel(const Analysis& analysis, Value value, bool withShape) {
    const TensorType& type = analysis.graph.typeOf(value);
    Port port = analysis.state(value);
    if (port.dtype == DType::Unknown) port.dtype = type.dtype;
    return std::string(trimmed(toShortText(port) + ' ' + (withShape ? dimsText(type.shape) : "")));
}

std::string briefValueLabel(const Analysis& analysis, Value value) {
    const TensorType& type = analysis.graph.typeOf(value);
    const DType dtype = analysis.state(value).dtype;
    return std::string(
        trimmed(fmt::format("{} {}", shortNameOf(dtype == DType::Unknown ? type.dtype : dtype), dimsText(type.shape))));
}

std::string_view badgeOf(Symbol backend) {
    constexpr std::string_view kSuffix = "ExecutionProvider";
    const std::string_view name = backend.view();
    return name.ends_with(kSuffix) ? name.substr(0, name.size() - kSuffix.size()) : name;
}

}  // namespace kernelscope
