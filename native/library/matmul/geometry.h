// Where a Matmul's blocks and matrices lie. Nothing here touches memory.
#pragma once

#include "api/cube/fractals.h"
#include "ascsim/matmul/abi.h"

namespace ascsim::matmul {

using namespace cube;

constexpr int64_t up(int64_t value, int64_t unit) { return divideUp(value, unit) * unit; }
constexpr int64_t bytesOf(Type type, int64_t elements) { return divideUp(elements * widthInBits(type), 8); }
constexpr Type sumTypeOf(Type factor) { return factor <= Type::UInt8 ? Type::Int32 : Type::Float; }

inline Tensor advanced(Tensor tensor, int64_t bytes) {
    advance(tensor, bytes);
    return tensor;
}

// What one Iterate computes: a part of C, from a range of K.
struct Block {
    int64_t row, column, rows, columns;
    int64_t firstStep, steps;
};

int64_t blockCount(const MatmulState& state);
Block blockAt(const MatmulState& state, int64_t index);

// False if the object's policy leaves it out.
bool isWanted(const MatmulState& state, const Block& block);

// A factor as it is stored. Its lines are the rows of A, or the columns of B.
struct Factor {
    Tensor tensor;
    bool isBanded;  // NZ, not ND.
    bool hasLinesAsRows;
    int64_t pitch;  // Elements from one row to the next. If it is banded, rows from one band to the next.
};

struct Inputs {
    Factor factors[2];
    Tensor bias;
    uint64_t identity;  // Equal for equal data.
};

// A matrix of results.
struct Target {
    Tensor tensor;
    int64_t rows, pitch;  // `rows` separates the bands of NZ, and `pitch` the rows of ND.
    uint8_t atomic;
};

Inputs inputsOf(const MatmulState& state);

// C with these rows and columns to itself.
Target denseTarget(const MatmulState& state, const Tensor& tensor, int64_t rows, int64_t columns, uint8_t atomic = 0);
Target wholeTarget(const MatmulState& state, const Tensor& tensor, uint8_t atomic);
int64_t bandColumnsOf(const MatmulState& state);

// Calls visit(offset, bytes) for the runs of a block of the target, in order.
void forEachRun(const MatmulState& state, const Target& target, const Block& block,
                FunctionRef<void(int64_t, int64_t)> visit);

// The matrices of a batch, by the layouts of the tiling.
Inputs batchInputs(const MatmulState& state, const MatmulBatch& batch, int64_t index, int64_t outputIndex);
Target batchTarget(const MatmulState& state, const Target& first, int64_t index);

// How many products are summed into each result, where C has no G axis.
int64_t batchReduction(const MatmulState& state);

}  // namespace ascsim::matmul
