// GetValue, SetValue, operator() and the accesses that pass the cache.
#include "api/scalar/access.h"

#include <utility>

#include "ascsim/core/sync.h"
#include "machine/memory/global_memory.h"
#include "machine/memory/windows.h"

namespace ascsim::machine {

namespace {

// The elements that operator() last returned. An access to one is its tensor's, not a bare pointer's.
struct ReturnedElements {
    struct {
        Tensor tensor{};
        uint64_t bytes = 0;
    } latest[4];
    size_t count = 0;
};

Tensor at(const Tensor& tensor, int64_t offset) {
    Tensor element = tensor;
    advance(element, offset);
    return element;
}

void loadScalar(Call call, const Tensor& tensor, int64_t offset, uint64_t bytes, void* into) {
    accessAlone(call, at(tensor, offset), bytes, false, into, Caching::Cached);
}

template <bool stores>
__attribute__((always_inline)) inline Window* mark(Site site, uintptr_t address, unsigned width, uint32_t buffer) {
    const uint64_t tag = ascsim_shortcuts->refusedTag;
    Window* window = tag == 0 ? markQuickly<stores>(site, address, width, buffer) : nullptr;
    return window != nullptr ? window : markSlowly(site, address, width, stores, buffer, tag);
}

template <typename Word>
__attribute__((always_inline)) inline Word get(Site site, const Tensor* tensor, uint64_t index) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(tensor->address) + index * sizeof(Word);
    if (mark<false>(site, address, sizeof(Word), tensor->buffer)) return *reinterpret_cast<const Word*>(address);
    Word value;
    accessSlowly({site, "GetValue"}, at(*tensor, index * sizeof(Word)), sizeof(Word), false, &value);
    return value;
}

template <typename Word>
__attribute__((always_inline)) inline void set(Site site, const Tensor* tensor, uint64_t index, Word value) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(tensor->address) + index * sizeof(Word);
    Window* window = mark<true>(site, address, sizeof(Word), tensor->buffer);
    if (window == nullptr)
        return accessSlowly({site, "SetValue"}, at(*tensor, index * sizeof(Word)), sizeof(Word), true, &value);
    window->changed |= std::exchange(*reinterpret_cast<Word*>(address), value) != value;
}

}  // namespace

void accessThroughPointer(Core& core, Site site, const void* address, Memory memory, uint64_t width, bool stores,
                          bool isWord) {
    Tensor tensor = rawTensor(address, memory);
    const char* api = stores ? "a store" : "a load";
    if (const auto* returned = core.parts.find<ReturnedElements>()) {
        // Oldest first, since a newer tensor may lie where an older one did.
        for (size_t age = 0; age < std::size(returned->latest); ++age) {
            const auto& element = returned->latest[(returned->count + age) % std::size(returned->latest)];
            const uint64_t offset = static_cast<const uint8_t*>(address) - element.tensor.address;
            if (offset >= element.bytes) continue;
            tensor = at(element.tensor, static_cast<int64_t>(offset));
            api = "operator()";
        }
    }
    Window* window =
        isWord ? markSlowly(site, reinterpret_cast<uintptr_t>(address), width, stores, tensor.buffer) : nullptr;
    if (window != nullptr) return void(window->changed = true);
    accessSlowly({site, api}, tensor, width, stores, nullptr, isWord);
}

void storeScalar(Call call, const Tensor& tensor, int64_t offset, uint64_t bytes, const void* from) {
    accessAlone(call, at(tensor, offset), bytes, true, const_cast<void*>(from), Caching::Cached);
}

}  // namespace ascsim::machine

using namespace ascsim;
using namespace ascsim::machine;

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
    ReturnedElements& returned = core().parts.get<ReturnedElements>();
    returned.latest[returned.count++ % std::size(returned.latest)] = {element, bytes};
    return element.address;
}

uint64_t ascsim_read_past_cache(Call call, const volatile void* address, uint32_t bytes) {
    uint64_t bits = 0;
    accessAlone(call, rawTensor(address, Memory::GM), bytes, false, &bits, Caching::Bypassed);
    return bits;
}

void ascsim_write_past_cache(Call call, volatile void* address, uint32_t bytes, uint64_t bits) {
    accessAlone(call, rawTensor(address, Memory::GM), bytes, true, &bits, Caching::Bypassed);
    core().order.link(Pipe::S, Pipe::S);
}
