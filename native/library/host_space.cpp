// What the host functions ask for. The formulas are fitted to the figures that the vendor's functions return.
#include <algorithm>

#include "library/space.h"
#include "machine/constraint.h"
#include "machine/host.h"

namespace ascsim::library {

using namespace machine;

namespace {

using F = Function;

constexpr uint64_t floatBytes = 4;

Space between(uint64_t least, uint64_t most) {
    const auto limited = [](uint64_t bytes) { return static_cast<uint32_t>(std::min<uint64_t>(bytes, UINT32_MAX)); };
    return {limited(least), limited(std::max(least, most))};
}

Space exactly(uint64_t bytes) { return between(bytes, bytes); }

uint64_t inBlocks(uint64_t bytes) { return roundUp(bytes, blockBytes); }

// The size of the first level of a pairwise tree.
uint64_t powerOfTwoBelow(uint64_t count) { return count <= 2 ? 1 : uint64_t{1} << (63 - __builtin_clzll(count - 1)); }

Space forReduction(const SpaceQuery& query) {
    const uint64_t rows = query.rows, columns = query.columns, rowBytes = columns * query.elementBytes;
    const F function = query.function;
    const bool isProduct = function == F::ReduceProd;
    const bool isOfBytes = (function == F::ReduceAny || function == F::ReduceAll) && query.elementBytes == 1;
    if (query.form == SpaceQuery::downColumns)
        return exactly(query.reusesSource ? 0 : powerOfTwoBelow(rows) * inBlocks(rowBytes));
    if (isOfBytes) return exactly(rows * blockBytes + 2 * inBlocks(columns));
    if (query.reusesSource) return exactly(isProduct ? repeatBytes : 0);
    if (isProduct) return exactly(rows * blockBytes + repeatBytes + inBlocks(powerOfTwoBelow(columns) * floatBytes));
    if (function == F::ReduceSum || function == F::ReduceMean)
        return exactly(rowBytes <= repeatBytes ? 0 : rows * powerOfTwoBelow(columns) * query.elementBytes);
    return exactly(rowBytes <= blockBytes ? 0 : rows * (rowBytes < repeatBytes ? blockBytes : repeatBytes));
}

// The floats that a softmax needs for each row.
uint64_t softmaxFloats(const SpaceQuery& query) {
    const uint64_t columns = query.columns, block = blockBytes / query.elementBytes, repeat = repeatBytes / floatBytes;
    const bool isNarrow = query.elementBytes == 2;
    switch (query.function) {
        case F::SoftmaxFlash:
            return query.form == SpaceQuery::updates ? 2 * columns + 4 * block : columns + block + repeat;
        case F::SoftmaxGrad:
        case F::SoftmaxGradFront:
            if (isNarrow) return 3 * columns + 2 * block + repeat;
            return columns + (query.function == F::SoftmaxGrad ? 2 : 1) * block + repeat;
        case F::SoftmaxFlashV3:
            return 2 * columns + 104;
        case F::SoftmaxFlashV2:
            if (!isNarrow) return block + repeat;
            return columns + (query.form == SpaceQuery::narrowStatistics ? 2 : 1) * block + repeat;
        default:
            return columns + block + repeat;
    }
}

Space forNormalisation(const SpaceQuery& query) {
    const uint64_t rows = query.rows, columns = query.columns, count = rows * columns, size = query.elementBytes;
    const bool isNarrow = size == 2, reuses = query.reusesSource && !isNarrow;
    const uint64_t floatRow = inBlocks(columns * floatBytes), perRow = inBlocks(rows * floatBytes);
    const F function = query.function;
    if (function == F::Normalize || (function == F::LayerNorm && query.form == SpaceQuery::givesRstd)) {
        const uint64_t row = inBlocks(columns * size) / size * floatBytes, more = function == F::LayerNorm ? perRow : 0;
        return between(std::max((isNarrow ? 4 : 2) * row, perRow) + more, (2 * roundUp(rows, 8) + 2) * row + more);
    }
    switch (function) {
        case F::RmsNorm: {
            const uint64_t widened = (isNarrow ? 2 : 1) * floatBytes;
            return between(columns * widened + blockBytes,
                           count * widened + roundUp(rows, blockBytes / size) * floatBytes);
        }
        case F::BatchNorm:
            return between(3 * rows * blockBytes / size * floatBytes + 2 * floatRow,
                           3 * inBlocks(count * floatBytes) + 2 * floatRow);
        case F::LayerNormGrad: {
            const uint64_t copies = isNarrow ? 9 : reuses ? 4 : 6;
            const uint64_t line = copies * columns * size;
            return between(std::min(rows, columns) * line, std::max(rows, columns) * line);
        }
        case F::LayerNormGradBeta:
            return between((isNarrow ? 4 : 2) * columns * floatBytes, (isNarrow ? 4 : 2) * count * floatBytes);
        case F::WelfordUpdate: {
            const uint64_t copies = isNarrow ? 3 : reuses ? 1 : 2;
            return between(copies * repeatBytes, copies * roundUp(count * floatBytes, repeatBytes));
        }
        case F::WelfordFinalize:
            return between(4 * repeatBytes, 2 * repeatBytes + 2 * count * floatBytes);
        default:
            return between((reuses ? 2 : 3) * floatRow + 2 * perRow,
                           (reuses ? 2 : 3) * inBlocks(count * floatBytes) + 2 * perRow);
    }
}

Space forBroadcast(const SpaceQuery& query) {
    const uint64_t rows = query.rows, rowBytes = query.columns * query.elementBytes;
    if (rows == 1) return {};
    if (query.form != SpaceQuery::alongRows) return exactly(blockBytes);
    const uint64_t perBlock = blockBytes / query.elementBytes,
                   ragged = rowBytes % blockBytes == 0 ? 0 : inBlocks(rowBytes);
    return between(perBlock * (blockBytes + ragged), roundUp(rows, 8) * blockBytes + rows * ragged);
}

Space forTopK(const SpaceQuery& query) {
    const auto has = [&](uint8_t form) { return (query.form & form) != 0; };
    const uint64_t indexBytes = has(SpaceQuery::makesIndices) ? 4 : 0;
    if (!has(SpaceQuery::isSmall)) return exactly((16 + indexBytes) * query.columns);
    return exactly((8 + indexBytes + (has(SpaceQuery::takesSmallest) ? 4 : 0)) * query.rows * query.columns + 64);
}

}  // namespace

std::optional<Copies> copiesOf(const SpaceQuery& query) {
    const bool isNarrow = query.elementBytes == 2, reuses = query.reusesSource;
    const auto byType = [&](uint32_t narrow, uint32_t wide) {
        return isNarrow ? Copies{narrow, narrow} : Copies{wide, wide};
    };
    // clang-format off
    switch (query.function) {
        case F::Log: case F::Log10: case F::Silu: case F::Swish: return byType(0, 0);
        case F::Round: return byType(1, 0);
        case F::Sigmoid: case F::Xor: return byType(1, 1);
        case F::Floor: return byType(2, 0);
        case F::Acosh: case F::Ceil: case F::Trunc: return byType(2, 1);
        case F::Asinh: case F::Sign: return byType(3, 3);
        case F::Axpy: case F::Frac: case F::GeGLU: return byType(4, 0);
        case F::Atanh: case F::Sinh: case F::Tanh: return byType(4, 1);
        case F::ReGlu: case F::SwiGLU: return byType(6, 0);
        case F::Acos: case F::Asin: case F::Cosh: return byType(6, 2);
        case F::Fmod: return byType(8, 1);
        case F::Cos: case F::Sin: return byType(8, reuses ? 2 : 3);
        case F::Erf: return byType(8, 3);
        case F::Tan: return byType(10, 4);
        case F::Atan: return byType(12, 5);
        case F::Digamma: return byType(16, reuses ? 6 : 7);
        case F::Erfc: return byType(16, 7);
        case F::Lgamma: return byType(26, reuses ? 7 : 8);
        case F::Log2: return isNarrow ? Copies{1, 2} : Copies{0, 0};
        case F::Gelu: return isNarrow ? Copies{3, 6} : Copies{3, 3};
        case F::Exp: return isNarrow ? Copies{4, 8} : byType(0, reuses ? 2 : 3);
        default: return {};
    }
    // clang-format on
}

Space spaceAskedFor(const SpaceQuery& query) {
    const uint64_t rows = query.rows, columns = query.columns, count = rows * columns, size = query.elementBytes;
    const uint64_t bytes = count * size;
    const bool isNarrow = size == 2;
    if (query.function == F::ReGlu && size == floatBytes) return exactly(repeatBytes);
    if (query.function == F::Acosh && !isNarrow) return between(repeatBytes, std::max(bytes, 4 * repeatBytes));
    if (const std::optional<Copies> copies = copiesOf(query))
        return between(copies->least * repeatBytes, copies->most * bytes);
    switch (query.function) {
        case F::ClampMax:
        case F::ClampMin:
            return between(repeatBytes / size, count);
        case F::DropOut:
            return between(2 * repeatBytes, 8 * count);
        case F::Power: {
            const uint64_t more = (query.form & SpaceQuery::hasScalar) != 0;
            if ((query.form & SpaceQuery::ofIntegers) != 0)
                return between((6 + more) * repeatBytes, (6 + more) * bytes);
            if (isNarrow) return between(8 * repeatBytes, 14 * bytes + repeatBytes);
            return between((5 + more) * repeatBytes, (4 + more) * bytes + repeatBytes);
        }
        case F::ReduceXorSum:
            return exactly((query.reusesSource ? 2 : 3) * std::max(bytes, repeatBytes));
        case F::AscendQuant:
            return between(2 * repeatBytes, inBlocks(2 * count));
        case F::AscendDequant:
            return between((72 + 2 * columns) * floatBytes, (72 + columns + count) * floatBytes);
        case F::Sum:
            return exactly(inBlocks(roundUp(bytes, repeatBytes) / repeatBytes * size));
        case F::Mean:
            return exactly(query.form == SpaceQuery::widens
                               ? roundUp(count, 16) * floatBytes + inBlocks(roundUp(count, 64) / 64)
                               : inBlocks(roundUp(bytes, repeatBytes) / repeatBytes));
        case F::CumSum:
            if (query.form == SpaceQuery::downColumns) return exactly(isNarrow ? count * floatBytes : 0);
            return between(16 * columns * (size + 4), roundUp(rows, 16) * columns * (size + 4));
        case F::RmsNorm:
        case F::LayerNorm:
        case F::DeepNorm:
        case F::GroupNorm:
        case F::BatchNorm:
        case F::Normalize:
        case F::LayerNormGrad:
        case F::LayerNormGradBeta:
        case F::WelfordUpdate:
        case F::WelfordFinalize:
            return forNormalisation(query);
        case F::Broadcast:
            return forBroadcast(query);
        case F::TopK:
            return forTopK(query);
        case F::Select: {
            const uint64_t halves = std::max(inBlocks(2 * count), 2 * repeatBytes);
            const uint64_t fixed = 2 * repeatBytes + (query.form == SpaceQuery::copiesMask ? count : 0);
            return between(fixed + std::min<uint64_t>(halves, 8192), fixed + halves);
        }
        case F::AscendAntiQuant:
            if ((query.form & SpaceQuery::widens) == 0) return {};
            if ((query.form & SpaceQuery::transposes) != 0 && rows == 1)
                return between(4 * repeatBytes, columns * floatBytes);
            return exactly((query.form & SpaceQuery::transposes) != 0 ? rows * 80 * floatBytes
                                                                      : rows * repeatBytes + 2 * columns * floatBytes);
        case F::SoftMax:
        case F::LogSoftMax:
        case F::SoftmaxFlash:
        case F::SoftmaxFlashV2:
        case F::SoftmaxFlashV3:
        case F::SoftmaxGrad:
        case F::SoftmaxGradFront:
            return between(softmaxFloats(query) * floatBytes, rows * softmaxFloats(query) * floatBytes);
        case F::ReduceSum:
        case F::ReduceMean:
        case F::ReduceProd:
        case F::ReduceMax:
        case F::ReduceMin:
        case F::ReduceAny:
        case F::ReduceAll:
            return forReduction(query);
        case F::Sort:
            return exactly(8 * columns);
        case F::Pad:
            return between(4 * repeatBytes, roundUp(count, 16) * 64);
        case F::UnPad:
            return {};
        default: {
            // Programs divide by these sizes and make buffers of them, so an estimate is never 0.
            const Space estimate = leastSpace(query);
            return between(std::max<uint64_t>(estimate.least, blockBytes), estimate.most);
        }
    }
}

}  // namespace ascsim::library

