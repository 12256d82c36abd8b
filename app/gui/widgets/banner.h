#pragma once

#include <QWidget>
#include <functional>
#include <optional>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/drawing/palette.h"

namespace kernelscope {

class MarkedLabel;
class TextLabel;

struct BannerChoice {
    QString label;
    std::function<void()> action;  ///< may be empty
};

/// A message across the window that blocks nothing. Any choice hides it.
class Banner : public QWidget {
    Q_OBJECT
public:
    explicit Banner(const QString& name);

    /// `tone` gives the colours.
    void offer(Status tone, std::optional<Mark> mark, const QString& text, const std::vector<BannerChoice>& choices);
    /// File, place and cause, then the offending line and what to try.
    void report(const Diagnostic& diagnostic);
    /// The same for what stops nothing.
    void warn(const Diagnostic& diagnostic);
    /// All its words.
    QString text() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void tell(Status tone, Mark mark, const Diagnostic& diagnostic);

    MarkedLabel* m_message;
    TextLabel *m_excerpt, *m_hint;
    QLayout* m_buttons;
    Status m_tone = Status::Exact;
};

}  // namespace kernelscope
