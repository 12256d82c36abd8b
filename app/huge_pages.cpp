// Linking this file makes mimalloc the program's allocator. Its huge pages spare a large graph most of its page faults
// and TLB misses.

#include <mimalloc.h>

namespace {

[[gnu::constructor]] void askForHugePages() { mi_option_enable(mi_option_large_os_pages); }

}  // namespace
