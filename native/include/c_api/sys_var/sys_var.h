// The C API: a core's identity and its system registers.
#pragma once

#include "ascsim/c_api/c_api.h"

#define ASCSIM_VARIABLE(name, which) \
    ASCSIM_API int64_t name() { return ascsim_variable(ASCSIM_CALL(#name), ascsim::Variable::which); }
ASCSIM_VARIABLE(asc_get_sub_block_id, SubBlockIndex)
ASCSIM_VARIABLE(asc_get_sub_block_num, SubBlockCount)
ASCSIM_VARIABLE(asc_get_core_id, CoreId)
ASCSIM_VARIABLE(asc_get_system_cycle, SystemCycle)
#undef ASCSIM_VARIABLE

ASCSIM_HELPER int64_t asc_get_block_idx() { return block_idx; }
ASCSIM_HELPER int64_t asc_get_block_num() { return block_num; }
ASCSIM_HELPER uint64_t asc_get_phy_buf_addr(uint64_t offset) { return offset; }
ASCSIM_API int64_t asc_get_program_counter() { return reinterpret_cast<int64_t>(__builtin_return_address(0)); }
ASCSIM_C_CALL(ANY, PLAIN, asc_get_arch_ver, (uint32_t& version),
              version = static_cast<uint32_t>(ascsim_variable(call, ascsim::Variable::ArchVersion)))

ASCSIM_C_CALL(ANY, PLAIN, asc_set_ctrl, (uint64_t bits), ascsim_set_control(call, bits))
ASCSIM_API int64_t asc_get_ctrl() { return static_cast<int64_t>(ascsim_control(ASCSIM_CALL("asc_get_ctrl"))); }

ASCSIM_C_CALL(ANY, PLAIN, asc_set_ffts_base_addr, (uint64_t address), ascsim_raw_registers(call)->syncBase = address)
ASCSIM_API int64_t asc_get_ffts_base_addr() {
    return static_cast<int64_t>(ascsim_raw_registers(ASCSIM_CALL("asc_get_ffts_base_addr"))->syncBase);
}
