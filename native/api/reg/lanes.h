// What the calls on registers share: their lanes in one row, masks, and the handing over of a result.
#pragma once

#include <cstring>

#include "api/reg/function.h"

namespace ascsim::reg {

// Calls visit(Word{}) with the unsigned type of this many bytes.
template <typename Visit>
inline void withWord(unsigned width, Visit&& visit) {
    width == 4 ? visit(uint32_t{}) : width == 2 ? visit(uint16_t{}) : width == 1 ? visit(uint8_t{}) : visit(uint64_t{});
}

template <typename T>
inline T laneOf(const uint8_t* bytes, size_t lane) {
    T value;
    std::memcpy(&value, bytes + lane * sizeof(T), sizeof(T));
    return value;
}

template <typename T>
inline void setLane(uint8_t* bytes, size_t lane, T value) {
    std::memcpy(bytes + lane * sizeof(T), &value, sizeof(T));
}

constexpr uint32_t lanesOf(Format format) { return registerBytes * format.registers / format.width; }

// Up to two registers' elements, in the order that memory has them.
struct Lanes {
    Lanes() {}
    // Null gives no lanes.
    Lanes(Function& function, Call call, const Register* registers, Format format);
    // One after the other.
    Lanes(Function& function, Call call, const Register& first, const Register& second);

    // Each of the first `count` lanes becomes the source's lane from(lane), or 0 if that is negative.
    template <typename From>
    void take(const Lanes& source, unsigned width, uint32_t count, From from) {
        loads = source.loads, origin = source.origin;
        withWord(width, [&](auto zero) {
            using Word = decltype(zero);
            const auto move = [&](uint8_t* to, const uint8_t* given) {
                for (uint32_t lane = 0; lane < count; ++lane) {
                    const int other = from(static_cast<int>(lane));
                    setLane(to, lane, other < 0 ? zero : laneOf<Word>(given, other));
                }
            };
            move(bytes, source.bytes);
            if (origin != Register::sound) move(doubted, source.doubted);
        });
        if (!source.homes.empty()) takeHomes(source, width, count, from);
    }
    void takeHomes(const Lanes& source, unsigned width, uint32_t count, FunctionRef<int(int)> from);
    // For a Teller: where these bytes have their home, which is null for a constant, or whose homes they have.
    void comeFrom(const uint8_t* home, uint32_t offset, uint32_t count);
    void comeFrom(const Lanes& source, uint32_t offset, uint32_t count);

    bool isDoubted(uint32_t lane, unsigned width) const {
        return origin != Register::sound && std::memchr(doubted + lane * width, 1, width) != nullptr;
    }
    // The origin of the lowest doubted lane stays.
    void doubt(uint32_t lane, unsigned width, uint32_t why);
    // For lanes that are made from the same lanes of the source.
    void inherit(unsigned width, const Lanes& source, unsigned sourceWidth, uint32_t count);

    // `part` says which register of lanes that are laid out as two single ones.
    void copyTo(Register* registers, Format format, unsigned part = 0) const;
    Stored asStored(const void* identity, uint32_t count) const {
        return {bytes, doubted, origin, loads, identity, homeOf(0, count)};
    }
    // Of bytes in one row.
    const uint8_t* homeOf(uint32_t offset, uint32_t count) const {
        return homes.empty() ? nullptr : core().parts.get<Function>().teller->home(*this, offset, count);
    }

    alignas(16) uint8_t bytes[2 * registerBytes];
    uint8_t doubted[2 * registerBytes];
    uint64_t loads = 0;
    uint32_t origin = Register::sound;
    std::vector<const uint8_t*> homes;  // Of each byte. Empty unless a value is being explained.
};

// A mask, read at some width. A lane obeys the bit of its first byte. Null has every lane on.
class LaneMask {
public:
    LaneMask(Function& function, Call call, const Register* given, unsigned bitsPerLane)
        : mask(given), step(bitsPerLane) {
        function.prepare(call, mask);
    }
    LaneMask(Function& function, Call call, const Register* given, Format format)
        : LaneMask(function, call, given, format.width / format.registers) {}

    bool isOn(uint32_t lane) const { return mask == nullptr || mask->bytes[lane * step] != 0; }
    bool isDoubted(uint32_t lane) const { return origin() != Register::sound && mask->doubted[lane * step] != 0; }
    uint32_t origin() const { return mask == nullptr ? Register::sound : mask->origin; }
    uint64_t loads() const { return mask == nullptr ? 0 : mask->loads; }
    const uint8_t* home() const { return mask == nullptr ? nullptr : mask->home; }
    uint32_t bytesPerLane() const { return step; }

    // In bytes of a register.
    uint32_t extent() const { return mask == nullptr ? registerBytes : (mask->extent + step - 1) & -step; }
    bool isPrefix() const { return mask == nullptr || (mask->prefixWidth != 0 && mask->prefixWidth <= step); }
    bool isFull() const { return isPrefix() && extent() == registerBytes; }

    // Calls visit(first, end) for each run of lanes that are on.
    template <typename Visit>
    void forEachRun(Visit&& visit) const {
        const uint32_t count = extent() / step;
        if (isPrefix()) return count == 0 ? void() : visit(0u, count);
        for (uint32_t first = 0, end; first < count; first = end + 1) {
            for (end = first; end < count && isOn(end);) ++end;
            if (end != first) visit(first, end);
        }
    }

private:
    const Register* mask;
    uint32_t step;
};

// Gives a result to its registers. Lanes that are off become 0, or with `merges` keep their value.
void deliver(Function& function, Call call, Register* dst, Format format, Lanes& result, const LaneMask& mask,
             bool merges = false);
// After a mask's bits have been set.
void measureMask(Register& mask);

constexpr Format maskFormat{Type::None, 1, 1};

}  // namespace ascsim::reg
