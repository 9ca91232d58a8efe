// The normalisations and their gradients. Padding is in no result; where a call writes it, it is 0.
#include <cmath>

#include "library/routine.h"

namespace ascsim::library {

namespace {

using F = Function;

struct Moments {
    float mean, variance;
};

// Of `runs` runs of `count` numbers, `step` apart.
Moments momentsOf(const float* x, uint64_t count, uint64_t runs = 1, uint64_t step = 0, bool isCentred = true) {
    const auto average = [&](auto term) {
        double sum = 0;
        for (uint64_t run = 0; run < runs; ++run) {
            for (uint64_t i = 0; i < count; ++i) sum += term(x[run * step + i]);
        }
        return sum / (runs * count);
    };
    const double mean = isCentred ? average([](double value) { return value; }) : 0;
    const double variance = average([&](double value) { return (value - mean) * (value - mean); });
    return {static_cast<float>(mean), static_cast<float>(variance)};
}

float inverseDeviation(float variance, float epsilon) { return 1 / std::sqrt(variance + epsilon); }

bool checkRows(const Request& request, const Rows& shape, const char* pitch, const char* columns) {
    checkBasicBlock(request, shape.rows, shape.pitch);
    return requireRange(request.call, pitch, shape.pitch, 1, UINT32_MAX) &&
           requireMultiple(request.call, pitch, shape.pitch, perBlock(request.type)) &&
           requireRange(request.call, columns, shape.columns, 1, shape.pitch);
}

bool checkTiledRows(const Request& request, const Rows& shape) {
    return checkRows(request, shape, "tiling.hLength", "tiling.originalHLength");
}

// Up to the end of each row's last block.
bool hasZeroPadding(const Matrix& input) {
    const uint64_t bytes = (roundUp(input.columns, perBlock(input.type)) - input.columns) * bytesOf(input.type);
    for (uint64_t row = 0; row < input.rows && bytes != 0; ++row) {
        const uint8_t* padding = input.at(row, input.columns);
        if (std::any_of(padding, padding + bytes, [](uint8_t byte) { return byte != 0; })) return false;
    }
    return true;
}

// For an instruction's body, before it has stored anything.
void checkOperands(const Request& request, const NormTensors& tensors, const Matrix& input, const Matrix& gamma,
                   const Matrix& beta) {
    const auto startsAt = [](const Tensor* a, const Tensor* b) {
        return a != nullptr && b != nullptr && a->address == b->address;
    };
    const auto holdsStatistics = [&](const Tensor* source) {
        return startsAt(tensors.mean, source) || startsAt(tensors.variance, source);
    };
    const auto exceeds = [](const Matrix& weights) {
        return weights.holdsAny(weights.load(), [](float x) { return std::fabs(x) > 100; });
    };
    const Function function = request.function;
    const bool needsZeros = function == F::DeepNorm || function == F::LayerNormGrad ||
                            function == F::LayerNormGradBeta || (function == F::LayerNorm && tensors.rstd == nullptr);
    checkConstraints(request.call,
                     constraints::Normalisation{
                         .needsZeroPadding = needsZeros,
                         .hasZeroPadding = needsZeros && hasZeroPadding(input),
                         .reusesHalves = request.reusesSource && request.type == Type::Half,
                         .exceedsWeights = function == F::GroupNorm && (exceeds(gamma) || exceeds(beta)),
                         .overwritesWeights = (gamma && startsAt(tensors.output, tensors.gamma)) ||
                                              (beta && startsAt(tensors.output, tensors.beta)),
                         .statisticsShareInput = function != F::Normalize && function != F::LayerNormGrad &&
                                                 (holdsStatistics(tensors.input) || holdsStatistics(tensors.gamma) ||
                                                  holdsStatistics(tensors.beta))});
}

void mayReuseFloats(Routine& routine, const Matrix& source) {
    if (source.type == Type::Float) routine.mayReuse(source);
}

}  // namespace

}  // namespace ascsim::library

using namespace ascsim;
using namespace ascsim::library;

void ascsim_check_tiled_rows(Call call, uint32_t rows, uint32_t tiledRows) {
    checkConstraints(call, constraints::TiledRows{.aLength = rows, .aLengthOfTiling = tiledRows});
}

