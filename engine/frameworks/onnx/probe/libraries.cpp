#include "engine/frameworks/onnx/probe/libraries.h"

#include <glob.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "engine/base/text.h"

namespace kernelscope::onnxruntime {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLibrary = "libonnxruntime.so";

/// `pattern` may hold `*`; the folder is taken as it is spelled.
std::vector<fs::path> matching(const fs::path& folder, std::string_view pattern) {
    std::string whole;
    for (const char letter : folder.string())
        whole.append(std::string_view("*?[\\").find(letter) != std::string::npos, '\\') += letter;
    whole.append("/").append(pattern);
    glob_t found{};
    std::vector<fs::path> paths;
    if (glob(whole.c_str(), 0, nullptr, &found) == 0)
        paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);  // NOLINT(concurrency-mt-unsafe)
    globfree(&found);
    return paths;
}

/// From an environment's root down to the library's own folder.
std::vector<fs::path> filesUnder(const fs::path& folder, std::string_view name) {
    std::vector<fs::path> files;
    for (const std::string_view between :
         {"lib/python*/*-packages/onnxruntime/capi", "python*/*-packages/onnxruntime/capi",
          "*-packages/onnxruntime/capi", "onnxruntime/capi", "capi", "lib", "lib64", "."})
        std::ranges::copy(matching(folder, fmt::format("{}/{}*", between, name)), std::back_inserter(files));
    return files;
}

/// A wheel's binding for Python lies beside the library, if there is one.
bool isBinding(const fs::path& file) { return file.filename().string().starts_with("onnxruntime_pybind11_state"); }

fs::path variable(const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the program never sets one
    return value && fs::path(value).is_absolute() ? value : "";
}

std::vector<fs::path> usualFolders() {
    const fs::path home = variable("HOME"), data = variable("XDG_DATA_HOME");
    std::vector<fs::path> folders{(data.empty() ? home / ".local/share" : data) / "kernelscope/runtime",
                                  variable("VIRTUAL_ENV"), variable("CONDA_PREFIX"), home / ".local"};
    for (const std::string_view pattern :
         {".venv", "venv", ".virtualenvs/*", ".pyenv/versions/*", ".conda/envs/*", "*conda*", "*conda*/envs/*",
          "*forge*", "*forge*/envs/*", "micromamba/envs/*"}) {
        if (!home.empty()) std::ranges::copy(matching(home, pattern), std::back_inserter(folders));
    }
    folders.insert(folders.end(), {"/usr/local", "/usr"});
    std::ranges::copy(matching("/usr/lib", "*-linux-gnu"), std::back_inserter(folders));
    std::ranges::copy(matching("/opt", "*"), std::back_inserter(folders));
    std::erase_if(folders, [](const fs::path& folder) { return !folder.is_absolute(); });
    return folders;
}

}  // namespace

Error tooOldToProbe(const fs::path& library, std::string_view release) {
    return Error(
        {.file = library.string(),
         .cause = fmt::format("{} is too old to be asked, which takes 1.21 or later",
                              release.empty() ? "this ONNX Runtime" : fmt::format("ONNX Runtime {}", release)),
         .hint = "Let it save the optimised graph with this Python, and give that with --optimised:",
         .code = {"import onnxruntime", "options = onnxruntime.SessionOptions()",
                  R"(options.optimized_model_filepath = "optimised.onnx")",
                  R"(onnxruntime.InferenceSession("model.onnx", options, providers=["CPUExecutionProvider"]))"}});
}

fs::path libraryAt(const fs::path& chosen) {
    std::error_code missing;
    if (!fs::exists(chosen, missing)) throw Error({.file = chosen.string(), .cause = "there is no such runtime"});
    fs::path path = fs::absolute(chosen);
    const bool isPython = path.filename().string().starts_with("python") && path.parent_path().filename() == "bin";
    if (!fs::is_directory(path) && !isPython && !isBinding(path)) return path;

    const fs::path folder = isPython ? path.parent_path().parent_path() : isBinding(path) ? path.parent_path() : path;
    if (const std::vector<fs::path> found = filesUnder(folder, kLibrary); !found.empty())
        return found.front().lexically_normal();
    // The oldest wheels hold only the binding.
    if (!filesUnder(folder, "onnxruntime_pybind11_state").empty()) throw tooOldToProbe(chosen, "");
    throw Error({.file = chosen.string(),
                 .cause = "there is no ONNX Runtime here",
                 .hint = "Give libonnxruntime.so, or a Python environment in which onnxruntime is installed."});
}

std::vector<FoundLibrary> findLibraries() {
    std::vector<FoundLibrary> libraries;
    std::set<fs::path> seen;
    for (const fs::path& folder : usualFolders()) {
        for (const fs::path& file : filesUnder(folder, kLibrary)) {
            std::error_code broken;
            const fs::path real = fs::canonical(file, broken);
            if (broken || !seen.insert(real).second) continue;
            const std::string name = real.filename().string();
            const std::string release =
                name.starts_with(kLibrary) ? name.substr(std::min(name.size(), kLibrary.size() + 1)) : "";
            libraries.push_back({real, fmt::format("{} in {}", release.empty() ? name : release, folder.string())});
        }
    }
    return libraries;
}

}  // namespace kernelscope::onnxruntime
