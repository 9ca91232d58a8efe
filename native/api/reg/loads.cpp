// From UB into registers.
#include "api/reg/lanes.h"
#include "api/reg/rates.h"
#include "machine/finding.h"

using namespace ascsim;
using namespace ascsim::reg;

namespace {

void loadLanes(Function& function, Call call, const volatile void* given, uint32_t count, uint32_t alignment,
               const Register* into, Lanes& lanes, bool isSpread = false) {
    uint8_t* address;
    Stream& stream = function.streamOf(call, given, address, alignment, false);
    lanes.origin = function.fetch(stream, address, count, lanes.bytes, lanes.doubted);
    lanes.loads = function.hazards.load(stream, address, count, into, isSpread);
    if (function.teller) lanes.comeFrom(address, 0, count);
}

// Bytes that a mask or an index has asked for.
void loadPiece(Function& function, Stream& stream, const uint8_t* address, uint32_t count, const Register* into,
               Lanes& lanes, uint32_t offset) {
    function.requireInUb(stream, address, count, false);
    uint8_t doubted[blockBytes];
    const uint32_t origin = function.fetch(stream, address, count, lanes.bytes + offset, doubted);
    if (function.teller) lanes.comeFrom(address, offset, count);
    if (address + count <= stream.limit) function.hazards.loadNow(stream, address, count, into);
    for (uint32_t byte = 0; origin != Register::sound && byte < count; ++byte) {
        if (doubted[byte] != 0) lanes.doubt(offset + byte, 1, origin);
    }
}

const uint8_t* blockAround(const volatile void* address, uint64_t step = 0) {
    // An offset and an address of the same byte have the same low half. The bit above tells a block from null.
    const uint64_t offset = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(address) + step);
    return reinterpret_cast<const uint8_t*>(offset / blockBytes * blockBytes | uint64_t{1} << 32);
}

}  // namespace

void ascsim_reg_load(Call call, LoadWay way, Format format, Register* dst, Register* second,
                     const volatile void* given) {
    Function& function = functionOf(call);
    if (way == LoadWay::Plain && format.registers == 1 && !function.teller) {
        uint8_t* address;
        Stream& stream = function.streamOf(call, given, address, blockBytes, false);
        dst->origin = function.fetch(stream, address, registerBytes, dst->bytes, dst->doubted);
        dst->loads = function.hazards.load(stream, address, registerBytes, dst, false);
        dst->home = nullptr, dst->maker = function.schedule.call();
        return;
    }
    Lanes raw, result;
    // `count` bytes, of which the lane from(lane) goes to each lane.
    const auto arrange = [&](uint32_t count, unsigned width, auto from, bool isSpread = false) {
        loadLanes(function, call, given, count, std::min(count, blockBytes), dst, raw, isSpread);
        result.take(raw, width, (second != nullptr ? 2 : 1) * registerBytes / width, from);
    };
    const auto widthFrom = [&](LoadWay narrowest) { return 1u << (indexOf(way) - indexOf(narrowest)); };
    const auto split = [&](int width) {
        const int count = registerBytes / width;
        arrange(2 * registerBytes, width, [=](int lane) { return lane < count ? 2 * lane : 2 * (lane - count) + 1; });
    };
    const auto everyOther = [](int lane) { return lane % 2 == 0 ? lane / 2 : -1; };
    const bool isSplit = way == LoadWay::Split8 || way == LoadWay::Split16 || way == LoadWay::Split32;
    if (isSplit != (second != nullptr) || (format.registers == 2 && way != LoadWay::Plain))
        unsupported(call, std::string(call.api) + " with this LoadDist on these registers");
    switch (way) {
        case LoadWay::Plain:
            loadLanes(function, call, given, format.registers * registerBytes, blockBytes, dst, raw);
            return raw.copyTo(dst, format);
        case LoadWay::Broadcast8:
        case LoadWay::Broadcast16:
        case LoadWay::Broadcast32:
            arrange(widthFrom(LoadWay::Broadcast8), widthFrom(LoadWay::Broadcast8), [](int) { return 0; }, true);
            break;
        case LoadWay::Doubled8:
        case LoadWay::Doubled16:
            arrange(registerBytes / 2, widthFrom(LoadWay::Doubled8), [](int lane) { return lane / 2; });
            break;
        case LoadWay::Halved8:
        case LoadWay::Halved16:
            arrange(2 * registerBytes, widthFrom(LoadWay::Halved8), [](int lane) { return 2 * lane; });
            break;
        case LoadWay::Split8:
        case LoadWay::Split16:
            split(widthFrom(LoadWay::Split8));
            break;
        case LoadWay::Split32:
            split(4);
            break;
        case LoadWay::Widened8:
        case LoadWay::Widened16:
            arrange(registerBytes / 2, widthFrom(LoadWay::Widened8), everyOther);
            break;
        case LoadWay::Widened32:
            arrange(registerBytes / 2, 4, everyOther);
            break;
        case LoadWay::Widened8Twice:
            arrange(registerBytes / 4, 1, [](int lane) { return lane % 4 == 0 ? lane / 4 : -1; });
            break;
        case LoadWay::Block:
            arrange(blockBytes, 8, [](int lane) { return lane % 4; }, true);
            break;
        case LoadWay::ToBlocks16:
            arrange(16, 2, [](int lane) { return lane / 16; });
            break;
        case LoadWay::ToBlocks32:
            arrange(32, 4, [](int lane) { return lane / 8; });
            break;
        default:
            unsupported(call, "the LoadDist modes that the reference does not describe");
    }
    result.copyTo(dst, format);
    if (second != nullptr) result.copyTo(second, format, 1);
}

