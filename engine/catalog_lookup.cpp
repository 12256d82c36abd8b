#include <algorithm>
#include <map>
#include <mutex>

#include "engine/base/json_parser.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/catalog.h"
#include "engine/named_input.h"

namespace kernelscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRegistryFolder = "registries/", kRegistryEnding = ".json";

[[noreturn]] void refuseName(std::string_view what, std::string_view name, const std::vector<std::string>& names) {
    const std::string hint = didYouMean(name, std::vector<std::string_view>(names.begin(), names.end()));
    throw Error({.cause = fmt::format("there is no {} named \"{}\"", what, name),
                 .hint = fmt::format("{}{}The choices are {}.", hint, hint.empty() ? "" : " ", listed(names))});
}

Input inputOf(const Resource& resource) {
    return {.name = fs::path(resource.path).filename().string(), .bytes = resource.bytes};
}

std::vector<std::pair<std::string, Input>> builtInRegistryFiles() {
    std::vector<std::pair<std::string, Input>> files;
    for (const Resource& resource : allResources()) {
        if (resource.path.starts_with(kRegistryFolder) && resource.path.ends_with(kRegistryEnding)) {
            files.emplace_back(fs::path(resource.path).stem().string(), inputOf(resource));
        }
    }
    return files;
}

Registry readRegistry(const Input& input) {
    const std::string head = input.head();
    for (const RegistryFormat& format : allRegistryFormats()) {
        if (format.recognises(head)) return format.read(input);
    }
    throw Error({.file = input.name,
                 .cause = "this is not a registry",
                 .hint = "A registry is Kernelscope's own JSON, MindSpore's op_info.config, or what a script of "
                         "resources/registries/generate wrote."});
}

std::shared_ptr<const Registry> cachedRegistry(const std::string& key, const std::string& name,
                                               fs::file_time_type changed, const std::function<Input()>& open) {
    static std::mutex lock;
    static std::map<std::string, std::pair<fs::file_time_type, std::shared_ptr<const Registry>>> cache;
    const std::scoped_lock guard(lock);
    auto& [stamp, registry] = cache[key];
    if (!registry || stamp != changed) {
        Registry fresh = readRegistry(open());
        fresh.info.name = name;
        registry = std::make_shared<const Registry>(std::move(fresh));
        stamp = changed;
    }
    return registry;
}

}  // namespace

const Policy& findPolicy(std::string_view name) {
    if (name.empty()) return *allPolicies().front();
    std::vector<std::string> names;
    for (const Policy* policy : allPolicies()) {
        if (equalIgnoringCase(policy->info().name, name)) return *policy;
        names.emplace_back(policy->info().name);
    }
    refuseName("policy", name, names);
}

const ReportFormat& findReportFormat(std::string_view name) {
    std::vector<std::string> names;
    for (const ReportFormat& format : allReportFormats()) {
        if (equalIgnoringCase(format.name, name)) return format;
        names.emplace_back(format.name);
    }
    refuseName("report format", name, names);
}

std::vector<std::string> builtInRegistries(const Policy& policy) {
    const PolicyInfo& info = policy.info();
    std::vector<std::string> names{std::string(info.defaultRegistry)};
    // Parsing them would hold up the window. A family's registries share the first word of their names, and where two
    // families do, each registry states its own at its start.
    const std::string_view firstWord = info.defaultRegistry.substr(0, info.defaultRegistry.find('-'));
    const std::string key = R"("family": ")", ownFamily = fmt::format("{}{}\"", key, info.registryFamily);
    for (const auto& [name, input] : builtInRegistryFiles()) {
        const std::string_view start = input.bytes.substr(0, 256);
        const bool ofAnother = start.find(key) != std::string::npos && start.find(ownFamily) == std::string::npos;
        if (name != info.defaultRegistry && name.starts_with(firstWord) && !ofAnother) names.push_back(name);
    }
    return names;
}