void ascsim_normalise_rows(const Request& request, const NormTensors& tensors, const Rows& shape, Type weights,
                           Type statistics, float epsilon, float alpha) {
    const Function function = request.function;
    // The forms that give rstd take their shape from `para`, and leave the padding alone.
    const bool hasPara = tensors.rstd != nullptr, isGiven = function == F::Normalize;
    if (!runsHere(request)) return;
    if (!(hasPara ? checkRows(request, shape, "para.rLengthWithPadding", "para.rLength")
                  : checkTiledRows(request, shape)))
        return;
    if (function == F::DeepNorm) requireRange(request.call, "tiling.hLength", shape.pitch, 1, 2040);
    requireThat(bytesOf(weights) >= bytesOf(request.type), request.call, "gamma",
                "be at least as precise as the input");

    const bool worksInPlace = function == F::DeepNorm ? request.reusesSource : !hasPara;
    Routine routine(request, Op::HighLevelReduce, worksInPlace ? Sharing::InPlace : Sharing::Discouraged);
    const Grid data = dataOf(shape.rows, shape.columns, shape.pitch), perRow = column(shape.rows);
    const Matrix output =
        routine.write("output", tensors.output, hasPara ? data : padded(shape.rows, shape.columns, shape.pitch));
    const Matrix input = routine.read("inputX", tensors.input, data),
                 residual = routine.read("gx", tensors.residual, data);
    const Matrix gamma = routine.read("gamma", tensors.gamma, line(shape.columns), weights);
    const Matrix beta = routine.read("beta", tensors.beta, line(shape.columns), weights);
    const Access moments = isGiven ? Access::Read : Access::Write;
    const Matrix mean = routine.use("mean", tensors.mean, moments, perRow, statistics);
    const Matrix variance = routine.use("variance", tensors.variance, moments, perRow, statistics);
    const Matrix rstd = routine.write("rstd", tensors.rstd, perRow, statistics);
    if (shape.rows != 0) routine.useSpace(shape.rows, shape.columns);
    mayReuseFloats(routine, input);
    if (function == F::LayerNorm) routine.useReservedSpace();

    const auto body = [&] {
        checkOperands(request, tensors, input, gamma, beta);
        const Values x = input.load(), added = residual.load(), scale = gamma.load(), shift = beta.load();
        const Values y = room(shape.rows, output.covered), inverses = room(shape.rows, 1);
        const Values means = isGiven ? mean.load() : room(shape.rows, 1);
        const Values variances = isGiven ? variance.load() : room(shape.rows, 1);
        for (uint64_t row = 0; row < shape.rows; ++row) {
            for (uint64_t i = 0; i < shape.columns && residual; ++i) x[row][i] = alpha * x[row][i] + added[row][i];
            if (!isGiven) {
                const Moments found = momentsOf(x[row], shape.columns, 1, 0, function != F::RmsNorm);
                *means[row] = found.mean;
                *variances[row] = found.variance;
            }
            const float centre = *means[row], inverse = *inverses[row] = inverseDeviation(*variances[row], epsilon);
            for (uint64_t i = 0; i < shape.columns; ++i) {
                const float scaled = (x[row][i] - centre) * inverse * (gamma ? scale.data[i] : 1);
                y[row][i] = beta ? scaled + shift.data[i] : scaled;
            }
        }
        output.store(y);
        rstd.store(inverses);
        if (!isGiven) mean.store(means);
        if (!isGiven) variance.store(variances);
    };
    routine.run(isGiven || function == F::RmsNorm ? 4 : 9, body, [&](const Links& links) {
        links.elements(output, gamma);
        links.elements(output, beta);
        if (isGiven) {
            links.elements(output, input);
            links.rows(output, mean);
            links.rows(output, variance);
            return links.rows(rstd, variance);
        }
        for (const Matrix* result : {&output, &mean, &variance, &rstd}) {
            links.rows(*result, input);
            links.rows(*result, residual);
        }
    });
}

