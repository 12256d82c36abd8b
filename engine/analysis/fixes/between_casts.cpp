#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>

#include "engine/analysis/fixes/proposal.h"
#include "engine/base/text.h"
#include "engine/editing/casts.h"
#include "engine/editing/written_inputs.h"
#include "engine/graph/narrowing.h"
#include "engine/ops/dialect.h"
#include "engine/ops/inference.h"

namespace kernelscope::fixes {
namespace {

using DTypes = std::vector<DType>;

/// The dtypes that an op would run in: its inputs', then its outputs'.
struct Signature {
    DTypes inputs, outputs;
    friend auto operator<=>(const Signature&, const Signature&) = default;
};

/// Tries things on a graph of one op, which costs far less than selecting the whole graph.
class Bench {
public:
    Bench(const Analysis& analysis, const Graph& typed, bool leavesFallback, Progress& progress)
        : m_analysis(analysis), m_typed(typed), m_leavesFallback(leavesFallback), m_progress(progress) {}

    std::optional<edit::RunBetweenCasts> mend(NodeId op) {
        const Node& node = m_typed[op];
        Signature own;
        for (const Value input : node.inputs) own.inputs.push_back(m_typed.typeOf(input).dtype);
        for (const TensorType& output : node.outputs) own.outputs.push_back(output.dtype);

        const PortTies ties = tiesOf(node, languageOf(m_analysis));
        for (const Signature& signature : signaturesFor(op, own, ties)) {
            if (m_leavesFallback && lossBetween(own, signature) == Loss::Truncation) break;
            if (!std::ranges::equal(own.inputs, signature.inputs, std::not_fn(castRuinsValues))) continue;
            if (overflowsAConstant(op, signature.inputs) || breaksTies(ties, own, signature)) continue;
            const Graph alone = inDTypes(op, signature);
            if (!runs(alone) || !isConsistent(alone)) continue;
            edit::RunBetweenCasts run{op};
            bool castable = true;
            const auto route = [&](DType from, DType to) {
                const auto found = routeBetween(from, to);
                castable = castable && found;
                return found.value_or(DTypes());
            };
            for (std::size_t index = 0; index < own.inputs.size(); ++index)
                run.inputs.push_back(route(own.inputs[index], signature.inputs[index]));
            for (std::size_t index = 0; index < own.outputs.size(); ++index) {
                // The edit lists an output's dtypes from the graph's side, too.
                DTypes back = route(signature.outputs[index], own.outputs[index]);
                if (!back.empty()) {
                    std::reverse(back.begin(), back.end() - 1);
                    back.back() = signature.outputs[index];
                }
                run.outputs.push_back(std::move(back));
            }
            if (castable) return run;
        }
        return std::nullopt;
    }

private:
    bool overflowsAConstant(NodeId op, const DTypes& inputs) const {
        const auto holds = [this](Value input, DType dtype) { return !overflowsIn(m_typed, input, dtype); };
        return !std::ranges::equal(m_typed[op].inputs, inputs, holds);
    }
    /// Under another framework's policy, a kernel may take what the model's own op does not.
    bool breaksTies(const PortTies& ties, const Signature& own, const Signature& signature) const {
        if (!ties.areKnown || dialectOf(m_analysis) == m_analysis.policy->info().dialect) return false;
        std::map<Symbol, DType> bound;
        for (std::size_t index = 0; index < own.inputs.size(); ++index) {
            const DType was = own.inputs[index], now = signature.inputs[index];
            if (was == DType::Unknown) continue;
            const bool isOperand = !ties.inputs[index].empty() && was != DType::Bool;
            if (isOperand ? bound.try_emplace(ties.inputs[index], now).first->second != now : was != now) return true;
        }
        return false;
    }

