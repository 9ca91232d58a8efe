// Control registers, as one word and by field.
#pragma once

#include "ascsim/abi.h"

#define ASCSIM_REGISTER(name, initial, bits, ...) \
    constexpr uint64_t initial = bits;            \
    union name {                                  \
        uint64_t config = initial;                \
        __extension__ struct {                    \
            __VA_ARGS__;                          \
        };                                        \
    };

// clang-format off
ASCSIM_REGISTER(asc_fill_value_config, ASC_FILL_VALUE_DEFAULT_VALUE, 0,
                uint64_t repeat : 15, : 1, blk_num : 15, : 1, dst_gap : 15)
ASCSIM_REGISTER(asc_store_atomic_config, ASC_STORE_ATOMIC_DEFAULT_VALUE, 0, uint64_t atomic_type : 3, atomic_op : 2)
ASCSIM_REGISTER(asc_set_l0c_copy_params_config, ASC_DEFAULT_SET_L0C_COPY_PARAMS_CONFIG_VALUE, 0,
                uint64_t nd_num : 16, src_nd_stride : 16, dst_nd_stride : 16)
ASCSIM_REGISTER(asc_load3d_v2_config, ASC_DEFAULT_LOAD3D_V2_CONFIG_VALUE, 1 << 16,
                uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1)
ASCSIM_REGISTER(asc_l13d_fmatrix_config, ASC_DEFAULT_L13D_FMATRIX_CONFIG_VALUE, 0, uint16_t l1_height, l1_width;
                uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size)
// clang-format on
#undef ASCSIM_REGISTER
