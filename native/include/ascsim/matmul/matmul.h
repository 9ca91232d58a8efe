// The Matmul class. Its work is done in the library.
#pragma once

#include "ascsim/matmul/abi.h"
#include "kernel_operator.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

template <ascsim::MatmulCallbacks::CopyOut out = nullptr, ascsim::MatmulCallbacks::CopyIn left = nullptr,
          ascsim::MatmulCallbacks::CopyIn right = nullptr>
struct MatmulCallBackFunc {
    static constexpr ascsim::MatmulCallbacks callbacks{out, {left, right}};
};

// What a policy of the kernel's own is written with. It compiles, so that the kernel's other variants can run.
enum class InputTypeTag : uint8_t { A, B, C };
template <typename Input, typename Transposed>
struct MatmulInputAType : Input {
    using TRANS_T = Transposed;
    static constexpr InputTypeTag TAG = InputTypeTag::A;
};
template <typename Input, typename Transposed>
struct MatmulInputBType : Input {
    using TRANS_T = Transposed;
    static constexpr InputTypeTag TAG = InputTypeTag::B;
};
#define MATMUL_MODULE(name) moduleOf##name()
#define MATMUL_USE_MODULE(name) IMPL* moduleOf##name() const
#define MATMUL_USE_MODULE_ON(name, ...) MATMUL_USE_MODULE(name)

namespace Impl {
constexpr int32_t QUEUE_DEPTH = 1;
}

namespace Impl::Detail {

#define ASCSIM_POLICY(name, part, halves)                                    \
    template <const auto&, typename...>                                      \
    struct name {                                                            \
        using BuiltIn = name;                                                \
        static constexpr ascsim::Triangle triangle = ascsim::Triangle::part; \
        static constexpr ascsim::Halving halving = ascsim::Halving::halves;  \
    };

ASCSIM_POLICY(MatmulPolicy, Whole, None)
ASCSIM_POLICY(NBuffer33MatmulPolicy, Whole, None)
ASCSIM_POLICY(TrianUpperMatmulPolicy, Upper, None)
ASCSIM_POLICY(TrianLowerMatmulPolicy, Lower, None)
#if __NPU_ARCH__ == 3510
ASCSIM_POLICY(MatmulWithScalePolicy, Whole, None)
ASCSIM_POLICY(SplitMMatmulPolicy, Whole, ByRows)
ASCSIM_POLICY(SplitNMatmulPolicy, Whole, ByColumns)
#endif
#undef ASCSIM_POLICY

}  // namespace Impl::Detail
}  // namespace AscendC

#define ASCSIM_MATMUL_TEMPLATE(...)                                                                             \
    template <__VA_ARGS__ typename A, typename B, typename C, typename Bias = C, const auto& config = CFG_NORM, \
              typename Callbacks = AscendC::MatmulCallBackFunc<>,                                               \
              template <const auto&, typename...> class Policy = AscendC::Impl::Detail::MatmulPolicy>

namespace ascsim {

// A policy of the kernel's own replaces parts of the vendor's implementation, which ours does not have.
ASCSIM_API Triangle refuseOwnPolicy() {
    ascsim_unsupported(ASCSIM_CALL("Matmul"), "a MatmulPolicy of the kernel's own");
}

template <typename Policy>
ASCSIM_INLINE constexpr Triangle triangleOf() {
    return std::is_same_v<Policy, typename Policy::BuiltIn> ? Policy::triangle : refuseOwnPolicy();
}

ASCSIM_MATMUL_TEMPLATE(MatmulMode mode, )
class Matmul {
    template <typename T>
    using Global = AscendC::GlobalTensor<T>;
    template <typename T>
    using Local = AscendC::LocalTensor<T>;
    using Out = typename C::T;

    static constexpr MatmulApiStaticTiling fixed = staticTilingOf(config);

    template <typename Of>
    static constexpr MatmulOperand operand{typeOf<typename Of::T>, Of::format, Of::layout, Of::pos, Of::isTrans};
    template <typename Of>
    static constexpr MatmulOperand scalesOf{Type::Float8E8M0, Of::scaleFormat, LayoutMode::NONE, Of::pos, true};

public:
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    using CallBack = Callbacks;

