#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace kernelscope::onnx_writer {

/// Protobuf serialises only what is in memory. So a large field of bytes gets a short stand-in, and its content is put
/// in while the serialised message is written out.
class SplicedMessage {
public:
    SplicedMessage();

    /// The value for a field that will hold this many bytes. They are numbered from 0.
    std::string standIn(std::uint64_t size);
    /// With every stand-in replaced.
    std::uint64_t sizeOf(std::string_view message) const;
    /// `fill` writes the content for one stand-in.
    void write(std::string_view message, std::ostream& out, const std::function<void(std::size_t)>& fill) const;

private:
    std::string m_mark;  // random, so that no model holds it
    std::vector<std::uint64_t> m_sizes;
};

}  // namespace kernelscope::onnx_writer
