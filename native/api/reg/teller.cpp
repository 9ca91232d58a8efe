#include "api/reg/teller.h"

#include <algorithm>

#include "api/reg/lanes.h"

namespace ascsim::reg {

namespace {

Tensor inRegister(const uint8_t* home) { return rawTensor(home, Memory::UB); }

// Whoever asks may have changed the result, to see what follows from that.
void takeBack(Lanes& result, const uint8_t* home, uint32_t bytes) {
    std::memcpy(result.bytes, home, bytes);
    result.homes.clear();
    result.comeFrom(home, 0, bytes);
}

}  // namespace

void Teller::move(Op operation, uint8_t* to, const Lanes& lanes, uint32_t offset, uint32_t bytes,
                  FunctionRef<void(AllLinks&)> choices) {
    const auto homeOf = [&](uint32_t byte) { return lanes.homes.empty() ? nullptr : lanes.homes[offset + byte]; };
    const auto forEachRow = [&](auto&& visit) {
        for (uint32_t first = 0, end; first < bytes; first = end) {
            for (end = first + 1; end < bytes && homeOf(first) != nullptr && homeOf(end) == homeOf(end - 1) + 1;) ++end;
            if (homeOf(first) != nullptr) visit(first, homeOf(first), end - first);
        }
    };
    // The start of a gather must not depend on its indices.
    const uint8_t* start = owner.memory(Memory::UB).start;
    if (operation == Op::MoveRows) forEachRow([&](uint32_t, const uint8_t* from, uint32_t) { start = from; });
    const Tensor dst = inRegister(to), src = inRegister(start);
    Instruction step(call, operation, Pipe::V, Type::None);
    step.write("dst", dst, bytes);
    Operand& source = step.read("src", src);
    forEachRow([&](uint32_t, const uint8_t* from, uint32_t count) { source.add(from - start, count); });
    const auto links = [&](Link link) {
        forEachRow(
            [&](uint32_t at, const uint8_t* from, uint32_t count) { link.all->paired(to + at, count, from, count); });
        choices(*link.all);
    };
    const FunctionRef<void(Link)> dependencies = links;
    step.dependencies = &dependencies;
    step.tell(rerun, [&] { std::memcpy(to, lanes.bytes + offset, bytes); });
}

const uint8_t* Teller::home(const Lanes& lanes, uint32_t offset, uint32_t bytes) {
    if (lanes.homes.empty() || bytes == 0) return nullptr;
    const uint8_t* const* homes = &lanes.homes[offset];
    const bool isRow = homes[0] != nullptr && std::adjacent_find(homes, homes + bytes, [](auto one, auto next) {
                                                  return next != one + 1;
                                              }) == homes + bytes;
    if (isRow && !owner.memory(Memory::UB).holds(homes[0], 0)) return homes[0];
    uint8_t* to = rerun.keep(owner, call, bytes);
    move(Op::MoveRows, to, lanes, offset, bytes, [](AllLinks&) {});
    return to;
}

// A step shows the values of its constant sources too.
const uint8_t* Teller::homeOrCopy(const Lanes& lanes, uint32_t bytes) {
    if (const uint8_t* known = home(lanes, 0, bytes)) return known;
    uint8_t* to = rerun.keep(owner, call, bytes);
    move(Op::MoveRows, to, lanes, 0, bytes, [](AllLinks&) {});
    return to;
}

void Teller::computed(Step what, Lanes& result, uint32_t width, uint32_t count, std::initializer_list<Source> sources,
                      const Lanes* old) {
    std::vector<Tensor> tensors;
    for (const Source& each : sources)
        tensors.push_back(inRegister(each.lanes == nullptr ? nullptr : homeOrCopy(*each.lanes, each.bytes * count)));
    uint8_t* to = rerun.keep(owner, call, width * count);
    if (old != nullptr) move(Op::MoveRows, to, *old, 0, width * count, [](AllLinks&) {});
    const Tensor dst = inRegister(to);
    Instruction step(call, what.operation, Pipe::V, what.type, what.sourceType);
    step.variant = what.variant, step.scalar = what.scalar;
    step.use("dst", dst, old != nullptr ? Access::Update : Access::Write, width * count).grain(8 * width);
    for (const Source& each : sources) {
        if (each.lanes != nullptr)
            step.read(each.name, tensors[&each - sources.begin()], each.bytes * count).grain(8 * each.bytes);
    }
    step.tell(rerun, [&] { std::memcpy(to, result.bytes, width * count); });
    takeBack(result, to, width * count);
}

void Teller::reduced(Step what, Lanes& result, uint32_t width, uint32_t count, const Lanes& source,
                     uint32_t sourceWidth, uint32_t group, const LaneMask& mask) {
    const uint32_t sourceBytes = count * group * sourceWidth;
    const uint8_t* from = homeOrCopy(source, sourceBytes);
    uint8_t* to = rerun.keep(owner, call, width * count);
    const Tensor dst = inRegister(to), src = inRegister(from);
    Instruction step(call, what.operation, Pipe::V, what.type, what.sourceType);
    step.variant = what.variant;
    step.write("dst", dst, width * count), step.read("src", src, sourceBytes);
    const auto links = [&](Link link) {
        for (uint32_t lane = 0; lane < count * group; ++lane) {
            const Runs own{to + lane / group * width, width};
            if (mask.isOn(lane)) link.all->mixed(own, {from + lane * sourceWidth, sourceWidth});
            if (mask.home() != nullptr) link.all->chosen(own, mask.home() + lane * mask.bytesPerLane(), 0, 8);
        }
    };
    const FunctionRef<void(Link)> dependencies = links;
    step.dependencies = &dependencies;
    step.tell(rerun, [&] { std::memcpy(to, result.bytes, width * count); });
    takeBack(result, to, width * count);
}

void Teller::chosen(Lanes& result, uint32_t width, uint32_t count, const uint8_t* by, uint32_t step, uint32_t byBytes) {
    if (by == nullptr) return;
    uint8_t* to = rerun.keep(owner, call, width * count);
    move(Op::Gather, to, result, 0, width * count, [&](AllLinks& links) {
        for (uint32_t lane = 0; lane < count; ++lane)
            links.chosen({to + lane * width, width}, by + lane * step, 0, 8 * byBytes);
    });
    takeBack(result, to, width * count);
}

void Teller::stored(uint8_t* address, const uint8_t* from, uint32_t bytes, const uint8_t* by, uint32_t byBytes,
                    FunctionRef<void()> store) {
    const Tensor dst = inRegister(address), src = inRegister(from);
    Instruction step(call, from == nullptr ? Op::Fill : Op::MoveRows, Pipe::V, Type::None);
    step.write("dst", dst, bytes);
    if (from != nullptr) step.read("src", src, bytes);
    const auto links = [&](Link link) {
        if (from != nullptr) link.all->paired(address, bytes, from, bytes);
        if (by != nullptr) link.all->chosen({address, bytes}, by, 0, 8 * byBytes);
    };
    const FunctionRef<void(Link)> dependencies = links;
    step.dependencies = &dependencies;
    step.tell(rerun, store);
}

}  // namespace ascsim::reg
