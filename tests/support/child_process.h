#pragma once

#include <QProcess>

namespace kernelscope::testing {

/// A modifier makes Qt use a real fork. Otherwise the child shares our memory, and the thread sanitizer takes us for
/// it.
class ChildProcess : public QProcess {
public:
    ChildProcess() {
        setChildProcessModifier([] {});
    }
};

}  // namespace kernelscope::testing
