#pragma once

#include <QTextBrowser>

namespace kernelscope {

/// The manual, which is built into the program.
class ManualWindow : public QTextBrowser {
    Q_OBJECT
public:
    explicit ManualWindow(QWidget& parent);

protected:
    QVariant loadResource(int type, const QUrl& name) override;
};

}  // namespace kernelscope