    ASCSIM_HELPER Matmul() {}

    ASCSIM_API void Init(const AscendC::tiling::TCubeTiling* cubeTiling, AscendC::TPipe* = nullptr) {
        init(ASCSIM_CALL("Init"), cubeTiling);
    }
    ASCSIM_HELPER void init(Call call, const AscendC::tiling::TCubeTiling* cubeTiling) {
        ascsim_matmul_init(call, &state, cubeTiling, &fixed);
    }

    ASCSIM_HELPER void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
    ASCSIM_HELPER void SetOrgShape(int m, int n, int ka, int kb, int kc = 0) {
        state.tiling.M = m, state.tiling.N = n, state.tiling.Ka = ka, state.tiling.Kb = kb, state.outputN = kc;
        state.hasOrgShape = true;
    }

    ASCSIM_HELPER void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
    ASCSIM_HELPER void SetTail(int m = -1, int n = -1, int k = -1) {
        if (m != -1) state.tiling.singleCoreM = m;
        if (n != -1) state.tiling.singleCoreN = n;
        if (k != -1) state.tiling.singleCoreK = k;
        state.hasTail = true;
    }

#define ASCSIM_INPUTS(Where)                                                                                  \
    ASCSIM_API void SetTensorA(const Where<typename A::T>& a, bool isTransposeA = false) {                    \
        ascsim_matmul_input(ASCSIM_CALL("SetTensorA"), &state, MatmulInput::A, &a.view, isTransposeA);        \
    }                                                                                                         \
    ASCSIM_API void SetTensorB(const Where<typename B::T>& b, bool isTransposeB = false) {                    \
        ascsim_matmul_input(ASCSIM_CALL("SetTensorB"), &state, MatmulInput::B, &b.view, isTransposeB);        \
    }                                                                                                         \
    ASCSIM_API void SetBias(const Where<typename Bias::T>& bias) {                                            \
        ascsim_matmul_input(ASCSIM_CALL("SetBias"), &state, MatmulInput::Bias, &bias.view, false);            \
    }                                                                                                         \
    ASCSIM_API void SetQuantVector(const Where<uint64_t>& scales) {                                           \
        ascsim_matmul_input(ASCSIM_CALL("SetQuantVector"), &state, MatmulInput::Scales, &scales.view, false); \
    }
    ASCSIM_INPUTS(Global)
    ASCSIM_INPUTS(Local)
#undef ASCSIM_INPUTS

#if __NPU_ARCH__ == 3510
    template <template <typename> class Where>
    ASCSIM_API void SetTensorScaleA(const Where<fp8_e8m0_t>& scales, bool isTransposed = false) {
        ascsim_matmul_input(ASCSIM_CALL("SetTensorScaleA"), &state, MatmulInput::ScaleA, &scales.view, isTransposed);
    }
    template <template <typename> class Where>
    ASCSIM_API void SetTensorScaleB(const Where<fp8_e8m0_t>& scales, bool isTransposed = true) {
        ascsim_matmul_input(ASCSIM_CALL("SetTensorScaleB"), &state, MatmulInput::ScaleB, &scales.view, isTransposed);
    }
#endif

    ASCSIM_HELPER void DisableBias() { state.bias.isSet = false; }
    ASCSIM_HELPER void ClearBias() { DisableBias(); }
    ASCSIM_HELPER void SetQuantScalar(uint64_t scale) {
        state.scale = scale, state.hasScale = true, state.hasScales = false;
    }
    ASCSIM_HELPER void SetSparseIndex(const Global<uint8_t>& indices) { state.sparseIndices = indices.view; }
    ASCSIM_HELPER void SetBatchNum(int32_t a, int32_t b) {
        state.batches[0] = a, state.batches[1] = b, state.hasBatchNum = true;
    }
    ASCSIM_HELPER void SetHF32(bool isOn = false, int32_t transMode = 0) {
        state.usesHf32 = isOn, state.hf32TiesToZero = transMode != 0;
    }
    ASCSIM_HELPER void SetUserDefInfo(uint64_t tilingPtr) { state.userInfo = tilingPtr; }
    ASCSIM_HELPER void SetSelfDefineData(uint64_t dataPtr) { state.userData = dataPtr; }
    ASCSIM_HELPER void SetSubBlockIdx(uint8_t index) { state.subBlock = index; }
    ASCSIM_HELPER uint8_t GetSubBlockIdx() { return state.subBlock; }

