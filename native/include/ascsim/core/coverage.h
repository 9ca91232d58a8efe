// What the driver puts around the conditions of a user's code for `ascsim test`.
#pragma once

#include "ascsim/abi.h"

ASCSIM_EXPORT void ascsim_branch(bool isTaken, const char* place);
// One line for each outcome of a condition since the last call, as "T place" or "F place", and "K key" for each key.
ASCSIM_EXPORT const char* ascsim_take_branches();
ASCSIM_EXPORT void ascsim_note_tiling_key(uint64_t key);

namespace ascsim {

// `place` is a literal: the condition's line, the first line of each branch or 0, and the file.
ASCSIM_HELPER constexpr bool branch(bool isTaken, const char* place) {
    if (!__builtin_is_constant_evaluated()) ascsim_branch(isTaken, place);
    return isTaken;
}

}  // namespace ascsim
