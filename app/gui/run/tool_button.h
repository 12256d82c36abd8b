#pragma once

#include <QToolButton>

namespace kernelscope {

inline QToolButton* newToolButton(const QString& text, const QString& name, const QString& tip) {
    auto* button = new QToolButton;
    button->setText(text);
    button->setObjectName(name);
    button->setToolTip(tip);
    return button;
}

}  // namespace kernelscope
