#include "engine/analysis/recorded.h"

#include <algorithm>
#include <map>

#include "engine/base/text.h"

namespace kernelscope {
namespace {

constexpr Rule kAsRecorded{.id = "as-recorded", .sentence = "{text}", .upstream = "the dump, log or profile itself"};

// MindSpore renamed this format in 2022.
bool sameFormat(Symbol left, Symbol right) {
    const auto isFractalZ = [](Symbol format) { return format == "FracZ" || format == "FRACTAL_Z"; };
    return left == right || (isFractalZ(left) && isFractalZ(right));
}

bool samePort(Port recorded, Port ours) {
    const bool eitherUnknown = recorded.dtype == DType::Unknown || ours.dtype == DType::Unknown;
    return sameFormat(recorded.format, ours.format) && (eitherUnknown || recorded.dtype == ours.dtype);
}

bool hasPorts(const Recorded& record) { return !record.inputs.empty() || !record.outputs.empty(); }
Kernel kernelOf(const Recorded& record) { return {record.backend, record.inputs, record.outputs}; }

/// A dump prints a tuple as one port and leaves monads out, so only the ports that both have are compared.
std::vector<PortRef> differingPorts(const Recorded& record, const Kernel& kernel) {
    std::vector<PortRef> ports;
    for (std::size_t index = 0; index < std::min(record.inputs.size(), kernel.inputs.size()); ++index) {
        if (!samePort(record.inputs[index], kernel.inputs[index])) ports.push_back(inputPort(index));
    }
    for (std::size_t index = 0; index < std::min(record.outputs.size(), kernel.outputs.size()); ++index) {
        if (!samePort(record.outputs[index], kernel.outputs[index])) ports.push_back(outputPort(index));
    }
    return ports;
}

bool isRecordedKernel(const Recorded& record, const Kernel& kernel) {
    return differingPorts(record, kernel).empty() && (record.backend.empty() || record.backend == kernel.backend);
}

std::optional<std::size_t> recordedCandidate(const Recorded& record, const Trace& trace) {
    for (std::size_t index = 0; index < trace.candidates.size(); ++index) {
        const Kernel& kernel = trace.candidates[index].kernel;
        if (!(kernel.inputs.empty() && kernel.outputs.empty()) && isRecordedKernel(record, kernel)) return index;
    }
    return std::nullopt;
}

Symbol priorityOf(const Trace& trace) { return Symbol(trace.facts["priority_format"].text()); }

/// Why the record says nothing of this analysis; empty if it does.
std::string_view whyVoid(const Analysis& analysis, NodeId op) {
    const Node& node = analysis.graph[op];
    const Recorded& record = *node.recorded;
    if (!analysis.policy->info().name.starts_with(record.policy.view())) return "it is of another framework or device";
    const auto dtypeOf = [&analysis](Value input) { return analysis.graph.typeOf(input).dtype; };
    if (record.inputDTypes && !std::ranges::equal(*record.inputDTypes, node.inputs, {}, {}, dtypeOf)) {
        return "the node's inputs have changed since";
    }
    const bool reducesNoMore = record.status == Status::Reduced && analysis.options["reduce_precision"] == Json(false);
    const bool isWhatIf =
        node.pin || reducesNoMore || (hasPorts(record) && !analysis.options["disabled_backends"].items().empty());
    return isWhatIf && record.comparable ? "this is a what-if" : "";
}

/// What follows `The framework`.
std::string deedOf(const Recorded& record) {
    if (record.status == Status::Unmatched) return "found no kernel";
    const std::string where = record.backend.empty() ? "" : fmt::format(" on {}", record.backend);
    if (hasPorts(record)) return fmt::format("chose {}{}", signatureOf(kernelOf(record)), where);
    if (record.status && record.status != Status::Exact)
        return fmt::format("ran it with {} precision", nameOf(*record.status));
    if (!record.priorityFormat.empty()) return fmt::format("gave it the priority format {}", record.priorityFormat);
    return fmt::format("ran it{}", where);
}

std::string causeOfOtherKernel(const Analysis& analysis, NodeId op, const Recorded& record) {
    const Trace& trace = analysis.trace(op);
    const Node& node = analysis.graph[op];
    const auto candidate = hasPorts(record) ? recordedCandidate(record, trace) : std::nullopt;
    if (hasPorts(record) && !candidate) {
        const Kernel ran = kernelOf(record);
        const auto endsAtInferredDType = [&](PortRef port) {
            return port.side == Side::Output && port.index < node.outputs.size() &&
                   ran.at(port) == Port{node.outputs[port.index].dtype, trace.selectedKernel()->at(port).format};
        };
        const std::vector<PortRef> ports = differingPorts(record, *trace.selectedKernel());
        if (!ports.empty() && std::ranges::all_of(ports, endsAtInferredDType))
            return "a later pass merged the Cast behind it into the op";
        if (!trace.assumptions.empty()) return "the device works out this op's kernels itself, and ours are stand-ins";
        return fmt::format("that release has a kernel that the registry {} lacks", analysis.registry->info.name);
    }
    if (const Reason* refusal = candidate ? trace.refusalOf(*candidate) : nullptr) {
        return fmt::format("that release allows a kernel that our rules refuse ({})", describe(*refusal));
    }
    for (const Value input : node.inputs) {
        if (input.present() && !analysis.graph[input.node].isSource() &&
            analysis.agreesWithRecord(input.node) == false) {
            return fmt::format("its input from {} already lay otherwise", analysis.graph[input.node].name);
        }
    }
    if (analysis.decision(op).assumed()) return "our choice rests on an assumption about the device";
    return "an input lay otherwise than we take it to, or that release ranks the candidates differently";
}

std::string differenceFrom(const Analysis& analysis, NodeId op, const Recorded& record) {
    const Trace& trace = analysis.trace(op);
    const Kernel* kernel = trace.selectedKernel();
    const std::string_view registry = analysis.registry->info.name;
    if (record.status == Status::Unmatched) {
        return fmt::format(
            "Our rules find one, but the record outranks them. Likely cause: that release or build lacks a kernel "
            "that {} has, a check that only the device makes refused it, or the node had been changed by then.",
            analysis.document->kernels.contains(analysis.graph[op].op) ? "the file's list" : registry);
    }
    if (!kernel) {
        return fmt::format(
            "Our rules find no kernel, but the record outranks them. Likely cause: that release registers the op "
            "otherwise than {} does.",
            registry);
    }
    const bool onlyPriority = !hasPorts(record) && !record.priorityFormat.empty();
    const std::string ours =
        onlyPriority ? priorityOf(trace).str() : fmt::format("{} on {}", signatureOf(*kernel), kernel->backend);
    return fmt::format("Our rules give {}, but the record outranks them. Likely cause: {}.", ours,
                       causeOfOtherKernel(analysis, op, record));
}

std::string compareInserted(const Analysis& analysis, NodeId op, const std::vector<std::vector<Symbol>>& inserted) {
    const auto spelled = [](const std::vector<Symbol>& ops) {
        return ops.empty() ? "nothing" : fmt::format("{}", fmt::join(ops, ", "));
    };
    std::string text;
    bool any = false;
    for (std::uint32_t index = 0; index < std::min(inserted.size(), analysis.graph[op].inputs.size()); ++index) {
        std::vector<Symbol> predicted;
        for (const std::uint32_t conversion : analysis.conversionsTo({op, index})) {
            const ConversionStep& step = analysis.conversions[conversion].step;
            if (step.kind != ConversionKind::Helper) predicted.push_back(step.op);
        }
        any = any || !predicted.empty();
        if (predicted == inserted[index]) continue;
        text += fmt::format(" Before input {} it inserted {}, where we predict {}.", index, spelled(inserted[index]),
                            spelled(predicted));
    }
    if (!text.empty()) return text + " Later passes merge and move conversions.";
    return any ? " So are the conversions before it." : "";
}

/// The dtypes that a kernel takes first, or where it has no ports of its own, those of each of its type variables.
void collectOffers(const Kernel& kernel, const Json& version, std::map<std::string, std::vector<std::string>>& offers) {
    const auto offer = [&offers](const std::string& label, std::string_view dtype) {
        std::vector<std::string>& dtypes = offers[label];
        if (std::ranges::find(dtypes, dtype) == dtypes.end()) dtypes.emplace_back(dtype);
    };
    if (!kernel.inputs.empty() && kernel.inputs.front().dtype != DType::Blank)
        offer(kernel.backend.str(), nameOf(kernel.inputs.front().dtype));
    if (const Json::Array& range = kernel.details["versions"].items(); range.size() == 2 && version.asInt()) {
        if (version.asInt() < range[0].asInt() || version.asInt() > range[range[1].isNull() ? 0 : 1].asInt()) return;
    }
    const Json::Object& variables = kernel.details["types"].members();
    for (const JsonMember& variable : variables) {
        const std::string label =
            variables.size() > 1 ? fmt::format("{} for {}", kernel.backend, variable.key) : kernel.backend.str();
        for (const Json& dtype : variable.value.items()) offer(label, dtype.text());
    }
}

/// The nearest thing to candidates for a message that lists none.
std::string registryOffers(const Analysis& analysis, NodeId op) {
    const Node& node = analysis.graph[op];
    std::map<std::string, std::vector<std::string>> offers;
    for (const OpEntry& entry : analysis.registry->entriesOf(node.op)) {
        for (const Kernel& kernel : entry.kernels) collectOffers(kernel, node.attributes["since_version"], offers);
    }
    std::vector<std::string> parts;
    parts.reserve(offers.size());
    for (const auto& [label, dtypes] : offers) parts.push_back(fmt::format("{} on {}", listed(dtypes, "or"), label));
    const std::string_view registry = analysis.registry->info.name;
    if (parts.empty())
        return node.attributes["since_version"].isNull()
                   ? ""
                   : fmt::format(" {} has no kernel of that version either.", registry);
    return fmt::format(" In the registry {}, which may not be your release's, it takes {}.", registry,
                       fmt::join(parts, "; "));
}

std::shared_ptr<const Trace> traceOfRecord(const Recorded& record, const Trace& guess, std::string_view offers) {
    Trace trace{.query = guess.query};

    Verdict& verdict = trace.verdict;
    verdict.status = record.status.value_or(Status::Exact);
    verdict.fellBack = !record.backend.empty() && (!hasPorts(record) || record.backend == "AICPU");
    if (hasPorts(record)) {
        verdict.selected = trace.add({kernelOf(record)}).front();
        trace.facts.set("among_candidates", recordedCandidate(record, guess).has_value());
    }
    std::string text = fmt::format("The framework {}. {}{}", deedOf(record), record.diagnosis, offers);
    if (!record.status) text += " It counts as exact for want of a record of its precision.";
    text.erase(text.find_last_not_of(". ") + 1);
    verdict.why = {&kAsRecorded, std::nullopt, {{"text", std::move(text)}}};
    return std::make_shared<const Trace>(std::move(trace));
}

std::string besideTheRegistry(const Analysis& analysis, NodeId op, const Recorded& record) {
    const Trace& trace = analysis.trace(op);
    const std::string_view registry = analysis.registry->info.name;
    if (!hasPorts(record)) return {};
    if (trace.facts["among_candidates"].isTrue())
        return fmt::format(" That kernel is among the candidates of {}.", registry);
    return fmt::format(" That kernel is not among the candidates of {}.", registry);
}

}  // namespace

const Recorded* recordInForce(const Analysis& analysis, NodeId op) {
    const Recorded* record = analysis.graph[op].recorded.get();
    return record && whyVoid(analysis, op).empty() ? record : nullptr;
}

Status Analysis::statusOf(NodeId op) const {
    const Recorded* record = recordInForce(*this, op);
    return record && record->status && agreesWithRecord(op) != true ? *record->status : trace(op).verdict.status;
}

std::optional<bool> Analysis::agreesWithRecord(NodeId op) const {
    const Recorded* record = recordInForce(*this, op);
    if (!record || !record->comparable) return std::nullopt;
    const Trace& ours = trace(op);
    const Kernel* kernel = ours.selectedKernel();
    if (hasPorts(*record)) return kernel && isRecordedKernel(*record, *kernel);
    if (record->status) return record->status == ours.verdict.status;
    if (!record->backend.empty()) return kernel && kernel->backend == record->backend;
    if (record->priorityFormat.empty()) return std::nullopt;
    return kernel && sameFormat(record->priorityFormat, priorityOf(ours));
}

void withholdGuesses(Analysis& analysis) {
    std::size_t withheld = 0;
    for (const NodeId op : analysis.graph.ops()) {
        const Recorded* record = recordInForce(analysis, op);
        if (!record || record->comparable) continue;
        ++withheld;
        Decision& decision = analysis.decisions[indexOf(op)];
        const bool asksWhatWouldWork = !record->message.empty() && analysis.graph[op].inputs.empty();
        decision = {traceOfRecord(*record, *decision.trace, asksWhatWouldWork ? registryOffers(analysis, op) : "")};
        const std::vector<TensorType>& outputs = analysis.graph[op].outputs;
        for (std::uint32_t index = 0; index < outputs.size(); ++index) {
            const bool given = index < record->outputs.size();
            analysis.states[analysis.slotOf(Value{op, index})] =
                given ? record->outputs[index] : Port{outputs[index].dtype};
        }
    }
    if (withheld == 0 || withheld < analysis.graph.ops().size()) return;
    analysis.conversions.clear();
    analysis.placements.clear();
    std::ranges::fill(analysis.lastConversion, std::nullopt);
}

std::string explainRecord(const Analysis& analysis, NodeId op) {
    if (!analysis.graph[op].recorded) return {};
    const Recorded& record = *analysis.graph[op].recorded;
    const std::string source = record.origin.empty() ? "The file" : record.origin;
    const std::string quote = record.message.empty() ? "" : fmt::format(" Its words: \"{}\"", record.message);
    const std::string fact = fmt::format("{} records that the framework {}", source, deedOf(record));
    if (const std::string_view reason = whyVoid(analysis, op); !reason.empty())
        return fmt::format("{}; that is not compared, since {}.", fact, reason);

    const auto agrees = analysis.agreesWithRecord(op);
    if (!agrees)
        return fmt::format("This is from {}, and no prediction.{}{}", source, besideTheRegistry(analysis, op, record),
                           quote);
    std::string text =
        *agrees ? fact + ", as predicted." : fmt::format("{}. {}", fact, differenceFrom(analysis, op, record));
    if (record.inserted && *agrees) text += compareInserted(analysis, op, *record.inserted);
    if (!record.diagnosis.empty()) text += " " + record.diagnosis;
    return text + quote;
}

}  // namespace kernelscope
