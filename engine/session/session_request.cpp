#include "engine/session/session_request.h"

#include "engine/base/text.h"

namespace kernelscope {

void setOption(Json& options, std::string_view text, std::string_view place) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos || equals == 0)
        throw Error({.place = std::string(place), .cause = fmt::format("expected KEY=VALUE, found \"{}\"", text)});
    options.set(text.substr(0, equals), text.substr(equals + 1));
}

std::chrono::seconds parseTimeLimit(std::string_view text, std::string_view place) {
    constexpr std::int64_t kDay = 86'400;
    const auto seconds = parseInteger(text);
    if (!seconds || *seconds < 1 || *seconds > kDay)
        throw Error(
            {.place = std::string(place), .cause = fmt::format("expected 1 to {} seconds, found \"{}\"", kDay, text)});
    return std::chrono::seconds(*seconds);
}

}  // namespace kernelscope
