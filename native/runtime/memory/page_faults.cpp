#include "runtime/memory/page_faults.h"

#include <algorithm>
#include <csignal>
#include <vector>

#include "machine/host.h"
#include "os/signals.h"

namespace ascsim::runtime {
namespace {

auto& watchers = *new std::vector<FaultWatcher>;
struct sigaction previousHandler;

void onFault(int signal, siginfo_t* info, void* context) {
    // A site is a return address, which lies past its instruction.
    const Site site = reinterpret_cast<Site>(programCounter(context) + 1);
    for (const FaultWatcher watcher : watchers) {
        if (info->si_code == SEGV_ACCERR && watcher(static_cast<const char*>(info->si_addr), site)) return;
    }
    if ((previousHandler.sa_flags & SA_SIGINFO) != 0) return previousHandler.sa_sigaction(signal, info, context);
    if (previousHandler.sa_handler != SIG_DFL && previousHandler.sa_handler != SIG_IGN) {
        return previousHandler.sa_handler(signal);
    }
    sigaction(signal, &previousHandler, nullptr);
    raise(signal);
}

}  // namespace

void watchFaults(FaultWatcher watcher) {
    const std::lock_guard guard(machine::lock());
    if (std::find(watchers.begin(), watchers.end(), watcher) != watchers.end()) return;
    watchers.push_back(watcher);
    if (watchers.size() > 1) return;
    struct sigaction action{};
    action.sa_sigaction = onFault;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &previousHandler);
}

}  // namespace ascsim::runtime
