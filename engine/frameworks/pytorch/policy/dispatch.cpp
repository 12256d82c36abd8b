#include "engine/frameworks/pytorch/policy/dispatch.h"

#include <algorithm>
#include <utility>

#include "engine/base/text.h"
#include "engine/frameworks/pytorch/policy/arguments.h"
#include "engine/frameworks/pytorch/policy/attention.h"
#include "engine/frameworks/pytorch/policy/autocast.h"
#include "engine/frameworks/pytorch/policy/convolution.h"
#include "engine/frameworks/pytorch/policy/cures.h"
#include "engine/frameworks/pytorch/promotion.h"
#include "engine/records/candidate_diagnosis.h"

namespace kernelscope::pytorch {
namespace {

constexpr std::string_view kTable = "OperatorEntry.cpp: computeDispatchTableEntry",
                           kSwitch = "Dispatch.h: AT_DISPATCH_SWITCH";

constexpr Rule kDeviceStage{"pytorch.stage.device", "a kernel for the device", kTable};
constexpr Rule kOperandStage{"pytorch.stage.operands", "operands that must agree", ""};
constexpr Rule kDTypeStage{"pytorch.stage.dtype", "the dtype", kSwitch};
constexpr Rule kOtherDevice{"pytorch.other-device", "the tensors lie on {device}, and nothing falls back", kTable};
constexpr Rule kOtherDType{"pytorch.other-dtype", "the call computes in {wanted}, not {declared}", kSwitch};
constexpr Rule kOperandsRefused{"pytorch.operands-refused", "the operands are refused first", ""};

constexpr Rule kFound{"pytorch.found", "{op} runs in {dtype} on {device}", kSwitch};
constexpr Rule kWay{"pytorch.way", "the dispatcher passes the call through {keys} to {entry}", kTable};
constexpr Rule kPromotes{"pytorch.promotes", "its operands are {dtypes}, which promote to {dtype}",
                         "TypeProperties.cpp: result_type"};
constexpr Rule kFellBack{"pytorch.cpu-fallback",
                         "{name} has no {device} kernel, so each call copies its tensors to the CPU and back", kTable};
constexpr Rule kNoEntry{"pytorch.no-entry", "{name} has no {device} kernel, for any dtype", kTable};
constexpr Rule kNoDType{"pytorch.no-dtype", "on {device}, {op} is not implemented for {dtype}; it takes {offered}",
                        kSwitch};
constexpr Rule kOtherDeviceHasIt{"pytorch.other-device-has-it", "on {device} it takes {dtype}", kSwitch,
                                 Rule::Role::Cure};
constexpr Rule kNoFloat64{"pytorch.no-float64", "MPS has no {dtype} at all, so not even such a tensor can be made",
                          "EmptyTensor.cpp: empty_mps"};
constexpr Rule kMismatch{
    "pytorch.mismatch",
    "the {first} of {op} is {first_dtype} and its {other} is {other_dtype}, and this op does not promote them", "",
    Rule::Role::Plain, "{op} gets both {first_dtype} and {other_dtype}"};
constexpr Rule kWrongRole{
    "pytorch.wrong-role",
    "{slot} of {op} is no operand but an index, a label or a mask: it must be {offered}, not {dtype}", "",
    Rule::Role::Plain, "{op} gets its {slot} as {dtype}"};
constexpr Rule kInBranch{"pytorch.in-branch", "the op lies in a branch or a loop, which is taken to run", ""};
constexpr Rule kUnknownOp{
    "pytorch.unknown-op",
    "{op} is no ATen op of {registry}, so its kernels are those that its own package was built with", ""};
constexpr Rule kUnlisted{"pytorch.device-not-listed",
                         "the package behind {registry} does not list the kernels of {device}", "", Rule::Role::Plain,
                         "The registry lacks {device}"};
constexpr Rule kUnknownDType{"pytorch.unknown-dtype", "the dtype of an operand of {op} is not known", ""};
constexpr Rule kSometimes{"pytorch.only-sometimes",
                          "on {device}, {op} takes {dtype} with some arguments, and refuses it with others", kSwitch};
constexpr Rule kNotTried{"pytorch.dtype-not-tried",
                         "few ops take {dtype}, and the registry does not tell whether {op} does", ""};
constexpr Rule kRunsBodies{"pytorch.runs-bodies", "{op} only calls its subgraphs", ""};
constexpr Rule kNotProbed{"pytorch.not-probed", "{op} was not seen to run with {dtype}, and is taken to", ""};
constexpr Rule kXpuList{
    "pytorch.xpu-list",
    "XPU falls back unasked for a list of ops that the package does not hold, and {op} is taken not to be on it", ""};
constexpr Rule kLikeAnother{"pytorch.like-another",
                            "on {device}, {op} is taken to have the dtypes that it has on {other}", ""};

/// Of the dtypes that the registry's generator tries.
bool wasTried(DType dtype) {
    const bool isBasic =
        dtype >= DType::Bool && dtype <= DType::Complex128 && (dtype == DType::UInt8 || !isUnsignedInteger(dtype));
    return isBasic || nameOf(dtype) == "float8e4m3fn" || nameOf(dtype) == "float8e5m2";
}

bool wasSeenToRun(const Overload& overload, DType dtype) {
    return overload.kernelFor(dtype) && !lists(overload.probe("unsure"), nameOf(dtype)) &&
           !lists(overload.probe("unseen"), nameOf(dtype));
}

bool isDouble(DType dtype) { return dtype == DType::Float64 || dtype == DType::Complex128; }

class Dispatch {
public:
    Dispatch(const Query& query, const Setting& setting)
        : m_query(query),
          m_setting(setting),
          m_options(setting),
          m_own(setting.registry, query.op, query.attributes, m_options.device),
          m_lacksKernel(m_own.entry() == "none" || !m_own.lackingPart().empty()),
          m_runsOn(m_lacksKernel && canFallBack() && m_options.fallsBack ? kCpu : m_options.device),
          m_overload(setting.registry, query.op, query.attributes, m_runsOn),
          m_autocast(autocastOf(query, m_own, m_options)),
          m_operands(operandsOf(m_overload, query.slots, m_autocast.inputs)),
          m_computation(computationOf(m_overload, m_operands, query.attributes)) {}

