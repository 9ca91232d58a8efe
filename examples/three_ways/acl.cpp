// The second way: the operator's two aclnn calls.
#include "aclnn_add_half.h"
#include "host.h"

static aclTensor* Describe(void* memory) {
    return aclCreateTensor(&TOTAL, 1, ACL_FLOAT16, nullptr, 0, ACL_FORMAT_ND, &TOTAL, 1, memory);
}

int main() {
    return RunAndCheck([](aclrtStream stream, void* x, void* y, void* z) {
        aclTensor* tensors[] = {Describe(x), Describe(y), Describe(z)};
        uint64_t bytes = 0;
        aclOpExecutor* executor = nullptr;
        aclError status = aclnnAddHalfGetWorkspaceSize(tensors[0], tensors[1], tensors[2], &bytes, &executor);
        // The tiling function asks for no workspace.
        if (status == ACL_SUCCESS) status = aclnnAddHalf(nullptr, bytes, executor, stream);
        for (aclTensor* tensor : tensors) aclDestroyTensor(tensor);
        return status;
    });
}
