// The places in the user's code that issue instructions, numbered so that a shadow can name one in a few bits.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "machine/types.h"

namespace ascsim::machine {

constexpr unsigned siteBits = 24;

enum class Polls : uint8_t {
    No,
    Perhaps,  // A core of this launch has read the same global memory here many times over.
    Yes,      // And one has stopped doing so as soon as another core wrote.
};

struct SiteInfo {
    Call call;
    uint32_t id;
    std::atomic<bool> typesChecked = false;
    Polls polls = Polls::No;
};

// Any thread of a launch may add to it.
class Sites {
public:
    Sites();

    // On a site's first use, reports API that the chip lacks.
    SiteInfo& findOrAdd(Call call);
    SiteInfo& withId(uint32_t id) const { return chunks[id / chunkSize][id % chunkSize]; }
    // Has each site's next instruction report again what the chip lacks.
    void checkAgain();

private:
    static constexpr uint32_t chunkSize = 2048;

    std::mutex mutex;
    std::unordered_map<Site, uint32_t> idsByAddress;
    std::unique_ptr<SiteInfo[]> chunks[(1 << siteBits) / chunkSize];
    uint32_t count = 1;
};

class SiteCache {
public:
    SiteInfo& find(Call call) {
        const Entry& entry = entries[reinterpret_cast<uintptr_t>(call.site) / 4 % std::size(entries)];
        return entry.site == call.site && entry.info != nullptr ? *entry.info : add(call);
    }

private:
    struct Entry {
        Site site;
        SiteInfo* info;
    };

    SiteInfo& add(Call call);

    Entry entries[1024] = {};
};

// In the calling thread's machine.
SiteInfo& siteOf(Call call);
SiteInfo& siteWithId(uint32_t id);

// Reports element types that the chip's instruction lacks.
void checkTypes(SiteInfo& site, Call call, Type type, Type sourceType);

}  // namespace ascsim::machine
