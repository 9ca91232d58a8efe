// Matmul on one cube core. All its objects share the top of L1, both halves of L0A and L0B, and the top of L0C.
#pragma once

#include <map>

#include "library/matmul/moves.h"

namespace ascsim::matmul {

class Engine {
public:
    // That of the running core.
    static Engine& current();

    // Leaves the block's sums in L0C: in `sums`, or else in the engine's own part, for `owner`.
    void multiply(Call call, const MatmulState& state, const void* owner, const Inputs& inputs, const Block& block,
                  bool accumulates, const Tensor* sums = nullptr);

    // Stores the owner's last block at the place in the target that `place` gives.
    void store(Call call, const MatmulState& state, const void* owner, const Target& target, const Block& block,
               const Block& place);

    // The owner needs its sums no more.
    void release(const void* owner) {
        if (holder == owner) holder = nullptr;
    }

    // Whether an owner has yet to store the sums that L0C holds.
    bool awaitsStore() const { return holder != nullptr && !isStored; }

private:
    struct Slot {
        Tensor tensor;
        Handover filled, emptied;
    };

    struct Panel : Slot {
        uint64_t identity = 0;
        Patch patch{};
        Factor factor{};
    };

    struct Side {
        std::vector<Panel> panels;
        size_t nextPanel = 0;
        int64_t panelSteps = 0;
        const Panel* current = nullptr;
        Slot blocks[2];
        size_t blockCount = 0, nextBlock = 0;
    };

    void arrange(Call call, const MatmulState& state, const Inputs& inputs);
    const Tensor& ownSums(Call call, const MatmulState& state, const void* owner, bool keeps);
    // Null if the patch is not in L1, and only the panel `inUse` could take it.
    Panel* fetch(Call call, const MatmulState& state, const Inputs& inputs, int side, const Patch& patch,
                 const Panel* inUse);
    Slot& load(Call call, const MatmulState& state, const Inputs& inputs, int side, const Patch& patch);
    void loadTable(Call call, Slot& slot, Pipe user, const char* name, const Tensor& from, int64_t bytes);
    void loadIndices(Call call, const MatmulState& state, const Tensor& block, const Patch& patch);

    std::vector<int64_t> arrangement;
    uint64_t instructionsSeen = 0;
    int64_t stepsPerProduct = 0;
    Side sides[2];
    Slot bias, biasTable, scales, indices;

    Slot sums[2];
    size_t sumCount = 0, nextSums = 0, heldSums = 0;
    const void* holder = nullptr;
    int64_t heldBytes = 0;
    bool isStored = false;
    // Where owners' sums wait while another has L0C.
    std::map<const void*, Tensor> parked;
};

}  // namespace ascsim::matmul
