#pragma once

#include <cstdint>
#include <functional>

namespace kernelscope::kernels {

/// While it lives, says how the kernels called from this thread run. Without one they use every core.
class ThreadSettings {
public:
    /// 0 threads means every core. Long kernels call `checkpoint` now and then; it throws to stop them.
    explicit ThreadSettings(int threads, std::function<void()> checkpoint = {});
    ~ThreadSettings();
    ThreadSettings(const ThreadSettings&) = delete;
    ThreadSettings& operator=(const ThreadSettings&) = delete;

    static int threads();
    static void checkpoint();

private:
    int m_threads;
    std::function<void()> m_checkpoint;
    const ThreadSettings* m_outer;
};

/// Below this many bytes read and written, waking a second thread costs about as much as it saves.
inline constexpr std::int64_t kThreadsFromBytes = std::int64_t{4} << 20;

/// Calls `work(begin, end)` on pieces of 0..count, on several threads if that pays.
/// `bytesPerItem` is what an item reads and writes, or for arithmetic the traffic that would take as long.
void parallelFor(std::int64_t count, std::int64_t bytesPerItem,
                 const std::function<void(std::int64_t, std::int64_t)>& work);

}  // namespace kernelscope::kernels
