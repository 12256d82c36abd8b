#include "engine/frameworks/onnx/probe/program/sessions.h"

#include <dlfcn.h>

#include <fstream>
#include <memory>
#include <span>
#include <sstream>
#include <utility>

#include "engine/frameworks/onnx/probe/program/running.h"

namespace kernelscope::probe {
namespace {

using nlohmann::json;

constexpr int kVerbose = 0, kWarning = 2;
constexpr std::string_view kProviderSuffix = "ExecutionProvider";

std::string bytesOf(const std::string& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return std::move(bytes).str();
}

/// The generic way of appending a provider takes its short name, in capitals for some.
std::string shortNameOf(const std::string& provider) {
    const std::string name = provider.substr(0, provider.rfind(kProviderSuffix));
    return name == "Xnnpack" ? "XNNPACK" : name == "WebGpu" ? "WebGPU" : name;
}

bool holdsCustomOps(const std::string& library) {
    void* handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    return handle && dlsym(handle, "RegisterCustomOps");
}

}  // namespace

Sessions::Sessions(const Api& api, const json& plugins) : m_api(api) {
    m_api.call(kCreateEnvWithCustomLogger, keepLine, this, kWarning, "kernelscope", &m_environment);
    m_api.call(kDisableTelemetryEvents, m_environment);
    for (const json& plugin : plugins) {
        const auto& path = plugin.at("path").get_ref<const std::string&>();
        if (holdsCustomOps(path)) {
            m_customOpLibraries.push_back(path);
            continue;
        }
        m_hasPlugins = true;
        try {
            m_api.call(kRegisterExecutionProviderLibrary, m_environment,
                       plugin.at("name").get_ref<const std::string&>().c_str(), path.c_str());
        } catch (const Failure& failure) {
            throw Failure("the plug-in " + path + " cannot be registered: " + failure.what());
        }
    }
}

void Sessions::keepLine(void* self, int severity, Text /*category*/, Text /*id*/, Text place, Text message) {
    auto& sessions = *static_cast<Sessions*>(self);
    const std::scoped_lock guard(sessions.m_logLock);
    sessions.m_log.push_back({severity, place, message});
}

std::vector<Device> Sessions::devices() const {
    const Device* first = nullptr;
    std::size_t count = 0;
    if (m_hasPlugins) m_api.call(kGetEpDevices, m_environment, &first, &count);
    return {first, first + count};
}

std::vector<std::string> Sessions::builtInProviders() const {
    char** first = nullptr;
    int count = 0;
    m_api.call(kGetAvailableProviders, &first, &count);
    return {first, first + count};
}

std::vector<std::string> Sessions::pluggedInProviders() const {
    const std::vector<std::string> builtIn = builtInProviders();
    std::vector<std::string> names;
    for (const Device device : devices()) {
        const std::string name = m_api[kEpDeviceEpName](device);
        if (std::ranges::count(names, name) + std::ranges::count(builtIn, name) == 0) names.push_back(name);
    }
    return names;
}

void Sessions::appendProvider(Options options, const std::string& name, const json& settings) const {
    std::vector<Text> keys, values;
    for (const auto& [key, value] : settings.get_ref<const json::object_t&>()) {
        keys.push_back(key.c_str());
        values.push_back(value.get_ref<const std::string&>().c_str());
    }
    const std::string shortName = shortNameOf(name);
    if (shortName == "CUDA" || shortName == "Tensorrt") {
        const ProviderSlots& slots = shortName == "CUDA" ? kCuda : kTensorRt;
        ProviderOptions own = nullptr;
        m_api.call(slots.create, &own);
        m_api.call(slots.update, own, keys.data(), values.data(), keys.size());
        return m_api.call(slots.append, options, own);
    }
    for (const Device device : devices()) {
        if (name != m_api[kEpDeviceEpName](device)) continue;
        return m_api.call(kAppendExecutionProviderOfDevices, options, m_environment, &device, 1, keys.data(),
                          values.data(), keys.size());
    }
    m_api.call(kAppendExecutionProvider, options, shortName.c_str(), keys.data(), values.data(), keys.size());
}

Options Sessions::optionsFor(const json& request) const {
    Options options = nullptr;
    m_api.call(kCreateSessionOptions, &options);
    m_api.call(kSetSessionGraphOptimizationLevel, options, request.at("level").get<int>());
    m_api.call(kSetSessionLogSeverityLevel, options, request.value("verbose", false) ? kVerbose : kWarning);
    m_api.call(kSetIntraOpNumThreads, options, request.value("threads", 1));
    for (const auto& [key, value] : request.at("options").items())
        m_api.call(kAddSessionConfigEntry, options, key.c_str(), value.get_ref<const std::string&>().c_str());
    for (const auto& [name, size] : request.at("dims").items())
        m_api.call(kAddFreeDimensionOverrideByName, options, name.c_str(), size.get<std::int64_t>());
    if (const std::string path = request.value("save", ""); !path.empty())
        m_api.call(kSetOptimizedModelFilePath, options, path.c_str());
    if (const std::string prefix = request.value("profile", ""); !prefix.empty())
        m_api.call(kEnableProfiling, options, prefix.c_str());
    if (request.value("partitions", false) && m_api.has(kGetEpGraphAssignmentInfo))
        m_api.call(kAddSessionConfigEntry, options, "session.record_ep_graph_assignment_info", "1");
    for (const std::string& path : m_customOpLibraries) m_api.call(kRegisterCustomOpsLibrary, options, path.c_str());
    for (const json& provider : request.at("providers"))
        appendProvider(options, provider.at("name"), provider.at("options"));
    return options;
}

json Sessions::partitionsOf(Session session) const {
    const Partition* first = nullptr;
    std::size_t count = 0;
    m_api.call(kGetEpGraphAssignmentInfo, session, &first, &count);
    json partitions = json::array();
    for (const Partition partition : std::span(first, count)) {
        Text provider = nullptr;
        const AssignedNode* nodes = nullptr;
        std::size_t nodeCount = 0;
        m_api.call(kEpAssignedSubgraphGetEpName, partition, &provider);
        m_api.call(kEpAssignedSubgraphGetNodes, partition, &nodes, &nodeCount);
        json members = json::array();
        for (const AssignedNode node : std::span(nodes, nodeCount)) {
            Text name = nullptr, op = nullptr;
            m_api.call(kEpAssignedNodeGetName, node, &name);
            m_api.call(kEpAssignedNodeGetOperatorType, node, &op);
            members.push_back({{"name", name}, {"op", op}});
        }
        partitions.push_back({{"provider", provider}, {"nodes", std::move(members)}});
    }
    return partitions;
}

json Sessions::serve(const json& request) {
    json answer = json::object();
    Text stage = "options";
    try {
        const Options options = optionsFor(request);
        stage = "session";
        const std::string model = bytesOf(request.at("model"));
        Session made = nullptr;
        m_api.call(kCreateSessionFromArray, m_environment, model.data(), model.size(), options, &made);
        const std::unique_ptr<OrtSession, void (*)(Session)> session(made, m_api[kReleaseSession]);
        if (request.value("partitions", false) && m_api.has(kGetEpGraphAssignmentInfo))
            answer["partitions"] = partitionsOf(made);
        stage = "run";
        if (request.contains("run")) answer["outputs"] = run(m_api, made, request.at("run"));
        if (request.contains("profile")) answer["profile"] = endProfiling(m_api, made);
    } catch (const Failure& failure) {
        answer["error"] = failure.what();
        answer["stage"] = stage;
    }
    const std::scoped_lock guard(m_logLock);
    answer["log"] = std::exchange(m_log, {});
    return answer;
}

}  // namespace kernelscope::probe
