#include "app/gui/widgets/data_table.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTextLayout>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "app/gui/widgets/labels.h"
#include "app/gui/widgets/painting.h"
#include "engine/base/text.h"

namespace kernelscope {
namespace {

constexpr int kPadding = 4;
/// Longer tables are sorted and copied on another thread, and have no spans.
constexpr std::size_t kShortTable = 2000;

using RowOrder = std::vector<std::size_t>;

RowOrder naturalOrder(std::size_t rows) {
    RowOrder order(rows);
    std::iota(order.begin(), order.end(), 0);
    return order;
}

RowOrder sortedOrder(std::size_t rows, const CellSource& cells, int column, bool descending, Progress& progress) {
    std::vector<std::pair<std::optional<double>, QString>> keys(rows);
    for (std::size_t row = 0; row < rows; ++row) {
        progress.step("Sorting", row, rows);
        TableCell cell = cells(row, column);
        keys[row] = {cell.number, cell.number ? QString() : std::move(cell.text).toLower()};
    }
    RowOrder order = naturalOrder(rows);
    std::ranges::stable_sort(order, [&](std::size_t left, std::size_t right) {
        if (keys[left].first.has_value() != keys[right].first.has_value()) return keys[left].first.has_value();
        if (descending) std::swap(left, right);
        return keys[left].first ? *keys[left].first < *keys[right].first : keys[left].second < keys[right].second;
    });
    return order;
}

/// The last line takes what is left, to be elided.
QStringList wrappedLines(const QString& text, const QFont& font, int width, int mostLines) {
    QStringList lines;
    QTextLayout layout(text, font);
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        const bool last = lines.size() + 1 >= mostLines;
        lines << text.mid(line.textStart(), last ? -1 : line.textLength()).trimmed();
        if (last) break;
    }
    layout.endLayout();
    return lines;
}

}  // namespace

TableCell countCell(std::size_t count) {
    return {.text = groupedNumber(count), .number = static_cast<double>(count), .mono = true, .faded = count == 0};
}

TableCell bytesCell(std::optional<std::int64_t> bytes) {
    if (!bytes) return {.text = "?", .tip = "A dimension is not known.", .number = -1, .mono = true, .faded = true};
    return {.text = toQString(bytesText(*bytes)),
            .number = static_cast<double>(*bytes),
            .mono = true,
            .faded = *bytes == 0};
}

TableCell bytesCell(std::int64_t known, bool someUnknown) {
    if (someUnknown && known == 0) return bytesCell(std::nullopt);
    TableCell cell = bytesCell(known);
    cell.text = toQString(partlyKnownBytesText(known, someUnknown));
    return cell;
}

class DataTable::Model : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(order.size());
    }
    int columnCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(columns.size());
    }
    TableCell cellAt(const QModelIndex& index) const { return cells(order[index.row()], index.column()); }
    int positionOf(std::size_t row) const { return static_cast<int>(std::ranges::find(order, row) - order.begin()); }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid()) return {};
        if (role == Qt::DisplayRole) return cellAt(index).text;
        if (role != Qt::ToolTipRole) return {};
        const TableCell cell = cellAt(index);
        return plainTip(cell.tip.isEmpty() ? cell.text : cell.tip);
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || section < 0 || section >= std::ssize(columns)) return {};
        if (role == Qt::DisplayRole) return columns[section].title;
        if (role == Qt::ToolTipRole) return plainTip(columns[section].help);
        if (role != Qt::TextAlignmentRole && role != Qt::InitialSortOrderRole) return {};
        const bool numeric = !order.empty() && cells(0, section).number;
        // The first click on a column of figures brings the largest to the top.
        if (role == Qt::InitialSortOrderRole)
            return numeric && columns[section].title != "#" ? Qt::DescendingOrder : Qt::AscendingOrder;
        return static_cast<int>(Qt::AlignVCenter | (numeric ? Qt::AlignRight : Qt::AlignLeft));
    }

    void replace(std::vector<TableColumn> newColumns, RowOrder newOrder, CellSource newCells) {
        beginResetModel();
        columns = std::move(newColumns);
        order = std::move(newOrder);
        cells = std::move(newCells);
        endResetModel();
    }

    std::vector<TableColumn> columns;
    RowOrder order;
    CellSource cells;
};

