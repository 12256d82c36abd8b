#pragma once

#include <QAbstractItemModel>
#include <memory>
#include <vector>

#include "engine/analysis/analysis.h"
#include "engine/drawing/palette.h"

namespace kernelscope {

/// The mark of what is worst about an op; nothing for a source.
std::optional<Mark> markOfNode(const Analysis& analysis, NodeId node);

/// A graph's scopes and nodes as a tree. It is built on another thread and never changes.
struct OutlineTree {
    struct Entry {
        std::string label;
        std::string_view scope;  ///< its whole name, if it is one
        NodeId node = NodeId::None;
        std::uint32_t parent = 0, row = 0;
        std::vector<std::uint32_t> children;
        std::optional<Mark> worst;  ///< of the problems in it
        std::uint32_t worstCount = 0;
    };

    OutlineTree(std::shared_ptr<const Analysis> analysis, Progress& progress);

    std::shared_ptr<const Analysis> analysis;
    std::vector<Entry> entries;              ///< the first is the root
    std::vector<std::uint32_t> entryOfNode;  ///< by node id
};

class OutlineModel : public QAbstractItemModel {
    Q_OBJECT
public:
    using QAbstractItemModel::QAbstractItemModel;

    void setTree(std::shared_ptr<const OutlineTree> tree);
    const OutlineTree::Entry& entryAt(const QModelIndex& index) const { return m_tree->entries[index.internalId()]; }
    QModelIndex indexOfNode(NodeId node) const;

    QModelIndex index(int row, int column, const QModelIndex& parent) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& /*parent*/) const override { return 1; }
    QVariant data(const QModelIndex& index, int role) const override;

private:
    QModelIndex indexOfEntry(std::uint32_t entry) const;

    std::shared_ptr<const OutlineTree> m_tree;
};

}  // namespace kernelscope
