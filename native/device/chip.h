// The chip that this process simulates.
#pragma once

#include "spec/chips.h"

namespace ascsim::device {

const spec::Chip& chip();
// Only between launches.
void useChip(const spec::Chip& wanted);

// The front of a workspace, which belongs to the library.
inline uint32_t systemWorkspaceBytes(const spec::Chip& described) { return (described.unifiedCore ? 2 : 16) << 20; }

}  // namespace ascsim::device