void ascsim_reg_load_blocks(Call call, Format format, Register* dst, const volatile void* given, uint32_t stride,
                            const Register* mask) {
    Function& function = functionOf(call);
    const LaneMask lanes(function, call, mask, format);
    uint8_t* address;
    Stream& stream = function.streamOf(call, given, address, blockBytes, false);
    Lanes result;
    std::memset(result.bytes, 0, registerBytes);
    uint32_t wanted = 0;
    lanes.forEachRun([&](uint32_t first, uint32_t end) {
        for (uint32_t byte = first * format.width; byte < end * format.width; byte += format.width)
            wanted |= 1 << byte / blockBytes;
    });
    for (uint32_t block = 0; block < registerBytes / blockBytes; ++block) {
        if ((wanted >> block & 1) == 0) continue;
        loadPiece(function, stream, address + uint64_t{block} * stride * blockBytes, blockBytes, dst, result,
                  block * blockBytes);
    }
    function.demand.loads += halfCycles::furtherLoads;
    result.copyTo(dst, {format.type, format.width, 1});
}

void ascsim_reg_load_mask(Call call, MaskWay way, Register* dst, const volatile void* address) {
    const uint32_t count = way == MaskWay::Doubled ? 16 : way == MaskWay::Halved ? 64 : 32;
    const auto bitOf = [=](int bit) { return bit * count / 32; };
    Lanes raw, result;
    loadLanes(functionOf(call), call, address, count, std::min(count, blockBytes), dst, raw);
    result.take(raw, 1, registerBytes, [=](int bit) { return bitOf(bit) / 8; });
    for (uint32_t bit = 0; bit < registerBytes; ++bit) result.bytes[bit] = result.bytes[bit] >> bitOf(bit) % 8 & 1;
    result.copyTo(dst, maskFormat);
}

void ascsim_reg_prime(Call call, Carry* carry, const volatile void* address) {
    ++functionOf(call).demand.loads;
    carry->blocks[0] = carry->blocks[1] = blockAround(address);
}

void ascsim_reg_load_unaligned(Call call, Format format, Register* dst, Carry* carry, const volatile void* address,
                               uint64_t step) {
    const uint32_t count = format.registers * registerBytes;
    if (carry != nullptr) {
        const uint8_t* head = blockAround(address);
        if (reinterpret_cast<uintptr_t>(address) % blockBytes != 0 && carry->blocks[0] != head &&
            carry->blocks[1] != head)
            Finding(call, "register-misuse/unprimed-load", Outcome::WrongData).report();
        carry->blocks[0] = blockAround(address, std::min<uint64_t>(step, count));
        carry->blocks[1] = blockAround(address, count);
    }
    Lanes raw;
    loadLanes(functionOf(call), call, address, count, 1, dst, raw);
    raw.copyTo(dst, format);
}

void ascsim_reg_gather(Call call, Format format, unsigned width, Format ofIndices, Register* dst,
                       const volatile void* base, const Register* indices, const Register* given) {
    Function& function = functionOf(call);
    const bool isByBlock = width == blockBytes;
    const unsigned room = isByBlock ? blockBytes : std::max<unsigned>(format.width, 2);
    const LaneMask mask(function, call, given, isByBlock ? 4 : room / format.registers);
    const Lanes index(function, call, indices, ofIndices);
    function.hazards.use(index.loads | mask.loads(), registerBytes);
    uint8_t* address;
    Stream& stream = function.streamOf(call, base, address, 1, false);
    Lanes result;
    std::memset(result.bytes, 0, sizeof result.bytes);
    result.loads = index.loads | mask.loads();
    const uint32_t count = std::min(registerBytes * format.registers / room, lanesOf(ofIndices));
    for (uint32_t lane = 0; lane < count; ++lane) {
        if (mask.isDoubted(lane) || (mask.isOn(lane) && index.isDoubted(lane, ofIndices.width))) {
            result.doubt(lane, room, mask.isDoubted(lane) ? mask.origin() : index.origin);
        } else if (mask.isOn(lane)) {
            uint32_t position = 0;
            std::memcpy(&position, index.bytes + lane * ofIndices.width,
                        std::min<size_t>(ofIndices.width, sizeof position));
            // The device adds in 32 bits, so an index may count backwards.
            const uint8_t* from = address + static_cast<int32_t>(isByBlock ? position : position * width);
            uint8_t* aligned;
            if (isByBlock && reinterpret_cast<uintptr_t>(from) % blockBytes != 0)
                function.streamOf(call, from, aligned, blockBytes, false);
            loadPiece(function, stream, from, width, dst, result, lane * room);
        }
    }
    function.demand.loads += halfCycles::furtherLoads;
    if (function.teller) {
        function.teller->chosen(result, room, count, index.homeOf(0, count * ofIndices.width), ofIndices.width,
                                ofIndices.width);
        function.teller->chosen(result, room, count, mask.home(), mask.bytesPerLane(), 1);
    }
    result.copyTo(dst, format);
}
