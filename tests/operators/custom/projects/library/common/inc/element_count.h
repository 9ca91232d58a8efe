#pragma once

#include "register/op_def_registry.h"

uint32_t ElementCount(gert::TilingContext* context);
