#include "app/gui/workspace/analyses.h"

#include "app/gui/base/job.h"
#include "engine/catalog.h"
#include "engine/reports/verdict.h"
#include "engine/session/as_it_runs.h"

namespace kernelscope {

Analyses::Analyses(std::shared_ptr<const Document> document, const Analysis* previous, Progress& progress) {
    written.analysis = freedInBackground(analyse(std::move(document), progress, previous));
    progress.step("Finding problems");
    written.findings = std::make_shared<const std::vector<Finding>>(findingsOf(*written.analysis));
    verdict = verdictOf(*written.analysis, *written.findings);
    if (!canShowAsItRuns(*written.analysis)) return;
    running.analysis = freedInBackground(asItRuns(*written.analysis, progress));
    running.findings =
        std::make_shared<const std::vector<Finding>>(withNodesOf(*written.findings, *running.analysis->givenProblems));
}

void Analyses::compareWith(std::shared_ptr<const Analysis> baseline, Progress& progress) {
    written.compared = std::move(baseline);
    written.difference = std::make_shared<const Difference>(diff(*written.compared, *written.analysis));
    if (!running.analysis) return;
    const bool bothRun = canShowAsItRuns(*written.compared);
    running.compared = bothRun ? freedInBackground(asItRuns(*written.compared, progress)) : written.compared;
    Difference difference = diff(*running.compared, *running.analysis);
    // What a change does to the whole is the same in both views.
    difference.before = written.difference->before;
    difference.after = written.difference->after;
    running.difference = std::make_shared<const Difference>(std::move(difference));
}

void Analyses::endComparison() {
    for (Side* side : {&written, &running}) {
        side->compared.reset();
        side->difference.reset();
    }
}

}  // namespace kernelscope
