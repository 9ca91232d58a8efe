#include "ascsim/core/tensor_list.h"

#include "machine/finding.h"

using namespace ascsim;
using namespace ascsim::machine;

namespace {

constexpr uint32_t unchecked = UINT32_MAX;

// The tensors of a list all have the first one's rank.
class List {
public:
    List(Call by, const void* address) : call(by) {
        ascsim_global_tensor(&words, address, 0);
        pointers = word(0) / sizeof(uint64_t);
        const uint64_t rank = pointers > 1 ? word(1) & UINT32_MAX : 0;
        // A scalar still has one word of shape.
        entryWords = 1 + (rank == 0 ? 1 : rank);
        size = pointers == 0 ? 0 : (pointers - 1) / entryWords;
    }

    uint64_t word(uint64_t index) const {
        uint64_t value = 0;
        ascsim_get_bits(call, &words, index, 64, &value);
        return value;
    }

    Call call;
    Tensor words{};
    uint64_t pointers, entryWords, size;
};

}  // namespace

uint32_t ascsim_list_size(Call call, const void* address, uint32_t length, uint32_t count) {
    const List list(call, address);
    const auto size = static_cast<int64_t>(list.size);
    if (length != unchecked) {
        requireRange(call, "length", length, static_cast<int64_t>(list.pointers * sizeof(uint64_t)), UINT32_MAX);
    }
    if (count != unchecked) requireRange(call, "shapeSize", count, size, size);
    return static_cast<uint32_t>(size);
}

void* ascsim_list_pointer(Call call, const void* address, uint32_t index) {
    const List list(call, address);
    return reinterpret_cast<void*>(list.word(list.pointers + index));
}

uint64_t ascsim_list_shape(Call call, const void* address, uint32_t index, uint64_t* shape) {
    const List list(call, address);
    if (shape == nullptr) Finding(call, "invalid-argument/no-shape-buffer", Outcome::Exception).stop();
    if (!requireRange(call, "index", index, 0, static_cast<int64_t>(list.size) - 1)) return 0;
    const uint64_t entry = 1 + index * list.entryWords, head = list.word(entry);
    for (uint64_t i = 0; i < (head & UINT32_MAX); ++i) shape[i] = list.word(entry + 1 + i);
    return head;
}
