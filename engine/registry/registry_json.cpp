#include "engine/registry/registry_json.h"

#include <array>

#include "engine/base/json_parser.h"
#include "engine/base/text.h"
#include "engine/graph/type_json.h"

namespace kernelscope {

bool isRegistryJson(std::string_view head) { return head.find("\"kernelscope_registry\"") != std::string_view::npos; }

Registry readRegistryJson(const Input& input) {
    constexpr auto kEntryKeys = std::to_array<std::string_view>({"op", "domain", "backend", "kernels"});
    constexpr auto kTopKeys = std::to_array<std::string_view>(
        {"kernelscope_registry", "name", "framework", "version", "origin", "licence", "family", "ops"});

    const std::string text = input.text();
    const JsonSource source{input.name, text};
    const Json json = parseJson(text, input.name);
    const JsonField root(json, source);
    if (const JsonField version = root.required("kernelscope_registry"); version.integer() != 1) {
        version.fail(fmt::format("format version {} is not one that this release reads", version.integer()));
    }

    Registry registry;
    const auto textOf = [&root](std::string_view key) { return std::string(root[key].text()); };
    registry.info = {textOf("name"),   textOf("framework"), textOf("version"),
                     textOf("origin"), textOf("licence"),   textOf("family")};
    registry.details = root.others(kTopKeys);
    const JsonField ops = root.required("ops");
    for (std::size_t index = 0; index < ops.size(); ++index) {
        const JsonField entry = ops.at(index);
        const Symbol backend(entry["backend"].text());
        registry.add({Symbol(entry.required("op").text()), Symbol(entry["domain"].text()), backend,
                      readKernels(entry["kernels"], backend), entry.others(kEntryKeys)});
    }
    return registry;
}

}  // namespace kernelscope
