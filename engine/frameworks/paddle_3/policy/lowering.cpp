#include "engine/frameworks/paddle_3/policy/lowering.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/frameworks/paddle_3/op_table.h"
#include "engine/frameworks/paddle_3/policy/kernel_key.h"
#include "engine/frameworks/paddle_3/policy/onednn_checks.h"
#include "engine/frameworks/paddle_3/policy/operand_checks.h"
#include "engine/records/candidate_diagnosis.h"

namespace kernelscope::paddle3 {
namespace {

constexpr std::string_view kPass = "pd_op_to_kernel_pass.cc: ProcessBlock",
                           kInputs = "pd_op_to_kernel_pass.cc: BuildInputs";
constexpr std::string_view kLate = "onednn_mixed_instruction.cc: Run";

constexpr Rule kDTypeStage{"paddle-3.stage.dtype", "the key's dtype", kPass};
constexpr Rule kBackendStage{"paddle-3.stage.backend", "the key's backend", kPass};
constexpr Rule kOtherDType{"paddle-3.other-dtype", "the key's dtype is {wanted}, not {declared}", kPass};
constexpr Rule kOtherBackend{"paddle-3.other-backend", "the key's backend is {wanted}, not {declared}", kPass};
constexpr Rule kRefusesLate{"paddle-3.refuses-late", "it refuses at the first run: {cause}", kLate};
constexpr Rule kThrows{"paddle-3.throws", "it is chosen, and then throws", ""};

constexpr Rule kFound{"paddle-3.found", "{op} has a kernel for {dtype} on {backend}", kPass};
constexpr Rule kLeavesOneDnn{"paddle-3.leaves-onednn",
                             "the key of {op} says ONEDNN, but at its first run it takes the plain CPU kernel: {cause}",
                             kLate};
constexpr Rule kFellBack{"paddle-3.cpu-fallback",
                         "{op} has no GPU kernel for {dtype}, so it runs on the CPU, without a warning",
                         "pd_op_to_kernel_pass.cc: NeedFallBackCpu"};
constexpr Rule kCastsInput{"paddle-3.casts-input",
                           "{op} casts {port} from {own} to its key's {dtype}, without a warning, since {cause}",
                           kInputs};
constexpr Rule kNoKernel{"paddle-3.no-kernel", "{op} has no kernel for {dtype} on {backend}; there it has {offered}",
                         kPass};
constexpr Rule kNoPlainKernel{
    "paddle-3.no-plain-kernel",
    "oneDNN refuses {op} at its first run, since {cause}, and the plain CPU kernel has no {dtype}", kLate};
constexpr Rule kControl{"paddle-3.no-kernel-needed", "the executor runs {op} itself, without a kernel", kPass};
constexpr Rule kUnknownOp{"paddle-3.unknown-op", "the registry {registry} lists no kernel of {op} for any backend", ""};
constexpr Rule kUnknownDType{"paddle-3.unknown-dtype", "the dtype that decides the key of {op} is not known", ""};
constexpr Rule kUnknownOnGpu{"paddle-3.unknown-on-gpu",
                             "{op} is newer than the GPU kernels of {registry}, which are those of Paddle 2.6", ""};
constexpr Rule kBorrowed{"paddle-3.borrowed", "the GPU kernels of {op} are taken to be those of Paddle 2.6", ""};
constexpr Rule kForBFloat16{"paddle-3.onednn-for-bfloat16",
                            "the CPU has no bfloat16 kernel of {op}, so oneDNN takes it unasked", kPass};
constexpr Rule kOneDnnLacks{"paddle-3.onednn-lacks", "oneDNN is on, but has no kernel of {op} for {dtype}", kPass};

class Lowering {
public:
    Lowering(const Query& query, const Setting& setting)
        : m_query(query),
          m_setting(setting),
          m_row(rowOf(query.op, setting.registry)),
          m_key(keyOf(query, m_row, setting)) {
        if (const std::vector<Kernel>* own = setting.listedKernels(query.op)) {
            m_listed = *own;
        } else {
            for (const OpEntry& entry : setting.registry.entriesOf(query.op))
                std::ranges::copy(entry.kernels, std::back_inserter(m_listed));
        }
        std::erase_if(m_listed, [](const Kernel& kernel) { return kernel.inputs.empty(); });
    }

