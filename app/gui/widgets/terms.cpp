#include "app/gui/widgets/terms.h"

#include <QFile>
#include <QRegularExpression>
#include <vector>

// A static library's resources are linked only if something names them, and not from within a namespace.
static void linkManual() { Q_INIT_RESOURCE(manual); }

namespace kernelscope {
namespace {

struct Term {
    QRegularExpression use;
    QString line;
};

std::vector<Term> readTerms() {
    loadManual();
    QFile page(":/manual/docs/terms.md");
    std::vector<Term> terms;
    if (!page.open(QIODevice::ReadOnly)) return terms;
    const QRegularExpression row(R"(^\| (.+) \| (.+\.) \|$)", QRegularExpression::MultilineOption);
    for (const QRegularExpressionMatch& match : row.globalMatch(QString::fromUtf8(page.readAll()))) {
        terms.push_back({QRegularExpression("\\b" + QRegularExpression::escape(match.captured(1)) + "s?\\b"),
                         match.captured(1) + ": " + match.captured(2)});
    }
    return terms;
}

}  // namespace

void loadManual() { linkManual(); }

QString termsExplained(const QString& text) {
    static const std::vector<Term> kTerms = readTerms();
    QString lines;
    for (const Term& term : kTerms) {
        if (text.contains(term.use)) lines += term.line + '\n';
    }
    return lines.isEmpty() ? lines : lines + "F1 opens the manual, which lists these under Terms.";
}

}  // namespace kernelscope
