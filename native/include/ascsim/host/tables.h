// The tables and calls of the aclnn code that is generated from operators' definitions. It includes little, because
// every build of an operator compiles such code.
#pragma once

#include "ascsim/abi.h"

struct aclOpExecutor;

namespace ascsim {

struct HostFunctions;

// It changes with any of these structs, with HostFunctions, or with Node.
constexpr uint32_t packageVersion = 1;

enum class AttributeKind : uint8_t { Bool, Float, Int, String, ListBool, ListFloat, ListInt, ListListInt, Other };

struct PortTable {
    enum Presence : uint8_t { Required, Optional, Dynamic };
    // How a call of aclnn passes it.
    enum Form : uint8_t { Tensor, Scalar, Scalars, Integers, Floats, Bools };
    enum Strided : uint8_t { Suspect, Copied, Allowed };

    const char* name;
    Presence presence;
    Form form;
    Strided strided;
    int sameAs;       // For an output: the input that it is, or -1.
    int shapeOf;      // For an output: the input whose shape it has, or -1.
    int convertedTo;  // For a scalar: a type, or -1.
    int typeOf;       // For a scalar: the input whose type it takes, or -1.
    bool hasComputedShape;
    // These have an item for each row: each combination of types and formats that the operator takes.
    const int16_t* types;
    const int16_t* formats;
    const uint64_t* fills;  // The bytes that an output starts with, repeated. Null if there are none.
};

struct AttributeTable {
    const char* name;
    AttributeKind kind;
    bool isRequired;
    // The default. Each list of a list of lists follows its length.
    const char* text;
    const int64_t* integers;
    const double* reals;
    size_t count;
};

// An operator's definition for one family of chips.
struct OperatorTable {
    const char* name;
    const char* family;
    const PortTable* ports;  // Inputs first.
    size_t inputCount, outputCount, rowCount;
    const AttributeTable* attributes;
    size_t attributeCount;
    bool isStrictOnFormats;
    bool runsWhenEmpty;
};

struct PackageTable {
    uint32_t version;
    const OperatorTable* operators;
    size_t operatorCount;
    // These are null in what op_build generates, whose host functions and kernels are installed as files of their own.
    const HostFunctions* (*functionsOf)(const char* name);
    // The kernels' sources and options, for the compiler.
    const char* bundle;
    const char* bundleEnd;
};

// An argument of the first phase. One that the called version of the API lacks is not given.
struct OperatorArgument {
    // Projects compile generated code as C++11, where a struct with default values is no aggregate.
    OperatorArgument(const void* object = nullptr, int64_t whole = 0, double number = 0, bool given = true)
        : handle(object), integer(whole), real(number), isGiven(given) {}

    const void* handle;
    int64_t integer;
    double real;
    bool isGiven;
};

}  // namespace ascsim

ASCSIM_EXPORT void ascsim_register_package(const ascsim::PackageTable* package);
// The arguments are the inputs, the attributes and the outputs. `takesTensors` passes each value as a tensor.
ASCSIM_EXPORT int ascsim_plan_operator(ascsim::Call call, const ascsim::PackageTable* package, const char* name,
                                       const ascsim::OperatorArgument* arguments, bool takesTensors,
                                       uint64_t* workspaceSize, aclOpExecutor** executor);
ASCSIM_EXPORT int ascsim_execute_operator(ascsim::Call call, void* workspace, uint64_t workspaceSize,
                                          aclOpExecutor* executor, void* stream);
