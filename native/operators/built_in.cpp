#include "operators/built_in.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "machine/chip.h"
#include "spec/support.h"

namespace ascsim::operators {

using Kind = Parameter::Kind;
using Role = Parameter::Role;

namespace {

constexpr size_t mostAxes = 8;
constexpr int64_t mostElements = int64_t{1} << 40;
constexpr uint64_t workspaceUnit = 512;
constexpr uint8_t junkByte = 0xA5;

void requireComputed(const Request& request, const char* name, aclDataType type) {
    if (type == ACL_BF16 && !spec::chipHasTypes(machine::chip(), "Cast", Type::Float, Type::BFloat16)) {
        request.refuse(format("`%s` is ACL_BF16, which %s lacks", name, machine::chip().name));
    }
    if (contains(computedTypes, type)) return;
    if (!contains(request.definition.types, type)) {
        request.refuse(format("`%s` is %s, which the operator does not take", name, typeName(type).c_str()));
    }
    machine::unsupported(request.call, format("%s of %s", request.definition.name, typeName(type).c_str()));
}

BoundTensor bindChecked(const Request& request, const Parameter& parameter, const void* handle,
                        const std::string& name) {
    if (handle == nullptr && parameter.isOptional) return {name, nullptr, {}};
    BoundTensor tensor = bindTensor(request.call, handle, name);
    const View& view = tensor.view;
    if (view.rank() > mostAxes) {
        request.refuse(format("`%s` has %zu dimensions, and the limit is %zu", name.c_str(), view.rank(), mostAxes));
    }
    if (view.count() > mostElements) {
        request.refuse(format("`%s` has shape %s, which no device holds", name.c_str(), describe(view.shape).c_str()));
    }
    if (!isPlain(tensor.source->format)) {
        machine::unsupported(request.call, format("%s of format %d", request.definition.name, tensor.source->format));
    }
    requireComputed(request, name.c_str(), view.type);
    return tensor;
}

void takeTensors(const Request& request, Argument& argument, const void* handle, std::vector<BoundTensor>& bound) {
    const Parameter& parameter = *argument.parameter;
    const size_t first = bound.size();
    if (parameter.kind == Kind::Tensor) {
        bound.push_back(bindChecked(request, parameter, handle, parameter.name));
    } else {
        for (const aclTensor* member : argumentOf<TensorList>(request.call, handle, parameter.name)->items) {
            bound.push_back(
                bindChecked(request, parameter, member, format("%s[%zu]", parameter.name, bound.size() - first)));
        }
    }
    for (size_t i = first; i < bound.size(); ++i) {
        bound[i].isOutput = parameter.role == Role::Output;
        bound[i].parameter = first == 0 ? 0 : bound[first - 1].parameter + 1;
        if (bound[i].source != nullptr) argument.views.push_back(bound[i].view);
    }
}

void take(const Request& request, Argument& argument, const Given& given, std::vector<BoundTensor>& bound) {
    const Parameter& parameter = *argument.parameter;
    argument.isGiven = parameter.kind == Kind::Number || given.handle != nullptr;
    if (parameter.kind == Kind::Tensor || parameter.kind == Kind::Tensors) {
        takeTensors(request, argument, given.handle, bound);
    } else if (parameter.kind == Kind::Integers) {
        argument.integers = argumentOf<IntArray>(request.call, given.handle, parameter.name)->items;
    } else if (parameter.kind == Kind::Number) {
        if (given.integer < parameter.least || given.integer > parameter.most) {
            request.refuse(format("`%s` is %ld, and its range is %ld to %ld", parameter.name, given.integer,
                                  parameter.least, parameter.most));
        }
        argument.value = given.isReal ? Values::ofReal(given.real) : Values::ofInteger(given.integer);
    } else if (!argument.isGiven && parameter.isOptional) {
        argument.value = Values::ofReal(parameter.fallback);
    } else {
        const auto scalar = argumentOf<ScalarObject>(request.call, given.handle, parameter.name);
        if (scalar->type != ACL_BF16) requireComputed(request, parameter.name, scalar->type);
        argument.value = scalar->value;
    }
}

void run(Call call, runtime::Stream& stream, const Work& work, Request request) {
    request.call = call;
    request.isPlanning = false;
    auto tensor = work.tensors.begin();
    for (const bool isOutput : {false, true}) {
        for (Argument& argument : request.arguments) {
            if ((argument.parameter->role == Role::Output) != isOutput) continue;
            for (View& view : argument.views) {
                while (tensor->source == nullptr) ++tensor;
                view = tensor++->view;
            }
        }
    }

    const machine::Operation operation(call, stream.order);
    for (const BoundTensor& each : work.tensors) {
        if (each.source == nullptr) continue;
        each.view.forEachRun([&](uint8_t* start, uint64_t bytes) {
            each.isOutput ? operation.writes(start, bytes) : operation.reads(start, bytes);
        });
    }
    if (work.workspaceBytes != 0) {
        operation.writes(work.workspace, work.workspaceBytes);
        std::memset(work.workspace, junkByte, work.workspaceBytes);
    }
    try {
        request.definition.family(request);
    } catch (const std::bad_alloc&) {
        throw runtime::Failure{ACLNN_ERR_INNER, format("the host has too little memory for %s", call.api)};
    }
}

}  // namespace

std::shared_ptr<Executor> planBuiltIn(Call call, const BuiltIn& definition, const Given* given) {
    Request request(call, definition);
    for (size_t i = 0; i < definition.parameterCount; ++i) {
        request.arguments.push_back({&definition.parameters[i], definition.parameters[i].name, true, {}, {}, {}});
    }
    std::vector<BoundTensor> bound;
    for (const bool isOutput : {false, true}) {
        for (size_t i = 0; i < definition.parameterCount; ++i) {
            Argument& argument = request.arguments[i];
            if ((argument.parameter->role == Role::Output) == isOutput) take(request, argument, given[i], bound);
        }
    }
    definition.family(request);

    const auto made = runtime::create<Executor>(call);
    made->name = definition.name;
    made->created = call;
    made->isInPlace = definition.isInPlace;
    made->work = {std::move(bound), nullptr, request.workspaceBytes};
    made->run = [request](Call at, runtime::Stream& stream, const Work& work) { run(at, stream, work, request); };
    return made;
}

aclnnStatus planBuiltIn(Call call, const BuiltIn& definition, const Given* given, uint64_t* workspaceSize,
                        aclOpExecutor** executor) {
    return runtime::hostCall(call, [&](Call) {
        uint64_t& bytes = resultOf(call, workspaceSize, "workspaceSize");
        aclOpExecutor*& handle = resultOf(call, executor, "executor");
        const auto made = planBuiltIn(call, definition, given);
        bytes = made->work.workspaceBytes;
        handle = static_cast<aclOpExecutor*>(made->handle);
    });
}

double Argument::real() const {
    return isReal(value.type()) ? value.reals.front() : static_cast<double>(value.integers.front());
}

const Argument& Request::output(size_t index) const {
    return *std::find_if(arguments.begin(), arguments.end(),
                         [&](const Argument& each) { return each.parameter->role == Role::Output && index-- == 0; });
}

const Argument* Request::find(std::initializer_list<const char*> names) const {
    for (const Argument& argument : arguments) {
        for (const char* name : names) {
            if (std::strcmp(argument.name, name) == 0) return &argument;
        }
    }
    return nullptr;
}

void Request::refuse(const std::string& reason) const { runtime::refuse(call, ACLNN_ERR_PARAM_INVALID, reason); }

void Request::requireType(const Argument& argument, TypeSet allowed) const {
    for (const View& view : argument.views) {
        if (contains(allowed, view.type)) continue;
        refuse(format("`%s` is %s, and must be one of %s", argument.name, typeName(view.type).c_str(),
                      typeNames(allowed).c_str()));
    }
}

void Request::requireSameType(const Argument& argument, const Argument& model) const {
    if (argument.view().type == model.view().type) return;
    refuse(format("`%s` is %s, and must be %s as `%s` is", argument.name, typeName(argument.view().type).c_str(),
                  typeName(model.view().type).c_str(), model.name));
}

void Request::requireStorable(aclDataType result, const Argument& out) const {
    if (canStore(result, out.view().type)) return;
    refuse(format("the result is %s, which cannot be stored in `%s` of %s", typeName(result).c_str(), out.name,
                  typeName(out.view().type).c_str()));
}

void Request::requireRank(const Argument& argument, size_t least, size_t most) const {
    const size_t rank = argument.view().rank();
    if (rank >= least && rank <= most) return;
    refuse(format("`%s` has %zu dimensions, and must have %s%zu", argument.name, rank,
                  least == most  ? ""
                  : rank < least ? "at least "
                                 : "at most ",
                  rank < least ? least : most));
}

void Request::requireShape(const Argument& argument, const Shape& shape) const {
    const View& view = argument.view();
    if (view.shape == shape || (view.count() == 1 && countOf(shape) == 1)) return;
    refuse(format("`%s` has shape %s, and must have %s", argument.name, describe(view.shape).c_str(),
                  describe(shape).c_str()));
}

aclDataType Request::promoted(aclDataType sofar, const Argument& argument) const {
    requireType(argument, definition.types);
    for (const View& view : argument.views) {
        const aclDataType both = sofar == ACL_DT_UNDEFINED ? view.type : promote(sofar, view.type);
        if (both == ACL_DT_UNDEFINED) {
            refuse(format("`%s` is %s, which has no common type with %s", argument.name, typeName(view.type).c_str(),
                          typeName(sofar).c_str()));
        }
        sofar = both;
    }
    return sofar;
}

size_t Request::axis(const Argument& argument, int64_t value, size_t rank) const {
    const int64_t count = std::max<int64_t>(rank, 1);
    if (value < -count || value >= count) {
        refuse(format("`%s` names axis %ld, and the range is %ld to %ld", argument.name, value, -count, count - 1));
    }
    return value < 0 ? value + count : value;
}

bool Request::computesIn(aclDataType type, bool needsScratch) {
    if (output().view().count() == 0) return false;
    if (!isPlanning) return true;
    // A device makes a contiguous copy of each tensor that is strided or of another type.
    workspaceBytes = needsScratch ? workspaceUnit : 0;
    for (const Argument& argument : arguments) {
        for (const View& view : argument.views) {
            const bool isConverted =
                type != ACL_DT_UNDEFINED && view.type != type && argument.parameter->role == Role::Input;
            if (!isConverted && view.isContiguous()) continue;
            workspaceBytes +=
                machine::roundUp(view.count() * aclDataTypeSize(isConverted ? type : view.type), workspaceUnit);
        }
    }
    return false;
}

}  // namespace ascsim::operators
