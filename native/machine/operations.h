// What an instruction does. Its kind and its pace follow from that, and are what the checks and the timing go by.
#pragma once

#include <cstdint>

namespace ascsim::machine {

enum class Kind : uint8_t { Copy, Vector, Reduce, Gather, Sort, LoadMatrix, Multiply, Fixpipe, ScalarAccess };

// What sets an instruction's speed, where its kind does not.
enum class Pace : uint8_t {
    Plain,
    Moving,        // As plain, but it is no arithmetic.
    Iterative,     // Exp, Ln, Sqrt and Div.
    Accumulating,  // A multiply-add that reads its destination.
    Shuffling,     // GatherMask and transposes.
    ByBlock,       // Reductions to a value for each block,
    ByRepeat,      // for each repeat,
    Whole,         // and for all.
    IndexedBlocks,
    Windowed,   // LoadData's 3D form.
    Banding,    // From ND to NZ.
    Scattered,  // A copy with several dimensions that moves one element at a time.
    Free,       // Its time is in that of another instruction.
};

// The name, the kind and the pace. An instruction's `variant` is a VectorOp for Elementwise, a ReduceType for the
// reductions, and a Function for the high-level calls.
#define ASCSIM_OPERATIONS(ROW)               \
    ROW(Copy, Copy, Plain)                   \
    ROW(CopyToNz, Copy, Banding)             \
    ROW(Arrival, Copy, Free)                 \
    ROW(Fill, Copy, Plain)                   \
    ROW(Elementwise, Vector, Plain)          \
    ROW(MoveRows, Vector, Moving)            \
    ROW(SpreadToBlocks, Vector, Moving)      \
    ROW(Indices, Vector, Plain)              \
    ROW(Compare, Vector, Plain)              \
    ROW(Select, Vector, Plain)               \
    ROW(MoveMask, Vector, Plain)             \
    ROW(MoveProposals, Vector, Plain)        \
    ROW(Spoil, Vector, Plain)                \
    ROW(ReducePairs, Reduce, Plain)          \
    ROW(ReduceBlocks, Reduce, ByBlock)       \
    ROW(ReduceRepeats, Reduce, ByRepeat)     \
    ROW(ReduceAll, Reduce, Whole)            \
    ROW(Gather, Gather, Plain)               \
    ROW(GatherBlocks, Gather, IndexedBlocks) \
    ROW(GatherByMask, Gather, Shuffling)     \
    ROW(Transpose, Gather, Shuffling)        \
    ROW(Interpolate, Gather, Plain)          \
    ROW(Sort, Sort, Plain)                   \
    ROW(Merge, Sort, Plain)                  \
    ROW(LoadMatrix, LoadMatrix, Plain)       \
    ROW(LoadWindows, LoadMatrix, Windowed)   \
    ROW(LoadTable, LoadMatrix, Plain)        \
    ROW(FillMatrix, LoadMatrix, Plain)       \
    ROW(Multiply, Multiply, Plain)           \
    ROW(Fixpipe, Fixpipe, Plain)             \
    ROW(ScalarLoad, ScalarAccess, Plain)     \
    ROW(ScalarStore, ScalarAccess, Plain)    \
    ROW(RegisterFunction, Vector, Plain)     \
    ROW(RegisterAccess, Vector, Free)        \
    ROW(RegisterLanes, Vector, Plain)        \
    ROW(ThreadFunction, Vector, Plain)       \
    ROW(ThreadAccess, Vector, Free)          \
    ROW(HighLevelVector, Vector, Plain)      \
    ROW(HighLevelReduce, Reduce, Plain)      \
    ROW(HighLevelGather, Gather, Plain)      \
    ROW(HighLevelSort, Sort, Plain)

#define ASCSIM_NAME(name, kind, pace) name,
#define ASCSIM_TRAITS(name, kind, pace) {Kind::kind, Pace::pace},

enum class Op : uint8_t { ASCSIM_OPERATIONS(ASCSIM_NAME) };

constexpr struct {
    Kind kind;
    Pace pace;
} operationTraits[] = {ASCSIM_OPERATIONS(ASCSIM_TRAITS)};

#undef ASCSIM_NAME
#undef ASCSIM_TRAITS

}  // namespace ascsim::machine
