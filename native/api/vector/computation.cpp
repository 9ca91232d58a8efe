#include "api/vector/computation.h"

#include <cmath>

#include "api/vector/lanes.h"

namespace ascsim::vector {

namespace {

// Room for a chunk of any working type.
struct alignas(32) Chunk {
    float values[chunkElements];
};

// The simple operation that a compound one starts with.
VectorOp firstStep(VectorOp op) {
    if (readsDestination(op)) return VectorOp::Mul;
    if (op == VectorOp::AddRelu || op == VectorOp::AddDeqRelu) return VectorOp::Add;
    return op == VectorOp::SubRelu ? VectorOp::Sub : op;
}

bool endsWithRelu(VectorOp op) {
    return op == VectorOp::AddRelu || op == VectorOp::SubRelu || op == VectorOp::MulAddRelu;
}

void fill(void* dst, uint64_t bits, uint32_t width, size_t count) {
    switch (width) {
        case 8:
            std::memset(dst, static_cast<uint8_t>(bits), count);
            break;
        case 16:
            std::fill_n(static_cast<uint16_t*>(dst), count, static_cast<uint16_t>(bits));
            break;
        case 32:
            std::fill_n(static_cast<uint32_t*>(dst), count, static_cast<uint32_t>(bits));
            break;
        default:
            std::fill_n(static_cast<uint64_t*>(dst), count, bits);
    }
}

// The register holds a float of which 10 bits of fraction count, a 9-bit offset at bit 37, and signedness at bit 46.
uint8_t quantise(int16_t value, uint64_t parameters) {
    const float scale = floatOfBits(static_cast<uint32_t>(parameters) & 0xFFFFE000);
    const int offset = (static_cast<int>((parameters >> 37) & 0x1FF) ^ 0x100) - 0x100;
    const bool isSigned = ((parameters >> 46) & 1) != 0;
    const float whole = std::nearbyint(value * scale + offset);
    if (std::isnan(whole)) return 0;
    return static_cast<uint8_t>(
        static_cast<int>(isSigned ? std::clamp(whole, -128.0f, 127.0f) : std::clamp(whole, 0.0f, 255.0f)));
}

}  // namespace

bool dequantises(const Operation& operation) {
    if (operation.op == VectorOp::Cast) return operation.from == Type::Int32 && operation.to == Type::Half;
    return operation.op == VectorOp::CastDeq || operation.op == VectorOp::AddDeqRelu;
}

Computation::Computation(const Operation& operation, uint64_t scalar, const VectorRegisters& registers)
    : operation(operation),
      scalar(scalar),
      registers(registers),
      rounding{operation.rounding, registers.arithmeticSaturates, registers.castSaturates},
      working(isFloating(operation.from)       ? Type::Float
              : operation.from == operation.to ? operation.from
                                               : Type::Int32),
      loop(findLoop(firstStep(operation.op), working, registers.arithmeticSaturates)) {}

bool Computation::exists() const {
    const Type to = operation.to, from = operation.from;
    if (operation.op == VectorOp::Move) return widthInBits(to) >= 8;
    if (dequantises(operation)) {
        const bool toBytes = operation.op == VectorOp::CastDeq && (to == Type::Int8 || to == Type::UInt8);
        return toBytes ? from == Type::Int16 : from == Type::Int32 && to == Type::Half;
    }
    if (!(isFloating(to) || isInteger(to)) || !(isFloating(from) || isInteger(from))) return false;
    if (operation.op == VectorOp::Cast) return true;
    if (endsWithRelu(operation.op) && findLoop(VectorOp::Relu, working) == nullptr) return false;
    return loop != nullptr && (!readsDestination(operation.op) || (isFloating(to) && isFloating(from)));
}

void Computation::operator()(uint8_t* dst, const uint8_t* a, const uint8_t* b, size_t count) const {
    const uint32_t toBits = widthInBits(operation.to), fromBits = widthInBits(operation.from);
    if (operation.op == VectorOp::Move) {
        if (a == nullptr) return fill(dst, scalar, toBits, count);
        std::memmove(dst, a, count * toBits / 8);
        return;
    }
    for (size_t done = 0; done < count; done += chunkElements) {
        const size_t now = std::min(count - done, chunkElements), skipped = done * fromBits / 8;
        uint8_t* to = dst + done * toBits / 8;
        if (hasTwoSources(operation.op) || loop != nullptr) {
            arithmetic(to, a + skipped, b == nullptr ? nullptr : b + skipped, now);
        } else if (dequantises(operation)) {
            dequantise(to, a + skipped, now);
        } else {
            convert(operation.to, to, operation.from, a + skipped, now, rounding);
        }
    }
}

void Computation::arithmetic(uint8_t* dst, const uint8_t* a, const uint8_t* b, size_t count) const {
    const VectorOp op = operation.op;
    const auto widened = [&](Chunk& room, Type type, const void* values, size_t length) -> const void* {
        if (type == working) return values;
        convert(working, &room, type, values, length, rounding);
        return &room;
    };
    Chunk first, second, old, spare;
    const void* x = widened(first, operation.from, a, count);
    const void* y = &second;
    if (b != nullptr) {
        y = widened(second, operation.from, b, count);
    } else if (hasTwoSources(op)) {
        fill(&second, loadAs<uint32_t>(static_cast<const uint8_t*>(widened(spare, operation.from, &scalar, 1))),
             widthInBits(working), count);
    }

    void* result = operation.to == working ? static_cast<void*>(dst) : &first;
    if (readsDestination(op)) {
        // The product is rounded to the destination's type before the sum.
        const void* before = widened(old, operation.to, dst, count);
        loop(&spare, x, op == VectorOp::MulAddDst ? y : before, count);
        roundAs(operation.to, spare.values, count, rounding);
        findLoop(VectorOp::Add, working)(result, &spare, op == VectorOp::MulAddDst ? before : y, count);
    } else {
        loop(result, x, y, count);
    }
    if (endsWithRelu(op)) findLoop(VectorOp::Relu, working)(result, result, nullptr, count);

    if (op == VectorOp::AddDeqRelu) return dequantise(dst, static_cast<const uint8_t*>(result), count);
    if (result == dst) return;
    if (working == Type::Float && isInteger(operation.to)) roundAs(operation.from, first.values, count, rounding);
    convert(operation.to, dst, working, result, count, rounding);
}

void Computation::dequantise(uint8_t* dst, const uint8_t* src, size_t count) const {
    if (operation.from == Type::Int16) {
        for (size_t i = 0; i < count; ++i) {
            dst[i] = quantise(loadAs<int16_t>(src + 2 * i),
                              operation.perLaneScale ? registers.deqTable[i % 16] : registers.deqScale);
        }
        return;
    }
    Chunk scaled;
    toFloats(scaled.values, Type::Int32, src, count);
    const float scale = widenHalf(static_cast<uint16_t>(registers.deqScale));
    for (size_t i = 0; i < count; ++i) scaled.values[i] *= scale;
    if (operation.op == VectorOp::AddDeqRelu) findLoop(VectorOp::Relu, Type::Float)(&scaled, &scaled, nullptr, count);
    fromFloats(Type::Half, dst, scaled.values, count, {RoundMode::CAST_RINT, rounding.saturatesFloats});
}

}  // namespace ascsim::vector
