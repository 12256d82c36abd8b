#pragma once

#include "app/gui/workspace/lazy_panel.h"

class QLabel;

namespace kernelscope {

class DataTable;

/// One row for each cause of trouble, worst first, with the chosen one's fix and a way through its nodes.
class FindingsPanel : public LazyPanel {
    Q_OBJECT
public:
    explicit FindingsPanel(Workspace& workspace);

protected:
    void refresh() override;

private:
    void choose(std::size_t index);
    void showChosen();
    void stepThroughNodes(int direction);
    /// Of the selection among the chosen finding's nodes; their number if it is none of them.
    std::size_t placeOfSelection() const;

    DataTable* m_list;
    QWidget* m_stepper;
    QLabel* m_place;
};

}  // namespace kernelscope
