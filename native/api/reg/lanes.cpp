#include "api/reg/lanes.h"

#include <algorithm>

namespace ascsim::reg {

Lanes::Lanes(Function& function, Call call, const Register& first, const Register& second) {
    uint32_t offset = 0;
    for (const Register* each : {&first, &second}) {
        function.prepare(call, each);
        std::memcpy(bytes + offset, each->bytes, registerBytes);
        if (each->origin != Register::sound) {
            if (origin == Register::sound) origin = each->origin, std::memset(doubted, 0, sizeof doubted);
            std::memcpy(doubted + offset, each->doubted, registerBytes);
        }
        loads |= each->loads;
        comeFrom(each->home, offset, registerBytes);
        offset += registerBytes;
    }
}

Lanes::Lanes(Function& function, Call call, const Register* registers, Format format) {
    if (registers == nullptr) return;
    if (format.registers == 2) {
        const int half = lanesOf(format);
        take(Lanes(function, call, registers[0], registers[1]), format.width / 2, 2 * half,
             [=](int lane) { return lane % 2 * half + lane / 2; });
        return;
    }
    function.prepare(call, registers);
    std::memcpy(bytes, registers->bytes, registerBytes);
    loads = registers->loads, origin = registers->origin;
    if (origin != Register::sound) std::memcpy(doubted, registers->doubted, registerBytes);
    comeFrom(registers->home, 0, registerBytes);
}

void Lanes::takeHomes(const Lanes& source, unsigned width, uint32_t count, FunctionRef<int(int)> from) {
    homes.assign(sizeof bytes, nullptr);
    for (uint32_t lane = 0; lane < count; ++lane) {
        if (const int other = from(lane); other >= 0)
            std::copy_n(&source.homes[other * width], width, &homes[lane * width]);
    }
}

void Lanes::comeFrom(const uint8_t* home, uint32_t offset, uint32_t count) {
    if (home != nullptr) homes.resize(sizeof bytes);
    for (uint32_t byte = 0; !homes.empty() && byte < count; ++byte)
        homes[offset + byte] = home == nullptr ? nullptr : home + byte;
}

void Lanes::comeFrom(const Lanes& source, uint32_t offset, uint32_t count) {
    if (source.homes.empty()) return comeFrom(nullptr, offset, count);
    homes.resize(sizeof bytes);
    std::copy_n(source.homes.begin() + offset, count, homes.begin() + offset);
}

void Lanes::doubt(uint32_t lane, unsigned width, uint32_t why) {
    if (origin == Register::sound) std::memset(doubted, 0, sizeof doubted);
    if (origin != why && std::memchr(doubted, 1, (lane + 1) * width) == nullptr) origin = why;
    std::memset(doubted + lane * width, 1, width);
}

void Lanes::inherit(unsigned width, const Lanes& source, unsigned sourceWidth, uint32_t count) {
    loads |= source.loads;
    for (uint32_t lane = 0; source.origin != Register::sound && lane < count; ++lane) {
        if (source.isDoubted(lane, sourceWidth)) doubt(lane, width, source.origin);
    }
}

void Lanes::copyTo(Register* registers, Format format, unsigned part) const {
    if (format.registers == 2) {
        const int half = lanesOf(format);
        Lanes split;
        split.take(*this, format.width / 2, 2 * half, [=](int lane) { return lane % half * 2 + lane / half; });
        for (unsigned each : {0, 1}) split.copyTo(registers + each, {format.type, 1, 1}, each);
        return;
    }
    const uint32_t offset = part * registerBytes;
    registers->home = homeOf(offset, registerBytes);
    std::memcpy(registers->bytes, registers->home != nullptr ? registers->home : bytes + offset, registerBytes);
    const bool isSound = origin == Register::sound || std::memchr(doubted + offset, 1, registerBytes) == nullptr;
    registers->loads = loads, registers->origin = isSound ? Register::sound : origin;
    registers->maker = core().parts.get<Function>().schedule.call();
    if (!isSound) std::memcpy(registers->doubted, doubted + offset, registerBytes);
    if (format.type == Type::None) measureMask(*registers);
}

void deliver(Function& function, Call call, Register* dst, Format format, Lanes& result, const LaneMask& mask,
             bool merges) {
    result.loads |= mask.loads();
    // The compiler adds a move.
    if (merges) function.demand.halfCycles += halfCycles::paired * format.registers;
    if (mask.isFull() && mask.home() == nullptr) return result.copyTo(dst, format);
    const unsigned width = format.width;
    const Lanes old(function, call, merges ? dst : nullptr, format);
    result.loads |= old.loads;
    uint32_t done = 0;
    const auto leaveOut = [&](uint32_t end) {
        const uint32_t offset = done * width, bytes = (end - done) * width;
        merges ? std::memcpy(result.bytes + offset, old.bytes + offset, bytes)
               : std::memset(result.bytes + offset, 0, bytes);
        if (result.origin != Register::sound) std::memset(result.doubted + offset, 0, bytes);
        result.comeFrom(old, offset, bytes);
    };
    mask.forEachRun([&](uint32_t first, uint32_t end) { leaveOut(first), done = end; });
    leaveOut(lanesOf(format));
    for (uint32_t lane = 0; (old.origin | mask.origin()) != Register::sound && lane < lanesOf(format); ++lane) {
        if (!mask.isOn(lane) && old.isDoubted(lane, width)) result.doubt(lane, width, old.origin);
        if (mask.isDoubted(lane)) result.doubt(lane, width, mask.origin());
    }
    if (function.teller) function.teller->chosen(result, width, lanesOf(format), mask.home(), mask.bytesPerLane(), 1);
    result.copyTo(dst, format);
}

void measureMask(Register& mask) {
    const void* last = memrchr(mask.bytes, 1, registerBytes);
    mask.extent = last == nullptr ? 0 : static_cast<const uint8_t*>(last) - mask.bytes + 1;
    mask.prefixWidth = 0;
}

}  // namespace ascsim::reg
