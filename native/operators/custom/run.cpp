// The second phase: gives the kernel its tensors, its workspace and its tiling data, and launches it.
#include <algorithm>
#include <cstring>
#include <set>

#include "api/scalar/access.h"
#include "ascsim/core/coverage.h"
#include "ascsim/tiling_data.h"
#include "machine/chip.h"
#include "machine/order/tasks.h"
#include "machine/worker.h"
#include "operators/custom/invocation.h"
#include "operators/scratch.h"
#include "replay/kept.h"
#include "runtime/kernels/launch.h"

namespace ascsim::operators {

using machine::Allocation;
using machine::Finding;
using machine::Outcome;

namespace {

// An output's computed shape is its rank and then up to 8 lengths.
constexpr size_t shapeWords = 9;
constexpr uint64_t rankMask = 0x7fffffff;

uint64_t bytesOf(const View& view) {
    return std::max<int64_t>(ge::GetSizeInBytes(view.count(), static_cast<ge::DataType>(view.type)), 0);
}

// Between a view and the same elements in a row.
void pack(const View& view, size_t axis, uint8_t* strided, uint8_t*& packed, bool isInward) {
    const size_t width = aclDataTypeSize(view.type);
    if (axis == view.rank()) {
        isInward ? std::memcpy(packed, strided, width) : std::memcpy(strided, packed, width);
        packed += width;
        return;
    }
    for (int64_t i = 0; i < view.shape[axis]; ++i)
        pack(view, axis + 1, strided + i * view.strides[axis] * width, packed, isInward);
}

class Launcher {
public:
    Launcher(Call by, runtime::Stream& on, const Work& given, const Plan& chosen)
        : call(by), stream(on), work(given), plan(chosen), table(*chosen.invocation.custom.table) {}

    void run();
    void readTiling(Call at, void* to, const uint8_t* from, size_t offset, size_t bytes, TilingDescriber describe);
    uint8_t* parameterBase() const { return parameters; }
    bool holdsTiling(const void* address) const { return tilingData->holds(address, 0); }

private:
    Allocation& upload(Call by, const void* data, uint64_t bytes);
    void move(const View& view, uint8_t* packed, bool isInward);
    uint8_t* addressOf(size_t port, size_t member);
    uint8_t* listOf(size_t port);
    uint8_t* workspace();
    void fillOutputs();
    void takeShapes(const uint64_t* words);
    void compare(Call at, const TilingLayout& read, size_t begin, size_t end, bool isWhole);
    void recordTiling() const;
    void describeForReplay() const;

