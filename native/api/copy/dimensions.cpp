// The 950's copy of up to five dimensions from global memory, which can transpose, broadcast and pad.
#include <algorithm>

#include "api/copy/mover.h"
#include "ascsim/copy/dimensions.h"

using namespace ascsim;
using namespace ascsim::copy;

namespace {

constexpr int64_t mostInDimension = (1 << 20) - 1;

// Calls visit(to, from, count) for each run of elements. `from` is below 0 for a constant. Offsets are in elements.
template <typename Visit>
void forEachPiece(const Dimensions& all, int level, int64_t to, int64_t from, Visit& visit) {
    const Dimension& own = all.each[level];
    const int64_t total = own.left + own.size + own.right;
    for (int64_t i = 0; i < total; ++i) {
        const int64_t place = i - own.left, nearest = std::clamp<int64_t>(place, 0, own.size - 1);
        const int64_t source =
            from < 0 || (place != nearest && !all.padsWithNearest) ? -1 : from + nearest * own.sourceStride;
        const int64_t target = to + i * own.destinationStride;
        if (level != 0) {
            forEachPiece(all, level - 1, target, source, visit);
        } else if (place == 0 && source >= 0 && own.sourceStride == 1 && own.destinationStride == 1) {
            visit(target, source, own.size), i += own.size - 1;
        } else {
            visit(target, source, 1);
        }
    }
}

}  // namespace

void ascsim_copy_dimensions(Call call, Type type, const Tensor* dst, const Tensor* src, const Dimensions* given) {
    const int64_t width = elementBytes(type);
    int64_t elements = 1;
    for (uint32_t level = 0; level < given->count; ++level) {
        const Dimension& each = given->each[level];
        if (each.size == 0) return;
        if (!requireRange(call, "loopSize", each.size, 1, mostInDimension) ||
            !requireRange(call, "loopSrcStride", each.sourceStride, 0, (int64_t{1} << 40) - 1) ||
            (each.left + each.size + each.right > 1 &&
             !requireRange(call, "loopDstStride", each.destinationStride, 0, mostInDimension))) {
            return;
        }
        elements = std::min<int64_t>(elements * (each.left + each.size + each.right), INT32_MAX);
    }
    requireRange(call, "the number of elements", elements, 1, 16 * chip().memoryBytes[indexOf(Memory::UB)],
                 Outcome::Exception);
    if (width == 8 && (given->padsWithNearest || given->constant != 0) &&
        std::any_of(given->each, given->each + given->count,
                    [](const Dimension& each) { return each.left + each.right != 0; })) {
        Finding(call, "invalid-argument/wide-padding", Outcome::WrongData).fact("type", type).report();
    }
    Instruction copy(call, Op::Copy, Pipe::MTE2, type);
    const Dimension* const end = given->each + given->count;
    const Dimension* inner = std::find_if(given->each, end, [](const Dimension& each) { return each.size > 1; });
    if (inner != end && inner->sourceStride != 0 && (inner->sourceStride != 1 || inner->destinationStride != 1))
        copy.pace = Pace::Scattered;
    Operand& to = copy.write("dst", *dst).aligned(width);
    Operand& padding = copy.write("dst", *dst).aligned(width).holds(Content::Separate);
    Operand& from = copy.read("src", *src);
    const auto declare = [&](int64_t target, int64_t source, int64_t count) {
        (source < 0 ? padding : to).add(target * width, count * width);
        if (source >= 0) from.add(source * width, count * width), ++copy.work;
    };
    forEachPiece(*given, given->count - 1, 0, 0, declare);
    copy.issue([&] {
        const auto move = [&](int64_t target, int64_t source, int64_t count) {
            std::memcpy(to.start + target * width,
                        source < 0 ? static_cast<const void*>(&given->constant) : from.start + source * width,
                        count * width);
        };
        forEachPiece(*given, given->count - 1, 0, 0, move);
    });
}
