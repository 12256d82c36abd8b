#include "engine/frameworks/onnx/probe/program/running.h"

#include <filesystem>
#include <fstream>
#include <list>
#include <numeric>

namespace kernelscope::probe {
namespace {

using nlohmann::json;

/// By `TensorProto.DataType`; 0 for strings, and for all that the engine's tensors cannot hold.
constexpr auto kElementBytes = std::to_array<std::size_t>({0, 4, 1, 1, 2, 2, 4, 8, 0, 1, 2, 8, 4, 8, 8, 16, 2});

/// `bytes` must outlive the value.
Value inputFrom(const Api& api, const json& input, std::vector<char>& bytes) {
    const std::string path = input.at("file");
    bytes.resize(std::filesystem::file_size(path));
    std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    const std::vector<std::int64_t> shape = input.at("shape");
    Memory memory = nullptr;
    api.call(kCreateCpuMemoryInfo, 0, 0, &memory);
    Value value = nullptr;
    api.call(kCreateTensorWithDataAsOrtValue, memory, bytes.data(), bytes.size(), shape.data(), shape.size(),
             input.at("type").get<int>(), &value);
    return value;
}

/// Null for what is no tensor of numbers.
json writeOutput(const Api& api, Value value, std::ofstream& file) {
    int isTensor = 0, type = 0;
    if (value) api.call(kIsTensor, value, &isTensor);
    if (!isTensor) return nullptr;
    TypeAndShape info = nullptr;
    std::size_t rank = 0;
    api.call(kGetTensorTypeAndShape, value, &info);
    api.call(kGetTensorElementType, info, &type);
    api.call(kGetDimensionsCount, info, &rank);
    std::vector<std::int64_t> shape(rank);
    api.call(kGetDimensions, info, shape.data(), rank);
    if (type >= std::ssize(kElementBytes) || kElementBytes[type] == 0) return nullptr;

    const std::size_t size = std::accumulate(shape.begin(), shape.end(), kElementBytes[type], std::multiplies());
    const std::int64_t offset = file.tellp();
    void* data = nullptr;
    api.call(kGetTensorMutableData, value, &data);
    file.write(static_cast<const char*>(data), static_cast<std::streamsize>(size));
    return {{"type", type}, {"shape", shape}, {"offset", offset}, {"size", size}};
}

}  // namespace

json run(const Api& api, Session session, const json& request) {
    std::list<std::vector<char>> buffers;
    std::vector<Text> inputNames, outputNames;
    std::vector<Value> inputs;
    for (const json& input : request.at("inputs")) {
        inputNames.push_back(input.at("name").get_ref<const std::string&>().c_str());
        inputs.push_back(inputFrom(api, input, buffers.emplace_back()));
    }
    for (const json& name : request.at("outputs")) outputNames.push_back(name.get_ref<const std::string&>().c_str());

    const std::string path = request.at("into");
    std::ofstream file(path, std::ios::binary);
    json written = json::array();
    for (int left = request.at("times"); left > 0; --left) {
        std::vector<Value> outputs(outputNames.size());
        api.call(kRun, session, nullptr, inputNames.data(), inputs.data(), inputs.size(), outputNames.data(),
                 outputNames.size(), outputs.data());
        for (const Value output : outputs) {
            if (left == 1) written.push_back(writeOutput(api, output, file));
            api[kReleaseValue](output);
        }
    }
    if (!file.flush()) throw Failure("the tensors do not fit into " + path);
    return written;
}

std::string endProfiling(const Api& api, Session session) {
    Allocator allocator = nullptr;
    char* path = nullptr;
    api.call(kGetAllocatorWithDefaultOptions, &allocator);
    api.call(kSessionEndProfiling, session, allocator, &path);
    return path;
}

}  // namespace kernelscope::probe
