#include "app/gui/shell/manual_window.h"

#include <QImage>
#include <QShortcut>

#include "app/gui/widgets/terms.h"

namespace kernelscope {
namespace {

constexpr int kWidth = 900, kHeight = 680, kMargin = 24;

}  // namespace

ManualWindow::ManualWindow(QWidget& parent) : QTextBrowser(&parent) {
    loadManual();
    setObjectName("Manual");
    setWindowFlag(Qt::Window);
    setWindowTitle("Kernelscope's manual – Alt+Left goes back");
    setAttribute(Qt::WA_DeleteOnClose);
    setOpenExternalLinks(true);
    resize(kWidth, kHeight);
    document()->setDocumentMargin(kMargin);
    new QShortcut(QKeySequence::Cancel, this, this, &QWidget::close);
    setSource(QUrl("qrc:/manual/README.md"));
}

QVariant ManualWindow::loadResource(int type, const QUrl& name) {
    QVariant loaded = QTextBrowser::loadResource(type, name);
    if (type != QTextDocument::ImageResource) return loaded;
    const QImage picture = QImage::fromData(loaded.toByteArray());
    return picture.isNull()
               ? picture
               : picture.scaledToWidth(std::min(picture.width(), kWidth - 4 * kMargin), Qt::SmoothTransformation);
}

}  // namespace kernelscope
