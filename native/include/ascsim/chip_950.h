// What the kernel API has on the 950 alone.
#pragma once

#include "ascsim/copy/dimensions.h"
#include "ascsim/core/mutex.h"
#include "ascsim/reg/transfer.h"
#include "ascsim/simt/narrow_math.h"
