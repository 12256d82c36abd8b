#include "engine/frameworks/cann/policy/options.h"

#include <algorithm>
#include <set>

#include "engine/base/text.h"
#include "engine/frameworks/cann/formats.h"

namespace kernelscope::cann {
namespace {

struct ModeName {
    std::string_view name;
    Mode mode;
    bool isV2 = false;
};
constexpr auto kModes = std::to_array<ModeName>({
    {"fp16", Mode::Float16, true},
    {"origin", Mode::Origin, true},
    {"mixed_float16", Mode::MixedFloat16, true},
    {"mixed_bfloat16", Mode::MixedBFloat16, true},
    {"cube_fp16in_fp32out", Mode::Float32, true},
    {"force_fp16", Mode::Float16},
    {"force_fp32", Mode::Float32},
    {"must_keep_origin_dtype", Mode::Origin},
    {"allow_fp32_to_fp16", Mode::AllowFloat16},
    {"allow_fp32_to_bf16", Mode::AllowBFloat16},
    {"allow_mix_precision", Mode::MixedFloat16},
    {"allow_mix_precision_fp16", Mode::MixedFloat16},
    {"allow_mix_precision_bf16", Mode::MixedBFloat16},
});
constexpr std::string_view kByType = "OpType::";

const ModeName* findMode(std::string_view name) {
    const auto* found = std::ranges::find(kModes, name, &ModeName::name);
    return found == kModes.end() ? nullptr : found;
}

const Json::Array& linesOf(const Json& options, std::string_view key) {
    const Json& lines = options[key];
    if (!lines.isArray() || !std::ranges::all_of(lines.items(), &Json::isString))
        throw Error({.place = fmt::format("target.{}", key), .cause = "expected a list of the lines of ATC's file"});
    return lines.items();
}

bool isBlankOrRemark(std::string_view line) { return line.empty() || line.starts_with('#'); }

[[noreturn]] void refuseLine(std::string_view line, std::string_view cause) {
    throw Error({.place = "target.customize_dtypes",
                 .cause = fmt::format("\"{}\" {}", printable(line), cause),
                 .hint = "Write NAME::InputDtype:float16,float,OutputDtype:float or OpType::Relu:InputDtype:float16."});
}

Json dtypesIn(std::string_view list, std::string_view line) {
    Json::Array inputs, outputs;
    Json::Array* side = &inputs;
    for (std::string_view word : split(list, ',')) {
        if (const std::size_t colon = word.find(':'); colon != std::string_view::npos) {
            side = trimmed(word).starts_with("Output") ? &outputs : &inputs;
            word.remove_prefix(colon + 1);
        }
        const DType dtype = dtypeNamed(word);
        if (!trimmed(word).empty() && (dtype == DType::Unknown || !parseDType(nameOf(dtype))))
            refuseLine(line, fmt::format("holds \"{}\", which is no dtype", printable(trimmed(word))));
        side->emplace_back(nameOf(dtype));
    }
    return Json().set("inputs", std::move(inputs)).set("outputs", std::move(outputs));
}

void checkMixLists(const Json& lists) {
    const auto isChange = [](const JsonMember& change) {
        return (change.key == "to-add" || change.key == "to-remove") && change.value.isArray();
    };
    const auto isList = [&](const JsonMember& list) {
        return (list.key == "black-list" || list.key == "white-list" || list.key == "gray-list") &&
               list.value.isObject() && std::ranges::all_of(list.value.members(), isChange);
    };
    if (lists.isObject() && std::ranges::all_of(lists.members(), isList)) return;
    throw Error({.place = "target.modify_mixlist",
                 .cause = "expected black-list, white-list or gray-list, each with the lists to-add or to-remove",
                 .hint = R"(For example {"black-list": {"to-add": ["Exp"]}}.)"});
}

}  // namespace

std::vector<PolicyOption> policyOptions() {
    std::vector<Json> modes, chips;
    for (const ModeName& mode : kModes) modes.emplace_back(mode.name);
    for (const Chip& chip : allChips()) chips.emplace_back(chip.soc);
    return {
        {"soc", "Chip", "ATC's --soc_version", chips.front(), chips},
        {"precision_mode", "Precision mode", "A value of ATC's --precision_mode or --precision_mode_v2", modes.front(),
         modes},
        {"precision_mode_v2", "Precision mode, v2", "If given, it takes the place of precision_mode"},
        {"keep_dtype", "Keep the dtype", "The lines of ATC's file: a node's name, or OpType::Relu", Json::Array()},
        {"customize_dtypes", "Own dtypes", "The lines of ATC's file: NAME::InputDtype:float16,OutputDtype:float",
         Json::Array()},
        {"modify_mixlist", "Mixed-precision lists", "The JSON of ATC's file", Json::Object()},
    };
}

std::string_view modeNameIn(const Json& options) {
    const Json& v2 = options["precision_mode_v2"];
    const std::string_view name = (v2.isNull() ? options["precision_mode"] : v2).text();
    return name.empty() && v2.isNull() ? kModes.front().name : name;
}

std::optional<Mode> modeNamed(std::string_view name) {
    const ModeName* found = findMode(name);
    return found ? std::optional(found->mode) : std::nullopt;
}

bool isV2Name(std::string_view name) { return findMode(name) && findMode(name)->isV2; }

Mode modeIn(const Json& options) {
    const std::string_view name = modeNameIn(options);
    const std::optional<Mode> mode = modeNamed(name);
    if (!mode) {
        throw Error({.place = "target.precision_mode_v2",
                     .cause = fmt::format("\"{}\" is no precision mode that Kernelscope follows", printable(name)),
                     .hint = "It follows fp16, origin, mixed_float16, mixed_bfloat16 and cube_fp16in_fp32out."});
    }
    if ((mode == Mode::AllowBFloat16 || mode == Mode::MixedBFloat16) && !chipIn(options).hasFloat32Cube) {
        throw Error({.place = "target.precision_mode",
                     .cause = fmt::format("{} has no bfloat16, so ATC refuses {}", chipIn(options).soc, name)});
    }
    return *mode;
}

const Chip& chipIn(const Json& options) {
    const Chip* chip = findChip(options["soc"].text());
    return chip ? *chip : allChips().front();
}

MixList mixListOf(Symbol op, MixList own, const Json& options) {
    const Json& lists = options["modify_mixlist"];
    const auto names = [&](std::string_view list, std::string_view change) {
        return std::ranges::count(lists[list][change].items(), op.view(), &Json::text) > 0;
    };
    if (names("black-list", "to-add")) return MixList::Black;
    if (names("white-list", "to-add")) return MixList::White;
    const bool leaves = names(own == MixList::Black ? "black-list" : "white-list", "to-remove");
    return leaves || names("gray-list", "to-add") ? MixList::Gray : own;
}

std::vector<Diagnostic> doubtsAboutOptions(const Document& document) {
    const Json& options = document.target.options;
    std::vector<Diagnostic> doubts;
    if (options.find("precision_mode") && options.find("precision_mode_v2"))
        doubts.push_back({.place = "target.precision_mode",
                          .cause = "it is ignored, since precision_mode_v2 is given too. ATC takes only one"});
    const std::optional<Mode> mode = modeNamed(modeNameIn(options));
    if (!options["modify_mixlist"].members().empty() && mode != Mode::MixedFloat16 && mode != Mode::MixedBFloat16 &&
        mode != Mode::Float32)
        doubts.push_back({.place = "target.modify_mixlist",
                          .cause = fmt::format("the lists play no part under {}", modeNameIn(options))});
    for (const std::string_view key : {"keep_dtype", "customize_dtypes"}) {
        std::set<std::string_view> names;
        for (const Json& item : options[key].items()) {
            const std::string_view line = trimmed(item.text());
            if (!isBlankOrRemark(line) && !line.starts_with(kByType)) names.insert(line.substr(0, line.find("::")));
        }
        for (std::size_t index = 0; !names.empty() && index < document.graph.ops().size(); ++index)
            names.erase(document.graph[document.graph.ops()[index]].name);
        if (names.empty()) continue;
        doubts.push_back({.place = fmt::format("target.{}", key),
                          .cause = fmt::format(
                              "no node is named \"{}\"{}", printable(*names.begin()),
                              names.size() > 1 ? ", nor as " + counted(names.size() - 1, "other line") + " say" : ""),
                          .hint = fmt::format("To read the lines from a file, give --set {}=@FILE.", key)});
    }
    return doubts;
}

NodeOptions::NodeOptions(const Json& options) {
    checkMixLists(options["modify_mixlist"]);
    for (const Json& line : linesOf(options, "keep_dtype")) {
        if (!isBlankOrRemark(trimmed(line.text()))) m_kept.emplace(trimmed(line.text()));
    }
    for (const Json& item : linesOf(options, "customize_dtypes")) {
        const std::string_view line = trimmed(item.text());
        if (isBlankOrRemark(line)) continue;
        const std::size_t start = std::min(line.find("InputDtype:"), line.find("OutputDtype:"));
        if (start == std::string_view::npos) refuseLine(line, "gives neither InputDtype nor OutputDtype");
        const std::string_view subject = line.substr(0, start);
        m_dtypes[std::string(subject.substr(0, subject.find_last_not_of(": ") + 1))] =
            dtypesIn(line.substr(start), line);
    }
}

bool NodeOptions::keeps(const Node& node) const {
    return !m_kept.empty() && (m_kept.contains(node.name) || m_kept.contains(fmt::format("{}{}", kByType, node.op)));
}

const Json* NodeOptions::dtypesOf(const Node& node) const {
    if (m_dtypes.empty()) return nullptr;
    auto found = m_dtypes.find(node.name);
    if (found == m_dtypes.end()) found = m_dtypes.find(fmt::format("{}{}", kByType, node.op));
    return found == m_dtypes.end() ? nullptr : &found->second;
}

}  // namespace kernelscope::cann
