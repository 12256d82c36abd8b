#include "app/gui/shell/target_bar.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <algorithm>

#include "app/gui/commands/target_commands.h"
#include "app/gui/widgets/dialogs.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/base/text.h"
#include "engine/catalog.h"
#include "engine/framework.h"

namespace kernelscope {
namespace {

/// A registry may serve only some of them.
void offerChoices(QComboBox& list, const PolicyOption& option, const Json& served) {
    list.clear();
    for (unsigned index = 0; index < option.choices.size(); ++index) {
        if (served.isNull() || std::ranges::count(served.items(), option.choices[index]) > 0)
            list.addItem(choiceText(option.choices[index]), index);
    }
}

}  // namespace

TargetBar::TargetBar(Workspace& workspace)
    : QToolBar("Target"), m_workspace(workspace), m_policies(new QComboBox), m_registries(new QComboBox) {
    setObjectName("Target settings");
    setMovable(false);
    for (const Policy* policy : allPolicies()) {
        const PolicyInfo& info = policy->info();
        m_policies->addItem(toQString(info.title));
        m_policies->setItemData(
            m_policies->count() - 1,
            plainTip(toQString(fmt::format("The policy {}, by the rules of {}", info.name, info.rules))),
            Qt::ToolTipRole);
    }
    m_registries->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_registries->setMaximumWidth(280);
    addWidget(labelled("Framework", m_policies));
    addWidget(labelled("Release", m_registries));
    connect(m_policies, &QComboBox::activated, this,
            [this](int index) { switchPolicy(m_workspace, *allPolicies()[index]); });
    connect(m_registries, &QComboBox::activated, this, &TargetBar::chooseRegistry);
    connect(&workspace, &Workspace::analysisChanged, this, &TargetBar::refresh);
}

void TargetBar::refresh() {
    const auto& analysis = m_workspace.written();
    if (!analysis) return;
    const Policy& policy = *analysis->policy;
    if (&policy != m_policy) buildOptions(policy);
    m_policies->setCurrentText(toQString(policy.info().title));

    const std::string& named = analysis->document->target.registry;
    const QString registry = toQString(named.empty() ? policy.registryFor(analysis->options) : std::string_view(named));
    m_registries->clear();
    for (const std::string& name : builtInRegistries(policy)) m_registries->addItem(toQString(name), toQString(name));
    if (m_registries->findData(registry) < 0) m_registries->addItem(registry.section('/', -1), registry);
    m_registries->addItem("From a file…");
    if (frameworkOf(policy)->readInstallation) m_registries->addItem("From an installation…");
    m_registries->setCurrentIndex(m_registries->findData(registry));
    m_registries->setToolTip(plainTip(lineOf(analysis->registry->info.origin)));

    for (std::size_t index = 0; index < m_controls.size(); ++index) {
        const PolicyOption& option = policy.info().options[index];
        const Json& value = analysis->options[option.key];
        if (auto* box = qobject_cast<QCheckBox*>(m_controls[index])) box->setChecked(value.isTrue());
        if (auto* list = qobject_cast<QComboBox*>(m_controls[index])) {
            offerChoices(*list, option, analysis->registry->details["choices"][option.key]);
            list->setPlaceholderText(choiceText(value));  // shown where the file's value is none of the choices
            list->setCurrentIndex(list->findText(choiceText(value)));
        }
    }
}

void TargetBar::buildOptions(const Policy& policy) {
    m_policy = &policy;
    qDeleteAll(std::exchange(m_optionActions, {}));
    m_controls.clear();
    for (const PolicyOption& option : policy.info().options) {
        if (option.fallback.asBool()) {
            auto* box = new QCheckBox(toQString(option.label));
            connect(box, &QCheckBox::clicked, this, [this, &option](bool on) { setOption(option, on); });
            m_controls.push_back(box);
        } else if (!option.choices.empty()) {
            auto* list = new QComboBox;
            list->setSizeAdjustPolicy(QComboBox::AdjustToContents);
            connect(list, &QComboBox::activated, this, [this, list, &option](int index) {
                setOption(option, option.choices[list->itemData(index).toUInt()]);
            });
            m_controls.push_back(list);
        } else {
            m_controls.push_back(nullptr);  // a free value, which is edited with the graph's target
            continue;
        }
        m_controls.back()->setToolTip(plainTip(toQString(option.help)));
        m_optionActions.push_back(addWidget(labelled(toQString(option.label), m_controls.back())));
    }
}

void TargetBar::chooseRegistry(int index) {
    const auto use = [this](const QString& registry) {
        const bool isDefault = registry == toQString(m_policy->registryFor(m_workspace.written()->options));
        m_workspace.changeTarget("Use the registry " + registry.section('/', -1),
                                 {.registry = isDefault ? "" : registry.toStdString()});
    };
    if (m_registries->itemData(index).isValid()) return use(m_registries->itemData(index).toString());
    const bool wantsFile = m_registries->itemData(index - 1).isValid();
    refresh();
    const auto usePath = [use](const auto& path) { use(pathText(path)); };
    if (wantsFile) return askForFile(*window(), "Use a registry file", {}, usePath);
    askForFolder(*window(), "Choose the folder that holds the op information", usePath);
}

void TargetBar::setOption(const PolicyOption& option, const Json& value) {
    m_workspace.changeTarget(settingText(option, value), {.options = Json().set(option.key, value)});
}

}  // namespace kernelscope
