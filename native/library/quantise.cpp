// Quantisation and its inverses, rounded after each documented step.
#include <cmath>

#include "api/vector/lanes.h"
#include "library/routine.h"

using namespace ascsim;
using namespace ascsim::library;

namespace {

Values valuesOf(const Matrix& tensor, const Factor& factor, uint64_t count) {
    if (tensor) return tensor.load();
    const Values values = room(1, count);
    std::fill_n(values.data, count, factor.value);
    return values;
}

// The rows and columns of a scale or an offset: from the call, or else from the tensor's shape, or else one group.
Grid groupsOf(const Factor& factor, uint32_t height, uint32_t width, const Grid& data, bool isTransposed) {
    if (height != 0 && width != 0) return dataOf(height, width, width);
    AscendC::ShapeInfo info;
    ascsim_shape(factor.shape, &info);
    if (info.shapeDim == 2) return dataOf(info.shape[0], info.shape[1], info.shape[1]);
    return isTransposed ? column(data.rows) : line(data.columns);
}

}  // namespace

void ascsim_quantise(const Request& request, const Tensor* dst, const Tensor* src, Factor scale, Factor offset,
                     uint64_t count, const AscendC::AscendQuantConfig& config) {
    if (!runsHere(request)) return;
    const bool hasChannels = scale.tensor != nullptr;
    if (config.calcCount != 0 && config.workLocalSize != 0 && (!hasChannels || config.scaleCount != 0)) {
        count = config.calcCount;
        scale.count = offset.count = config.scaleCount;
    }
    if (hasChannels && count != 0 &&
        !(requireRange(request.call, "scaleCount", scale.count, 1, count) &&
          requireMultiple(request.call, "calCount", count, scale.count) &&
          (offset.tensor == nullptr ||
           requireRange(request.call, "offsetCount", offset.count, scale.count, scale.count)))) {
        return;
    }
    if (hasChannels) requireMultiple(request.call, "scaleCount", scale.count, 32);
    const uint64_t columns = hasChannels && count != 0 ? scale.count : count;
    const Grid grid = dataOf(columns == 0 ? 0 : count / columns, columns, columns);

    Routine routine(request, Op::HighLevelVector, Sharing::InPlace);
    const Matrix result = routine.write("dst", dst, grid, Type::Int8), source = routine.read("src", src, grid);
    const Matrix scales = routine.read("scale", scale.tensor, line(columns));
    const Matrix offsets = routine.read("offset", offset.tensor, line(columns));
    routine.takes(scale.value), routine.takes(offset.value);
    routine.useSpace(1, count);
    const auto body = [&] {
        const Values x = source.load(), a = valuesOf(scales, scale, columns), b = valuesOf(offsets, offset, columns);
        const auto exceedsHalf = [](float factor) { return std::fabs(factor) > 65504; };
        checkConstraints(
            request.call,
            constraints::Quantise{.scaleCount = config.scaleCount,
                                  .offsetCount = offsets ? config.offsetCount : config.scaleCount,
                                  .workLocalSize = config.workLocalSize,
                                  .bytesGiven = request.temporary ? static_cast<int64_t>(request.temporary->bytes) : 0,
                                  .exceedsHalf = scales ? scales.holdsAny(a, exceedsHalf) : exceedsHalf(scale.value)});
        roundTo(Type::Half, x.data, count);
        roundTo(Type::Half, a.data, columns);
        roundTo(Type::Half, b.data, columns);
        for (uint64_t row = 0; row < grid.rows; ++row) {
            for (uint64_t i = 0; i < columns; ++i) x[row][i] *= a.data[i];
            roundTo(Type::Half, x[row], columns);
            for (uint64_t i = 0; i < columns; ++i) x[row][i] += b.data[i];
        }
        roundTo(Type::Half, x.data, count);
        result.store(x);
    };
    routine.run(request.type == Type::Half ? 2 : 3, body, [&](const Links& links) {
        for (const Matrix* each : {&source, &scales, &offsets}) links.elements(result, *each);
    });
}

