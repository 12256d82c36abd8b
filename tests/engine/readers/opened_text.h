#pragma once

#include <algorithm>
#include <string>

#include "tests/engine/small_graphs.h"
#include "tests/support/test_files.h"

namespace kernelscope::testing {

inline Document documentOf(const Input& input) {
    Progress progress;
    return readDocument(input, progress);
}

inline Input pasted(std::string text) { return Input::fromBytes("pasted", std::move(text)); }
inline std::string dataFile(std::string_view name) { return fileBytes(sourcePath("tests/data") / name); }

inline bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

inline bool hasNotice(const Document& document, std::string_view part) {
    return std::ranges::any_of(document.notices, [part](const std::string& notice) { return mentions(notice, part); });
}

inline std::string replacedAll(std::string text, std::string_view old, std::string_view fresh) {
    for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += fresh.size()) {
        text.replace(at, old.size(), fresh);
    }
    return text;
}

/// How many of the file's beginnings open. Each of the others must be refused with an `Error`.
inline std::size_t beginningsThatOpen(const std::string& bytes, std::size_t step) {
    std::size_t opened = 0;
    for (std::size_t size = 0; size < bytes.size(); size += step) {
        try {
            analysed(documentOf(pasted(bytes.substr(0, size))));
            ++opened;
        } catch (const Error&) {
            continue;
        }
    }
    return opened;
}

}  // namespace kernelscope::testing
