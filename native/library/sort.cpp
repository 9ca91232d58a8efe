// Sort, Extract and TopK. Sorting is stable.
#include <numeric>

#include "api/vector/lanes.h"
#include "api/vector/ranking.h"
#include "library/routine.h"
#include "machine/chip.h"
#include "machine/core/core.h"
#include "spec/support.h"

using namespace ascsim;
using namespace ascsim::library;

namespace {

// A pair is a score in its first word and an index in its second.
constexpr uint32_t pairsPerRepeat = 32, pairBytes = 8, indexBytes = 4;

// The positions of the best `wanted` scores, best first. They last until the next call.
const std::vector<uint32_t>& ranking(const float* scores, uint32_t count, uint32_t wanted, bool isDescending) {
    struct Ranking : std::vector<uint32_t> {};
    std::vector<uint32_t>& order = workersScratch().get<Ranking>();
    order.resize(count);
    std::iota(order.begin(), order.end(), 0);
    const auto beats = [&](float a, float b) {
        return isDescending ? vector::ranksAbove(a, b) : a < b || (a != a && b == b);
    };
    const auto precedes = [&](uint32_t a, uint32_t b) {
        return a < b ? !beats(scores[b], scores[a]) : beats(scores[a], scores[b]);
    };
    if (wanted < count) std::nth_element(order.begin(), order.begin() + wanted, order.end(), precedes);
    std::sort(order.begin(), order.begin() + wanted, precedes);
    return order;
}

// Sort32, and then a four-way merge for each level.
uint32_t passesToSort(uint64_t count) {
    uint32_t passes = 2;
    for (uint64_t run = pairsPerRepeat; run < count; run *= 4) passes += 2;
    return passes;
}

bool canSort(const Request& request) {
    if (!runsHere(request)) return false;
    if (request.function != Function::TopK && !spec::chipHasApi(chip(), "Sort32"))
        unsupported(request.call, std::string(request.call.api) + " on region proposals");
    if (request.type != Type::Half && request.type != Type::Float) vector::unsupportedTypes(request.call, request.type);
    return true;
}

}  // namespace

void ascsim_sort(const Request& request, const Tensor* dst, const Tensor* scores, const Tensor* indices,
                 int64_t repeats) {
    if (!canSort(request) || !requireRange(request.call, "repeatTime", repeats, 0, vector::maxRepeats)) return;
    const uint32_t count = repeats * pairsPerRepeat, size = bytesOf(request.type);
    Routine routine(request, Op::HighLevelSort, Sharing::Any);
    const Matrix pairs = routine.write("dst", dst, line(count), Type::UInt64);
    const Matrix values = routine.read("concat", scores, line(count));
    const Matrix labels = routine.read("index", indices, line(count), Type::UInt32);
    if (repeats > 1) routine.useSpace(1, count);
    const auto body = [&] {
        const std::vector<uint32_t>& order = ranking(values.load().data, count, count, true);
        uint8_t* sorted = reinterpret_cast<uint8_t*>(room(count, 2).data);
        for (uint32_t i = 0; i < count; ++i) {
            std::memcpy(sorted + i * pairBytes, values.at(0, order[i]), size);
            std::memcpy(sorted + i * pairBytes + indexBytes, labels.at(0, order[i]), indexBytes);
        }
        std::copy_n(sorted, count * pairBytes, pairs.at(0));
    };
    routine.run(passesToSort(count), body, [&](const Links& links) {
        links.rows(pairs, values);
        const std::vector<uint32_t>& order = ranking(values.load().data, count, count, true);
        for (uint32_t i = 0; i < count; ++i)
            links.move(pairs.at(0, i) + indexBytes, labels.at(0, order[i]), indexBytes);
    });
}

