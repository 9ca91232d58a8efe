// What host code does around the two phases of the operators in projects/ports.
#include "../../runtime/scenario.h"
#include "acl/acl_op_compiler.h"
#include "aclnn_positives.h"
#include "aclnn_step.h"
#include "projects/ports/op_kernel/ports.h"
#include "tiling/context/context_builder.h"

static uint64_t bytes;
static aclOpExecutor* executor;

static aclTensor* tensorAt(int32_t* address, int64_t count) {
    return aclCreateTensor(&count, 1, ACL_INT32, nullptr, 0, ACL_FORMAT_ND, &count, 1, address);
}

static aclTensor* planPositives() {
    setWord(words + 1, 7);
    setWord(words + 2, 9);
    aclTensor *y = tensorAt(words + 3, 3), *copies[] = {tensorAt(words + 7, 3), tensorAt(words + 10, 3)};
    OK(aclnnPositivesGetWorkspaceSize(tensorAt(words, 3), y, tensorAt(words + 6, 1), aclCreateTensorList(copies, 2),
                                      &bytes, &executor));
    CHECK(bytes == 1024);
    return y;
}

SCENARIO(outputs) {
    aclTensor* y = planPositives();
    OK(aclnnPositives(deviceWords(bytes), bytes, executor, first));
    OK(aclrtSynchronizeStream(first));
    int64_t* shape;
    uint64_t rank;
    OK(aclGetViewShape(y, &shape, &rank));
    CHECK(rank == 1 && shape[0] == 2);
    CHECK(wordAt(words + 3) == 7 && wordAt(words + 4) == 9 && wordAt(words + 6) == 102);
    CHECK(wordAt(words + 8) == 7 && wordAt(words + 12) == 9);
}

SCENARIO(small_workspace) {
    planPositives();
    GIVES(161002, aclnnPositives(deviceWords(bytes / 2), bytes / 2, executor, first));
}

SCENARIO(small_allocation) {
    planPositives();
    GIVES(161002, aclnnPositives(deviceWords(bytes / 2), bytes, executor, first));
}

SCENARIO(repeated) {
    aclTensor* x = tensorAt(words, 4);
    OK(aclnnStepGetWorkspaceSize(x, &bytes, &executor));
    OK(aclSetAclOpExecutorRepeatable(executor));
    OK(aclnnStep(nullptr, 0, executor, first));
    OK(aclnnStep(nullptr, 0, executor, first));
    OK(aclSetInputTensorAddr(executor, 0, x, words + 8));
    OK(aclSetOutputTensorAddr(executor, 0, x, words + 8));
    OK(aclnnStep(nullptr, 0, executor, first));
    OK(aclrtSynchronizeStream(first));
    OK(aclDestroyAclOpExecutor(executor));
    CHECK(wordAt(words + 3) == 10 && wordAt(words + 8) == 5);
}

SCENARIO(captured) {
    aclmdlRI model;
    OK(aclmdlRICaptureBegin(first, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    OK(aclnnStepGetWorkspaceSize(tensorAt(words, 4), &bytes, &executor));
    OK(aclnnStep(nullptr, 0, executor, first));
    OK(aclmdlRICaptureEnd(first, &model));
    for (int i = 0; i < 3; ++i) OK(aclmdlRIExecuteAsync(model, first));
    OK(aclrtSynchronizeStream(first));
    OK(aclmdlRIDestroy(model));
    CHECK(wordAt(words) == 15);
}

static void stepOn(aclrtStream stream, int32_t* address) {
    OK(aclnnStepGetWorkspaceSize(tensorAt(address, 4), &bytes, &executor));
    OK(aclnnStep(nullptr, 0, executor, stream));
}

SCENARIO(apart) {
    for (int i = 0; i < 3; ++i) stepOn(first, words), stepOn(second, words + 8);
    OK(aclrtSynchronizeDevice());
    CHECK(wordAt(words) == 15 && wordAt(words + 8) == 15);
}

SCENARIO(racing) { stepOn(first, words), stepOn(second, words); }

SCENARIO(inferred) {
    const int64_t lengths[] = {16, 3};
    int64_t places[3] = {};
    aclTensorDesc* inputs[] = {aclCreateTensorDesc(ACL_INT32, 1, lengths, ACL_FORMAT_ND),
                               aclCreateTensorDesc(ACL_INT64, 1, lengths + 1, ACL_FORMAT_ND),
                               aclCreateTensorDesc(ACL_INT32, 0, nullptr, ACL_FORMAT_ND)};
    OK(aclSetTensorConst(inputs[1], places, sizeof places));
    aclTensorDesc* output = aclCreateTensorDesc(ACL_INT32, 0, nullptr, ACL_FORMAT_ND);
    aclDataBuffer* buffers[3] = {};
    OK(aclopInferShape("Pick", 3, inputs, buffers, 1, &output, nullptr));
    CHECK(aclGetTensorDescNumDims(output) == 1 && aclGetTensorDescElementCount(output) == 3);
}

SCENARIO(tiling_alone) {
    const auto data = gert::TilingData::CreateCap(4096);
    const auto holder = context_ascendc::ContextBuilder()
                            .NodeIoNum(1, 1)
                            .AddInputTd(0, ge::DT_INT32, ge::FORMAT_ND, ge::FORMAT_ND, {{6, 7}, {6, 7}})
                            .TilingData(data.get())
                            .BuildTilingContext();
    auto* context = holder->GetContext<gert::TilingContext>();
    context_ascendc::OpTilingRegistry registry;
    CHECK(registry.LoadTilingLibrary(arguments[0]));
    OK(registry.GetTilingFunc("Step")(context));
    CHECK(context->GetBlockDim() == 1 && context->GetTilingData<PortsTiling>()->count == 42);
}
