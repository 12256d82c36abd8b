#include "engine/base/drafts.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <set>
#include <thread>

#include "engine/base/output_file.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDraftStart = ".kernelscope-", kDraftEnd = ".tmp";

struct Drafts {
    std::recursive_mutex lock;
    std::set<fs::path> unfinished, sweptFolders;
};

/// Never destroyed, since a signal may come while the program ends.
Drafts& drafts() {
    static auto* const kDrafts = new Drafts;
    return *kDrafts;
}

std::atomic<bool> catchesSignals;
/// A signal handler may do little more than write to this pipe. A thread at its other end does the work.
std::atomic<int> toCleaner = -1;

void dieOf(int signal) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void waitForCleaner(int signal) {
    // The cleaner may need a lock that this very thread holds, so the wait has an end.
    constexpr unsigned kSeconds = 5;
    if (toCleaner >= 0 && write(toCleaner, &signal, sizeof signal) > 0)
        sleep(kSeconds);  // NOLINT(concurrency-mt-unsafe): POSIX lists it as safe in a handler
    dieOf(signal);
}

void startCleaner() {
    std::array<int, 2> ends{};
    if (!catchesSignals || toCleaner >= 0 || pipe(ends.data()) != 0) return;
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
    // The thread inherits the mask, and so never runs the handler itself.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread([from = ends[0]] {
        int signal = 0;
        if (read(from, &signal, sizeof signal) <= 0) return;
        drafts().lock.lock();  // for good, so that no new draft is made
        std::error_code ignored;
        for (const fs::path& path : drafts().unfinished) fs::remove_all(path, ignored);
        sigset_t none;
        sigemptyset(&none);
        std::signal(signal, SIG_DFL);
        pthread_sigmask(SIG_SETMASK, &none, nullptr);
        std::raise(signal);
    }).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    toCleaner = ends[1];
}

/// Its writer holds a lock on a draft, which also tells of one on another machine.
bool isAbandoned(const fs::path& file) {
    const std::string name = file.filename().string();
    if (!name.starts_with(kDraftStart) || !name.ends_with(kDraftEnd)) return false;
    const std::size_t digits = name.find_first_of("-.", kDraftStart.size()) - kDraftStart.size();
    const auto process = static_cast<pid_t>(parseInteger(name.substr(kDraftStart.size(), digits)).value_or(0));
    if (process <= 0 || (process != getpid() && (kill(process, 0) == 0 || errno != ESRCH))) return false;
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0) return false;
    const bool isFree = flock(descriptor, LOCK_SH | LOCK_NB) == 0;
    close(descriptor);
    return isFree;
}

void sweep(const fs::path& folder) {
    std::error_code ignored;
    for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
        if (isAbandoned(entry->path())) fs::remove(entry->path(), ignored);
    }
}

}  // namespace

Unfinished::Unfinished(fs::path path) : m_path(std::move(path)) {
    const auto held = holdSignals();
    startCleaner();
    drafts().unfinished.insert(m_path);
}

Unfinished::~Unfinished() {
    const auto held = holdSignals();
    std::error_code ignored;
    fs::remove_all(m_path, ignored);
    drafts().unfinished.erase(m_path);
}

fs::path freeDraftName(const fs::path& folder) {
    const auto held = holdSignals();
    if (drafts().sweptFolders.insert(folder).second) sweep(folder);
    std::error_code ignored;
    for (std::size_t count = 0;; ++count) {
        fs::path path = folder / fmt::format("{}{}{}{}", kDraftStart, getpid(),
                                             count == 0 ? "" : fmt::format("-{}", count), kDraftEnd);
        if (!drafts().unfinished.contains(path) && !fs::exists(fs::symlink_status(path, ignored))) return path;
    }
}

std::unique_lock<std::recursive_mutex> holdSignals() { return std::unique_lock(drafts().lock); }

void removeDraftsOnSignals() {
    catchesSignals = true;
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, SIGXFSZ}) {
        // One that the caller has us ignore, as nohup does, stays ignored.
        if (std::signal(signal, waitForCleaner) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
}

}  // namespace kernelscope
