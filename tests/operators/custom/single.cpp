// Calls an operator on floats by its name: single MODELS MODE OPERATOR INPUTS LENGTH [ATTRIBUTE VALUE].
// Input k holds i - k at place i. It prints the code, and then the output.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "acl/acl_op_compiler.h"

int main(int argc, char** argv) {
    const std::string mode = argv[2];
    const char* name = argv[3];
    const int inputs = std::atoi(argv[4]);
    const int64_t length = std::atoi(argv[5]), open = -1;
    const size_t bytes = length * sizeof(float);
    aclInit(nullptr);
    aclrtSetDevice(0);
    std::vector<aclTensorDesc*> described;
    std::vector<aclDataBuffer*> buffers;
    std::vector<float> values(length);
    for (int k = 0; k <= inputs; ++k) {
        void* memory;
        aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
        for (int64_t i = 0; i < length; ++i) values[i] = i - k;
        aclrtMemcpy(memory, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
        const bool isInferred = k == inputs && mode == "infer";
        described.push_back(aclCreateTensorDesc(ACL_FLOAT, 1, isInferred ? &open : &length, ACL_FORMAT_ND));
        buffers.push_back(aclCreateDataBuffer(memory, bytes));
    }
    aclopAttr* attributes = aclopCreateAttr();
    if (argc > 7) aclopSetAttrFloat(attributes, argv[6], std::atof(argv[7]));

#define OPERANDS inputs, described.data(), buffers.data(), 1, &described.back(), &buffers.back(), attributes
    aclError code = mode == "compile" ? ACL_SUCCESS : aclopSetModelDir(argv[1]);
    if (code != ACL_SUCCESS) {
    } else if (mode == "old") {
        code = aclopExecute(name, OPERANDS, nullptr);
    } else if (mode == "compile") {
        code = aclopCompileAndExecute(name, OPERANDS, ACL_ENGINE_SYS, ACL_COMPILE_SYS, nullptr, nullptr);
    } else if (mode == "handle") {
        aclopHandle* handle = nullptr;
        code = aclopCreateHandle(name, inputs, described.data(), 1, &described.back(), attributes, &handle);
        if (code == ACL_SUCCESS)
            code = aclopExecWithHandle(handle, inputs, buffers.data(), 1, &buffers.back(), nullptr);
        aclopDestroyHandle(handle);
    } else {
        code = aclopExecuteV2(name, OPERANDS, nullptr);
    }
    aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(values.data(), bytes, aclGetDataBufferAddr(buffers.back()), bytes, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%d", code);
    for (size_t i = 0; code == ACL_SUCCESS && i < aclGetTensorDescElementCount(described.back()); ++i) {
        std::printf(" %.9g", values[i]);
    }

    aclopDestroyAttr(attributes);
    for (aclTensorDesc* each : described) aclDestroyTensorDesc(each);
    for (aclDataBuffer* each : buffers) aclrtFree(aclGetDataBufferAddr(each)), aclDestroyDataBuffer(each);
    aclrtResetDevice(0);
    aclFinalize();
}
