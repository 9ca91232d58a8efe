// What the program still holds when it ends.
#include <unistd.h>

#include "runtime/handles.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/pinned_memory.h"

namespace ascsim::runtime {
namespace {

// A thread of the runtime's holds the lock for a moment. One that is running a kernel is not waited for.
bool lockAtExit() {
    for (int attempt = 0; attempt < 50; ++attempt, usleep(1000)) {
        if (machine::lock().try_lock()) return true;
    }
    return false;
}

// After the program's own static destructors, which may free memory. A program that failed leaves in a hurry.
__attribute__((destructor(1000))) void reportLeaks() {
    if (!lockAtExit()) return;
    const std::lock_guard guard(machine::lock(), std::adopt_lock);
    if (hasGivenUp() || isEmbedded()) return;
    reportDeviceLeaks();
    reportPinnedLeaks();
    for (const auto& [handle, owed] : owedHandles) {
        machine::Finding(owed.first, "leak/handle", machine::Outcome::Harmless)
            .warning()
            .fact("kind", owed.second.noun)
            .fact("destroyer", owed.second.destroyer)
            .report();
    }
}

}  // namespace
}  // namespace ascsim::runtime
