#include "device/sites.h"

#include <deque>
#include <unordered_map>

#include "device/core.h"
#include "device/finding.h"
#include "spec/support.h"

namespace ascsim::device {

SiteCache siteCache;

namespace {

auto& sites = *new std::deque<SiteInfo>{SiteInfo{{nullptr, ""}, 0}};
auto& idsByAddress = *new std::unordered_map<Site, uint32_t>;

bool checkApi(SiteInfo& site, Call call) {
    if (spec::chipHasApi(chip(), call.api)) return true;
    site.typesChecked = true;
    Finding(call, "not-on-device/api", Outcome::Harmless)
        .fact("chip", chip().name)
        .fact("family", chip().familyTitle)
        .report();
    return false;
}

}  // namespace

SiteInfo& findOrAddSite(Call call) {
    const auto [entry, isNew] = idsByAddress.try_emplace(call.site, static_cast<uint32_t>(sites.size()));
    if (!isNew) return sites[entry->second];
    if (entry->second >> siteBits != 0) fail("the program has more than 16 million calls to the kernel API");
    SiteInfo& site = sites.emplace_back(SiteInfo{call, entry->second});
    checkApi(site, call);
    return site;
}

SiteInfo& siteWithId(uint32_t id) { return sites[id]; }

void checkSitesAgain() {
    for (SiteInfo& site : sites) site.typesChecked = false;
}

void checkTypes(SiteInfo& site, Call call, Type type, Type sourceType) {
    if (!checkApi(site, call)) return;
    site.typesChecked = true;
    if (sourceType == type) sourceType = Type::None;
    if (type == Type::None || spec::chipHasTypes(chip(), call.api, type, sourceType)) return;
    const std::string from = sourceType == Type::None ? "" : std::string(nameOf(sourceType)) + " to ";
    Finding(call, "not-on-device/type", Outcome::Harmless)
        .fact("chip", chip().name)
        .fact("type", from + nameOf(type))
        .fact("supported", spec::supportedTypes(chip(), call.api))
        .report();
}

}  // namespace ascsim::device