    Call call;
    runtime::Stream& stream;
    const Work& work;
    const Plan& plan;
    const OperatorTable& table;
    Scratch scratch{call, stream};
    std::vector<std::vector<const BoundTensor*>> tensors;  // By port.
    std::vector<std::vector<uint8_t*>> addresses;
    const Allocation* tilingData = nullptr;
    uint8_t* parameters = nullptr;
    TilingLayout kernelLayout;
    std::mutex layoutMutex;
    uint32_t layoutsCore = UINT32_MAX;  // The lowest that has read the tiling data from its start.
    // A kernel with a struct for each key may read the default one first, and not use it.
    std::vector<Finding> doubts;
    std::atomic<bool> hasAgreed = false;
};

Launcher* launcher = nullptr;

// What a launch that is run again needs of its launcher.
struct Kept {
    const uint8_t* tilingStart;
    std::vector<uint8_t> tiling;
    uint8_t* parameters;
};

const Kept* rerun = nullptr;

void copyTiling(void* to, size_t bytes, const std::vector<uint8_t>& data, size_t begin) {
    if (to == nullptr) return;
    std::memset(to, 0, bytes);
    if (begin < data.size()) std::memcpy(to, &data[begin], std::min(bytes, data.size() - begin));
}

Allocation& Launcher::upload(Call by, const void* data, uint64_t bytes) {
    // The device's own copy is rounded up too.
    Allocation& copy = scratch.allocate(by, machine::roundUp(std::max<uint64_t>(bytes, 1), sizeof(uint64_t)));
    machine::fill(call, stream.order, copy.start, 0, copy.paddedBytes);
    if (bytes != 0) machine::transfer(call, stream.order, copy.start, data, bytes);
    return copy;
}

void Launcher::move(const View& view, uint8_t* packed, bool isInward) {
    const machine::Operation operation(call, stream.order);
    view.forEachRun([&](uint8_t* start, uint64_t bytes) {
        isInward ? operation.reads(start, bytes) : operation.writes(start, bytes);
    });
    if (isInward) operation.writes(packed, bytesOf(view));
    pack(view, 0, view.data, packed, isInward);
}

uint8_t* Launcher::addressOf(size_t port, size_t member) {
    const PortTable& defined = table.ports[port];
    const Operand& operand = plan.invocation.ports[port][member];
    const BoundTensor& tensor = *tensors[port][member];
    // A launcher may give an output a tensor of its own, though it has an input's name.
    if (defined.sameAs >= 0 && member < addresses[defined.sameAs].size() &&
        tensors[defined.sameAs][member]->view.data == tensor.view.data)
        return addresses[defined.sameAs][member];
    if (tensor.source == nullptr) return upload(call, operand.bytes.data(), operand.bytes.size()).start;
    const bool isCopied =
        defined.strided == PortTable::Copied && isPlain(operand.format) && !tensor.view.isContiguous();
    if (!isCopied || tensor.view.count() == 0) return tensor.view.data;
    uint8_t* packed = scratch.allocate(call, bytesOf(tensor.view)).start;
    move(tensor.view, packed, true);
    return packed;
}

// As ascsim/core/tensor_list.h reads it.
uint8_t* Launcher::listOf(size_t port) {
    std::vector<uint64_t> words(1);
    for (const Operand& operand : plan.invocation.ports[port]) {
        const Shape& shape = isPlain(operand.format) ? operand.tensor.view.shape : operand.storage;
        words.push_back(shape.size() | uint64_t{1} << 32);
        words.insert(words.end(), shape.begin(), shape.end());
        if (shape.empty()) words.push_back(UINT32_MAX);
    }
    words.front() = words.size() * sizeof(uint64_t);
    for (const uint8_t* address : addresses[port]) words.push_back(reinterpret_cast<uintptr_t>(address));
    return upload(call, words.data(), words.size() * sizeof(uint64_t)).start;
}

// The kernel works on a copy of exactly the size that was asked for: the caller's may be part of a larger pool.
uint8_t* Launcher::workspace() {
    const uint64_t asked = plan.tiling.workspaceBytes, reserved = machine::chip().systemWorkspaceBytes;
    Allocation& copy = scratch.allocate(plan.tiling.workspaceAt, std::max(asked, reserved),
                                        asked > reserved ? machine::blockBytes : 0);
    copy.overrun = "out-of-bounds/workspace";
    copy.asked = asked;
    copy.written.set(0, reserved);
    copy.noteUnseenWriter();
    return copy.start;
}

void Launcher::fillOutputs() {
    for (size_t port = table.inputCount; port < addresses.size() && plan.tiling.needsAtomic; ++port) {
        if (table.ports[port].fills == nullptr) continue;
        for (size_t member = 0; member < addresses[port].size(); ++member) {
            const uint64_t bytes = bytesOf(tensors[port][member]->view);
            const std::vector<uint64_t> pattern(bytes / sizeof(uint64_t) + 1, table.ports[port].fills[plan.row]);
            machine::transfer(call, stream.order, addresses[port][member], pattern.data(), bytes);
        }
    }
}

void Launcher::takeShapes(const uint64_t* words) {
    for (size_t port = table.inputCount; port < addresses.size(); ++port) {
        if (!table.ports[port].hasComputedShape) continue;
        const uint64_t rank = words[0] & rankMask;
        if (rank >= shapeWords) {
            Finding(call, "invalid-argument/computed-shape", Outcome::WrongData)
                .fact("operand", table.ports[port].name)
                .fact("rank", rank)
                .report();
        } else if (!addresses[port].empty()) {
            TensorObject& tensor = *tensors[port].front()->source;
            tensor.storage = tensor.view.shape = Shape(words + 1, words + 1 + rank);
            tensor.view.strides = contiguousStrides(tensor.view.shape);
        }
        words += shapeWords;
    }
}

void Launcher::recordTiling() const {
    const Tiling& tiling = plan.tiling;
    record(JsonObject()
               .text("type", "tiling")
               .number("launch", machine::currentTask().launch)
               .place("at", tiling.dataAt.site)
               .place("declared", tiling.blocksAt.site)
               .text("operator", table.name)
               .number("key", tiling.key)
               .raw("template_arguments", plan.variant->arguments)
               .number("workspace_bytes", tiling.workspaceBytes)
               .raw("values", (tiling.layout.fields.empty() ? kernelLayout : tiling.layout).values(tiling.data)));
}

void Launcher::describeForReplay() const {
    replay::KeptLaunch* kept = replay::launchJustEnded();
    if (kept == nullptr) return;
    kept->prepare = [own = Kept{tilingData->start, plan.tiling.data, parameters}] { rerun = &own; };
    for (size_t port = 0; port < addresses.size(); ++port) {
        for (size_t member = 0; member < addresses[port].size(); ++member) {
            const bool isList = table.ports[port].presence == PortTable::Dynamic;
            const View& view = tensors[port][member]->view;
            kept->arguments.push_back({table.ports[port].name + (isList ? format("[%zu]", member) : ""),
                                       addresses[port][member], bytesOf(view), view.shape});
        }
    }
}

void Launcher::run() {
    tensors.resize(plan.invocation.ports.size());
    addresses.resize(tensors.size());
    for (const BoundTensor& tensor : work.tensors) tensors[tensor.parameter].push_back(&tensor);
    std::vector<uint8_t*> arguments;
    size_t computedShapes = 0;
    for (size_t port = 0; port < tensors.size(); ++port) {
        for (size_t member = 0; member < plan.invocation.ports[port].size(); ++member) {
            addresses[port].push_back(addressOf(port, member));
        }
        const bool isList = table.ports[port].presence == PortTable::Dynamic;
        arguments.push_back(addresses[port].empty() ? nullptr : isList ? listOf(port) : addresses[port].front());
        computedShapes += table.ports[port].hasComputedShape;
    }
    const std::vector<uint64_t> noShapes(computedShapes * shapeWords);
    uint8_t* shapes =
        noShapes.empty() ? nullptr : upload(call, noShapes.data(), noShapes.size() * sizeof(uint64_t)).start;
    if (shapes != nullptr) arguments.push_back(shapes);
    uint8_t* copy = arguments.emplace_back(workspace());
    Allocation& data = upload(plan.tiling.dataAt, plan.tiling.data.data(), plan.tiling.data.size());
    data.overrun = "out-of-bounds/tiling-read";
    data.asked = plan.tiling.data.size();
    tilingData = &data;
    arguments.push_back(data.start);

    const uint64_t reserved = machine::chip().systemWorkspaceBytes;
    const uint64_t shared = work.workspaceBytes > reserved ? plan.tiling.workspaceBytes - reserved : 0;
    if (work.workspaceBytes != 0) machine::touch(call, stream.order, work.workspace, machine::blockBytes);
    if (shared != 0) machine::transfer(call, stream.order, copy + reserved, work.workspace + reserved, shared);
    if (!runtime::runsOnlyEnds) fillOutputs();

    const auto* bytes = reinterpret_cast<const uint8_t*>(arguments.data());
    // The device keeps the tiling data right after the arguments.
    std::vector<uint8_t> block(bytes, bytes + arguments.size() * sizeof(uint8_t*));
    block.insert(block.end(), plan.tiling.data.begin(), plan.tiling.data.end());
    parameters = upload(call, block.data(), block.size()).start;
    Kernel kernel = plan.variant->description.kernel;
    kernel.isBatched |= plan.tiling.isBatched;
    launcher = this;
    runtime::launchNow(call, stream,
                       {kernel, plan.tiling.blocks, {{bytes, bytes + arguments.size() * sizeof(uint8_t*)}}});
    launcher = nullptr;
    describeForReplay();
    if (hasAgreed) doubts.clear();
    for (Finding& each : doubts) each.report();
    if (isRecording() || isEmbedded()) recordTiling();
    ascsim_note_tiling_key(plan.tiling.key);

    if (shared != 0) machine::transfer(call, stream.order, work.workspace + reserved, copy + reserved, shared);
    for (size_t port = table.inputCount; port < tensors.size(); ++port) {
        for (size_t member = 0; member < addresses[port].size(); ++member) {
            const View& view = tensors[port][member]->view;
            if (addresses[port][member] != view.data) move(view, addresses[port][member], false);
        }
    }
    if (shapes != nullptr) takeShapes(reinterpret_cast<const uint64_t*>(shapes));
}

// Only a field that the kernel's source mentions can do harm.
void Launcher::compare(Call at, const TilingLayout& read, size_t begin, size_t end, bool isWhole) {
    const Tiling& tiling = plan.tiling;
    const auto report = [&](const char* name, Outcome outcome, const std::string& kernel, const std::string& host) {
        machine::needsOneThread();
        Finding finding(at, name, outcome);
        finding.warning(outcome == Outcome::Harmless).related("written", tiling.dataAt);
        finding.fact("name", table.name).fact("kernel", kernel).fact("host", host);
        plan.variant->readsSeveral ? doubts.push_back(finding) : finding.report();
    };
    const std::string size = format("%zu bytes", tiling.data.size());
    for (const TilingLayout::Field& field : read.fields) {
        if (!field.isUsed || field.offset < begin || field.offset >= end) continue;
        std::string host = tiling.layout.disagreement(field);
        // The items of an array past those in use may be left out.
        if (host.empty() && field.offset + field.width > tiling.data.size()) host = "only " + size;
        if (!host.empty()) return report("invalid-argument/tiling-struct", Outcome::WrongData, field.describe(), host);
    }
    const size_t rounded = machine::roundUp(tiling.data.size(), sizeof(uint64_t));
    const bool isShorter = isWhole && !tiling.layout.fields.empty() && tiling.layout.fields.back().end() > end;
    if (isShorter || (end > rounded && !tiling.data.empty())) {
        report("invalid-argument/tiling-struct-size", Outcome::Harmless, format("%zu bytes", end), size);
    } else if (isWhole) {
        hasAgreed = true;
    }
}

void Launcher::readTiling(Call at, void* to, const uint8_t* from, size_t offset, size_t bytes,
                          TilingDescriber describe) {
    const size_t base = tilingData->offsetOf(from), begin = base + offset;
    auto& compared = machine::core(at).worker->state.get<std::set<std::tuple<Site, TilingDescriber, const void*>>>();
    if (compared.insert({at.site, describe, from}).second) {
        TilingLayout read(describe, from);
        for (TilingLayout::Field& field : read.fields) field.offset += base;
        // Names tell nothing of a struct that is read from the middle.
        for (TilingLayout::Field& field : read.fields) field.name.insert(0, base == 0 ? "" : ".");
        compare(at, read, begin, begin + bytes, base == 0 && std::strcmp(at.api, "GET_TILING_DATA_MEMBER") != 0);
        const std::lock_guard guard(layoutMutex);
        const bool isFirst = kernelLayout.fields.empty() || machine::core().index < layoutsCore;
        if (isFirst && base == 0) kernelLayout = read, layoutsCore = machine::core().index;
    }
    copyTiling(to, bytes, plan.tiling.data, begin);
}

}  // namespace

void runCustom(Call call, runtime::Stream& stream, const Work& work, const Plan& plan) {
    if (plan.variant != nullptr) Launcher(call, stream, work, plan).run();
}

}  // namespace ascsim::operators

