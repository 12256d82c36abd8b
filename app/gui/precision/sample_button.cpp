#include "app/gui/precision/sample_button.h"

#include <QMenu>

#include "app/gui/widgets/dialogs.h"
#include "app/gui/workspace/workspace.h"
#include "engine/base/text.h"
#include "engine/catalog.h"
#include "engine/run/input_samples.h"

namespace kernelscope {

SampleButton::SampleButton(Workspace& workspace)
    : m_workspace(workspace), m_job(workspace.activity(), Job::Stake::UsersWork) {
    setObjectName("precisionSamples");
    setPopupMode(QToolButton::InstantPopup);
    auto* choices = new QMenu(this);
    choices->addAction("Add Files…", this, &SampleButton::askForFiles);
    choices->addAction("Add a Folder…", this, &SampleButton::askForFolder);
    choices->addAction("Forget Them", this, [this] { setSamples("Forget the sample inputs", {}); });
    setMenu(choices);
    connect(&workspace, &Workspace::documentChanged, this, &SampleButton::showCount);
    connect(&workspace, &Workspace::opened, &m_job, &Job::cancel);
    showCount();
}

void SampleButton::askForFiles() {
    kernelscope::askForFiles(
        *window(), "Add sample inputs", "Tensors (*.npz *.npy *.pb);;All files (*)",
        [this](const std::vector<std::filesystem::path>& paths) { add({paths.begin(), paths.end()}); });
}

void SampleButton::askForFolder() {
    kernelscope::askForFolder(*window(), "Add a folder of sample inputs",
                              [this](const auto& path) { add({path.string()}); });
}

void SampleButton::add(const std::vector<std::string>& paths) {
    if (!m_workspace.document()) return;
    m_job.start([document = m_workspace.document(), paths](Progress&) { return samplesFrom(document->graph, paths); },
                [this](const std::vector<InputSample>& found) {
                    std::vector<InputSample> samples = m_workspace.document()->samples;
                    for (const InputSample& sample : found) {
                        if (std::ranges::count(samples, sample) == 0) samples.push_back(sample);
                    }
                    setSamples("Add sample inputs", std::move(samples));
                    emit added();
                });
}

void SampleButton::setSamples(const QString& title, std::vector<InputSample> samples) {
    Document next = *m_workspace.document();
    if (next.samples == samples) return;
    next.samples = std::move(samples);
    // Only a graph file holds them.
    const auto keep = isGraphFile(next) ? Workspace::Keep::WorthSaving : Workspace::Keep::Passing;
    m_workspace.change(title, std::move(next), keep);
}

void SampleButton::showCount() {
    constexpr std::size_t kMostListed = 12;
    const auto& document = m_workspace.document();
    const std::span<const InputSample> samples = document ? document->samples : std::span<const InputSample>();
    setText(samples.empty() ? "Sample Inputs" : toQString(counted(samples.size(), "Sample")));
    QStringList lines{"Real inputs: an .npz for each sample, a file for each input, or a folder of them"};
    for (const InputSample& sample : samples.first(std::min(samples.size(), kMostListed)))
        lines << lineOf(titleOf(sample));
    setToolTip(plainTip(lines.join('\n')));
}

}  // namespace kernelscope
