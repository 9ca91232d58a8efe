#include "library/matmul/checks.h"

#include <algorithm>

#include "api/vector/convert.h"
#include "machine/memory/global_memory.h"

namespace ascsim::matmul {

namespace {

[[noreturn]] void refuseTiling(Call call, const std::string& reason) {
    Finding(call, "invalid-argument/matmul-tiling", Outcome::Exception).fact("reason", reason).stop();
}

void requireFits(Call call, const char* what, int64_t bytes, Memory memory) {
    const int64_t size = chip().memoryBytes[indexOf(memory)];
    if (bytes <= size) return;
    Finding finding(call, "out-of-memory/matmul-tiling", Outcome::Exception);
    finding.fact("what", what).fact("bytes", bytes).fact("memory", memory).fact("size", size).stop();
}

void requireTypes(Call call, const MatmulState& state) {
    const Type type = state.factors[0].type, out = state.c.type;
    // Mmad and Fixpipe judge the 950's types.
    const bool isOf950 = chip().cubeHasSmallReals, isSmall = isOf950 && vector::isSmallReal(type);
    if (state.factors[1].type != type && !isSmall) unsupported(call, "Matmul whose A and B have different types");
    const bool isInteger = type == Type::Int8 || type == Type::Int4;
    const bool isFloating = type == Type::Half || type == Type::BFloat16 || type == Type::Float;
    const bool isOut = out == Type::Half || widthInBits(out) == 8 ||
                       (isInteger ? out == Type::Int32 : out == Type::Float || out == Type::BFloat16);
    if (!(isInteger || isFloating || isSmall) || !(isOut || isOf950)) {
        refuseTypes(
            call, out, type,
            "half, bfloat16_t or float to any of them or to int8_t, and int8_t or int4b_t to int32_t, half or int8_t");
    }
    for (const MatmulOperand* operand : {&state.factors[0], &state.factors[1], &state.c}) {
        const CubeFormat format = operand->format;
        const bool isKnown = format == CubeFormat::ND || format == CubeFormat::NZ || format == CubeFormat::ND_ALIGN ||
                             format == CubeFormat::VECTOR || (isOf950 && format == CubeFormat::COLUMN_MAJOR);
        if (!isKnown) unsupported(call, "Matmul with a format other than ND, NZ, ND_ALIGN or VECTOR");
    }
}

}  // namespace

void refuseUse(Call call, const char* reason) {
    Finding(call, "invalid-argument/matmul-use", Outcome::Exception).fact("reason", reason).stop();
}

void requireValid(Call call, const MatmulState& state) {
    const auto& t = state.tiling;
    requireTypes(call, state);
    const auto text = [](int64_t value) { return std::to_string(value); };
    const std::string block =
        "baseM, baseN and baseK are " + text(t.baseM) + ", " + text(t.baseN) + " and " + text(t.baseK);
    const int64_t most = 4095;
    if (std::min({t.baseM, t.baseN, t.baseK}) <= 0 || std::max({t.baseM, t.baseN, t.baseK}) > most)
        refuseTiling(call, block + ", and each must be 1 to 4095");
    if (t.baseM % fractalRows != 0 || t.baseN % fractalRows != 0 || t.baseK % (fractalRows / 2) != 0)
        refuseTiling(call, block + ", which are not whole fractals");

    const Type type = state.factors[0].type;
    const int64_t left = bytesOf(type, t.baseM * t.baseK),
                  right = bytesOf(type, t.baseN * t.baseK) / (state.isSparse ? 2 : 1);
    requireFits(call, "baseM * baseK elements of A", left, Memory::L0A);
    requireFits(call, "baseK * baseN elements of B", right, Memory::L0B);
    requireFits(call, "baseM * baseN sums", int64_t{t.baseM} * t.baseN * 4, Memory::L0C);
    if (t.dbL0C == 2)
        requireFits(call, "two blocks of baseM * baseN sums, for dbL0C,", int64_t{t.baseM} * t.baseN * 8, Memory::L0C);
    const auto cached = [&](int side, int64_t bytes, int64_t depth) {
        return state.factors[side].position == AscendC::TPosition::TSCM ? 0 : bytes * std::max<int64_t>(depth, 1);
    };
    requireFits(call, "depthA1 blocks of A and depthB1 of B", cached(0, left, t.depthA1) + cached(1, right, t.depthB1),
                Memory::L1);
}

void checkSystemWorkspace(Call call, const void* workspace) {
    // The cores' messages alone take more. Above that, a device may happen to leave the rest unused.
    constexpr uint64_t leastUsed = 64 << 10;
    const Allocation* allocation = allocationNear(workspace);
    if (allocation == nullptr) return;
    const uint64_t given =
        allocation->bytes -
        std::min<uint64_t>(allocation->bytes, allocation->offsetOf(static_cast<const uint8_t*>(workspace)));
    if (given >= chip().systemWorkspaceBytes) return;
    Finding(call, "out-of-bounds/matmul-workspace", Outcome::WrongData)
        .warning(given >= leastUsed)
        .fact("size", given)
        .fact("reserved", chip().systemWorkspaceBytes)
        .related("allocated", allocation->allocated)
        .report();
}

void requireReady(Call call, const MatmulState& state) {
    if (!state.isInitialised) refuseUse(call, "the object has no tiling; pass one to REGIST_MATMUL_OBJ or Init");
    if (!state.factors[0].isSet) refuseUse(call, "SetTensorA has not been called");
    if (!state.factors[1].isSet) refuseUse(call, "SetTensorB has not been called");
    if (state.isScaled && !(state.factorScales[0].isSet && state.factorScales[1].isSet))
        refuseUse(call, "SetTensorScaleA and SetTensorScaleB have not both been called");
    if (state.isSparse && state.sparseIndices.address == nullptr) refuseUse(call, "SetSparseIndex has not been called");
    const auto& t = state.tiling;
    requireRange(call, "singleCoreM", t.singleCoreM, 0, INT32_MAX, Outcome::Exception);
    requireRange(call, "singleCoreN", t.singleCoreN, 0, INT32_MAX, Outcome::Exception);
    requireRange(call, "singleCoreK", t.singleCoreK, 0, INT32_MAX, Outcome::Exception);
    if (state.bias.isSet) {
        const Type sums = sumTypeOf(state.factors[0].type);
        const bool widens =
            state.bias.type == Type::Half || (state.bias.type == Type::BFloat16 && chip().cubeHasSmallReals);
        if (state.bias.type != sums && (sums != Type::Float || !widens)) {
            refuseTypes(call, state.bias.type, Type::None,
                        "a bias of float or half with floats, and of int32_t with integers");
        }
        requireFits(call, "baseN elements of the bias", t.baseN * 4, Memory::Bias);
    }
    for (const Factor& factor : inputsOf(state).factors) {
        if (factor.isBanded || factor.pitch <= UINT16_MAX || state.checksStrides || chip().cubeHasSmallReals) continue;
        Finding(call, "invalid-argument/matmul-stride", Outcome::WrongData).fact("pitch", factor.pitch).report();
    }
}

}  // namespace ascsim::matmul
