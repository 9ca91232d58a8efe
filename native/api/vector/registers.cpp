// Setters and getters of the vector unit's control registers.
#include "api/vector/lanes.h"
#include "api/vector/rounding.h"
#include "ascsim/vector_reduce.h"
#include "ascsim/vector_state.h"
#include "device/core.h"
#include "device/scalar_access.h"
#include "device/sync.h"

using namespace ascsim;
using namespace ascsim::vector;

namespace {

uint64_t packScale(float scale, int16_t offset, bool isSigned) {
    return bitsOfFloat(scale) | (static_cast<uint64_t>(offset) & 0x1FF) << 37 | static_cast<uint64_t>(isSigned) << 46;
}

bool& saturation(AscendC::SaturationMode mode) {
    return mode == AscendC::SaturationMode::FLOAT ? core().vector.arithmeticSaturates : core().vector.castSaturates;
}

}  // namespace

void ascsim_set_mask(Call, uint64_t high, uint64_t low) {
    core().vector.mask[0] = low;
    core().vector.mask[1] = high;
}

// Whatever type the call names, the register has 128 bits and the next instruction decides what they mean.
void ascsim_set_mask_lanes(Call call, int64_t lanes) { loadMask(call, static_cast<uint64_t>(lanes), maxLanes); }

void ascsim_set_counter_mode(Call call, bool on) {
    core().vector.counterMode = on;
    core().vector.modeSetBy = call;
}

void ascsim_set_saturation(Call, AscendC::SaturationMode mode, bool on) { saturation(mode) = on; }
bool ascsim_saturation(Call, AscendC::SaturationMode mode) { return saturation(mode); }

void ascsim_set_deq_register(Call, uint64_t bits) {
    core().vector.deqScale = bits;
    core().vector.deqScaleSet = true;
}

void ascsim_set_deq_scale(Call call, float scale, int16_t offset, bool isSigned) {
    ascsim_set_deq_register(call, packScale(scale, offset, isSigned));
}

void ascsim_set_deq_table(Call call, const Tensor* table, const AscendC::VdeqInfo& info) {
    VectorRegisters& registers = core().vector;
    for (int32_t lane = 0; lane < AscendC::VDEQ_TENSOR_SIZE; ++lane) {
        registers.deqTable[lane] = packScale(info.vdeqScale[lane], info.vdeqOffset[lane], info.vdeqSignMode[lane]);
    }
    registers.deqScaleSet = true;
    storeScalar(call, *table, 0, sizeof registers.deqTable, registers.deqTable);
    orderPipes(call, Pipe::S, Pipe::V);
}

uint64_t ascsim_vector_result(Call call, VectorResult which) {
    orderPipes(call, Pipe::V, Pipe::S);
    return core().vector.results[indexOf(which)];
}
