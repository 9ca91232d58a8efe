// A core's identity, its counters and the workspace.
#pragma once

#include "ascsim/abi.h"

namespace ascsim {

enum class Variable : uint8_t { BlockIndex, SubBlockIndex, SubBlockCount, CoreId, SystemCycle, ArchVersion, UbBytes };

}  // namespace ascsim

#define ASCSIM_OF_THREAD extern __attribute__((visibility("default"), tls_model("initial-exec"))) __thread
// Variables, not macros, so that users can name their own locals the same. Set whenever a core starts to run.
ASCSIM_OF_THREAD int64_t block_idx __asm__("ascsim_block_idx");
ASCSIM_OF_THREAD int64_t block_num __asm__("ascsim_block_num");

ASCSIM_EXPORT int64_t ascsim_variable(ascsim::Call call, ascsim::Variable which);
ASCSIM_EXPORT void ascsim_init_state(ascsim::Call call);
ASCSIM_EXPORT uint8_t** ascsim_system_workspace(ascsim::Call call);
ASCSIM_EXPORT uint8_t* ascsim_user_workspace(ascsim::Call call, uint8_t* workspace);
// A call that only affects speed. It is still checked against the chip.
ASCSIM_EXPORT void ascsim_hint(ascsim::Call call);

#define ASCSIM_VARIABLE(Result, name, which)                                                      \
    ASCSIM_API Result name() {                                                                    \
        return static_cast<Result>(ascsim_variable(ASCSIM_CALL(#name), ascsim::Variable::which)); \
    }

ASCSIM_HELPER int64_t get_block_idx() { return block_idx; }
ASCSIM_HELPER int64_t get_block_num() { return block_num; }
ASCSIM_VARIABLE(int64_t, get_subblockid, SubBlockIndex)
ASCSIM_VARIABLE(int64_t, get_subblockdim, SubBlockCount)
ASCSIM_VARIABLE(int64_t, get_coreid, CoreId)
ASCSIM_VARIABLE(int64_t, get_sys_cnt, SystemCycle)

// An on-chip address written as a number.
ASCSIM_HELPER uint64_t get_imm(uint64_t offset) { return offset; }

ASCSIM_API uint8_t* GetSysWorkSpacePtr() { return *ascsim_system_workspace(ASCSIM_CALL("GetSysWorkSpacePtr")); }
ASCSIM_API void SetSysWorkSpacePtr(uint8_t* workspace) {
    *ascsim_system_workspace(ASCSIM_CALL("SetSysWorkSpacePtr")) = workspace;
}

namespace AscendC {

using ::GetSysWorkSpacePtr;

ASCSIM_HELPER int64_t GetBlockNum() { return block_num; }
ASCSIM_VARIABLE(int64_t, GetBlockIdx, BlockIndex)
ASCSIM_VARIABLE(int64_t, GetSubBlockIdx, SubBlockIndex)
ASCSIM_VARIABLE(int64_t, GetSubBlockNum, SubBlockCount)
ASCSIM_VARIABLE(int64_t, GetTaskRatio, SubBlockCount)
ASCSIM_VARIABLE(int64_t, GetTaskRation, SubBlockCount)
ASCSIM_VARIABLE(int64_t, GetSystemCycle, SystemCycle)
ASCSIM_VARIABLE(uint32_t, GetRuntimeUBSize, UbBytes)

constexpr int16_t GetDataBlockSizeInBytes() { return 32; }

ASCSIM_API void GetArchVersion(uint32_t& coreVersion) {
    coreVersion = static_cast<uint32_t>(ascsim_variable(ASCSIM_CALL("GetArchVersion"), ascsim::Variable::ArchVersion));
}

ASCSIM_API int64_t GetProgramCounter() { return reinterpret_cast<int64_t>(__builtin_return_address(0)); }

ASCSIM_API void InitSocState() { ascsim_init_state(ASCSIM_CALL("InitSocState")); }

// It leaves one that is set: operators call it with the user's part, which the framework has already split off.
ASCSIM_API void SetSysWorkspace(uint8_t* workspace) {
    uint8_t*& system = *ascsim_system_workspace(ASCSIM_CALL("SetSysWorkspace"));
    if (system == nullptr) system = workspace;
}

ASCSIM_API void SetSysWorkspaceForce(uint8_t* workspace) {
    *ascsim_system_workspace(ASCSIM_CALL("SetSysWorkspace")) = workspace;
}

ASCSIM_API uint8_t* GetUserWorkspace(uint8_t* workspace) {
    return ascsim_user_workspace(ASCSIM_CALL("GetUserWorkspace"), workspace);
}

ASCSIM_API void MetricsProfStart() { ascsim_hint(ASCSIM_CALL("MetricsProfStart")); }
ASCSIM_API void MetricsProfStop() { ascsim_hint(ASCSIM_CALL("MetricsProfStop")); }

template <int count = 1>
ASCSIM_API void Nop() {
    ascsim_hint(ASCSIM_CALL("Nop"));
}

}  // namespace AscendC

#undef ASCSIM_VARIABLE
