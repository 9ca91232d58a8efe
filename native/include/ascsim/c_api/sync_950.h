// The C API's locks and flags that the 950 alone has.
#pragma once

#include "c_api/sync/sync.h"

enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };

#define ASCSIM_MUTEX(name, act)                                                                           \
    ASCSIM_C_CALL(ANY, PLAIN, name, (pipe_t pipe, uint8_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK), \
                  if (mode != ASC_LOCK_BLOCK) ascsim_unsupported(call, "ASC_LOCK_NON_BLOCK");             \
                  act(call, ascsim::asPipe(pipe), id))
ASCSIM_MUTEX(asc_lock, ascsim_lock)
ASCSIM_MUTEX(asc_unlock, ascsim_unlock)
#undef ASCSIM_MUTEX

ASCSIM_C_CALL(ANY, PLAIN, asc_sync_intra_arrive, (pipe_t pipe, uint64_t id),
              ascsim_set_cross_core_flag(call, 4, ascsim::asPipe(pipe), id))
ASCSIM_C_CALL(ANY, PLAIN, asc_sync_intra_wait, (pipe_t, uint64_t id), ascsim_wait_cross_core_flag(call, id, false, 4))