    // Only the chips whose cube is fed through UB use this space.
    ASCSIM_HELPER void SetLocalWorkspace(const Local<uint8_t>&) {}

    template <typename T>
    ASCSIM_HELPER void SetWorkspace(const Global<T>& space) {
        state.workspace = space.view;
    }
    template <typename T>
    ASCSIM_HELPER void SetWorkspace(const T* address, int size) {
        ascsim_global_tensor(&state.workspace, address, size * sizeof(T));
    }

    template <bool sync = true>
    ASCSIM_API bool Iterate(bool enPartialSum = false) {
        return ascsim_matmul_iterate(ASCSIM_CALL("Iterate"), &state, sync, enPartialSum, nullptr);
    }
    template <bool sync = true, typename T>
    ASCSIM_API bool Iterate(bool enPartialSum, const Local<T>& sums) {
        return ascsim_matmul_iterate(ASCSIM_CALL("Iterate"), &state, true, enPartialSum, &sums.view);
    }

    template <bool sync = true, bool doPad = false>
    ASCSIM_API void GetTensorC(const Local<Out>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false, uint32_t = 0,
                               uint32_t = 0, uint32_t = 0, uint32_t = 0) {
        if (doPad) ascsim_unsupported(ASCSIM_CALL("GetTensorC"), "GetTensorC with doPad");
        ascsim_matmul_take(ASCSIM_CALL("GetTensorC"), &state, {&c.view, enAtomic, enSequentialWrite}, nullptr);
    }
    template <bool sync = true>
    ASCSIM_API void GetTensorC(const Global<Out>& gm, uint8_t enAtomic = 0, bool enSequentialWrite = false) {
        ascsim_matmul_take(ASCSIM_CALL("GetTensorC"), &state, {&gm.view, enAtomic, enSequentialWrite}, nullptr);
    }
    template <bool sync = true>
    ASCSIM_API void GetTensorC(const Global<Out>& gm, const Local<Out>& c, uint8_t enAtomic = 0,
                               bool enSequentialWrite = false) {
        const int64_t taken = state.taken;
        ascsim_matmul_take(ASCSIM_CALL("GetTensorC"), &state, {&gm.view, enAtomic, enSequentialWrite}, nullptr);
        state.taken = taken;
        ascsim_matmul_take(ASCSIM_CALL("GetTensorC"), &state, {&c.view, 0, enSequentialWrite}, nullptr);
    }
    template <bool sync = true>
    ASCSIM_API Global<Out> GetTensorC(uint8_t = 0, bool = false) {
        Global<Out> block;
        ascsim_matmul_take(ASCSIM_CALL("GetTensorC"), &state, {}, &block.view);
        return block;
    }

    ASCSIM_API void AsyncGetTensorC(const Local<Out>& c) {
        ascsim_matmul_take(ASCSIM_CALL("AsyncGetTensorC"), &state, {&c.view, 0, false, true}, nullptr);
    }
    ASCSIM_API void WaitGetTensorC() { ascsim_matmul_wait_for_copy(ASCSIM_CALL("WaitGetTensorC")); }

    template <bool sync = true>
    ASCSIM_API void IterateAll(const Global<Out>& gm, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                               bool waitIterateAll = false, bool fakeMsg = false) {
        ascsim_matmul_all(ASCSIM_CALL("IterateAll"), &state, sync,
                          {&gm.view, enAtomic, enSequentialWrite, waitIterateAll}, fakeMsg);
    }
    template <bool sync = true>
    ASCSIM_API void IterateAll(const Local<Out>& c, uint8_t enAtomic = 0) {
        ascsim_matmul_all(ASCSIM_CALL("IterateAll"), &state, true, {&c.view, enAtomic, false}, false);
    }

