#include "device/regions.h"

#include <deque>
#include <map>

#include "asc_profiling_annotate.h"
#include "device/device.h"
#include "device/observer.h"

namespace ascsim::device {

namespace {

constexpr size_t mostRegions = 4096;

auto& regions = *new std::deque<NamedRegion>(1);
auto& idsByName = *new std::map<std::pair<uint32_t, std::string>, uint32_t>;
uint32_t ofHost = 0;  // The cores of a launch start in it.
std::vector<uint32_t>& outerOfSlot = *new std::vector<uint32_t>;

uint32_t regionIn(uint32_t parent, const std::string& name, Call start) {
    const auto found = idsByName.find({parent, name});
    if (found != idsByName.end()) return found->second;
    if (regions.size() > mostRegions) unsupported(start, "more than 4096 regions of ASC_PROF_START");
    regions.push_back({parent, name, start});
    return idsByName[{parent, name}] = regions.size() - 1;
}

uint32_t openRegion(uint32_t innermost, uint32_t outer, const std::string& name) {
    for (uint32_t id = innermost; id != outer; id = regions[id].parent) {
        if (regions[id].name == name) return id;
    }
    return 0;
}

// The regions that were started inside `closed` stay open.
uint32_t without(uint32_t innermost, uint32_t closed) {
    const NamedRegion& region = regions[innermost];
    return innermost == closed ? region.parent : regionIn(without(region.parent, closed), region.name, region.start);
}

Finding unpaired(Call call, const char* variant, const std::string& name) {
    return std::move(Finding(call, variant, Outcome::Harmless).warning().fact("name", name));
}

void reportOpen(uint32_t innermost, uint32_t outer) {
    for (uint32_t id = innermost; id != outer; id = regions[id].parent)
        unpaired(regions[id].start, "unpaired-region/never-ended", regions[id].name).report();
}

void change(Call call, uint32_t& innermost, uint32_t outer, const std::string& name, bool starts) {
    const uint32_t open = openRegion(innermost, outer, name);
    if (starts && open != 0) {
        unpaired(call, "unpaired-region/started-twice", name).related("first", regions[open].start).report();
    } else if (starts) {
        innermost = regionIn(innermost, name, call);
    } else if (open == 0) {
        unpaired(call, "unpaired-region/not-started", name).report();
    } else {
        if (open != innermost) {
            unpaired(call, "unpaired-region/crossed", name)
                .fact("inner", regions[innermost].name)
                .related("inner", regions[innermost].start)
                .report();
        }
        innermost = without(innermost, open);
    }
}

class Pairing final : public Observer {
    void coreBegins(Core& core) override {
        if (core.slot >= outerOfSlot.size()) outerOfSlot.resize(core.slot + 1);
        outerOfSlot[core.slot] = core.region = ofHost;
    }

    void coreEnds(Core& core) override { reportOpen(core.region, outerOfSlot[core.slot]); }
};

const bool isWatching = (observe(new Pairing, 0), true);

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

const NamedRegion& regionWithId(uint32_t id) { return regions[id]; }

}  // namespace ascsim::device

using namespace ascsim;
using namespace ascsim::device;

void ascsim_region(Call call, const char* name, bool starts) {
    if (onCore()) {
        Core& current = enter(call);
        change(call, current.region, outerOfSlot[current.slot], unquoted(name), starts);
        if (starts) tell(current, call, Chore::Region);
        return;
    }
    const std::lock_guard<std::recursive_mutex> guard(lock());
    [[maybe_unused]] static const int checksAtExit = std::atexit([] { reportOpen(ofHost, 0); });
    change(call, ofHost, 0, unquoted(name), starts);
}
