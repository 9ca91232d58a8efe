// The C API: atomic modes of copies to global memory.
#pragma once

#include "ascsim/c_api/c_api.h"

#define ASCSIM_MODE(name, setting, type) \
    ASCSIM_C_CALL(ANY, PLAIN, name, (), ascsim_set_atomic(call, ascsim::AtomicSetting::setting, ascsim::Type::type))
#define ASCSIM_MODES(name, setting)               \
    ASCSIM_MODE(name##_int8, setting, Int8)       \
    ASCSIM_MODE(name##_int16, setting, Int16)     \
    ASCSIM_MODE(name##_int, setting, Int32)       \
    ASCSIM_MODE(name##_bfloat, setting, BFloat16) \
    ASCSIM_MODE(name##_float16, setting, Half)    \
    ASCSIM_MODE(name##_float, setting, Float)

ASCSIM_MODES(asc_set_atomic_add, Add)
ASCSIM_MODES(asc_set_atomic_max, Max)
ASCSIM_MODES(asc_set_atomic_min, Min)
ASCSIM_MODE(asc_set_atomic_none, None, None)
#undef ASCSIM_MODES
#undef ASCSIM_MODE

ASCSIM_C_CALL(ANY, PLAIN, asc_set_store_atomic_config_v1, (uint16_t type, uint16_t op),
              *ascsim_store_atomic_type(call) = static_cast<uint8_t>((type & 7) | (op & 3) << 3))
ASCSIM_C_CALL(ANY, PLAIN, asc_get_store_atomic_config, (asc_store_atomic_config & config),
              config.config = *ascsim_store_atomic_type(call))
