#include "engine/base/child_process.h"

#include <gio/gio.h>
#include <gio/gunixoutputstream.h>
#include <glib-unix.h>

#include <array>
#include <optional>

namespace kernelscope {

struct Unref {
    void operator()(gpointer object) const { g_object_unref(object); }
};
template <typename T>
using Owned = std::unique_ptr<T, Unref>;

namespace {

constexpr unsigned kMillisecondsBetweenLooks = 25;

/// One request and its answer, in an event loop of their own.
class Exchange {
public:
    Exchange() {
        g_main_context_push_thread_default(m_context);
        g_source_set_callback(m_ticks, [](gpointer) -> gboolean { return G_SOURCE_CONTINUE; }, nullptr, nullptr);
        g_source_attach(m_ticks, m_context);
    }
    ~Exchange() {
        g_cancellable_cancel(m_stop.get());
        while (busy()) turn();
        g_source_destroy(m_ticks);
        g_source_unref(m_ticks);
        g_main_context_pop_thread_default(m_context);
        g_main_context_unref(m_context);
    }
    Exchange(const Exchange&) = delete;
    Exchange& operator=(const Exchange&) = delete;

    void start(std::string_view request, GOutputStream* to, GDataInputStream* from) {
        m_writing = m_reading = true;
        g_output_stream_write_all_async(to, std::to_address(request.begin()), request.size(), G_PRIORITY_DEFAULT,
                                        m_stop.get(), written, this);
        g_data_input_stream_read_line_async(from, G_PRIORITY_DEFAULT, m_stop.get(), answered, this);
    }

    bool waiting() const { return m_reading; }
    void turn() { g_main_context_iteration(m_context, TRUE); }

    std::optional<std::string> answer;

private:
    bool busy() const { return m_writing || m_reading; }

    static void written(GObject* stream, GAsyncResult* result, gpointer self) {
        g_output_stream_write_all_finish(G_OUTPUT_STREAM(stream), result, nullptr, nullptr);
        static_cast<Exchange*>(self)->m_writing = false;
    }

    static void answered(GObject* stream, GAsyncResult* result, gpointer self) {
        auto& exchange = *static_cast<Exchange*>(self);
        gsize size = 0;
        char* line = g_data_input_stream_read_line_finish(G_DATA_INPUT_STREAM(stream), result, &size, nullptr);
        if (line) exchange.answer.emplace(line, size);
        g_free(line);
        exchange.m_reading = false;
    }

    GMainContext* m_context = g_main_context_new();
    GSource* m_ticks = g_timeout_source_new(kMillisecondsBetweenLooks);
    Owned<GCancellable> m_stop{g_cancellable_new()};
    bool m_writing = false, m_reading = false;
};

}  // namespace

std::filesystem::path ownProgram(std::string_view name) {
    std::error_code error;
    const std::filesystem::path beside = std::filesystem::read_symlink("/proc/self/exe", error).parent_path() / name;
    return std::filesystem::exists(beside, error) ? beside : name;
}

struct ChildProcess::Handles {
    Owned<GSubprocessLauncher> launcher;  // keeps the child's end of its input open, so that writing raises no SIGPIPE
    Owned<GSubprocess> process;
    Owned<GOutputStream> requests;
    Owned<GDataInputStream> answers;
};

ChildProcess::ChildProcess(const std::vector<std::string>& command) : m_handles(std::make_unique<Handles>()) {
    std::array<int, 2> ends{};
    if (!g_unix_open_pipe(ends.data(), FD_CLOEXEC, nullptr)) return;
    g_unix_set_fd_nonblocking(ends[1], TRUE, nullptr);
    m_handles->requests.reset(g_unix_output_stream_new(ends[1], TRUE));
    // Leaving the descriptors alone lets GLib use posix_spawn, which is quick however large this process is.
    const auto flags = static_cast<GSubprocessFlags>(
        G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE | G_SUBPROCESS_FLAGS_INHERIT_FDS);
    m_handles->launcher.reset(g_subprocess_launcher_new(flags));
    g_subprocess_launcher_take_stdin_fd(m_handles->launcher.get(), ends[0]);

    std::vector<const char*> words;
    for (const std::string& word : command) words.push_back(word.c_str());
    words.push_back(nullptr);
    m_handles->process.reset(g_subprocess_launcher_spawnv(m_handles->launcher.get(), words.data(), nullptr));
    if (started())
        m_handles->answers.reset(g_data_input_stream_new(g_subprocess_get_stdout_pipe(m_handles->process.get())));
}

ChildProcess::~ChildProcess() {
    if (started()) g_subprocess_force_exit(m_handles->process.get());
}

bool ChildProcess::started() const { return m_handles->process != nullptr; }

ChildProcess::Answer ChildProcess::ask(std::string_view request, std::chrono::milliseconds limit,
                                       const Progress& progress) {
    if (!started()) return {.failure = Failure::Stopped};
    const auto deadline = std::chrono::steady_clock::now() + limit;
    Exchange exchange;
    exchange.start(request, m_handles->requests.get(), m_handles->answers.get());
    while (exchange.waiting()) {
        if (progress.cancelled()) throw Cancelled();
        if (std::chrono::steady_clock::now() > deadline) return {.failure = Failure::TooSlow};
        exchange.turn();
    }
    return exchange.answer ? Answer{*exchange.answer} : Answer{.failure = Failure::Stopped};
}

std::string ChildProcess::howItEnded() {
    if (!started()) return "it could not be started";
    GSubprocess* process = m_handles->process.get();
    g_subprocess_force_exit(process);  // one that only closed its output would keep us waiting
    g_subprocess_wait(process, nullptr, nullptr);
    if (g_subprocess_get_if_signaled(process)) return g_strsignal(g_subprocess_get_term_sig(process));
    return "exit status " + std::to_string(g_subprocess_get_exit_status(process));
}

}  // namespace kernelscope
