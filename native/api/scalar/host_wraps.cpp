#include "api/scalar/host_wraps.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "machine/host.h"
#include "machine/scheduler/trial_copy.h"

namespace ascsim::machine {

namespace {

constexpr size_t mostJudged = 16;
constexpr rlim_t mostSeconds = 10;

thread_local HostWraps* collecting = nullptr;

}  // namespace

HostWraps::HostWraps() : outer(std::exchange(collecting, this)) {}

HostWraps::~HostWraps() {
    collecting = outer;
    if (found.empty()) return;
    const std::lock_guard guard(lock());
    for (auto& [site, finding] : found) finding.report();
}

HostWraps* HostWraps::current() { return collecting; }

unsigned HostWraps::add(Site site, const Finding& finding) {
    found.try_emplace(site, finding);
    return site == changed ? substitute : 0;
}

uint64_t HostWraps::digestInCopy(Site site, unsigned withValue, FunctionRef<uint64_t()> run) {
    void* shared = mmap(nullptr, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return 0;
    const pid_t copy = fork();
    if (copy == 0) {
        becomeTrialCopy();
        const rlimit time{mostSeconds, mostSeconds};
        setrlimit(RLIMIT_CPU, &time);
        changed = site, substitute = withValue;
        *static_cast<uint64_t*>(shared) = run();
        leaveTrialCopy();
    }
    if (copy > 0) TEMP_FAILURE_RETRY(waitpid(copy, nullptr, 0));
    const uint64_t digest = *static_cast<uint64_t*>(shared);
    munmap(shared, sizeof(uint64_t));
    return digest;
}

void HostWraps::judge(uint64_t usual, FunctionRef<uint64_t()> run) {
    // A function that keeps state may decide otherwise a second time anyway.
    if (found.size() > mostJudged || digestInCopy(nullptr, 0, run) != usual) return;
    for (auto& [site, finding] : found) {
        finding.warning(digestInCopy(site, 1, run) == usual && digestInCopy(site, 2, run) == usual);
    }
}

}  // namespace ascsim::machine
