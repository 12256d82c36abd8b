#include "engine/frameworks/cann/policy/choice.h"

#include <algorithm>

#include "engine/base/text.h"
#include "engine/frameworks/cann/formats.h"
#include "engine/frameworks/cann/policy/cures.h"
#include "engine/frameworks/cann/policy/dtypes.h"
#include "engine/frameworks/cann/policy/engines.h"
#include "engine/frameworks/cann/policy/layouts.h"
#include "engine/graph/type_json.h"

namespace kernelscope::cann {
namespace {

constexpr std::string_view kJudge = "ge: op_judge/", kEngines = "ge: dnnengine_manager.cc",
                           kSpreading = "ge: heavy_format_propagation.cc";
constexpr Rule kCoreStage{"cann.stage.ai-core", "AI Core", kEngines};
constexpr Rule kSpreadStage{"cann.stage.spread", "a neighbour's format", kSpreading};
constexpr Rule kCpuStage{"cann.stage.ai-cpu", "AI CPU", kEngines};
constexpr Rule kNotCustom{"cann.not-custom", "it does not have the dtypes that customize_dtypes asks for", kJudge};
constexpr Rule kNotSpread{"cann.not-spread",
                          "another kernel suits the neighbour's {format} better, in the dtypes that were chosen",
                          kSpreading};

constexpr Rule kExact{"cann.exact", "AI Core has a kernel of {op} for the node's own dtypes", kJudge};
constexpr Rule kByMode{
    "cann.by-mode", "{from} becomes {to}, because the precision mode {mode} prefers that, though a kernel takes {from}",
    kJudge};
constexpr Rule kByWhiteList{"cann.by-white-list",
                            "{from} becomes {to}, because {op} is on the white list of the mixed precision", kJudge};
constexpr Rule kByProducer{
    "cann.by-producer",
    "{from} becomes {to}, because {op} is on the gray list of the mixed precision, and so follows the op before it",
    kJudge};
constexpr Rule kByUser{"cann.by-user", "{from} becomes {to}, as customize_dtypes asks", kJudge};
constexpr Rule kForWantOfRow{"cann.for-want-of-row",
                             "{from} becomes {to}, because no AI Core kernel of {op} has all of the node's dtypes, and "
                             "CANN would rather convert than use AI CPU",
                             kJudge};
constexpr Rule kFellBack{"cann.fell-back", "it runs on the far slower AI CPU, because {cause}", kEngines};
constexpr Rule kNoEngine{"cann.no-engine", "no engine takes it: {cause}, and {cpu}", kEngines};
constexpr Rule kNotOnCpu{"cann.not-on-ai-cpu", "no engine takes it: {cause}, and AI CPU has no {op}", kEngines};
constexpr Rule kFirstLeft{"cann.first-left", "kernel {kernel} is the first that is left", kJudge};
constexpr Rule kNoneLeft{"cann.none-left", "no kernel suits every port, so CANN takes the first", kJudge};
constexpr Rule kSpread{
    "cann.spread",
    "{format} spread to it from a heavy op nearby, which saves conversions; by itself it would take kernel {kernel}",
    kSpreading};

constexpr Rule kUnmapped{
    "cann.unmapped", "we do not know what ATC's parser makes of {op}. ATC stops with EZ9010 if it has no parser for it",
    ""};
constexpr Rule kNewOpset{"cann.new-opset",
                         "the model is of opset {opset}, and most of ATC's parsers end at 18. ATC then stops with "
                         "EZ9010 before it chooses any kernel: export the model at opset 18 or earlier",
                         "", Rule::Role::Plain, "ATC may have no parsers for opset {opset}"};
constexpr Rule kNoRows{"cann.no-rows",
                       "{registry} lists no kernels of {op} for these ports. The op's own code may work them out, or a "
                       "fusion may rename it first",
                       ""};
constexpr Rule kUnknownDType{"cann.unknown-dtype", "the dtype of {port} is not known", ""};
constexpr Rule kCpuUnknown{"cann.ai-cpu-unknown",
                           "it leaves AI Core, because {cause}. Whether AI CPU takes it is unknown, since {registry} "
                           "has no table of AI CPU's ops",
                           ""};
constexpr Rule kStandIn{"cann.stand-in", "the kernels of {op} are stand-ins of our own, and CANN's may differ", ""};
constexpr Rule kChecked{"cann.checked-by-code", "the code of {op} may still refuse the node when it is compiled", ""};

class Choice {
public:
    Choice(const Query& query, const Setting& setting)
        : m_subject(query),
          m_setting(setting),
          m_mode(modeIn(setting.options)),
          m_table(tableFor(m_subject, setting)) {}

