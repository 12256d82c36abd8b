#pragma once

#include <QWidget>
#include <memory>

#include "app/gui/base/job.h"
#include "engine/precision/precision.h"

class QCheckBox;
class QComboBox;
class QLineEdit;
class QPushButton;
class QToolButton;

namespace kernelscope {

class DataTable;
class ErrorPlot;
class MarkedLabel;
class SampleButton;
class Workspace;

/// Converts the model to 16-bit floats, and shows which ops stay wide and why.
class PrecisionPanel : public QWidget {
    Q_OBJECT
public:
    explicit PrecisionPanel(Workspace& workspace);

    void find();
    SampleButton& samples() { return *m_samples; }
    /// Null until a search has finished on the open graph.
    const PrecisionResult* result() const { return m_result.get(); }

signals:
    /// A search has begun, so the panel should come into view.
    void started();
    void saveRequested(const std::shared_ptr<const kernelscope::Document>& model, const QString& kind);

private:
    void layOut();
    /// Throws `Error` for what was typed wrongly.
    PrecisionRequest request() const;
    void adopt(std::shared_ptr<const PrecisionResult> result);
    void showAnswer();
    void showGroup(std::size_t row);
    void saveList();

    Workspace& m_workspace;
    Job m_job, m_saveJob;
    std::shared_ptr<const PrecisionResult> m_result;
    std::shared_ptr<const Document> m_foundFor;
    std::optional<Diagnostic> m_obstacle;
    bool m_settingsChanged = false;

    QPushButton* m_findButton;
    QComboBox* m_dtype;
    QLineEdit *m_tolerance, *m_headroom, *m_keep, *m_release;
    QCheckBox* m_narrowsInterface;
    SampleButton* m_samples;
    QToolButton *m_saveModel = nullptr, *m_saveList = nullptr, *m_preview = nullptr;
    MarkedLabel* m_answer;
    DataTable* m_groups;
    ErrorPlot* m_plot;
};

}  // namespace kernelscope
