#pragma once

#include <filesystem>
#include <mutex>
#include <span>

#include <functional>
#include "engine/graph/graph.h"

/// Weights stay in their file until something runs. These make sure that they are then still the same weights.
namespace kernelscope {

/// Changes whenever a file is written.
struct FileStamp {
    std::filesystem::file_time_type changed;
    std::uintmax_t size = 0;

    static FileStamp of(const std::filesystem::path& file);
    friend bool operator==(const FileStamp&, const FileStamp&) = default;
};

/// What a `TensorData` knows of the bytes that it means. Opening a model reads no weights, so it notes only the file's
/// stamp. A graph file holds a checksum, which also survives copying.
class DataSeal {
public:
    /// No bytes have this checksum.
    static constexpr std::string_view kLost = "lost";

    /// `trusted` is false where the file may have changed before we first saw it.
    explicit DataSeal(FileStamp stamp, bool trusted = true) : m_stamp(stamp), m_trusted(trusted) {}
    explicit DataSeal(std::string checksum) : m_checksum(std::move(checksum)) {}

    bool trusted() const { return m_trusted; }

private:
    friend std::string checksumOf(const TensorData& data);

    friend void streamStoredData(const TensorData& data, std::string_view name,
                                 const std::function<void(std::string_view)>& visit);

    FileStamp m_stamp;
    bool m_trusted = true;
    mutable std::mutex m_lock;
    mutable std::string m_checksum;  // worked out when it is first wanted
};

/// Of the graph and its bodies.
std::vector<const TensorData*> storedDataOf(const Graph& graph);
/// Of the bytes as they were when the data was sealed: `DataSeal::kLost` if they are gone, and empty without a seal.
std::string checksumOf(const TensorData& data);
/// Throws `Error` if the file is missing or no longer holds these weights. `name` is for the message.
void readStoredData(const TensorData& data, std::string_view name, std::span<char> into);

/// The same in blocks of whole elements. A change may show only after the last.
void streamStoredData(const TensorData& data, std::string_view name,
                      const std::function<void(std::string_view)>& visit);

}  // namespace kernelscope
