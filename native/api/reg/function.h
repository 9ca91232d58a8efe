// One core's register functions. A load has no mask, so a correct tail reads past its data. Each byte of a register is
// therefore followed: one that holds no value is doubted, and a load counts only as far as its lanes are used.
#pragma once

#include <deque>
#include <optional>

#include "api/reg/hazards.h"
#include "api/reg/schedule.h"
#include "api/reg/teller.h"
#include "ascsim/reg/abi.h"
#include "machine/core/core.h"
#include "machine/memory/definedness.h"

namespace ascsim::reg {

// What is being stored.
struct Stored {
    const uint8_t *bytes, *doubted;
    uint32_t origin;
    uint64_t loads;
    const void* identity;                             // Of its register.
    const uint8_t *home = nullptr, *index = nullptr;  // For a Teller.
    uint32_t indexBytes = 0;
};

class Function final : public VectorTask {
public:
    void begin(Call call);
    void end();
    void barrier(Accessor earlier, Accessor later) { hazards.barrier(earlier, later), schedule.drain(); }

    // Before a call reads them. Null is allowed.
    void prepare(Call call, const Register* registers, unsigned count = 1) {
        for (unsigned i = 0; registers != nullptr && i < count; ++i) {
            if (registers[i].origin == Register::blank) fillBlank(call, const_cast<Register&>(registers[i]));
            if (isTimed) schedule.reads(registers[i]);
        }
    }
    // For doubted bytes that a call mixes with others.
    uint32_t mixedOrigin(Call call, uint32_t origin);

    // Of an access at the address, which it turns into a real one. Stops the kernel if it is not aligned.
    Stream& streamOf(Call call, const volatile void* given, uint8_t*& address, uint32_t alignment, bool stores);
    // Copies bytes out of UB. Returns their origin, and fills `doubted` unless they are sound.
    uint32_t fetch(Stream& stream, const uint8_t* address, uint32_t count, uint8_t* bytes, uint8_t* doubted);
    // For an address that is surely used. Stops the kernel if it lies outside UB.
    void requireInUb(const Stream& stream, const uint8_t* address, uint32_t count, bool stores);
    void store(Stream& stream, uint8_t* address, const Stored& stored, uint32_t offset, uint32_t count);

    void storeWithCarry(Call call, const Carry* carry, const uint8_t* address, uint64_t count);
    void finishStores(const Carry* carry);

    Hazards hazards;
    std::optional<Teller> teller;
    Demand demand;
    Schedule schedule;
    bool isTimed = false;

    // The register AR, and what Squeeze has kept for the next store.
    std::optional<uint64_t> offset;
    std::optional<std::pair<Call, uint32_t>> squeezed;

private:
    struct Unfinished {
        const Carry* carry;
        const uint8_t* end;
        Call call;
    };

    bool access(const TaskAccess& access) override;
    void fillBlank(Call call, Register& blank);
    uint32_t idOf(const Origin& origin);
    Stream& findStream(Call call, const uint8_t* address, bool stores);
    uint32_t findDoubts(Stream& stream, const uint8_t* address, uint32_t count, uint8_t* doubted);

    Core& owner = core();
    Region& ub = owner.memory(Memory::UB);
    uint32_t depth = 0;
    Call begun{};
    uint64_t operationsBefore = 0;
    std::vector<Origin> origins{2};
    std::deque<Stream> streams;
    size_t streamsInUse = 0;
    Stream* buckets[64] = {};
    std::vector<Unfinished> unfinished;
};

inline Function& functionOf(Call call) {
    Function& function = core(call).parts.get<Function>();
    if (function.teller) function.teller->call = call;
    if (function.isTimed) function.schedule.endCall(function.demand);
    return function;
}

}  // namespace ascsim::reg