    static Loss lossBetween(const Signature& own, const Signature& other) {
        Loss worst = Loss::None;
        for (std::size_t index = 0; index < own.inputs.size(); ++index)
            worst = std::max(worst, lossOf(own.inputs[index], other.inputs[index]));
        for (std::size_t index = 0; index < own.outputs.size(); ++index)
            worst = std::max(worst, lossOf(own.outputs[index], other.outputs[index]));
        return worst;
    }

    /// At the ports of one type variable, or at all. Ports that are tied but differ then become alike.
    static Signature swapped(Signature signature, const PortTies& ties, std::optional<Symbol> variable,
                             DTypeChange change) {
        const auto replace = [&](DTypes& dtypes, const std::vector<Symbol>& variables) {
            for (std::size_t index = 0; index < dtypes.size(); ++index) {
                if (dtypes[index] == change.from && variable.value_or(variables[index]) == variables[index])
                    dtypes[index] = change.to;
            }
        };
        replace(signature.inputs, ties.inputs);
        replace(signature.outputs, ties.outputs);
        return signature;
    }

    /// Mildest first. Where the op computes alike in floats, float64 holds more of a wide integer than a narrow one
    /// does.
    DTypes orderFor(NodeId op, DType dtype) const {
        DTypes order = substitutesFor(dtype);
        const Dialect& dialect = dialectNamed(dialectOf(m_analysis));
        // A float64 that flows on would meet float32 weights, and devices that lack it.
        if (isInteger(dtype) && dialect.letsDTypesFlow())
            std::ranges::stable_partition(order, [](DType to) { return to != DType::Float64; });
        if (!isInteger(dtype) || !dialect.computesAlikeInFloats(m_typed[op].op)) return order;
        std::ranges::stable_partition(
            order, [dtype](DType to) { return lossOf(dtype, to) == Loss::None || to == DType::Float64; });
        return order;
    }

    // Each candidate's dtypes, and each dtype replaced; the mildest and smallest change first.
    std::vector<Signature> signaturesFor(NodeId op, const Signature& own, const PortTies& ties) const {
        const Node& analysed = m_analysis.graph[op];
        std::set<Signature> found;
        for (const Candidate& candidate : m_analysis.trace(op).candidates) {
            const Kernel& kernel = candidate.kernel;
            if (kernel.inputs.size() < analysed.inputs.size() || kernel.outputs.size() != own.outputs.size()) continue;
            Signature whole = own, least = own;  // `least` leaves to the framework what it converts by itself
            for (const PortRef port : kernel.ports()) {
                const bool isInput = port.side == Side::Input;
                if (isInput && port.index >= analysed.inputs.size()) continue;
                const auto side = isInput ? &Signature::inputs : &Signature::outputs;
                const std::size_t index =
                    isInput ? writtenUse(m_typed, m_analysis.graph, {op, port.index}).index : port.index;
                if (index >= (own.*side).size() || (own.*side)[index] == DType::Unknown) continue;
                const DType has = (own.*side)[index],
                            wants = kernel.at(port).dtype == DType::Float ? DType::Float32 : kernel.at(port).dtype;
                (whole.*side)[index] = wants;
                if (!isFloat(has) || !isFloat(wants) || bitsOf(has) > bitsOf(DType::Float32))
                    (least.*side)[index] = wants;
            }
            found.insert({whole, least});
        }
        std::set<DType> dtypes(own.inputs.begin(), own.inputs.end());
        dtypes.insert(own.outputs.begin(), own.outputs.end());
        std::set<Symbol> variables(ties.inputs.begin(), ties.inputs.end());
        variables.insert(ties.outputs.begin(), ties.outputs.end());
        for (const DType from : dtypes) {
            for (const DType to : substitutesFor(from)) {
                for (const Symbol variable : variables) found.insert(swapped(own, ties, variable, {from, to}));
                found.insert(swapped(own, ties, std::nullopt, {from, to}));
            }
        }
        // The port at fault may hold indices, which no kernel's dtypes tell.
        if (const auto& at = m_analysis.trace(op).verdict.why.at;
            at && at->side == Side::Input && analysed.inputs == m_typed[op].inputs && at->index < own.inputs.size() &&
            isFloat(own.inputs[at->index])) {
            Signature indexed = own;
            indexed.inputs[at->index] = DType::Int64;
            found.insert(indexed);
        }
        found.erase(own);

        std::map<DType, DTypes> orders;
        for (const DType dtype : dtypes) orders[dtype] = orderFor(op, dtype);
        const auto rankOf = [&](const Signature& signature) {
            std::size_t casts = 0, distance = 0;
            for (const auto side : {&Signature::inputs, &Signature::outputs}) {
                for (std::size_t index = 0; index < (own.*side).size(); ++index) {
                    if ((own.*side)[index] == (signature.*side)[index]) continue;
                    const DTypes& order = orders.at((own.*side)[index]);
                    distance = std::max<std::size_t>(
                        distance, std::ranges::find(order, (signature.*side)[index]) - order.begin());
                    ++casts;
                }
            }
            return std::tuple(lossBetween(own, signature) == Loss::Truncation, distance, casts, signature);
        };
        std::set<decltype(rankOf(own))> ranked;
        for (const Signature& signature : found) ranked.insert(rankOf(signature));
        std::vector<Signature> signatures;
        for (const auto& entry : ranked) signatures.push_back(std::get<Signature>(entry));
        return signatures;
    }

