#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

/// The part of ONNX Runtime's C interface that the probe calls. Neither Debian nor the wheels ship its header, but the
/// interface is a table of functions that only ever grows, so each is known by its place there.
namespace kernelscope::probe {

// Each is an object that only the library looks into.
using Status = struct OrtStatus*;
using Environment = struct OrtEnv*;
using Options = struct OrtSessionOptions*;
using Session = struct OrtSession*;
using Value = struct OrtValue*;
using TypeAndShape = struct OrtTensorTypeAndShapeInfo*;
using Memory = struct OrtMemoryInfo*;
using Allocator = struct OrtAllocator*;
using ProviderOptions = struct OrtProviderOptions*;
using Device = const struct OrtEpDevice*;
using Partition = const struct OrtEpAssignedSubgraph*;
using AssignedNode = const struct OrtEpAssignedNode*;

using Text = const char*;
using Texts = const char* const*;
using Logger = void (*)(void* own, int severity, Text category, Text id, Text place, Text message);

template <typename Signature>
struct Slot {
    std::size_t place;
    unsigned since = 1;  ///< the minor number of the first release that has it, where that is after `kOldestRelease`
};

/// The first that looks for external weights in a folder of our choice.
inline constexpr unsigned kOldestRelease = 21;

inline constexpr Slot<Text(Status)> kGetErrorMessage{2};
inline constexpr Slot<Status(Logger, void*, int, Text, Environment*)> kCreateEnvWithCustomLogger{4};
inline constexpr Slot<Status(Environment)> kDisableTelemetryEvents{6};
inline constexpr Slot<Status(Environment, const void*, std::size_t, Options, Session*)> kCreateSessionFromArray{8};
inline constexpr Slot<Status(Session, const void*, Texts, const Value*, std::size_t, Texts, std::size_t, Value*)> kRun{
    9};
inline constexpr Slot<Status(Options*)> kCreateSessionOptions{10};
inline constexpr Slot<Status(Options, Text)> kSetOptimizedModelFilePath{11};
inline constexpr Slot<Status(Options, Text)> kEnableProfiling{14};
inline constexpr Slot<Status(Options, int)> kSetSessionLogSeverityLevel{22};
inline constexpr Slot<Status(Options, int)> kSetSessionGraphOptimizationLevel{23};
inline constexpr Slot<Status(Options, int)> kSetIntraOpNumThreads{24};
inline constexpr Slot<Status(Memory, void*, std::size_t, const std::int64_t*, std::size_t, int, Value*)>
    kCreateTensorWithDataAsOrtValue{49};
inline constexpr Slot<Status(Value, int*)> kIsTensor{50};
inline constexpr Slot<Status(Value, void**)> kGetTensorMutableData{51};
inline constexpr Slot<Status(TypeAndShape, int*)> kGetTensorElementType{60};
inline constexpr Slot<Status(TypeAndShape, std::size_t*)> kGetDimensionsCount{61};
inline constexpr Slot<Status(TypeAndShape, std::int64_t*, std::size_t)> kGetDimensions{62};
inline constexpr Slot<Status(Value, TypeAndShape*)> kGetTensorTypeAndShape{65};
inline constexpr Slot<Status(int, int, Memory*)> kCreateCpuMemoryInfo{69};
inline constexpr Slot<Status(Allocator*)> kGetAllocatorWithDefaultOptions{78};
inline constexpr Slot<void(Session)> kReleaseSession{95};
inline constexpr Slot<void(Value)> kReleaseValue{96};
inline constexpr Slot<Status(Session, Allocator, char**)> kSessionEndProfiling{110};
inline constexpr Slot<Status(Options, Text, std::int64_t)> kAddFreeDimensionOverrideByName{124};
inline constexpr Slot<Status(char***, int*)> kGetAvailableProviders{125};
inline constexpr Slot<Status(Options, Text, Text)> kAddSessionConfigEntry{130};
inline constexpr Slot<Status(Options, Text, Texts, Texts, std::size_t)> kAppendExecutionProvider{216};
inline constexpr Slot<Status(Options, Text)> kRegisterCustomOpsLibrary{228};
inline constexpr Slot<Status(Environment, Text, Text)> kRegisterExecutionProviderLibrary{301, 22};
inline constexpr Slot<Status(Environment, const Device**, std::size_t*)> kGetEpDevices{303, 22};
inline constexpr Slot<Status(Options, Environment, const Device*, std::size_t, Texts, Texts, std::size_t)>
    kAppendExecutionProviderOfDevices{304, 22};
inline constexpr Slot<Text(Device)> kEpDeviceEpName{312, 22};
inline constexpr Slot<Status(Session, const Partition**, std::size_t*)> kGetEpGraphAssignmentInfo{407, 24};
inline constexpr Slot<Status(Partition, Text*)> kEpAssignedSubgraphGetEpName{408, 24};
inline constexpr Slot<Status(Partition, const AssignedNode**, std::size_t*)> kEpAssignedSubgraphGetNodes{409, 24};
inline constexpr Slot<Status(AssignedNode, Text*)> kEpAssignedNodeGetName{410, 24};
inline constexpr Slot<Status(AssignedNode, Text*)> kEpAssignedNodeGetOperatorType{412, 24};

/// CUDA and TensorRT are appended through functions of their own.
struct ProviderSlots {
    Slot<Status(ProviderOptions*)> create;
    Slot<Status(ProviderOptions, Texts, Texts, std::size_t)> update;
    Slot<Status(Options, ProviderOptions)> append;
};
inline constexpr ProviderSlots kCuda{{205}, {206}, {204}}, kTensorRt{{171}, {172}, {170}};

/// The library's own words, or ours for a library that is of no use.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A loaded ONNX Runtime. It stays loaded until the process ends.
class Api {
public:
    /// Throws `Failure`.
    explicit Api(const std::string& library);

    const std::string& version() const { return m_version; }
    bool isTooOld() const { return m_release < kOldestRelease; }
    template <typename Signature>
    bool has(Slot<Signature> slot) const {
        return m_release >= slot.since;
    }

    template <typename Signature>
    Signature* operator[](Slot<Signature> slot) const {
        if (!has(slot)) throw Failure("this needs release 1." + std::to_string(slot.since) + " or later");
        return reinterpret_cast<Signature*>(m_table[slot.place]);
    }

    /// For a function that gives a status. Throws `Failure`.
    template <typename Signature, typename... Arguments>
    void call(Slot<Signature> slot, Arguments... arguments) const {
        if (const Status status = (*this)[slot](arguments...)) throw Failure((*this)[kGetErrorMessage](status));
    }

private:
    void* const* m_table = nullptr;
    std::string m_version;
    unsigned m_release = 0;
};

}  // namespace kernelscope::probe
