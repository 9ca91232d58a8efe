#include "machine/core/buffers.h"

#include <algorithm>

namespace ascsim::machine {

using AscendC::TPosition;

void Buffers::restart() {
    buffers.clear();
    queues.clear();
    pools.clear();
    root = {};
    std::fill_n(used, memoryCount, 0);
    std::fill_n(arraysEnd, memoryCount, 0);
    pipe = idlePipe = nullptr;
    earlierPipes.clear();
    pipeEnded = {};
    placed.clear();
    memoryIsReused = false;
    storesAtReset = 0;
    spill = {};
}

const char* nameOf(TPosition position) {
    constexpr const char* names[] = {"GM",  "A1",   "A2",        "B1",           "B2",     "C1",
                                     "C2",  "CO1",  "CO2",       "VECIN",        "VECOUT", "VECCALC",
                                     "SPM", "TSCM", "C2PIPE2GM", "C2PIPE2LOCAL", "MAX"};
    return names[std::min(indexOf(position), indexOf(TPosition::MAX))];
}

}  // namespace ascsim::machine
