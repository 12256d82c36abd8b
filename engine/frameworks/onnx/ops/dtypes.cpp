#include <map>

#include <algorithm>
#include "engine/base/json_parser.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/frameworks/onnx/ops/port_roles.h"
#include "engine/frameworks/onnx/ops/rules.h"
#include "engine/frameworks/onnx/ops/types.h"

namespace kernelscope::ops {
namespace {

struct Parameter {
    Symbol variable;  ///< empty where the dtype is tied to no other parameter's
    DType only = DType::Unknown;
    bool repeats = false;
};

struct Signature {
    std::int64_t since = 0;
    std::vector<Parameter> inputs, outputs;
};

struct Signatures {
    std::int64_t lastOpset = 0;
    std::unordered_map<Symbol, std::unordered_map<Symbol, std::vector<Signature>>> byDomainAndOp;
};

// resources/ops/generate_onnx_signatures.py describes the notation.
Parameter parseParameter(std::string_view text) {
    Parameter parameter;
    const bool mixed = text.ends_with('+');
    parameter.repeats = mixed || text.ends_with('*');
    if (parameter.repeats) text.remove_suffix(1);
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) parameter.only = namedDType(text.substr(equals + 1));
    if (!mixed && !text.starts_with('_')) parameter.variable = Symbol(text.substr(0, equals));
    return parameter;
}

Signature parseSignature(const JsonMember& version) {
    Signature signature{.since = parseInteger(version.key).value_or(1)};
    std::vector<Parameter>* side = &signature.inputs;
    for (const std::string_view word : split(version.value.text(), ' ')) {
        if (word == "->") {
            side = &signature.outputs;
        } else {
            side->push_back(parseParameter(word));
        }
    }
    return signature;
}

const Signatures& signatures() {
    static const Signatures all = [] {
        constexpr std::string_view kPath = "ops/onnx_signatures.json";
        const Json file = parseJson(findResource(kPath).value(), kPath);
        Signatures result{.lastOpset = file["last_opset"].asInt().value()};
        for (const JsonMember& domain : file["domains"].members()) {
            for (const JsonMember& op : domain.value.members()) {
                auto& versions = result.byDomainAndOp[Symbol(domain.key)][Symbol(op.key)];
                for (const JsonMember& version : op.value.members()) versions.push_back(parseSignature(version));
            }
        }
        return result;
    }();
    return all;
}

/// In a model older than the op, its first signature stands: the policy then says that the op does not exist yet.
const Signature* signatureOf(const Node& node, std::int64_t opset) {
    const auto& domains = signatures().byDomainAndOp;
    const auto domain = domains.find(onnxDomainOf(node));
    if (domain == domains.end()) return nullptr;
    const auto op = domain->second.find(node.op);
    if (op == domain->second.end()) return nullptr;
    const Signature* chosen = &op->second.front();
    for (const Signature& version : op->second) {
        if (version.since <= opset) chosen = &version;
    }
    return chosen;
}

const Parameter* parameterAt(const std::vector<Parameter>& parameters, std::size_t index) {
    if (index < parameters.size()) return &parameters[index];
    return !parameters.empty() && parameters.back().repeats ? &parameters.back() : nullptr;
}

DType dtypeOf(const Parameter& output, const Signature& signature, const OpCall& call) {
    for (std::size_t input = 0; input < call.inputCount() && !output.variable.empty(); ++input) {
        const Parameter* parameter = parameterAt(signature.inputs, input);
        if (parameter && parameter->variable == output.variable && call.dtype(input) != DType::Unknown) {
            return call.dtype(input);
        }
    }
    return output.only;
}

/// ONNX writes 0 for "not set".
DType attributeOr(const OpCall& call, std::string_view name, DType fallback) {
    const Json& value = call.attribute(name);
    return value.isNull() || value.asInt() == 0 ? fallback : dtypeOfOnnxAttribute(value);
}

DType tensorAttributeOr(const OpCall& call, std::string_view name, DType fallback) {
    return call.attribute(name).isNull() ? fallback : dtypeOfOnnxAttribute(call.attribute(name)["dtype"]);
}

void quantize(OpCall& call) {
    if (!call.has(2)) call.setDType(attributeOr(call, "output_dtype", DType::UInt8));
    if (call.has(2) && call.dtype(2) == DType::Unknown)
        call.setDType(attributeOr(call, "output_dtype", DType::Unknown));
}

void dequantize(OpCall& call) {
    if (call.outputs[0].dtype == DType::Unknown) call.setDType(attributeOr(call, "output_dtype", call.dtype(1)));
}

void stashedStatistics(OpCall& call) {
    for (std::size_t output = 1; output < call.outputs.size(); ++output) {
        call.setDType(attributeOr(call, "stash_type", DType::Float32), output);
    }
}

/// Without a past state, the states have the query's dtype.
void linearAttention(OpCall& call) {
    if (call.has(3) || !onnxDomainOf(call.node()).empty()) return;
    for (std::size_t output = 1; output < call.outputs.size(); ++output) call.setDType(call.dtype(0), output);
}

void constant(OpCall& call) {
    for (const JsonMember& attribute : call.node().attributes.members()) {
        if (attribute.key.starts_with("value_float")) call.setDType(DType::Float32);
        if (attribute.key.starts_with("value_int")) call.setDType(DType::Int64);
        if (attribute.key.starts_with("value_string")) call.setDType(DType::String);
        if (attribute.key == "value") call.setDType(tensorAttributeOr(call, "value", DType::Unknown));
    }
}

void optionalElement(OpCall& call) {
    const bool wrapped = nameOf(call.dtype(0)).starts_with("optional(");
    call.setDType(wrapped ? elementOf("optional", call.dtype(0)) : call.dtype(0));
}

/// The optimisers' inputs end in groups of tensors; the outputs are the new values of all groups but the gradients.
void optimiserStep(OpCall& call) {
    if (call.inputCount() < 2 + call.outputs.size()) return;
    const std::size_t tensors = call.inputCount() - 2 - call.outputs.size();
    for (std::size_t output = 0; output < call.outputs.size(); ++output) {
        call.setType(call.type(2 + output + (output < tensors ? 0 : tensors)), output);
    }
}

bool hasStringLabels(const OpCall& call) { return !call.attribute("classlabels_strings").items().empty(); }

void labelEncoder(OpCall& call) {
    if (call.opset() < 2 || call.node().op == "CategoryMapper") {
        if (call.dtype(0) == DType::String) call.setDType(DType::Int64);
        if (call.dtype(0) == DType::Int64) call.setDType(DType::String);
        return;
    }
    call.setDType(tensorAttributeOr(call, "values_tensor", DType::Unknown));
    if (call.attribute("values_strings").isArray()) call.setDType(DType::String);
    if (call.attribute("values_int64s").isArray()) call.setDType(DType::Int64);
    if (call.attribute("values_floats").isArray()) call.setDType(DType::Float32);
}

void castMap(OpCall& call) {
    const std::string_view to = call.attribute("cast_to").text();
    call.setDType(to == "TO_STRING" ? DType::String : to == "TO_INT64" ? DType::Int64 : DType::Float32);
}

void dictVectorizer(OpCall& call) {
    // `map(string,tensor(float))` holds the values' type where a sequence holds its elements'.
    const std::string_view map = nameOf(call.dtype(0));
    if (!map.starts_with("map(") || map.find(',') == std::string_view::npos) return;
    call.setDType(elementOf("seq", namedDType(fmt::format("seq({}", map.substr(map.find(',') + 1)))));
}

/// The ops whose signature leaves an output open. No name here means two things in two domains.
const RuleTable& openOutputRules() {
    static const RuleTable rules{
        {"Cast BitCast", [](OpCall& call) { call.setDType(dtypeOfOnnxAttribute(call.attribute("to"))); }},
        {"Constant", constant},
        {"ConstantOfShape", [](OpCall& call) { call.setDType(tensorAttributeOr(call, "value", DType::Float32)); }},
        {"Bernoulli EyeLike RandomNormalLike RandomUniformLike",
         [](OpCall& call) { call.setDType(attributeOr(call, "dtype", call.dtype(0))); }},
        {"RandomNormal RandomUniform GemmFloat8",
         [](OpCall& call) { call.setDType(attributeOr(call, "dtype", DType::Float32)); }},
        {"Multinomial", [](OpCall& call) { call.setDType(attributeOr(call, "dtype", DType::Int32)); }},
        {"BlackmanWindow HammingWindow HannWindow MelWeightMatrix",
         [](OpCall& call) { call.setDType(attributeOr(call, "output_datatype", DType::Float32)); }},
        {"QuantizeLinear", quantize},
        {"DequantizeLinear", dequantize},
        {"DequantizePacked", [](OpCall& call) { call.setDType(attributeOr(call, "output_dtype", DType::Float32)); }},
        {"Pack", [](OpCall& call) { call.setDType(attributeOr(call, "output_type", DType::UInt8)); }},
        {"LayerNormalization SimplifiedLayerNormalization", stashedStatistics},
        {"LinearAttention", linearAttention},
        {"SequenceEmpty",
         [](OpCall& call) { call.setDType(containerOf("seq", attributeOr(call, "dtype", DType::Float32))); }},
        {"SequenceConstruct SplitToSequence", [](OpCall& call) { call.setDType(containerOf("seq", call.dtype(0))); }},
        {"SequenceAt ConcatFromSequence", [](OpCall& call) { call.setDType(elementOf("seq", call.dtype(0))); }},
        {"Optional",
         [](OpCall& call) {
             call.setDType(containerOf("optional", call.has(0) ? call.dtype(0) : attributeOr(call, "type", {})));
         }},
        {"OptionalGetElement", optionalElement},
        {"Adagrad Adam Momentum", optimiserStep},
        {"LinearClassifier SVMClassifier TreeEnsembleClassifier",
         [](OpCall& call) { call.setDType(hasStringLabels(call) ? DType::String : DType::Int64); }},
        {"ZipMap",
         [](OpCall& call) {
             call.setDType(
                 namedDType(fmt::format("seq(map({},tensor(float)))", hasStringLabels(call) ? "string" : "int64")));
         }},
        {"LabelEncoder CategoryMapper", labelEncoder},
        {"CastMap", castMap},
        {"DictVectorizer", dictVectorizer},
        {"GridSample", [](OpCall& call) { call.setDType(call.dtype(0)); }},
        {"QGemm", [](OpCall& call) { call.setDType(call.has(8) ? call.dtype(8) : DType::Float32); }},
        {"MurmurHash3",
         [](OpCall& call) { call.setDType(call.attribute("positive").asInt() == 0 ? DType::Int32 : DType::UInt32); }},
    };
    return rules;
}

}  // namespace

