#include "engine/base/mapped_pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>

#include "engine/base/diagnostic.h"

namespace kernelscope {
namespace {

/// A signal handler may read nothing but atomics.
struct Mapping {
    std::atomic<char*> start;
    std::atomic<std::size_t> size;
    std::atomic<bool> shrank;
    std::string name;  ///< under `mappingsLock`
};

std::array<Mapping, 256> mappings;
std::mutex mappingsLock;
struct sigaction earlierAction;
std::size_t pageSize = 0;

void fillWithZeros(int signal, siginfo_t* fault, void* /*context*/) {
    for (Mapping& mapping : mappings) {
        char* start = mapping.start;
        const auto offset = reinterpret_cast<std::uintptr_t>(fault->si_addr) - reinterpret_cast<std::uintptr_t>(start);
        if (!start || offset >= mapping.size) continue;
        mapping.shrank = true;
        const std::size_t kept = offset / pageSize * pageSize;
        if (mmap(start + kept, mapping.size - kept, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
            MAP_FAILED)
            return;
    }
    // It is not ours, so it goes where it would have gone.
    sigaction(signal, &earlierAction, nullptr);
    raise(signal);
}

void catchFaults() {
    pageSize = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    struct sigaction action{};
    action.sa_sigaction = fillWithZeros;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &earlierAction);
}

struct Unmap {
    Mapping* mapping;

    void operator()(void* start) const {
        const std::scoped_lock guard(mappingsLock);
        mapping->start = nullptr;
        mapping->shrank = false;
        munmap(start, mapping->size);
    }
};

}  // namespace

Input mappedInput(int descriptor, std::size_t size, const std::filesystem::path& path) {
    const std::scoped_lock guard(mappingsLock);
    if (pageSize == 0) catchFaults();
    auto* const free = std::ranges::find_if(mappings, [](const Mapping& mapping) { return !mapping.start; });
    errno = EMFILE;
    void* start = free == mappings.end() ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED) return {};
    free->name = path.string();
    free->size = size;
    free->start = static_cast<char*>(start);
    return {.name = path.string(),
            .path = path,
            .bytes = {free->start, size},
            .owner = std::shared_ptr<void>(start, Unmap{free})};
}

void refuseIfAnInputShrank() {
    const std::scoped_lock guard(mappingsLock);
    for (const Mapping& mapping : mappings) {
        if (!mapping.shrank) continue;
        throw Error({.file = mapping.name,
                     .cause = "the file changed while it was read: another program shortened it",
                     .hint = "Open it again, or work on a copy."});
    }
}

void releasePagesBefore(const Input& input, std::size_t end) {
    // On memory that no file backs, this advice would erase the bytes.
    if (const Unmap* own = std::get_deleter<Unmap>(input.owner))
        madvise(own->mapping->start, std::min<std::size_t>(end, own->mapping->size), MADV_DONTNEED);
}

}  // namespace kernelscope