    Trace run() && {
        if (isAmong(m_query.op.view(),
                    {"if", "while", "pylayer", "assert", "select_input", "select_output", "has_elements"})) {
            m_trace.verdict = {.status = Status::Exact,
                               .selected = m_trace.add({portsFor(Symbol("Executor"), m_key.dtype)}).front(),
                               .why = about(kControl)};
        } else if (const Rule* doubt = whyUnknown()) {
            m_trace.verdict = {.status = Status::Unknown,
                               .why = about(*doubt, {{"registry", m_setting.registry.info.name}})};
        } else {
            select();
        }
        return std::move(m_trace);
    }

private:
    Reason about(const Rule& rule, std::vector<Arg> args = {}, std::optional<PortRef> at = {}) const {
        args.insert(args.end(), {{"op", m_query.op}, {"dtype", m_key.dtype}});
        return {&rule, at, std::move(args)};
    }
    std::optional<PortRef> decidingPort() const {
        return m_key.decidingInput ? std::optional(inputPort(*m_key.decidingInput)) : std::nullopt;
    }
    bool has(Symbol backend) const {
        return std::ranges::any_of(m_listed, [&](const Kernel& kernel) {
            return kernel.backend == backend && kernel.inputs[0].dtype == m_key.dtype;
        });
    }
    bool isBorrowed() const {
        return isAmong(kGpu.view(), m_setting.registry.details["borrowed"]) && !m_setting.listedKernels(m_query.op);
    }

    const Rule* whyUnknown() const {
        if (m_listed.empty()) return &kUnknownOp;
        if (m_key.dtype == DType::Unknown) return &kUnknownDType;
        return m_key.backend == kGpu && isBorrowed() && m_row["gpu_unknown"].isTrue() ? &kUnknownOnGpu : nullptr;
    }

    /// Paddle lists keys, not ports. The tensors of the key's dtype take the kernel's, as do those that the op casts.
    Kernel portsFor(Symbol backend, DType dtype) const {
        const Symbol layout = backend == kOneDnn ? kOneDnn : kDefaultFormat;
        const bool statesResult =
            dtypeNamed(m_query.attributes["dtype"].text()) != DType::Unknown && m_key.decidingInput;
        Kernel kernel{backend};
        for (const TensorType& output : m_query.outputs)
            kernel.outputs.push_back({output.dtype == m_key.dtype && !statesResult ? dtype : output.dtype, layout});
        for (std::size_t index = 0; index < m_query.inputs.size(); ++index) {
            const QueryInput& input = m_query.inputs[index];
            const std::string_view slot = slotOf(m_row, m_query.slots, index);
            const bool isAttribute = isAmong(slot, m_row["tensor_attributes"]);
            const bool follows =
                input.present && !isAttribute && (input.device.dtype == m_key.dtype || isAmong(slot, m_row["casts"]));
            kernel.inputs.push_back({follows ? dtype : input.device.dtype, isAttribute ? kDefaultFormat : layout});
            // Lowering infers the results again once an input has moved.
            for (std::size_t output = 0; output < kernel.outputs.size() && follows && !statesResult; ++output) {
                if (m_query.outputs[output].dtype == input.type.dtype && input.type.dtype != DType::Bool)
                    kernel.outputs[output].dtype = dtype;
            }
        }
        return kernel;
    }

    Symbol backendOnGpu() {
        if (isBorrowed()) m_trace.assumptions.push_back(about(kBorrowed));
        if (has(kGpuDnn) && !m_query.attributes["adaptive"].isTrue()) return kGpuDnn;
        return has(kGpu) || !has(kCpu) ? kGpu : kCpu;
    }

    Symbol backendOnCpu() {
        const bool isOn = m_setting.options["use_onednn"].isTrue() && !runsOnGpu(m_setting.options);
        if (!m_row["twin"].isTrue() || !has(kOneDnn)) {
            if (isOn && m_row["twin"].isTrue()) m_trace.notes.push_back(about(kOneDnnLacks));
            return kCpu;
        }
        if (isOn || has(kCpu)) return isOn ? kOneDnn : kCpu;
        m_trace.notes.push_back(m_key.dtype == DType::BFloat16 ? about(kForBFloat16)
                                                               : cureByTurningOneDnnOn(m_key.dtype));
        return m_key.dtype == DType::BFloat16 ? kOneDnn : kCpu;
    }

