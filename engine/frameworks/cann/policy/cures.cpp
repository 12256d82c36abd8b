#include "engine/frameworks/cann/policy/cures.h"

#include "engine/base/text.h"

namespace kernelscope::cann {
namespace {

constexpr Rule kKeepAll{"cann.cure.keep-all",
                        "the precision mode origin narrows nothing, if every op has a kernel for its own dtypes", "",
                        Rule::Role::Cure};
constexpr Rule kKeepOp{"cann.cure.keep-op", "a line OpType::{op} in the keep_dtype file keeps this op's dtype", "",
                       Rule::Role::Cure};
constexpr Rule kBlackList{"cann.cure.black-list", "adding {op} to the black list keeps its dtype", "",
                          Rule::Role::Cure};
constexpr Rule kAllowFloat16{"cann.cure.allow-float16",
                             "the precision mode allow_fp32_to_fp16 lets it run on AI Core in float16", "",
                             Rule::Role::Cure};

/// As one word of a POSIX shell.
std::string shellWord(std::string_view text) {
    std::string word = "'";
    for (const char letter : printable(text)) word += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
    return word + '\'';
}

/// ATC must be told each input whose shape the model leaves open. A size that is not pinned stays -1.
std::string openShapesOf(const Document& document) {
    std::vector<std::string> inputs;
    for (const NodeId id : document.graph.sources()) {
        const Node& source = document.graph[id];
        const Shape& shape = source.outputs.front().shape;
        if (source.kind != NodeKind::Input || source.subgraph != 0 || !shape.ranked || shape.isStatic()) continue;
        std::vector<Dim> sizes = shape.dims;
        for (Dim& size : sizes) {
            if (!isKnown(size)) size = document.target.options["dims"][nameOfDim(size)].asInt().value_or(kUnknownDim);
        }
        inputs.push_back(fmt::format("{}:{}", document.graph.nameInModel({id}), fmt::join(sizes, ",")));
    }
    return fmt::format("{}", fmt::join(inputs, ";"));
}

/// The lines that write the options' files, then the command. `keepFile` is one that is written already.
std::vector<std::string> atcLines(const Document& document, const Json& options, std::string_view keepFile = {}) {
    const std::string_view mode = modeNameIn(options);
    const std::string model = document.modelFile ? document.path.filename().string() : "model.onnx";
    std::string command =
        fmt::format("atc --framework=5 --model={} --output=model --soc_version={} --precision_mode{}={}",
                    shellWord(model), chipIn(options).soc, isV2Name(mode) ? "_v2" : "", mode);
    if (const std::string shapes = openShapesOf(document); !shapes.empty())
        command += " --input_shape=" + shellWord(shapes);
    std::vector<std::string> lines;
    const auto addFile = [&](std::string_view option, std::string_view file, const Json::Array& content) {
        if (content.empty()) return;
        std::string line = R"(printf '%s\n')";
        for (const Json& each : content) line += ' ' + shellWord(each.text());
        lines.push_back(fmt::format("{} > {}", line, file));
        command += fmt::format(" --{}={}", option, file);
    };
    if (keepFile.empty()) {
        addFile("keep_dtype", "keep_dtype.cfg", options["keep_dtype"].items());
    } else {
        command += " --keep_dtype=" + shellWord(keepFile);
    }
    addFile("customize_dtypes", "customize_dtypes.cfg", options["customize_dtypes"].items());
    if (const Json& lists = options["modify_mixlist"]; !lists.members().empty())
        addFile("modify_mixlist", "mixlist.json", {lists.dump()});
    lines.push_back(std::move(command));
    return lines;
}

Json withItem(Json list, std::string_view item) {
    list.push(item);
    return list;
}

OtherTarget changeFor(const Reason& cure, const Json& options) {
    const auto byMode = [&options](std::string_view mode) {
        Json change = Json().set("precision_mode", mode);
        return options.find("precision_mode_v2") ? change.set("precision_mode_v2", {}) : change;
    };
    constexpr auto kSlower = "Wider kernels are slower, above all for convolutions and matrix products.";
    if (cure.rule == &kKeepAll)
        return {.title = "Convert with the precision mode origin", .risk = kSlower, .options = byMode("origin")};
    if (cure.rule == &kAllowFloat16) {
        return {.title = "Convert with the precision mode allow_fp32_to_fp16",
                .risk = "Convolutions, matrix products and ops without a float32 kernel then run in float16.",
                .options = byMode("allow_fp32_to_fp16")};
    }
    const Symbol op = std::get<Symbol>(cure.args.front().value);
    if (cure.rule == &kKeepOp) {
        return {.title = fmt::format("List {} in a keep_dtype file", op),
                .risk = kSlower,
                .options = Json().set("keep_dtype", withItem(options["keep_dtype"], "OpType::" + op.str()))};
    }
    Json lists = options["modify_mixlist"], black = lists["black-list"];
    lists.set("black-list", black.set("to-add", withItem(black["to-add"], op.view())));
    return {.title = fmt::format("Put {} on the black list of the mixed precision", op),
            .risk = kSlower,
            .options = Json().set("modify_mixlist", std::move(lists))};
}

}  // namespace

std::vector<Reason> curesForReducing(Symbol op, Mode mode) {
    const std::vector<Arg> args{{"op", op}};
    if (mode == Mode::MixedFloat16 || mode == Mode::MixedBFloat16) return {{&kBlackList, std::nullopt, args}};
    if (mode == Mode::Origin) return {};
    return {{&kKeepAll}, {&kKeepOp, std::nullopt, args}};
}

Reason cureByAllowingFloat16() { return {&kAllowFloat16}; }

std::optional<OtherTarget> targetFor(const Reason& cure, const Document& document) {
    if (cure.rule != &kKeepAll && cure.rule != &kKeepOp && cure.rule != &kBlackList && cure.rule != &kAllowFloat16)
        return std::nullopt;
    Json options = document.target.options;
    OtherTarget other = changeFor(cure, options);
    for (const JsonMember& option : other.options.members()) options.set(option.key, option.value);
    other.code = atcLines(document, options);
    other.whereRun = "These shell lines follow ATC's manual, and were not run in ATC.";
    return other;
}

std::vector<std::string> linesForKeeping(const Document& document, std::string_view listFile) {
    // In this mode ATC narrows all but the listed ops.
    Json options = document.target.options;
    options.set("precision_mode", "fp16").erase("precision_mode_v2");
    return atcLines(document, options, listFile);
}

}  // namespace kernelscope::cann