    Trace run() && {
        if (m_query.domain == "higher_order") return runBodies();
        if (!m_query.domain.empty() || !m_own.isKnown())
            return unknown(about(kUnknownOp, {{"registry", m_setting.registry.info.name}}));
        if (!lists(m_setting.registry.details["devices"], m_options.device.view()))
            return unknown(
                {&kUnlisted, {}, {{"registry", m_setting.registry.info.name}, {"device", m_options.device}}});
        if (m_autocast.status == Status::Unmatched) return {.verdict = {.why = *m_autocast.why}};
        if (std::ranges::count(m_operands, DType::Unknown, &Operand::dtype) > 0) return unknown(about(kUnknownDType));
        if (isTakenOnlySometimes(m_computation.dtype) && !takesLenientWay(m_query).has_value())
            return unknown(about(kSometimes, {{"dtype", m_computation.dtype}}));
        if (m_overload.wasProbed() && m_computation.dtype != DType::Unknown && !wasTried(m_computation.dtype))
            return unknown(about(kNotTried, {{"dtype", m_computation.dtype}}));
        if (m_autocast.assumption) m_trace.assumptions.push_back(*m_autocast.assumption);
        if (m_autocast.note) m_trace.notes.push_back(*m_autocast.note);

        const std::optional<Reason> refusal = firstRefusal();
        if (!refusal && isAttention(m_query.op, m_options)) {
            chooseAttention(m_query, actualPorts(), m_options, m_trace);
        } else if (!refusal && isConvolution(m_query, m_options)) {
            chooseConvolution(m_query, actualPorts(), m_options, m_trace);
        } else {
            chooseByDType(refusal);
        }
        if (m_trace.verdict.selected) explainSuccess();
        if (!m_trace.verdict.selected && m_query.hints[kInSubgraph].isTrue())
            m_trace.assumptions.push_back({&kInBranch});
        return std::move(m_trace);
    }

private:
    Reason about(const Rule& rule, std::vector<Arg> args = {}, std::optional<PortRef> at = {}) const {
        args.push_back({"op", m_query.op});
        args.push_back({"device", m_runsOn});
        return {&rule, at, std::move(args)};
    }
    static Trace unknown(Reason why) { return {.verdict = {.status = Status::Unknown, .why = std::move(why)}}; }
    bool canFallBack() const { return m_options.device == kMps || m_options.device == kXpu; }
    std::string slotOf(std::size_t input) const { return std::string(m_overload.slotOf(m_query.slots, input)); }
    DType dtypeAt(std::size_t input) const { return m_autocast.inputs[input].dtype; }
    DType shownDType() const {
        return m_computation.dtype != DType::Unknown || m_query.outputs.empty() ? m_computation.dtype : outputDType(0);
    }

