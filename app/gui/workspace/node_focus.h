#pragma once

#include <QObject>
#include <memory>
#include <optional>
#include <vector>

#include "app/gui/base/job.h"
#include "engine/analysis/analysis.h"
#include "engine/drawing/colouring.h"

namespace kernelscope {

enum class Light : std::uint8_t;

/// What the user is looking at: the selection and its history, the search, and what is lit.
class NodeFocus : public QObject {
    Q_OBJECT
public:
    enum class Move : std::uint8_t { Stay, Reveal };

    explicit NodeFocus(Activity& activity) : m_searchJob(activity) {}

    /// Moves to a new analysis without a signal, since every panel is about to refresh. With `first`, all starts anew.
    void follow(std::shared_ptr<const Analysis> analysis, std::optional<NodeId> first);

    /// None, or a node of the current analysis. For a conversion, the node that reads it.
    NodeId node() const { return m_node; }
    std::optional<std::uint32_t> conversion() const { return m_conversion; }
    void select(NodeId node, Move move = Move::Reveal);
    void selectConversion(std::uint32_t conversion, Move move = Move::Reveal);
    /// All that is selected, `node()` among them.
    const std::vector<NodeId>& nodes() const { return m_nodes; }
    /// The first becomes `node()`, unless that is among them.
    void selectMany(std::vector<NodeId> nodes);
    /// Back for -1, forward for 1.
    void travel(int direction);

    const QString& query() const { return m_query; }
    void search(const QString& query);
    /// Null unless a search has finished on the current analysis.
    const std::shared_ptr<const std::vector<NodeId>>& hits() const { return m_hits; }
    /// Selects the next hit or the one before; if the search is still running, once it ends.
    void stepThroughHits(int direction);

signals:
    void changed();
    void queryChanged();
    void hitsChanged();

    // Panels ask these of the canvas, and of each other, by emitting them.
    void revealRequested(kernelscope::NodeId node);
    void conversionRevealRequested(std::uint32_t conversion);
    void lightRequested(kernelscope::Light light, const std::vector<kernelscope::NodeId>& nodes,
                        const std::vector<kernelscope::Use>& edges);
    void numbersRequested(const kernelscope::NodeNumbers& numbers);
    /// Esc: whatever is lit for a while goes out.
    void dismissed();

private:
    void show(NodeId node, std::optional<std::uint32_t> conversion, Move move);
    void startSearch();

    std::shared_ptr<const Analysis> m_analysis;
    NodeId m_node = NodeId::None;
    std::vector<NodeId> m_nodes;
    std::optional<std::uint32_t> m_conversion;
    std::vector<NodeId> m_visited;
    std::size_t m_position = 0;  ///< how many of `m_visited` lie behind us, the current one included

    QString m_query;
    std::shared_ptr<const std::vector<NodeId>> m_hits;
    int m_pendingStep = 0;
    Job m_searchJob;
};

}  // namespace kernelscope
