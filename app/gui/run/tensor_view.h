#pragma once

#include <QWidget>
#include <memory>
#include <vector>

#include "app/gui/base/job.h"
#include "app/gui/run/tensor_slice.h"

class QBoxLayout;
class QComboBox;
class QSpinBox;
class QStackedWidget;
class QToolButton;

namespace kernelscope {

class Workspace;

class DataTable;
class ElidedLabel;
class Heatmaps;
class Histograms;
class TextLabel;

/// One node's inputs and outputs, a slice at a time, as heatmaps, a table or histograms.
class TensorView : public QWidget {
    Q_OBJECT
public:
    explicit TensorView(Workspace& workspace);

    /// The node must have kept its tensors.
    void present(const RunResult& result, const NodeRun& run);
    void presentNothing(const QString& why);
    /// Null while there is none, or it is being prepared.
    const TensorSlice* slice() const { return m_job.running() ? nullptr : m_slice.get(); }

private:
    struct Choice {
        TensorPair pair;
        Symbol format;  ///< empty unless it is to be shown as it lies on the device
        std::int64_t channelBlock = 0;
    };

    void offer(const Analysis& analysis, const QString& title, const TensorPair& pair, Port port);
    /// Without an index, goes to the largest error.
    void load(std::optional<std::int64_t> sliceIndex, bool zoom = false);
    void adopt(TensorSlice slice, bool toWorst, bool zoom);
    void showPickers();
    void showTable();
    void showPage();
    std::int64_t pickedSlice() const;
    void saveTensor();

    Workspace& m_workspace;
    Job m_job, m_saveJob;
    std::vector<Choice> m_choices;
    bool m_ofRuntime = false;
    std::shared_ptr<const TensorSlice> m_slice;
    std::vector<QSpinBox*> m_pickers;

    QWidget* m_controls;
    QComboBox *m_port, *m_view;
    QBoxLayout* m_pickerRow;
    ElidedLabel* m_place;
    QToolButton* m_toWorst;
    QStackedWidget* m_pages;
    Heatmaps* m_heatmaps;
    DataTable* m_table;
    Histograms* m_histograms;
    TextLabel* m_message;
};

}  // namespace kernelscope
