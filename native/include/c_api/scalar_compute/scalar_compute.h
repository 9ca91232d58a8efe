// The C API: bit counts and single bits.
#pragma once

#include "ascsim/c_api/c_api.h"

constexpr int64_t asc_clz(uint64_t value) { return ::clz(value); }
constexpr int64_t asc_ffs(uint64_t value) { return ::sff1(value); }
constexpr int64_t asc_ffz(uint64_t value) { return ::sff0(value); }
constexpr int64_t asc_popc(uint64_t value) { return ::bcnt1(value); }
constexpr int64_t asc_zero_bits_cnt(uint64_t value) { return ::bcnt0(value); }
constexpr int64_t asc_sflbits(int64_t value) { return ::sflbits(value); }
constexpr uint64_t asc_set_nthbit(uint64_t bits, int64_t idx) { return ::sbitset1(bits, idx); }
constexpr uint64_t asc_clear_nthbit(uint64_t bits, int64_t idx) { return ::sbitset0(bits, idx); }