    Trace make() && {
        if (auto doubt = whyUnknown()) {
            m_trace.verdict = {.status = Status::Unknown, .why = std::move(*doubt)};
            return std::move(m_trace);
        }
        const std::optional<Reason> refusal = aiCoreRefusal(m_subject, m_table, m_mode, modeNameIn(m_setting.options));
        const CandidateList accepted = m_trace.filter(kCoreStage, m_trace.add(m_table.rows), [&](const Kernel& row) {
            const bool isRuledOut = !refusal && m_subject.isCustomised() && !hasCustomDTypes(m_subject, row);
            return isRuledOut ? Reason{&kNotCustom} : refusal;
        });
        refusal ? tryAiCpu(*refusal) : judge(accepted);
        if (m_table.hasStandIns) m_trace.assumptions.push_back(aboutOp(kStandIn));
        if (m_table.isCheckedByCode && !refusal) m_trace.assumptions.push_back(aboutOp(kChecked));
        if (const Kernel* kernel = m_trace.selectedKernel())
            m_trace.facts.set("ports",
                              Json().set("inputs", toJson(kernel->inputs)).set("outputs", toJson(kernel->outputs)));
        return std::move(m_trace);
    }

private:
    const Json& hints() const { return m_subject.query().hints; }
    Reason aboutOp(const Rule& rule) const { return {&rule, std::nullopt, {{"op", m_subject.op()}}}; }
    Arg registryArg() const { return {"registry", m_table.isListedInFile ? "the file" : m_setting.registry.info.name}; }

    std::optional<Reason> whyUnknown() const {
        if (const auto opset = hints()[hint::kOpset].asInt())
            return Reason{&kNewOpset, std::nullopt, {{"opset", *opset}}};
        if (hints()[hint::kUnmapped].isTrue()) return aboutOp(kUnmapped);
        if (m_table.hasHiddenRows || (m_table.rows.empty() && m_table.cpuLists.empty() && !m_table.isListedInFile))
            return Reason{&kNoRows, std::nullopt, {{"op", m_subject.op()}, registryArg()}};
        for (const PortRef port : m_subject.ports()) {
            if (m_subject.dtypeAt(port) == DType::Unknown) return Reason{&kUnknownDType, port};
        }
        return std::nullopt;
    }

    Status statusWith(const Kernel& kernel) const {
        Status status = Status::Exact;
        // It reads no element, so the dtype that it is given costs nothing.
        if (m_table.hasNoKernel && m_subject.op() == "Shape") return status;
        for (const PortRef port : m_subject.ports()) {
            const DType own = m_subject.dtypeAt(port), taken = kernel.at(port).dtype;
            if (own != taken)
                status = std::max(status, isHalf(own) && taken == DType::Float32 ? Status::Raised : Status::Reduced);
        }
        return status;
    }

    void tryAiCpu(const Reason& refusal) {
        Kernel kernel = m_subject.asWritten(kAiCpu);
        for (const PortRef port : m_subject.ports()) {
            if (const DType wanted = m_subject.customAt(port); wanted != DType::Unknown)
                portOf(kernel, port).dtype = wanted;
        }
        if (isForbiddenByMode(refusal) && m_mode == Mode::Origin) m_trace.notes.push_back(cureByAllowingFloat16());
        if (!m_table.isCpuKnown) {
            m_trace.verdict = {.status = Status::Unknown,
                               .why = withCause({&kCpuUnknown, refusal.at, {registryArg()}}, refusal)};
            return;
        }
        if (m_table.cpuLists.empty()) {
            m_trace.verdict.why = withCause({&kNotOnCpu, refusal.at, {{"op", m_subject.op()}}}, refusal);
            return;
        }
        std::optional<Reason> cpuRefusal = aiCpuRefusal(m_subject, m_table, kernel);
        const CandidateList offered = m_trace.add({kernel});
        m_trace.filter(kCpuStage, offered, [&cpuRefusal](const Kernel&) { return cpuRefusal; });
        if (cpuRefusal) {
            m_trace.verdict.why = withCause({&kNoEngine, refusal.at, {{"cpu", describe(*cpuRefusal)}}}, refusal);
            return;
        }
        m_trace.verdict = {statusWith(kernel), offered.front(), true, withCause({&kFellBack, refusal.at}, refusal)};
    }