    /// The generator saw both a run and a refusal.
    bool isTakenOnlySometimes(DType dtype) const {
        return lists(m_overload.probe("unsure"), nameOf(dtype)) && !m_overload.probe("labels").isNull();
    }
    bool takes(DType dtype) const {
        if (m_query.op == "cdist" && isHalf(dtype) && takesLenientWay(m_query) == true) return true;
        return m_overload.kernelFor(dtype) && (!isTakenOnlySometimes(dtype) || takesLenientWay(m_query) == true);
    }

    Trace runBodies() {
        m_trace.verdict = {
            .status = Status::Exact, .selected = m_trace.add({actualPorts()}).front(), .why = about(kRunsBodies)};
        return std::move(m_trace);
    }

    /// The export knows more than our rules, such as a rounding mode. But its floats may be those of another autocast.
    DType outputDType(std::size_t index) const {
        const DType stated = m_query.outputs[index].dtype, derived = m_computation.output(index);
        const bool inputsMoved = m_query.hints[kInputsMoved].isTrue() || m_autocast.why;
        if (derived != DType::Unknown)
            return inputsMoved || stated == DType::Unknown || (isFloat(stated) && isFloat(derived)) ? derived : stated;
        const auto floating = std::ranges::find_if(m_autocast.inputs, isFloat, &TensorType::dtype);
        return inputsMoved && isFloat(stated) && floating != m_autocast.inputs.end() ? floating->dtype : stated;
    }

    Kernel actualPorts() const {
        Kernel kernel{m_runsOn};
        for (const TensorType& input : m_autocast.inputs) kernel.inputs.push_back({input.dtype});
        for (std::size_t index = 0; index < m_query.outputs.size(); ++index)
            kernel.outputs.push_back({outputDType(index)});
        return kernel;
    }

    /// The registry lists one dtype for each kernel. The node's operands take it, and its other tensors stay.
    Kernel withNodePorts(const Kernel& listed) const {
        Kernel kernel = actualPorts();
        const DType dtype = listed.inputs.front().dtype;
        if (dtype == m_computation.dtype) return kernel;
        for (const Operand& operand : m_operands) kernel.inputs[operand.input].dtype = dtype;
        for (std::size_t index = 0; index < kernel.outputs.size(); ++index) {
            const bool differs = !listed.outputs.empty() && !m_query.attributes["dtype"].isString();
            kernel.outputs[index].dtype =
                differs ? listed.outputs[std::min(index, listed.outputs.size() - 1)].dtype : dtype;
        }
        return kernel;
    }

    std::string nameOfLackingOp() const {
        return m_own.lackingPart().empty() ? m_query.op.str()
                                           : fmt::format("{}, which {} calls,", m_own.lackingPart(), m_query.op);
    }

