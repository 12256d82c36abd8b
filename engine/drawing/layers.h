#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace kernelscope {

/// All that a layout program is told: numbered boxes in rows, and lines that each join one row to the next.
/// It is connected. Lengths are multiples of `kLayoutGrid`.
struct Layers {
    struct Vertex {
        int row = 0, width = 0;
    };
    struct Line {
        int from = 0, to = 0;
        int fromOffset = 0, toOffset = 0;  ///< from the boxes' centres
        int weight = 1;                    ///< how much it wants to be upright
    };
    std::vector<Vertex> vertices;
    std::vector<Line> lines;
};

inline constexpr int kLayoutGrid = 4;
inline constexpr int kVertexGap = 24;

/// One line of numbers.
std::string toText(const Layers& layers);

/// The x of each vertex's centre, by barycentres: quick on any graph, and plainer than Graphviz's.
std::vector<double> placePlainly(const Layers& layers);

/// Answers each line of `toText` with a line of the centres that Graphviz's `dot` gives, until the input ends.
/// Graphviz has global state, can crash and cannot be interrupted, so this is the whole work of a child process.
/// False if the input is something else or Graphviz fails.
bool serveLayouts(std::istream& in, std::ostream& out);

}  // namespace kernelscope
