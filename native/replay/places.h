// Addresses that are the same in every run of a launch, though its cores' memories lie elsewhere each time.
#pragma once

#include <map>
#include <memory>

#include "machine/worker.h"

namespace ascsim::replay {

using namespace machine;

class Places {
public:
    void add(Core& core) { cores[core.index] = &core; }
    void remove(const Core& core) { cores.erase(core.index), homes.erase(core.index); }
    // Room for the value of one of the 950's registers.
    uint8_t* keep(Core& core, Call call, uint32_t bytes);

    // The library's private allocations are numbered as they are first used, so every instruction must be shown here.
    void see(Core& core, const Instruction& instruction) {
        for (const Operand& operand : instruction) {
            if (operand.memory == Memory::GM && core.worker->hasPrivateMemory()) of(core, operand.start);
        }
    }

    // For any address that the core uses: in global memory, in its block's own memories, or of one of its registers.
    int64_t of(Core& core, const void* address);
    // The way back. Null unless all the bytes lie in a memory.
    uint8_t* addressOf(int64_t place, uint64_t bytes) const;

private:
    struct Homes {
        std::unique_ptr<uint8_t[]> start;
        uint64_t used = 0;
    };

    std::map<uint32_t, Homes> homes;
    std::map<uint32_t, Core*> cores;
    std::map<uint32_t, std::vector<const Allocation*>> privateByBlock;
};

}  // namespace ascsim::replay
