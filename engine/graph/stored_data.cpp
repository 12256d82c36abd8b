#include "engine/graph/stored_data.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <fstream>

#include "engine/base/text.h"
#include "engine/graph/bodies.h"

namespace kernelscope {
namespace {

std::string checksumText(XXH64_hash_t hash) { return fmt::format("{:016x}", hash); }

/// Opening a pipe or a device could wait for ever.
std::ifstream openedAt(const TensorData& data) {
    std::ifstream file;
    std::error_code missing;
    if (is_regular_file(data.file, missing)) file.open(data.file, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(data.offset));
    return file;
}

/// False if the file ends early.
bool readBlocks(const TensorData& data, const std::function<void(std::string_view)>& visit) {
    constexpr std::uint64_t kBlock = 1U << 20U;
    std::ifstream file = openedAt(data);
    std::string block(std::min(data.size, kBlock), '\0');
    for (std::uint64_t left = data.size; left > 0; left -= block.size()) {
        block.resize(std::min(left, kBlock));
        if (!file.read(block.data(), std::ssize(block))) return false;
        visit(block);
    }
    return true;
}

std::optional<std::string> checksumInFile(const TensorData& data,
                                          const std::function<void(std::string_view)>& visit = {}) {
    XXH3_state_t state{};
    XXH3_64bits_reset(&state);
    const bool isWhole = readBlocks(data, [&](std::string_view block) {
        XXH3_64bits_update(&state, block.data(), block.size());
        if (visit) visit(block);
    });
    return isWhole ? std::optional(checksumText(XXH3_64bits_digest(&state))) : std::nullopt;
}

Error refusal(const TensorData& data, std::string_view name, std::string_view what, std::string hint) {
    return Error({.file = data.file.string(),
                  .place = fmt::format("byte {}", data.offset),
                  .cause = fmt::format("the values of {} cannot be read: {}", name, what),
                  .hint = std::move(hint)});
}

}  // namespace

FileStamp FileStamp::of(const std::filesystem::path& file) {
    std::error_code missing;
    return {last_write_time(file, missing), file_size(file, missing)};
}

std::vector<const TensorData*> storedDataOf(const Graph& graph) {
    std::vector<const TensorData*> stored;
    forEachNode(graph, [&stored](const Node& node) {
        if (node.data && !node.data->file.empty()) stored.push_back(node.data.get());
    });
    return stored;
}

std::string checksumOf(const TensorData& data) {
    if (!data.seal) return {};
    const DataSeal& seal = *data.seal;
    const std::scoped_lock lock(seal.m_lock);
    if (!seal.m_checksum.empty()) return seal.m_checksum;
    const std::optional<std::string> checksum = checksumInFile(data);
    if (!checksum || FileStamp::of(data.file) != seal.m_stamp) return std::string(DataSeal::kLost);
    return seal.m_checksum = *checksum;
}

void streamStoredData(const TensorData& data, std::string_view name,
                      const std::function<void(std::string_view)>& visit) {
    std::error_code missing;
    if (!exists(data.file, missing)) {
        throw refusal(data, name, "the file is missing",
                      "A graph file holds no large weights. Put the model back, or convert it again.");
    }
    std::string checksum;
    if (data.seal) {
        const std::scoped_lock lock(data.seal->m_lock);
        checksum = data.seal->m_checksum;
    }
    const bool same = checksum.empty()
                          ? readBlocks(data, visit) && (!data.seal || FileStamp::of(data.file) == data.seal->m_stamp)
                          : checksumInFile(data, visit) == checksum;
    if (!same) throw refusal(data, name, "the file has changed", "Open the model again, or convert it again.");
}

void readStoredData(const TensorData& data, std::string_view name, std::span<char> into) {
    if (into.size() != data.size) throw refusal(data, name, "they do not fit that dtype and shape", {});
    auto next = into.begin();
    streamStoredData(data, name,
                     [&next](std::string_view block) { next = std::copy(block.begin(), block.end(), next); });
}

}  // namespace kernelscope