    Graph inDTypes(NodeId op, const Signature& signature) const {
        Graph graph;
        Node node = m_typed[op];
        for (std::size_t index = 0; index < node.inputs.size(); ++index) {
            Value& input = node.inputs[index];
            if (!input.present()) continue;
            const bool unchanged =
                m_typed[input.node].isSource() && m_typed.typeOf(input).dtype == signature.inputs[index];
            Node source = unchanged ? m_typed[input.node]
                                    : Node{.kind = NodeKind::Input,
                                           .outputs = {{signature.inputs[index], m_typed.typeOf(input).shape}}};
            source.subgraph = 0;
            input = {graph.add(std::move(source))};
        }
        for (std::size_t index = 0; index < node.outputs.size(); ++index)
            node.outputs[index].dtype = signature.outputs[index];
        if (!node.outputs.empty() && node.outputs[0].dtype != m_typed.typeOf({op}).dtype)
            restateOutput(node, dialectOf(m_analysis));
        node.outputsDeclared = true;
        node.subgraph = 0;
        node.recorded.reset();
        graph.add(std::move(node));
        return graph;
    }

    // The op must really give those output dtypes for those inputs.
    bool isConsistent(const Graph& graph) const {
        const Node& node = graph[graph.ops().front()];
        if (m_analysis.document->kernels.contains(node.op)) return true;
        const InferredOutputs inferred =
            inferOutputs(graph, node, {dialectOf(m_analysis), m_analysis.options["opsets"]});
        for (std::size_t index = 0; index < node.outputs.size(); ++index) {
            if (inferred.types[index].dtype != DType::Unknown &&
                inferred.types[index].dtype != node.outputs[index].dtype)
                return false;
        }
        return true;
    }

    bool runs(Graph graph) const {
        const Document& whole = *m_analysis.document;
        const Symbol op = graph[graph.ops().front()].op;
        Document document{.graph = std::move(graph), .target = whole.target, .dialect = whole.dialect};
        if (whole.dialect.empty() && whole.kernels.contains(op)) {
            document.kernels[op] = whole.kernels.at(op);
        } else {
            document.kernels = whole.kernels;
        }
        const auto result = analyseWith(std::make_shared<const Document>(std::move(document)), *m_analysis.policy,
                                        m_analysis.registry, m_progress);
        return !result->summary.fails() && result->summary.unknown == 0 &&
               !(m_leavesFallback && result->summary.fellBack > 0);
    }

