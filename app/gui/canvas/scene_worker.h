#pragma once

#include <QObject>
#include <QPointer>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "engine/drawing/scene.h"

namespace kernelscope {

/// The thread that owns a canvas's folds and its Graphviz child. Requests that pile up are answered by one scene.
class SceneWorker {
public:
    using Change = std::function<void(Folding&)>;
    struct Request {
        std::optional<std::shared_ptr<const Analysis>> analysis;  ///< if it changed
        bool keepFolds = true;
        std::vector<Change> changes;
    };
    struct Result {
        std::shared_ptr<const Scene> scene;  ///< null without an analysis, or if it could not be built
        std::string failure;
    };

    /// `deliver` runs on `receiver`'s thread, and only for the latest request. `receiver` must outlive the worker.
    SceneWorker(QObject* receiver, std::function<void(const Result&)> deliver);
    ~SceneWorker();
    SceneWorker(const SceneWorker&) = delete;
    SceneWorker& operator=(const SceneWorker&) = delete;

    /// Work starts when the event loop next turns, so that one action's requests travel together.
    void show(std::shared_ptr<const Analysis> analysis, bool keepFolds);
    void change(Change change);
    bool busy() const { return m_delivered != m_requested; }
    /// Lets go of something large away from the window's thread.
    void discard(std::shared_ptr<const void> garbage);

private:
    void schedule();
    void run();

    QPointer<QObject> m_receiver;
    std::function<void(const Result&)> m_deliver;
    std::uint64_t m_requested = 0, m_delivered = 0;

    std::mutex m_mutex;  // guards the members from here to the thread
    std::condition_variable m_wake;
    Request m_request;
    std::uint64_t m_released = 0;  // the latest request that the thread may start
    std::vector<std::shared_ptr<const void>> m_garbage;
    std::shared_ptr<Progress> m_progress;
    bool m_stopping = false;
    std::thread m_thread;
};

}  // namespace kernelscope