void ascsim_dequantise(const Request& request, const Tensor* dst, const Tensor* src, Type scaleType,
                       const Factor& scale, AscendC::DequantParams params, bool foldsOneRow) {
    if (!runsHere(request) || !requireMultiple(request.call, "n", params.n, perBlock(Type::Int32)) ||
        !requireRange(request.call, "calCount", params.calCount, 1, params.n)) {
        return;
    }
    const uint64_t columns = params.calCount;
    if (foldsOneRow && params.m == 1 && columns % perBlock(request.type) == 0 && params.n % columns == 0)
        params = {params.n / params.calCount, params.calCount, params.calCount};
    // The low half of a 64-bit scale is a float.
    const bool isPacked = scaleType == Type::UInt64;

    Routine routine(request, Op::HighLevelVector, Sharing::Discouraged, scaleType);
    const Matrix result =
        routine.write("dst", dst, dataOf(params.m, columns, roundUp(params.n, perBlock(request.type))));
    const Matrix source = routine.read("src", src, dataOf(params.m, columns, params.n), Type::Int32);
    const Matrix scales = routine.read("deqScale", scale.tensor, line(columns), scaleType);
    routine.takes(scale.value);
    if (request.type != Type::Float) routine.useSpace(params.m, columns);
    const auto body = [&] {
        const Values x = source.load(), factors = isPacked ? room(1, columns) : valuesOf(scales, scale, columns);
        for (uint64_t i = 0; i < columns && isPacked && scales; ++i)
            factors.data[i] = vector::loadAs<float>(scales.at(0, i));
        for (uint64_t row = 0; row < params.m; ++row) {
            for (uint64_t i = 0; i < columns; ++i) x[row][i] *= factors.data[i];
        }
        result.store(x);
    };
    requireThat(!isPacked || scale.tensor != nullptr, request.call, "deqScale", "be a tensor if its type is uint64_t");
    routine.run(3, body, [&](const Links& links) {
        links.elements(result, source);
        links.elements(result, scales);
    });
}

void ascsim_antiquantise(const Request& request, const Tensor* dst, const Tensor* src, Type srcType,
                         const Factor& offset, const Factor& scale, uint32_t k, bool isTransposed,
                         const AscendC::AntiQuantShapeInfo& shape) {
    if (!runsHere(request)) return;
    if (widthInBits(srcType) == 0) vector::unsupportedTypes(request.call, request.type, srcType);
    const uint64_t count = src->bytes * 8 / widthInBits(srcType);
    checkConstraints(request.call, constraints::Antiquantise{.bytesOfSrc = static_cast<int64_t>(src->bytes)});
    Grid grid = line(count), groups = line(1);
    if (scale.tensor != nullptr) {
        if (!requireRange(request.call, "k", k, 1, count)) return;
        if (isTransposed) requireMultiple(request.call, "k", k, perBlock(srcType));
        grid = isTransposed ? dataOf(count / k, k, k) : dataOf(k, count / k, count / k);
        groups = offset.tensor != nullptr ? groupsOf(offset, shape.offsetHeight, shape.offsetWidth, grid, isTransposed)
                                          : groupsOf(scale, shape.scaleHeight, shape.scaleWidth, grid, isTransposed);
        const uint64_t along = isTransposed ? groups.columns : groups.rows;
        const bool spans = isTransposed ? groups.rows == grid.rows : groups.columns == grid.columns;
        if (!requireThat(spans && along != 0 && k % along == 0, request.call, "shapeInfo",
                         "have the source's N on one axis, and a divisor of k on the other")) {
            return;
        }
    }
    const auto groupOf = [&](uint64_t row, uint64_t i) {
        return row / (grid.rows / groups.rows) * groups.columns + i / (grid.columns / groups.columns);
    };

    Routine routine(request, Op::HighLevelVector, Sharing::None, srcType);
    const Matrix result = routine.write("dst", dst, grid), source = routine.read("src", src, grid, srcType);
    const Matrix offsets = routine.read("offset", offset.tensor, groups),
                 scales = routine.read("scale", scale.tensor, groups);
    routine.takes(scale.value), routine.takes(offset.value);
    if (request.type == Type::BFloat16) routine.useSpace(1, std::min<uint64_t>(count, 128), SpaceQuery::widens);
    const auto body = [&] {
        const uint64_t factors = groups.rows * groups.columns;
        const Values x = source.load(), b = valuesOf(offsets, offset, factors), a = valuesOf(scales, scale, factors);
        for (uint64_t row = 0; row < grid.rows; ++row) {
            for (uint64_t i = 0; i < grid.columns; ++i) x[row][i] += b.data[groupOf(row, i)];
            if (request.type == Type::Half) roundTo(Type::Half, x[row], grid.columns);
            for (uint64_t i = 0; i < grid.columns; ++i) x[row][i] *= a.data[groupOf(row, i)];
        }
        result.store(x);
    };
    routine.run(request.type == Type::Half ? 2 : 5, body, [&](const Links& links) {
        links.elements(result, source);
        const uint32_t size = bytesOf(request.type);
        for (const Matrix* factors : {&offsets, &scales}) {
            for (uint64_t i = 0; i < grid.rows * grid.columns && *factors; ++i)
                links.move(result.at(0, i), factors->at(0, groupOf(i / grid.columns, i % grid.columns)), size);
        }
    });
}
