#include <iostream>

#include "app/cli/commands.h"
#include "engine/base/text.h"
#include "engine/catalog.h"
#include "engine/reports/text_table.h"

namespace kernelscope::cli {
namespace {

void writePolicy(const Policy& policy) {
    const PolicyInfo& info = policy.info();
    std::cout << fmt::format("{}: {}, by the rules of {}\n", info.name, info.title, info.rules);
    TextTable table;
    table.add({"--registry", fmt::format("{}", fmt::join(builtInRegistries(policy), ", "))});
    for (const PolicyOption& option : info.options) {
        std::vector<std::string> values{option.fallback.dump()};
        for (const Json& choice : option.choices) {
            if (choice != option.fallback) values.push_back(choice.dump());
        }
        table.add({fmt::format("--set {}", option.key), fmt::format("{}", fmt::join(values, ", ")),
                   std::string(option.help)});
    }
    table.write(std::cout);
    std::cout << '\n';
}

int list(const Arguments& /*arguments*/) {
    for (const Policy* policy : allPolicies()) writePolicy(*policy);
    TextTable samples;
    for (const Sample& sample : allSamples()) samples.add({"sample:" + sample.name, sample.title});
    samples.write(std::cout << "Samples\n");
    return Fine;
}

}  // namespace

Command listCommand() {
    return {"list", "List the policies with their registries and options (defaults first), and the samples", {}, list};
}

}  // namespace kernelscope::cli