    void select() {
        if (m_key.whyDType) m_trace.notes.push_back(*m_key.whyDType);
        Symbol lowered = m_key.backend == kGpu ? backendOnGpu() : kCpu;
        const bool fellBack = m_key.backend == kGpu && lowered == kCpu;
        if (lowered == kCpu) lowered = backendOnCpu();
        const bool isMixed = lowered == kOneDnn && m_row["mixed"].isTrue();
        const LateCheck late = isMixed ? lateCheckOf(m_query, m_key.dtype) : LateCheck();
        if (late.assumption) m_trace.assumptions.push_back(*late.assumption);
        const Symbol running = late.refusal ? kCpu : lowered;
        std::optional<Reason> failure = running == kOneDnn ? failureOnOneDnn(m_query, m_row) : std::nullopt;
        if (failure && has(kCpu)) m_trace.notes.push_back(cureByTurningOneDnnOff());
        const LateCheck operands = checkOperands(m_query, m_row, m_key.dtype);
        if (operands.assumption) m_trace.assumptions.push_back(*operands.assumption);
        if (!failure && has(running)) failure = operands.refusal;

        m_trace.facts.set("key", Json()
                                     .set("backend", lowered.view())
                                     .set("layout", (lowered == kOneDnn ? kOneDnn : m_key.layout).view())
                                     .set("dtype", nameOf(m_key.dtype)));
        m_trace.facts.set("kernel_name", m_row["kernel"].isNull() ? Json(m_query.op.view()) : m_row["kernel"]);
        m_trace.facts.set("mixed", isMixed);
        const CandidateList left = narrow(running, late.refusal, failure.has_value());
        if (left.empty()) {
            m_trace.verdict.why = failure        ? *failure
                                  : late.refusal ? withCause(about(kNoPlainKernel, {}, decidingPort()), *late.refusal)
                                                 : noKernelOn(running);
            return;
        }
        m_trace.verdict = {.status = Status::Exact,
                           .selected = left.front(),
                           .fellBack = fellBack,
                           .why = fellBack       ? about(kFellBack, {}, decidingPort())
                                  : late.refusal ? withCause(about(kLeavesOneDnn), *late.refusal)
                                                 : about(kFound, {{"backend", running}})};
        tellOfCasts();
    }

    CandidateList narrow(Symbol running, const std::optional<Reason>& lateRefusal, bool throws) {
        std::vector<Kernel> kernels;
        kernels.reserve(m_listed.size());
        for (const Kernel& listed : m_listed) kernels.push_back(portsFor(listed.backend, listed.inputs[0].dtype));
        const CandidateList ofDType = m_trace.filter(
            kDTypeStage, m_trace.add(std::move(kernels)),
            [&, next = m_listed.begin()](const Kernel&) mutable -> std::optional<Reason> {
                const DType declared = (next++)->inputs[0].dtype;
                if (declared == m_key.dtype) return std::nullopt;
                return Reason{&kOtherDType, std::nullopt, {{"wanted", m_key.dtype}, {"declared", declared}}};
            });
        return m_trace.filter(kBackendStage, ofDType, [&](const Kernel& kernel) -> std::optional<Reason> {
            if (kernel.backend == running) return throws ? std::optional(Reason{&kThrows}) : std::nullopt;
            if (kernel.backend == kOneDnn && lateRefusal) return withCause({&kRefusesLate}, *lateRefusal);
            return Reason{&kOtherBackend, std::nullopt, {{"wanted", running}, {"declared", kernel.backend}}};
        });
    }

    Reason noKernelOn(Symbol backend) const {
        std::vector<DType> offered;
        for (const Kernel& kernel : m_listed) {
            if (kernel.backend == backend) offered.push_back(kernel.inputs[0].dtype);
        }
        return about(kNoKernel,
                     {{"backend", backend}, {"offered", offered.empty() ? "none" : logs::listedDTypes(offered)}},
                     decidingPort());
    }

    void tellOfCasts() {
        const Kernel& kernel = *m_trace.selectedKernel();
        for (std::size_t input = 0; input < m_query.inputs.size(); ++input) {
            const DType own = m_query.inputs[input].device.dtype, taken = kernel.inputs[input].dtype;
            if (own == taken || m_trace.verdict.status == Status::Reduced) continue;
            const bool widens = isComplex(taken) || (bitsOf(taken) > bitsOf(own) && (isFloat(taken) || !isFloat(own)));
            m_trace.verdict.status = widens ? Status::Raised : Status::Reduced;
            m_trace.verdict.why =
                withCause(about(kCastsInput, {{"own", own}}, inputPort(input)), m_key.whyDType.value_or(Reason()));
        }
    }

    const Query& m_query;
    const Setting& m_setting;
    const Json& m_row;
    KernelKey m_key;
    std::vector<Kernel> m_listed;  ///< each with the key's dtype as its first input
    Trace m_trace;
};

}  // namespace

Trace lower(const Query& query, const Setting& setting) { return Lowering(query, setting).run(); }

}  // namespace kernelscope::paddle3
