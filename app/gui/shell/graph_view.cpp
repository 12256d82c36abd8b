#include "app/gui/shell/graph_view.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QMenu>

#include "app/gui/canvas/graph_canvas.h"
#include "app/gui/commands/commands.h"
#include "app/gui/compare/change_marks.h"
#include "app/gui/shell/canvas_buttons.h"
#include "app/gui/shell/stepper.h"
#include "app/gui/widgets/labels.h"
#include "app/gui/workspace/workspace.h"

namespace kernelscope {

GraphView::GraphView(Workspace& workspace, Commands& commands)
    : m_workspace(workspace),
      m_canvas(new GraphCanvas),
      m_stepper(new Stepper(workspace)),
      m_colourings(new QActionGroup(this)) {
    QBoxLayout* column = newColumn(this);
    column->setSpacing(0);
    column->addWidget(m_canvas, 1);
    column->addWidget(new ChangeMarks(workspace, *m_canvas));  // below, so that the graph stays put
    column->addWidget(m_stepper);
    new CanvasButtons(*m_canvas);
    setFocusProxy(m_canvas);
    m_colourings->setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);
    bindCanvas();
    addCommands(commands);
}

void GraphView::bindCanvas() {
    NodeFocus& focus = m_workspace.focus();
    connect(&m_workspace, &Workspace::analysisChanged, this, &GraphView::showAnalysis);
    connect(&focus, &NodeFocus::changed, this, [this, &focus] {
        if (!focus.conversion()) m_canvas->select(focus.node());
        showSelection();
    });
    connect(&focus, &NodeFocus::hitsChanged, this,
            [this, &focus] { m_canvas->setSearchHits(focus.hits() ? std::optional(*focus.hits()) : std::nullopt); });
    connect(&focus, &NodeFocus::revealRequested, this, [this](NodeId node) {
        if (m_workspace.analysis()->graph.contains(node)) m_canvas->reveal(node);
    });
    connect(&focus, &NodeFocus::conversionRevealRequested, m_canvas, &GraphCanvas::revealConversion);
    connect(&focus, &NodeFocus::lightRequested, m_canvas, &GraphCanvas::setLit);
    connect(&focus, &NodeFocus::numbersRequested, this, &GraphView::showNumbers);
    connect(m_stepper, &Stepper::stepped, m_canvas, &GraphCanvas::setStep);

    connect(m_canvas, &GraphCanvas::nodeSelected, this,
            [&focus](NodeId node) { focus.select(node, NodeFocus::Move::Stay); });
    connect(m_canvas, &GraphCanvas::nodesSelected, &focus, &NodeFocus::selectMany);
    connect(m_canvas, &GraphCanvas::conversionSelected, this,
            [&focus](std::uint32_t conversion) { focus.selectConversion(conversion, NodeFocus::Move::Stay); });
    connect(m_canvas, &GraphCanvas::layoutDegraded, this,
            [this](const QString& cause) { emit m_workspace.remarked("A plainer layout stands in: " + cause); });
}

void GraphView::addCommands(Commands& commands) {
    QMenu& menu = commands.view;
    commands.add(menu, "&Fit", {{"Ctrl+0"}}, Needs::Graph, [this] { m_canvas->zoomToFit(); });
    commands.add(menu, "&Actual Size", {{"Ctrl+1"}}, Needs::Graph, [this] { m_canvas->zoomToActualSize(); });
    commands.add(menu, "Zoom &In", {{"Ctrl++"}, {"Ctrl+="}}, Needs::Graph, [this] { m_canvas->zoomIn(); });
    commands.add(menu, "Zoom &Out", {{"Ctrl+-"}}, Needs::Graph, [this] { m_canvas->zoomOut(); });
    commands.add(menu, "&Unfold All", {}, Needs::Graph, [this] { m_canvas->unfoldAll(); });
    commands.add(menu, "Fol&d All", {}, Needs::Graph, [this] { m_canvas->foldAll(); });
    menu.addSeparator();
    QMenu& colours = *menu.addMenu("&Colour By");
    for (const auto& [text, by] : {std::pair{"&Outcome", ColourBy::Outcome},
                                   {"&Backend", ColourBy::Backend},
                                   {"&Dtype", ColourBy::DType},
                                   {"&Format", ColourBy::Format}}) {
        m_colourings->addAction(
            commands.add(colours, text, {}, Needs::Graph, [this, by = by] { m_canvas->setColourBy(by); }));
    }
    m_byTime = m_colourings->addAction(
        commands.add(colours, "Measured &Time", {}, Needs::Nothing, [this] { colourByTime(); }));
    m_byTime->setEnabled(false);
    for (QAction* action : m_colourings->actions()) action->setCheckable(true);
    m_colourings->actions().front()->setChecked(true);
    connect(m_colourings, &QActionGroup::triggered, this, [](QAction* action) { action->setChecked(true); });
    commands.addSwitch(menu, "Show Con&versions", "showConversions", true,
                       [this](bool on) { m_canvas->setConversionsShown(on); });
    commands.addSwitch(menu, "&Label Every Edge", "labelEdges", true,
                       [this](bool on) { m_canvas->setEdgeLabelsShown(on); });
    commands.addSwitch(menu, "Show the &Minimap", "showMinimap", true,
                       [this](bool on) { m_canvas->setMinimapShown(on); });
    menu.addSeparator();
    commands.add(commands.run, "&Step Through the Selection", {{"F10"}}, Needs::Graph,
                 [this] { m_stepper->isHidden() ? m_stepper->begin() : m_stepper->end(); });
}

void GraphView::showAnalysis(bool sameGraph) {
    const auto& analysis = m_workspace.analysis();
    const NodeId node = m_workspace.focus().node();
    m_canvas->setAnalysis(analysis, sameGraph ? GraphCanvas::View::Keep : GraphCanvas::View::Reset);
    m_canvas->select(node);
    showSelection();
    if (!sameGraph && node != NodeId::None) m_canvas->reveal(node);

    const std::shared_ptr<const Profile> profile = analysis ? analysis->profile : nullptr;
    const bool isNew = std::exchange(m_profile, profile) != profile;
    m_byTime->setEnabled(profile != nullptr);
    if (profile && (isNew || m_byTime->isChecked())) {
        colourByTime();
    } else if (m_canvas->colourBy() == ColourBy::Number) {
        showNumbers({});  // they were of the analysis before
    }
}

void GraphView::showSelection() {
    const std::vector<NodeId>& nodes = m_workspace.focus().nodes();
    m_canvas->selectAlso(nodes.size() > 1 ? nodes : std::vector<NodeId>());
}

void GraphView::showNumbers(const NodeNumbers& numbers) {
    m_canvas->setNumbers(numbers);
    m_canvas->setColourBy(numbers.values.empty() ? ColourBy::Outcome : ColourBy::Number);
    if (QAction* checked = m_colourings->checkedAction()) checked->setChecked(false);
    m_colourings->actions().front()->setChecked(numbers.values.empty());
}

void GraphView::colourByTime() {
    const Graph& graph = m_workspace.analysis()->graph;
    NodeNumbers times{"Measured time", "µs"};
    for (const NodeId op : graph.ops()) {
        const auto found = m_profile->microseconds.find(graph[op].name);
        if (found != m_profile->microseconds.end()) times.values.emplace_back(op, found->second);
    }
    showNumbers(times);
    if (!times.values.empty()) m_byTime->setChecked(true);
}

}  // namespace kernelscope
