// Calls AxpyCustom by aclnn, or as a single operator if it is given a folder of atc's models.
#include <cstdio>
#include <vector>

#include "acl/acl.h"
#include "aclnn_axpy_custom.h"

constexpr int64_t SHAPE[] = {300, 1001};
constexpr size_t COUNT = SHAPE[0] * SHAPE[1], BYTES = COUNT * sizeof(float);
constexpr float ALPHA = 0.5f;

static aclError CallByAclnn(void* const (&memory)[3], aclrtStream stream) {
    aclTensor* tensors[3];
    for (int i = 0; i < 3; ++i) {
        tensors[i] = aclCreateTensor(SHAPE, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, SHAPE, 2, memory[i]);
    }
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    void* workspace = nullptr;
    aclError status = aclnnAxpyCustomGetWorkspaceSize(tensors[0], tensors[1], ALPHA, tensors[2], &bytes, &executor);
    if (status == ACL_SUCCESS && bytes != 0) status = aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    if (status == ACL_SUCCESS) status = aclnnAxpyCustom(workspace, bytes, executor, stream);
    if (status == ACL_SUCCESS) status = aclrtSynchronizeStream(stream);
    if (workspace != nullptr) aclrtFree(workspace);
    for (aclTensor* tensor : tensors) aclDestroyTensor(tensor);
    return status;
}

static aclError CallSingle(const char* models, void* const (&memory)[3], aclrtStream stream) {
    aclTensorDesc* described[3];
    aclDataBuffer* buffers[3];
    for (int i = 0; i < 3; ++i) {
        described[i] = aclCreateTensorDesc(ACL_FLOAT, 2, SHAPE, ACL_FORMAT_ND);
        buffers[i] = aclCreateDataBuffer(memory[i], BYTES);
    }
    aclopAttr* attributes = aclopCreateAttr();
    aclopSetAttrFloat(attributes, "alpha", ALPHA);
    aclError status = aclopSetModelDir(models);
    if (status == ACL_SUCCESS) {
        status = aclopExecuteV2("AxpyCustom", 2, described, buffers, 1, described + 2, buffers + 2, attributes, stream);
    }
    if (status == ACL_SUCCESS) status = aclrtSynchronizeStream(stream);
    aclopDestroyAttr(attributes);
    for (aclTensorDesc* each : described) aclDestroyTensorDesc(each);
    for (aclDataBuffer* each : buffers) aclDestroyDataBuffer(each);
    return status;
}

int main(int argc, char** argv) {
    std::vector<float> x(COUNT), y(COUNT), z(COUNT);
    for (size_t i = 0; i < COUNT; ++i) x[i] = i % 997, y[i] = 3.0f - i % 89;

    aclrtStream stream;
    void* memory[3];
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    for (void*& each : memory) aclrtMalloc(&each, BYTES, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(memory[0], BYTES, x.data(), BYTES, ACL_MEMCPY_HOST_TO_DEVICE);
    aclrtMemcpy(memory[1], BYTES, y.data(), BYTES, ACL_MEMCPY_HOST_TO_DEVICE);

    const aclError status = argc > 1 ? CallSingle(argv[1], memory, stream) : CallByAclnn(memory, stream);
    size_t right = 0;
    if (status == ACL_SUCCESS) {
        aclrtMemcpy(z.data(), BYTES, memory[2], BYTES, ACL_MEMCPY_DEVICE_TO_HOST);
        for (size_t i = 0; i < COUNT; ++i) right += z[i] == ALPHA * x[i] + y[i];
        std::printf("%zu of %zu results are right\n", right, COUNT);
    } else {
        std::printf("the call failed with error %d\n", status);
    }

    for (void* each : memory) aclrtFree(each);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
    return right == COUNT ? 0 : 1;
}
