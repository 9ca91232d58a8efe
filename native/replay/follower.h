// What every run in a copy shares. It turns instructions and reads of registers into steps, in the order in which they
// take effect.
#pragma once

#include "machine/rerun.h"
#include "replay/places.h"

namespace ascsim::replay {

// A load, a store, or a read of a register.
struct ScalarStep {
    Core* core;
    Call call;
    uint32_t site;
    Op operation;
    uint8_t* address;
    uint64_t bytes;

    bool loads() const { return operation == Op::ScalarLoad; }
    uint64_t firstWord() const;
};

class Follower : public Observer, public Rerun {
public:
    bool isDry() const override { return false; }
    bool follows(const Core&) const override { return false; }

    Places places;
    bool hasEnded = false;  // The launch has run to its end.
    bool wasStopped = false;

protected:
    // Before a load, which gets what is then in `value`. After a store.
    virtual void scalarStep(const ScalarStep& step, uint8_t* value) = 0;
    virtual void begins(Core&, const Instruction&) {}
    virtual void ends(Core&, const Instruction&) {}

    // Once all that was asked for is known.
    [[noreturn]] void stop();

private:
    void coreBegins(Core& core) final { places.add(core); }
    void coreEnds(Core& core) final;
    void launchEnds(Launch&, Worker&, bool isWhole) final;
    void before(Core& core, const Instruction& instruction) final;
    void after(Core& core, const Instruction& instruction) final;
    void sync(Core&, const SyncEvent&) final { settle(); }
    void skip(Core& core, const Instruction& instruction) final;
    uint64_t readRegister(Core& core, Call call, const uint64_t& held) final;
    void tell(Core& core, const Instruction& instruction, FunctionRef<void()> body) final;
    uint8_t* keep(Core& core, Call call, uint32_t bytes) final { return places.keep(core, call, bytes); }

    void putBack();
    void settle();

    // The kernel's own code makes an access through a pointer, after its instruction. An optimiser may even put loads
    // between the two.
    ScalarStep pendingStore{};
    uint8_t* changedAt = nullptr;
    std::vector<uint8_t> original, loaded;
};

}  // namespace ascsim::replay
