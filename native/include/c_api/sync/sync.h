// The C API: order inside a core and between cores.
#pragma once

#include "ascsim/c_api/c_api.h"

namespace ascsim {

ASCSIM_HELPER Pipe asPipe(pipe_t pipe) { return static_cast<Pipe>(pipe); }

// The scalar unit issues every instruction, so all later work waits with it.
ASCSIM_HELPER void awaitPipe(Call call, Pipe pipe, int id) {
    ascsim_set_flag(call, {pipe, Pipe::S}, id);
    ascsim_wait_flag(call, {pipe, Pipe::S}, id);
}

}  // namespace ascsim

ASCSIM_C_CALL(ANY, PLAIN, asc_sync, (), ascsim_pipe_barrier(call, ascsim::Pipe::All))
ASCSIM_C_CALL(ANY, PLAIN, asc_sync_vec, (), ascsim_pipe_barrier(call, ascsim::Pipe::All))
ASCSIM_C_CALL(ANY, PLAIN, asc_sync_mte2, (int id), ascsim::awaitPipe(call, ascsim::Pipe::MTE2, id))
ASCSIM_C_CALL(ANY, PLAIN, asc_sync_mte3, (int id), ascsim::awaitPipe(call, ascsim::Pipe::MTE3, id))
ASCSIM_C_CALL(ANY, PLAIN, asc_sync_pipe, (pipe_t pipe), ascsim_pipe_barrier(call, ascsim::asPipe(pipe)))
ASCSIM_C_CALL(ANY, PLAIN, asc_sync_notify, (pipe_t from, pipe_t to, int64_t id),
              ascsim_set_flag(call, {ascsim::asPipe(from), ascsim::asPipe(to)}, id))
ASCSIM_C_CALL(ANY, PLAIN, asc_sync_wait, (pipe_t from, pipe_t to, int64_t id),
              ascsim_wait_flag(call, {ascsim::asPipe(from), ascsim::asPipe(to)}, id))
ASCSIM_C_CALL(ANY, PLAIN, asc_sync_data_barrier, (mem_dsb_t), ascsim_data_barrier(call))

#define ASCSIM_CROSS_CORE(name, mode)                                               \
    ASCSIM_C_CALL(ANY, PLAIN, name##_arrive, (pipe_t pipe, int64_t id),             \
                  ascsim_set_cross_core_flag(call, mode, ascsim::asPipe(pipe), id)) \
    ASCSIM_C_CALL(ANY, PLAIN, name##_wait, (pipe_t, int64_t id), ascsim_wait_cross_core_flag(call, id))
ASCSIM_CROSS_CORE(asc_sync_inter, 0)
ASCSIM_CROSS_CORE(asc_sync_subblock, 1)
ASCSIM_CROSS_CORE(asc_sync_block, 2)
#undef ASCSIM_CROSS_CORE