    std::optional<Reason> firstRefusal() {
        if (m_options.device == kMps) {
            const Kernel ports = actualPorts();
            for (const PortRef port : ports.ports()) {
                if (isDouble(ports.at(port).dtype)) return about(kNoFloat64, {{"dtype", ports.at(port).dtype}}, port);
            }
        }
        if (m_lacksKernel && m_runsOn == m_options.device) {
            if (canFallBack()) m_trace.notes.push_back(cureByFallback(m_options.device));
            if (m_options.device == kXpu) m_trace.assumptions.push_back(about(kXpuList));
            return about(kNoEntry, {{"name", nameOfLackingOp()}});
        }
        if (m_computation.misfit) return mismatchWith(*m_computation.misfit);
        if (std::optional<Reason> refusal = refusalOfRoles()) return refusal;
        if (std::optional<Reason> refusal = refusalOfNumber(m_query, shownDType())) return refusal;
        const DType dtype = m_computation.dtype;
        if (!m_overload.wasProbed() || dtype == DType::Unknown || takes(dtype)) return std::nullopt;
        const Symbol other = m_runsOn == kCpu ? kCuda : kCpu;
        const Overload elsewhere(m_setting.registry, m_query.op, m_query.attributes, other);
        if (wasSeenToRun(elsewhere, dtype))
            m_trace.notes.push_back({&kOtherDeviceHasIt, {}, {{"device", other}, {"dtype", dtype}}});
        std::vector<DType> offered;
        for (const Kernel& kernel : m_overload.kernels()) {
            if (!kernel.inputs.empty() && takes(kernel.inputs[0].dtype)) offered.push_back(kernel.inputs[0].dtype);
        }
        const auto atFault = std::ranges::find(m_operands, dtype, &Operand::dtype);
        return about(kNoDType, {{"dtype", dtype}, {"offered", logs::listedDTypes(offered)}},
                     atFault == m_operands.end() ? outputPort(0) : inputPort(atFault->input));
    }

    Reason mismatchWith(std::size_t other) {
        const std::size_t first = m_operands.front().input;
        m_trace.facts.set(kClashing, Json::Array{Json(first), Json(other)});
        const auto [narrow, wide] = std::minmax({dtypeAt(first), dtypeAt(other)});
        if (!m_autocast.isConsulted && m_own.autocastClass() == "lower" && isHalf(narrow) && wide <= DType::Float32)
            m_trace.notes.push_back(cureByAutocast(narrow));
        return about(kMismatch,
                     {{"first", slotOf(first)},
                      {"first_dtype", dtypeAt(first)},
                      {"other", slotOf(other)},
                      {"other_dtype", dtypeAt(other)}},
                     inputPort(other));
    }

    std::optional<Reason> refusalOfRoles() const {
        for (std::size_t input = 0; input < m_query.inputs.size(); ++input) {
            const std::string slot = slotOf(input);
            const Json& taken = m_overload.probe("ports")[slot]["dtypes"];
            const DType dtype = dtypeAt(input);
            // Probabilities may stand for labels, and attention has a rule of its own for its mask.
            const bool areProbabilities = m_query.op == "cross_entropy_loss" && isFloat(dtype) &&
                                          m_query.inputs[input].type.shape == m_query.inputs[0].type.shape;
            if (taken.items().empty() || !wasTried(dtype) || lists(taken, nameOf(dtype)) || areProbabilities ||
                slot == "attn_mask")
                continue;
            std::vector<DType> offered;
            for (const Json& name : taken.items()) offered.push_back(dtypeNamed(name.text()));
            return about(kWrongRole, {{"slot", slot}, {"dtype", dtype}, {"offered", logs::listedDTypes(offered)}},
                         inputPort(input));
        }
        return std::nullopt;
    }

    void chooseByDType(const std::optional<Reason>& refusal) {
        std::vector<Kernel> kernels;
        std::vector<DType> dtypes;
        for (const Kernel& listed : m_overload.kernels()) {
            if (listed.inputs.empty() || !takes(listed.inputs[0].dtype) ||
                (m_options.device == kMps && isDouble(listed.inputs[0].dtype)))
                continue;
            kernels.push_back(withNodePorts(listed));
            if (m_lacksKernel && canFallBack()) kernels.back().backend = kCpu;
            dtypes.push_back(listed.inputs[0].dtype);
        }
        if (!refusal && std::ranges::count(dtypes, m_computation.dtype) == 0) {
            kernels.push_back(actualPorts());
            dtypes.push_back(m_computation.dtype);
        }
        const auto isAt = [&](const Rule& rule) { return refusal && refusal->rule == &rule; };
        CandidateList left = m_trace.add(std::move(kernels));
        left = m_trace.filter(kDeviceStage, left, [&](const Kernel&) {
            return isAt(kNoEntry) ? std::optional(about(kOtherDevice)) : std::nullopt;
        });
        left = m_trace.filter(kOperandStage, left, [&](const Kernel&) {
            return refusal && !isAt(kNoDType) ? std::optional(Reason{&kOperandsRefused}) : std::nullopt;
        });
        // All that are left are in their first order.
        left = m_trace.filter(
            kDTypeStage, left, [&, next = dtypes.begin()](const Kernel&) mutable -> std::optional<Reason> {
                const DType declared = *next++;
                if (declared == m_computation.dtype) return std::nullopt;
                return Reason{&kOtherDType, {}, {{"wanted", m_computation.dtype}, {"declared", declared}}};
            });
        if (refusal) {
            m_trace.verdict.why = *refusal;
            if (canFallBack() && !isAt(kNoFloat64)) assumeLikeAnother();
            return;
        }
        const bool fellBack = m_runsOn != m_options.device;
        m_trace.verdict = {
            .status = Status::Exact,
            .selected = left.front(),
            .fellBack = fellBack,
            .why = fellBack ? Reason{&kFellBack, {}, {{"name", nameOfLackingOp()}, {"device", m_options.device}}}
                            : about(kFound, {{"dtype", shownDType()}})};
    }

