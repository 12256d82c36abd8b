#include "engine/drawing/layouter.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "engine/base/text.h"

namespace kernelscope {
namespace {

constexpr std::size_t kMostForGraphviz = 900;  // vertices and lines; `dot` takes over 50 ms on more
constexpr std::size_t kMostAnswers = 20'000;
constexpr int kMostFailuresInARow = 3;
constexpr int kPollMilliseconds = 25;

bool isOnePath(const Layers& layers) {
    std::vector<bool> taken(layers.vertices.size());
    for (const Layers::Vertex& vertex : layers.vertices) {
        if (taken[vertex.row]) return false;
        taken[vertex.row] = true;
    }
    return true;
}

}  // namespace

std::filesystem::path layoutProgram() {
    const std::filesystem::path name = "kernelscope-cli";
    std::error_code error;
    const std::filesystem::path beside = std::filesystem::read_symlink("/proc/self/exe", error).parent_path() / name;
    return std::filesystem::exists(beside, error) ? beside : name;
}

Layouter::Layouter(std::chrono::milliseconds deadline, std::filesystem::path program)
    : m_deadline(deadline), m_program(std::move(program)) {}

Layouter::~Layouter() { stop(); }

void Layouter::start() {
    // A socket, not a pipe: writing to a dead child must not raise SIGPIPE.
    std::array<int, 2> ends{};
    if (m_child >= 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    std::string program = m_program.string();
    std::string command = "layout";
    const std::array<char*, 3> arguments{program.data(), command.data(), nullptr};
    m_socket = ends[0];
    if (posix_spawnp(&m_child, program.c_str(), &actions, nullptr, arguments.data(), environ) != 0) {
        m_child = -1;
        stop();
    }
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
}

void Layouter::stop() {
    if (m_socket >= 0) close(m_socket);
    if (m_child >= 0) {
        kill(m_child, SIGKILL);
        waitpid(m_child, nullptr, 0);
    }
    m_socket = m_child = -1;
}

std::nullopt_t Layouter::fail(std::string cause) {
    stop();
    ++m_failuresInARow;
    m_failure = std::move(cause);
    return std::nullopt;
}

std::optional<std::vector<double>> Layouter::ask(const std::string& request, std::size_t vertices, Progress& progress) {
    start();
    if (m_child < 0) return fail(fmt::format("{} could not be started", m_program.string()));
    const auto deadline = std::chrono::steady_clock::now() + m_deadline;
    // A request is far smaller than the socket's buffer.
    if (send(m_socket, request.data(), request.size(), MSG_NOSIGNAL | MSG_DONTWAIT) != std::ssize(request)) {
        return fail("Graphviz stopped");
    }
    std::string reply;
    while (!reply.ends_with('\n')) {
        if (std::chrono::steady_clock::now() > deadline) {
            return fail(fmt::format("Graphviz took more than {} ms", m_deadline.count()));
        }
        pollfd waiting{m_socket, POLLIN, 0};
        if (poll(&waiting, 1, kPollMilliseconds) <= 0) {
            if (!progress.cancelled()) continue;
            stop();
            throw Cancelled();
        }
        std::array<char, 4096> buffer{};
        const ssize_t size = read(m_socket, buffer.data(), buffer.size());
        if (size <= 0) return fail("Graphviz stopped");
        reply.append(buffer.data(), size);
    }
    std::vector<double> centres;
    for (const std::string_view word : split(trimmed(reply), ' ')) {
        if (const std::optional<std::int64_t> centre = parseInteger(word)) centres.push_back(*centre);
    }
    if (centres.size() != vertices) return fail("Graphviz gave no positions");
    m_failuresInARow = 0;
    ++m_graphvizLayouts;
    return centres;
}

std::vector<double> Layouter::place(const Layers& layers, Progress& progress) {
    std::string request = toText(layers);
    if (const auto known = m_answers.find(request); known != m_answers.end()) return known->second;
    std::optional<std::vector<double>> centres;
    if (!isOnePath(layers) && layers.vertices.size() + layers.lines.size() <= kMostForGraphviz &&
        m_failuresInARow < kMostFailuresInARow) {
        centres = ask(request, layers.vertices.size(), progress);
    }
    if (m_answers.size() == kMostAnswers) m_answers.clear();
    return m_answers[std::move(request)] = centres ? std::move(*centres) : placePlainly(layers);
}

}  // namespace kernelscope
