#pragma once

#include <QWidget>
#include <memory>

#include "engine/precision/precision.h"

namespace kernelscope {

/// The error of every choice that was tried, against the number of ops that it keeps wide.
class ErrorPlot : public QWidget {
    Q_OBJECT
public:
    ErrorPlot();
    /// Null for none.
    void present(std::shared_ptr<const PrecisionResult> result);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::shared_ptr<const PrecisionResult> m_result;
};

}  // namespace kernelscope
