#include "engine/frameworks/onnx/writer/spliced_message.h"

#include <google/protobuf/io/coded_stream.h>

#include <array>
#include <ostream>
#include <random>

#include "engine/base/text.h"
#include "engine/readers/protobuf_wire.h"

namespace kernelscope::onnx_writer {
namespace {

std::string headerOf(const WireHeader& field, std::uint64_t size) {
    using google::protobuf::io::CodedOutputStream;
    std::array<std::uint8_t, 16> header{};
    std::uint8_t* end =
        CodedOutputStream::WriteTagToArray(field.number << 3U | static_cast<unsigned>(field.type), header.data());
    return {header.data(), CodedOutputStream::WriteVarint64ToArray(size, end)};
}

}  // namespace

SplicedMessage::SplicedMessage() {
    std::random_device random;
    // No message starts with a zero byte, so none is taken for a stand-in.
    m_mark = fmt::format("{}{:08x}{:08x}{:08x}", '\0', random(), random(), random());
}

std::string SplicedMessage::standIn(std::uint64_t size) {
    m_sizes.push_back(size);
    return m_mark + std::to_string(m_sizes.size() - 1);
}

// A field that holds the mark is a stand-in, or a message around one. Both recurse as deep as graphs nest.
std::uint64_t SplicedMessage::sizeOf(std::string_view message) const {
    if (message.starts_with(m_mark)) return m_sizes.at(parseInteger(message.substr(m_mark.size())).value());
    if (message.find(m_mark) == std::string_view::npos) return message.size();
    std::uint64_t total = 0;
    while (!message.empty()) {
        const WireHeader field = firstField(message);
        const std::uint64_t size = sizeOf(field.payload);
        total += field.type == WireType::Bytes ? headerOf(field, size).size() + size : field.whole.size();
        message.remove_prefix(field.whole.size());
    }
    return total;
}

void SplicedMessage::write(std::string_view message, std::ostream& out,
                           const std::function<void(std::size_t)>& fill) const {
    if (message.starts_with(m_mark)) return fill(parseInteger(message.substr(m_mark.size())).value());
    while (!message.empty()) {
        const WireHeader field = firstField(message);
        if (field.payload.find(m_mark) == std::string_view::npos) {
            out << field.whole;
        } else {
            write(field.payload, out << headerOf(field, sizeOf(field.payload)), fill);
        }
        message.remove_prefix(field.whole.size());
    }
}

}  // namespace kernelscope::onnx_writer