using namespace ascsim;

Space ascsim_temporary_space(const SpaceQuery& query) { return library::spaceAskedFor(query); }

Space ascsim_temporary_factor(const SpaceQuery& query) {
    using F = Function;
    const F function = query.function;
    const bool isNarrow = query.elementBytes == 2;
    if (function == F::Power) {
        const uint32_t more = (query.form & SpaceQuery::hasScalar) != 0;
        return (query.form & SpaceQuery::ofIntegers) != 0 ? Space{6 + more, 0} : Space{isNarrow ? 14 : 4 + more, 256};
    }
    if (function == F::Lgamma && isNarrow) return {13, 0};
    const std::optional<library::Copies> copies = library::copiesOf(query);
    return {copies && !(function == F::Axpy && !isNarrow) ? copies->most : 1, 0};
}

void ascsim_check_tiling_room(Call call, const SpaceQuery& query, uint32_t bytes) {
    SpaceQuery other = query;
    other.form = 1;
    const int64_t least = std::min(library::spaceAskedFor(query).least, library::spaceAskedFor(other).least);
    const std::lock_guard guard(machine::lock());
    machine::checkConstraints(call, constraints::TilingRoom{.localWorkSpaceSize = bytes, .leastSize = least});
}

void ascsim_check_flash_v3_sizes(Call call, uint32_t dataBytes, uint32_t statisticBytes, bool isBasicBlock) {
    const std::lock_guard guard(machine::lock());
    machine::checkConstraints(
        call, constraints::FlashV3Sizes{
                  .dataTypeSize1 = dataBytes, .dataTypeSize2 = statisticBytes, .isBasicBlock = isBasicBlock});
}

void ascsim_check_norm_outputs(Call call, bool lacksRstd, bool isOnlyOutput) {
    const std::lock_guard guard(machine::lock());
    machine::checkConstraints(call, constraints::NormOutputs{.lacksRstd = lacksRstd, .isOnlyOutput = isOnlyOutput});
}
