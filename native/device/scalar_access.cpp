#include "device/scalar_access.h"

#include <cstring>
#include <utility>

#include "ascsim/sync.h"
#include "device/finding.h"
#include "device/global_memory.h"
#include "device/placement.h"

namespace ascsim::device {

Window windows[windowCount];
Stride strides[strideCount];

namespace {

constexpr uint32_t rereadsPerBatch = 16384;

auto& openWindows = *new std::vector<Window*>;
// Those that have begun since they were last all ended, as a bit for each.
uint64_t stridesBegun[strideCount / 64];

void endStrides() {
    for (size_t word = 0; word < std::size(stridesBegun); ++word) {
        for (uint64_t left = std::exchange(stridesBegun[word], 0); left != 0; left &= left - 1) {
            Stride& stride = strides[word * 64 + __builtin_ctzll(left)];
            if (stride.end != 0) endStride(stride);
        }
    }
}

// The element that operator() last returned. An access to it is the tensor's, not a bare pointer's.
struct Lent {
    uint32_t actor = 0;
    Tensor tensor{};
    uint64_t bytes = 0;
};

constexpr size_t lentRemembered = 4;
Lent lent[lentRemembered];
size_t lentCount = 0;

void announce(Window& window) {
    const uintptr_t base = window.first >> windowShift << windowShift;
    Tensor tensor = window.tensor;
    tensor.address = reinterpret_cast<uint8_t*>(base);
    Instruction batch({window.site, window.api}, Kind::ScalarAccess, Pipe::S, Type::None);
    Operand& marked = batch.use("element", tensor, window.stores ? Access::Write : Access::Read);
    marked.aligned(1).holds(Content::Separate);
    uint64_t bytes = 0;
    const uint64_t firstMark = window.first - base, endMark = firstMark + window.starts + window.width - 1;
    forEachBitRange(window.touched, firstMark, endMark, true, [&](uint64_t begin, uint64_t end) {
        marked.add(static_cast<int64_t>(begin), end - begin);
        assignBits(window.touched, begin, end, false);
        bytes += end - begin;
    });
    window.site = nullptr;
    if (bytes == 0) return;
    if (!window.stores) core().polling.countPasses(batch.call.site, window.accesses, bytes / window.width);
    batch.isBatch = true;
    batch.mayChange = window.changed;
    batch.caching = tensor.memory == Memory::GM ? Caching::Cached : Caching::None;
    batch.work = window.accesses;
    batch.issue([] {});
}

// Later accesses of the site may be marked where they cannot be out of bounds.
void openWindow(Core& core, Call call, const Operand& operand) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(operand.start);
    const Region& region = *operand.region;
    const uint8_t* start = region.start;
    const uint8_t* end = start + region.paddedBytes;
    if (operand.memory == Memory::GM) {
        end = start + static_cast<const Allocation&>(region).bytes;
    } else if (operand.buffer != nullptr) {
        start = std::max<const uint8_t*>(start, operand.buffer->start);
        end = std::min<const uint8_t*>(end, operand.buffer->start + operand.buffer->bytes);
    }
    const uintptr_t page = address >> windowShift << windowShift;
    const uintptr_t first = std::max(page, reinterpret_cast<uintptr_t>(start));
    const uintptr_t stop = std::min(page + (uintptr_t{1} << windowShift), reinterpret_cast<uintptr_t>(end));
    if (address < first || address + operand.bytes > stop) return;

    Window& window = windowFor(call.site, address);
    if (window.site != nullptr) return;
    window.site = call.site;
    window.first = first;
    window.starts = static_cast<uint32_t>(stop - first - operand.bytes + 1);
    window.buffer = operand.tensor->buffer;
    window.writtenBase =
        reinterpret_cast<uintptr_t>(region.written.words()) - reinterpret_cast<uintptr_t>(region.start) / 64 * 8;
    window.rereadsLeft = rereadsPerBatch;
    window.accesses = 0;
    window.changed = false;
    window.stores = operand.writes();
    window.width = static_cast<uint8_t>(operand.bytes);
    window.api = call.api;
    window.tensor = *operand.tensor;
    openWindows.push_back(&window);
    core.hasOpenWindows = true;
}

void access(Call call, const Tensor& tensor, uint64_t width, bool stores, void* value, Caching caching, bool opens) {
    Instruction single(call, Kind::ScalarAccess, Pipe::S, Type::None);
    Operand& element = single.use("element", tensor, stores ? Access::Write : Access::Read, width).aligned(1);
    single.caching = tensor.memory == Memory::GM ? caching : Caching::None;
    single.work = 1;
    single.callerAccesses = value == nullptr;
    single.issue([&] {
        if (value == nullptr && stores && tensor.memory == Memory::GM)
            core().lastPointerStore = {call, element.start, width};
        if (value != nullptr)
            stores ? std::memcpy(element.start, value, width) : std::memcpy(value, element.start, width);
    });
    if (opens) openWindow(core(), call, element);
}

Tensor at(const Tensor& tensor, int64_t offset) {
    Tensor element = tensor;
    advance(element, offset);
    return element;
}

template <typename Word>
__attribute__((noinline)) Word getOffStride(Site site, const Tensor* tensor, uint64_t index) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(tensor->address) + index * sizeof(Word);
    if (mark(site, address, sizeof(Word), false, tensor->buffer) != nullptr)
        return *reinterpret_cast<const Word*>(address);
    Word value;
    accessSlowly({site, "GetValue"}, at(*tensor, index * sizeof(Word)), sizeof(Word), false, &value);
    return value;
}

