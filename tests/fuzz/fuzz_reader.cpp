// A libFuzzer target for each reader: KERNELSCOPE_FUZZ names one of the catalog's, or `registry`.
// Whatever is read is also selected, reported and saved, since a reader may let through what a later step trusts.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "engine/catalog.h"

namespace {

using namespace kernelscope;

std::string_view wanted() {
    const char* name = std::getenv("KERNELSCOPE_FUZZ");
    return name ? name : "";
}

void readAsRegistry(const Input& input) {
    for (const RegistryFormat& format : allRegistryFormats()) {
        if (format.recognises(input.head())) format.read(input);
    }
}

void readAsDocument(const Reader& reader, const Input& input) {
    Progress progress;
    if (!reader.recognises(input, input.head())) return;
    Document document = reader.read(input, progress);
    document.target.registry.clear();  // a path would send the fuzzer through the file system
    const auto analysis = analyse(std::make_shared<const Document>(std::move(document)), progress);
    std::ostringstream out;
    findReportFormat("json").write({*analysis, progress}, out);
    graphFileText(*analysis->document);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const auto readers = allReaders();
    const auto reader = std::ranges::find(readers, wanted(), &Reader::name);
    if (reader == readers.end() && wanted() != "registry") {
        std::cerr << "Set KERNELSCOPE_FUZZ to one of: registry";
        for (const Reader& one : readers) std::cerr << ' ' << one.name;
        std::cerr << '\n';
        std::_Exit(2);
    }
    const Input input{.name = "fuzzed", .bytes = {reinterpret_cast<const char*>(data), size}};
    try {
        reader == readers.end() ? readAsRegistry(input) : readAsDocument(*reader, input);
    } catch (const Error& refusal) {
        if (refusal.diagnostic().cause.empty()) std::abort();
    }
    return 0;
}
