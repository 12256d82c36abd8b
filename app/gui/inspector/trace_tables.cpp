#include "app/gui/inspector/trace_tables.h"

#include <algorithm>

#include "app/gui/widgets/labels.h"
#include "engine/analysis/explanation.h"
#include "engine/analysis/port_names.h"

namespace kernelscope {
namespace {

const Port* portOf(const Kernel& kernel, PortRef port) {
    return port.index < (port.side == Side::Input ? kernel.inputs : kernel.outputs).size() ? &kernel.at(port) : nullptr;
}

const Reason* refusalAt(const Stage& stage, std::size_t candidate) {
    const auto check = std::ranges::find(stage.checks, candidate, &Check::candidate);
    return check != stage.checks.end() && check->refusal ? &*check->refusal : nullptr;
}

}  // namespace

QString portsText(const std::vector<Port>& ports) {
    QStringList texts;
    for (const Port port : ports) texts << lineOf(toShortText(port));
    return texts.isEmpty() ? "()" : texts.join(", ");
}

QString detailsText(const Json& details) {
    QStringList texts;
    for (const JsonMember& detail : details.members()) {
        texts << lineOf(detail.key) + ": " + valueText(detail.value);
    }
    return texts.join(", ");
}

TraceTables::TraceTables(std::shared_ptr<const Analysis> analysis, NodeId op)
    : m_analysis(std::move(analysis)), m_op(op) {
    const bool scored =
        std::ranges::any_of(trace().candidates, [](const Candidate& one) { return one.credits.has_value(); });
    if (scored) m_positions = std::min(trace().scorePositions, m_analysis->policy->info().scorePositions.size());
    // The next best is the one that keeps up longest.
    for (std::size_t other = 0; scored && trace().verdict.selected && other < trace().candidates.size(); ++other) {
        if (other != trace().verdict.selected && trace().candidates[other].credits)
            m_deciding = std::max(m_deciding, trace().decidingPosition(other));
    }
}

QString TraceTables::scoresText() const {
    const auto isScored = [](const Candidate& one) { return one.credits.has_value(); };
    if (m_positions == 0 || std::ranges::count_if(trace().candidates, isScored) < 2) return {};
    QString rule = "Points are compared from the left, and the first column that differs decides (boxed).";
    if (!m_deciding) return rule;
    const ScorePosition& score = m_analysis->policy->info().scorePositions[*m_deciding];
    return rule + QString(" Here that is “%1”: %2").arg(toQString(score.name), toQString(score.help));
}

void TraceTables::addScoreColumns(std::vector<TableColumn>& columns) const {
    for (std::size_t position = 0; position < m_positions; ++position) {
        const ScorePosition& score = m_analysis->policy->info().scorePositions[position];
        columns.push_back({toQString(score.name), 4, 0, toQString(score.help)});
    }
}

std::vector<TableColumn> TraceTables::candidateColumns() const {
    std::vector<TableColumn> columns{{"#",
                                      trace().candidates.size() > 100  ? 6
                                      : trace().candidates.size() > 10 ? 5
                                                                       : 4,
                                      0, "The order in which the framework looks"},
                                     {"kernel", 20, 1, "Its inputs, then its outputs and its backend"}};
    addScoreColumns(columns);
    if (m_positions == 0) columns.push_back({"result", 22, 1});
    return columns;
}

TableCell TraceTables::candidateCell(std::size_t candidate, int column, const Stage* stage) const {
    const bool won = trace().verdict.selected == candidate;
    if (column == 0) {
        return {.text = QString::number(candidate),
                .tip = won ? "The chosen kernel" : "",
                .mark = won ? std::optional(markOf(trace().verdict.status)) : std::nullopt,
                .number = static_cast<double>(candidate),
                .mono = true,
                .bold = won};
    }
    const bool scored = trace().candidates[candidate].credits.has_value();
    const Reason* refusal = stage ? refusalAt(*stage, candidate) : nullptr;
    if (!refusal && !won && !scored) refusal = trace().refusalOf(candidate);
    if (column == 1) {
        TableCell cell = signatureCell(trace().candidates[candidate].kernel, refusal);
        cell.bold = won;
        return cell;
    }
    if (!refusal && scored && m_positions > 0) return scoreCell(candidate, column - kFirstScoreColumn);
    if (column > kFirstScoreColumn) return {};
    const std::string why = refusal ? describe(*refusal)
                            : won   ? "chosen"
                                    : whyNot(*m_analysis->policy, trace(), candidate);
    return {.text = lineOf(why), .bold = won && !refusal, .faded = !won, .wraps = true, .spans = true};
}

TableCell TraceTables::signatureCell(const Kernel& kernel, const Reason* refusal) const {
    TableCell cell{.mono = true};
    const auto addSide = [&](Side side, const std::vector<Port>& ports) {
        const auto atFault = [&](std::size_t index) {
            return refusal && refusal->at == PortRef{side, static_cast<std::uint32_t>(index)};
        };
        if (ports.empty()) cell.text += "()";
        // Equal ports in a row are written once, as `f32 NC1HWC0 ×5`.
        for (std::size_t first = 0, end = 0; first < ports.size(); first = end) {
            bool marked = false;
            for (; end < ports.size() && ports[end] == ports[first]; ++end) marked |= atFault(end);
            const QString run =
                portsText({ports[first]}) + (end - first > 1 ? QString(" ×%1").arg(end - first) : QString());
            if (first > 0) cell.text += ", ";
            if (marked) std::tie(cell.markedFrom, cell.markedSize) = std::pair(cell.text.size(), run.size());
            cell.text += run;
        }
    };
    addSide(Side::Input, kernel.inputs);
    cell.text += "\n→ ";
    addSide(Side::Output, kernel.outputs);
    cell.text += "  " + lineOf(kernel.backend.view());
    cell.tip = (cell.text + '\n' + detailsText(kernel.details)).trimmed();
    return cell;
}

TableCell TraceTables::scoreCell(std::size_t candidate, std::size_t position) const {
    const int points = trace().counts(candidate)->at(position);
    const bool won = trace().verdict.selected == candidate;
    const std::optional<std::size_t> deciding = won                        ? m_deciding
                                                : trace().verdict.selected ? trace().decidingPosition(candidate)
                                                                           : std::nullopt;
    QStringList lines{toQString(m_analysis->policy->info().scorePositions[position].help)};
    for (const PortRef port : earners(candidate, position)) {
        lines << QString("+%1  %2").arg(pointsOf(candidate, position, port)).arg(nameOfPort(port).simplified());
    }
    if (deciding == position)
        lines << (won ? "This column put it ahead of the next best." : "This column decided against it.");
    return {.text = QString::number(points),
            .tip = lines.join('\n'),
            .number = points,
            .mono = true,
            .bold = won,
            .faded = deciding && position > *deciding,
            .boxed = deciding == position};
}

std::vector<PortRef> TraceTables::earners(std::size_t candidate, std::size_t position) const {
    std::vector<PortRef> found;
    const auto& credits = trace().candidates[candidate].credits;
    if (!credits) return found;
    for (const Credit& credit : *credits) {
        if (credit.position == position && credit.points != 0 && std::ranges::find(found, credit.from) == found.end())
            found.push_back(credit.from);
    }
    return found;
}

int TraceTables::pointsOf(std::size_t candidate, std::size_t position, PortRef port) const {
    int points = 0;
    for (const Credit& credit : *trace().candidates[candidate].credits) {
        if (credit.position == position && credit.from == port) points += credit.points;
    }
    return points;
}

std::vector<PortRef> TraceTables::ports() const {
    std::vector<PortRef> all;
    all.reserve(trace().query.inputs.size() + trace().query.outputs.size());
    for (std::size_t index = 0; index < trace().query.inputs.size(); ++index) all.push_back(inputPort(index));
    for (std::size_t index = 0; index < trace().query.outputs.size(); ++index) all.push_back(outputPort(index));
    return all;
}

Value TraceTables::valueAt(PortRef port) const {
    const Node& node = m_analysis->graph[m_op];
    if (port.side == Side::Output) return port.index < node.outputs.size() ? Value{m_op, port.index} : Value{};
    return port.index < node.inputs.size() ? node.inputs[port.index] : Value{};
}

std::vector<Use> TraceTables::edgesAt(PortRef port) const {
    if (!valueAt(port).present()) return {};
    if (port.side == Side::Input) return {{m_op, port.index}};
    std::vector<Use> edges;
    for (const Use use : m_analysis->readers.of(m_op)) {
        if (kernelscope::valueAt(m_analysis->graph, use).output == port.index) edges.push_back(use);
    }
    return edges;
}

QString TraceTables::nameOfPort(PortRef port) const {
    const Value value = valueAt(port);
    QString name = toQString(toText(port));
    if (const std::string own = portNameOf(*m_analysis, m_op, port); !own.empty()) name += "\n(" + lineOf(own) + ")";
    if (port.side == Side::Output) return name;
    return name + (value.present() ? "\n← " + lineOf(shortName(m_analysis->graph[value.node].name)) : "\nabsent");
}

std::vector<TableColumn> TraceTables::portColumns(std::optional<std::size_t> candidate) const {
    std::vector<TableColumn> columns{{"port", 11, 1},
                                     {candidate ? "has, and takes" : "has", 17, 2,
                                      "How the value lay when the op was decided, then how the kernel wants it"}};
    if (candidate && trace().candidates[*candidate].credits) addScoreColumns(columns);
    return columns;
}

std::vector<ConversionStep> TraceTables::stepsBefore(std::size_t candidate, PortRef input) const {
    const Value value = valueAt(input);
    const Port* wanted = portOf(trace().candidates[candidate].kernel, input);
    if (input.side != Side::Input || !value.present() || !wanted) return {};
    if (trace().verdict.selected != candidate) {
        const QueryInput& given = trace().query.inputs[input.index];
        if (given.device.dtype == DType::Unknown || !trace().candidates[candidate].credits) return {};
        return m_analysis->policy->convert({given.type, given.origin, given.device, *wanted});
    }
    std::vector<ConversionStep> steps;
    for (const std::uint32_t index : m_analysis->conversionsTo({m_op, input.index}))
        steps.push_back(m_analysis->conversions[index].step);
    return steps;
}

TableCell TraceTables::portStateCell(std::optional<std::size_t> candidate, PortRef port) const {
    const TensorType& type = trace().query.typeAt(port);
    const bool isInput = port.side == Side::Input;
    if (isInput && !trace().query.inputs[port.index].present) return {};
    QString has = lineOf(shortNameOf(type.dtype));
    if (isInput) {
        const Port device = trace().query.inputs[port.index].device;
        has = device.dtype == DType::Unknown ? has + ", not placed" : portsText({device});
    }
    const QString declared =
        QString("The graph says %1 %2.").arg(lineOf(nameOf(type.dtype)), lineOf(toText(type.shape)));
    if (!candidate) return {.text = has + '\n' + lineOf(toText(type.shape)), .tip = declared, .mono = true};

    const Port* takes = portOf(trace().candidates[*candidate].kernel, port);
    const QString lead = has + "\n→ ", wanted = takes ? portsText({*takes}) : "no such port";
    TableCell cell{.text = lead + wanted, .mono = true};
    cell.tip = QString("%1\nHas %2; the kernel %3 %4.").arg(declared, has, isInput ? "takes" : "gives", wanted);
    QStringList needed;
    for (const ConversionStep& step : stepsBefore(*candidate, port)) {
        cell.tip += "\nNeeds " + lineOf(labelOf(step));
        if (step.kind != ConversionKind::Helper) needed << lineOf(step.op.view());
    }
    needed.removeDuplicates();
    if (!needed.isEmpty()) cell.text += "\nby " + needed.join(", ");
    if (const Reason* refusal = trace().refusalOf(*candidate); refusal && refusal->at == port) {
        cell.markedFrom = lead.size();
        cell.markedSize = wanted.size();
    }
    return cell;
}

TableCell TraceTables::portCell(std::optional<std::size_t> candidate, PortRef port, int column) const {
    if (column == 0) {
        const Value value = valueAt(port);
        return {.text = nameOfPort(port), .tip = lineOf(m_analysis->graph.referenceTo(value))};
    }
    if (column == 1) return portStateCell(candidate, port);
    const int points = pointsOf(*candidate, column - kFirstScoreColumn, port);
    return {.text = points == 0 ? "·" : QString::asprintf("%+d", points),
            .number = points,
            .mono = true,
            .faded = points == 0};
}

}  // namespace kernelscope
