#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace kernelscope {

/// What is wrong or odd in an input, and where.
struct Diagnostic {
    std::string file;
    int line = 0;  ///< from 1; 0 where the input has no lines
    int column = 0;
    std::string place;  ///< such as `nodes[17].op` or `byte 4096`
    std::string cause;
    std::string hint;
    std::string excerpt;            ///< the offending line
    std::vector<std::string> code;  ///< lines that the hint asks the user to run
};

/// `file:line:column: place: cause`, then the excerpt, the hint and the code on lines of their own.
std::string toText(const Diagnostic& diagnostic);

/// Unusable input, a refused edit or a failed write.
class Error : public std::runtime_error {
public:
    explicit Error(Diagnostic diagnostic)
        : std::runtime_error(toText(diagnostic)), m_diagnostic(std::move(diagnostic)) {}
    const Diagnostic& diagnostic() const { return m_diagnostic; }

private:
    Diagnostic m_diagnostic;
};

}  // namespace kernelscope