    bool canCast(DType from, DType to) {
        const auto [known, isNew] = m_castable.try_emplace({from, to});
        if (isNew) {
            Graph graph;
            const TensorType type{from, {2, 2}};
            graph.add(
                makeCast(dialectOf(m_analysis), {graph.add({.kind = NodeKind::Input, .outputs = {type}})}, type, to));
            known->second = runs(std::move(graph));
        }
        return known->second;
    }

    // Where the framework has no kernel for the Cast itself, it may have two that meet in a third dtype.
    std::optional<DTypes> routeBetween(DType from, DType to) {
        if (from == to) return DTypes();
        if (from == DType::Unknown || to == DType::Unknown || to == DType::Blank) return std::nullopt;
        if (canCast(from, to)) return DTypes{to};
        for (const DType via : substitutesFor(from)) {
            const bool losesMore =
                std::max(lossOf(from, via), Loss::Overflow) > std::max(lossOf(from, to), Loss::Overflow);
            if (via != to && !losesMore && !wrapsInAByte(from, via) && canCast(from, via) && canCast(via, to))
                return DTypes{via, to};
        }
        return std::nullopt;
    }

    const Analysis& m_analysis;
    const Graph& m_typed;
    bool m_leavesFallback;
    Progress& m_progress;
    std::map<DTypeChange, bool> m_castable;
};

/// Whether a float result would have to go back into integers or float8.
bool cutsResult(const Node& node, const edit::RunBetweenCasts& run) {
    return !std::ranges::equal(node.outputs, run.outputs, [](const TensorType& own, const DTypes& route) {
        return route.empty() || lossOf(route.back(), own.dtype) != Loss::Truncation;
    });
}

/// The same Casts before the ops, and none after them.
Proposal withInputCastsAlone(const Graph& graph, std::string_view dialect, const std::vector<Edit>& runs) {
    Proposal proposal;
    for (const Edit& each : runs) {
        const auto& run = std::get<edit::RunBetweenCasts>(each);
        for (std::uint32_t index = 0; index < run.inputs.size(); ++index) {
            if (run.inputs[index].empty()) continue;
            const Value input = graph[run.node].inputs[index];
            const DType to = run.inputs[index].back();
            proposal.edits.emplace_back(edit::InsertCast{{run.node, index}, to});
            proposal.changes.push_back({graph.typeOf(input).dtype, to});
            const std::string line = castLine(dialect, graph.nameInModel(input), to);
            if (&each == &runs.front() && std::ranges::count(proposal.code, line) == 0) proposal.code.push_back(line);
        }
    }
    proposal.addedCasts = proposal.edits.size();
    const Node& first = graph[std::get<edit::RunBetweenCasts>(runs.front()).node];
    if (runs.size() > 1)
        proposal.code.push_back(fmt::format("# and likewise for {}", counted(runs.size() - 1, "other node")));
    proposal.title = fmt::format("Cast what {} reads to {}",
                                 runs.size() == 1 ? first.name : "each of " + counted(runs.size(), "node"),
                                 proposal.changes.empty() ? DType::Unknown : proposal.changes.front().to);
    return proposal;
}

void describeFirst(const Graph& graph, std::string_view dialect, const edit::RunBetweenCasts& run, std::size_t others,
                   Proposal& proposal) {
    const Node& node = graph[run.node];
    std::vector<std::string> dtypes;
    std::set<std::string> lines;
    const auto mention = [&dtypes](const DTypes& route) {
        if (!route.empty() && std::ranges::find(dtypes, nameOf(route.back())) == dtypes.end())
            dtypes.emplace_back(nameOf(route.back()));
    };
    for (std::size_t index = 0; index < run.inputs.size(); ++index) {
        mention(run.inputs[index]);
        for (const DType dtype : run.inputs[index]) {
            // One value may be read at several ports.
            std::string line = castLine(dialect, graph.nameInModel(node.inputs[index]), dtype);
            if (lines.insert(line).second) proposal.code.push_back(std::move(line));
        }
    }
    proposal.code.push_back(
        fmt::format("# {} as before{}", printable(node.op.view()),
                    others > 0 ? fmt::format(", and likewise for {}", counted(others, "other node")) : ""));
    for (std::uint32_t index = 0; index < run.outputs.size(); ++index) {
        const DTypes& route = run.outputs[index];
        mention(route);
        for (std::size_t step = route.size(); step-- > 0;) {
            proposal.code.push_back(castLine(dialect, graph.nameInModel({run.node, index}),
                                             step == 0 ? node.outputs[index].dtype : route[step - 1]));
        }
    }
    const bool areAlike = std::ranges::all_of(proposal.edits, [&](const Edit& each) {
        return graph[std::get<edit::RunBetweenCasts>(each).node].op == node.op;
    });
    proposal.title = fmt::format("Run {} in {}, between Casts",
                                 others == 0 ? node.name
                                 : areAlike  ? fmt::format("{} {} nodes", others + 1, node.op)
                                             : counted(others + 1, "node"),
                                 listed(dtypes));
}

}  // namespace

std::optional<Proposal> proposeCasts(const Analysis& analysis, const Graph& typed, const Problem& problem,
                                     Progress& progress) {
    Bench bench(analysis, typed, problem.kind == ProblemKind::FellBack, progress);
    std::unordered_map<const Trace*, std::optional<edit::RunBetweenCasts>> known;
    std::set<NodeId> owners;
    for (const Subgraph& subgraph : typed.subgraphs) owners.insert(subgraph.owner);
    Proposal proposal;
    for (const NodeId op : problem.nodes) {
        progress.step("Trying fixes");
        // Casts around an If or a Loop would not reach its subgraphs.
        if (!typed.contains(op) || typed[op].body || owners.contains(op)) continue;
        // Mapping may have dropped or reordered inputs, and then the trace does not stand for the model's node.
        const bool shares = analysis.graph[op].inputs == typed[op].inputs;
        const auto [entry, isNew] = known.try_emplace(shares ? &analysis.trace(op) : nullptr);
        const auto suitsConstants = [&](const edit::RunBetweenCasts& run) {
            return std::ranges::equal(typed[op].inputs, run.inputs, [&](Value input, const DTypes& route) {
                return route.empty() || !overflowsIn(typed, input, route.back());
            });
        };
        if (isNew || !shares || (entry->second && !suitsConstants(*entry->second))) entry->second = bench.mend(op);
        if (!entry->second) continue;

        edit::RunBetweenCasts run = *entry->second;
        run.node = op;
        const auto count = [&proposal](DType from, const DTypes& route) {
            proposal.addedCasts += route.size();
            for (const DType to : route) proposal.changes.push_back({from, to});
        };
        for (std::size_t index = 0; index < run.inputs.size(); ++index)
            count(typed.typeOf(typed[op].inputs[index]).dtype, run.inputs[index]);
        for (std::size_t index = 0; index < run.outputs.size(); ++index)
            count(typed[op].outputs[index].dtype, run.outputs[index]);
        proposal.edits.emplace_back(std::move(run));
    }
    if (proposal.edits.empty()) return std::nullopt;
    const auto cuts = [&typed](const Edit& each) {
        const auto& run = std::get<edit::RunBetweenCasts>(each);
        return cutsResult(typed[run.node], run);
    };
    if (dialectNamed(dialectOf(analysis)).letsDTypesFlow() && std::ranges::any_of(proposal.edits, cuts))
        return withInputCastsAlone(typed, dialectOf(analysis), proposal.edits);
    describeFirst(typed, dialectOf(analysis), std::get<edit::RunBetweenCasts>(proposal.edits.front()),
                  proposal.edits.size() - 1, proposal);
    return proposal;
}

}  // namespace kernelscope::fixes
