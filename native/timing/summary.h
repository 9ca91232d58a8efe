// A replayed launch, for the record. src/ascsim/profile/assemble.py reads it.
#pragma once

#include "record/record.h"
#include "timing/catalogue.h"
#include "timing/replay.h"

namespace ascsim::timing {

enum class Detail : uint8_t {
    Totals,    // By core and by call.
    Excerpts,  // Also timelines, and a short trace of the slowest core of each kind.
    Trace,     // Also every step of every core.
};

void summarise(const Trace& trace, const Catalogue& catalogue, const Replay& replay, const Hardware& hardware,
               Detail detail, JsonObject& into);

}  // namespace ascsim::timing
