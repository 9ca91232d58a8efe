// The cube's instructions, as the library takes them. On a vector core they do nothing.
#pragma once

#include "ascsim/copy/params.h"
#include "ascsim/cube/params.h"

namespace ascsim {

// The feature map of a 3D load.
struct FeatureMap {
    uint16_t height, width;
    uint8_t pads[4];  // Left, right, top and bottom.
};

// The control registers. A core starts with these values.
struct CubeRegisters {
    FeatureMap featureMaps[2] = {};  // Left and right.
    uint64_t padBits = 0;
    uint32_t boundary = 0;
    AscendC::LoadDataRepeatParam repeat;
    bool usesHf32 = false;
    bool hf32TiesToZero = false;
    bool isColumnMajor = false;  // The order of Mmad's work, which changes no result.
    uint16_t ndNum = 0, srcNdStride = 0;
    uint32_t dstNdStride = 0;
    uint16_t srcRowStride = 1;
    uint64_t bandingConfig = 0;  // The C API's, for copies to NZ.
    uint64_t quantScalar = 0;
    Tensor quantVector = {nullptr, 0, 0, 0, Memory::Fixpipe, 0, true, false};
};

struct ProductForm {
    bool isSparse = false;
    bool isScaled = false;        // Each 32 steps of a factor's line share a scale.
    Type rightType = Type::None;  // None if it is that of the left factor.
};

// Scales move in fractals of 32 bytes: 16 lines by 2.
struct ScaleFractals {
    int64_t firstBlock, firstPair, blocks, pairs, sourceStride, stride;
};

enum class Halving : uint8_t { None, ByRows, ByColumns };

// Every form of Fixpipe. The source's strides count rows of a fractal, and the destination's count elements.
struct Unloading {
    AscendC::CO2Layout layout;
    int64_t nSize, mSize, srcStride, dstStride;
    QuantMode_t quantPre;
    uint64_t deqScalar;
    bool reluEn;
    uint8_t unitFlag;
    bool isChannelSplit;
    int64_t matrices = 1, srcMatrixStride = 0, dstMatrixStride = 0, srcRowStride = 1;
    uint8_t halving = 0, subBlock = 0;  // Which vector cores get a result in UB.
};

}  // namespace ascsim

ASCSIM_EXPORT ascsim::CubeRegisters* ascsim_cube_registers(ascsim::Call call);
ASCSIM_EXPORT void ascsim_set_feature_map(ascsim::Call call, bool isRight, const ascsim::FeatureMap& map);
ASCSIM_EXPORT void ascsim_set_scales(ascsim::Call call, const ascsim::Tensor* scales, bool setRelu, bool isUnitFlag);
ASCSIM_EXPORT void ascsim_clear_unit_flags(ascsim::Call call);

#define ASCSIM_LOAD_PARAMETERS \
    ascsim::Call call, ascsim::Type type, const ascsim::Tensor *dst, const ascsim::Tensor *src
ASCSIM_EXPORT void ascsim_load_2d(ASCSIM_LOAD_PARAMETERS, const AscendC::LoadData2DParams* params);
ASCSIM_EXPORT void ascsim_load_transposed(ASCSIM_LOAD_PARAMETERS, const AscendC::LoadData2dTransposeParams* params);
// The feature map, the padding and the repeats are those of the registers.
ASCSIM_EXPORT void ascsim_load_3d(ASCSIM_LOAD_PARAMETERS, const AscendC::LoadData3DParamsV2Pro* params);
ASCSIM_EXPORT void ascsim_load_sparse(ASCSIM_LOAD_PARAMETERS, const ascsim::Tensor* indices,
                                      const AscendC::LoadData2DParams* params);
ASCSIM_EXPORT void ascsim_load_bands(ASCSIM_LOAD_PARAMETERS, const AscendC::LoadData2DParamsV2& params);
// The source's fractals need not be next to one another, and its strides count fractals.
ASCSIM_EXPORT void ascsim_load_transposed_apart(ASCSIM_LOAD_PARAMETERS,
                                                const AscendC::LoadData2dTransposeParams& params,
                                                int64_t sourceFractalGap);
#undef ASCSIM_LOAD_PARAMETERS
// `factor` is where in L0A or L0B the elements are that these scale.
ASCSIM_EXPORT void ascsim_load_scales(ascsim::Call call, const ascsim::Tensor* factor, const ascsim::Tensor* src,
                                      const ascsim::ScaleFractals& fractals);

// The bursts count blocks of 32 bytes in L1, and fractals in L0A and L0B.
ASCSIM_EXPORT void ascsim_fill_matrix(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst,
                                      const ascsim::Bursts* bursts, uint64_t bits);

// From L1 to the bias buffer or the fixpipe buffer.
ASCSIM_EXPORT void ascsim_load_table(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst,
                                     ascsim::Type sourceType, const ascsim::Tensor* src, const ascsim::Bursts* bursts);

// `bias` may be null.
ASCSIM_EXPORT void ascsim_multiply(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst,
                                   ascsim::Type sourceType, const ascsim::Tensor* left, const ascsim::Tensor* right,
                                   const ascsim::Tensor* bias, const AscendC::MmadParams* params,
                                   ascsim::ProductForm form);

// `scales` is for the vector modes of quantisation, in L1 or the fixpipe buffer. It may be null.
ASCSIM_EXPORT void ascsim_fixpipe(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst,
                                  ascsim::Type sourceType, const ascsim::Tensor* src, const ascsim::Tensor* scales,
                                  const AscendC::FixpipeParamsV220* params, AscendC::CO2Layout layout);

ASCSIM_EXPORT void ascsim_unload(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst,
                                 ascsim::Type sourceType, const ascsim::Tensor* src, const ascsim::Tensor* scales,
                                 const ascsim::Unloading& how);

// The same, with the rest of its parameters from the registers.
ASCSIM_EXPORT void ascsim_copy_result(ascsim::Call call, ascsim::Type type, const ascsim::Tensor* dst,
                                      ascsim::Type sourceType, const ascsim::Tensor* src,
                                      const AscendC::DataCopyCO12DstParams* params);
