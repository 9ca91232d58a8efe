// A core's identity, the workspace, and what tensors keep outside themselves.
#include "ascsim/core/system.h"

#include <cstring>

#include "api/sync/pipes.h"
#include "ascsim/core/sync.h"
#include "ascsim/keywords.h"
#include "machine/constraint.h"
#include "machine/memory/global_memory.h"
#include "machine/scheduler/scheduler.h"
#include "timing/profiler.h"

using namespace ascsim;
using namespace ascsim::machine;

namespace {

// The architecture's first three digits, read as hexadecimal: 2201 gives 0x220.
int64_t archVersion() {
    const uint32_t arch = chip().npuArch;
    return arch / 1000 << 8 | arch / 100 % 10 << 4 | arch / 10 % 10;
}

bool sameShape(const AscendC::ShapeInfo& a, const AscendC::ShapeInfo& b) {
    return a.shapeDim == b.shapeDim && a.originalShapeDim == b.originalShapeDim && a.dataFormat == b.dataFormat &&
           std::memcmp(a.shape, b.shape, sizeof a.shape) == 0 &&
           std::memcmp(a.originalShape, b.originalShape, sizeof a.originalShape) == 0;
}

}  // namespace

int64_t ascsim_variable(Call call, Variable which) {
    Core& current = core(call);
    if (which != Variable::BlockIndex) siteOf(call);
    switch (which) {
        case Variable::BlockIndex:
            return current.blockIndex;
        case Variable::SubBlockIndex:
            return current.subBlock;
        case Variable::SubBlockCount:
            return current.subBlocks;
        case Variable::CoreId:
            return current.index % residentCores();
        case Variable::SystemCycle:
            noteEvent(current);
            ++current.cycleReads;
            if (timing::isProfiling()) return timing::systemCycle(enter(call), call);
            return static_cast<int64_t>(current.instructions + current.cycleReads);
        case Variable::ArchVersion:
            return archVersion();
        case Variable::UbBytes:
            break;
    }
    return static_cast<int64_t>(chip().memoryBytes[indexOf(Memory::UB)]);
}

bool ascsim_on_cube_core() { return onCore() && core().isCube; }

bool ascsim_on_unified_core() { return chip().unifiedCore; }

void ascsim_hint(Call call) { enterIfSupported(call); }

void ascsim_task_hint(Call call, bool starts) {
    struct TaskHints {
        int64_t calls[2] = {};
    };
    checkConstraints(call,
                     constraints::TaskHint{.calls = ++enterIfSupported(call).parts.get<TaskHints>().calls[starts]});
}

uint8_t** ascsim_system_workspace(Call call) { return &core(call).systemWorkspace; }

uint8_t* ascsim_user_workspace(Call call, uint8_t* workspace) {
    uint8_t* system = core(call).systemWorkspace;
    return (system != nullptr ? system : workspace) + chip().systemWorkspaceBytes;
}

void ascsim_global_tensor(Tensor* tensor, const void* address, uint64_t bytes) {
    requireOwnObject(tensor);
    const Allocation* allocation = onCore() && isDeviceAddress(address) ? allocationNear(address) : nullptr;
    tensor->address = static_cast<uint8_t*>(const_cast<void*>(address));
    tensor->bytes = bytes;
    tensor->buffer = allocation == nullptr ? 0 : allocation->id;
}

void ascsim_size_of_unsized(Call call) {
    if (onCore()) Finding(call, "invalid-argument/unsized-tensor", Outcome::WrongData).warning().report();
}

uint32_t ascsim_keep_shape(const AscendC::ShapeInfo* shape) {
    std::vector<AscendC::ShapeInfo>& shapes = core().shapes;
    for (size_t i = shapes.size(); i > 0; --i) {
        if (sameShape(shapes[i - 1], *shape)) return static_cast<uint32_t>(i);
    }
    shapes.push_back(*shape);
    return static_cast<uint32_t>(shapes.size());
}

void ascsim_shape(uint32_t index, AscendC::ShapeInfo* shape) {
    const std::vector<AscendC::ShapeInfo>& shapes = core().shapes;
    *shape = index - 1 < shapes.size() ? shapes[index - 1] : AscendC::ShapeInfo{};
}

AscendC::TTagType* ascsim_user_tag(Call call, const Tensor* tensor) {
    Buffer* buffer = core(call).buffers.buffers.find(tensor->buffer);
    if (buffer == nullptr) {
        Finding(call, "uninitialized-buffer/empty-tensor", Outcome::Exception).fact("operand", "this").stop();
    }
    return &buffer->tag;
}

void ascsim_init_spill(Call call, const Tensor* workspace, int64_t bytes) {
    Tensor& spill = enterIfSupported(call).buffers.spill = *workspace;
    spill.bytes = bytes;
}

// The copy is ordered against all earlier and later work.
void ascsim_spill(Call call, bool write, const Tensor* local, int64_t offset, uint64_t runs, uint64_t runBytes,
                  uint64_t sourceGap, uint64_t destinationGap) {
    Tensor spill = enterIfSupported(call).buffers.spill;
    if (spill.address == nullptr) Finding(call, "uninitialized-buffer/spill", Outcome::Exception).stop();
    const int64_t extent = runs == 0 ? 0 : runs * runBytes + (runs - 1) * (write ? destinationGap : sourceGap);
    checkConstraints(call, constraints::Spill{.offset = offset,
                                              .end = offset + extent,
                                              .bufferSize = static_cast<int64_t>(spill.bytes),
                                              .blockCount = static_cast<int64_t>(runs)});
    advance(spill, offset);
    pipeBarrier(call, Pipe::All);
    Instruction copy(call, Op::Copy, write ? Pipe::MTE3 : Pipe::MTE2, Type::None);
    const Operand& to = copy.write("dst", write ? spill : *local, runBytes).strided(runs, runBytes + destinationGap);
    const Operand& from = copy.read("src", write ? *local : spill, runBytes).strided(runs, runBytes + sourceGap);
    copy.work = runs;
    copy.issue([&] {
        for (uint64_t i = 0; i < runs; ++i)
            std::memcpy(to.start + i * to.stride, from.start + i * from.stride, runBytes);
    });
    pipeBarrier(call, Pipe::All);
}
