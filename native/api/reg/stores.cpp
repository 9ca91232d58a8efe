// From registers into UB.
#include <algorithm>

#include "api/reg/lanes.h"
#include "api/reg/rates.h"
#include "machine/finding.h"

using namespace ascsim;
using namespace ascsim::reg;

namespace {

void storeAll(Function& function, Call call, volatile void* given, uint32_t alignment, const Stored& stored,
              uint32_t count, const Carry* carry = nullptr) {
    uint8_t* address;
    Stream& stream = function.streamOf(call, given, address, alignment, true);
    if (carry != nullptr) function.storeWithCarry(call, carry, address, count);
    function.store(stream, address, stored, 0, count);
}

}  // namespace

void ascsim_reg_store(Call call, StoreWay way, Format format, volatile void* given, const Register* src,
                      const Register* second, const Register* bits) {
    Function& function = functionOf(call);
    const auto widthFrom = [&](StoreWay narrowest) { return 1u << (indexOf(way) - indexOf(narrowest)); };
    const bool isMerged = way == StoreWay::Merged8 || way == StoreWay::Merged16 || way == StoreWay::Merged32;
    const bool isPlain = way <= StoreWay::Plain32 || way == StoreWay::Plain;
    if (isMerged != (second != nullptr) || (format.registers == 2 && !isPlain) ||
        (way > StoreWay::Narrowed32Twice && !isPlain))
        unsupported(call, std::string(call.api) + " with this StoreDist on these registers");
    Lanes result;
    if (isMerged) {
        const int width = way == StoreWay::Merged32 ? 4 : widthFrom(StoreWay::Merged8), count = registerBytes / width;
        result.take(Lanes(function, call, *src, *second), width, 2 * count,
                    [=](int lane) { return lane % 2 * count + lane / 2; });
        function.hazards.use(src->loads, registerBytes), function.hazards.use(second->loads, registerBytes);
        return storeAll(function, call, given, blockBytes, result.asStored(src, 2 * registerBytes), 2 * registerBytes);
    }
    function.prepare(call, src, format.registers);
    Stored stored{src->bytes, src->doubted, src->origin, src->loads, src, src->home};
    if (way >= StoreWay::First8 && way <= StoreWay::First32) {
        function.hazards.use(src->loads, widthFrom(StoreWay::First8));
        return storeAll(function, call, given, widthFrom(StoreWay::First8), stored, widthFrom(StoreWay::First8));
    }

    // The bytes that a lane has in the register, and those that it gets in UB.
    unsigned wide = way == StoreWay::Plain ? std::min<unsigned>(format.width, 4)
                    : isPlain              ? widthFrom(StoreWay::Plain8)
                                           : 4;
    unsigned narrow = wide;
    if (format.registers == 2) {
        wide = format.width / 2, narrow = format.width;
        stored = (result = Lanes(function, call, src, format)).asStored(src, 2 * registerBytes);
    } else if (!isPlain) {
        wide = way == StoreWay::Narrowed16 ? 2 : way == StoreWay::Narrowed64 ? 8 : 4;
        narrow = way == StoreWay::Narrowed32Twice ? 1 : wide / 2;
        const int step = wide / narrow;
        result.take(Lanes(function, call, src, format), narrow, registerBytes / wide,
                    [=](int lane) { return lane * step; });
        stored = result.asStored(src, registerBytes / step);
    }
    const LaneMask mask(function, call, bits, wide);
    stored.loads |= mask.loads();
    function.hazards.use(stored.loads, mask.extent());
    uint8_t* address;
    Stream& stream = function.streamOf(call, given, address, blockBytes, true);
    mask.forEachRun([&](uint32_t first, uint32_t end) {
        function.store(stream, address + first * narrow, stored, first * narrow, (end - first) * narrow);
    });
}

void ascsim_reg_store_blocks(Call call, Format format, volatile void* given, const Register* src, uint32_t stride,
                             const Register* bits) {
    Function& function = functionOf(call);
    const unsigned width = std::min<unsigned>(format.width, 4);
    const LaneMask mask(function, call, bits, width);
    function.prepare(call, src);
    const Stored stored{src->bytes, src->doubted, src->origin, src->loads | mask.loads(), src, src->home};
    function.hazards.use(stored.loads, mask.extent());
    uint8_t* address;
    Stream& stream = function.streamOf(call, given, address, blockBytes, true);
    mask.forEachRun([&](uint32_t first, uint32_t end) {
        for (uint32_t byte = first * width, stop; byte < end * width; byte = stop) {
            stop = std::min<uint32_t>(end * width, roundUp(byte + 1, blockBytes));
            uint8_t* block = address + uint64_t{stride} * (byte / blockBytes) * blockBytes;
            function.store(stream, block + byte % blockBytes, stored, byte, stop - byte);
        }
    });
    function.demand.stores += halfCycles::furtherStores;
}

