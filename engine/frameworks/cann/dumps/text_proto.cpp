#include "engine/frameworks/cann/dumps/text_proto.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/stubs/common.h>
#include <algorithm>
#include <utility>

#include "engine/base/limits.h"
#include "engine/base/text.h"

namespace kernelscope::cann {
namespace {

namespace io = google::protobuf::io;

class Parser final : io::ErrorCollector {
public:
    Parser(std::string_view text, std::string_view file, Progress& progress)
        : m_text(text),
          m_file(file),
          m_progress(progress),
          m_stream(text.data(), static_cast<int>(text.size())),
          m_tokens(&m_stream, this) {
        m_tokens.set_comment_style(io::Tokenizer::SH_COMMENT_STYLE);
        m_tokens.set_allow_f_after_float(true);
    }

    Json run() {
        advance();
        return readMessage(0);
    }

private:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
    void RecordError(int /*line*/, io::ColumnNumber /*column*/, absl::string_view message) override {
#else
    void AddError(int /*line*/, io::ColumnNumber /*column*/, const std::string& message) override {
#endif
        if (m_fault.empty()) m_fault = message;
    }

    const io::Tokenizer::Token& token() { return m_tokens.current(); }

    [[noreturn]] void fail(std::string_view cause) {
        std::size_t offset = 0;
        for (int line = 0; line < token().line && offset < m_text.size(); ++line)
            offset = std::min(m_text.find('\n', offset), m_text.size() - 1) + 1;
        Diagnostic fault = diagnosticAt(m_file, m_text, std::min(offset + token().column, m_text.size()));
        fault.cause = token().type == io::Tokenizer::TYPE_END ? "the dump is cut off" : cause;
        throw Error(std::move(fault));
    }

    void advance() {
        m_tokens.Next();
        if (!m_fault.empty()) fail(m_fault);
    }

    bool take(std::string_view symbol) {
        if (token().type != io::Tokenizer::TYPE_SYMBOL || token().text != symbol) return false;
        advance();
        return true;
    }

    Json readMessage(std::size_t depth) {
        if (depth > limits::kNesting)
            fail(fmt::format("messages are nested deeper than the limit of {} levels", limits::kNesting));
        m_progress.step("Reading the dump");
        Json message = Json::Object();
        while (depth == 0 ? token().type != io::Tokenizer::TYPE_END : !take("}")) {
            if (token().type != io::Tokenizer::TYPE_IDENTIFIER) fail("expected the name of a field");
            const std::string key = token().text;
            advance();
            take(":");
            if (!take("[")) {
                add(message, key, readValue(depth));
                continue;
            }
            while (!take("]")) {
                add(message, key, readValue(depth));
                take(",");
            }
        }
        return message;
    }

    static void add(Json& message, const std::string& key, Json value) {
        if (key == "data" || key.ends_with("_data")) return;
        Json::Object& members = message.editMembers();
        const auto known = std::ranges::find(members, key, &JsonMember::key);
        if (known == members.end()) return members.push_back({key, std::move(value)});
        if (!known->value.isArray()) {
            Json first = std::exchange(known->value, Json::Array());
            known->value.push(std::move(first));
        }
        known->value.push(std::move(value));
    }

    Json readValue(std::size_t depth) {
        if (take("{")) return readMessage(depth + 1);
        std::string text = take("-") ? "-" : "";
        if (token().type == io::Tokenizer::TYPE_SYMBOL || token().type == io::Tokenizer::TYPE_END)
            fail("expected a value");
        if (token().type == io::Tokenizer::TYPE_STRING) {
            for (; token().type == io::Tokenizer::TYPE_STRING; advance())
                io::Tokenizer::ParseStringAppend(token().text, &text);
            return text;
        }
        text += token().text;
        advance();
        const auto number = parseInteger(text);
        return number ? Json(*number) : Json(text);
    }

    std::string_view m_text, m_file;
    Progress& m_progress;
    std::string m_fault;
    io::ArrayInputStream m_stream;
    io::Tokenizer m_tokens;
};

}  // namespace

Json parseTextProto(std::string_view text, std::string_view file, Progress& progress) {
    return Parser(text, file, progress).run();
}

}  // namespace kernelscope::cann
