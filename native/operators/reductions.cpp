// Operators that fold rows into one value each. Reals are accumulated in double.
#include <cmath>

#include "operators/formulas.h"
#include "operators/rows.h"

namespace ascsim::operators {

namespace {

// The type that the operator's `dtype` asks the input to be converted to.
aclDataType chosenType(const Request& request) {
    request.requireType(request[0], request.definition.types);
    const int64_t type = request.find({"dtype"})->integer();
    if (type < 0 || type >= 64 || !contains(request.definition.types & computedTypes, static_cast<aclDataType>(type))) {
        request.refuse(
            format("`dtype` must be one of %s", typeNames(request.definition.types & computedTypes).c_str()));
    }
    request.requireStorable(static_cast<aclDataType>(type), request.output());
    return static_cast<aclDataType>(type);
}

Rows reducedRows(const Request& request) {
    request.requireType(request[0], request.definition.types);
    const Rows rows = Rows::alongDim(request);
    const Argument* keep = request.find({"keepDim", "keepDims", "keepdim"});
    for (const Argument& argument : request.arguments) {
        if (argument.parameter->role != Parameter::Role::Output) continue;
        request.requireShape(argument, keep != nullptr && keep->integer() != 0 ? rows.keptShape : rows.droppedShape);
    }
    return rows;
}

// `step(total, value)` adds one element, and `finish(total, length)` gives the row's result.
template <typename Step, typename Finish>
void fold(Request& request, aclDataType type, int start, Step&& step, Finish&& finish) {
    const Rows rows = reducedRows(request);
    if (!request.computesIn(type, true)) return;
    Cursor reader = rows.cursor(request[0].view()), writer(request.output().view());
    Values values, result;
    for (int64_t row = 0; row < rows.count; ++row) {
        result.reset(type, 1);
        result.visit([&](auto& totals) {
            auto& total = totals[0] = start;
            for (int64_t left = rows.length; left > 0; left -= chunkElements) {
                reader.read(values, std::min(left, chunkElements), type);
                values.visit([&](auto& lanes) {
                    for (const auto value : lanes)
                        total = step(total, static_cast<std::decay_t<decltype(total)>>(value));
                });
            }
            total = finish(total, rows.length);
        });
        result.castTo(type);
        writer.write(result);
    }
}

constexpr auto asItIs = [](auto total, int64_t) { return total; };
constexpr auto plus = [](auto total, auto value) { return total + value; };

void foldTruth(Request& request, bool wantsAll) {
    request.requireType(request.output(), typeSet(ACL_BOOL, ACL_UINT8));
    const auto step = [&](auto total, auto value) {
        return wantsAll ? total != 0 && value != 0 : total != 0 || value != 0;
    };
    fold(request, ACL_BOOL, wantsAll, step, asItIs);
}

// The first NaN wins, or else the first of the best.
void pick(Request& request, bool wantsLargest, const Argument* best, const Argument* indices) {
    const Rows rows = reducedRows(request);
    const aclDataType type = request[0].view().type;
    if (best != nullptr) request.requireStorable(type, *best);
    if (indices != nullptr) request.requireType(*indices, typeSet(ACL_INT32, ACL_INT64));
    if (rows.length == 0) request.refuse("`self` has no elements along the axes that are reduced");
    if (!request.computesIn(type, true)) return;
    Cursor reader = rows.cursor(request[0].view());
    Cursor bestWriter((best != nullptr ? best : indices)->view()),
        indexWriter((indices != nullptr ? indices : best)->view());
    Values values;
    for (int64_t row = 0; row < rows.count; ++row) {
        reader.read(values, rows.length, type);
        size_t chosen = 0;
        values.visit([&](auto& lanes) {
            for (size_t i = 1; i < lanes.size() && lanes[chosen] == lanes[chosen]; ++i) {
                if (!(wantsLargest ? lanes[i] <= lanes[chosen] : lanes[i] >= lanes[chosen])) chosen = i;
            }
            lanes = {lanes[chosen]};
        });
        Values index = Values::ofInteger(chosen);
        if (best != nullptr) bestWriter.write(values);
        if (indices != nullptr) indexWriter.write(index);
    }
}

}  // namespace

void families::sum(Request& request) { fold(request, chosenType(request), 0, plus, asItIs); }

void families::mean(Request& request) {
    const auto divided = [](auto total, int64_t length) {
        return formulas::truncatedDivide(total, static_cast<decltype(total)>(length));
    };
    fold(request, chosenType(request), 0, plus, divided);
}

void families::product(Request& request) {
    fold(request, chosenType(request), 1, [](auto total, auto value) { return total * value; }, asItIs);
}

void families::all(Request& request) { foldTruth(request, true); }
void families::any(Request& request) { foldTruth(request, false); }

void families::largest(Request& request) { pick(request, true, &request.output(), nullptr); }
void families::smallest(Request& request) { pick(request, false, &request.output(), nullptr); }
void families::largestWithIndex(Request& request) { pick(request, true, &request.output(), &request.output(1)); }
void families::smallestWithIndex(Request& request) { pick(request, false, &request.output(), &request.output(1)); }
void families::indexOfLargest(Request& request) { pick(request, true, nullptr, &request.output()); }
void families::indexOfSmallest(Request& request) { pick(request, false, nullptr, &request.output()); }

void families::logSumExp(Request& request) {
    const Rows rows = reducedRows(request);
    request.requireType(request.output(), realTypes);
    if (!request.computesIn(request.output().view().type, true)) return;
    Cursor reader = rows.cursor(request[0].view()), writer(request.output().view());
    Values values;
    for (int64_t row = 0; row < rows.count; ++row) {
        reader.read(values, rows.length, ACL_DOUBLE);
        double peak = -INFINITY, total = 0;
        for (const double value : values.reals) peak = formulas::maximum(peak, value);
        for (const double value : values.reals) total += std::exp(value - peak);
        Values result = Values::ofReal(std::isinf(peak) ? peak : peak + std::log(total));
        writer.write(result);
    }
}

void families::cumulativeSum(Request& request) {
    const aclDataType type = chosenType(request);
    const Rows rows = Rows::alongDim(request);
    request.requireShape(request.output(), request[0].view().shape);
    if (!request.computesIn(type, true)) return;
    Cursor reader = rows.cursor(request[0].view()), writer = rows.cursor(request.output().view());
    Values values;
    for (int64_t row = 0; row < rows.count; ++row) {
        reader.read(values, rows.length, type);
        values.visit([](auto& lanes) {
            for (size_t i = 1; i < lanes.size(); ++i) lanes[i] += lanes[i - 1];
        });
        values.castTo(type);
        writer.write(values);
    }
}

}  // namespace ascsim::operators
