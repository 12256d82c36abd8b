// kernelscope-probe: the one process that loads ONNX Runtime. It answers each line of JSON with a line. The first names
// the library; each later one asks for a session.
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "engine/frameworks/onnx/probe/program/sessions.h"

namespace kernelscope::probe {
namespace {

using nlohmann::json;

/// Libraries print to standard output, so the answers get a descriptor of their own.
class Answers {
public:
    Answers() : m_descriptor(dup(STDOUT_FILENO)) { dup2(STDERR_FILENO, STDOUT_FILENO); }
    void send(const json& answer) const {
        dprintf(m_descriptor, "%s\n", answer.dump(-1, ' ', false, json::error_handler_t::replace).c_str());
    }

private:
    int m_descriptor;
};

/// A library that hangs must not outlive the program that asked.
void endWithParent(pid_t parent) {
    while (getppid() == parent) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    std::_Exit(1);
}

void serve(const json& opening, const Answers& answers) {
    const Api api(opening.at("library"));
    if (api.isTooOld()) return answers.send({{"version", api.version()}, {"too_old", true}});
    Sessions sessions(api, opening.at("plugins"));
    answers.send({{"version", api.version()},
                  {"providers", sessions.builtInProviders()},
                  {"plugged_in", sessions.pluggedInProviders()}});
    for (std::string line; std::getline(std::cin, line);) answers.send(sessions.serve(json::parse(line)));
}

}  // namespace
}  // namespace kernelscope::probe

int main(int argc, char** /*argv*/) {
    using namespace kernelscope::probe;
    std::string opening;
    if (argc > 1 || isatty(STDIN_FILENO) || !std::getline(std::cin, opening)) {
        std::cerr << "This program serves kernelscope-cli --runtime, and is of no use by itself.\n";
        return 2;
    }
    // NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread yet
    setenv("ORT_DISABLE_TELEMETRY", "1", 1);
    unsetenv("ORT_LOAD_CONFIG_FROM_MODEL");  // it would let the model set the session's options
    // NOLINTEND(concurrency-mt-unsafe)
    std::thread(endWithParent, getppid()).detach();
    const Answers answers;
    try {
        serve(nlohmann::json::parse(opening), answers);
    } catch (const std::exception& failure) {
        answers.send({{"error", failure.what()}});
    }
    std::_Exit(0);  // some providers crash while they are unloaded
}
