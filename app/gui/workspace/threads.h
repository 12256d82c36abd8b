#pragma once

#include <functional>

namespace kernelscope {

void runInBackground(std::function<void()> work);
/// From any thread. Calls run in order, and not at all once the application is gone.
void onWindowThread(std::function<void()> call);

}  // namespace kernelscope
