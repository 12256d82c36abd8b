#include "app/gui/canvas/graph_canvas.h"

#include <QHelpEvent>
#include <QPainter>
#include <QResizeEvent>
#include <QTimer>

#include "app/gui/canvas/canvas_accessibility.h"
#include "app/gui/canvas/canvas_input.h"
#include "app/gui/canvas/framing.h"
#include "app/gui/widgets/painting.h"

namespace kernelscope {
namespace {

constexpr double kZoomStep = 1.25;
constexpr std::size_t kMostUnfolded = 3000;
// A layout that takes less than this shows no message first.
constexpr int kSilentMilliseconds = 200, kPatienceMilliseconds = 220;

}  // namespace

GraphCanvas::GraphCanvas(QWidget* parent)
    : QWidget(parent), m_parts(std::make_unique<CanvasParts>(*this)), m_input(std::make_unique<CanvasInput>(*m_parts)) {
    makeCanvasesAccessible();
    setAccessibleName(tr("Graph"));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setMinimumSize(160, 120);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

GraphCanvas::~GraphCanvas() = default;

void GraphCanvas::setAnalysis(std::shared_ptr<const Analysis> analysis, View view) {
    const bool keep = view == View::Keep && analysis;
    m_hasAnalysis = analysis != nullptr;
    Attention& attention = m_parts->attention;
    attention.selectedConversion.reset();
    m_parts->folds.show(std::move(analysis), keep);
    if (keep) return;
    attention = {
        .emphasis = {.conversions = attention.emphasis.conversions, .edgeLabels = attention.emphasis.edgeLabels}};
    m_parts->painter.numbers = {};
    m_parts->drag = {};
    m_waiting.start();
    QTimer::singleShot(kPatienceMilliseconds, this, [this] {
        if (!scene()) update();
    });
    m_parts->recolour();
}

void GraphCanvas::select(NodeId node) {
    if (node == m_parts->attention.emphasis.selected) return;
    m_parts->attention.emphasis.selected = node;
    m_parts->attention.selectedConversion.reset();
    m_parts->attention.focusedUnit = kNoIndex;
    m_parts->restyle();
    m_parts->announce();
}

NodeId GraphCanvas::selected() const { return m_parts->attention.emphasis.selected; }

void GraphCanvas::selectAlso(std::vector<NodeId> nodes) {
    m_parts->attention.selectedNodes = std::move(nodes);
    update();
}

void GraphCanvas::chooseCard(std::uint32_t card) {
    m_parts->camera.keepOnScreen(scene()->cards[card].rect);
    m_input->choose(card);
}

std::optional<std::uint32_t> GraphCanvas::focusCard() const {
    return scene() ? m_parts->attention.focusCard(*scene()) : std::nullopt;
}

void GraphCanvas::reveal(NodeId node) {
    if (node != NodeId::None) m_parts->folds.revealUnit({node});
}

void GraphCanvas::revealConversion(std::uint32_t conversion) {
    m_parts->attention.selectedConversion = conversion;
    m_parts->folds.revealConversion(conversion);
}

void GraphCanvas::setSearchHits(const std::optional<std::vector<NodeId>>& hits) {
    m_parts->attention.emphasis.hits = hits ? std::optional(NodeSet(*hits)) : std::nullopt;
    m_parts->restyle();
}

void GraphCanvas::setLit(Light light, const std::vector<NodeId>& nodes, const std::vector<Use>& edges) {
    m_parts->attention.emphasis.lights[static_cast<std::size_t>(light)] = {NodeSet(nodes), edges};
    m_parts->restyle();
}

void GraphCanvas::setCaptions(const std::vector<std::pair<NodeId, std::string>>& captions) {
    m_parts->attention.emphasis.captions = {captions.begin(), captions.end()};
    m_parts->restyle();
}

void GraphCanvas::setStep(std::optional<std::size_t> decided) {
    m_parts->attention.emphasis.decided = decided;
    m_parts->restyle();
}

void GraphCanvas::setColourBy(ColourBy colourBy) {
    m_parts->painter.colourBy = colourBy;
    m_parts->recolour();
}

ColourBy GraphCanvas::colourBy() const { return m_parts->painter.colourBy; }

void GraphCanvas::setNumbers(NodeNumbers numbers) {
    m_parts->painter.numbers = std::move(numbers);
    m_parts->recolour();
}

void GraphCanvas::setConversionsShown(bool shown) {
    m_parts->attention.emphasis.conversions = shown;
    m_parts->restyle();
}

void GraphCanvas::setEdgeLabelsShown(bool shown) {
    m_parts->attention.emphasis.edgeLabels = shown;
    m_parts->restyle();
}

void GraphCanvas::setMinimapShown(bool shown) {
    m_parts->painter.minimapShown = shown;
    update();
}

void GraphCanvas::setScopeOpen(const std::string& scope, bool open) {
    m_parts->folds.change([scope, open](Folding& folding) { folding.setScopeOpen(scope, open); });
}

void GraphCanvas::unfoldAll() {
    const std::uint32_t around =
        m_parts->folds.hasCards() ? scene()->cards[m_parts->attention.anchorCard(*scene(), m_parts->camera)].unit : 0;
    m_parts->folds.change([around](Folding& folding) { folding.unfoldAround(around, kMostUnfolded); });
}

void GraphCanvas::foldAll() { m_parts->folds.change(&Folding::foldAll); }

void GraphCanvas::zoomIn() { m_parts->camera.zoomAbout(m_parts->camera.widgetRect().centre(), zoom() * kZoomStep); }
void GraphCanvas::zoomOut() { m_parts->camera.zoomAbout(m_parts->camera.widgetRect().centre(), zoom() / kZoomStep); }
void GraphCanvas::zoomToActualSize() {
    if (!m_parts->folds.hasCards()) return;
    // From afar, the middle of the view may be empty ground.
    const Rect anchor = scene()->cards[m_parts->attention.anchorCard(*scene(), m_parts->camera)].rect;
    m_parts->camera.zoomAbout(m_parts->camera.widgetRect().centre(), 1);
    if (!m_parts->camera.view().touches(anchor)) m_parts->camera.centreOn(anchor.centre(), 1);
}

void GraphCanvas::zoomToFit() {
    if (m_parts->folds.hasCards())
        m_parts->camera.centreOn(scene()->bounds.centre(), m_parts->camera.fittingZoom(scene()->bounds));
}

double GraphCanvas::zoom() const { return m_parts->camera.zoom(); }

bool GraphCanvas::isSettled() const { return m_parts->painted && !m_parts->folds.busy(); }

const Scene* GraphCanvas::scene() const { return m_parts->folds.scene(); }

QRectF GraphCanvas::toWidget(const Rect& inScene) const {
    const Rect rect = m_parts->camera.toWidget(inScene);
    return {rect.x, rect.y, rect.width, rect.height};
}

QRect GraphCanvas::rectOf(NodeId node) const {
    const std::optional<Rect> rect = scene() ? scene()->rectOf(node) : std::nullopt;
    return rect ? toWidget(*rect).toAlignedRect() : QRect();
}

QString GraphCanvas::message() const {
    const bool busy = m_parts->folds.busy();
    if (!m_hasAnalysis || (busy && m_waiting.isValid() && m_waiting.elapsed() < kSilentMilliseconds)) return {};
    if (busy) return tr("Laying out…");
    return scene() ? tr("This graph has no nodes yet.")
                   : tr("The graph could not be drawn. The outline and the inspector still work.");
}

void GraphCanvas::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const Palette& colours = paletteFor(palette());
    painter.fillRect(rect(), toQColor(colours.canvas));
    if (m_parts->folds.hasCards()) {
        m_parts->painter.paint(painter, *scene(), colours);
    } else {
        m_parts->painter.paintMessage(painter, message(), colours);
    }
    if (m_parts->painted || m_parts->folds.busy()) return;
    m_parts->painted = true;
    // A listener may well grab the widget, which it cannot do from inside this event.
    QTimer::singleShot(0, this, [this] {
        if (isSettled()) emit settled();
    });
}

void GraphCanvas::resizeEvent(QResizeEvent* event) {
    Camera& camera = m_parts->camera;
    if (!m_parts->folds.hasCards()) return;
    if (!camera.restsOn) {
        const QSize growth = event->oldSize().isValid() ? event->size() - event->oldSize() : QSize(0, 0);
        camera.panBy({growth.width() / 2.0, growth.height() / 2.0});
    } else if (const std::uint32_t unit = scene()->hierarchy->unitOf(*camera.restsOn); unit != kNoIndex) {
        showUnit(camera, *scene(), unit);
    } else {
        showStart(camera, *scene());
    }
}

bool GraphCanvas::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        m_input->showToolTip(*static_cast<QHelpEvent*>(event));
        return true;
    }
    if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() == Qt::ZoomNativeGesture) {
            m_parts->camera.zoomAbout(toPoint(gesture->position()), zoom() * (1 + gesture->value()));
            return true;
        }
    }
    if (event->type() == QEvent::PaletteChange) m_parts->recolour();
    if (event->type() == QEvent::Leave) m_input->hover({});
    return QWidget::event(event);
}

void GraphCanvas::mousePressEvent(QMouseEvent* event) { m_input->press(event); }
void GraphCanvas::mouseMoveEvent(QMouseEvent* event) { m_input->move(event); }
void GraphCanvas::mouseReleaseEvent(QMouseEvent* event) { m_input->release(event); }
void GraphCanvas::mouseDoubleClickEvent(QMouseEvent* event) { m_input->doubleClick(event); }
void GraphCanvas::wheelEvent(QWheelEvent* event) { m_input->wheel(event); }
void GraphCanvas::keyPressEvent(QKeyEvent* event) { m_input->key(event); }
void GraphCanvas::contextMenuEvent(QContextMenuEvent* event) { m_input->contextMenu(event); }

}  // namespace kernelscope
