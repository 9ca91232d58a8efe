#include "machine/core/named_regions.h"

#include "asc_profiling_annotate.h"
#include "machine/machine.h"

namespace ascsim::machine {

namespace {

constexpr size_t mostRegions = 4096;

// A loop starts the same regions again and again, and threads must not queue for that.
uint32_t regionIn(uint32_t parent, const std::string& name, Call start) {
    NamedRegions& regions = thisMachine().regions;
    if (!onCore()) return regions.idOf(parent, name, start);
    uint32_t& id = workersScratch().get<std::map<std::pair<uint32_t, std::string>, uint32_t>>()[{parent, name}];
    return id != 0 ? id : id = regions.idOf(parent, name, start);
}

uint32_t openRegion(uint32_t innermost, uint32_t outer, const std::string& name) {
    for (uint32_t id = innermost; id != outer; id = regionWithId(id).parent) {
        if (regionWithId(id).name == name) return id;
    }
    return 0;
}

// The regions that were started inside `closed` stay open.
uint32_t without(uint32_t innermost, uint32_t closed) {
    const NamedRegion& region = regionWithId(innermost);
    return innermost == closed ? region.parent : regionIn(without(region.parent, closed), region.name, region.start);
}

Finding unpaired(Call call, const char* variant, const std::string& name) {
    return std::move(Finding(call, variant, Outcome::Harmless).warning().fact("name", name));
}

void change(Call call, uint32_t& innermost, uint32_t outer, const std::string& name, bool starts) {
    const uint32_t open = openRegion(innermost, outer, name);
    if (starts && open != 0) {
        unpaired(call, "unpaired-region/started-twice", name).related("first", regionWithId(open).start).report();
    } else if (starts) {
        innermost = regionIn(innermost, name, call);
    } else if (open == 0) {
        unpaired(call, "unpaired-region/not-started", name).report();
    } else {
        if (open != innermost) {
            unpaired(call, "unpaired-region/crossed", name)
                .fact("inner", regionWithId(innermost).name)
                .related("inner", regionWithId(innermost).start)
                .report();
        }
        innermost = without(innermost, open);
    }
}

// The macros spell out their argument, which may be a word or a string.
std::string unquoted(const std::string& spelt) {
    if (spelt.size() < 2 || spelt.front() != '"' || spelt.back() != '"') return spelt;
    std::string name;
    for (size_t i = 1; i + 1 < spelt.size(); ++i) {
        if (spelt[i] == '\\' && (spelt[i + 1] == '"' || spelt[i + 1] == '\\')) ++i;
        name += spelt[i];
    }
    return name;
}

}  // namespace

NamedRegions::NamedRegions() {
    byId.reserve(mostRegions + 1);
    byId.emplace_back();
}

uint32_t NamedRegions::idOf(uint32_t parent, const std::string& name, Call start) {
    std::unique_lock guard(mutex);
    if (const auto found = idsByName.find({parent, name}); found != idsByName.end()) return found->second;
    if (byId.size() > mostRegions) {
        guard.unlock();
        unsupported(start, "more than 4096 regions of ASC_PROF_START");
    }
    byId.push_back({parent, name, start});
    return idsByName[{parent, name}] = byId.size() - 1;
}

void NamedRegions::reportOpen(uint32_t innermost, uint32_t outer) const {
    for (uint32_t id = innermost; id != outer; id = regionWithId(id).parent)
        unpaired(regionWithId(id).start, "unpaired-region/never-ended", regionWithId(id).name).report();
}

const NamedRegion& regionWithId(uint32_t id) { return thisMachine().regions.withId(id); }

}  // namespace ascsim::machine

using namespace ascsim;
using namespace ascsim::machine;

void ascsim_region(Call call, const char* name, bool starts) {
    if (onCore()) {
        Core& current = enter(call);
        change(call, current.region, current.outerRegion, unquoted(name), starts);
        if (starts) tell(current, call, ScalarWork::Region);
        return;
    }
    const std::lock_guard<std::recursive_mutex> guard(lock());
    [[maybe_unused]] static const int checksAtExit =
        std::atexit([] { thisMachine().regions.reportOpen(thisMachine().regions.ofHost, 0); });
    change(call, thisMachine().regions.ofHost, 0, unquoted(name), starts);
}
