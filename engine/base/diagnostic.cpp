#include "engine/base/diagnostic.h"

#include "engine/base/text.h"

namespace kernelscope {

std::string toText(const Diagnostic& diagnostic) {
    std::string text = printable(diagnostic.file);
    if (diagnostic.line > 0) text += fmt::format(":{}", diagnostic.line);
    if (diagnostic.line > 0 && diagnostic.column > 0) text += fmt::format(":{}", diagnostic.column);
    for (const std::string* part : {&diagnostic.place, &diagnostic.cause}) {
        if (!part->empty()) text += (text.empty() ? "" : ": ") + printable(*part);
    }
    if (!diagnostic.excerpt.empty()) text += "\n    " + printable(diagnostic.excerpt);
    if (!diagnostic.hint.empty()) text += "\n" + printable(diagnostic.hint);
    for (const std::string& line : diagnostic.code) text += "\n    " + printable(line);
    return text;
}

}  // namespace kernelscope
