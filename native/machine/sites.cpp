#include "machine/sites.h"

#include "machine/machine.h"
#include "machine/worker.h"
#include "spec/support.h"

namespace ascsim::machine {

namespace {

bool checkApi(Call call) {
    if (spec::chipHasApi(chip(), call.api)) return true;
    Finding(call, "not-on-device/api", Outcome::Harmless)
        .fact("chip", chip().name)
        .fact("family", chip().familyTitle)
        .report();
    return false;
}

}  // namespace

Sites::Sites() {
    chunks[0] = std::make_unique<SiteInfo[]>(chunkSize);
    withId(0).call = {nullptr, ""};
}

// A report may start the launch again, so nothing is noted before it.
SiteInfo& Sites::findOrAdd(Call call) {
    std::unique_lock guard(mutex);
    if (const auto known = idsByAddress.find(call.site); known != idsByAddress.end()) return withId(known->second);
    guard.unlock();
    const bool isLacked = !checkApi(call);
    guard.lock();
    const auto [entry, isNew] = idsByAddress.try_emplace(call.site, count);
    if (!isNew) return withId(entry->second);
    if (count >> siteBits != 0) fail("the program has more than 16 million calls to the kernel API");
    if (count % chunkSize == 0) chunks[count / chunkSize] = std::make_unique<SiteInfo[]>(chunkSize);
    SiteInfo& site = withId(count);
    site.call = call;
    site.id = count++;
    site.typesChecked = isLacked;
    return site;
}

void Sites::checkAgain() {
    for (uint32_t id = 0; id < count; ++id) withId(id).typesChecked = false;
}

SiteInfo& SiteCache::add(Call call) {
    SiteInfo& info = thisMachine().sites.findOrAdd(call);
    entries[reinterpret_cast<uintptr_t>(call.site) / 4 % std::size(entries)] = {call.site, &info};
    return info;
}

SiteInfo& siteOf(Call call) { return onCore() ? core().worker->sites.find(call) : thisMachine().sites.findOrAdd(call); }

SiteInfo& siteWithId(uint32_t id) { return thisMachine().sites.withId(id); }

void checkTypes(SiteInfo& site, Call call, Type type, Type sourceType) {
    if (sourceType == type) sourceType = Type::None;
    if (checkApi(call) && type != Type::None && !spec::chipHasTypes(chip(), call.api, type, sourceType)) {
        const std::string from = sourceType == Type::None ? "" : std::string(nameOf(sourceType)) + " to ";
        Finding(call, "not-on-device/type", Outcome::Harmless)
            .fact("chip", chip().name)
            .fact("type", from + nameOf(type))
            .fact("supported", spec::supportedTypes(chip(), call.api))
            .report();
    }
    site.typesChecked = true;
}

}  // namespace ascsim::machine
