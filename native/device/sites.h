// The places in the user's code that issue instructions, numbered so that a shadow can name one in a few bits.
#pragma once

#include "device/types.h"

namespace ascsim::device {

constexpr unsigned siteBits = 24;

enum class Polls : uint8_t {
    No,
    Perhaps,  // A core of this launch has read the same global memory here many times over.
    Yes,      // And one has stopped doing so as soon as another core wrote.
};

struct SiteInfo {
    Call call;
    uint32_t id;
    bool typesChecked = false;
    Polls polls = Polls::No;
};

struct SiteCache {
    static constexpr size_t size = 1024;

    Site keys[size];
    SiteInfo* values[size];
};

extern SiteCache siteCache;

// On a site's first use, reports API that the chip lacks.
SiteInfo& findOrAddSite(Call call);

inline SiteInfo& siteOf(Call call) {
    const size_t slot = reinterpret_cast<uintptr_t>(call.site) / 4 % SiteCache::size;
    if (siteCache.keys[slot] != call.site || siteCache.values[slot] == nullptr) {
        siteCache.values[slot] = &findOrAddSite(call);
        siteCache.keys[slot] = call.site;
    }
    return *siteCache.values[slot];
}

SiteInfo& siteWithId(uint32_t id);

// Has each site's next instruction report again what the chip lacks.
void checkSitesAgain();

// Reports element types that the chip's instruction lacks.
void checkTypes(SiteInfo& site, Call call, Type type, Type sourceType);

}  // namespace ascsim::device
