#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace kernelscope {

/// On the outputs' error: the largest difference, over the output's largest magnitude.
inline constexpr double kUsualTolerance = 0.01;

/// The outcome of one check of a changed graph.
struct CheckMark {
    enum class State : std::uint8_t { NotChecked, Passed, Failed };
    State state = State::NotChecked;
    std::string text;  ///< by what it was checked, or why it was not

    static CheckMark passedIf(bool holds, std::string text) {
        return {holds ? State::Passed : State::Failed, std::move(text)};
    }
    bool passed() const { return state == State::Passed; }
    bool failed() const { return state == State::Failed; }
};

/// What a change was really checked by. It claims no more.
struct CheckMarks {
    CheckMark selects;      ///< our rules, for the user's release, find a kernel
    CheckMark valid;        ///< the model passes its format's own checker
    CheckMark loads;        ///< the user's runtime made a session of it
    CheckMark sameNumbers;  ///< on the samples

    std::array<std::pair<std::string_view, const CheckMark*>, 4> named() const {
        return {{{"selects", &selects}, {"valid", &valid}, {"loads", &loads}, {"same numbers", &sameNumbers}}};
    }
};

}  // namespace kernelscope
