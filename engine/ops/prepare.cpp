#include "engine/ops/prepare.h"

#include "engine/ops/dimensions.h"
#include "engine/ops/inference.h"
#include "engine/ops/mapping.h"

namespace kernelscope {

Graph prepareGraph(const Document& document, const Vocabulary& vocabulary, Progress& progress,
                   std::vector<Diagnostic>& warnings) {
    const Json& options = document.target.options;
    const OpLanguage language{document.dialect.empty() ? vocabulary.dialect : document.dialect, options["opsets"]};
    InferredGraph typed =
        inferTypes(withPinnedDimensions(document.graph, options["dims"], warnings), language, progress);
    warnings.insert(warnings.end(), typed.warnings.begin(), typed.warnings.end());
    const bool foreign = language.dialect != vocabulary.dialect;
    return withReleaseNames(
        foreign ? withMappedOps(typed, language.dialect, vocabulary, progress) : std::move(typed.graph), vocabulary);
}

}  // namespace kernelscope
