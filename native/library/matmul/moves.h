// The copies and loads that Matmul is made of, and the flags between them.
#pragma once

#include "library/matmul/geometry.h"

namespace ascsim::matmul {

// A flag of the library's own, which takes none of the kernel's event ids.
class Handover {
public:
    void set(Call call, Pipe from, Pipe to);

    // Does nothing unless it is set.
    void wait(Call call, bool isUnitFlag = false);

private:
    Clocks ended;
    PipePair pipes{};
    bool isSet = false;
};

using RunList = FunctionRef<void(FunctionRef<void(int64_t, int64_t)>)>;

// Copies the runs of one list to those of another, which has the same lengths.
void copyRuns(Call call, Pipe pipe, Type type, const char* toName, const Tensor& to, RunList toRuns,
              const char* fromName, const Tensor& from, RunList fromRuns, uint8_t atomic = 0);
void copyBytes(Call call, Pipe pipe, const char* toName, const Tensor& to, const char* fromName, const Tensor& from,
               int64_t bytes);

// A part of a factor: some of its lines, and a range of K.
struct Patch {
    int64_t firstLine, lines, firstStep, steps;
};

// Rows from one band to the next, for a patch in L1.
int64_t bandRowsOf(const Factor& factor, int64_t lines, int64_t steps);
int64_t patchBytes(Type type, const Factor& factor, int64_t lines, int64_t steps);

// Returns the patch as a factor in L1, whose first line and step are 0.
Factor fetchPatch(Call call, Type type, const char* name, const Tensor& to, const Factor& from, const Patch& patch);

// From L1 to L0A or L0B, in the order that Mmad takes. What lies beyond the patch is zero.
void loadPatch(Call call, Type type, const Tensor& to, const char* name, const Factor& from, const Patch& patch);

// The scales of a patch that is in L0A or L0B.
void loadScales(Call call, const MatmulState& state, int side, const Tensor& block, const Patch& patch);

// Sets the core's atomic mode while it lives, if `atomic` names one.
class AtomicScope {
public:
    AtomicScope(Call call, uint8_t atomic, Type type);
    ~AtomicScope() { core().copy = before; }

private:
    CopyRegisters before;
};

// Global memory of the library's own, for what passes between the cores. It lasts until the launch has ended.
Tensor privateMemory(Call call, uint64_t bytes);

}  // namespace ascsim::matmul