template <typename Word>
__attribute__((always_inline)) inline void overwrite(uintptr_t address, Word value, bool& changed) {
    Word& element = *reinterpret_cast<Word*>(address);
    if (!changed) changed = element != value;
    element = value;
}

template <typename Word>
__attribute__((noinline)) void setOffStride(Site site, const Tensor* tensor, uint64_t index, Word value) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(tensor->address) + index * sizeof(Word);
    if (Window* window = mark(site, address, sizeof(Word), true, tensor->buffer)) {
        return overwrite(address, value, window->changed);
    }
    Word stored = value;
    accessSlowly({site, "SetValue"}, at(*tensor, index * sizeof(Word)), sizeof(Word), true, &stored);
}

template <typename Word>
__attribute__((always_inline)) inline Word get(Site site, const Tensor* tensor, uint64_t index) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(tensor->address) + index * sizeof(Word);
    if (__builtin_expect(step(strideFor(site), site, address, sizeof(Word), tensor->buffer), 1)) {
        return *reinterpret_cast<const Word*>(address);
    }
    return getOffStride<Word>(site, tensor, index);
}

template <typename Word>
__attribute__((always_inline)) inline void set(Site site, const Tensor* tensor, uint64_t index, Word value) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(tensor->address) + index * sizeof(Word);
    Stride& stride = strideFor(site);
    if (__builtin_expect(step(stride, site, address, sizeof(Word), tensor->buffer), 1)) {
        return overwrite(address, value, stride.changed);
    }
    setOffStride(site, tensor, index, value);
}

}  // namespace

void beginStride(Stride& stride, Window& window) {
    constexpr uintptr_t longestLookAhead = 2048;
    uintptr_t end = window.first + window.starts;
    if (!window.stores) {
        // A load's stride stops short of the first word of bits that has one unwritten.
        uintptr_t defined = stride.next / 64 * 64;
        end = std::min(end, defined + longestLookAhead);
        while (defined < end && window.writtenWord(defined) == allBits) defined += 64;
        end = std::min(end, defined);
    }
    if (stride.next >= end) return;
    stride = {stride.site, stride.next, end, stride.next, &window, window.buffer, window.changed};
    const size_t index = &stride - strides;
    stridesBegun[index / 64] |= uint64_t{1} << index % 64;
}

void endStride(Stride& stride) {
    stride.end = 0;
    if (stride.next == stride.begin) return;
    Window& window = *stride.window;
    const uintptr_t page = window.first >> windowShift << windowShift;
    assignBits(window.touched, stride.begin - page, stride.next - page, true);
    window.accesses += (stride.next - stride.begin) / window.width;
    if (!window.stores) return;
    const uintptr_t word = stride.begin / 64 * 64;
    assignBits(&window.writtenWord(word), stride.begin - word, stride.next - word, true);
    window.changed |= stride.changed;
}

void closeWindows(Core& core) {
    endStrides();
    core.hasOpenWindows = false;
    const Call lastCall = core.lastCall;
    // Stores go first, so that the model of the cache has seen them when it looks at the loads.
    for (const bool stores : {true, false}) {
        for (Window* window : openWindows) {
            if (window->site != nullptr && window->stores == stores) announce(*window);
        }
    }
    openWindows.clear();
    core.lastCall = lastCall;
}

void forEachOpenWindow(FunctionRef<void(const Window&)> visit) {
    for (const Window* window : openWindows) {
        if (window->site != nullptr) visit(*window);
    }
}

void dropWindows() {
    endStrides();
    for (Window* window : openWindows) *window = {};
    openWindows.clear();
}

