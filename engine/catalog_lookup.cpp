#include <algorithm>
#include <map>
#include <mutex>

#include "engine/base/json_parser.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/catalog.h"
#include "engine/framework.h"
#include "engine/named_input.h"
#include "engine/readers/graph_json/references.h"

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
    for (const Framework& framework : allFrameworks()) {
        if (input.isFolder && framework.readInstallation) return framework.readInstallation(input);
    }
    const std::string head = input.head();
    for (const RegistryFormat& format : allRegistryFormats()) {
        if (format.recognises(head)) return format.read(input);
    }
    throw Error({.file = input.name,
                 .cause = "this is not a registry",
                 .hint = "A registry is Kernelscope's own JSON, a framework's op_info.config, or what a script of "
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
    if (const Policy* policy = policyNamed(name)) return *policy;
    std::vector<std::string> names;
    for (const Policy* policy : allPolicies()) names.emplace_back(policy->info().name);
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
    return cachedRegistry(fs::absolute(path, missing).string(),
                          (path.has_filename() ? path : path.parent_path()).filename().string(), changed,
                          [&] { return Input::open(path); });
}

std::filesystem::path registryFileOf(const Document& document) {
    const std::string& name = document.target.registry;
    const auto isBuiltIn = [&name](const auto& file) { return equalIgnoringCase(file.first, name); };
    if (name.empty() || std::ranges::any_of(builtInRegistryFiles(), isBuiltIn)) return {};
    return References(document.path).resolve(name);
}

std::shared_ptr<const Registry> registryOf(const Document& document) {
    const Target& target = document.target;
    if (target.registry.empty()) return loadRegistry(findPolicy(target.policy).registryFor(target.options));
    return loadRegistry(target.registry, References(document.path).folderOf(target.registry));
}

std::shared_ptr<const Analysis> analyse(std::shared_ptr<const Document> document, Progress& progress,
                                        const Analysis* previous) {
    const std::string file = document->path.empty() ? document->name : document->path.string();
    const Policy* policy = nullptr;
    std::shared_ptr<const Registry> registry;
    try {
        policy = &findPolicy(document->target.policy);
        registry = registryOf(*document);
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
    std::error_code unusable;  // as a name is that is too long for a file
    if (!name.starts_with(kPrefix) || fs::exists(name, unusable)) return Input::open(name);
    std::vector<std::string> names;
    for (const Sample& sample : allSamples()) {
        if (sample.name == name.substr(kPrefix.size())) return sample.input;
        names.push_back(sample.name);
    }
    const std::string guess =
        didYouMean(name.substr(kPrefix.size()), std::vector<std::string_view>(names.begin(), names.end()));
    throw Error({.file = name,
                 .cause = "there is no such sample",
                 .hint = guess.empty() ? "kernelscope-cli list shows them." : guess});
}

}  // namespace kernelscope
