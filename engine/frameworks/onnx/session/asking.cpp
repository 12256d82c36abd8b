#include "engine/frameworks/onnx/session/asking.h"

#include <fstream>
#include <regex>

#include "engine/base/text.h"
#include "engine/frameworks/onnx/policy/providers.h"
#include "engine/frameworks/onnx/policy/releases.h"
#include "engine/frameworks/onnx/session/insertions.h"
#include "engine/frameworks/onnx/session/missed_fusions.h"
#include "engine/frameworks/onnx/session/optimised_graph.h"
#include "engine/frameworks/onnx/session/optimisers.h"
#include "engine/frameworks/onnx/session/placements.h"
#include "engine/frameworks/onnx/session/quantised.h"
#include "engine/ops/inference.h"

namespace kernelscope::onnxruntime {
namespace {

// Naming each change's optimiser takes about ten more sessions, which is quick up to this size.
constexpr std::size_t kMostOpsTriedUnasked = 1000;
constexpr std::int64_t kMostBytesTriedUnasked = 128'000'000;

/// The layouts and the integer kernels that ONNX Runtime chooses depend on it.
std::string processorName() {
    std::ifstream lines("/proc/cpuinfo");
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("model name")) return std::string(trimmed(line.substr(line.find(':') + 1)));
    }
    return "this processor";
}

std::string originOf(const Probe& probe, const SessionRequest& request) {
    std::vector<std::string> providers, options;
    for (const Symbol provider : probe.providers()) providers.push_back(provider.str());
    for (const JsonMember& option : request.options.members())
        options.push_back(fmt::format(", {}={}", option.key, option.value.text()));
    return fmt::format("ONNX Runtime {} itself (level {}{}; {}; {})", probe.version(), request.level,
                       fmt::join(options, ""), listed(providers), processorName());
}

std::string registryOf(const Probe& probe) {
    const std::optional<Release> release = Release::parse(probe.version());
    if (!release) return {};
    const bool hasCuda = std::ranges::count(probe.providers(), kCuda) > 0;
    return std::min(*release, allReleases().back()).registry(hasCuda ? kCuda : kCpu);
}

void explain(Session& session, const NamedGraph& written, const Document& document, std::string_view level) {
    std::vector<std::string> options;
    for (const JsonMember& option : document.sessionRequest->options.members()) options.push_back(option.key);
    session.guessAtCause = options.empty()
                               ? "none of the causes that we know applies"
                               : fmt::format("the session option {} may be the cause", listed(options, "or"));
    nameOptimisersByName(session, written);
    explainInsertions(session);
    findOpsLeftInFloat(session, written.graph, level);
    findMissedFusions(session, written.graph, level, document.target.options["dims"]);
    const std::size_t strangers = std::ranges::count_if(session.graph.ops(), [&session](NodeId id) {
        return !session.lineage.of(id).inserted && session.lineage.of(id).standsFor.empty();
    });
    if (strangers > 0) {
        session.caveats.push_back(
            fmt::format("No origin was found for {} of the session, so some that are shown as removed may run in them.",
                        counted(strangers, "node")));
    }
}

/// The C++ signature in an exception's text tells a user nothing.
std::string withoutSignature(const std::string& error) {
    constexpr std::size_t kLongest = 2000;
    static const std::regex kSignature(R"(/\S*/(\w+\.(?:cc|h):\d+) [^\n]{0,600}?\)(?: const)?(?: \[with [^\]]*\])? )");
    return std::regex_replace(validUtf8(error.substr(0, kLongest)), kSignature, "$1: ");
}

/// Only a failure that is surely the model's own is a verdict.
Session failedSession(const Document& document, Probe& probe, const Answer& answer) {
    const auto doubt = [&](std::string_view why) {
        return Error(
            {.file = probe.library().string(),
             .cause = fmt::format("the runtime made no session, but {}: \"{}\"", why, printable(answer.error))});
    };
    const bool lacksKernel = answer.error.find("Could not find an implementation") != std::string::npos;
    if (probe.skeleton().missingWeights > 0 && !lacksKernel)
        throw doubt("that may be for the weights that are missing");
    if (!document.modelFile && !lacksKernel) throw doubt("that may be because a graph file holds less than a model");
    if (probe.providers().front() != kCpu && probe.ask({.onCpuAlone = true, .saves = false}).error.empty())
        throw doubt(fmt::format("it makes one without {}, so that provider or its device is at fault",
                                probe.providers().front()));

    Session session{.caveats = {"The session could not be made, so the rest describes the graph as written."},
                    .failure = Session::Failure{withoutSignature(answer.error)}};
    blameOptimiser(*session.failure, probe, *document.sessionRequest, answer);
    return session;
}