uint64_t ascsim_parameter_base(ascsim::Call call) {
    using ascsim::operators::launcher;
    if (ascsim::operators::rerun != nullptr) return reinterpret_cast<uintptr_t>(ascsim::operators::rerun->parameters);
    if (launcher == nullptr) ascsim_unsupported(call, "get_para_base outside an operator");
    return reinterpret_cast<uintptr_t>(launcher->parameterBase());
}

void ascsim_read_tiling(ascsim::Call call, void* to, const void* from, size_t offset, size_t bytes,
                        ascsim::TilingDescriber describe) {
    using namespace ascsim::operators;
    const auto* start = static_cast<const uint8_t*>(from);
    if (ascsim::machine::Core* current = ascsim::machine::coreIfAny()) {
        for (ascsim::machine::Observer* observer : current->observers->syncs)
            observer->tilingRead(*current, call, bytes);
    }
    if (rerun != nullptr && start >= rerun->tilingStart && start <= rerun->tilingStart + rerun->tiling.size())
        return copyTiling(to, bytes, rerun->tiling, start - rerun->tilingStart + offset);
    if (launcher != nullptr && launcher->holdsTiling(from))
        return launcher->readTiling(call, to, start, offset, bytes, describe);
    if (to == nullptr) return;
    ascsim::machine::accessThroughPointer(ascsim::machine::core(call), call.site, start + offset, ascsim::Memory::GM,
                                          bytes, false, false);
    std::memcpy(to, start + offset, bytes);
}
