// Setters and getters of the vector unit's control registers.
#include "api/scalar/access.h"
#include "api/sync/pipes.h"
#include "api/vector/lanes.h"
#include "api/vector/rounding.h"
#include "ascsim/vector/reduce.h"
#include "ascsim/vector/state.h"
#include "machine/constraint.h"
#include "machine/core/core.h"
#include "machine/finding.h"
#include "machine/rerun.h"

using namespace ascsim;
using namespace ascsim::vector;

namespace {

using DeqForm = VectorRegisters::DeqForm;

// The bits of the control register.
constexpr uint64_t keepsInfinity = uint64_t{1} << 48, countsElements = uint64_t{1} << 56, castWraps = uint64_t{1} << 59;
constexpr uint64_t usesHf32 = uint64_t{1} << 46, hf32TiesToZero = uint64_t{1} << 47;
constexpr uint64_t castFollowsControl = uint64_t{1} << 60;

uint64_t packScale(float scale, int16_t offset, bool isSigned) {
    return bitsOfFloat(scale) | (static_cast<uint64_t>(offset) & 0x1FF) << 37 | static_cast<uint64_t>(isSigned) << 46;
}

bool& saturation(Call call, AscendC::SaturationMode mode) {
    return mode == AscendC::SaturationMode::FLOAT ? core(call).vector.arithmeticSaturates
                                                  : core(call).vector.castSaturates;
}

}  // namespace

void ascsim_set_mask(Call call, uint64_t high, uint64_t low) {
    core(call).vector.mask[0] = low;
    core(call).vector.mask[1] = high;
    core(call).vector.maskSetBy = call;
}

// Whatever type the call names, the register has 128 bits and the next instruction decides what they mean.
void ascsim_set_mask_lanes(Call call, int64_t lanes) {
    loadMask(call, static_cast<uint64_t>(lanes), maxLanes);
    core(call).vector.maskSetBy = call;
}

void ascsim_set_counter_mode(Call call, bool on) {
    core(call).vector.counterMode = on;
    core(call).vector.modeSetBy = call;
}

void ascsim_set_saturation(Call call, AscendC::SaturationMode mode, bool on) { saturation(call, mode) = on; }
bool ascsim_saturation(Call call, AscendC::SaturationMode mode) { return saturation(call, mode); }

uint64_t ascsim_control(Call call) {
    const VectorRegisters& state = core(call).vector;
    const CubeRegisters& cube = core(call).cube.registers;
    return (state.arithmeticSaturates ? 0 : keepsInfinity) | (state.counterMode ? countsElements : 0) |
           (state.castSaturates ? 0 : castWraps) | (cube.usesHf32 ? usesHf32 : 0) |
           (cube.hf32TiesToZero ? hf32TiesToZero : 0) |
           (chip().hasRegisters && state.castFollowsControl ? castFollowsControl : 0);
}

uint64_t ascsim_reset_control() { return chip().hasRegisters ? castFollowsControl : keepsInfinity; }

void ascsim_set_control(Call call, uint64_t bits) {
    if (const uint64_t others =
            bits & ~(ascsim_reset_control() | keepsInfinity | countsElements | castWraps | usesHf32 | hf32TiesToZero)) {
        unsupported(call, "CTRL bit " + std::to_string(__builtin_ctzll(others)));
    }
    VectorRegisters& state = core(call).vector;
    state.arithmeticSaturates = (bits & keepsInfinity) == 0;
    state.castSaturates = (bits & castWraps) == 0;
    state.castFollowsControl = (bits & castFollowsControl) != 0;
    core(call).cube.registers.usesHf32 = (bits & usesHf32) != 0;
    core(call).cube.registers.hf32TiesToZero = (bits & hf32TiesToZero) != 0;
    if (state.counterMode != ((bits & countsElements) != 0)) ascsim_set_counter_mode(call, !state.counterMode);
}

void ascsim_set_deq_register(Call call, uint64_t bits) {
    core(call).vector.deqScale = bits;
    core(call).vector.deqForm = DeqForm::Register;
}

void ascsim_set_deq_half(Call call, uint64_t bits) {
    ascsim_set_deq_register(call, bits);
    core(call).vector.deqForm = DeqForm::Half;
}

void ascsim_set_deq_scale(Call call, float scale, int16_t offset, bool isSigned) {
    checkConstraints(call, constraints::DeqScale{.offset = offset, .tableOffset = 0});
    ascsim_set_deq_register(call, packScale(scale, offset, isSigned));
    core(call).vector.deqForm = DeqForm::Float;
}

void ascsim_set_deq_table(Call call, const Tensor* table, const AscendC::VdeqInfo& info) {
    VectorRegisters& registers = core(call).vector;
    for (int32_t lane = 0; lane < AscendC::VDEQ_TENSOR_SIZE; ++lane) {
        registers.deqTable[lane] = packScale(info.vdeqScale[lane], info.vdeqOffset[lane], info.vdeqSignMode[lane]);
    }
    registers.deqForm = DeqForm::Table;
    checkConstraints(
        call, constraints::DeqScale{.offset = 0,
                                    .tableOffset = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(table->address))});
    storeScalar(call, *table, 0, sizeof registers.deqTable, registers.deqTable);
    orderPipes(call, Pipe::S, Pipe::V);
}

uint64_t ascsim_vector_result(Call call, VectorResult which) {
    orderPipes(call, Pipe::V, Pipe::S);
    const VectorRegisters& registers = core(call).vector;
    checkConstraints(call, constraints::VectorResult{.wantsSum = which == VectorResult::Sum,
                                                     .wantsExtreme = which == VectorResult::Extreme,
                                                     .wantsMerged = which == VectorResult::Merged,
                                                     .hasSum = registers.hasSum,
                                                     .hasExtreme = registers.hasExtreme,
                                                     .isPlainExtreme = registers.isPlainExtreme,
                                                     .hasMerged = registers.hasMerged,
                                                     .wantsIndex = which == VectorResult::ExtremeIndex,
                                                     .hasExactIndex = registers.hasExactIndex});
    return readRegister(call, registers.results[indexOf(which)]);
}
