#include "operators/dump.h"

#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "graph/types.h"
#include "runtime/configuration.h"

namespace ascsim::operators {
namespace {

using runtime::configuration;

// A type that NumPy lacks is plain bytes.
char numpyLetterOf(aclDataType type) {
    switch (type) {
        case ACL_FLOAT16:
        case ACL_FLOAT:
        case ACL_DOUBLE:
            return 'f';
        case ACL_INT8:
        case ACL_INT16:
        case ACL_INT32:
        case ACL_INT64:
            return 'i';
        case ACL_UINT8:
        case ACL_UINT16:
        case ACL_UINT32:
        case ACL_UINT64:
            return 'u';
        case ACL_COMPLEX64:
        case ACL_COMPLEX128:
            return 'c';
        case ACL_BOOL:
            return 'b';
        default:
            return 'V';
    }
}

void appendElements(std::string& file, const View& view, size_t axis, const uint8_t* at) {
    const size_t width = aclDataTypeSize(view.type);
    if (axis == view.rank()) return static_cast<void>(file.append(reinterpret_cast<const char*>(at), width));
    for (int64_t i = 0; i < view.shape[axis]; ++i)
        appendElements(file, view, axis + 1, at + i * view.strides[axis] * width);
}

std::string npyOf(Call call, const View& view) {
    if (ge::GetSizeInBytes(1, static_cast<ge::DataType>(view.type)) ==
        ge::GetSizeInBytes(2, static_cast<ge::DataType>(view.type)))
        machine::unsupported(call, "a dump of elements that are smaller than a byte");
    std::string header = format("{'descr': '<%c%zu', 'fortran_order': False, 'shape': (", numpyLetterOf(view.type),
                                aclDataTypeSize(view.type));
    for (const int64_t length : view.shape) header += std::to_string(length) + ",";
    header += ")}\n";
    std::string file("\x93NUMPY\1\0", 8);
    file += {static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
    appendElements(file += header, view, 0, view.data);
    return file;
}

void dump(Call call, const std::string& stem, const Work& work, bool isOutput) {
    std::error_code shownByTheWrite;
    std::filesystem::create_directories(configuration.dumpFolder, shownByTheWrite);
    int index = 0;
    for (const BoundTensor& tensor : work.tensors) {
        if (tensor.isOutput != isOutput || tensor.source == nullptr) continue;
        const std::string file = npyOf(call, tensor.view);
        runtime::writeFile(call, format("%s.%s.%d.npy", stem.c_str(), isOutput ? "output" : "input", index++),
                           file.data(), file.size());
    }
}

}  // namespace

void runDumped(Call call, const std::string& name, const Work& work, FunctionRef<void()> run) {
    if (!configuration.dumpsInputs && !configuration.dumpsOutputs) return run();
    static uint64_t calls = 0;
    const std::string stem = format("%s/%s.%d.%lu", configuration.dumpFolder.c_str(), name.c_str(), getpid(), calls++);
    if (configuration.dumpsInputs) dump(call, stem, work, false);
    run();
    if (configuration.dumpsOutputs) dump(call, stem, work, true);
}

}  // namespace ascsim::operators
