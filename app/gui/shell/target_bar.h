#pragma once

#include <QToolBar>

#include "engine/selection/policy.h"

class QComboBox;

namespace kernelscope {

class Workspace;

/// The target with another policy. Options that only its present policy reads are left behind, and so is a registry
/// of another family.
Target targetUnder(const Policy& policy, Target target);
/// `Reduce precision off`.
QString settingText(const PolicyOption& option, const Json& value);
void switchPolicy(Workspace& workspace, const Policy& policy);
/// Asks for the sizes of the graph's symbolic dimensions.
void askToPinDimensions(QWidget& parent, Workspace& workspace);

/// The policy, the registry, and a control for each of the policy's options.
class TargetBar : public QToolBar {
    Q_OBJECT
public:
    explicit TargetBar(Workspace& workspace);

private:
    void refresh();
    void buildOptions(const Policy& policy);
    void chooseRegistry(int index);
    void setOption(const PolicyOption& option, const Json& value);

    Workspace& m_workspace;
    QComboBox *m_policies, *m_registries;
    const Policy* m_policy = nullptr;
    std::vector<QWidget*> m_controls;  ///< by the policy's options
    std::vector<QAction*> m_optionActions;
};

}  // namespace kernelscope
