// A libFuzzer target for each reader: KERNELSCOPE_FUZZ names one of the catalog's, `registry` or `tensor`.
// A reader may let through what a later step trusts, so a share of what is read is also selected, reported and saved.
// Those steps take most of the time. Give -entropic=0: with the whole engine instrumented, that schedule takes the
// rest.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "engine/analysis/gate.h"
#include "engine/catalog.h"
#include "engine/run/tensor_files.h"

namespace {

using namespace kernelscope;

std::string_view targetName() {
    const char* name = std::getenv("KERNELSCOPE_FUZZ");
    return name ? name : "";
}

void readAsRegistryOrBaseline(const Input& input) {
    for (const RegistryFormat& format : allRegistryFormats()) {
        if (format.recognises(input.head())) format.read(input);
    }
    Gate().excuse(input);
}

void readAsDocument(const Reader& wanted, const Input& input) {
    Progress progress;
    // The last reader only says why a file is not read.
    const Reader& reader = wanted.recognises(input, input.head()) ? wanted : allReaders().back();
    if (!reader.recognises(input, input.head())) return;
    Document document = reader.read(input, progress);
    constexpr std::size_t kFollowedOneIn = 4;
    if (std::hash<std::string_view>()(input.bytes) % kFollowedOneIn != 0) return;
    document.target.registry.clear();  // a path would send the fuzzer through the file system
    const auto analysis = analyse(std::make_shared<const Document>(std::move(document)), progress);
    std::ostringstream out;
    findReportFormat("json").write({*analysis, progress}, out);
    graphFileText(*analysis->document);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const auto readers = allReaders();
    const auto reader = std::ranges::find(readers, targetName(), &Reader::name);
    if (reader == readers.end() && targetName() != "registry" && targetName() != "tensor") {
        std::cerr << "Set KERNELSCOPE_FUZZ to one of: registry tensor";
        for (const Reader& one : readers) std::cerr << ' ' << one.name;
        std::cerr << '\n';
        std::_Exit(2);
    }
    const Input input{.name = "fuzzed", .bytes = {reinterpret_cast<const char*>(data), size}};
    try {
        if (reader != readers.end()) {
            readAsDocument(*reader, input);
        } else if (targetName() == "registry") {
            readAsRegistryOrBaseline(input);
        } else {
            readTensorFile(input);
        }
    } catch (const Error& refusal) {
        if (refusal.diagnostic().cause.empty()) std::abort();
    }
    return 0;
}
