#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <string_view>

namespace kernelscope {

struct Cancelled : std::exception {
    const char* what() const noexcept override { return "cancelled"; }
};

/// How long work reports itself and learns that it should stop.
class Progress {
public:
    /// Called on the worker's thread. `total` is 0 where it is not known.
    using Listener = std::function<void(std::string_view stage, std::size_t done, std::size_t total)>;

    explicit Progress(Listener listener = {}) : m_listener(std::move(listener)) {}

    /// Cheap enough for every turn of a loop: the listener hears of a new stage, then of about every hundredth of it.
    /// `stage` must outlive this object. Throws `Cancelled` once `cancel` was called.
    void step(std::string_view stage, std::size_t done = 0, std::size_t total = 0) {
        if (cancelled()) throw Cancelled();
        if (!m_listener || (stage.data() == m_stage && done >= m_reported && done - m_reported < total / 100)) return;
        m_stage = stage.data();
        m_reported = done;
        m_listener(stage, done, total);
    }

    /// May be called from any thread.
    void cancel() { m_cancelled = true; }
    bool cancelled() const { return m_cancelled.load(std::memory_order_relaxed); }

private:
    Listener m_listener;
    const char* m_stage = nullptr;
    std::size_t m_reported = 0;
    std::atomic<bool> m_cancelled = false;
};

}  // namespace kernelscope
