// The vendor's named sizes that kernels use.
#pragma once

#include "ascsim/abi.h"
#include "ascsim/memory_sizes.h"

namespace AscendC {

// tiling_api.h has these too.
#ifndef ASCSIM_BLOCK_SIZES
#define ASCSIM_BLOCK_SIZES
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t CUBE_MAX_SIZE = 256;
#endif

#if __NPU_ARCH__ == 3510
constexpr uint32_t ONE_BLOCK_SIZE = 32;
#endif
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr uint8_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr uint8_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t HALF_FACTOR = 2;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr uint32_t FLOAT_REPEAT_SIZE = 64;
constexpr uint32_t FLOAT_NUM_PER_BLK = 8;
constexpr uint32_t SCALAR_STACK_DEPTH = 8;
constexpr uint8_t PAD_SIZE = 4;
constexpr uint32_t CACHE_LINE_SIZE = 64;
constexpr uint64_t FULL_MASK = ~uint64_t{0};

constexpr uint8_t B8_BYTE_SIZE = 1;
constexpr uint8_t B16_BYTE_SIZE = 2;
constexpr uint8_t B32_BYTE_SIZE = 4;
constexpr uint8_t B64_BYTE_SIZE = 8;
constexpr uint8_t B8_DATA_NUM_PER_BLOCK = 32;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr uint8_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t ONE_BLK_HALF_NUM = 16;
constexpr uint32_t ONE_BLK_FLOAT_NUM = 8;
constexpr uint8_t ONE_REPEAT_HALF_SIZE = 128;
constexpr uint8_t ONE_REPEAT_FLOAT_SIZE = 64;

constexpr uint32_t F32_INF = 0x7f800000;
constexpr uint32_t F32_NEG_INF = 0xff800000;
constexpr uint32_t F32_NAN = 0x7fc00000;

constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1;
constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3;
constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = 4;

// The flags between cores that the library keeps for SyncAll.
constexpr uint16_t SYNC_AIC_FLAG = 11;
constexpr uint16_t SYNC_AIV_FLAG = 12;
constexpr uint16_t SYNC_AIC_AIV_FLAG = 13;
constexpr uint16_t SYNC_AIV_ONLY_ALL = 14;

constexpr size_t RESERVED_WORKSPACE = ascsim::systemWorkspaceBytes;

constexpr uint32_t TOTAL_UB_SIZE = ascsim::ubBytes;
// The library keeps the top of UB for itself.
constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE - TMP_UB_SIZE;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;
#if !defined(__NPU_ARCH__) || __NPU_ARCH__ == 2201
constexpr uint32_t TOTAL_L1_SIZE = ascsim::l1Bytes - 128;
#else
constexpr uint32_t TOTAL_L1_SIZE = ascsim::l1Bytes;
#endif
constexpr uint32_t TOTAL_L0A_SIZE = ascsim::l0aBytes;
constexpr uint32_t TOTAL_L0B_SIZE = ascsim::l0bBytes;
constexpr uint32_t TOTAL_L0C_SIZE = ascsim::l0cBytes;

}  // namespace AscendC

namespace ascsim {

// What A2 and A3 set aside in UB and in L1, for messages between cube and vector cores.
#if !defined(__NPU_ARCH__) || __NPU_ARCH__ == 2201
constexpr unsigned messageBytes = 256;
#else
constexpr unsigned messageBytes = 0;
#endif

}  // namespace ascsim

constexpr uint64_t ASC_UB_SIZE = ascsim::ubBytes - ascsim::messageBytes;
constexpr uint64_t ASC_L1_SIZE = ascsim::l1Bytes - ascsim::messageBytes;
constexpr uint64_t ASC_L0A_SIZE = ascsim::l0aBytes;
constexpr uint64_t ASC_L0B_SIZE = ascsim::l0bBytes;
constexpr uint64_t ASC_L0C_SIZE = ascsim::l0cBytes;
constexpr uint64_t ASC_BT_SIZE = ascsim::biasBytes;