void ascsim_batch_norm(const Request& request, const NormTensors& tensors, const BatchNormTiling& tiling,
                       float epsilon) {
    const uint64_t batches = tiling.originalBLength, features = tiling.meanVarSize;
    if (!runsHere(request) || !checkRows(request, {batches, features, features}, "tiling.meanVarSize", "")) return;
    Routine routine(request, Op::HighLevelReduce, Sharing::InPlace);
    const Grid data = dataOf(batches, features, features);
    const Matrix output = routine.write("output", tensors.output, data),
                 input = routine.read("inputX", tensors.input, data);
    const Matrix mean = routine.write("mean", tensors.mean, line(features));
    const Matrix variance = routine.write("variance", tensors.variance, line(features));
    const Matrix gamma = routine.read("gamma", tensors.gamma, column(batches));
    const Matrix beta = routine.read("beta", tensors.beta, column(batches));
    routine.useSpace(batches, features);
    const auto body = [&] {
        checkOperands(request, tensors, input, gamma, beta);
        const Values x = input.load(), scale = gamma.load(), shift = beta.load();
        const Values means = room(1, features), variances = room(1, features);
        for (uint64_t i = 0; i < features; ++i) {
            const Moments found = momentsOf(x.data + i, 1, batches, features);
            means.data[i] = found.mean;
            variances.data[i] = found.variance;
            const float inverse = inverseDeviation(found.variance, epsilon);
            for (uint64_t row = 0; row < batches; ++row)
                x[row][i] = (x[row][i] - found.mean) * inverse * *scale[row] + *shift[row];
        }
        output.store(x);
        mean.store(means);
        variance.store(variances);
    };
    routine.run(9, body, [&](const Links& links) {
        for (const Matrix* result : {&output, &mean, &variance}) links.columns(*result, input);
        links.rows(output, gamma);
        links.rows(output, beta);
    });
}

void ascsim_group_norm(const Request& request, const NormTensors& tensors, const GroupNormTiling& tiling,
                       float epsilon) {
    const Rows shape{uint64_t{tiling.n} * tiling.c, tiling.hw, tiling.hwAlignSize};
    if (!runsHere(request) || !checkRows(request, shape, "tiling.hwAlignSize", "tiling.hw") ||
        !requireRange(request.call, "tiling.g", tiling.g, 1, tiling.c) ||
        !requireMultiple(request.call, "tiling.c", tiling.c, tiling.g)) {
        return;
    }
    const uint64_t depth = tiling.c / tiling.g, groups = shape.rows / depth;
    Routine routine(request, Op::HighLevelReduce, Sharing::InPlace);
    const Matrix output = routine.write("output", tensors.output, padded(shape.rows, shape.columns, shape.pitch));
    const Matrix input = routine.read("inputX", tensors.input, dataOf(shape.rows, shape.columns, shape.pitch));
    const Matrix mean = routine.write("mean", tensors.mean, column(groups));
    const Matrix variance = routine.write("variance", tensors.variance, column(groups));
    const Matrix gamma = routine.read("gamma", tensors.gamma, column(tiling.c));
    const Matrix beta = routine.read("beta", tensors.beta, column(tiling.c));
    routine.useSpace(groups, depth * shape.columns);
    mayReuseFloats(routine, input);
    const auto body = [&] {
        checkOperands(request, tensors, input, gamma, beta);
        const Values x = input.load(), scale = gamma.load(), shift = beta.load(), y = room(shape.rows, shape.pitch);
        const Values means = room(groups, 1), variances = room(groups, 1);
        for (uint64_t group = 0; group < groups; ++group) {
            const Moments found = momentsOf(x[group * depth], depth * shape.columns);
            *means[group] = found.mean;
            *variances[group] = found.variance;
            const float inverse = inverseDeviation(found.variance, epsilon);
            for (uint64_t row = group * depth; row < (group + 1) * depth; ++row) {
                for (uint64_t i = 0; i < shape.columns; ++i)
                    y[row][i] = (x[row][i] - found.mean) * inverse * *scale[row % tiling.c] + *shift[row % tiling.c];
            }
        }
        output.store(y);
        mean.store(means);
        variance.store(variances);
    };
    routine.run(9, body, [&](const Links& links) {
        for (uint64_t row = 0; row < shape.rows; ++row) {
            for (uint64_t i = 0; i < depth; ++i) links.row(output, row / depth * depth + i, input, row);
            links.row(mean, row / depth, input, row);
            links.row(variance, row / depth, input, row);
            links.row(output, row, gamma, row % tiling.c);
            links.row(output, row, beta, row % tiling.c);
        }
    });
}

