// The chip's description, with the standard names that the vendor's header makes global. Host code relies on them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ascsim/host/platform_infos.h"

using std::map;
using std::string;
using std::vector;
