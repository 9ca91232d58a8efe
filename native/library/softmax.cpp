// Softmax, with its flash and gradient forms. Padding is computed like data, but is in no maximum or sum.
#include <cmath>

#include "api/sync/pipes.h"
#include "api/vector/computation.h"
#include "api/vector/convert.h"
#include "library/routine.h"
#include "machine/core/core.h"

namespace ascsim::library {

namespace {

using F = Function;

// LogSoftMaxTiling has the same fields.
const SoftMaxTiling& tilingOf(const SoftmaxShape& shape) { return *static_cast<const SoftMaxTiling*>(shape.tiling); }

// The shape comes from the call, or else from the source tensor, or else from the tiling.
AscendC::SoftMaxShapeInfo sizesOf(const SoftmaxShape& shape) {
    AscendC::SoftMaxShapeInfo sizes = shape.given;
    if (sizes.srcM == 0 || sizes.srcK == 0) {
        AscendC::ShapeInfo info;
        ascsim_shape(shape.ofSource, &info);
        const auto flatten = [](const uint32_t* dims, int rank, uint32_t& rows, uint32_t& columns) {
            rank = std::min(rank, AscendC::K_MAX_SHAPE_DIM);
            if (rank == 0) return;
            rows = 1;
            for (int i = 0; i + 1 < rank; ++i) rows *= dims[i];
            columns = dims[rank - 1];
        };
        // A call with no rows, as on the last core, says so.
        if (sizes.srcK == 0 && shape.tiling != nullptr) sizes = {tilingOf(shape).srcM, tilingOf(shape).srcK};
        flatten(info.shape, info.shapeDim, sizes.srcM, sizes.srcK);
        flatten(info.originalShape, info.originalShapeDim, sizes.oriSrcM, sizes.oriSrcK);
    }
    if (shape.config.oriSrcM != 0 && shape.config.oriSrcK != 0) sizes.oriSrcK = shape.config.oriSrcK;
    if (sizes.oriSrcK == 0) sizes.oriSrcK = sizes.srcK;
    return sizes;
}

bool findGrid(const Request& request, const SoftmaxShape& shape, Grid& grid) {
    const AscendC::SoftMaxShapeInfo sizes = sizesOf(shape);
    grid = {sizes.srcM, sizes.oriSrcK, sizes.srcK, sizes.srcK, shape.isNz};
    if (shape.config.oriSrcK == 0) checkBasicBlock(request, grid.rows, grid.pitch);
    return requireThat(sizes.srcK != 0, request.call, "softmaxShapeInfo", "give the source's shape") &&
           requireMultiple(request.call, "srcK", sizes.srcK, shape.isNz ? 16 : perBlock(request.type)) &&
           requireRange(request.call, "oriSrcK", sizes.oriSrcK, 1, sizes.srcK);
}

uint64_t rowsAtOnce(const SoftmaxShape& shape, const Grid& grid) {
    return std::min<uint64_t>(std::max(tilingOf(shape).splitM, 1u), grid.rows);
}

// One value for each row, repeated to fill a block unless the rows are packed.
Grid statisticsOf(const Grid& data, Type type, bool isPacked) {
    return isPacked ? column(data.rows) : dataOf(data.rows, perBlock(type), perBlock(type));
}

void storeEach(const Matrix& to, const Values& perRow) {
    if (!to) return;
    const Values repeated = room(to.rows, to.covered);
    for (uint64_t row = 0; row < to.rows; ++row) std::fill_n(repeated[row], to.covered, perRow.data[row]);
    to.store(repeated);
}

float larger(float a, float b) { return a > b || a != a ? a : b; }

float largestOf(const float* x, uint64_t count) {
    float largest = x[0];
    bool anyNan = false;
    for (uint64_t i = 0; i < count; ++i) {
        largest = std::max(largest, x[i]);
        anyNan |= x[i] != x[i];
    }
    return anyNan ? NAN : largest;
}

float sumOf(const float* x, uint64_t count) {
    double sum = 0;
    for (uint64_t i = 0; i < count; ++i) sum += x[i];
    return sum;
}

// Replaces each x by exp(x - shift), with the vector unit's own loop.
void exponentiate(float* x, uint64_t count, float shift) {
    for (uint64_t i = 0; i < count; ++i) x[i] -= shift;
    constexpr Operation exp{VectorOp::Exp, Type::Float, Type::Float};
    uint8_t* bytes = reinterpret_cast<uint8_t*>(x);
    vector::Computation(exp, 0, core().vector)(bytes, bytes, nullptr, count);
}

// The pseudo-average shift of SoftmaxFlashV3. Returns the row's mean.
float shiftByParts(float* x, uint64_t count, float gain) {
    constexpr uint64_t parts = 8, head = 512, lanes = 64;
    // The documented grouping: whole repeats of the first 512 elements, and one block of each later repeat.
    double sums[parts] = {};
    for (uint64_t i = 0; i < count; ++i) sums[i < head ? i / lanes : i % lanes / parts] += x[i];
    const uint64_t length = count / parts;
    double mean = 0;
    for (const double sum : sums) mean += sum / count;
    for (uint64_t i = 0; i < count; ++i) x[i] -= static_cast<float>((mean - sums[i / length] / length) * gain);
    return mean;
}

bool checkShifts(Call call, const AscendC::SoftMaxParams& params, const Grid& grid, bool updates) {
    requireMultiple(call, "srcM", grid.rows, 8);
    return requireRange(call, "splitMeanCnt", params.splitMeanCnt, 8, 8) &&
           requireRange(call, "srcK", grid.pitch, 512, UINT32_MAX) && requireMultiple(call, "srcK", grid.pitch, 64) &&
           requireRange(call, "oriSrcK", grid.columns, grid.pitch, grid.pitch) &&
           (!updates || requireRange(call, "loopCnt", params.loopCnt, 1, UINT32_MAX));
}

}  // namespace

}  // namespace ascsim::library

