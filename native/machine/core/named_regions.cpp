#include "machine/core/named_regions.h"

#include <deque>
#include <map>

#include "asc_profiling_annotate.h"
#include "machine/machine.h"

namespace ascsim::machine {

namespace {

constexpr size_t mostRegions = 4096;

struct Regions {
    std::deque<NamedRegion> byId{1};
    std::map<std::pair<uint32_t, std::string>, uint32_t> idsByName;
    uint32_t ofHost = 0;
    bool isWatched = false;
};

// The host's region, in which the core began.
struct Outermost {
    uint32_t region = 0;
};

Regions& all() { return thisMachine().parts.get<Regions>(); }

uint32_t regionIn(uint32_t parent, const std::string& name, Call start) {
    const auto found = all().idsByName.find({parent, name});
    if (found != all().idsByName.end()) return found->second;
    needsOneThread();
    if (all().byId.size() > mostRegions) unsupported(start, "more than 4096 regions of ASC_PROF_START");
    all().byId.push_back({parent, name, start});
    return all().idsByName[{parent, name}] = all().byId.size() - 1;
}

uint32_t openRegion(uint32_t innermost, uint32_t outer, const std::string& name) {
    for (uint32_t id = innermost; id != outer; id = all().byId[id].parent) {
        if (all().byId[id].name == name) return id;
    }
    return 0;
}

// The regions that were started inside `closed` stay open.
uint32_t without(uint32_t innermost, uint32_t closed) {
    const NamedRegion& region = all().byId[innermost];
    return innermost == closed ? region.parent : regionIn(without(region.parent, closed), region.name, region.start);
}

Finding unpaired(Call call, const char* variant, const std::string& name) {
    return std::move(Finding(call, variant, Outcome::Harmless).warning().fact("name", name));
}

void reportOpen(uint32_t innermost, uint32_t outer) {
    for (uint32_t id = innermost; id != outer; id = all().byId[id].parent)
        unpaired(all().byId[id].start, "unpaired-region/never-ended", all().byId[id].name).report();
}

void change(Call call, uint32_t& innermost, uint32_t outer, const std::string& name, bool starts) {
    const uint32_t open = openRegion(innermost, outer, name);
    if (starts && open != 0) {
        unpaired(call, "unpaired-region/started-twice", name).related("first", all().byId[open].start).report();
    } else if (starts) {
        innermost = regionIn(innermost, name, call);
    } else if (open == 0) {
        unpaired(call, "unpaired-region/not-started", name).report();
    } else {
        if (open != innermost) {
            unpaired(call, "unpaired-region/crossed", name)
                .fact("inner", all().byId[innermost].name)
                .related("inner", all().byId[innermost].start)
                .report();
        }
        innermost = without(innermost, open);
    }
}

class Pairing final : public Observer {
    void coreBegins(Core& core) override { core.parts.get<Outermost>().region = core.region = all().ofHost; }
    void coreEnds(Core& core) override { reportOpen(core.region, core.parts.get<Outermost>().region); }
};

// A program with no regions pays nothing for them.
void watchRegions() {
    const Regions* known = thisMachine().parts.find<Regions>();
    if (known != nullptr && known->isWatched) return;
    needsOneThread();
    all().isWatched = true;
    thisMachine().observers.add(thisMachine().parts.get<Pairing>(), Observer::AnyThread);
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

const NamedRegion& regionWithId(uint32_t id) { return all().byId[id]; }

}  // namespace ascsim::machine

using namespace ascsim;
using namespace ascsim::machine;

void ascsim_region(Call call, const char* name, bool starts) {
    if (onCore()) {
        Core& current = enter(call);
        watchRegions();
        change(call, current.region, current.parts.get<Outermost>().region, unquoted(name), starts);
        if (starts) tell(current, call, ScalarWork::Region);
        return;
    }
    const std::lock_guard<std::recursive_mutex> guard(lock());
    [[maybe_unused]] static const int checksAtExit = std::atexit([] { reportOpen(all().ofHost, 0); });
    watchRegions();
    change(call, all().ofHost, 0, unquoted(name), starts);
}
