#include "machine/core/vector_task.h"

#include <algorithm>

#include "machine/core/core.h"
#include "machine/rerun.h"

namespace ascsim::machine {

UbStretch::UbStretch(Core& core, const uint8_t* address) {
    const Region& ub = core.memory(Memory::UB);
    begin = ub.start, end = ub.start + ub.paddedBytes;
    Table<Buffer>& all = core.buffers.buffers;
    size_t holders = 0;
    for (uint32_t id = 1; id <= all.size(); ++id) {
        Buffer& each = all[id];
        // Tensors that are placed by hand overlap, and often declare less than they use.
        if (each.memory != Memory::UB || each.retired || each.kind == BufferKind::Static ||
            each.kind == BufferKind::Unset || each.bytes == 0) {
            continue;
        }
        for (const uint8_t* edge : {each.start, each.start + each.bytes})
            edge <= address ? begin = std::max(begin, edge) : end = std::min(end, edge);
        if (static_cast<uint64_t>(address - each.start) < each.bytes) buffer = &each, ++holders;
    }
    // Pools may share their memory.
    if (holders != 1 || begin != buffer->start || end != begin + buffer->bytes) buffer = nullptr;
}

Tensor UbStretch::tensorAt(const uint8_t* start) const {
    Tensor tensor = rawTensor(start, Memory::UB);
    if (buffer != nullptr) tensor.bytes = buffer->bytes, tensor.buffer = buffer->id, tensor.lease = buffer->lease;
    return tensor;
}

// By frame pointers, since unwinding would take longer than most functions do.
void listCallers(const Core& core, Site site, std::vector<Site>& into) {
    into.assign(1, site);
    bool isPastSite = false;
    for (auto frame = static_cast<void* const*>(__builtin_frame_address(0));
         core.isOnStack(frame[0]) && frame[0] > frame; frame = static_cast<void* const*>(frame[0])) {
        if (isPastSite) into.push_back(frame[1]);
        isPastSite |= frame[1] == site;
    }
}

void announceAlone(Tensor tensor, const TaskAccess& access) {
    tensor.address = const_cast<uint8_t*>(access.address);
    Instruction single(access.call, access.stores ? Op::ScalarStore : Op::ScalarLoad, Pipe::V, Type::None);
    single.use("element", tensor, access.stores ? Access::Write : Access::Read, access.bytes).aligned(access.alignment);
    single.callerAccesses = true;
    single.issue([] {});
}

void refuseWaitForScalarUnit(Call call) { unsupported(call, "threads that wait for their core's scalar unit"); }

void joinRuns(std::vector<Run>& runs) {
    if (runs.empty()) return;
    const auto byOffset = [](const Run& a, const Run& b) { return a.offset < b.offset; };
    if (!std::is_sorted(runs.begin(), runs.end(), byOffset)) std::sort(runs.begin(), runs.end(), byOffset);
    auto last = runs.begin();
    for (const Run& run : runs) {
        if (run.offset > last->offset + static_cast<int64_t>(last->bytes)) *++last = run;
        last->bytes = std::max<uint64_t>(last->bytes, run.offset + run.bytes - last->offset);
    }
    runs.erase(last + 1, runs.end());
}

void announceBatch(Call call, Op operation, const Tensor& tensor, Access access, std::vector<Run>& runs, bool mayChange,
                   uint64_t waits) {
    if (runs.empty()) return;
    Instruction batch(call, operation, Pipe::V, Type::None);
    Tensor first = tensor;
    if (runs.size() == 1) first.address += runs[0].offset;
    Operand& operand = batch.use(access == Access::Read ? "src" : "dst", first, access, runs[0].bytes);
    operand.aligned(1).holds(Content::Separate);
    if (runs.size() > 1) operand.listed = &runs;
    batch.isBatch = true;
    batch.mayChange = mayChange;
    batch.work = waits;
    batch.issue([] {});
}

void announceWork(Call call, Op operation, uint64_t cycles) {
    if (followerOf(core()) != nullptr) return;
    Instruction work(call, operation, Pipe::V, Type::None);
    work.work = cycles;
    work.issue([] {});
}

}  // namespace ascsim::machine
