// Joins a launch's configuration to the kernel that its expression calls.
#include "ascsim/launch.h"

#include "ascsim/cpu_debug.h"
#include "machine/core/core.h"
#include "machine/description.h"
#include "machine/host.h"

using namespace ascsim;

Launch** ascsim_pending_launch() {
    static thread_local Launch* pending = nullptr;
    return &pending;
}

bool ascsim_start_kernel(Site caller, const Kernel* kernel, const void* arguments, size_t argumentBytes,
                         const size_t* offsets, const size_t* sizes) {
    if (machine::wantedDescription != nullptr) {
        size_t count = 0;
        while (sizes[count] != 0) ++count;
        *machine::wantedDescription = {*kernel, {offsets, offsets + count}, {sizes, sizes + count}, argumentBytes};
        return true;
    }
    Launch* launch = *ascsim_pending_launch();
    if (launch != nullptr && !launch->started && !machine::onCore()) {
        launch->started = true;
        if (launch->runsNow) {
            ascsim_run_now(launch->call, kernel, launch->blocks, arguments);
            return true;
        }
        Kernel launched = *kernel;
        const bool namesThreads = launch->hasOneSize && kernel->threadLimit != 0;
        launched.grid = launch->grid;
        launched.threads = namesThreads ? Dim3(launch->dynamicBytes) : launch->threads;
        launched.dynamicBytes = namesThreads ? 0 : launch->dynamicBytes;
        launch->result =
            ascsim_launch(launch->call, &launched, launch->blocks, launch->stream, arguments, argumentBytes);
        return true;
    }
    if (machine::onCore()) return false;
    const std::lock_guard guard(machine::lock());
    machine::Finding({caller, kernel->name}, "not-on-device/kernel-call", machine::Outcome::Harmless).report();
    return true;
}
