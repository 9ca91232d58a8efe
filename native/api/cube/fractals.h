// What the cube's instructions share. A fractal is 16 rows of 32 bytes.
#pragma once

#include "ascsim/cube/abi.h"
#include "machine/core/core.h"
#include "machine/finding.h"
#include "os/bitmap.h"

namespace ascsim::cube {

using namespace machine;

constexpr int64_t fractalRows = 16;
constexpr int64_t rowBytes = blockBytes;
constexpr int64_t fractalBytes = fractalRows * rowBytes;
// A row of a fractal of L0C is 16 sums of 4 bytes.
constexpr int64_t sumRowBytes = 64;
constexpr int64_t sumFractalBytes = fractalRows * sumRowBytes;

// C0: the elements in a row of a fractal.
constexpr int64_t rowElements(Type type) { return rowBytes * 8 / widthInBits(type); }

// The bytes that a burst to the bias buffer or the fixpipe buffer counts in.
inline int64_t tableUnit(Memory table) { return (table == Memory::Bias ? 64 : 128) >> chip().cubeHasSmallReals; }

// A scale serves 32 steps, and scales are stored in pairs.
constexpr int64_t stepsPerScale = 32, stepsPerScalePair = 2 * stepsPerScale, scaleFractalBytes = 2 * fractalRows;

// The scales of the factor that starts at this place in L0A or L0B. Stops the kernel unless `bytes` of them fit.
uint8_t* scalesOf(Call call, const Tensor& factor, int64_t bytes);

// Reports a value that is no multiple of the unit. `when` says in which case it must be.
void requireMultiple(Call call, const char* name, int64_t value, int64_t unit, const char* when);

// Whether this core has a cube. Stops as unsupported on the chips whose cube ascsim does not run.
bool hasCube(Call call);

// Stops the kernel unless the tensor is in one of the memories. A tensor with no memory is left to the instruction.
void requireIn(Call call, const char* operand, const Tensor& tensor, std::initializer_list<Memory> memories);

// The same for an operand that can be in one memory alone. The instruction has only an offset for it, and that of a
// tensor that was never given memory is 0.
Tensor placedIn(Call call, const char* operand, const Tensor& tensor, Memory memory);

// Stops the kernel, and says what the call takes.
[[noreturn]] void refuseTypes(Call call, Type type, Type sourceType, const char* allowed);

// Transposes a square of C0 by C0 elements, whose rows follow one another on both sides.
void transposeSquare(uint8_t* to, const uint8_t* from, uint32_t elementBits);

// Calls visit(address, bytes) for the parts of a run that hold no value. For an instruction's links.
template <typename Visit>
void forEachUnwritten(const Operand& operand, const uint8_t* start, uint64_t bytes, Visit&& visit) {
    const Region& region = *operand.region;
    region.clip(start, bytes, [&](uint64_t begin, uint64_t end) {
        if (region.written.all(begin, end)) return;
        forEachBitRange(region.written.words(), begin, end, false,
                        [&](uint64_t first, uint64_t last) { visit(region.start + first, last - first); });
    });
}

// Says what a transposed square depends on. rowOf(i) is where the source's row i comes from, or null, and placeOf(j) is
// where the result's row j goes, or null from the first that is dropped.
void linkSquare(Link link, const Operand& source, uint32_t elementBits, FunctionRef<const uint8_t*(int64_t)> rowOf,
                FunctionRef<const uint8_t*(int64_t)> placeOf);

// The unit flags of `count` fractals of L0C. Mmad waits until they are empty, and Fixpipe until they are full.
void passUnitFlags(Call call, Pipe pipe, uint8_t unitFlag, const Tensor& sums, int64_t offset, int64_t count);

}  // namespace ascsim::cube