void accessSlowly(Call call, const Tensor& tensor, uint64_t width, bool stores, void* value, bool opens) {
    Core& current = core(call);
    const uintptr_t address = reinterpret_cast<uintptr_t>(tensor.address);
    const Window& window = windowFor(call.site, address);
    // The bytes may be those of a store's stride, which has yet to say that they are written.
    endStrides();
    if (!stores && window.site == call.site && window.rereadsLeft != 0 &&
        mark(call.site, address, window.width, false, tensor.buffer) != nullptr) {
        if (value != nullptr) std::memcpy(value, tensor.address, width);
        return;
    }
    const bool rereadsOften = window.site == call.site && window.rereadsLeft == 0;
    if (rereadsOften && tensor.memory == Memory::GM) current.polling.rereads();
    // Otherwise the other windows stay open. No order can change between scalar accesses, except by one of them.
    if (window.site != nullptr || current.polling.needsTurn(stores && tensor.memory == Memory::GM)) enter(call);
    const bool othersOpen = std::exchange(current.hasOpenWindows, false);
    current.holdsTurn = othersOpen;
    access(call, tensor, width, stores, value, Caching::Cached, opens);
    current.holdsTurn = false;
    current.hasOpenWindows |= othersOpen;
}

void accessThroughPointer(Core& core, Site site, const void* address, Memory memory, uint64_t width, bool stores,
                          bool isWord) {
    Tensor tensor = rawTensor(address, memory);
    const char* api = stores ? "a store" : "a load";
    bool isLent = false;
    for (const Lent& element : lent) {
        const uint64_t offset = static_cast<const uint8_t*>(address) - element.tensor.address;
        if (element.actor != core.actor || offset >= element.bytes) continue;
        tensor = at(element.tensor, static_cast<int64_t>(offset));
        api = "operator()";
        isLent = true;
    }
    if (isLent && isWord) {
        if (Window* window = mark(site, reinterpret_cast<uintptr_t>(address), width, stores, tensor.buffer)) {
            window->changed = true;
            return;
        }
    }
    accessSlowly({site, api}, tensor, width, stores, nullptr, isWord);
}

void loadScalar(Call call, const Tensor& tensor, int64_t offset, uint64_t bytes, void* into) {
    access(call, at(tensor, offset), bytes, false, into, Caching::Cached, false);
}

void storeScalar(Call call, const Tensor& tensor, int64_t offset, uint64_t bytes, const void* from) {
    access(call, at(tensor, offset), bytes, true, const_cast<void*>(from), Caching::Cached, false);
}

}  // namespace ascsim::device

using namespace ascsim;
using namespace ascsim::device;

#define ASCSIM_WORD_ACCESS(bits)                                                         \
    uint##bits##_t ascsim_get_##bits(const Tensor* tensor, uint64_t index) {             \
        return get<uint##bits##_t>(__builtin_return_address(0), tensor, index);          \
    }                                                                                    \
    void ascsim_set_##bits(const Tensor* tensor, uint64_t index, uint##bits##_t value) { \
        set(__builtin_return_address(0), tensor, index, value);                          \
    }
ASCSIM_WORD_ACCESS(8)
ASCSIM_WORD_ACCESS(16)
ASCSIM_WORD_ACCESS(32)
ASCSIM_WORD_ACCESS(64)

void ascsim_get_bits(Call call, const Tensor* tensor, uint64_t index, uint32_t bits, void* value) {
    if (bits != 4) return loadScalar(call, *tensor, index * (bits / 8), bits / 8, value);
    uint8_t pair;
    loadScalar(call, *tensor, index / 2, 1, &pair);
    *static_cast<int4b_t*>(value) = int4b_t(pair >> index % 2 * 4);
}

void ascsim_set_bits(Call call, const Tensor* tensor, uint64_t index, uint32_t bits, const void* value) {
    if (bits != 4) return storeScalar(call, *tensor, index * (bits / 8), bits / 8, value);
    const unsigned shift = index % 2 * 4;
    const uint8_t old = *peek(call, "element", at(*tensor, index / 2), 1);
    const uint8_t pair = (old & ~(0xF << shift)) | (*static_cast<const uint8_t*>(value) & 0xF) << shift;
    storeScalar(call, *tensor, index / 2, 1, &pair);
}

void* ascsim_element(Call call, const Tensor* tensor, uint64_t index, uint32_t bytes) {
    Tensor element = at(*tensor, index * bytes);
    element.address = const_cast<uint8_t*>(peek(call, "element", element, bytes));
    lent[lentCount++ % lentRemembered] = {core().actor, element, bytes};
    return element.address;
}

uint64_t ascsim_read_past_cache(Call call, const volatile void* address, uint32_t bytes) {
    uint64_t bits = 0;
    access(call, rawTensor(address, Memory::GM), bytes, false, &bits, Caching::Bypassed, false);
    return bits;
}

void ascsim_write_past_cache(Call call, volatile void* address, uint32_t bytes, uint64_t bits) {
    access(call, rawTensor(address, Memory::GM), bytes, true, &bits, Caching::Bypassed, false);
    core().order.link(Pipe::S, Pipe::S);
}
