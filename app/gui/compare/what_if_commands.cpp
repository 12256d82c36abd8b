#include "app/gui/compare/what_if_commands.h"

#include <QMenu>
#include <set>

#include "app/gui/commands/commands.h"
#include "app/gui/commands/file_commands.h"
#include "app/gui/commands/target_commands.h"
#include "app/gui/editor/typed_values.h"
#include "app/gui/widgets/dialogs.h"
#include "app/gui/widgets/labels.h"
#include "engine/analysis/backends.h"
#include "engine/analysis/fixes.h"
#include "engine/base/text.h"
#include "engine/catalog.h"

namespace kernelscope {

WhatIfCommands::WhatIfCommands(Workspace& workspace, QWidget& window, Commands& commands)
    : QObject(&window), m_workspace(workspace), m_window(window), m_job(workspace.activity()) {
    QMenu& menu = commands.whatIf;
    commands.add(menu, "Compare with Another &Release…", {}, Needs::Graph, [this] { askForRelease(); });
    commands.add(menu, "Try Another &Option, Registry or Policy…", {}, Needs::Graph, [this] { askForSetting(); });
    commands.add(menu, "Turn a &Backend Off or On…", {}, Needs::Graph, [this] { askForBackend(); });
    commands.add(menu, "Change an &Input's Dtype…", {}, Needs::Graph, [this] { askForInputDType(); });
    commands.add(menu, "Change the Op&set…", {}, Needs::Graph, [this] { askForOpsets(); });
    commands.add(menu, "Pin &Dimensions…", {}, Needs::Graph, [this] { askToPinDimensions(m_window, m_workspace); });
    menu.addSeparator();
    commands.add(menu, "Compare with a &File…", {}, Needs::Graph, [this] {
        askForFile(m_window, "Compare with", readableFileFilters(),
                   [this](const auto& path) { compareWithFile(path); });
    });
    commands.add(menu, "&Preview Every Fix", {}, Needs::Graph, [this] { previewEveryFix(); });
    connect(&workspace, &Workspace::opened, &m_job, &Job::cancel);
}

void WhatIfCommands::tryTarget(const QString& title, TargetChange change) {
    m_workspace.changeTarget(title, std::move(change), true);
}

void WhatIfCommands::askForRelease() {
    const Analysis& analysis = *m_workspace.written();
    std::vector<PickerItem> items;
    for (const std::string& registry : builtInRegistries(*analysis.policy)) {
        if (registry != analysis.registry->info.name) items.push_back({toQString(registry)});
    }
    if (items.empty()) return emit m_workspace.remarked("No other release of this framework is built in");
    askToPick(m_window, "Compare with the release", items, [this, items](std::size_t index, const QString&) {
        const QString present = toQString(m_workspace.written()->registry->info.name);
        tryTarget(QString("Use %1 in place of %2").arg(items[index].name, present),
                  {.registry = items[index].name.toStdString()});
    });
}

void WhatIfCommands::askForSetting() {
    const Analysis& analysis = *m_workspace.written();
    std::vector<PickerItem> items;
    std::vector<TargetChange> changes;
    for (const PolicyOption& option : analysis.policy->info().options) {
        for (const Json& value : option.fallback.asBool() ? std::vector<Json>{true, false} : option.choices) {
            if (value == analysis.options[option.key]) continue;
            items.push_back({settingText(option, value), "option"});
            changes.push_back({.options = Json().set(option.key, value)});
        }
    }
    for (const std::string& registry : builtInRegistries(*analysis.policy)) {
        if (registry == analysis.registry->info.name) continue;
        items.push_back({"Use the registry " + toQString(registry), "registry"});
        changes.push_back({.registry = registry});
    }
    for (const Policy* policy : allPolicies()) {
        if (policy == analysis.policy) continue;
        items.push_back({"Use " + toQString(policy->info().name), "policy"});
        changes.push_back({.policy = std::string(policy->info().name)});
    }
    askToPick(m_window, "What if", items, [this, items, changes](std::size_t index, const QString&) {
        tryTarget(items[index].name, changes[index]);
    });
}

void WhatIfCommands::askForBackend() {
    const Target& now = m_workspace.document()->target;
    std::vector<PickerItem> items;
    std::vector<TargetChange> changes;
    for (const std::string_view backend :
         backendsWithKernels(*m_workspace.written()->registry, m_workspace.document()->kernels)) {
        Json::Array off = now.options["disabled_backends"].items();
        const bool wasOff =
            std::erase_if(off, [&](const Json& name) { return equalIgnoringCase(name.text(), backend); }) > 0;
        if (!wasOff) off.emplace_back(backend);
        items.push_back({QString("Turn %1 %2").arg(lineOf(backend), wasOff ? "on" : "off"), {}});
        changes.push_back({.options = Json().set("disabled_backends", off.empty() ? Json() : Json(off))});
    }
    askToPick(m_window, "Backend", items, [this, items, changes](std::size_t index, const QString&) {
        tryTarget(items[index].name, changes[index]);
    });
}

void WhatIfCommands::askForInputDType() {
    const auto document = m_workspace.document();
    std::vector<NodeId> inputs = document->graph.sources();
    std::erase_if(inputs, [&](NodeId id) { return document->graph[id].kind != NodeKind::Input; });
    if (inputs.empty()) return emit m_workspace.remarked("The graph has no input");
    std::vector<PickerItem> items;
    items.reserve(inputs.size());
    for (const NodeId id : inputs)
        items.push_back({lineOf(document->graph[id].name), lineOf(nameOf(document->graph.typeOf({id}).dtype))});
    const auto askForIts = [this, document, inputs, items](std::size_t index, const QString&) {
        askForDType(
            m_window, "Dtype of " + items[index].name,
            [this, document, input = inputs[index], name = items[index].name](DType dtype) {
                m_workspace.apply({.title = QString("Make %1 %2").arg(name, toQString(nameOf(dtype))),
                                   .edits = {edit::SetType{{input}, {dtype, document->graph.typeOf({input}).shape}}},
                                   .onTrial = true});
            });
    };
    if (inputs.size() == 1) return askForIts(0, {});
    askToPick(m_window, "Input", items, askForIts);
}

void WhatIfCommands::askForOpsets() {
    const Json::Object opsets = m_workspace.document()->target.options["opsets"].members();
    if (opsets.empty()) return emit m_workspace.remarked("The graph names no opset");
    std::vector<PickerItem> fields;
    for (const JsonMember& opset : opsets)
        fields.push_back({opset.key.empty() ? "default domain" : lineOf(opset.key), toQString(opset.value.dump())});
    askForFields(m_window, "Opsets",
                 "The nodes stay as they are; only the version that kernels are looked up by changes.", fields,
                 [this, opsets, fields](const std::vector<QString>& versions) {
                     Json chosen;
                     for (std::size_t index = 0; index < opsets.size(); ++index) {
                         const auto version = parseInteger(versions[index].toStdString());
                         if (!version || *version < 1)
                             throw Error({.place = fields[index].name.toStdString(),
                                          .cause = "an opset is a whole number from 1 up"});
                         chosen.set(opsets[index].key, *version);
                     }

                     tryTarget("Use opset " + QStringList(versions.begin(), versions.end()).join(", "),
                               {.options = Json().set("opsets", std::move(chosen))});
                 });
}

void WhatIfCommands::previewEveryFix() {
    m_job.start(
        [analysis = m_workspace.written()](Progress& progress) {
            CheckedChange all{.from = analysis->document};
            for (const Fix& fix : planFixes(*analysis, progress)) {
                if (fix.optional) continue;
                all.title += (all.to ? "; " : "") + lineOf(fix.title);
                all.to = fix.result->document;
            }
            return all;
        },
        [this](const CheckedChange& all) {
            if (all.to) return takeChange(m_workspace, all, true);
            emit m_workspace.remarked("No fix was found that keeps the precision");
        });
}

void WhatIfCommands::compareWithFile(const std::filesystem::path& path) {
    m_job.start(
        [path, own = m_workspace.document()](Progress& progress) {
            Document other = readDocument(Input::open(path), progress);
            // A model names no target of its own, so it is looked at as the open one is.
            if (isGraphFile(other)) return other;
            SessionRequest request = sessionRequestOf(*own);
            request.saved.reset();
            return withSessionRequest(retarget(std::move(other), changeTo(*own)), std::move(request));
        },
        [this, path](Document other) { m_workspace.compareWith(pathText(path.filename()), std::move(other)); });
}

}  // namespace kernelscope
