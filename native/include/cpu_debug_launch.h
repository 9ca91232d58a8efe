// Programs include this to launch with <<<>>> in CPU mode.
#pragma once

#include "ascsim/cpu_debug.h"
