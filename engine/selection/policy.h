#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/graph/document.h"
#include "engine/registry/registry.h"
#include "engine/selection/selection.h"
#include "engine/selection/trace.h"

namespace kernelscope {

class Walk;

/// A key of `target`. The window builds a control from it: a check box for a boolean, else a list of `choices`.
struct PolicyOption {
    std::string_view key, label, help;
    Json fallback;
    std::vector<Json> choices;
};

struct ScorePosition {
    std::string_view name, help;
};

struct PolicyInfo {
    std::string_view name;     ///< as in `target.policy`
    std::string_view title;    ///< the framework and the device, for people
    std::string_view rules;    ///< the framework and version whose rules these are
    std::string_view dialect;  ///< the name of the `Dialect` whose ops it expects
    std::string_view registryFamily, defaultRegistry;
    std::vector<PolicyOption> options;
    std::vector<ScorePosition> scorePositions;
    /// What the policy does not model; every report repeats it.
    std::vector<std::string_view> caveats;
    /// How the names start of all the policies that follow this framework on this device; empty if it is the only one.
    std::string_view family;
    /// The ops whose kernels the policy knows without a registry.
    std::vector<std::string_view> ownOps;
};

/// What is the same for every node of one analysis. Disabled backends are already gone from it.
struct Setting {
    const Registry& registry;
    const KernelTable& table;
    const Json& options;  ///< the target's, with every `PolicyOption` filled in

    /// The graph file's own candidates for the op, if it lists any.
    const std::vector<Kernel>* listedKernels(Symbol op) const {
        const auto found = table.find(op);
        return found == table.end() ? nullptr : &found->second;
    }
};

/// A value on its way to a reader.
struct Transfer {
    const TensorType& type;
    NodeKind origin;
    Port from, to;
};

/// A cure that leaves the nodes as they are.
struct OtherTarget {
    std::string title, risk;
    std::optional<std::string> registry;
    Json options;                   ///< those that change
    std::vector<std::string> code;  ///< the lines for the user
    std::string whereRun;           ///< a sentence
    bool isInModel = false;         ///< a written model holds it
};

class Policy {
public:
    virtual ~Policy() = default;
    virtual const PolicyInfo& info() const = 0;
    /// The built-in registry for a target that names none.
    virtual std::string_view registryFor(const Json& /*options*/) const { return info().defaultRegistry; }
    /// Pure: equal queries give equal traces.
    virtual Trace select(const Query& query, const Setting& setting) const = 0;
    /// Decides every op, places the sources and records the conversions.
    virtual void run(Walk& walk) const = 0;
    /// What the framework would insert on one edge. It also prices fixes and the search.
    virtual std::vector<ConversionStep> convert(const Transfer& /*transfer*/) const { return {}; }
    /// The candidates that could run in the selected one's place, if pinned. The search chooses among them.
    virtual CandidateList alternatives(const Trace& /*trace*/) const { return {}; }
    /// How a source comes to lie when a kernel that wants `port` places it.
    virtual Port placed(const Node& /*source*/, Port port, const Setting& /*setting*/) const { return port; }
    /// The shape with the format's padding; nothing if the pair has none.
    virtual std::optional<Shape> deviceShape(const Shape& shape, Port /*port*/) const { return shape; }
    /// Where the policy has a built-in registry for each release: their names, newest first. Each ends in `-RELEASE`.
    virtual std::vector<std::string> registriesByRelease(const Json& /*options*/) const { return {}; }
    /// For a reason whose role is `Cure`.
    virtual std::optional<OtherTarget> targetThatCures(const Reason& /*cure*/, const Document& /*document*/) const {
        return std::nullopt;
    }
};

}  // namespace kernelscope
