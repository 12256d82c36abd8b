#pragma once

#include <QMap>
#include <QStringList>
#include <functional>
#include <memory>
#include <vector>

#include "engine/analysis/analysis.h"
#include "engine/editing/edit.h"

namespace kernelscope {

/// What every field of the form holds, by label: a dtype is set together with its shape.
using FieldTexts = QMap<QString, QString>;

/// One line of the editor's form.
struct NodeField {
    QString label, text, placeholder;
    /// What the text asks for. Throws `Error` if it is no such value.
    std::function<Edit(const QString& text, const FieldTexts& form)> edit;
    /// May be empty.
    std::function<QStringList(const QString& typed)> complete;
    /// In place of `edit`, for a field of several nodes.
    std::function<std::vector<Edit>(const QString& text)> editAll;
};

/// Of a source or an op; for None, of the graph's target and outputs.
std::vector<NodeField> fieldsOf(const std::shared_ptr<const Analysis>& analysis, NodeId node);
/// Each changes all the nodes that it applies to. A field is empty where they differ.
std::vector<NodeField> fieldsOf(const std::shared_ptr<const Analysis>& analysis, std::span<const NodeId> nodes);

}  // namespace kernelscope
