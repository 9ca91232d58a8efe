// What an element-wise instruction computes, on arrays with no gaps.
#pragma once

#include "api/vector/convert.h"
#include "api/vector/loops.h"
#include "machine/core/vector_registers.h"

namespace ascsim::vector {

// Whether the operation uses the scale that SetDeqScale sets.
bool dequantises(const Operation& operation);

class Computation {
public:
    Computation(const Operation& operation, uint64_t scalar, const machine::VectorRegisters& registers);

    // False if we have no arithmetic for these types.
    bool exists() const;

    // A null source is the scalar. A source is either the destination itself or apart from it.
    void operator()(uint8_t* dst, const uint8_t* a, const uint8_t* b, size_t count) const;

private:
    void arithmetic(uint8_t* dst, const uint8_t* a, const uint8_t* b, size_t count) const;
    void onComplex(uint8_t* dst, const uint8_t* a, const uint8_t* b, size_t count) const;
    void dequantise(uint8_t* dst, const uint8_t* src, size_t count) const;

    Operation operation;
    uint64_t scalar;
    const machine::VectorRegisters& registers;
    Rounding rounding;
    Type working;  // The type that the loops work in.
    Loop loop;
    bool flushes, fuses;
};

}  // namespace ascsim::vector
