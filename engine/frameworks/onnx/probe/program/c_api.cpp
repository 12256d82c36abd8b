#include "engine/frameworks/onnx/probe/program/c_api.h"

#include <dlfcn.h>

#include <algorithm>
#include <charconv>

namespace kernelscope::probe {
namespace {

constexpr unsigned kNewestTable = 24;

struct ApiBase {
    void* const* (*getApi)(std::uint32_t version);
    Text (*getVersionString)();
};

}  // namespace

Api::Api(const std::string& library) {
    void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!handle) throw Failure(std::string("it cannot be loaded: ") + dlerror());  // NOLINT(concurrency-mt-unsafe)
    auto* const entry = reinterpret_cast<const ApiBase* (*)()>(dlsym(handle, "OrtGetApiBase"));
    if (!entry) throw Failure("it is a library, but not ONNX Runtime: it has no OrtGetApiBase");
    const ApiBase& base = *entry();
    m_version = base.getVersionString();
    if (m_version.starts_with("1."))
        std::from_chars(m_version.data() + 2, m_version.data() + m_version.size(), m_release);
    if (m_release == 0) throw Failure("it calls itself release " + m_version + ", whose interface we do not know");
    if (isTooOld()) return;
    m_table = base.getApi(std::min(m_release, kNewestTable));
    if (!m_table) throw Failure("it calls itself release " + m_version + ", but lacks that release's interface");
}

}  // namespace kernelscope::probe
