// The Ascend C kernel API, on ascsim.
#pragma once

#include "ascsim/copy.h"
#include "ascsim/keywords.h"
#include "ascsim/launch.h"
#include "ascsim/pipe.h"
#include "ascsim/round_mode.h"
#include "ascsim/sync.h"
#include "ascsim/system.h"
