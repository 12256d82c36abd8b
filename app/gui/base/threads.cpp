#include "app/gui/base/threads.h"

#include <sys/resource.h>
#include <unistd.h>

#include <QCoreApplication>
#include <QEvent>
#include <QThread>
#include <QThreadPool>
#include <atomic>

namespace kernelscope {
namespace {

// Work that was cancelled may hold its thread until its next step; it must not keep newer work waiting.
constexpr int kFewestThreads = 8;

/// Both sides of a queue touch this, since the thread sanitizer cannot see the locks inside Qt's queues.
std::atomic<unsigned> handOvers;

class Task : public QRunnable {
public:
    explicit Task(std::function<void()> work) : m_work(std::move(work)) { ++handOvers; }

    void run() override {
        ++handOvers;
        yieldToWindow();
        m_work();
    }

private:
    std::function<void()> m_work;
};

struct CallEvent : QEvent {
    explicit CallEvent(std::function<void()> made) : QEvent(QEvent::User), call(std::move(made)) { ++handOvers; }

    std::function<void()> call;
};

class CallReceiver : public QObject {
public:
    CallReceiver() { moveToThread(QCoreApplication::instance()->thread()); }

protected:
    void customEvent(QEvent* event) override {
        ++handOvers;
        static_cast<CallEvent*>(event)->call();
    }
};

}  // namespace

void yieldToWindow() {
#ifdef Q_OS_LINUX
    // There Qt's priorities do nothing, short of one that would starve the work. Each thread has a niceness of its own.
    constexpr int kNiceness = 5;
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, getpid()) + kNiceness);
#else
    QThread::currentThread()->setPriority(QThread::LowPriority);
#endif
}

void runInBackground(std::function<void()> work) {
    QThreadPool& pool = *QThreadPool::globalInstance();
    if (pool.maxThreadCount() < kFewestThreads) pool.setMaxThreadCount(kFewestThreads);
    pool.start(new Task(std::move(work)));
}

void onWindowThread(std::function<void()> call) {
    if (!QCoreApplication::instance()) return;
    static auto* const receiver = new CallReceiver;  // never destroyed, since workers may outlive main
    QCoreApplication::postEvent(receiver, new CallEvent(std::move(call)));
}

}  // namespace kernelscope
