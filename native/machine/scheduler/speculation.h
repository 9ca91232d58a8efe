// Blocks on many host threads, with the answer of one. Each worker takes whole blocks, and runs them as if they were
// alone. If in the end no block has touched what another wrote, that is what one thread would have done, and it is
// committed in that thread's order. Otherwise, or at an error or a signal between blocks, memory is put back and one
// thread runs the launch. So every conflict is judged by the serial engine.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "machine/worker.h"

namespace ascsim::machine {

// True if the launch has ended, and `workers` are those that ran it. Otherwise nothing has changed.
bool runOnManyThreads(Launch& launch, std::vector<std::unique_ptr<Worker>>& workers);

class Speculation {
public:
    Speculation(Launch& attempted, std::vector<std::unique_ptr<Worker>>& team);

    // False if it has been undone.
    bool run();

    // These are for any of its workers. The first returns whether to go on.
    bool endBlock(const ResidentBlock& block);
    void callOff();
    // The launch has run out of time, and is not to be run again. False if another worker has said so first.
    bool endEarly();
    bool isCalledOff() const { return isOff; }

    Call abandonedAt{};

private:
    void callHelpers();
    bool blocksConflict() const;
    void reportFindings();

    Launch& launch;
    std::vector<std::unique_ptr<Worker>>& workers;
    std::vector<uint32_t> turnsOfBlock;
    const FunctionRef<void(unsigned)>* helpersJob = nullptr;
    bool hasHelpers = false;
    std::atomic<bool> isOff = false, endsEarly = false;
};

}  // namespace ascsim::machine