void ascsim_layer_norm_gradient(const Request& request, const NormTensors& tensors, const Tensor* normalised,
                                const Tensor* dy, const Rows& shape, float epsilon) {
    if (!runsHere(request) || !checkTiledRows(request, shape)) return;
    Routine routine(request, Op::HighLevelReduce, Sharing::InPlace);
    const Grid data = dataOf(shape.rows, shape.columns, shape.pitch),
               whole = padded(shape.rows, shape.columns, shape.pitch);
    const Matrix output = routine.write("outputPdX", tensors.output, whole);
    const Matrix forGamma = routine.write("resForGamma", normalised, whole);
    const Matrix input = routine.read("inputX", tensors.input, data), gradients = routine.read("inputDy", dy, data);
    const Matrix mean = routine.read("inputMean", tensors.mean, column(shape.rows));
    const Matrix variance = routine.read("inputVariance", tensors.variance, column(shape.rows));
    const Matrix gamma = routine.read("inputGamma", tensors.gamma, line(shape.columns));
    routine.useSpace(shape.rows, shape.columns);
    mayReuseFloats(routine, input);
    const auto body = [&] {
        for (const Matrix* source : {&input, &gradients}) checkOperands(request, tensors, *source, gamma, {});
        const Values x = input.load(), g = gradients.load(), means = mean.load(), variances = variance.load();
        const Values scale = gamma.load(), dx = room(shape.rows, shape.pitch), unit = room(shape.rows, shape.pitch);
        for (uint64_t row = 0; row < shape.rows; ++row) {
            const double inverse = inverseDeviation(*variances[row], epsilon), count = shape.columns;
            double ofVariance = 0, ofMean = 0, offset = 0;
            for (uint64_t i = 0; i < shape.columns; ++i) {
                g[row][i] *= scale.data[i];
                x[row][i] -= *means[row];
                ofVariance -= 0.5 * g[row][i] * x[row][i] * inverse * inverse * inverse;
                ofMean -= g[row][i] * inverse;
                offset += x[row][i];
            }
            ofMean -= ofVariance * 2 * offset / count;
            for (uint64_t i = 0; i < shape.columns; ++i) {
                dx[row][i] = g[row][i] * inverse + (ofVariance * 2 * x[row][i] + ofMean) / count;
                unit[row][i] = x[row][i] * inverse;
            }
        }
        output.store(dx);
        forGamma.store(unit);
    };
    routine.run(20, body, [&](const Links& links) {
        for (const Matrix* source : {&input, &gradients, &mean, &variance}) links.rows(output, *source);
        for (uint64_t row = 0; row < shape.rows; ++row) links.row(output, row, gamma, 0);
        links.elements(forGamma, input);
        links.rows(forGamma, mean);
        links.rows(forGamma, variance);
    });
}

void ascsim_weight_gradients(const Request& request, const Tensor* gamma, const Tensor* beta, const Tensor* normalised,
                             const Tensor* dy, const Rows& shape) {
    if (!runsHere(request) || !checkTiledRows(request, shape)) return;
    Routine routine(request, Op::HighLevelReduce, Sharing::InPlace);
    const Grid data = dataOf(shape.rows, shape.columns, shape.pitch), sums = padded(1, shape.columns, shape.pitch);
    const Matrix ofGamma = routine.write("outputPdGamma", gamma, sums),
                 ofBeta = routine.write("outputPdBeta", beta, sums);
    const Matrix units = routine.read("resForGamma", normalised, data), gradients = routine.read("inputDy", dy, data);
    routine.useSpace(shape.rows, shape.columns);
    mayReuseFloats(routine, gradients);
    const auto body = [&] {
        for (const Matrix* source : {&units, &gradients}) checkOperands(request, {}, *source, {}, {});
        const Values x = units.load(), g = gradients.load(), weighted = room(1, shape.pitch),
                     plain = room(1, shape.pitch);
        for (uint64_t row = 0; row < shape.rows; ++row) {
            for (uint64_t i = 0; i < shape.columns; ++i) {
                weighted.data[i] += g[row][i] * x[row][i];
                plain.data[i] += g[row][i];
            }
        }
        ofGamma.store(weighted);
        ofBeta.store(plain);
    };
    routine.run(3, body, [&](const Links& links) {
        links.columns(ofGamma, units);
        links.columns(ofGamma, gradients);
        links.columns(ofBeta, gradients);
    });
}

