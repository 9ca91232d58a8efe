#include "api/vector/computation.h"

#include <cmath>
#include <complex>

#include "api/vector/lanes.h"
#include "machine/core/core.h"

namespace ascsim::vector {

namespace {

// Room for a chunk of any working type.
struct alignas(32) Chunk {
    float values[2 * chunkElements];
};

// Leaves 0 for what would be subnormal in the type.
void flush(Type type, float* to, const void* from, size_t count) {
    const float least = type == Type::Half ? 0x1p-14f : 0x1p-126f;
    for (size_t i = 0; i < count; ++i) {
        const float value = static_cast<const float*>(from)[i];
        to[i] = std::fabs(value) < least ? std::copysign(0.0f, value) : value;
    }
}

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
      loop(findLoop(firstStep(operation.op), working, registers.arithmeticSaturates)),
      flushes(working == Type::Float && core().chip->flushesSubnormals && !operation.keepsSubnormals &&
              (isIterative(operation.op) || operation.op == VectorOp::Reciprocal || operation.op == VectorOp::Rsqrt)),
      fuses(readsDestination(operation.op) && working == Type::Float && core().chip->hasRegisters) {}

bool Computation::exists() const {
    const Type to = operation.to, from = operation.from;
    if (operation.op == VectorOp::Move) return widthInBits(to) >= 8;
    if (dequantises(operation)) {
        const bool toBytes = operation.op == VectorOp::CastDeq && (to == Type::Int8 || to == Type::UInt8);
        return toBytes ? from == Type::Int16 : from == Type::Int32 && to == Type::Half;
    }
    if (isComplex(to) && from == to) return operation.op >= VectorOp::Add && operation.op <= VectorOp::Div;
    if (operation.op == VectorOp::Cast) return isConvertible(to) && isConvertible(from);
    if (!(isFloating(to) || isInteger(to)) || !(isFloating(from) || isInteger(from))) return false;
    if (endsWithRelu(operation.op) && findLoop(VectorOp::Relu, working) == nullptr) return false;
    return loop != nullptr && (!readsDestination(operation.op) || to == from || (isFloating(to) && isFloating(from)));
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
        if (a == nullptr) {
            Chunk scalars;
            fill(&scalars, scalar, fromBits, now);
            (*this)(to, reinterpret_cast<const uint8_t*>(&scalars), b + skipped, now);
        } else if (isComplex(operation.to)) {
            onComplex(to, a + skipped, b == nullptr ? nullptr : b + skipped, now);
        } else if (hasTwoSources(operation.op) || loop != nullptr) {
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
        uint64_t bits = scalar;
        if (operation.from != working) convert(working, &bits, operation.from, &scalar, 1, rounding);
        fill(&second, bits, widthInBits(working), count);
    }
    if (flushes) {
        flush(operation.from, first.values, x, count), x = &first;
        if (hasTwoSources(op)) flush(operation.from, second.values, y, count), y = &second;
    }

    void* result = operation.to == working ? static_cast<void*>(dst) : &first;
    if (fuses) {
        const void* before = widened(old, operation.to, dst, count);
        const auto *factor = static_cast<const float*>(op == VectorOp::MulAddDst ? y : before),
                   *term = static_cast<const float*>(op == VectorOp::MulAddDst ? before : y);
        for (size_t i = 0; i < count; ++i)
            static_cast<float*>(result)[i] = double{static_cast<const float*>(x)[i]} * factor[i] + term[i];
    } else if (readsDestination(op)) {
        // The product is rounded to the destination's type before the sum.
        const void* before = widened(old, operation.to, dst, count);
        loop(&spare, x, op == VectorOp::MulAddDst ? y : before, count);
        if (working == Type::Float) roundAs(operation.to, spare.values, count, rounding);
        findLoop(VectorOp::Add, working)(result, &spare, op == VectorOp::MulAddDst ? before : y, count);
    } else {
        loop(result, x, y, count);
    }
    if (flushes) flush(operation.to, static_cast<float*>(result), result, count);
    if (endsWithRelu(op)) findLoop(VectorOp::Relu, working)(result, result, nullptr, count);

    if (op == VectorOp::AddDeqRelu) return dequantise(dst, static_cast<const uint8_t*>(result), count);
    if (result == dst) return;
    if (working == Type::Float && isInteger(operation.to)) roundAs(operation.from, first.values, count, rounding);
    convert(operation.to, dst, working, result, count, rounding);
}

void Computation::onComplex(uint8_t* dst, const uint8_t* a, const uint8_t* b, size_t count) const {
    const Type part = operation.to == Type::Complex32 ? Type::Half : Type::Float;
    const uint32_t width = widthInBits(operation.to) / 8;
    for (size_t i = 0; i < count; ++i) {
        float left[2], right[2];
        toFloats(left, part, a + i * width, 2);
        toFloats(right, part, b != nullptr ? static_cast<const void*>(b + i * width) : &scalar, 2);
        const std::complex<double> x(left[0], left[1]), y(right[0], right[1]);
        const VectorOp op = operation.op;
        const std::complex<float> result(op == VectorOp::Add   ? x + y
                                         : op == VectorOp::Sub ? x - y
                                         : op == VectorOp::Mul ? x * y
                                                               : x / y);
        const float parts[] = {result.real(), result.imag()};
        fromFloats(part, dst + i * width, parts, 2, rounding);
    }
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
