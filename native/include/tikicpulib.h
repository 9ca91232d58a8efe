// What the host includes in CPU mode.
#pragma once

// Programs count on getting these from here.
#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "ascsim/cpu_debug.h"
#include "securec.h"