    void assumeLikeAnother() {
        if (!m_lacksKernel)
            m_trace.assumptions.push_back(about(kLikeAnother, {{"other", m_runsOn == kMps ? kCpu : kCuda}}));
    }

    Reason way() {
        Json keys = Json::Array();
        if (m_autocast.isConsulted) keys.push(fmt::format("Autocast{}", m_options.device));
        keys.push(m_query.inputs.empty() ? "BackendSelect" : fmt::format("Autograd{}", m_options.device));
        std::vector<std::string> names;
        for (const Json& key : keys.items()) names.emplace_back(key.text());
        const std::string_view entry = m_own.entry();
        m_trace.facts.set("dispatch", Json().set("keys", keys).set("entry", entry));
        return {&kWay,
                {},
                {{"keys", listed(names)},
                 {"entry", entry == "own"        ? fmt::format("the op's own {} kernel", m_options.device)
                           : entry == "explicit" ? "CompositeExplicitAutograd, one function for all devices"
                           : entry == "implicit" ? "CompositeImplicitAutograd, which calls other ops"
                                                 : "the device's fallback"}}};
    }

    void explainSuccess() {
        Verdict& verdict = m_trace.verdict;
        m_trace.notes.push_back(way());
        if (m_computation.promotes) {
            std::vector<std::string> dtypes;
            for (const Operand& operand : m_operands) {
                std::string text =
                    fmt::format("{}{}", operand.dtype, operand.hasDimensions ? "" : " without dimensions");
                if (std::ranges::count(dtypes, text) == 0) dtypes.push_back(std::move(text));
            }
            m_trace.notes.push_back({&kPromotes, {}, {{"dtypes", listed(dtypes)}, {"dtype", m_computation.dtype}}});
        }
        if (m_autocast.why) {
            // A fallback is the worse news.
            if (!verdict.fellBack) verdict.status = m_autocast.status;
            m_trace.notes.push_back(verdict.fellBack ? *m_autocast.why : std::exchange(verdict.why, *m_autocast.why));
            m_trace.facts.set(kInsertsCasts, m_autocast.insertsCasts);
        }
        const bool wasSeen = wasSeenToRun(m_overload, m_computation.dtype) || isTakenOnlySometimes(m_computation.dtype);
        if (canFallBack()) {
            assumeLikeAnother();
        } else if (!wasSeen && !m_query.inputs.empty()) {
            m_trace.assumptions.push_back(
                about(kNotProbed, {{"dtype", m_operands.empty() ? dtypeAt(0) : m_computation.dtype}}));
        }
    }

    const Query& m_query;
    const Setting& m_setting;
    Options m_options;
    Overload m_own;  ///< on the target's device
    bool m_lacksKernel;
    Symbol m_runsOn;
    Overload m_overload;  ///< where it runs
    Autocast m_autocast;
    std::vector<Operand> m_operands;
    Computation m_computation;
    Trace m_trace;
};

}  // namespace

Trace dispatch(const Query& query, const Setting& setting) { return Dispatch(query, setting).run(); }

}  // namespace kernelscope::pytorch
