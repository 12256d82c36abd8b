#pragma once

#include <QObject>
#include <memory>

namespace kernelscope::testing {

using SuiteFactory = std::unique_ptr<QObject> (*)();

bool addSuite(const char* sourceFile, SuiteFactory factory);
/// Runs the suite whose file the first argument names (`dtype_test`), or every suite. Other arguments go to Qt Test.
int runSuites();

}  // namespace kernelscope::testing

/// Ends a `*_test.cpp` file, before its `.moc` include.
#define KERNELSCOPE_SUITE(Class)                                                         \
    [[maybe_unused]] static const bool k##Class##Added = kernelscope::testing::addSuite( \
        __FILE__, []() -> std::unique_ptr<QObject> { return std::make_unique<Class>(); });
