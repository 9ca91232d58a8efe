// Positions, pipes and events.
#pragma once

#include "ascsim/abi.h"
#include "ascsim/core/data_format.h"

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };

enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX,
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

ASCSIM_CONSTEXPR14 Hardware GetPhyType(TPosition position) {
    switch (position) {
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::C1:
        case TPosition::TSCM:
            return Hardware::L1;
        case TPosition::A2:
            return Hardware::L0A;
        case TPosition::B2:
            return Hardware::L0B;
        case TPosition::C2:
            return Hardware::BIAS;
        case TPosition::CO1:
            return Hardware::L0C;
        case TPosition::C2PIPE2GM:
            return Hardware::FIXBUF;
        case TPosition::GM:
        case TPosition::CO2:
        case TPosition::SPM:
            return Hardware::GM;
        default:
            return Hardware::UB;
    }
}

// An event's value holds its two pipes.
#define ASCSIM_EVENT(from, to) from##_##to = PIPE_##from << 3 | PIPE_##to
enum class HardEvent : uint8_t {
    ASCSIM_EVENT(MTE2, MTE1),
    ASCSIM_EVENT(MTE1, MTE2),
    ASCSIM_EVENT(MTE1, M),
    ASCSIM_EVENT(M, MTE1),
    ASCSIM_EVENT(MTE2, V),
    ASCSIM_EVENT(V, MTE2),
    ASCSIM_EVENT(MTE3, V),
    ASCSIM_EVENT(V, MTE3),
    ASCSIM_EVENT(M, V),
    ASCSIM_EVENT(V, M),
    ASCSIM_EVENT(V, V),
    ASCSIM_EVENT(MTE3, MTE1),
    ASCSIM_EVENT(MTE1, MTE3),
    ASCSIM_EVENT(MTE1, V),
    ASCSIM_EVENT(V, MTE1),
    ASCSIM_EVENT(MTE2, M),
    ASCSIM_EVENT(M, MTE2),
    ASCSIM_EVENT(M, FIX),
    ASCSIM_EVENT(FIX, M),
    ASCSIM_EVENT(MTE3, MTE2),
    ASCSIM_EVENT(MTE2, MTE3),
    ASCSIM_EVENT(S, V),
    ASCSIM_EVENT(V, S),
    ASCSIM_EVENT(S, MTE2),
    ASCSIM_EVENT(MTE2, S),
    ASCSIM_EVENT(S, MTE3),
    ASCSIM_EVENT(MTE3, S),
    ASCSIM_EVENT(MTE2, FIX),
    ASCSIM_EVENT(FIX, MTE2),
    ASCSIM_EVENT(FIX, S),
    ASCSIM_EVENT(M, S),
    ASCSIM_EVENT(FIX, MTE3),
    ASCSIM_EVENT(MTE3, FIX),
    ASCSIM_EVENT(MTE1, FIX),
    ASCSIM_EVENT(FIX, MTE1),
    ASCSIM_EVENT(FIX, FIX),
    MAX = 64,
};
#undef ASCSIM_EVENT

using TEventID = int8_t;
constexpr TEventID INVALID_TEVENTID = -1;

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE = 0, CACHE_MODE_NORMAL = 1, CACHE_MODE_PERSISTENT = 4 };
enum CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

}  // namespace AscendC

namespace ascsim {

struct PipePair {
    Pipe from, to;
};

#if __cplusplus >= 201703L
template <AscendC::HardEvent event>
inline constexpr PipePair pipesOf{static_cast<Pipe>(static_cast<int>(event) >> 3),
                                  static_cast<Pipe>(static_cast<int>(event) & 7)};
#endif

ASCSIM_CONSTEXPR14 Memory memoryOf(AscendC::TPosition position) {
    return static_cast<Memory>(AscendC::GetPhyType(position));
}

}  // namespace ascsim