using namespace ascsim;
using namespace ascsim::library;

void ascsim_softmax(const Request& request, const SoftmaxTensors& tensors, Type statistics, const SoftmaxShape& shape,
                    bool updates, const AscendC::SoftMaxParams* shifts) {
    Grid grid;
    if (!runsHere(request) || !findGrid(request, shape, grid)) return;
    if (shifts != nullptr && !checkShifts(request.call, *shifts, grid, updates)) return;
    const Function function = request.function;
    checkConstraints(request.call,
                     constraints::Softmax{.srcM = shape.given.srcM,
                                          .oriSrcM = shape.given.oriSrcM,
                                          .hasMode = shape.config.mode != AscendC::SoftmaxMode::SOFTMAX_NORMAL,
                                          .isFlashV2 = function == F::SoftmaxFlashV2,
                                          .isFlashV3 = function == F::SoftmaxFlashV3,
                                          .isNz = shape.isNz});
    const bool isPacked =
        function == F::SoftmaxFlashV2 && shape.config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC;
    if (!requireThat(tensors.rowMax == nullptr || isPacked, request.call, "config.mode",
                     "be SOFTMAX_OUTPUT_WITHOUT_BRC in the form with outReduceMax, which otherwise does nothing")) {
        return;
    }

    Routine routine(request, Op::HighLevelVector, function == F::LogSoftMax ? Sharing::Discouraged : Sharing::InPlace);
    const Grid perRow = statisticsOf(grid, statistics, isPacked);
    const auto ifUpdating = [&](const Tensor* tensor) { return updates ? tensor : nullptr; };
    const Matrix dst = routine.write("dst", tensors.dst, grid), src = routine.read("src", tensors.src, grid);
    const Matrix sum = routine.write("sum", tensors.sum, perRow, statistics);
    const Matrix max = routine.write("max", tensors.max, perRow, statistics);
    const Matrix mean = routine.write("mean", tensors.mean, perRow, statistics);
    const Matrix rowMax = routine.write("outReduceMax", ifUpdating(tensors.rowMax), perRow, statistics);
    const Matrix expMax =
        routine.write("expMax", ifUpdating(tensors.expMax), statisticsOf(grid, request.type, isPacked));
    const Matrix inSum = routine.read("inSum", ifUpdating(tensors.inSum), perRow, statistics);
    const Matrix inMax = routine.read("inMax", ifUpdating(tensors.inMax), perRow, statistics);
    const Matrix inMean = routine.read("inMean", ifUpdating(tensors.inMean), perRow, statistics);
    routine.useSpace(rowsAtOnce(shape, grid), grid.columns);

    const bool isGiven = function == F::SimpleSoftMax;
    const bool divides = function != F::SoftmaxFlashV2 && function != F::SoftmaxFlashV3;
    const auto body = [&] {
        const Values data = src.load(), oldSums = inSum.load(), oldMaxima = inMax.load(), oldMeans = inMean.load();
        checkDomain(request, src, data);
        const Values sums = room(grid.rows, 1), maxima = room(grid.rows, 1), means = room(grid.rows, 1);
        const Values ownMaxima = room(grid.rows, 1), factors = room(grid.rows, 1);
        for (uint64_t row = 0; row < grid.rows; ++row) {
            float* x = data[row];
            float shift = 0, oldMax = updates ? *oldMaxima[row] : -INFINITY;
            if (shifts != nullptr) {
                const float gain = shifts->alpha / (1 - shifts->alpha), own = shiftByParts(x, grid.columns, gain);
                *means[row] = updates ? (own + *oldMeans[row] * (shifts->loopCnt - 1)) / shifts->loopCnt : own;
                shift = (own - *means[row]) * gain;
                if (updates) oldMax += (*oldMeans[row] - *means[row]) * gain;
            }
            *ownMaxima[row] = isGiven ? oldMax : largestOf(x, grid.columns);
            *maxima[row] = larger(*ownMaxima[row] + shift, oldMax);
            exponentiate(x, grid.covered, *maxima[row] - shift);
            *factors[row] = std::exp(oldMax - *maxima[row]);
            const float carried = !updates ? 0 : isGiven ? *oldSums[row] : *factors[row] * *oldSums[row];
            const float total = *sums[row] = isGiven ? carried : carried + sumOf(x, grid.columns);
            if (function == F::SoftmaxFlash) *factors[row] = carried / total;
            for (uint64_t i = 0; i < grid.covered && divides; ++i) x[i] /= total;
            // The documented function takes the logarithm to base 10.
            for (uint64_t i = 0; i < grid.covered && function == F::LogSoftMax; ++i) x[i] = std::log10(x[i]);
        }
        dst.store(data);
        storeEach(sum, sums);
        storeEach(max, maxima);
        storeEach(mean, means);
        storeEach(rowMax, ownMaxima);
        storeEach(expMax, factors);
    };
    routine.run(isGiven ? 3 : 4 + divides + 3 * (shifts != nullptr), body, [&](const Links& links) {
        links.elements(dst, src, isGiven ? 0 : grid.columns);
        for (const Matrix* result : {&dst, &sum, &max, &expMax}) {
            if (!isGiven) links.rows(*result, src);
            links.rows(*result, inMax);
            links.rows(*result, inMean);
        }
        links.rows(rowMax, src);
        links.rows(mean, src);
        links.rows(mean, inMean);
        links.rows(sum, inSum);
        if (divides) links.rows(dst, inSum);
        if (divides) links.rows(expMax, inSum);
    });
}

