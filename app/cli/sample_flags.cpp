#include "app/cli/sample_flags.h"

#include <charconv>

#include "engine/analysis/marks.h"
#include "engine/base/text.h"
#include "engine/run/input_samples.h"

namespace kernelscope::cli {

Parameter samplesParameter() {
    return {"--input", "SAMPLE", "NAME=FILE (.npy, .npz or .pb), an .npz with all inputs, or a folder of samples",
            true};
}

Parameter toleranceParameter() {
    return {"--tolerance", "T",
            fmt::format("The largest error of an output, over its largest magnitude; {} by default", kUsualTolerance)};
}

void applySamples(Document& document, const Arguments& arguments) {
    if (arguments.has("--input")) document.samples = samplesFrom(document.graph, arguments.all("--input"));
}

double numberOf(const Arguments& arguments, std::string_view flag, double usual, double least) {
    if (!arguments.has(flag)) return usual;
    const std::string text = arguments.value(flag);
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc() && end == text.data() + text.size() && number >= least && std::isfinite(number))
        return number;
    throw Error({.place = std::string(flag),
                 .cause = fmt::format("expected a number from {} up, such as {}, found \"{}\"", least, usual,
                                      printable(text))});
}

double toleranceOf(const Arguments& arguments) { return numberOf(arguments, "--tolerance", kUsualTolerance, 0); }

}  // namespace kernelscope::cli