class DataTable::Painter : public QStyledItemDelegate {
public:
    explicit Painter(Model& model) : QStyledItemDelegate(&model), m_model(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const TableCell cell = m_model.cellAt(index);
        const Palette& colours = paletteFor(option.palette);
        painter->save();
        painter->setClipRect(option.rect);
        if (option.state & QStyle::State_Selected) painter->fillRect(option.rect, option.palette.highlight());
        QRect area = option.rect.adjusted(kPadding, 0, -kPadding, 0);
        if (cell.mark) {
            const int side = option.fontMetrics.height() - 3;
            paintMark(*painter, *cell.mark, QRectF(area.left(), area.center().y() + 1 - side / 2.0, side, side),
                      inkOf(*cell.mark, colours));
            area.setLeft(area.left() + side + kPadding);
        }
        QFont font = cell.mono ? m_mono : option.font;
        font.setBold(cell.bold || cell.boxed);
        painter->setFont(font);
        painter->setPen(toQColor(cell.faded ? colours.mutedText : colours.text));
        paintText(*painter, cell, area, toQColor(inkOf(Mark::NoKernel, colours)));
        painter->restore();
    }

private:
    static void paintText(QPainter& painter, const TableCell& cell, const QRect& area, const QColor& faultInk) {
        const QFontMetrics metrics = painter.fontMetrics();
        const int lineHeight = metrics.height(), mostLines = std::max(1, area.height() / lineHeight);
        const QStringList lines = cell.wraps ? wrappedLines(cell.text, painter.font(), area.width(), mostLines)
                                             : cell.text.split('\n').mid(0, mostLines);
        int top = area.top() + (area.height() - static_cast<int>(lines.size()) * lineHeight) / 2;
        qsizetype marked = cell.markedFrom;
        for (const QString& line : lines) {
            const QString fitting =
                metrics.elidedText(line, cell.cutsLeft ? Qt::ElideLeft : Qt::ElideRight, area.width());
            const int width = metrics.horizontalAdvance(fitting);
            const int left = cell.number ? area.right() + 1 - width : area.left();
            painter.drawText(left, top + metrics.ascent(), fitting);
            if (cell.boxed) painter.drawRect(left - 3, top - 1, width + 5, lineHeight + 1);
            if (cell.markedSize > 0 && marked >= 0 && marked < fitting.size()) {
                painter.fillRect(left + metrics.horizontalAdvance(fitting.left(marked)), top + metrics.ascent() + 2,
                                 metrics.horizontalAdvance(fitting.mid(marked, cell.markedSize)), 2, faultInk);
            }
            marked -= line.size() + 1;
            top += lineHeight;
        }
    }

    Model& m_model;
    QFont m_mono = monoFont();
};

DataTable::DataTable(Activity& activity, const QString& name)
    : m_model(new Model(this)), m_sortJob(activity), m_copyJob(activity) {
    setObjectName(name);
    setAccessibleName(name);
    setModel(m_model);
    setItemDelegate(new Painter(*m_model));
    setSelectionBehavior(SelectRows);
    setTabKeyNavigation(false);
    setShowGrid(false);
    setAlternatingRowColors(true);
    setMouseTracking(true);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setMinimumSectionSize(1);
    setLinesPerRow(1);

    QHeaderView& header = *horizontalHeader();
    QFont titles = font();
    if (titles.pointSizeF() > 0) titles.setPointSizeF(titles.pointSizeF() * 0.88);
    header.setFont(titles);
    header.setMinimumSectionSize(1);
    header.setHighlightSections(false);
    header.setSortIndicator(-1, Qt::AscendingOrder);
    header.setSortIndicatorClearable(true);
    header.setSortIndicatorShown(true);
    connect(&header, &QHeaderView::sortIndicatorChanged, this, &DataTable::sortRows);
    // A click on a title sorts; selecting a whole column would visit every row.
    disconnect(&header, &QHeaderView::sectionPressed, this, nullptr);
    disconnect(&header, &QHeaderView::sectionEntered, this, nullptr);
}

