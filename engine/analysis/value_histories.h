#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "engine/analysis/analysis.h"

namespace kernelscope {

/// Prices a value's conversions as its readers come, for the search. A history is how the value lies and which ports
/// have read it so far; equal histories have one id.
class ValueHistories {
public:
    using Id = std::uint32_t;

    ValueHistories(const Analysis& analysis, const Setting& setting);

    Id ofSource(NodeId source);
    Id ofOutput(Value value, Port port);
    Symbol formatOf(Id history) const { return m_histories[history].state.format; }

    /// Advances the history by one reader, and gives the bytes that this adds.
    std::int64_t read(Id& history, Use reader, Port port);

private:
    struct History {
        Value value;
        Port state;
        bool settled = true;      // false for a source whose placing reader is still to come
        std::vector<Port> wants;  // the readers' ports that cost something, in a fixed order
        std::int64_t bytes = 0;
    };

    Id intern(History history);
    std::int64_t price(const History& history) const;

    const Analysis& m_analysis;
    const Setting& m_setting;
    std::unordered_map<NodeId, Use> m_placedBy;
    std::deque<History> m_histories;
    std::map<std::vector<std::uint64_t>, Id> m_ids;
    struct Move {
        Use reader;
        Port port;
        Id to;
    };
    std::deque<std::vector<Move>> m_moves;  // by history
};

}  // namespace kernelscope