    void judge(const CandidateList& accepted) {
        const CandidateList left =
            narrowByFormat(m_subject, m_table, narrowByDType(m_subject, m_table, m_mode, accepted, m_trace), m_trace);
        const std::size_t judged = (left.empty() ? accepted : left).front();
        const Arg number{"kernel", static_cast<std::int64_t>(judged)};
        Verdict& verdict = m_trace.verdict;
        verdict.selected = judged;
        if (left.size() != 1)
            verdict.decidedBy = left.empty() ? Reason{&kNoneLeft} : Reason{&kFirstLeft, std::nullopt, {number}};
        m_trace.facts.set("judged", judged);
        if (m_table.isHeavy) m_trace.facts.set("heavy", true);
        if (const Json* spread = hints().find(hint::kSpread)) {
            takeSpread(*spread, number);
        } else {
            m_trace.candidates[judged].kernel = resolved(m_subject, m_table.rows[judged]);
        }
        verdict.status = statusWith(*m_trace.selectedKernel());
        verdict.why = verdict.status == Status::Exact ? aboutOp(kExact) : explainChange(*m_trace.selectedKernel());
    }

    void takeSpread(const Json& spread, const Arg& judged) {
        const Arg format{"format", Symbol(spread["format"].text())};
        const std::vector<Kernel> rows = rowsWith(m_table, m_subject, std::get<Symbol>(format.value));
        m_trace.add({rows.begin() + std::ssize(m_table.rows), rows.end()});
        const auto taken = static_cast<std::size_t>(*spread["row"].asInt());
        Stage& stage = m_trace.stages.emplace_back(Stage{&kSpreadStage});
        Kernel& kernel = m_trace.candidates[taken].kernel;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            // One that went for its dtypes keeps that reason.
            const auto hasSameDType = [&](PortRef port) { return rows[row].at(port).dtype == kernel.at(port).dtype; };
            if (row >= m_table.rows.size() || std::ranges::all_of(m_subject.ports(), hasSameDType))
                stage.checks.push_back(
                    {row, row == taken ? std::nullopt : std::optional(Reason{&kNotSpread, std::nullopt, {format}})});
        }
        const Json::Array& formats = spread["formats"].items();
        for (std::size_t index = 0; index < formats.size(); ++index)
            portOf(kernel, m_subject.ports()[index]).format = Symbol(formats[index].text());
        m_trace.verdict.selected = taken;
        m_trace.verdict.decidedBy = Reason{&kSpread, std::nullopt, {format, judged}};
        m_trace.followsInputFormat = true;
    }

    Reason explainChange(const Kernel& kernel) {
        const auto isChanged = [&](PortRef port) { return kernel.at(port).dtype != m_subject.dtypeAt(port); };
        const PortRef port = *std::ranges::find_if(m_subject.ports(), isChanged);
        const bool hasOwnRow =
            std::ranges::any_of(m_table.rows, [this](const Kernel& row) { return statusWith(row) == Status::Exact; });
        const bool byList = followsLists(m_subject, m_table, m_mode);
        const Rule& rule = m_subject.isCustomised()                                              ? kByUser
                           : !hasOwnRow                                                          ? kForWantOfRow
                           : byList && m_table.list == MixList::White                            ? kByWhiteList
                           : byList && m_table.list == MixList::Gray && port.side == Side::Input ? kByProducer
                                                                                                 : kByMode;
        if (m_trace.verdict.status == Status::Reduced && hasOwnRow && !m_subject.isCustomised() && !m_subject.isKept())
            std::ranges::move(curesForReducing(m_subject.op(), m_mode), std::back_inserter(m_trace.notes));
        return {&rule,
                port,
                {{"op", m_subject.op()},
                 {"from", m_subject.dtypeAt(port)},
                 {"to", kernel.at(port).dtype},
                 {"mode", Symbol(modeNameIn(m_setting.options))}}};
    }

    Subject m_subject;
    const Setting& m_setting;
    Mode m_mode;
    OpTable m_table;
    Trace m_trace;
};

}  // namespace

Trace chooseKernel(const Query& query, const Setting& setting) { return Choice(query, setting).make(); }

}  // namespace kernelscope::cann
