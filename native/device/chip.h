// The chip that this process simulates.
#pragma once

#include "spec/chips.h"

namespace ascsim::device {

const spec::Chip& chip();

}  // namespace ascsim::device
