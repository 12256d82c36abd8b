#include <cmath>
#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/opening.h"
#include "app/cli/sample_flags.h"
#include "app/cli/terminal.h"
#include "engine/base/text.h"
#include "engine/reports/precision_report.h"

#include "engine/writers/model_writer.h"

namespace kernelscope::cli {
namespace {

DType narrowDTypeOf(const Arguments& arguments) {
    const std::string text = arguments.has("--to") ? arguments.value("--to") : "float16";
    const DType dtype = parseDType(text).value_or(DType::Unknown);
    if (dtype == DType::Float16 || dtype == DType::BFloat16) return dtype;
    throw Error({.place = "--to", .cause = fmt::format("expected float16 or bfloat16, found \"{}\"", printable(text))});
}

/// The file is what ships, so the error that is reported is the file's.
void measureWrittenFile(const Analysis& original, const std::string& path, PrecisionResult& result) {
    const auto written = std::make_shared<const Document>(readDocument(Input::open(path), terminalProgress()));
    result.error = errorOfConverted(original, *analyse(written, terminalProgress()), terminalProgress());
    result.notes.push_back(fmt::format("The error is that of {}, read back from the disk.", path));
}

int precision(const Arguments& arguments) {
    const bool json = wantsJson(arguments);
    const PrecisionRequest request{narrowDTypeOf(arguments),     toleranceOf(arguments),
                                   arguments.all("--keep"),      arguments.all("--release"),
                                   arguments.has("--narrow-io"), numberOf(arguments, "--headroom", kUsualHeadroom, 1)};
    const std::string output = arguments.value("--output"), list = arguments.value("--keep-list");
    const std::string ending = lowered(std::filesystem::path(output).extension().string());
    if (!ending.empty() && ending != ".json" && !namesWritableModel(output))
        throw Error(
            {.file = output, .cause = "its ending names neither a model that we can write nor a graph file (.json)"});
    Document document = openDocument(arguments);
    applySamples(document, arguments);
    protectInput(document, arguments, Output::GraphFile);
    if (!list.empty()) guardOf(document, arguments).check(list);
    if (!list.empty() && std::filesystem::weakly_canonical(list) == std::filesystem::weakly_canonical(output))
        throw Error({.file = list, .cause = "the model and the list cannot both be written there"});

    const Analysis& analysis = analyseAndWarn(std::move(document));
    PrecisionResult result = choosePrecision(analysis, request, terminalProgress());
    if (arguments.has("--output")) writeDocument(*result.converted->document, arguments);
    std::error_code missing;
    if (namesWritableModel(output) && std::filesystem::is_regular_file(output, missing) && std::isfinite(result.error))
        measureWrittenFile(analysis, output, result);
    if (!list.empty()) saveKeepList(result, list);
    clearProgress();
    std::ostream& out = output == "-" ? std::cerr : std::cout;
    json ? writePrecisionJson(result, out) : writePrecisionText(result, arguments.has("--all"), out);
    if (json && result.hasMadeUpValues) std::cerr << "warning: " << kMadeUpSamples << '\n';
    return result.isMet() ? Fine : Findings;
}

}  // namespace

Command precisionCommand() {
    return {"precision", "Convert a model to 16-bit floats, and keep wide only the ops that must be",
            withModelParameters({
                {"--to", "DTYPE", "float16 (the default) or bfloat16"},
                toleranceParameter(),
                samplesParameter(),
                {"--headroom", "FACTOR",
                 fmt::format("Leave room for values this many times the samples'; {} by default", kUsualHeadroom)},
                {"--keep", "NAME", "Keep this node, scope or op type in float32", true},
                {"--release", "NAME", "Make this node, scope or op type narrow, whatever its numbers", true},
                {"--narrow-io", "", "Narrow the model's inputs and outputs too"},
                {"--keep-list", "FILE", "Write the names of the ops to keep: one a line, or as a list in a .json"},
                {"--all", "", "List every op that is kept"},
                textOrJsonParameter(),
                {"-o,--output", "OUT", "Write the converted model, or a graph file"},
            }),
            precision};
}

}  // namespace kernelscope::cli
