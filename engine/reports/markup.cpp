#include "engine/reports/markup.h"

#include <cmath>

#include "engine/drawing/picture.h"

namespace kernelscope {

std::string escapeMarkup(std::string_view text) {
    std::string escaped;
    for (const char letter : fitted(text, HUGE_VAL, 1, Face::Mono)) {
        switch (letter) {
            case '&': escaped += "&amp;"; break;
            case '<': escaped += "&lt;"; break;
            case '>': escaped += "&gt;"; break;
            case '"': escaped += "&quot;"; break;
            default: escaped += letter;
        }
        // XML has no U+FFFE or U+FFFF.
        if (escaped.ends_with("\xEF\xBF\xBE") || escaped.ends_with("\xEF\xBF\xBF")) escaped.back() = '\xBD';
    }
    return escaped;
}

}  // namespace kernelscope