std::shared_ptr<const Registry> loadRegistry(std::string_view nameOrPath, const fs::path& folder) {
    std::vector<std::string> names;
    for (const auto& file : builtInRegistryFiles()) {
        if (equalIgnoringCase(file.first, nameOrPath))
            return cachedRegistry(file.first, file.first, {}, [&] { return file.second; });
        names.push_back(file.first);
    }
    const fs::path path = folder / nameOrPath;
    std::error_code missing;
    const fs::file_time_type changed = fs::last_write_time(path, missing);
    const bool looksLikeFile =
        nameOrPath.find('/') != std::string_view::npos || path.extension() == ".json" || path.extension() == ".config";
    if (missing && !looksLikeFile) refuseName("registry file or built-in registry", nameOrPath, names);
    return cachedRegistry(fs::absolute(path).string(), path.filename().string(), changed,
                          [&] { return Input::open(path); });
}

Document readDocument(const Input& input, Progress& progress) {
    const std::string head = input.head();
    const auto readers = allReaders();
    const auto reader = std::ranges::find_if(readers, [&](const Reader& one) { return one.recognises(input, head); });
    if (reader == readers.end()) {
        if (!input.isFolder && trimmed(head).empty()) throw Error({.file = input.name, .cause = "the file is empty"});
        if (std::ranges::any_of(allRegistryFormats(),
                                [&](const RegistryFormat& format) { return format.recognises(head); })) {
            throw Error({.file = input.name,
                         .cause = "this is a registry, not a graph",
                         .hint = "Open a graph, and give this file with --registry."});
        }
        std::vector<std::string> titles;
        for (const Reader& one : readers) {
            if (!one.title.empty()) titles.emplace_back(one.title);
        }
        throw Error({.file = input.name,
                     .cause = "this is no kind of file that Kernelscope reads",
                     .hint = fmt::format("It reads: {}.", fmt::join(titles, "; "))});
    }
    Document document = reader->read(input, progress);
    if (document.format.empty()) document.format = reader->name;
    if (document.path.empty()) document.path = input.path;
    if (document.name.empty()) document.name = input.stem();
    return document;
}

std::shared_ptr<const Analysis> analyse(std::shared_ptr<const Document> document, Progress& progress,
                                        const Analysis* previous) {
    const Target& target = document->target;
    const std::string file = document->path.empty() ? document->name : document->path.string();
    const Policy* policy = nullptr;
    std::shared_ptr<const Registry> registry;
    try {
        policy = &findPolicy(target.policy);
        registry = loadRegistry(target.registry.empty() ? policy->registryFor(target.options) : target.registry,
                                document->path.parent_path());
    } catch (const Error& error) {
        if (!error.diagnostic().file.empty()) throw;
        throw Error({.file = file,
                     .place = policy ? "target.registry" : "target.policy",
                     .cause = error.diagnostic().cause,
                     .hint = error.diagnostic().hint});
    }
    if (!registry->info.family.empty() && registry->info.family != policy->info().registryFamily) {
        throw Error({.file = file,
                     .place = "target.registry",
                     .cause = fmt::format("the policy {} cannot read {}, a registry of the family {}",
                                          policy->info().name, registry->info.name, registry->info.family),
                     .hint = fmt::format("Its built-in registries: {}.", listed(builtInRegistries(*policy)))});
    }
    return analyseWith(std::move(document), *policy, std::move(registry), progress, previous);
}

std::vector<Sample> allSamples() {
    constexpr std::string_view kIndex = "samples/index.json";
    const Json index = parseJson(findResource(kIndex).value(), kIndex);
    std::vector<Sample> samples;
    for (const Json& entry : index.items()) {
        const std::string path = fmt::format("samples/{}", entry["file"].text());
        const Input input = inputOf({path, findResource(path).value()});
        samples.push_back({input.stem(), std::string(entry["title"].text()), input});
    }
    return samples;
}

Input openInput(const std::string& name) {
    constexpr std::string_view kPrefix = "sample:";
    if (!name.starts_with(kPrefix) || std::filesystem::exists(name)) return Input::open(name);
    for (const Sample& sample : allSamples()) {
        if (sample.name == name.substr(kPrefix.size())) return sample.input;
    }
    throw Error({.file = name, .cause = "there is no such sample", .hint = "kernelscope-cli list shows them."});
}

}  // namespace kernelscope
