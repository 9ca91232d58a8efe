// Whether an integer that wraps in a tiling function matters. As in a kernel, copies of the process try other high
// bits.
#pragma once

#include <map>

#include "machine/finding.h"
#include "os/function_ref.h"

namespace ascsim::machine {

// While it lives, it collects the calling thread's wraps. Those that have not been judged end as warnings.
class HostWraps {
public:
    HostWraps();
    HostWraps(const HostWraps&) = delete;
    ~HostWraps();

    static HostWraps* current();
    // Returns 0, or in a copy the number of the other value that this place is to give.
    unsigned add(Site site, const Finding& finding);

    bool empty() const { return found.empty(); }
    // `run` runs the function again, and gives a digest of all that it decides. `usual` is that of the real run.
    void judge(uint64_t usual, FunctionRef<uint64_t()> run);

private:
    // 0 if the copy does not come to an end.
    uint64_t digestInCopy(Site site, unsigned withValue, FunctionRef<uint64_t()> run);

    std::map<Site, Finding> found;
    Site changed = nullptr;
    unsigned substitute = 0;
    HostWraps* const outer;
};

}  // namespace ascsim::machine
