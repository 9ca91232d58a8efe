// Operators whose result is a formula of the elements at the same place, after broadcasting and promotion.
#include <algorithm>
#include <optional>

#include "operators/built_in.h"

namespace ascsim::operators {

using Kind = Parameter::Kind;
using Role = Parameter::Role;

namespace {

aclDataType commonType(const Request& request) {
    aclDataType type = ACL_DT_UNDEFINED;
    for (const Argument& argument : request.arguments) {
        if (argument.parameter->role == Role::Mask) request.requireType(argument, typeSet(ACL_BOOL, ACL_UINT8));
        if (argument.parameter->role == Role::Input) type = request.promoted(type, argument);
    }
    for (const Argument& argument : request.arguments) {
        if (argument.parameter->role == Role::Operand && argument.isGiven) {
            type = promoteWithScalar(type, argument.value.type());
        }
    }
    return type;
}

Shape commonShape(const Request& request) {
    Shape shape;
    for (const Argument& argument : request.arguments) {
        if (argument.views.empty() || argument.parameter->role == Role::Output) continue;
        if (broadcast(shape, argument.view().shape)) continue;
        request.refuse(format("`%s` has shape %s, which does not broadcast with %s of `%s`", argument.name,
                              describe(argument.view().shape).c_str(), describe(shape).c_str(), request[0].name));
    }
    return shape;
}

// A coefficient cannot make integers real. Programs do pass 1.0 as the alpha of integers.
void requireWholeScalars(const Request& request, aclDataType type) {
    for (const Argument& argument : request.arguments) {
        if (isReal(type) || argument.parameter->kind != Kind::Scalar || !argument.isGiven) continue;
        if (argument.real() == __builtin_trunc(argument.real())) continue;
        request.refuse(format("`%s` is %g, which cannot be converted to %s", argument.name, argument.real(),
                              typeName(type).c_str()));
    }
}

// Arithmetic keeps a scalar as precise as float. A comparison rounds it to the tensor's type.
Values scalarAs(const Request& request, const Argument& argument, aclDataType type) {
    Values value = argument.value;
    if (!isReal(type)) {
        if (isReal(value.type())) value.castTo(ACL_INT64);
    } else {
        const bool isCompared = request.definition.result == BuiltIn::Result::Bool;
        value.castTo(isCompared || type == ACL_DOUBLE ? type : ACL_FLOAT);
    }
    value.repeat(chunkElements);
    return value;
}

struct Source {
    std::optional<Cursor> cursor;
    Values values;
};

template <typename Lane>
void applyTo(std::vector<Source>& sources, std::vector<Lane> Values::* lanes, BuiltIn::Formula<Lane> formula,
             Values& results) {
    std::vector<const Lane*> operands;
    for (const Source& source : sources) operands.push_back((source.values.*lanes).data());
    formula(results.size(), (results.*lanes).data(), operands.data());
}

void compute(Request& request, bool makesReal) {
    const BuiltIn& definition = request.definition;
    const Argument& out = request.output();
    aclDataType type = commonType(request);
    if (makesReal && !isReal(type)) type = ACL_FLOAT;
    const aclDataType resultType = definition.result == BuiltIn::Result::Bool ? ACL_BOOL : type;
    const Shape shape = commonShape(request);
    if (definition.keepsType) request.requireSameType(out, request[0]);
    request.requireStorable(resultType, out);
    request.requireShape(out, shape);
    requireWholeScalars(request, type);
    if (!request.computesIn(type)) return;

    std::vector<Source> sources;
    for (const Argument& argument : request.arguments) {
        if (argument.parameter->role == Role::Output) continue;
        if (argument.views.empty()) {
            sources.push_back({std::nullopt, scalarAs(request, argument, type)});
        } else {
            sources.push_back({Cursor(argument.view().broadcastTo(shape)), {}});
        }
    }
    Cursor writer(out.view());
    Values results;
    for (int64_t left = countOf(shape); left > 0; left -= chunkElements) {
        results.reset(type, std::min(left, chunkElements));
        for (Source& source : sources) {
            if (source.cursor) source.cursor->read(source.values, results.size(), type);
        }
        if (isReal(type)) {
            applyTo(sources, &Values::reals, definition.onReals, results);
        } else {
            applyTo(sources, &Values::integers, definition.onIntegers, results);
        }
        if (resultType != out.view().type) results.castTo(resultType);
        writer.write(results);
    }
}

}  // namespace

void families::elementwise(Request& request) { compute(request, request.definition.result == BuiltIn::Result::Float); }

void families::division(Request& request) { compute(request, request.find({"mode"})->integer() == 0); }

}  // namespace ascsim::operators