void ascsim_welford_update(const Request& request, const Tensor* mean, const Tensor* variance, const Tensor* inMean,
                           const Tensor* inVariance, const Tensor* x, const AscendC::WelfordUpdateParam& para,
                           bool keepsTheRest) {
    const uint64_t count = para.abComputeLength;
    if (!runsHere(request) || !checkRows(request, {1, count, para.abLength}, "para.abLength", "para.abComputeLength"))
        return;
    requireRange(request.call, "para.rnLength", para.rnLength, 1, 1);
    Routine routine(request, Op::HighLevelVector, keepsTheRest ? Sharing::InPlace : Sharing::Discouraged);
    const Grid state = line(keepsTheRest ? para.abLength : count);
    const Matrix means = routine.write("outputMean", mean, state, Type::Float);
    const Matrix squares = routine.write("outputVariance", variance, state, Type::Float);
    const Matrix oldMeans = routine.read("inputMean", inMean, state, Type::Float);
    const Matrix oldSquares = routine.read("inputVariance", inVariance, state, Type::Float);
    const Matrix input = routine.read("inputX", x, line(count));
    if (!request.reusesSource) routine.useSpace(1, count);
    mayReuseFloats(routine, input);
    const auto body = [&] {
        const Values m = oldMeans.load(), s = oldSquares.load(), values = input.load();
        for (uint64_t i = 0; i < count; ++i) {
            const float distance = values.data[i] - m.data[i];
            m.data[i] += distance * para.nRec;
            s.data[i] += distance * (values.data[i] - m.data[i]);
        }
        means.store(m);
        squares.store(s);
    };
    routine.run(6, body, [&](const Links& links) {
        links.elements(means, input);
        links.elements(means, oldMeans);
        links.elements(squares, input);
        links.elements(squares, oldSquares);
        links.move(squares.at(0), oldMeans.at(0), count * sizeof(float));
    });
}

void ascsim_welford_finalise(const Request& request, const Tensor* mean, const Tensor* variance, const Tensor* inMean,
                             const Tensor* inVariance, const Tensor* counts, const AscendC::WelfordFinalizePara& para) {
    const uint64_t length = para.abLength;
    if (!runsHere(request) || !checkRows(request, {1, length, length}, "para.abLength", "")) return;
    const bool hasTail = counts == nullptr && para.tailCountLength != 0;
    if (hasTail) {
        requireThat(uint64_t{para.headCountLength} + para.tailCountLength == length, request.call, "para.abLength",
                    "be the sum of headCountLength and tailCountLength");
        requireRange(request.call, "para.tailCount", para.tailCount, 1, UINT32_MAX);
    }
    Routine routine(request, Op::HighLevelReduce);
    const Matrix centre = routine.write("outputMean", mean, line(1)),
                 spread = routine.write("outputVariance", variance, line(1));
    const Matrix means = routine.read("inputMean", inMean, line(length));
    const Matrix squares = routine.read("inputVariance", inVariance, line(length));
    const Matrix weights = routine.read("counts", counts, line(length), Type::Int32);
    routine.useSpace(1, length);
    const auto body = [&] {
        const Values m = means.load(), s = squares.load(), n = weights ? weights.load() : room(1, length);
        for (uint64_t i = 0; i < length && !weights; ++i)
            n.data[i] = !hasTail ? para.rnLength : i < para.headCountLength ? para.headCount : para.tailCount;
        double total = 0, squared = 0;
        for (uint64_t i = 0; i < length; ++i)
            total += m.data[i] * (weights || hasTail ? n.data[i] * para.rRec : para.abRec);
        for (uint64_t i = 0; i < length; ++i)
            squared += s.data[i] + n.data[i] * (m.data[i] - total) * (m.data[i] - total);
        float results[] = {static_cast<float>(total), static_cast<float>(squared * para.rRec)};
        centre.store({results, 1});
        spread.store({results + 1, 1});
    };
    routine.run(8, body, [&](const Links& links) {
        for (const Matrix* source : {&means, &weights}) links.rows(centre, *source);
        for (const Matrix* source : {&means, &weights, &squares}) links.rows(spread, *source);
    });
}
