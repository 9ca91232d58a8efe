// Reductions along an axis, and running sums.
#include "api/vector/lanes.h"
#include "library/routine.h"
#include "machine/chip.h"

using namespace ascsim;
using namespace ascsim::library;

namespace {

using F = Function;

float combine(Function function, float a, float b) {
    switch (function) {
        case F::ReduceProd:
            return a * b;
        case F::ReduceMax:
        case F::ReduceAny:
            return a > b || a != a ? a : b;
        case F::ReduceMin:
        case F::ReduceAll:
            return a < b || a != a ? a : b;
        default:
            return a + b;
    }
}

// Combines neighbours level by level, rounding each level. The items are `width` numbers each; the first gets the
// result.
void fold(Function function, Type type, float* x, uint64_t items, uint64_t width) {
    for (; items > 1; items = (items + 1) / 2) {
        for (uint64_t item = 0; item < items; item += 2) {
            const float* pair = x + item * width;
            for (uint64_t i = 0; i < width; ++i)
                x[item / 2 * width + i] = item + 1 < items ? combine(function, pair[i], pair[width + i]) : pair[i];
        }
        roundTo(type, x, (items + 1) / 2 * width);
    }
}

}  // namespace

void ascsim_reduce_axis(const Request& request, const Tensor* dst, const Tensor* src, Rows shape, bool alongRows,
                        Type accumulator, bool isPadded) {
    if (!runsHere(request)) return;
    const Function function = request.function;
    const Call call = request.call;
    const bool hasPattern = function != F::Sum && function != F::Mean;
    if (hasPattern) {
        shape.pitch = isPadded ? roundUp(shape.columns, perBlock(request.type)) : shape.columns;
        // With whole blocks in each row, the two layouts are one.
        requireThat(shape.pitch % perBlock(request.type) == 0 || !chip().reducesPaddedRowsOnly, call, "srcInnerPad",
                    "be true on this chip, with each row padded to 32 bytes");
        if (function == F::ReduceSum && request.type == Type::Half) refuseType(call, request.type, "float");
        if (!requireRange(call, "srcShape", std::min(shape.rows, shape.columns), 1, UINT32_MAX)) return;
    } else if (!requireMultiple(call, "inner", shape.pitch, perBlock(request.type)) ||
               !requireRange(call, "n", shape.columns, 1, shape.pitch)) {
        return;
    }

    checkConstraints(call,
                     constraints::RowSums{.usesReserved = request.usesReserved,
                                          .lacksInnerPad = hasPattern && !isPadded && chip().reducesPaddedRowsOnly});
    Routine routine(request, Op::HighLevelReduce);
    const Matrix result = routine.write("dst", dst, alongRows ? column(shape.rows) : line(shape.columns));
    const Matrix source = routine.read("src", src, dataOf(shape.rows, shape.columns, shape.pitch));
    // A short axis needs nowhere to keep partial results.
    if (alongRows ? shape.columns * bytesOf(request.type) > vector::repeatBytes : shape.rows > 2) {
        request.reusesSource ? routine.mayReuse(source) : routine.useSpace(shape.rows, shape.columns, !alongRows);
    }
    const auto body = [&] {
        const Values x = source.load(), results = alongRows ? room(shape.rows, 1) : x;
        checkDomain(request, source, x);
        if (!alongRows) fold(function, accumulator, x.data, shape.rows, shape.columns);
        for (uint64_t row = 0; row < shape.rows && alongRows; ++row) {
            fold(function, accumulator, x[row], shape.columns, 1);
            *results[row] = *x[row];
        }
        if (function == F::Mean || function == F::ReduceMean) {
            for (uint64_t i = 0; i < result.rows * result.columns; ++i)
                results.data[i] /= alongRows ? shape.columns : shape.rows;
        }
        result.store(results);
    };
    routine.run(1, body,
                [&](const Links& links) { alongRows ? links.rows(result, source) : links.columns(result, source); });
}

void ascsim_xor_sum(const Request& request, const Tensor* dst, const Tensor* src0, const Tensor* src1, uint64_t count) {
    if (!runsHere(request)) return;
    if (bytesOf(request.type) != sizeof(int16_t)) vector::unsupportedTypes(request.call, request.type);
    Routine routine(request, Op::HighLevelReduce);
    const Matrix result = routine.write("dst", dst, line(1));
    const Matrix first = routine.read("src0", src0, line(count)), second = routine.read("src1", src1, line(count));
    routine.useSpace(1, count);
    routine.mayReuse(first);
    routine.mayReuse(second);
    const auto body = [&] {
        int64_t sum = 0;
        for (uint64_t i = 0; i < count; ++i)
            sum += vector::loadAs<int16_t>(first.at(0, i)) ^ vector::loadAs<int16_t>(second.at(0, i));
        const int16_t saturated = std::clamp<int64_t>(sum, INT16_MIN, INT16_MAX);
        std::memcpy(result.at(0), &saturated, sizeof(saturated));
    };
    routine.run(6, body, [&](const Links& links) {
        links.rows(result, first);
        links.rows(result, second);
    });
}

void ascsim_cumulative_sum(const Request& request, const Tensor* dst, const Tensor* lastRow, const Tensor* src,
                           const AscendC::CumSumInfo& info, bool alongRows) {
    const uint64_t rows = info.outter, columns = info.inner;
    if (!runsHere(request) || !requireRange(request.call, "outter", rows, 1, UINT32_MAX) ||
        !requireRange(request.call, "inner", columns, 1, UINT32_MAX) ||
        !requireMultiple(request.call, "inner", columns, perBlock(request.type))) {
        return;
    }
    Routine routine(request, Op::HighLevelVector, Sharing::InPlace);
    const Grid grid = dataOf(rows, columns, columns);
    const Matrix result = routine.write("dst", dst, grid), source = routine.read("src", src, grid);
    const Matrix last = routine.write("lastRow", lastRow, line(columns));
    if (alongRows || request.type == Type::Half) routine.useSpace(rows, columns, !alongRows);
    const auto body = [&] {
        const Values x = source.load();
        for (uint64_t row = alongRows ? 0 : 1; row < rows; ++row) {
            for (uint64_t i = alongRows ? 1 : 0; i < columns; ++i)
                x[row][i] += alongRows ? x[row][i - 1] : x[row - 1][i];
        }
        result.store(x);
        last.store({x[rows - 1], columns});
    };
    // Each sum depends on the first element with no value that comes before it.
    routine.run(alongRows ? 3 : 1, body, [&](const Links& links) {
        const uint32_t size = bytesOf(request.type);
        for (uint64_t lane = 0; lane < (alongRows ? rows : columns); ++lane) {
            const uint8_t* undefined = nullptr;
            for (uint64_t step = 0; step < (alongRows ? columns : rows); ++step) {
                const uint64_t row = alongRows ? lane : step, i = alongRows ? step : lane;
                if (AllLinks* all = links.all()) {
                    const uint8_t* first = alongRows ? source.at(row, 0) : source.at(0, i);
                    const Runs terms{first, size, step + 1, (alongRows ? source.at(row, 1) : source.at(1, i)) - first};
                    all->mixed({result.at(row, i), size}, terms);
                    if (last && row + 1 == rows) all->mixed({last.at(0, i), size}, terms);
                    continue;
                }
                if (undefined == nullptr && !source.isDefined(source.at(row, i), size)) undefined = source.at(row, i);
                if (undefined == nullptr) continue;
                links.mix(result.at(row, i), size, undefined, size);
                if (last && row + 1 == rows) links.mix(last.at(0, i), size, undefined, size);
            }
        }
    });
}
