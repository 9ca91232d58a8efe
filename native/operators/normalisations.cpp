// Operators that rescale each row.
#include <algorithm>
#include <cmath>
#include <optional>

#include "operators/formulas.h"
#include "operators/rows.h"

namespace ascsim::operators {

namespace {

void exponentiate(Request& request, bool takesLogarithm) {
    const Argument &self = request[0], &out = request.output();
    request.requireType(self, request.definition.types);
    request.requireType(out, request.definition.types);
    request.requireShape(out, self.view().shape);
    const Rows rows = Rows::alongDim(request);
    if (!request.computesIn(self.view().type)) return;
    Cursor reader = rows.cursor(self.view()), writer = rows.cursor(out.view());
    Values values;
    for (int64_t row = 0; row < rows.count; ++row) {
        reader.read(values, rows.length, ACL_DOUBLE);
        double peak = -INFINITY, total = 0;
        for (const double value : values.reals) peak = formulas::maximum(peak, value);
        for (double& value : values.reals) total += std::exp(value -= peak);
        const double logTotal = std::log(total);
        for (double& value : values.reals) value = takesLogarithm ? value - logTotal : std::exp(value) / total;
        writer.write(values);
    }
}

// One value for each row, if the caller wants it.
class Statistic {
public:
    Statistic(const Request& request, const Argument* argument, const Rows& rows) {
        if (argument == nullptr || !argument->isGiven) return;
        request.requireType(*argument, realTypes);
        if (argument->view().shape != rows.droppedShape) request.requireShape(*argument, rows.keptShape);
        writer.emplace(argument->view());
    }

    void add(double value) {
        Values values = Values::ofReal(value);
        if (writer) writer->write(values);
    }

private:
    std::optional<Cursor> writer;
};

struct Normalisation {
    const Argument& shapeGiver;
    Shape shape;
    const Argument *weight, *bias;
    double epsilon;
    const Argument *mean, *scale;  // With no `mean` parameter, rows are not centred.
};

std::vector<double> coefficients(const Argument* argument, int64_t length, double fallback) {
    if (argument == nullptr || !argument->isGiven) return std::vector<double>(length, fallback);
    Values values;
    Cursor(argument->view()).read(values, length, ACL_DOUBLE);
    return values.reals;
}

void normalise(Request& request, const Normalisation& how) {
    const Argument &input = request[0], &out = request.output();
    const Shape& shape = input.view().shape;
    request.requireType(input, request.definition.types);
    if (how.shape.empty() || how.shape.size() > shape.size() ||
        !std::equal(how.shape.rbegin(), how.shape.rend(), shape.rbegin())) {
        request.refuse(format("`%s` gives %s, which is not the end of %s of `%s`", how.shapeGiver.name,
                              describe(how.shape).c_str(), describe(shape).c_str(), input.name));
    }
    for (const Argument* each : {how.weight, how.bias}) {
        if (each == nullptr || !each->isGiven) continue;
        request.requireType(*each, request.definition.types);
        request.requireShape(*each, how.shape);
    }
    request.requireSameType(out, input);
    request.requireShape(out, shape);
    std::vector<bool> axes(shape.size(), true);
    std::fill_n(axes.begin(), shape.size() - how.shape.size(), false);
    const Rows rows(input.view(), axes);
    Statistic means(request, how.mean, rows), scales(request, how.scale, rows);
    if (!request.computesIn(ACL_DT_UNDEFINED)) return;

    const std::vector<double> weights = coefficients(how.weight, rows.length, 1);
    const std::vector<double> biases = coefficients(how.bias, rows.length, 0);
    Cursor reader(input.view()), writer(out.view());
    Values values;
    for (int64_t row = 0; row < rows.count; ++row) {
        reader.read(values, rows.length, ACL_DOUBLE);
        double total = 0, squares = 0;
        for (const double value : values.reals) total += value;
        const double mean = how.mean == nullptr ? 0 : total / rows.length;
        for (const double value : values.reals) squares += (value - mean) * (value - mean);
        const double scale = 1 / std::sqrt(squares / rows.length + how.epsilon);
        for (int64_t i = 0; i < rows.length; ++i)
            values.reals[i] = (values.reals[i] - mean) * scale * weights[i] + biases[i];
        writer.write(values);
        means.add(mean);
        scales.add(scale);
    }
}

}  // namespace

void families::softmax(Request& request) { exponentiate(request, false); }
void families::logSoftmax(Request& request) { exponentiate(request, true); }

void families::layerNorm(Request& request) {
    normalise(request, {request[1], request[1].integers, &request[2], &request[3], request[4].real(),
                        &request.output(1), &request.output(2)});
}

void families::rmsNorm(Request& request) {
    normalise(request, {request[1], request[1].view().shape, &request[1], nullptr, request[2].real(), nullptr,
                        &request.output(1)});
}

}  // namespace ascsim::operators