void DataTable::present(std::vector<TableColumn> columns, std::size_t rows, CellSource cells) {
    m_sortJob.cancel();
    m_model->replace(std::move(columns), naturalOrder(rows), std::move(cells));
    QHeaderView& header = *horizontalHeader();
    header.setVisible(rows > 0 && std::ranges::any_of(m_model->columns, [](const TableColumn& column) {
                          return !column.title.isEmpty();
                      }));
    if (header.sortIndicatorSection() >= 0) sortRows();
    applySpans();
    fitColumns();
}

void DataTable::presentNothing(const QString& text) {
    setEmptyText(text);
    present({}, 0, {});
}

void DataTable::setEmptyText(const QString& text) {
    m_emptyText = text;
    setAccessibleDescription(text);
    viewport()->update();
}

void DataTable::setLinesPerRow(int lines) {
    const int lineHeight = std::max(fontMetrics().height(), QFontMetrics(monoFont()).height());
    verticalHeader()->setDefaultSectionSize(lines * lineHeight + kPadding + 2);
}

std::size_t DataTable::rows() const { return m_model->order.size(); }

TableCell DataTable::cell(std::size_t row, int column) const { return m_model->cells(row, column); }

QRect DataTable::cellRect(std::size_t row, int column) const {
    return visualRect(m_model->index(m_model->positionOf(row), column));
}

std::optional<std::size_t> DataTable::chosenRow() const {
    if (!currentIndex().isValid() || !selectionModel()->hasSelection()) return std::nullopt;
    return m_model->order[currentIndex().row()];
}

void DataTable::choose(std::optional<std::size_t> row) {
    if (!row || *row >= rows()) return selectionModel()->clear();
    if (row == chosenRow()) return;
    const QModelIndex index = m_model->index(m_model->positionOf(*row), 0);
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    scrollTo(index);
}

void DataTable::copyRows() {
    RowOrder copied;
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        copied.insert(copied.end(), m_model->order.begin() + range.top(), m_model->order.begin() + range.bottom() + 1);
    }
    if (copied.empty()) copied = m_model->order;
    m_copyJob.start(
        [copied = std::move(copied), columns = m_model->columns, cells = m_model->cells](Progress& progress) {
            QStringList lines, fields;
            for (const TableColumn& column : columns) fields << column.title;
            lines << fields.join('\t');
            for (const std::size_t row : copied) {
                progress.step("Copying", lines.size(), copied.size());
                for (int column = 0; column < fields.size(); ++column)
                    fields[column] = cells(row, column).text.simplified();
                lines << fields.join('\t');
            }
            return QString(lines.join('\n') + '\n');
        },
        [](const QString& text) { QApplication::clipboard()->setText(text); });
}

void DataTable::sortRows() {
    const int column = horizontalHeader()->sortIndicatorSection();
    const bool descending = horizontalHeader()->sortIndicatorOrder() == Qt::DescendingOrder;
    const bool sorted = column >= 0 && column < std::ssize(m_model->columns);
    const auto work = [=, rows = rows(), cells = m_model->cells](Progress& progress) {
        return sorted ? sortedOrder(rows, cells, column, descending, progress) : naturalOrder(rows);
    };
    const auto done = [this](RowOrder order) {
        const auto chosen = chosenRow();
        m_model->replace(m_model->columns, std::move(order), m_model->cells);
        applySpans();
        fitColumns();
        choose(chosen);
    };
    if (rows() > kShortTable) return m_sortJob.start(work, done);
    Progress progress;
    done(work(progress));
}