void ascsim_extract(const Request& request, const Tensor* values, const Tensor* indices, const Tensor* sorted,
                    int64_t repeats) {
    if (!canSort(request) || !requireRange(request.call, "repeatTime", repeats, 0, vector::maxRepeats)) return;
    const uint32_t count = repeats * pairsPerRepeat, size = bytesOf(request.type);
    Routine routine(request, Op::HighLevelGather, Sharing::Any);
    const Matrix scores = routine.write("dstValue", values, line(count));
    const Matrix labels = routine.write("dstIndex", indices, line(count), Type::UInt32);
    const Matrix pairs = routine.read("sorted", sorted, line(count), Type::UInt64);
    const auto body = [&] {
        uint8_t* staged = reinterpret_cast<uint8_t*>(room(count, 2).data);
        std::copy_n(pairs.at(0), count * pairBytes, staged);
        for (uint32_t i = 0; i < count; ++i) {
            std::memcpy(scores.at(0, i), staged + i * pairBytes, size);
            std::memcpy(labels.at(0, i), staged + i * pairBytes + indexBytes, indexBytes);
        }
    };
    routine.run(4, body, [&](const Links& links) {
        for (uint32_t i = 0; i < count; ++i) {
            links.move(scores.at(0, i), pairs.at(0, i), size);
            links.move(labels.at(0, i), pairs.at(0, i) + indexBytes, indexBytes);
        }
    });
}

void ascsim_top_k(const Request& request, const TopKTensors& tensors, int64_t k, const AscendC::TopKInfo& info,
                  bool isSmall, bool isLargest) {
    const Call call = request.call;
    if (!canSort(request) || !requireRange(call, "outter", info.outter, 0, INT32_MAX) ||
        !requireRange(call, "inner", info.inner, 32, isSmall ? 32 : 4096) ||
        !requireMultiple(call, "inner", info.inner, 32) || !requireRange(call, "n", info.n, 1, info.inner) ||
        !requireRange(call, "k", k, 1, info.n) ||
        !requireThat(!isSmall || tensors.finished == nullptr, call, "isHasfinish", "be false with TOPK_NSMALL")) {
        return;
    }
    const auto position = request.temporary == nullptr ? AscendC::TPosition::VECCALC
                                                       : static_cast<AscendC::TPosition>(request.temporary->position);
    checkConstraints(call, constraints::TopK{.isInVeccalc = position != AscendC::TPosition::VECIN &&
                                                            position != AscendC::TPosition::VECOUT});
    const uint64_t rows = info.outter;
    const auto results = [&](Type type) { return dataOf(rows, k, isSmall ? k : roundUp(k, perBlock(type))); };
    Routine routine(request, Op::HighLevelSort);
    const Matrix values = routine.write("dstValue", tensors.values, results(request.type));
    const Matrix indices = routine.write("dstIndex", tensors.indices, results(Type::Int32), Type::Int32);
    const Matrix source = routine.read("src", tensors.src, dataOf(rows, info.n, info.inner));
    const Matrix labels =
        routine.read("srcIndex", tensors.srcIndices, dataOf(isSmall ? rows : 1, info.n, info.inner), Type::Int32);
    const Matrix finished = routine.read("finish", tensors.finished, column(rows), Type::UInt8);
    routine.useSpace(rows, info.inner);
    // Calls visit(row, rank, position) for each element that is chosen.
    const auto forEachChosen = [&](const Values& scores, auto visit) {
        for (uint64_t row = 0; row < rows; ++row) {
            const std::vector<uint32_t>& order = ranking(scores[row], info.n, k, isLargest);
            for (int64_t rank = 0; rank < k; ++rank) visit(row, rank, order[rank]);
        }
    };
    const auto body = [&] {
        const Values scores = source.load(), best = room(rows, k), positions = room(rows, k);
        forEachChosen(scores, [&](uint64_t row, int64_t rank, int32_t position) {
            best[row][rank] = scores[row][position];
            if (labels) position = vector::loadAs<int32_t>(labels.at(isSmall ? row : 0, position));
            if (finished && *finished.at(row) != 0) position = info.n;
            std::memcpy(&positions[row][rank], &position, indexBytes);
        });
        values.store(best);
        for (uint64_t row = 0; row < rows; ++row) std::memcpy(indices.at(row), positions[row], k * indexBytes);
    };
    routine.run(passesToSort(info.inner) + 2, body, [&](const Links& links) {
        links.rows(values, source);
        links.rows(indices, source);
        links.rows(indices, finished);
        if (!labels) return;
        forEachChosen(source.load(), [&](uint64_t row, int64_t rank, uint32_t position) {
            links.move(indices.at(row, rank), labels.at(isSmall ? row : 0, position), indexBytes);
        });
    });
}
