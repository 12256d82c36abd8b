#include "engine/readers/protobuf_wire.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <bit>

#include "engine/base/limits.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

using google::protobuf::io::CodedInputStream;

constexpr std::size_t kLongestNumber = 10;
constexpr std::uint64_t kLargestFieldNumber = (1U << 29U) - 1;

CodedInputStream streamOverNumber(std::string_view bytes) {
    return CodedInputStream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                            static_cast<int>(std::min(bytes.size(), kLongestNumber)));
}

double floatOf(std::uint64_t bits) {
    return static_cast<double>(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
}

}  // namespace

void WireMessage::fail(std::string cause) const {
    Diagnostic diagnostic;
    diagnostic.file = m_fileName;
    diagnostic.place = fmt::format("byte {}", offset());
    diagnostic.cause = std::move(cause);
    throw Error(std::move(diagnostic));
}

std::uint64_t WireMessage::takeVarint() {
    CodedInputStream stream = streamOverNumber(m_rest);
    std::uint64_t value = 0;
    if (!stream.ReadVarint64(&value)) fail("a number is cut off or too long");
    m_rest.remove_prefix(static_cast<std::size_t>(stream.CurrentPosition()));
    return value;
}

std::uint64_t WireMessage::takeFixed(std::size_t size) {
    CodedInputStream stream = streamOverNumber(m_rest);
    std::uint64_t wide = 0;
    std::uint32_t narrow = 0;
    const bool isWide = size == sizeof wide;
    if (!(isWide ? stream.ReadLittleEndian64(&wide) : stream.ReadLittleEndian32(&narrow))) fail("a number is cut off");
    m_rest.remove_prefix(size);
    return isWide ? wide : narrow;
}

std::optional<WireField> WireMessage::next() {
    if (m_rest.empty()) return std::nullopt;
    const std::uint64_t tag = takeVarint();
    const std::uint64_t number = tag >> 3U;
    if (number == 0 || number > kLargestFieldNumber) fail("the file is damaged: this is no protobuf field");

    WireField field{static_cast<std::uint32_t>(number), static_cast<WireType>(tag & 7U), 0, *this};
    field.payload.m_rest = m_rest.substr(0, 0);
    switch (field.type) {
        case WireType::Varint: field.bits = takeVarint(); return field;
        case WireType::Fixed64: field.bits = takeFixed(sizeof(double)); return field;
        case WireType::Fixed32: field.bits = takeFixed(sizeof(float)); return field;
        case WireType::Bytes: {
            const std::uint64_t size = takeVarint();
            if (size > m_rest.size()) {
                fail(fmt::format("the file is cut off or damaged: a field of {} bytes has only {} left", size,
                                 m_rest.size()));
            }
            field.payload.m_rest = m_rest.substr(0, size);
            m_rest.remove_prefix(size);
            return field;
        }
    }
    fail(fmt::format("the file is damaged: field {} has the wire type {}", number, tag & 7U));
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

std::string WireField::text() const {
    const std::string_view raw = bytes();
    const bool ascii = std::ranges::all_of(raw, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
    return ascii ? std::string(raw) : decodeText(raw);
}

WireMessage WireField::message() const {
    WireMessage inner = payload;
    inner.m_rest = bytes();
    if (++inner.m_depth > limits::kNesting) {
        inner.fail(fmt::format("messages are nested more than {} deep", limits::kNesting));
    }
    return inner;
}

void WireField::appendIntegers(std::vector<std::int64_t>& values) const {
    if (type != WireType::Bytes) values.push_back(integer());
    for (WireMessage packed = payload; !packed.m_rest.empty();) {
        values.push_back(static_cast<std::int64_t>(packed.takeVarint()));
    }
}

void WireField::appendFloats(std::vector<double>& values) const {
    if (type != WireType::Bytes) values.push_back(real());
    for (WireMessage packed = payload; !packed.m_rest.empty();)
        values.push_back(floatOf(packed.takeFixed(sizeof(float))));
}

void WireField::appendDoubles(std::vector<double>& values) const {
    if (type != WireType::Bytes) values.push_back(real());
    for (WireMessage packed = payload; !packed.m_rest.empty();) {
        values.push_back(std::bit_cast<double>(packed.takeFixed(sizeof(double))));
    }
}

}  // namespace kernelscope
