#pragma once

#include <QString>

namespace kernelscope {

/// Makes the manual's pages readable under `:/manual`.
void loadManual();
/// A line for each term of the manual's list that the text uses, and the way to that list. Empty if it uses none.
QString termsExplained(const QString& text);

}  // namespace kernelscope
