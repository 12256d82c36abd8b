#pragma once

#include <QString>
#include <functional>

#include "engine/graph/graph.h"

class QWidget;

// Values as people type them into a field. Each parser throws `Error` with the cause.
namespace kernelscope {

DType typedDType(const QString& text);
/// `1, 3, batch, ?`, with or without brackets; `...` where not even the rank is known.
Shape typedShape(const QString& text);
/// Nothing for no text.
std::optional<Port> typedPort(const QString& text);
/// JSON; a bare word is a string, and no text is null.
Json typedJson(const QString& text);
/// `name` or `name:k`; absent for no text.
Value typedReference(const Graph& graph, const QString& text);

void askForDType(QWidget& parent, const QString& title, std::function<void(DType)> chosen);

}  // namespace kernelscope