void ascsim_softmax_gradient(const Request& request, const Tensor* dst, const Tensor* grad, const Tensor* src,
                             const SoftmaxShape& shape, bool onlySums) {
    Grid grid;
    if (!runsHere(request) || !findGrid(request, shape, grid)) return;
    Routine routine(request, Op::HighLevelVector, Sharing::InPlace);
    const Matrix result = routine.write("dst", dst, onlySums ? statisticsOf(grid, request.type, false) : grid);
    const Matrix gradients = routine.read("grad", grad, grid), outputs = routine.read("src", src, grid);
    routine.useSpace(rowsAtOnce(shape, grid), grid.columns);
    const auto body = [&] {
        const Values dy = gradients.load(), y = outputs.load(), sums = room(grid.rows, 1);
        for (uint64_t row = 0; row < grid.rows; ++row) {
            double sum = 0;
            for (uint64_t i = 0; i < grid.columns; ++i) sum += dy[row][i] * y[row][i];
            *sums[row] = sum;
            for (uint64_t i = 0; i < grid.covered; ++i) y[row][i] *= dy[row][i] - *sums[row];
        }
        onlySums ? storeEach(result, sums) : result.store(y);
    };
    routine.run(onlySums ? 2 : 4, body, [&](const Links& links) {
        for (const Matrix* source : {&gradients, &outputs}) {
            links.rows(result, *source);
            if (!onlySums) links.elements(result, *source, grid.columns);
        }
    });
}

bool ascsim_adjust_softmax(const Request& request, const Tensor* result, const Tensor* max, Type maxType, uint32_t from,
                           float to, const SoftmaxShape& shape, bool isPacked) {
    Grid grid;
    if (!runsHere(request) || !findGrid(request, shape, grid)) return false;
    checkConstraints(request.call, constraints::AdjustSoftmax{.hasStepSizeMode = isPacked, .isNz = shape.isNz});
    Routine routine(request, Op::HighLevelVector);
    const Matrix maxima =
        routine.read("maxTensor", max, dataOf(grid.rows, 1, isPacked ? 1 : perBlock(maxType)), maxType);
    const Matrix data = routine.use("softMaxRes", result, Access::Update, grid, request.type);
    const auto matches = [&](uint64_t row) { return std::memcmp(maxima.at(row), &from, bytesOf(maxType)) == 0; };
    bool found = false;
    const auto body = [&] {
        const Values values = data.load();
        for (uint64_t row = 0; row < grid.rows; ++row) {
            if (!matches(row)) continue;
            std::fill_n(values[row], grid.covered, to);
            found = true;
        }
        if (found) data.store(values);
    };
    routine.run(1, body, [&](const Links& links) {
        links.rows(data, maxima);
        for (uint64_t row = 0; row < grid.rows; ++row) {
            data.forEachPiece(0, matches(row) ? 0 : grid.covered, [&](uint64_t first, uint64_t count) {
                links.move(data.at(row, first), data.at(row, first), count * bytesOf(data.type));
            });
        }
    });
    orderPipes(request.call, Pipe::V, Pipe::S);
    return found;
}
