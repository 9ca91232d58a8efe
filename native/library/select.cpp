// Progressions, and choosing elements by a mask.
#include "api/sync/pipes.h"
#include "api/vector/moves.h"
#include "library/routine.h"

using namespace ascsim;
using namespace ascsim::library;

void ascsim_arange(const Request& request, const Tensor* dst, double first, double step, int64_t count) {
    if (!runsHere(request) || !requireRange(request.call, "count", count, 0, INT32_MAX)) return;
    requireThat(!(step < 0), request.call, "diffValue", "not be negative", true);
    Routine routine(request, Op::HighLevelVector);
    const Matrix result = routine.write("dst", dst, line(count));
    routine.takes(first), routine.takes(step);
    routine.run(1, [&] {
        if (request.type >= Type::Half) {
            const Values values = room(1, count);
            for (int64_t i = 0; i < count; ++i) values.data[i] = first + i * step;
            return result.store(values);
        }
        uint64_t value = static_cast<int64_t>(first);
        for (int64_t i = 0; i < count; ++i, value += static_cast<int64_t>(step))
            vector::copyWord(result.at(0, i), &value, bytesOf(request.type));
    });
    // The device writes the first block with scalar stores.
    if (count <= perBlock(request.type)) orderPipes(request.call, Pipe::V, Pipe::S);
}

void ascsim_drop_out(const Request& request, const Tensor* dst, const Tensor* src, const Tensor* mask, float keepProb,
                     const AscendC::DropOutShapeInfo& info, uint32_t mode) {
    const Call call = request.call;
    if (!runsHere(request) || !requireRange(call, "dropOutMode", mode, 0, 4)) return;
    requireThat(keepProb > 0 && keepProb <= 1, call, "keepProb", "lie between 0 and 1");
    const uint64_t rows = info.firstAxis, columns = info.srcLastAxis, maskColumns = info.maskLastAxis;
    const bool isBits = mode == 0 ? maskColumns < columns : mode >= 3;
    // In modes 2 and 3 the mask runs on from row to row.
    const bool isContinuous = mode == 2 || mode == 3;
    const Grid grid = isContinuous ? line(rows * columns) : dataOf(rows, columns, columns);
    const uint64_t used = isBits ? (grid.columns + 7) / 8 : grid.columns;
    if (!isContinuous && !requireRange(call, "maskLastAxis", maskColumns, used, UINT32_MAX)) return;
    checkConstraints(call, constraints::DropOut{.maskLastAxis = info.maskLastAxis,
                                                .bytesUsed = static_cast<int64_t>(used),
                                                .isBits = isBits && !isContinuous});

    Routine routine(request, Op::HighLevelVector, Sharing::InPlace);
    const Matrix result = routine.write("dst", dst, grid), source = routine.read("src", src, grid);
    const Matrix choices =
        routine.read("mask", mask, dataOf(grid.rows, used, isContinuous ? used : maskColumns), Type::UInt8);
    if (!isBits) routine.useSpace(1, std::min<uint64_t>(columns, 128));
    routine.useReservedSpace();
    const auto choice = [&](uint64_t row, uint64_t i) { return choices.at(row, isBits ? i / 8 : i); };
    const auto keeps = [&](uint64_t row, uint64_t i) { return (*choice(row, i) & (isBits ? 1 << i % 8 : 0xFF)) != 0; };
    const auto body = [&] {
        const Values x = source.load();
        float gain = 1 / keepProb;
        if (request.type == Type::Half) roundTo(Type::Half, &gain, 1);
        for (uint64_t row = 0; row < grid.rows; ++row) {
            for (uint64_t i = 0; i < grid.columns; ++i) x[row][i] = keeps(row, i) ? x[row][i] * gain : 0;
        }
        result.store(x);
    };
    routine.run(isBits ? 2 : 3, body, [&](const Links& links) {
        const uint32_t size = bytesOf(request.type);
        for (uint64_t row = 0; row < grid.rows; ++row) {
            for (uint64_t i = 0; i < grid.columns; ++i) {
                links.mix(result.at(row, i), size, choice(row, i), 1);
                if (keeps(row, i)) links.move(result.at(row, i), source.at(row, i), size);
            }
        }
    });
}

void ascsim_select_by_bytes(const Request& request, const Tensor* dst, const Tensor* src, uint64_t scalar,
                            bool scalarIfSet, const Tensor* mask, Type maskType,
                            const AscendC::SelectWithBytesMaskShapeInfo& info) {
    const Call call = request.call;
    if (!runsHere(request) || !requireRange(call, "maskLastAxis", info.maskLastAxis, info.srcLastAxis, UINT32_MAX))
        return;
    // It has a barrier of its own before it reads an operand, and shipped kernels count on that.
    pipeBarrier(call, Pipe::V);
    const uint32_t size = bytesOf(request.type), maskSize = bytesOf(maskType);
    checkConstraints(call, constraints::SelectByBytes{.firstAxis = info.firstAxis,
                                                      .srcLastAxis = info.srcLastAxis,
                                                      .elementsOfSrc = static_cast<int64_t>(src->bytes / size)});
    const Grid grid = dataOf(info.firstAxis, info.srcLastAxis, info.srcLastAxis);
    Routine routine(request, Op::HighLevelVector, Sharing::InPlace);
    const Matrix result = routine.write("dst", dst, grid), source = routine.read("src", src, grid);
    routine.takes(scalar);
    const Matrix choices = routine.read("mask", mask, dataOf(grid.rows, grid.columns, info.maskLastAxis), maskType);
    requireMultiple(call, "srcLastAxis", info.srcLastAxis, perBlock(request.type));
    requireMultiple(call, "maskLastAxis", info.maskLastAxis, std::max(perBlock(maskType), 16u));
    routine.useSpace(1, std::min<uint64_t>(grid.rows * grid.columns, 128));
    // The device packs the rows of a wider mask together.
    if (info.maskLastAxis != info.srcLastAxis && grid.rows > 1) routine.mayReuse(choices);
    routine.useReservedSpace();
    // Calls visit(to, mask, from) for each element, with a null `from` for the scalar.
    const auto forEachChoice = [&](auto visit) {
        for (uint64_t row = 0; row < grid.rows; ++row) {
            for (uint64_t i = 0; i < grid.columns; ++i) {
                uint64_t choice = 0;
                vector::copyWord(&choice, choices.at(row, i), maskSize);
                visit(result.at(row, i), choices.at(row, i),
                      (choice != 0) == scalarIfSet ? nullptr : source.at(row, i));
            }
        }
    };
    const auto body = [&] {
        forEachChoice([&](uint8_t* to, const uint8_t*, const uint8_t* from) {
            uint64_t value = scalar;
            if (from != nullptr) vector::copyWord(&value, from, size);
            vector::copyWord(to, &value, size);
        });
    };
    routine.run(3, body, [&](const Links& links) {
        forEachChoice([&](const uint8_t* to, const uint8_t* choice, const uint8_t* from) {
            links.mix(to, size, choice, maskSize);
            if (from != nullptr) links.move(to, from, size);
        });
    });
}
