#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/ops/dialect.h"
#include "engine/readers/reader.h"
#include "engine/readers/unread/unread_kind.h"
#include "engine/records/log_entry.h"
#include "engine/records/profile_rows.h"
#include "engine/registry/registry_format.h"
#include "engine/run/tensor_format.h"
#include "engine/selection/policy.h"

namespace kernelscope {

class ModelWriter;
class Runtime;

/// A place where kernels run.
struct Backend {
    std::string_view name;
    /// Its kernels are taken only where the usual backend has none.
    bool isFallback = false;
    /// Its Equal lets floats differ a little.
    bool comparesWithTolerance = false;
};

/// All that the rest of the program knows of one framework. Each has a folder in `engine/frameworks`.
struct Framework {
    std::string_view title;
    const Dialect* dialect = nullptr;
    std::vector<const Policy*> policies;
    std::vector<Backend> backends;
    std::vector<std::string_view> formats;

    /// Of binary files, which are sure of their own and so are asked first.
    std::vector<Reader> modelReaders;
    /// Of text and folders. Graph files are recognised before these.
    std::vector<Reader> dumpReaders;
    std::vector<RegistryFormat> registryFormats;
    std::vector<ProfileFormat> profileFormats;
    std::vector<TensorFormat> tensorFormats;
    std::span<const UnreadKind> unreadKinds;

    std::span<const logs::MessageForm> messages;
    logs::Naming logNaming;

    /// Reads the kernels from a folder of the user's own. Null if the framework keeps none so.
    Registry (*readInstallation)(const Input& folder) = nullptr;
    /// The lines that give its converter a file of ops to keep in float32.
    std::vector<std::string> (*linesForKeeping)(const Document& document, std::string_view listFile) = nullptr;
    /// What is odd about the options of a target with one of its policies.
    std::vector<Diagnostic> (*doubtsAboutOptions)(const Document& document) = nullptr;
    /// A sentence that ends each predicted verdict.
    std::string_view leftOut;
    /// What it inserts behind a weight is worked out while compiling.
    bool convertsWeightsOnce = false;

    /// How a verdict names the target's options after the release: ` on CUDA 8.0 under autocast`.
    std::string (*settingText)(const Json& options) = nullptr;
    /// A sentence for the verdict, where the rules for that target were seen on no real device; else empty.
    std::string_view (*uncheckedIn)(const Json& options) = nullptr;

    const Runtime* runtime = nullptr;     ///< null if the real framework cannot be asked
    const ModelWriter* writer = nullptr;  ///< null if we cannot write its models
};

/// The first one's first policy serves a graph that names none.
std::span<const Framework> allFrameworks();

/// One list of every framework, joined: `fromAllFrameworks(&Framework::backends)`.
template <typename List>
auto fromAllFrameworks(List Framework::* list) {
    std::vector<typename List::value_type> all;
    for (const Framework& framework : allFrameworks()) {
        all.insert(all.end(), (framework.*list).begin(), (framework.*list).end());
    }
    return all;
}

// These give null for what the catalog lacks.

const Policy* policyNamed(std::string_view name);
const Framework* frameworkOf(const Policy& policy);
/// The one whose ops the graph holds.
const Framework* frameworkOfOps(const Document& document);
const Backend* findBackend(Symbol name);

}  // namespace kernelscope
