#pragma once

#include "app/gui/editor/node_fields.h"
#include "app/gui/workspace/lazy_panel.h"

class QAction;
class QScrollArea;

namespace kernelscope {

/// The selected node as a form. Leaving a field makes its edit; a bad value stays there with the cause under it.
class EditorPanel : public LazyPanel {
    Q_OBJECT
public:
    /// `commands` become the buttons under the form.
    EditorPanel(Workspace& workspace, const QList<QAction*>& commands);
    ~EditorPanel() override;
    void focusFirstField();

protected:
    void refresh() override;

private:
    class Line;
    void rebuild(std::vector<NodeField> fields);
    void commit(Line& line);

    QScrollArea* m_scroll;
    std::vector<Line*> m_lines;
    NodeId m_node = NodeId::None;
    std::vector<NodeId> m_many;  ///< where several are selected
};

}  // namespace kernelscope
