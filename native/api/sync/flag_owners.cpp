#include "api/sync/flag_owners.h"

#include "machine/finding.h"

namespace ascsim::machine {

namespace {

struct FlagUses {
    struct {
        Call byKernel{}, byLibrary{};
        uint32_t first = 0, last = 0;
    } ids[16];

    void check(uint32_t id) const {
        const auto& use = ids[id];
        if (use.byKernel.site == nullptr || use.byLibrary.site == nullptr) return;
        Finding(use.byKernel, "flag-misuse/reserved", Outcome::WrongData)
            .warning()
            .fact("id", id)
            .fact("owner", use.byLibrary.api)
            .fact("first", use.first)
            .fact("last", use.last)
            .related("owner", use.byLibrary)
            .report();
    }
};

}  // namespace

void reserveFlags(Core& core, Call call, uint32_t first, uint32_t last) {
    FlagUses& uses = core.parts.get<FlagUses>();
    for (uint32_t id = first; id <= last && id < std::size(uses.ids); ++id) {
        if (uses.ids[id].byLibrary.site != nullptr) continue;
        uses.ids[id] = {uses.ids[id].byKernel, call, first, last};
        uses.check(id);
    }
}

void useFlag(Core& core, Call call, uint32_t id) {
    FlagUses& uses = core.parts.get<FlagUses>();
    if (uses.ids[id].byKernel.site != nullptr) return;
    uses.ids[id].byKernel = call;
    uses.check(id);
}

}  // namespace ascsim::machine
