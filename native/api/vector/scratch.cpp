#include "api/vector/scratch.h"

#include "api/sync/pipes.h"
#include "api/vector/lanes.h"
#include "machine/core/core.h"
#include "machine/finding.h"

namespace ascsim::vector {

void useLibraryScratch(Call call, uint64_t bytes) {
    constexpr uint64_t begin = 184 * 1024, capacity = 8 * 1024;
    if (!chip().libraryUsesTopOfUb) return;
    const Region& ub = core(call).memory(Memory::UB);
    const uint64_t end = begin + std::min(bytes, capacity);
    if (ub.written.none(begin, end)) return;

    // Only a suspicion: the data may be dead. If it is not, its next use reads bytes with no value.
    Finding(call, "operand-overlap/library-scratch", Outcome::WrongData).warning().fact("bytes", end - begin).report();
    Tensor scratch = rawTensor(ub.start + begin, Memory::UB);
    scratch.raw = false;
    Instruction instruction(call, Op::Spoil, Pipe::V, Type::None);
    uint8_t* start = instruction.write("scratch", scratch, end - begin).holds(Content::Junk).start;
    instruction.issue([&] { std::memset(start, 0xFF, end - begin); });
    pipeBarrier(call, Pipe::V);
}

}  // namespace ascsim::vector
