/* The ACL host API. These headers are C as well as C++. */
#pragma once

#include "acl/acl_rt.h"
