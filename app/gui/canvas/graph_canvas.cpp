#include "app/gui/canvas/graph_canvas.h"

#include <QPainter>
#include <QResizeEvent>
#include <QTimer>

#include "app/gui/canvas/canvas_state.h"

namespace kernelscope {
namespace {

constexpr double kZoomStep = 1.25;
constexpr std::size_t kMostUnfolded = 3000;
constexpr int kPatienceMilliseconds = 220;

}  // namespace

GraphCanvas::State::State(GraphCanvas& owner)
    : canvas(owner), worker(&owner, [this](const SceneWorker::Result& result) { receive(result); }) {}

GraphCanvas::GraphCanvas(QWidget* parent) : QWidget(parent), m_state(std::make_unique<State>(*this)) {
    setAccessibleName(tr("Graph"));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setMinimumSize(160, 120);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

GraphCanvas::~GraphCanvas() = default;

void GraphCanvas::setAnalysis(std::shared_ptr<const Analysis> analysis, View view) {
    State& state = *m_state;
    const bool keep = view == View::Keep && analysis;
    state.hasAnalysis = analysis != nullptr;
    state.settled = false;
    state.selectedConversion.reset();
    state.worker.show(std::move(analysis), keep);
    if (keep && state.hasCards()) {
        // An edit may move a part's borders: what is being looked at must not end up in a fold.
        const NodeId anchor = state.scene->nodeOf(state.scene->cards[state.anchorCard()]);
        state.worker.change([anchor](Folding& folding) {
            if (const std::uint32_t unit = folding.hierarchy()->unitOf(anchor); unit != kNoIndex) folding.show(unit);
        });
    }
    if (!keep || state.aim.kind != State::Aim::Kind::Node) state.aim = {};
    if (keep) return;
    state.worker.discard(std::move(state.scene));
    state.emphasis = {.conversions = state.emphasis.conversions, .edgeLabels = state.emphasis.edgeLabels};
    state.numbers = {};
    state.pointed = {};
    state.focusedUnit = kNoIndex;
    state.drag = State::Drag::None;
    state.waiting.start();
    QTimer::singleShot(kPatienceMilliseconds, this, [this] {
        if (!m_state->scene) update();
    });
    state.restyle(true);
}

void GraphCanvas::select(NodeId node) {
    if (node == m_state->emphasis.selected) return;
    m_state->emphasis.selected = node;
    m_state->selectedConversion.reset();
    m_state->focusedUnit = kNoIndex;
    m_state->restyle();
    m_state->announce();
}

NodeId GraphCanvas::selected() const { return m_state->emphasis.selected; }

void GraphCanvas::reveal(NodeId node) {
    if (node != NodeId::None) m_state->revealUnit({node});
}

void GraphCanvas::revealConversion(std::uint32_t conversion) {
    m_state->selectedConversion = conversion;
    m_state->aim = {.kind = State::Aim::Kind::Conversion, .index = conversion};
    m_state->change([conversion](Folding& folding) {
        const Hierarchy& hierarchy = *folding.hierarchy();
        if (conversion >= hierarchy.analysis->conversions.size()) return;
        const Conversion& wanted = hierarchy.analysis->conversions[conversion];
        folding.showWithNeighbours(
            hierarchy.unitOf(wanted.firstReader == NodeId::None ? wanted.value.node : wanted.firstReader));
    });
}

void GraphCanvas::setSearchHits(const std::optional<std::vector<NodeId>>& hits) {
    m_state->emphasis.hits = hits ? std::optional(NodeSet(*hits)) : std::nullopt;
    m_state->restyle();
}

void GraphCanvas::setLit(Light light, const std::vector<NodeId>& nodes, const std::vector<Use>& edges) {
    m_state->emphasis.lights[static_cast<std::size_t>(light)] = {NodeSet(nodes), edges};
    m_state->restyle();
}

void GraphCanvas::setCaptions(const std::vector<std::pair<NodeId, std::string>>& captions) {
    m_state->emphasis.captions = {captions.begin(), captions.end()};
    m_state->restyle();
}

void GraphCanvas::setStep(std::optional<std::size_t> decided) {
    m_state->emphasis.decided = decided;
    m_state->restyle();
}

void GraphCanvas::setColourBy(ColourBy colourBy) {
    m_state->colourBy = colourBy;
    m_state->restyle(true);
}

ColourBy GraphCanvas::colourBy() const { return m_state->colourBy; }

void GraphCanvas::setNumbers(NodeNumbers numbers) {
    m_state->numbers = std::move(numbers);
    m_state->restyle(true);
}

void GraphCanvas::setConversionsShown(bool shown) {
    m_state->emphasis.conversions = shown;
    m_state->restyle();
}

void GraphCanvas::setEdgeLabelsShown(bool shown) {
    m_state->emphasis.edgeLabels = shown;
    m_state->restyle();
}

void GraphCanvas::setMinimapShown(bool shown) {
    m_state->minimapShown = shown;
    update();
}

void GraphCanvas::setScopeOpen(const std::string& scope, bool open) {
    m_state->change([scope, open](Folding& folding) { folding.setScopeOpen(scope, open); });
}

void GraphCanvas::unfoldAll() {
    const std::uint32_t around = m_state->hasCards() ? m_state->scene->cards[m_state->anchorCard()].unit : 0;
    m_state->change([around](Folding& folding) { folding.unfoldAround(around, kMostUnfolded); });
}

void GraphCanvas::foldAll() { m_state->change(&Folding::foldAll); }

void GraphCanvas::zoomIn() { m_state->zoomAbout(m_state->widgetRect().centre(), zoom() * kZoomStep); }
void GraphCanvas::zoomOut() { m_state->zoomAbout(m_state->widgetRect().centre(), zoom() / kZoomStep); }
void GraphCanvas::zoomToActualSize() {
    if (!m_state->hasCards()) return;
    // From afar, the middle of the view may be empty ground.
    const Rect anchor = m_state->scene->cards[m_state->anchorCard()].rect;
    m_state->zoomAbout(m_state->widgetRect().centre(), 1);
    if (!m_state->view().touches(anchor)) m_state->centreOn(anchor.centre(), 1);
}

void GraphCanvas::zoomToFit() {
    if (m_state->hasCards())
        m_state->centreOn(m_state->scene->bounds.centre(), m_state->fittingZoom(m_state->scene->bounds));
}

double GraphCanvas::zoom() const { return m_state->zoom; }

bool GraphCanvas::isSettled() const { return m_state->settled && !m_state->worker.busy(); }

const Scene* GraphCanvas::scene() const { return m_state->scene.get(); }

QRectF GraphCanvas::toWidget(const Rect& inScene) const {
    const Rect rect = m_state->toWidget(inScene);
    return {rect.x, rect.y, rect.width, rect.height};
}

QRect GraphCanvas::rectOf(NodeId node) const {
    const std::optional<Rect> rect = scene() ? scene()->rectOf(node) : std::nullopt;
    return rect ? toWidget(*rect).toAlignedRect() : QRect();
}

void GraphCanvas::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    m_state->paint(painter);
    if (m_state->settled || m_state->worker.busy()) return;
    m_state->settled = true;
    // A listener may well grab the widget, which it cannot do from inside this event.
    QTimer::singleShot(0, this, [this] {
        if (isSettled()) emit settled();
    });
}

void GraphCanvas::resizeEvent(QResizeEvent* event) {
    State& state = *m_state;
    if (!state.hasCards()) return;
    if (!state.untouchedView) {
        const QSize growth = event->oldSize().isValid() ? event->size() - event->oldSize() : QSize(0, 0);
        state.setView(state.zoom, state.shift + Point{growth.width() / 2.0, growth.height() / 2.0});
    } else if (const std::uint32_t unit = state.scene->hierarchy->unitOf(*state.untouchedView); unit != kNoIndex) {
        state.showUnit(unit);
    } else {
        state.showFromTop(state.scene->bounds);
        state.untouchedView = NodeId::None;
    }
}

}  // namespace kernelscope
