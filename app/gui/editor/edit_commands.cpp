#include "app/gui/editor/edit_commands.h"

#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QMimeData>
#include <set>

#include "app/gui/canvas/graph_canvas.h"
#include "app/gui/commands/commands.h"
#include "app/gui/editor/kernel_table.h"
#include "app/gui/editor/typed_values.h"
#include "app/gui/inspector/node_facts.h"
#include "app/gui/widgets/data_table.h"
#include "app/gui/widgets/dialogs.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"
#include "engine/analysis/explanation.h"
#include "engine/base/text.h"
#include "engine/catalog.h"
#include "engine/editing/written_inputs.h"

namespace kernelscope {
namespace {

constexpr auto kNodesMimeType = "application/x-kernelscope-graph";
constexpr auto kNotEditable = "These are the runtime's nodes. Switch to As written to edit the model's";
constexpr std::array kSourceKinds{NodeKind::Input, NodeKind::Weight, NodeKind::Constant, NodeKind::Scalar};

/// A model keeps its own framework's op names, whichever policy it is looked at under.
std::vector<Symbol> opsFor(const Analysis& analysis) {
    std::shared_ptr<const Registry> registry = analysis.registry;
    const std::string& dialect = analysis.document->dialect;
    if (!dialect.empty() && dialect != analysis.policy->info().dialect) {
        const auto own =
            std::ranges::find(allPolicies(), dialect, [](const Policy* policy) { return policy->info().dialect; });
        if (own != allPolicies().end()) registry = loadRegistry((*own)->info().defaultRegistry);
    }
    std::set<Symbol> ops(registry->ops().begin(), registry->ops().end());
    for (const auto& [op, kernels] : analysis.document->kernels) ops.insert(op);
    if (registry == analysis.registry) {
        for (const std::string_view op : analysis.policy->info().ownOps) ops.emplace(op);
    }
    return {ops.begin(), ops.end()};
}

void popUp(QWidget& parent, const QList<QAction*>& actions, QPoint position) {
    auto* menu = new QMenu(&parent);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(actions);
    menu->popup(position);
}

}  // namespace

EditCommands::EditCommands(Workspace& workspace, GraphCanvas& canvas, Commands& commands)
    : QObject(&commands), m_workspace(workspace), m_canvas(canvas), m_job(workspace.activity(), Job::Stake::UsersWork) {
    QMenu& menu = commands.edit;
    QAction *undo = workspace.undoStack().createUndoAction(this, "&Undo"),
            *redo = workspace.undoStack().createRedoAction(this, "&Redo");
    undo->setShortcut(QKeySequence("Ctrl+Z"));
    redo->setShortcuts({{"Ctrl+Shift+Z"}, {"Ctrl+Y"}});
    menu.addActions({undo, redo});
    menu.addSeparator();
    QAction* copied = commands.add(menu, "&Copy", {QKeySequence::Copy}, Needs::Graph, [this] { copy(); });
    QAction* pasted = commands.add(menu, "&Paste", {QKeySequence::Paste}, Needs::Graph, [this] { paste(); });
    commands.add(menu, "Select All &Hits", {{"Ctrl+Shift+A"}}, Needs::Graph, [this] {
        NodeFocus& focus = m_workspace.focus();
        if (!focus.hits()) return emit m_workspace.remarked("Search first, or hold Shift and click or drag");
        focus.selectMany(*focus.hits());
        emit editorRequested(false);
    });
    menu.addSeparator();
    // Only the model's own nodes can be edited.
    const auto onWritten = [this](void (EditCommands::*command)()) {
        return [this, command] {
            m_workspace.showView(Workspace::View::AsWritten);
            (this->*command)();
        };
    };
    QAction* edited =
        commands.add(menu, "&Edit the Node", {{"F2"}}, Needs::Graph, [this] { emit editorRequested(true); });
    m_onNodes = {
        commands.add(menu, "&Add a Node…", {{"Ins"}}, Needs::Graph, onWritten(&EditCommands::askToAddNode)),
        commands.add(menu, "&Insert a Cast…", {}, Needs::Node, onWritten(&EditCommands::askToInsertCast)),
        commands.add(menu, "Edit the Op's &Kernels…", {}, Needs::Node, onWritten(&EditCommands::askForKernels)),
        commands.add(menu, "&Delete", {{"Del"}}, Needs::Node, onWritten(&EditCommands::removeSelected))};
    bindCanvas(QList{edited, copied} + m_onNodes, {m_onNodes.front(), pasted});
    connect(&workspace, &Workspace::opened, &m_job, &Job::cancel);
}

void EditCommands::bindCanvas(const QList<QAction*>& onNode, const QList<QAction*>& onBackground) {
    connect(&m_canvas, &GraphCanvas::nodeActivated, this, [this] { emit editorRequested(true); });
    connect(&m_canvas, &GraphCanvas::connectRequested, this, [this](Value from, Use to) {
        if (m_workspace.showsRunning()) return emit m_workspace.remarked(kNotEditable);
        m_workspace.apply({QString("Connect %1 to %2").arg(nameOfNode(from.node), nameOfNode(to.node)),
                           {edit::Connect{asWritten(to), from}}});
    });
    connect(&m_canvas, &GraphCanvas::nodeMenuRequested, this, [this, onNode](NodeId node, QPoint position) {
        if (std::ranges::count(m_workspace.focus().nodes(), node) == 0)
            m_workspace.focus().select(node, NodeFocus::Move::Stay);
        popUp(m_canvas, onNode, position);
    });
    connect(&m_canvas, &GraphCanvas::backgroundMenuRequested, this,
            [this, onBackground](QPoint position) { popUp(m_canvas, onBackground, position); });
    connect(&m_canvas, &GraphCanvas::edgeMenuRequested, this, &EditCommands::showEdgeMenu);
}

QString EditCommands::nameOfNode(NodeId node) const {
    const Graph& graph = m_workspace.analysis()->graph;
    return graph.contains(node) ? lineOf(shortName(graph[node].name)) : "the graph's output";
}

Use EditCommands::asWritten(Use drawn) const {
    const Analysis& analysis = *m_workspace.analysis();
    return writtenUse(analysis.document->graph, analysis.graph, drawn);
}

void EditCommands::showEdgeMenu(Use drawn, QPoint position) {
    if (m_workspace.showsRunning()) return emit m_workspace.remarked(kNotEditable);
    const Use edge = asWritten(drawn);
    auto* menu = new QMenu(&m_canvas);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction("Insert a Cast…", this, [this, edge] { insertCastOn(edge); });
    menu->addAction("Disconnect", this, [this, edge] {
        m_workspace.apply({"Disconnect " + nameOfNode(edge.node), {edit::Connect{edge, {}}}});
    });
    menu->popup(position);
}

void EditCommands::askToAddNode() {
    m_job.start([analysis = m_workspace.analysis()](Progress&) { return opsFor(*analysis); },
                [this](const std::vector<Symbol>& ops) {
                    std::vector<PickerItem> items;
                    items.reserve(kSourceKinds.size() + ops.size());
                    for (const NodeKind kind : kSourceKinds) items.push_back({toQString(nameOf(kind)), "a source"});
                    for (const Symbol op : ops) items.push_back({toQString(op.view()), {}});
                    const NodeId selected = m_workspace.focus().node();
                    askToPick(
                        *m_canvas.window(),
                        selected == NodeId::None ? "Add a node" : "Add a node after " + nameOfNode(selected), items,
                        [this, items](std::size_t index, const QString& typed) {
                            addNode(index < items.size() ? items[index].name : typed,
                                    index < kSourceKinds.size() ? std::optional(kSourceKinds[index]) : std::nullopt);
                        },
                        "not in the registry");
                });
}

void EditCommands::addNode(const QString& name, std::optional<NodeKind> sourceKind) {
    EditRequest request{.title = "Add " + name, .selectsAdded = true};
    if (sourceKind) {
        const Shape shape = sourceKind == NodeKind::Scalar ? Shape() : Shape{1, 16, 32, 32};
        request.edits = {edit::AddSource{.kind = *sourceKind, .type = {DType::Float32, shape}}};
    } else {
        // The op reads the selected node and becomes an output of the graph, in that node's place if it was one.
        const Graph& graph = m_workspace.document()->graph;
        const Value selected{m_workspace.focus().node()};
        const auto output =
            static_cast<std::uint32_t>(std::ranges::find(graph.outputs, selected) - graph.outputs.begin());
        edit::AddOp op{.op = Symbol(name.toStdString())};
        if (selected.present()) op.inputs = {selected};
        request.edits = {std::move(op), edit::Connect{{NodeId::None, output}, {static_cast<NodeId>(graph.idLimit())}}};
    }
    m_workspace.apply(std::move(request));
    emit editorRequested(false);
}

void EditCommands::removeSelected() {
    if (m_workspace.focus().node() == NodeId::None) return;
    if (m_workspace.focus().conversion())
        return emit m_workspace.remarked("The framework inserts this conversion; it is no node of the graph");
    const std::vector<NodeId>& nodes = m_workspace.focus().nodes();
    m_workspace.apply(
        {"Delete " + (nodes.size() == 1 ? nameOfNode(nodes.front()) : groupedNumber(nodes.size()) + " nodes"),
         {edit::Remove{nodes}}});
}

void EditCommands::copy() {
    if (auto* table = qobject_cast<DataTable*>(QApplication::focusWidget())) return table->copyRows();
    const Analysis& analysis = *m_workspace.analysis();
    const NodeId node = m_workspace.focus().node();
    const auto conversion = m_workspace.focus().conversion();
    QStringList lines;
    for (const Statement& statement : conversion             ? statementsOnConversion(analysis, *conversion)
                                      : node == NodeId::None ? statementsOnGraph(analysis, *m_workspace.findings())
                                                             : statementsOnNode(analysis, node)) {
        if (!statement.text.isEmpty()) lines << statement.text;
    }
    auto* copied = new QMimeData;
    if (node != NodeId::None && !conversion) {
        lines.front().prepend(lineOf(analysis.graph[node].name) + ": ");
        Document fragment = newDocument();
        fragment.graph = copyOf(analysis.document->graph, analysis.graph, m_workspace.focus().nodes());
        copied->setData(kNodesMimeType, QByteArray::fromStdString(graphFileText(fragment)));
    }
    copied->setText(lines.join('\n') + "\nUnder " + lineOf(analysis.provenance()) + '\n');
    QApplication::clipboard()->setMimeData(copied);
    emit m_workspace.remarked("Copied");
}

void EditCommands::paste() {
    const QMimeData* held = QApplication::clipboard()->mimeData();
    if (!held || !held->hasFormat(kNodesMimeType))
        return emit m_workspace.remarked("The clipboard holds no node. Ctrl+L pastes a log.");
    m_job.start(
        [input = Input::fromBytes("the clipboard", held->data(kNodesMimeType).toStdString())](Progress& progress) {
            return readDocument(input, progress).graph;
        },
        [this](Graph fragment) {
            m_workspace.apply({.title = "Paste", .edits = {edit::Paste{std::move(fragment)}}, .selectsAdded = true});
        });
}

void EditCommands::askToInsertCast() {
    const NodeId node = m_workspace.focus().node();
    if (node == NodeId::None) return;
    const Graph& typed = m_workspace.analysis()->graph;
    const Graph& graph = m_workspace.analysis()->document->graph;
    std::vector<Use> edges;
    std::vector<PickerItem> items;
    for (std::uint32_t index = 0; index < graph[node].inputs.size(); ++index) {
        const Value value = graph[node].inputs[index];
        if (!value.present()) continue;
        edges.push_back({node, index});
        items.push_back({QString("input %1, from %2").arg(index).arg(nameOfNode(value.node)),
                         lineOf(nameOf(typed.typeOf(value).dtype))});
    }
    if (edges.empty()) return emit m_workspace.remarked("A Cast goes before an input, and this node has none");
    if (edges.size() == 1) return insertCastOn(edges.front());
    askToPick(*m_canvas.window(), "Cast which input?", items,
              [this, edges](std::size_t index, const QString&) { insertCastOn(edges[index]); });
}

void EditCommands::insertCastOn(Use edge) {
    askForDType(*m_canvas.window(), "Cast to", [this, edge](DType dtype) {
        m_workspace.apply({.title = "Insert a Cast to " + toQString(nameOf(dtype)),
                           .edits = {edit::InsertCast{edge, dtype}},
                           .selectsAdded = true});
    });
}

void EditCommands::askForKernels() {
    const Analysis& analysis = *m_workspace.analysis();
    const NodeId node = m_workspace.focus().node();
    if (node == NodeId::None || analysis.graph[node].isSource())
        return emit m_workspace.remarked("A source has no kernels");
    const Symbol op = analysis.graph[node].op;
    std::vector<Kernel> kernels;
    if (const auto own = analysis.document->kernels.find(op); own != analysis.document->kernels.end()) {
        kernels = own->second;
    } else {
        for (const Candidate& candidate : analysis.trace(node).candidates) kernels.push_back(candidate.kernel);
    }
    askForKernelTable(
        *m_canvas.window(), m_workspace.analysis(), op, kernels, [this, op](std::optional<std::vector<Kernel>> chosen) {
            m_workspace.apply(
                {"Change the kernels of " + lineOf(op.view()), {edit::SetKernels{op, std::move(chosen)}}});
        });
}

}  // namespace kernelscope
