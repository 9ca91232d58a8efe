// The named regions of ASC_PROF_START and ASC_PROF_END. One name has a region for each that it is started in.
#pragma once

#include <string>

#include "machine/types.h"

namespace ascsim::machine {

struct NamedRegion {
    uint32_t parent;  // Region 0 is the outside of all.
    std::string name;
    Call start;
};

const NamedRegion& regionWithId(uint32_t id);

}  // namespace ascsim::machine
