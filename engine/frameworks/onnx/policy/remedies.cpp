#include "engine/frameworks/onnx/policy/remedies.h"

#include <algorithm>
#include <array>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/policy/causes.h"
#include "engine/frameworks/onnx/policy/refusals.h"
#include "engine/frameworks/onnx/policy/releases.h"
#include "engine/graph/bodies.h"
#include "engine/graph/narrowing.h"

namespace kernelscope::onnxruntime {
namespace {

constexpr Rule::Role kCure = Rule::Role::Cure;

constexpr Rule kTryDTypes{"onnxruntime.try-dtypes", "it would have a {provider} kernel with {changes}", "", kCure};
constexpr Rule kTryOpset{"onnxruntime.try-opset", "at opset {opset} these dtypes would have a {provider} kernel", "",
                         kCure};
constexpr Rule kTryOpsetRaised{"onnxruntime.try-opset-raised", "at opset {opset} it would run, raised to float32", "",
                               kCure};
constexpr Rule kTryBoth{"onnxruntime.try-opset-and-dtypes",
                        "at opset {opset} it would have a {provider} kernel with {changes}", "", kCure};
constexpr Rule kTryProvider{"onnxruntime.try-provider", "the {provider} provider has a kernel for these dtypes", "",
                            kCure};
constexpr Rule kTryDomain{"onnxruntime.try-domain", "there is an op of this name in {domain}", "", kCure};
constexpr Rule kTryName{"onnxruntime.try-name", "did you mean {op}?", "", kCure};
constexpr Rule kTryRelease{"onnxruntime.try-release",
                           "from ONNX Runtime {release} on, this runs on {provider}: upgrade", "", kCure};
constexpr Rule kTryReleaseForModel{"onnxruntime.try-release-for-model",
                                   "from ONNX Runtime {release} on, such a model is read: upgrade", "", kCure};
constexpr Rule kTryIrVersion{
    "onnxruntime.try-ir-version",
    "unless the model uses a dtype that is newer, it is enough to set model.ir_version = {last} "
    "and save it again",
    "", kCure};
constexpr Rule kTryExport{"onnxruntime.try-export", "an export at opset {last} or lower would be read", "", kCure};
constexpr Rule kTryUnsigned{"onnxruntime.try-unsigned",
                            "it would have a kernel with uint8 for int8: quantise again, with "
                            "{argument}=QuantType.QUInt8. A Cast would change the values",
                            "", kCure};
constexpr Rule kTryOrigin{"onnxruntime.try-origin", "{advice}", "", kCure};

struct DTypeChange {
    int distance = 0;
    Symbol provider;
    std::string text;
};

/// The smallest change of dtypes that makes a valid node for which a kernel fits.
std::optional<DTypeChange> nearestDTypes(const OpDefinition& definition, const CallTypes& call,
                                         const Setting& setting) {
    std::optional<DTypeChange> best;
    for (const KernelDef& kernel : definition.kernels) {
        if (!kernel.covers(definition.version())) continue;
        CallTypes changed = call;
        std::vector<PortRef> ports;
        int distance = 0;
        for (const PortRef port : call.presentPorts()) {
            std::vector<DType> allowed = definition.allowedAt(kernel, port);
            const Schema* schema = kernel.listed ? nullptr : &*definition.schema;
            const Parameter* parameter = schema ? schema->parameterAt(port) : nullptr;
            const PortRef first = parameter ? *schema->firstCarrier(call, parameter->type) : port;
            if (const TypeConstraint* variable = parameter ? schema->variable(parameter->type) : nullptr) {
                if (allowed.empty()) allowed = variable->allowed;
                std::erase_if(allowed, [variable](DType dtype) { return !variable->allows(dtype); });
            }
            if (first != port) allowed = {changed.at(first)};
            if (allowed.empty() || std::ranges::find(allowed, call.at(port)) != allowed.end()) continue;
            if (port.side == Side::Input && first == port)
                std::erase_if(allowed, [&](DType to) { return castRuinsValues(call.at(port), to); });
            if (allowed.empty()) continue;
            changed.at(port) =
                std::ranges::min(allowed, {}, [&](DType to) { return distanceBetween(call.at(port), to); });
            distance += distanceBetween(call.at(port), changed.at(port)) + 1;
            ports.push_back(port);
        }
        if (ports.empty() || (best && best->distance <= distance)) continue;
        if (!definition.fits(kernel, changed) || refusalOfNode(definition, changed, setting)) continue;
        // An output mostly follows the inputs, so it is named only where no input changes.
        if (ports.front().side == Side::Input)
            std::erase_if(ports, [](PortRef port) { return port.side == Side::Output; });
        best = {distance, kernel.provider(), portsText(changed, ports)};
    }
    return best;
}

/// The op at each other version, the nearest opset first and a newer before an older.
std::vector<OpDefinition> otherVersions(const OpDefinition& definition, std::span<const Symbol> providers,
                                        const Setting& setting) {
    const std::int64_t last = lastOpsetOf(definition.domain, setting).value_or(definition.opset);
    std::vector<std::int64_t> opsets;
    for (const OpEntry& entry : setting.registry.entriesOf(definition.op)) {
        const auto since = entry.details["since"].asInt();
        if (since && entry.domain == definition.domain)
            opsets.push_back(*since > definition.opset ? *since : *since - 1);
    }
    if (definition.opset > last) opsets.push_back(last);
    std::ranges::sort(opsets, {},
                      [&](std::int64_t opset) { return std::pair(std::abs(opset - definition.opset), -opset); });
    std::vector<OpDefinition> others;
    for (const std::int64_t opset : opsets) {
        OpDefinition other = OpDefinition::find(definition.op, definition.domain, setting, opset, providers);
        if (other.schema) others.push_back(std::move(other));
    }
    return others;
}

const KernelDef* kernelForValid(const OpDefinition& definition, const CallTypes& call, const Setting& setting) {
    if (refusalOfNode(definition, call, setting)) return nullptr;
    const auto found = std::ranges::find_if(definition.kernels,
                                            [&](const KernelDef& kernel) { return definition.fits(kernel, call); });
    return found == definition.kernels.end() ? nullptr : &*found;
}

std::optional<Reason> remedyByOpset(const OpDefinition& own, const CallTypes& call, std::span<const Symbol> providers,
                                    bool dtypesWouldDo, const Setting& setting) {
    const std::vector<OpDefinition> others = otherVersions(own, providers, setting);
    for (const OpDefinition& other : others) {
        if (const KernelDef* kernel = kernelForValid(other, call, setting)) {
            return Reason{&kTryOpset, {}, {{"opset", other.opset}, {"provider", kernel->provider()}}};
        }
    }
    if (dtypesWouldDo) return std::nullopt;
    for (const OpDefinition& other : others) {
        if (call.readsHalf() && !refusalOfNode(other, call, setting) && other.lookUp(kCpu, call.raised())) {
            return Reason{&kTryOpsetRaised, {}, {{"opset", other.opset}}};
        }
        if (const auto change = nearestDTypes(other, call, setting)) {
            return Reason{
                &kTryBoth, {}, {{"opset", other.opset}, {"provider", change->provider}, {"changes", change->text}}};
        }
    }
    return std::nullopt;
}

std::optional<Reason> remedyByName(const OpDefinition& definition, const Setting& setting) {
    const std::span<const OpEntry> entries = setting.registry.entriesOf(definition.op);
    if (std::ranges::find(entries, definition.domain, &OpEntry::domain) != entries.end()) return std::nullopt;
    if (!entries.empty()) return Reason{&kTryDomain, {}, {{"domain", domainText(entries.front().domain)}}};
    const Symbol nearest = setting.registry.nearestOp(definition.op);
    return nearest.empty() ? std::nullopt : std::optional(Reason{&kTryName, {}, {{"op", nearest}}});
}

bool isQuantisedWithSign(const OpDefinition& definition, CallTypes call) {
    const std::string_view op = definition.op.view();
    if (call.inputs.empty() || (!op.ends_with("Integer") && !op.starts_with("QLinear"))) return false;
    std::ranges::replace(call.inputs, DType::Int8, DType::UInt8);
    std::ranges::replace(call.outputs, DType::Int8, DType::UInt8);
    return std::ranges::any_of(definition.kernels,
                               [&](const KernelDef& kernel) { return definition.fits(kernel, call); });
}

std::optional<Reason> remedyByOrigin(const OpDefinition& definition) {
    const bool isCustom = !definition.schema && definition.kernels.empty();
    const std::string_view advice = adviceByOrigin(definition.op.view(), definition.domain.view(), isCustom);
    if (advice.empty()) return std::nullopt;
    return Reason{&kTryOrigin, {}, {{"advice", std::string(advice)}}};
}

/// The first that is later than the registry's own.
template <typename Predicate>
std::optional<Release> upgradeThatGives(const Setting& setting, Predicate holds) {
    const auto own = Release::parse(setting.registry.info.version);
    return own ? firstReleaseFromWhich([&](Release release) { return release > *own && holds(release); })
               : std::nullopt;
}

}  // namespace

std::vector<Reason> remedies(const OpDefinition& definition, const CallTypes& call, std::span<const Symbol> providers,
                             const Setting& setting) {
    const bool isNamesake = !definition.schema && !setting.registry.entriesOf(definition.op).empty();
    if (auto origin = isNamesake ? std::nullopt : remedyByOrigin(definition)) return {*origin};
    if (std::ranges::count(call.inputs, DType::Unknown) > 0) return {};
    if (auto name = setting.listedKernels(definition.op) ? std::nullopt : remedyByName(definition, setting)) {
        const auto origin = remedyByOrigin(definition);
        return origin ? std::vector{*origin, *name} : std::vector{*name};
    }

    std::vector<Reason> found;
    const OpDefinition own = OpDefinition::find(definition.op, definition.domain, setting, definition.opset, providers);
    const bool known = own.schema || setting.listedKernels(own.op);
    const auto change = known ? nearestDTypes(own, call, setting) : std::nullopt;
    if (change) found.push_back({&kTryDTypes, {}, {{"provider", change->provider}, {"changes", change->text}}});
    if (!change && isQuantisedWithSign(own, call)) {
        const std::string_view argument = call.inputs.front() == DType::Int8 ? "activation_type" : "weight_type";
        found.push_back({&kTryUnsigned, {}, {{"argument", Symbol(argument)}}});
    }
    if (auto opset = remedyByOpset(own, call, providers, change.has_value(), setting))
        found.push_back(std::move(*opset));
    const std::vector<Symbol> chosen = providersOf(setting);
    for (const Provider& other : allProviders()) {
        if (std::ranges::count(chosen, other.name) > 0) continue;
        const OpDefinition there = OpDefinition::find(own.op, own.domain, setting, own.opset, std::array{other.name});
        if (kernelForValid(there, call, setting)) found.push_back({&kTryProvider, {}, {{"provider", other.name}}});
    }
    return found;
}

std::optional<Reason> remedyByRelease(const OpDefinition& definition, const CallTypes& call,
                                      std::span<const Symbol> providers, const Setting& setting) {
    if (setting.listedKernels(definition.op) || std::ranges::count(call.inputs, DType::Unknown) > 0)
        return std::nullopt;
    for (const Symbol provider : providers) {
        const auto first = upgradeThatGives(setting, [&](Release release) {
            const OpInRelease there(release, provider, definition.op, definition.domain, definition.opset,
                                    setting.options);
            CallTypes typed = call;
            if (const auto& schema = there.definition().schema) schema->completeOutputs(typed, {});
            return !refusalOfNode(there.definition(), typed, there.setting()) &&
                   (there.definition().lookUp(provider, typed) ||
                    (provider == kCpu && typed.readsHalf() && there.definition().lookUp(kCpu, typed.raised())));
        });
        if (first) return Reason{&kTryRelease, {}, {{"release", first->text()}, {"provider", provider}}};
    }
    return std::nullopt;
}

std::vector<Reason> remediesForModel(const Setting& setting) {
    std::vector<Reason> found;
    const auto first = upgradeThatGives(setting, [&](Release release) {
        return !refusalOfModel(OpInRelease(release, kCpu, Symbol("Identity"), {}, 1, setting.options).setting());
    });
    if (first) found.push_back({&kTryReleaseForModel, {}, {{"release", first->text()}}});
    const auto lastOpset = lastOpsetOf({}, setting);
    const auto lastIr = setting.registry.details["last_ir_version"].asInt();
    if (lastOpset && setting.options["opsets"][""].asInt() > lastOpset)
        found.push_back({&kTryExport, {}, {{"last", *lastOpset}}});
    if (lastIr && setting.options["ir_version"].asInt() > lastIr)
        found.push_back({&kTryIrVersion, {}, {{"last", *lastIr}}});
    return found;
}

std::optional<OtherTarget> targetOfRemedy(const Reason& cure, const Document& document) {
    if (cure.rule == &kTryRelease || cure.rule == &kTryReleaseForModel) {
        const auto& release = std::get<std::string>(cure.args.front().value);
        const bool hasCuda = std::ranges::count(askedProviders(document.target.options), kCuda) > 0;
        return OtherTarget{.title = fmt::format("Upgrade to ONNX Runtime {} or later", release),
                           .risk = "The model stays as it is.",
                           .registry = Release::parse(release)->registry(hasCuda ? kCuda : kCpu)};
    }
    if (cure.rule != &kTryOpset && cure.rule != &kTryOpsetRaised && cure.rule != &kTryExport &&
        cure.rule != &kTryIrVersion)
        return std::nullopt;
    const auto version = std::get<std::int64_t>(cure.args.front().value);
    if (cure.rule != &kTryIrVersion) {
        return OtherTarget{.title = fmt::format("Export or convert the model at opset {}", version),
                           .risk = "ONNX's converter may lack a step, and may change nodes that were not looked at.",
                           .options = Json().set("opsets", Json(document.target.options["opsets"]).set("", version)),
                           .code = {"from onnx import version_converter",
                                    fmt::format("model = version_converter.convert_version(model, {})", version)},
                           .whereRun = "The converter was not run on this model."};
    }
    // Functions gained defaults and overloads with newer IR versions, which an older runtime would pass over in
    // silence.
    if (anyNodeOf(document.graph, [](const Node& node) { return node.body != nullptr; })) return std::nullopt;
    return OtherTarget{.title = fmt::format("Set the model's IR version to {}", version),
                       .risk = "No node or weight changes.",
                       .options = Json().set("ir_version", version),
                       .code = {fmt::format("model.ir_version = {}", version)},
                       .whereRun = "This line works on model = onnx.load(...).",
                       .isInModel = true};
}

}  // namespace kernelscope::onnxruntime
