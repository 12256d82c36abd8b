// A library that looks like ONNX Runtime from outside, and misbehaves as KERNELSCOPE_STAND_IN says: `crash` or `hang`
// on loading, `crash-in-session` or `hang-in-session`, or else it is that release. With `telemetry` it tells, as its
// release, whether that was turned off before it was loaded.
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>

namespace {

std::string variable(const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
    return value ? value : "";
}

const std::string kMode = variable("KERNELSCOPE_STAND_IN");
const std::string kTelemetry = "with ORT_DISABLE_TELEMETRY=" + variable("ORT_DISABLE_TELEMETRY");

void misbehave(const std::string& when) {
    if (kMode == "crash" + when) std::abort();
    while (kMode == "hang" + when) pause();
}

// Arguments are in registers, so one function serves for every call that may do nothing.
void* succeed() { return nullptr; }

void* createSession() {
    misbehave("-in-session");
    return nullptr;
}

void* const* getApi(std::uint32_t /*version*/) {
    constexpr std::size_t kCreateSessionFromArray = 8;
    static std::array<void*, 512> table;
    table.fill(reinterpret_cast<void*>(succeed));
    table[kCreateSessionFromArray] = reinterpret_cast<void*>(createSession);
    return table.data();
}

const char* getVersion() {
    return kMode == "telemetry" ? kTelemetry.c_str() : kMode.starts_with("1.") ? kMode.c_str() : "1.32.0";
}

}  // namespace

extern "C" const void* OrtGetApiBase() {
    misbehave("");
    static const std::array<void*, 2> kBase{reinterpret_cast<void*>(getApi), reinterpret_cast<void*>(getVersion)};
    return static_cast<const void*>(kBase.data());
}
