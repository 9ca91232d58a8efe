#include "api/vector/arguments.h"

#include <string>

#include "api/vector/computation.h"
#include "api/vector/lanes.h"
#include "machine/constraint.h"
#include "machine/core/core.h"
#include "machine/finding.h"

namespace ascsim::vector {

namespace {

constexpr const char* modeNames[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                     "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};

// Sets of rounding modes, one bit for each.
constexpr uint32_t none = 0x01, directed = 0x3E, odd = 0x40;

struct Conversion {
    Type from, to;
    uint32_t modes;
};

// What A2 and A3 can do. The table of types refuses the other pairs; int32_t to half ignores its mode.
constexpr Conversion conversions[] = {
    {Type::Half, Type::Float, none},
    {Type::Float, Type::Half, none | directed | odd},
    {Type::BFloat16, Type::Float, none},
    {Type::Float, Type::BFloat16, directed},
    {Type::Float, Type::Float, directed},
    {Type::Float, Type::Int16, directed},
    {Type::Float, Type::Int32, directed},
    {Type::Float, Type::Int64, directed},
    {Type::BFloat16, Type::Int32, directed},
    {Type::Half, Type::Int4, none | directed},
    {Type::Half, Type::Int8, none | directed},
    {Type::Half, Type::UInt8, none | directed},
    {Type::Half, Type::Int16, directed},
    {Type::Half, Type::Int32, directed},
    {Type::Int4, Type::Half, none},
    {Type::Int8, Type::Half, none},
    {Type::UInt8, Type::Half, none},
    {Type::Int16, Type::Half, none | directed},
    {Type::Int16, Type::Float, none},
    {Type::Int32, Type::Int16, none},
    {Type::Int32, Type::Int64, none},
    {Type::Int32, Type::Float, none | directed},
    {Type::Int64, Type::Int32, none},
    {Type::Int64, Type::Float, directed},
};

void checkRounding(Call call, const Operation& cast) {
    const uint32_t mode = static_cast<uint32_t>(cast.rounding);
    if (!requireRange(call, "roundMode", mode, 0, std::size(modeNames) - 1) || !chip().castModesAreKnown) return;
    for (const Conversion& known : conversions) {
        if (known.from != cast.from || known.to != cast.to) continue;
        if (has(known.modes, mode)) return;
        std::string allowed;
        for (uint32_t other = 0; other < std::size(modeNames); ++other) {
            if (has(known.modes, other)) allowed += (allowed.empty() ? "" : ", ") + std::string(modeNames[other]);
        }
        Finding(call, "invalid-argument/round-mode", Outcome::WrongData)
            .fact("source", cast.from)
            .fact("target", cast.to)
            .fact("mode", modeNames[mode])
            .fact("allowed", allowed)
            .report();
    }
}

void checkScale(Call call, const Operation& operation) {
    using DeqForm = VectorRegisters::DeqForm;
    const VectorRegisters& registers = core().vector;
    if (registers.deqForm == DeqForm::None) {
        return Finding(call, "uninitialized-read/deq-scale", Outcome::WrongData)
            .fact("source", operation.from)
            .fact("target", operation.to)
            .report();
    }
    checkConstraints(call, constraints::Dequantise{.givesBytes = widthInBits(operation.to) == 8,
                                                   .givesSigned = operation.to == Type::Int8,
                                                   .isVecDeq = operation.perLaneScale,
                                                   .hasHalfScale = registers.deqForm == DeqForm::Half,
                                                   .hasFloatScale = registers.deqForm == DeqForm::Float,
                                                   .hasTable = registers.deqForm == DeqForm::Table,
                                                   .hasSignMode = (registers.deqScale >> 46 & 1) != 0});
}

void checkShift(Call call, Type type, uint64_t scalar) {
    const int64_t shift = type == Type::Int16   ? static_cast<int16_t>(scalar)
                          : type == Type::Int32 ? static_cast<int32_t>(scalar)
                                                : static_cast<int64_t>(scalar);
    requireRange(call, "scalarValue", shift, 0, widthInBits(type));
}

}  // namespace

void checkArguments(Call call, const Operation& operation, uint64_t scalar) {
    if (dequantises(operation)) {
        checkScale(call, operation);
    } else if (operation.op == VectorOp::Cast) {
        checkRounding(call, operation);
    } else if (operation.op >= VectorOp::ShiftLeft && operation.op <= VectorOp::ShiftRightRounded) {
        checkShift(call, operation.to, scalar);
    }
}

}  // namespace ascsim::vector
