#include "engine/session/session.h"

#include <set>

namespace kernelscope {

std::size_t Session::kernelCount() const {
    std::size_t alone = 0;
    std::set<std::pair<Symbol, std::size_t>> partitions;
    for (const NodeId id : graph.ops()) {
        const Launch& launch = (*this)[id];
        if (launch.partition == 0) {
            ++alone;
        } else {
            partitions.emplace(launch.backend, launch.partition);
        }
    }
    return alone + partitions.size();
}

}  // namespace kernelscope
