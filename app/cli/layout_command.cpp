#include <iostream>

#include "app/cli/commands.h"
#include "engine/drawing/layers.h"

namespace kernelscope::cli {

Command layoutCommand() {
    return {
        .name = "layout", .run = [](const Arguments&) {
            if (serveLayouts(std::cin, std::cout)) return Fine;
            std::cerr
                << "error: this command serves the program's own drawing. For a picture, use select --format svg.\n";
            return BadInput;
        }};
}

}  // namespace kernelscope::cli
