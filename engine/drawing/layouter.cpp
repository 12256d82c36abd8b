#include "engine/drawing/layouter.h"

#include "engine/base/child_process.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

constexpr std::size_t kMostForGraphviz = 900;  // vertices and lines; `dot` takes over 50 ms on more
constexpr std::size_t kMostAnswers = 20'000;
constexpr int kMostFailuresInARow = 3;

bool isOnePath(const Layers& layers) {
    std::vector<bool> taken(layers.vertices.size());
    for (const Layers::Vertex& vertex : layers.vertices) {
        if (taken[vertex.row]) return false;
        taken[vertex.row] = true;
    }
    return true;
}

}  // namespace

std::filesystem::path layoutProgram() { return ownProgram("kernelscope-cli"); }

Layouter::Layouter(std::chrono::milliseconds deadline, std::filesystem::path program)
    : m_deadline(deadline), m_program(std::move(program)) {}

Layouter::~Layouter() = default;

void Layouter::start() {
    if (!m_child) m_child = std::make_unique<ChildProcess>(std::vector<std::string>{m_program.string(), "layout"});
}

std::nullopt_t Layouter::fail(std::string cause) {
    m_child.reset();
    ++m_failuresInARow;
    m_failure = std::move(cause);
    return std::nullopt;
}

std::optional<std::vector<double>> Layouter::ask(const std::string& request, std::size_t vertices, Progress& progress) {
    start();
    if (!m_child->started()) return fail(fmt::format("{} could not be started", m_program.string()));
    // Held here while it works, so that a cancelled request takes the child with it.
    std::unique_ptr<ChildProcess> child = std::move(m_child);
    const auto [reply, failure] = child->ask(request, m_deadline, progress);
    if (failure == ChildProcess::Failure::Stopped) return fail("Graphviz stopped");
    if (failure == ChildProcess::Failure::TooSlow)
        return fail(fmt::format("Graphviz took more than {} ms", m_deadline.count()));
    m_child = std::move(child);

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