/// A graph with compiled nodes cannot be saved. The one that the providers were asked about can.
Session compiledSession(const NamedGraph& written, Probe& probe, const Answer& answer, const SessionRequest& request,
                        Progress& progress) {
    if (answer.partitions.isNull()) {
        throw Error({.file = probe.library().string(),
                     .cause = "a provider compiles its nodes, and only release 1.24 and later tell which"});
    }
    const Answer basic = probe.ask({.level = request.level == "disabled" ? "disabled" : "basic", .onCpuAlone = true});
    if (!basic.error.empty()) {
        throw Error(
            {.file = probe.library().string(),
             .cause = fmt::format("the model loads, but its graph cannot be saved: \"{}\"", printable(basic.error))});
    }
    Session session = joinOptimised(written, readSavedGraph(probe.savedFile(), progress), progress);
    placeByPartitions(session, answer.partitions, placementsIn(answer, false, progress));
    session.optimisers = optimisersThatChanged(basic);
    session.caveats.emplace_back(
        "A provider compiles each of its partitions into one kernel, whose inside cannot be seen. The graph shown is "
        "the "
        "one that was partitioned; the CPU's nodes may be fused after that.");
    return session;
}

bool hasSameNodes(const Graph& graph, const Graph& original) {
    const auto isSame = [&](NodeId id) {
        return graph[id].op == original[id].op && graph[id].inputs == original[id].inputs &&
               graph[id].outputs == original[id].outputs && graph[id].attributes == original[id].attributes;
    };
    return graph.ops() == original.ops() && graph.sources() == original.sources() &&
           graph.outputs == original.outputs && std::ranges::all_of(graph.ops(), isSame) &&
           std::ranges::all_of(graph.sources(), isSame);
}

}  // namespace

Session askLibrary(const Document& document, Probe& probe, Depth depth, Progress& progress) {
    const SessionRequest& request = *document.sessionRequest;
    const Skeleton& skeleton = probe.skeleton();
    const NamedGraph written{skeleton.graph, document.modelFile.get()};
    progress.step("Asking the runtime");
    const Answer answer = probe.ask({});
    Session session;
    if (answer.error.empty()) {
        session = joinOptimised(written, readSavedGraph(probe.savedFile(), progress), progress);
        session.firstBackend = probe.providers().front();
        session.optimisers = optimisersThatChanged(answer);
        const std::vector<PlacedNode> placements = placementsIn(answer, session.firstBackend == kCpu, progress);
        placeByRules(session, placeByRecord(session, placements), document, progress);
        const bool isSmall =
            skeleton.graph.ops().size() <= kMostOpsTriedUnasked && skeleton.weightBytes <= kMostBytesTriedUnasked;
        if (depth == Depth::Full && (isSmall || request.namesOptimisers)) {
            nameOptimisersByTrial(session, written, probe, answer, progress);
        } else if (!session.optimisers.empty()) {
            session.caveats.emplace_back(
                "For a model this large, --optimisers finds which optimiser made each change.");
        }
        explain(session, written, document, request.level);
    } else if (const Answer unsaved = probe.ask({.saves = false}); !unsaved.error.empty()) {
        session = failedSession(document, probe, unsaved);
    } else if (answer.error.find("compiled nodes") != std::string::npos) {
        session = compiledSession(written, probe, unsaved, request, progress);
        session.firstBackend = probe.providers().front();
        explain(session, written, document, "disabled");
        session.remarks.clear();
    } else {
        throw Error({.file = probe.library().string(),
                     .cause = fmt::format("the model loads, but its optimised graph cannot be saved: \"{}\"",
                                          printable(answer.error))});
    }
    session.origin = originOf(probe, request);
    session.registry = registryOf(probe);
    session.canBeAskedAgain = true;
    if (skeleton.missingWeights > 0) {
        session.caveats.push_back(fmt::format(
            "Zeros stand in for {} that the model lacks. It is assumed that the real ones are optimised alike.",
            counted(skeleton.missingWeights, "weight")));
    }
    return session;
}

Session readSavedSession(const Document& document, Progress& progress) {
    const SessionRequest& request = *document.sessionRequest;
    const Document& saved = *request.saved;
    const std::string file = saved.path.empty() ? saved.name : saved.path.filename().string();
    if (!hasSameNodes(document.graph, request.savedOf))
        throw Error({.file = file, .cause = "the graph has been edited, so this is no longer its optimised form"});

    const Graph typed = inferTypes(document.graph, {"onnx", document.target.options["opsets"]}, progress).graph;
    const NamedGraph written{typed, document.modelFile.get()};
    Session session = joinOptimised(written, saved, progress);
    session.origin =
        fmt::format("{}, as ONNX Runtime saved it (the file does not tell the release or the level)", file);
    session.firstBackend = askedProviders(document.target.options).front();
    const auto isCopy = [&session](NodeId id) { return session.lineage.of(id).inserted == ConversionKind::Copy; };
    if (session.firstBackend == kCpu && std::ranges::any_of(session.graph.ops(), isCopy)) {
        session.firstBackend = kCuda;
        session.options.set("providers", Json::Array{"cuda", "cpu"});
        session.registry = allReleases().back().registry(kCuda);
        session.caveats.emplace_back("The saved graph copies values to a device, which is assumed to be CUDA's.");
    }
    placeByRules(session, placeByRecord(session, request.placements), document, progress);
    explain(session, written, document, "");
    return session;
}

}  // namespace kernelscope::onnxruntime
