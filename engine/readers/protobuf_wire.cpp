#include "engine/readers/protobuf_wire.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/base/limits.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

double floatOf(std::uint64_t bits) {
    return static_cast<double>(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
}

/// Over the start of the bytes, which may be longer than protobuf's own reader can count.
google::protobuf::io::CodedInputStream streamOver(std::string_view bytes) {
    return google::protobuf::io::CodedInputStream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                  static_cast<int>(std::min<std::size_t>(bytes.size(), INT32_MAX)));
}

}  // namespace

WireHeader firstField(std::string_view bytes) {
    constexpr unsigned kTypeBits = 3;
    google::protobuf::io::CodedInputStream stream = streamOver(bytes);
    const std::uint32_t tag = stream.ReadTag();
    WireHeader header{tag >> kTypeBits, static_cast<WireType>(tag & 7U)};
    std::uint32_t narrow = 0;
    bool isRead = false;
    switch (header.type) {
        case WireType::Varint:
        case WireType::Bytes: isRead = stream.ReadVarint64(&header.value); break;
        case WireType::Fixed64: isRead = stream.ReadLittleEndian64(&header.value); break;
        case WireType::Fixed32:
            isRead = stream.ReadLittleEndian32(&narrow);
            header.value = narrow;
            break;
        default: return {};
    }
    if (header.number == 0 || !isRead) return {header.number, header.type};
    const auto start = static_cast<std::size_t>(stream.CurrentPosition());
    if (header.type == WireType::Bytes) {
        header.payloadStart = start;
        if (header.value > bytes.size() - start) return header;
        header.payload = bytes.substr(start, header.value);
    }
    header.whole = bytes.substr(0, start + header.payload.size());
    return header;
}

void WireMessage::fail(std::string cause) const {
    Diagnostic diagnostic;
    diagnostic.file = m_fileName;
    diagnostic.place = fmt::format("byte {}", offset());
    diagnostic.cause = std::move(cause);
    throw Error(std::move(diagnostic));
}

std::optional<WireField> WireMessage::next() {
    if (m_rest.empty()) return std::nullopt;
    const WireHeader header = firstField(m_rest);
    if (header.number == 0) fail("the file is damaged: this is no protobuf field");
    if (!header.complete() && (header.type != WireType::Bytes || header.value == 0))
        fail("a number is cut off or too long");
    if (!header.complete()) {
        m_rest.remove_prefix(header.payloadStart);
        fail(fmt::format("the file is cut off or damaged: a field of {} bytes has only {} left", header.value,
                         m_rest.size()));
    }
    const bool isBytes = header.type == WireType::Bytes;
    WireField field{header.number, header.type, isBytes ? 0 : header.value, *this};
    field.payload.m_rest = isBytes ? header.payload : m_rest.substr(0, 0);
    m_rest.remove_prefix(header.whole.size());
    return field;
}

/// The numbers of a packed field, each `width` bytes long, or a varint where that is 0.
template <typename Take>
void WireMessage::takeAll(std::size_t width, Take take) const {
    if (width > 0 && m_rest.size() % width != 0) fail("a number is cut off");
    if (m_rest.empty()) return;
    for (google::protobuf::io::CodedInputStream stream = streamOver(m_rest);
         std::cmp_less(stream.CurrentPosition(), m_rest.size());) {
        std::uint64_t bits = 0;
        if (!(width == 0 ? stream.ReadVarint64(&bits) : stream.ReadRaw(&bits, static_cast<int>(width))))
            fail("a number is cut off or too long");
        take(bits);
    }
}

std::int64_t WireField::integer() const {
    if (type != WireType::Varint) payload.fail(fmt::format("field {} should be a whole number", number));
    return static_cast<std::int64_t>(bits);
}

double WireField::real() const {
    if (type == WireType::Fixed32) return floatOf(bits);
    if (type != WireType::Fixed64) payload.fail(fmt::format("field {} should be a floating-point number", number));
    return std::bit_cast<double>(bits);
}

std::string_view WireField::bytes() const {
    if (type != WireType::Bytes) payload.fail(fmt::format("field {} should be text or a message", number));
    return payload.m_rest;
}

std::string WireField::text() const { return validUtf8(bytes()); }

WireMessage WireField::message() const {
    WireMessage inner = payload;
    inner.m_rest = bytes();
    if (++inner.m_depth > limits::kNesting) {
        inner.fail(fmt::format("messages are nested deeper than the limit of {} levels", limits::kNesting));
    }
    return inner;
}

void WireField::appendIntegers(std::vector<std::int64_t>& values) const {
    if (type != WireType::Bytes) values.push_back(integer());
    payload.takeAll(0, [&values](std::uint64_t item) { values.push_back(static_cast<std::int64_t>(item)); });
}

void WireField::appendFloats(std::vector<double>& values) const {
    if (type != WireType::Bytes) values.push_back(real());
    payload.takeAll(sizeof(float), [&values](std::uint64_t item) { values.push_back(floatOf(item)); });
}

void WireField::appendDoubles(std::vector<double>& values) const {
    if (type != WireType::Bytes) values.push_back(real());
    payload.takeAll(sizeof(double), [&values](std::uint64_t item) { values.push_back(std::bit_cast<double>(item)); });
}

}  // namespace kernelscope
