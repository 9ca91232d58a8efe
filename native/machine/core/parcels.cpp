#include "machine/core/parcels.h"

#include <list>

#include "machine/memory/placement.h"
#include "machine/order/tasks.h"
#include "machine/worker.h"

namespace ascsim::machine {

namespace {

struct Parcel {
    Call call;
    uint32_t sender, receiver;
    Pipe pipe;
    uint32_t clock;
    Clocks knownOfReceiver;
    Tensor contents, place;
    std::vector<Run> runs;
};

using Parcels = std::list<Parcel>;

void unpack(Core& receiver, const Parcel& parcel) {
    const Pipe pipe = arrivalPipe(receiver);
    receiver.order.followOnly(pipe, parcel.knownOfReceiver);
    Instruction arrival(parcel.call, Op::Arrival, pipe, Type::None);
    Operand& to = arrival.write("dst", parcel.place);
    Operand& from = arrival.read("src", parcel.contents);
    for (const Run& run : parcel.runs) to.add(run.offset, run.bytes), from.add(run.offset, run.bytes);
    arrival.issue([&] {
        for (const Run& run : parcel.runs) std::memcpy(to.start + run.offset, from.start + run.offset, run.bytes);
    });
    receiver.order.link(pipe, Pipe::S);
}

}  // namespace

bool isParcel(const Core& sender, const Instruction& instruction) {
    if (instruction.operandCount < 2 || instruction.operation == Op::Arrival) return false;
    const Operand &to = instruction.operands[0], &from = instruction.operands[1];
    if (sender.isCube) return to.memory == Memory::UB && from.memory > Memory::UB;
    // Matmul fetches what is in TSCM itself.
    return to.memory == Memory::L1 && from.memory == Memory::UB &&
           to.tensor->position != indexOf(AscendC::TPosition::TSCM);
}

void sendParcel(Core& sender, Instruction& instruction) {
    const Call call = instruction.call;
    Operand& to = instruction.operands[0];
    if (to.empty()) return;
    const LaunchShape& shape = currentTask().shape;
    if (shape.cubesPerBlock == 0 || instruction.subBlock >= shape.vectorsPerBlock) {
        const std::string missing = sender.isCube ? "vector core " + std::to_string(instruction.subBlock) : "cube core";
        Finding(call, "invalid-argument/no-partner", Outcome::Exception).fact("missing", missing).stop();
    }
    placeOnChip(sender, call, to);
    const uint32_t cube = sender.index / shape.coresPerBlock() * shape.coresPerBlock();
    Parcel& parcel = sender.ownBlock->parts.get<Parcels>().emplace_back();
    parcel.call = call, parcel.sender = sender.index;
    parcel.receiver = sender.isCube ? cube + 1 + instruction.subBlock : cube;
    parcel.pipe = instruction.pipe, parcel.clock = sender.order.now(instruction.pipe);
    const std::vector<Clocks>& known = sender.order.ofOtherCores().cores;
    if (parcel.receiver < known.size()) parcel.knownOfReceiver = known[parcel.receiver];
    parcel.place = rawTensor(reinterpret_cast<void*>(to.region->offsetOf(to.start)), to.memory);
    parcel.place.bytes = to.tensor->bytes;
    to.forEachRun([&](const uint8_t* run, uint64_t bytes) { parcel.runs.push_back({run - to.start, bytes}); });

    const int64_t low = std::min<int64_t>(to.low, 0) / cacheLineBytes * cacheLineBytes - cacheLineBytes;
    to.start = sender.worker->allocatePrivately(call, roundUp(to.high - low, blockBytes)).start - low;
    ascsim_global_tensor(&parcel.contents, to.start, to.high);
    to.tensor = &parcel.contents, to.memory = Memory::GM, to.buffer = nullptr;
}

void receiveParcels(Core& receiver) {
    Parcels* parcels = receiver.ownBlock->parts.find<Parcels>();
    if (parcels == nullptr) return;
    for (auto parcel = parcels->begin(); parcel != parcels->end();) {
        if (parcel->receiver != receiver.index ||
            !receiver.order.ofOtherCores().covers(parcel->sender, parcel->pipe, parcel->clock)) {
            ++parcel;
            continue;
        }
        unpack(receiver, *parcel);
        parcel = parcels->erase(parcel);
    }
}

}  // namespace ascsim::machine
