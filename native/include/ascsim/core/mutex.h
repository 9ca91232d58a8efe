// The 950's locks between the pipes of a core.
#pragma once

#include "ascsim/core/sync.h"

ASCSIM_EXPORT void ascsim_lock(ascsim::Call call, ascsim::Pipe pipe, int64_t id);
ASCSIM_EXPORT void ascsim_unlock(ascsim::Call call, ascsim::Pipe pipe, int64_t id);
ASCSIM_EXPORT uint8_t ascsim_take_mutex(ascsim::Call call);
ASCSIM_EXPORT void ascsim_release_mutex(ascsim::Call call, int64_t id);

namespace AscendC {

using MutexID = uint8_t;

struct Mutex {
    template <pipe_t pipe>
    ASCSIM_API static void Lock(MutexID id) {
        ascsim_lock(ASCSIM_CALL("Lock"), static_cast<ascsim::Pipe>(pipe), id);
    }
    template <pipe_t pipe>
    ASCSIM_API static void Unlock(MutexID id) {
        ascsim_unlock(ASCSIM_CALL("Unlock"), static_cast<ascsim::Pipe>(pipe), id);
    }
};

ASCSIM_API MutexID AllocMutexID() { return ascsim_take_mutex(ASCSIM_CALL("AllocMutexID")); }
ASCSIM_API void ReleaseMutexID(MutexID id) { ascsim_release_mutex(ASCSIM_CALL("ReleaseMutexID"), id); }

// The library's own spellings, which template libraries borrow.
template <pipe_t pipe, bool = false>
ASCSIM_API void GetBufInternal(uint8_t id) {
    ascsim_lock(ASCSIM_CALL("GetBufInternal"), static_cast<ascsim::Pipe>(pipe), id);
}
template <pipe_t pipe, bool = false>
ASCSIM_API void RlsBufInternal(uint8_t id) {
    ascsim_unlock(ASCSIM_CALL("RlsBufInternal"), static_cast<ascsim::Pipe>(pipe), id);
}

}  // namespace AscendC

ASCSIM_API void get_buf(pipe_t pipe, uint64_t id, bool = false) {
    ascsim_lock(ASCSIM_CALL("get_buf"), static_cast<ascsim::Pipe>(pipe), id);
}
ASCSIM_API void rls_buf(pipe_t pipe, uint64_t id, bool = false) {
    ascsim_unlock(ASCSIM_CALL("rls_buf"), static_cast<ascsim::Pipe>(pipe), id);
}