void DataTable::applySpans() {
    clearSpans();
    if (rows() > kShortTable) return;
    const int columns = static_cast<int>(m_model->columns.size());
    for (int row = 0; row < std::ssize(m_model->order); ++row) {
        for (int column = 0; column + 1 < columns; ++column) {
            if (!m_model->cells(m_model->order[row], column).spans) continue;
            setSpan(row, column, 1, columns - column);
            break;
        }
    }
}

void DataTable::fitColumns() {
    const int characterWidth = QFontMetrics(monoFont()).horizontalAdvance('0');
    std::vector<int> widths;
    int spare = viewport()->width(), stretch = 0;
    for (const TableColumn& column : m_model->columns) {
        widths.push_back(std::max(column.characters * characterWidth,
                                  horizontalHeader()->fontMetrics().horizontalAdvance(column.title) + 2) +
                         2 * kPadding);
        spare -= widths.back();
        stretch += column.stretch;
    }
    // A column that stretches also gives up to a third of its width, so that no other is pushed out of sight.
    int overflow = -viewport()->width();
    for (int column = 0; column < std::ssize(widths); ++column) {
        const int part = spare * m_model->columns[column].stretch;
        const int share = stretch > 0 ? static_cast<int>(std::floor(static_cast<double>(part) / stretch)) : 0;
        setColumnWidth(column, widths[column] + std::max(share, -widths[column] / 3));
        overflow += columnWidth(column);
    }
    if (m_mostRows == 0) return;
    const int shown = static_cast<int>(std::clamp<std::size_t>(rows(), 1, m_mostRows));
    const int titles = horizontalHeader()->isHidden() && rows() > 0 ? 0 : horizontalHeader()->sizeHint().height();
    setFixedHeight(2 * frameWidth() + titles + shown * verticalHeader()->defaultSectionSize() +
                   (overflow > 0 && isVisible() ? horizontalScrollBar()->sizeHint().height() : 0));
}

bool DataTable::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::Leave) {
        m_hovered = QModelIndex();
        emit hoverEnded();
    }
    return QTableView::viewportEvent(event);
}

void DataTable::mousePressEvent(QMouseEvent* event) {
    QTableView::mousePressEvent(event);
    const QModelIndex index = indexAt(event->pos());
    if (index.isValid() && event->modifiers() == Qt::NoModifier) emit rowChosen(m_model->order[index.row()]);
}

void DataTable::mouseMoveEvent(QMouseEvent* event) {
    QTableView::mouseMoveEvent(event);
    const QModelIndex index = indexAt(event->pos());
    if (index == m_hovered) return;
    m_hovered = index;
    if (index.isValid()) {
        emit cellHovered(m_model->order[index.row()], index.column());
    } else {
        emit hoverEnded();
    }
}

void DataTable::mouseDoubleClickEvent(QMouseEvent* event) {
    const QModelIndex index = indexAt(event->pos());
    if (index.isValid()) emit rowActivated(m_model->order[index.row()]);
}

void DataTable::keyPressEvent(QKeyEvent* event) {
    const auto before = chosenRow();
    if (event->matches(QKeySequence::Copy)) return copyRows();
    if (before && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)) return emit rowActivated(*before);
    QTableView::keyPressEvent(event);
    if (const auto now = chosenRow(); now && now != before) emit rowChosen(*now);
}

void DataTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    fitColumns();
}

void DataTable::paintEvent(QPaintEvent* event) {
    if (rows() > 0) return QTableView::paintEvent(event);
    QPainter painter(viewport());
    painter.setPen(palette().placeholderText().color());
    painter.drawText(viewport()->rect().adjusted(8, 0, -8, 0), Qt::AlignCenter | Qt::TextWordWrap, m_emptyText);
}

}  // namespace kernelscope
