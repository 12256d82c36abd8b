#pragma once

#include <mutex>
#include <nlohmann/json.hpp>

#include "engine/frameworks/onnx/probe/program/c_api.h"

namespace kernelscope::probe {

/// Makes sessions in one library. `probe.cpp`, one folder up, writes the requests and reads the answers.
class Sessions {
public:
    /// Throws `Failure`.
    Sessions(const Api& api, const nlohmann::json& plugins);

    /// By their full names.
    std::vector<std::string> builtInProviders() const;
    std::vector<std::string> pluggedInProviders() const;
    /// A failure is an answer too, with the `stage` that it came in.
    nlohmann::json serve(const nlohmann::json& request);

private:
    static void keepLine(void* self, int severity, Text category, Text id, Text place, Text message);

    std::vector<Device> devices() const;
    Options optionsFor(const nlohmann::json& request) const;
    void appendProvider(Options options, const std::string& name, const nlohmann::json& settings) const;
    nlohmann::json partitionsOf(Session session) const;

    const Api& m_api;
    Environment m_environment = nullptr;
    bool m_hasPlugins = false;
    std::vector<std::string> m_customOpLibraries;
    std::mutex m_logLock;
    nlohmann::json m_log;
};

}  // namespace kernelscope::probe
