#include "library/matmul/geometry.h"

#include <algorithm>

namespace ascsim::matmul {

namespace {

struct Layout {
    int64_t b, s, n, g, d;
};

struct Placement {
    int64_t offset, pitch;
};

bool isInterleaved(LayoutMode mode) { return mode == LayoutMode::BSNGD || mode == LayoutMode::SBNGD; }

Placement interleaved(LayoutMode mode, const Layout& of, int64_t index) {
    const int64_t heads = std::max<int64_t>(of.n * of.g, 1);
    if (mode == LayoutMode::SBNGD) return {index * of.d, of.b * heads * of.d};
    return {(index / heads * of.s * heads + index % heads) * of.d, heads * of.d};
}

int64_t partsOfK(const MatmulState& state) {
    return state.hasPartialOutput ? divideUp(state.tiling.singleCoreK, state.tiling.baseK) : 1;
}

Factor factorOf(const MatmulState& state, int side, bool isDense) {
    const MatmulOperand& operand = state.factors[side];
    const auto& t = state.tiling;
    const int64_t lines = side == 0 ? (isDense ? t.singleCoreM : t.M) : (isDense ? t.singleCoreN : t.N);
    const int64_t depth = (isDense ? t.singleCoreK : side == 0 ? t.Ka : t.Kb) / (side == 1 && state.isSparse ? 2 : 1);
    const bool isBanded = operand.format == CubeFormat::NZ;
    const bool hasLinesAsRows = (operand.isTransposed != (operand.format == CubeFormat::COLUMN_MAJOR)) == (side == 1);
    const int64_t rows = hasLinesAsRows ? lines : depth, columns = hasLinesAsRows ? depth : lines;
    // The 950 takes rows straight from UB, where each starts on 32 bytes.
    const int64_t unit = operand.localBytes != 0 && chip().coresShareMemories ? rowElements(operand.type) : 1;
    return {operand.tensor, isBanded, hasLinesAsRows, isBanded ? up(rows, fractalRows) : up(columns, unit)};
}

}  // namespace

int64_t blockCount(const MatmulState& state) {
    const auto& t = state.tiling;
    if (t.singleCoreM <= 0 || t.singleCoreN <= 0 || t.singleCoreK <= 0) return 0;
    return divideUp(t.singleCoreM, t.baseM) * divideUp(t.singleCoreN, t.baseN) * partsOfK(state);
}

// The order names the axis that is crossed first. It is crossed in strips as wide as the other axis's step.
Block blockAt(const MatmulState& state, int64_t index) {
    const auto& t = state.tiling;
    const int64_t part = index % partsOfK(state);
    index /= partsOfK(state);
    const bool isRowFirst = t.iterateOrder != 1;
    const int64_t rowBlocks = divideUp(t.singleCoreM, t.baseM), columnBlocks = divideUp(t.singleCoreN, t.baseN);
    const int64_t along = isRowFirst ? rowBlocks : columnBlocks, across = isRowFirst ? columnBlocks : rowBlocks;
    const int64_t step = std::max(isRowFirst ? t.stepN : t.stepM, 1), stripStart = index / (along * step) * step;
    const int64_t width = std::min(step, across - stripStart), inside = index - stripStart * along;
    const int64_t first = inside / width, second = stripStart + inside % width;
    const int64_t row = (isRowFirst ? first : second) * t.baseM, column = (isRowFirst ? second : first) * t.baseN;
    const int64_t steps =
        state.hasPartialOutput ? std::min<int64_t>(t.baseK, t.singleCoreK - part * t.baseK) : t.singleCoreK;
    return {row,
            column,
            std::min<int64_t>(t.baseM, t.singleCoreM - row),
            std::min<int64_t>(t.baseN, t.singleCoreN - column),
            part * t.baseK,
            steps};
}

bool isWanted(const MatmulState& state, const Block& block) {
    const int64_t row = block.row / state.tiling.baseM, column = block.column / state.tiling.baseN;
    return state.triangle == Triangle::Whole || (state.triangle == Triangle::Upper ? column >= row : column <= row);
}

Inputs inputsOf(const MatmulState& state) {
    return {{factorOf(state, 0, state.factors[0].isWhole), factorOf(state, 1, state.factors[1].isWhole)},
            state.bias.tensor,
            state.version};
}

int64_t bandColumnsOf(const MatmulState& state) {
    if (widthInBits(state.c.type) == 8) return 2 * fractalRows;
    return state.splitsChannels && state.c.type == Type::Float ? fractalRows / 2 : fractalRows;
}

Target denseTarget(const MatmulState& state, const Tensor& tensor, int64_t rows, int64_t columns, uint8_t atomic) {
    const int64_t unit = state.c.format == CubeFormat::ND_ALIGN ? rowElements(state.c.type)
                         : state.c.format == CubeFormat::NZ     ? bandColumnsOf(state)
                                                                : 1;
    return {tensor, tensor.memory == Memory::L1 ? up(rows, fractalRows) : rows, up(columns, unit), atomic};
}

Target wholeTarget(const MatmulState& state, const Tensor& tensor, uint8_t atomic) {
    const auto& t = state.tiling;
    if (tensor.memory != Memory::GM) return denseTarget(state, tensor, t.singleCoreM, t.singleCoreN, atomic);
    return denseTarget(state, tensor, t.M, state.outputN > 0 ? state.outputN : t.N, atomic);
}

void forEachRun(const MatmulState& state, const Target& target, const Block& block,
                FunctionRef<void(int64_t, int64_t)> visit) {
    const int64_t width = widthInBits(state.c.type) / 8, band = bandColumnsOf(state);
    if (state.c.format == CubeFormat::NZ) {
        for (int64_t column = block.column; column < block.column + block.columns; column += band) {
            visit((column * target.rows + block.row * band) * width, block.rows * band * width);
        }
        return;
    }
    if (state.c.format == CubeFormat::COLUMN_MAJOR) {
        for (int64_t column = block.column; column < block.column + block.columns; ++column)
            visit((column * target.rows + block.row) * width, block.rows * width);
        return;
    }
    const int64_t columns = denseTarget(state, {}, block.rows, block.columns).pitch;
    for (int64_t row = block.row; row < block.row + block.rows; ++row)
        visit((row * target.pitch + block.column) * width, columns * width);
}

Inputs batchInputs(const MatmulState& state, const MatmulBatch& batch, int64_t index, int64_t outputIndex) {
    const auto& t = state.tiling;
    const Layout layouts[] = {{t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD},
                              {t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD}};
    Inputs inputs{
        {},
        advanced(state.bias.tensor, state.hasBatchedBias ? bytesOf(state.bias.type, outputIndex * t.singleCoreN) : 0),
        state.version + ((index + 1) << 40)};
    for (const int side : {0, 1}) {
        const MatmulOperand& operand = state.factors[side];
        const int64_t own = index * batch.counts[side] / std::max(batch.counts[0], batch.counts[1]);
        Factor& factor = inputs.factors[side] = factorOf(state, side, true);
        const int64_t lines = side == 0 ? t.singleCoreM : t.singleCoreN;
        const int64_t size = factor.isBanded ? factor.pitch * up(factor.hasLinesAsRows ? t.singleCoreK : lines,
                                                                 rowElements(operand.type))
                                             : lines * t.singleCoreK;
        Placement place{own * (batch.strides[side] != 0 ? batch.strides[side] : size), factor.pitch};
        if (isInterleaved(operand.layout)) place = interleaved(operand.layout, layouts[side], own);
        factor.tensor = advanced(factor.tensor, bytesOf(operand.type, place.offset));
        factor.pitch = place.pitch;
    }
    return inputs;
}

Target batchTarget(const MatmulState& state, const Target& first, int64_t index) {
    const auto& t = state.tiling;
    Placement place{index * first.rows * first.pitch, first.pitch};
    if (isInterleaved(state.c.layout)) {
        place = interleaved(state.c.layout,
                            {t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2}, index);
    }
    return {advanced(first.tensor, bytesOf(state.c.type, place.offset)), first.rows, place.pitch, first.atomic};
}

int64_t batchReduction(const MatmulState& state) {
    const auto& t = state.tiling;
    return t.CLayoutInfoG == 1 ? std::max({t.ALayoutInfoG, t.BLayoutInfoG, 1}) : 1;
}

}  // namespace ascsim::matmul