void ascsim_reg_store_mask(Call call, unsigned width, volatile void* address, const Register* src, Carry* carry) {
    Function& function = functionOf(call);
    const LaneMask mask(function, call, src, width);
    const uint32_t count = registerBytes / width / 8;
    Lanes packed;
    packed.loads = mask.loads();
    function.hazards.use(packed.loads, registerBytes);
    for (uint32_t byte = 0; byte < count; ++byte) {
        uint8_t bits = 0, doubts = 0;
        for (uint32_t bit = 0; bit < 8; ++bit)
            bits |= mask.isOn(8 * byte + bit) << bit, doubts |= mask.isDoubted(8 * byte + bit) << bit;
        packed.bytes[byte] = bits;
        // A byte of packed bits holds a value if any of them does.
        if (doubts == UINT8_MAX) packed.doubt(byte, 1, mask.origin());
    }
    if (function.teller) {
        const Lanes bits(function, call, src, maskFormat);
        function.teller->computed({Op::RegisterLanes, Type::UInt8}, packed, 1, count, {{"src", &bits, 8 * width}});
    }
    storeAll(function, call, address, count, packed.asStored(src, count), count, carry);
}

void ascsim_reg_store_unaligned(Call call, Format format, volatile void* address, const Register* src, Carry* carry,
                                uint64_t bytes) {
    Function& function = functionOf(call);
    const uint32_t most = format.registers * registerBytes;
    requireRange(call, "count", bytes / format.width, 0, most / format.width);
    const uint32_t count = std::min<uint64_t>(bytes, most);
    const Lanes lanes(function, call, src, format);
    function.hazards.use(lanes.loads, count / format.registers);
    storeAll(function, call, address, 1, lanes.asStored(src, most), count, carry);
}

void ascsim_reg_store_squeezed(Call call, volatile void* base, const Register* src, Carry* carry, bool advances) {
    Function& function = functionOf(call);
    if (!function.squeezed) return Finding(call, "register-misuse/nothing-squeezed", Outcome::Hang).goesOn().report();
    if (!function.offset) Finding(call, "register-misuse/offset-not-cleared", Outcome::WrongData).report();
    const uint64_t offset = function.offset.value_or(0), bytes = std::exchange(function.squeezed, {})->second;
    ascsim_reg_store_unaligned(call, {Type::UInt8, 1, 1}, static_cast<volatile uint8_t*>(base) + offset, src, carry,
                               bytes);
    function.offset = offset + (advances ? bytes : 0);
}

void ascsim_reg_finish_stores(Call call, const Carry* carry) { functionOf(call).finishStores(carry); }

void ascsim_reg_scatter(Call call, Format format, Format ofIndices, volatile void* base, const Register* src,
                        const Register* indices, const Register* given) {
    Function& function = functionOf(call);
    // Of bytes, only the even lanes are stored.
    const unsigned room = std::max<unsigned>(format.width, 2);
    const LaneMask mask(function, call, given, room / format.registers);
    const Lanes lanes(function, call, src, format), index(function, call, indices, ofIndices);
    Stored stored = lanes.asStored(src, format.registers * registerBytes);
    const uint8_t* homeOfIndices = index.homeOf(0, ofIndices.registers * registerBytes);
    stored.indexBytes = ofIndices.width;
    stored.loads |= index.loads | mask.loads();
    function.hazards.use(lanes.loads, mask.extent()), function.hazards.use(index.loads | mask.loads(), registerBytes);
    uint8_t* address;
    Stream& stream = function.streamOf(call, base, address, 1, true);
    std::vector<std::pair<int32_t, uint32_t>> places;
    const uint32_t count = std::min(registerBytes * format.registers / room, lanesOf(ofIndices));
    for (uint32_t lane = 0; lane < count; ++lane) {
        if (!mask.isOn(lane)) continue;
        if (index.isDoubted(lane, ofIndices.width)) {
            Finding(call, "register-misuse/unwritten-index", Outcome::WrongData).fact("lane", lane).report();
            continue;
        }
        uint32_t position = 0;
        std::memcpy(&position, index.bytes + lane * ofIndices.width,
                    std::min<size_t>(ofIndices.width, sizeof position));
        places.emplace_back(position * format.width, lane);
    }
    std::sort(places.begin(), places.end());
    for (size_t i = 0; i < places.size(); ++i) {
        const auto [offset, lane] = places[i];
        const uint32_t other = i == 0 ? 0 : places[i - 1].second;
        if (i != 0 && places[i - 1].first == offset &&
            std::memcmp(lanes.bytes + lane * room, lanes.bytes + other * room, format.width) != 0) {
            Finding finding(call, "operand-overlap/equal-indices", Outcome::WrongData);
            finding.fact("lane", lane).fact("other", other).fact("index", offset / format.width).report();
        }
        if (homeOfIndices != nullptr) stored.index = homeOfIndices + lane * ofIndices.width;
        function.store(stream, address + offset, stored, lane * room, format.width);
    }
    function.demand.stores += halfCycles::furtherStores;
}