std::int64_t lastOnnxOpset() { return signatures().lastOpset; }

std::optional<PortTies> onnxTiesOf(const Node& node, std::int64_t opset) {
    const Signature* signature = signatureOf(node, opset);
    const auto mixes = [](const Parameter& parameter) { return parameter.repeats && parameter.variable.empty(); };
    if (!signature || std::ranges::any_of(signature->inputs, mixes) || std::ranges::any_of(signature->outputs, mixes))
        return std::nullopt;
    const auto variablesOf = [](const std::vector<Parameter>& parameters, std::size_t count) {
        std::vector<Symbol> variables(count);
        for (std::size_t index = 0; index < count; ++index) {
            const Parameter* parameter = parameterAt(parameters, index);
            if (parameter && parameter->only == DType::Unknown) variables[index] = parameter->variable;
        }
        return variables;
    };
    return PortTies{variablesOf(signature->inputs, node.inputs.size()),
                    variablesOf(signature->outputs, node.outputs.size())};
}

bool inferOnnxDTypes(OpCall& call) {
    const Signature* signature = signatureOf(call.node(), call.opset());
    if (!signature || call.outputs.empty()) return false;
    for (std::size_t output = 0; output < call.outputs.size(); ++output) {
        if (const Parameter* parameter = parameterAt(signature->outputs, output)) {
            call.setDType(dtypeOf(*parameter, *signature, call), output);
        }
    }
    openOutputRules().apply(call);
    return true;
}

}  // namespace kernelscope::ops
