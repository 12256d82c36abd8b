#include <engine/catalog.h>

#include <iostream>

int main(int argc, char** argv) {
    using namespace kernelscope;
    Progress progress;
    auto document = std::make_shared<const Document>(readDocument(Input::open(argc > 1 ? argv[1] : "-"), progress));
    std::cout << analyse(document, progress)->summary.casts << " casts\n";
}
