// One high-level call, lowered to one instruction on the vector pipe and the barrier that ends it:
//
//     Routine routine(request, Op::HighLevelReduce);
//     const Matrix to = routine.write("dst", dst, column(rows)), from = routine.read("src", src, grid);
//     routine.useSpace(rows, columns);
//     routine.run(passes, [&] { to.store(sums(from.load())); }, [&](const Links& links) { links.rows(to, from); });
#pragma once

#include <cstring>

#include "ascsim/library/abi.h"
#include "library/matrix.h"
#include "machine/constraint.h"

namespace ascsim::library {

// What the documentation says of results that share bytes with sources.
enum class Sharing : uint8_t {
    Any,
    InPlace,      // A result may start where a source does.
    Discouraged,  // That is not supported, though it often works.
    None,
};

// False on a cube core, which skips the vector API. Stops for a type that no chip computes on.
bool runsHere(const Request& request);

// These report an argument that breaks its rule, and say whether it keeps it.
bool requireMultiple(Call call, const char* parameter, uint64_t value, uint64_t unit);
bool requireThat(bool holds, Call call, const char* parameter, const char* requirement, bool isOnlySuspected = false);
void checkBasicBlock(const Request& request, uint64_t rows, uint64_t columns);
void refuseType(Call call, Type type, const char* supported);

// Reports a source with a value for which the device's result is not valid.
void checkDomain(const Request& request, const Matrix& source, const Values& values);

class Routine {
public:
    Routine(const Request& request, Op operation, Sharing sharing = Sharing::Discouraged, Type sourceType = Type::None);

    // A null tensor gives an absent Matrix. The type is the request's unless stated.
    Matrix read(const char* name, const Tensor* tensor, const Grid& grid, Type type = Type::None) {
        return use(name, tensor, Access::Read, grid, type);
    }
    Matrix write(const char* name, const Tensor* tensor, const Grid& grid, Type type = Type::None) {
        return use(name, tensor, Access::Write, grid, type);
    }
    Matrix use(const char* name, const Tensor* tensor, Access access, const Grid& grid, Type type);

    // For an argument that is a number, which the kernel may have computed from its data.
    void takes(double scalar) { instruction.scalar = instruction.scalar * 31 + toBits(scalar); }

    // Overwrites the temporary space that the function uses for a source of this shape.
    void useSpace(uint64_t rows, uint64_t columns, uint8_t form = 0);
    // Leaves a source with no value, if the caller gave it up with isReuseSource.
    void mayReuse(const Matrix& source);
    // For the functions that keep data at the end of UB.
    void useReservedSpace() { usesReserved = true; }

    // `passes` is about how many instructions a vector implementation would issue over the largest operand.
    void run(uint32_t passes, FunctionRef<void()> body, FunctionRef<void(const Links&)> links);
    // For results that depend only on the elements in their places.
    void run(uint32_t passes, FunctionRef<void()> body);

    // For a call that only moves elements: forEachMove(move) calls move(to, from, count) with their indices. What no
    // move fills is `filler`.
    using Move = FunctionRef<void(uint64_t, uint64_t, uint64_t)>;
    void rearrange(const Matrix& dst, const Matrix& src, uint32_t passes, FunctionRef<void(Move)> forEachMove,
                   uint64_t filler = 0);

private:
    void prepare(uint32_t passes);
    void checkSharing() const;
    void spoil() const;
    void finish() const;

    const Request& request;
    Instruction instruction;
    Sharing sharing;
    Tensor stack{};
    uint64_t repeats = 0;
    bool usesReserved = false;
};

}  // namespace ascsim::library
