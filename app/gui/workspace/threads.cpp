#include "app/gui/workspace/threads.h"

#include <sys/resource.h>
#include <unistd.h>

#include <QCoreApplication>
#include <QThreadPool>
#include <deque>
#include <mutex>

namespace kernelscope {
namespace {

// Work that was cancelled may hold its thread until its next step; it must not keep newer work waiting.
constexpr int kFewestThreads = 8;

/// Calls on their way to another thread. Qt only does the waking: the thread sanitizer cannot see its locks, and could
/// check nothing that passed through its queues.
class Mailbox {
public:
    void put(std::function<void()> call) {
        const std::lock_guard lock(m_mutex);
        m_calls.push_back(std::move(call));
    }

    void runOne() {
        std::unique_lock lock(m_mutex);
        const std::function<void()> call = std::move(m_calls.front());
        m_calls.pop_front();
        lock.unlock();
        call();
    }

private:
    std::mutex m_mutex;
    std::deque<std::function<void()>> m_calls;
};

// Never destroyed, since workers may outlive main.
Mailbox& backgroundMail() {
    static auto* const mailbox = new Mailbox;
    return *mailbox;
}

Mailbox& windowMail() {
    static auto* const mailbox = new Mailbox;
    return *mailbox;
}

class WindowMailReader : public QObject {
public:
    WindowMailReader() { moveToThread(QCoreApplication::instance()->thread()); }

protected:
    void customEvent(QEvent* /*event*/) override { windowMail().runOne(); }
};

}  // namespace

void yieldToWindow() {
    constexpr int kNiceness = 5;
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + kNiceness);
}

void runInBackground(std::function<void()> work) {
    QThreadPool& pool = *QThreadPool::globalInstance();
    if (pool.maxThreadCount() < kFewestThreads) pool.setMaxThreadCount(kFewestThreads);
    backgroundMail().put(std::move(work));
    pool.start([] {
        yieldToWindow();
        backgroundMail().runOne();
    });
}

void onWindowThread(std::function<void()> call) {
    if (!QCoreApplication::instance()) return;
    static auto* const reader = new WindowMailReader;
    windowMail().put(std::move(call));
    QCoreApplication::postEvent(reader, new QEvent(QEvent::User));
}

}  // namespace kernelscope
