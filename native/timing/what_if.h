// A trace as Python gives it.
#pragma once

#include "timing/trace.h"

namespace ascsim::timing {

struct GivenCore {
    const uint32_t* steps;
    const uint64_t* payloads;
    uint64_t stepCount, payloadCount;
    bool isCube;
};

struct GivenLaunch {
    const Hardware* hardware;
    const Entry* entries;
    const GivenCore* cores;
    const AddressRange* warm;
    uint32_t entryCount, coreCount, warmCount, coresPerBlock, residentBlocks;
    double weight;
};

}  // namespace ascsim::timing