    // The arguments after the tensor differ between an object that is served and one that is not.
    template <bool sync = true, bool waitIterateBatch = false, template <typename> class Where>
    ASCSIM_API void IterateBatch(const Where<Out>& c, uint32_t first, uint32_t second, bool enSequentialWrite,
                                 uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0, uint32_t = 0,
                                 bool enPartialSum = false, uint8_t enAtomic = 0) {
        MatmulBatch batch{1, {first, second}, {matrixStrideA, matrixStrideB}, enPartialSum};
        if (mode == MatmulMode::Direct) {
            batch.counts[0] = state.batches[0], batch.counts[1] = state.batches[1];
            batch.accumulates = first != 0, enAtomic = static_cast<uint8_t>(second);
        }
        ascsim_matmul_batch(ASCSIM_CALL("IterateBatch"), &state, sync,
                            {&c.view, enAtomic, enSequentialWrite, waitIterateBatch}, &batch);
    }
    template <bool sync = true, bool waitIterateBatch = false>
    ASCSIM_API void IterateNBatch(uint32_t batchLoop, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                                  uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0, uint32_t = 0) {
        const MatmulBatch batch{batchLoop, {batchA, batchB}, {matrixStrideA, matrixStrideB}, false};
        ascsim_matmul_batch(ASCSIM_CALL("IterateNBatch"), &state, sync,
                            {nullptr, 0, enSequentialWrite, waitIterateBatch}, &batch);
    }

#define ASCSIM_TAKE_BATCH(name)                                                                                        \
    template <bool sync = true>                                                                                        \
    ASCSIM_API Global<Out> name(uint32_t batchA, uint32_t batchB, bool = false) {                                      \
        Global<Out> part;                                                                                              \
        ascsim_matmul_take_batch(ASCSIM_CALL(#name), &state, sync, batchA < batchB ? batchB : batchA, nullptr,         \
                                 &part.view);                                                                          \
        return part;                                                                                                   \
    }                                                                                                                  \
    template <bool sync = true>                                                                                        \
    ASCSIM_API void name(const Local<Out>& c, uint32_t batchA, uint32_t batchB, bool = false) {                        \
        Tensor part;                                                                                                   \
        ascsim_matmul_take_batch(ASCSIM_CALL(#name), &state, sync, batchA < batchB ? batchB : batchA, &c.view, &part); \
    }
    ASCSIM_TAKE_BATCH(GetBatchTensorC)
    ASCSIM_TAKE_BATCH(GetBatchC)
#undef ASCSIM_TAKE_BATCH

    ASCSIM_API void WaitIterateAll() { ascsim_matmul_wait(ASCSIM_CALL("WaitIterateAll"), &state); }
    ASCSIM_API void WaitIterateBatch() { ascsim_matmul_wait(ASCSIM_CALL("WaitIterateBatch"), &state); }
    ASCSIM_HELPER void End() { state.nextBlock = 0; }

    MatmulState state{{operand<A>, operand<B>},
                      operand<C>,
                      operand<Bias>,
                      Callbacks::callbacks,
                      mode == MatmulMode::Served && fixed.cfg.enableMixDualMaster ? MatmulMode::DualMaster : mode,
                      triangleOf<Policy<config, void, A, B, C, Bias>>(),
                      B::isSparse,
                      A::ibShare && B::ibShare,
                      fixed.cfg.isPartialOutput,
                      fixed.cfg.isEnableChannelSplit,
                      fixed.cfg.isBiasBatch,
                      fixed.cfg.enableRelu,
                      fixed.cfg.intrinsicsCheck,
                      fixed.cfg.doMultiDataLoad || fixed.cfg.doSpecialMDL,
                      fixed.cfg.enUnitFlag,
                      &fixed.cfg,
                      Policy<config, void, A, B, C, Bias>::halving,
                      A::isScaled,
                      {scalesOf<A>, scalesOf<B>}};
};

// The arguments of REGIST_MATMUL_OBJ: objects, each of which may be followed by its tiling.
struct Registration {
    static constexpr uint32_t most = 8;

    Call call;
    MatmulState* objects[most] = {};
    uint32_t count = 0;

    template <typename Given>
    static constexpr auto isObject(int) -> decltype(void(std::declval<Given>().state), 1u) {
        return 1;
    }
    template <typename>
    static constexpr unsigned isObject(long) {
        return 0;
    }

    ASCSIM_HELPER void add() {}

    template <typename Object, typename... Rest>
    ASCSIM_HELPER auto add(Object& object, Rest&&... rest) -> decltype(void(object.state)) {
        static_assert((0 + ... + isObject<Rest>(0)) < most, "a kernel has at most eight Matmul objects");
        object.state.index = count;
        objects[count++] = &object.state;
        addTiling(object, rest...);
    }

    template <typename Object, typename... Rest>
    ASCSIM_HELPER void addTiling(Object& object, const AscendC::tiling::TCubeTiling* tiling, Rest&&... rest) {
        object.init(call, tiling);
        add(rest...);
    }

    template <typename Object, typename Void, typename... Rest, std::enable_if_t<std::is_void_v<Void>, int> = 0>
    ASCSIM_HELPER void addTiling(Object& object, Void* tiling, Rest&&... rest) {
        addTiling(object, static_cast<const AscendC::tiling::TCubeTiling*>(tiling), rest...);
    }

    template <typename Object>
    ASCSIM_HELPER void addTiling(Object&) {}
};

// The driver infers a kernel's kind from these two names. Each returns whether the kernel is to return.
template <typename... Arguments>
ASCSIM_API bool serveMatmuls(AscendC::TPipe*, const void* workspace, Arguments&&... arguments) {
    Registration all{ASCSIM_CALL("REGIST_MATMUL_OBJ")};
    all.add(arguments...);
    return ascsim_matmul_serve(all.call, workspace, all.objects, all.count);
}

template <typename... Arguments>
ASCSIM_API bool setUpMatmuls(AscendC::TPipe*, const void*, Arguments&&... arguments) {
    Registration all{ASCSIM_CALL("REGIST_MATMUL_OBJ")};
    all.add(arguments...);
    return g_coreType == AscendC::AIV;
}

}  // namespace ascsim

namespace AscendC {

ASCSIM_MATMUL_TEMPLATE()
using MatmulImpl = ascsim::Matmul<ascsim::MatmulMode::Direct, A, B, C, Bias, config, Callbacks, Policy>;

}  // namespace AscendC

namespace matmul = AscendC;

namespace ascsim {

// A conversion to this is worse than any other, so a kernel's own CeilDiv is never ambiguous with the library's.
struct AnyCount {
    constexpr AnyCount(uint32_t count) : value(count) {}
    uint32_t value;
};

}  // namespace ascsim

namespace AscendC {

constexpr uint32_t CeilDiv(ascsim::AnyCount a, ascsim::AnyCount b) { return Ceil(a.value, b.value); }

// The empty pack lets a kernel's own template of this name win.
template <typename T, typename... None>
constexpr T CeilAlign(T num1, T num2, None...) {
    return (num1 + num2 - 1) / num2 * num2;
}
// For operands of two types. It has 16 bits, as on the device.
constexpr uint16_t CeilAlign(ascsim::AnyCount num1, ascsim::AnyCount num2) {
    return CeilAlign<uint32_t>(static_cast<uint16_t>(num1.value), static_cast<uint16_t>(num2.value));
}

template <typename T, typename... None>
constexpr T Align(T num1, T num2, None...) {
    return CeilAlign(num1, num2);
}

template <typename T, typename... None>
constexpr T AlignDown(T num1, T num2, None...) {
    return num2 == 0 ? num1 : num1 / num2 * num2;
}

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

}  // namespace AscendC
