"""The host functions give the vendor's temporary sizes. These are from its own functions, for 8 x 1024 elements."""

import pytest

# The least and the most bytes, for half and for float.
SIZES = {
    "Acos": ((1536, 98304), (512, 65536)),
    "Acosh": ((512, 32768), (256, 32768)),
    "Asin": ((1536, 98304), (512, 65536)),
    "Asinh": ((768, 49152), (768, 98304)),
    "Atan": ((3072, 196608), (1280, 163840)),
    "Atanh": ((1024, 65536), (256, 32768)),
    "BatchNorm": ((9728, 106496), (8960, 106496)),
    "Ceil": ((512, 32768), (256, 32768)),
    "Cos": ((2048, 131072), (768, 98304)),
    "Cosh": ((1536, 98304), (512, 65536)),
    "Erf": ((2048, 131072), (768, 98304)),
    "Erfc": ((4096, 262144), (1792, 229376)),
    "Exp": ((1024, 131072), (768, 98304)),
    "Floor": ((512, 32768), (0, 0)),
    "Fmod": ((2048, 131072), (256, 32768)),
    "Frac": ((1024, 65536), (0, 0)),
    "GeGLU": ((1024, 65536), (0, 0)),
    "Gelu": ((768, 98304), (768, 98304)),
    "GroupNorm": ((24704, 393344), (24704, 393344)),
    "LayerNorm": ((16416, 73760), (8224, 73760)),
    "LayerNormGrad": ((147456, 18874368), (196608, 25165824)),
    "LayerNormGradBeta": ((16384, 131072), (8192, 65536)),
    "Lgamma": ((6656, 425984), (2048, 262144)),
    "Normalize": ((16384, 73728), (8192, 73728)),
    "Select": ((8704, 16896), (8704, 16896)),
    "TopK": ((20480, 20480), (20480, 20480)),
    "WelfordUpdate": ((768, 12288), (512, 8192)),
    "Power": ((2048, 229632), (1280, 131328)),
    "Sigmoid": ((256, 16384), (256, 32768)),
    "Sign": ((768, 49152), (768, 98304)),
    "Sin": ((2048, 131072), (768, 98304)),
    "Sinh": ((1024, 65536), (256, 32768)),
    "SoftMax": ((4416, 35328), (4384, 35072)),
    "SwiGLU": ((1536, 98304), (0, 0)),
    "Tan": ((2560, 163840), (1024, 131072)),
    "Tanh": ((1024, 65536), (256, 32768)),
    "Trunc": ((512, 32768), (256, 32768)),
}
USUAL = "Get{}MaxMinTmpSize(shape, size, false, most, least)"
CALLS = {name: USUAL.format(name) for name in SIZES} | {
    "BatchNorm": "GetBatchNormMaxMinTmpSize(Shape({8, 1, 1024}), Shape({8, 1, 1024}), size, false, most, least)",
    "GroupNorm": "GetGroupNormMaxMinTmpSize(Shape({8, 4, 1, 1024}), size, false, 2, most, least)",
    "LayerNorm": "GetLayerNormMaxMinTmpSize(shape, size, false, true, false, most, least)",
    "LayerNormGrad": "GetLayerNormGradMaxMinTmpSize(Shape({1, 8, 1024, 1024}), size, false, most, least)",
    "LayerNormGradBeta": "GetLayerNormGradBetaMaxMinTmpSize(Shape({1, 8, 1024, 1024}), size, false, most, least)",
    "Normalize": "GetNormalizeMaxMinTmpSize(shape, size, size, false, true, false, most, least)",
    "Select": "GetSelectMaxMinTmpSize(shape, Shape({1}), size, shape, 1, false, most, least)",
    "TopK": "GetTopKMaxMinTmpSize(chip, 1024, 8, false, false, TopKMode::TOPK_NORMAL, true, size, most, least)",
    "WelfordUpdate": "GetWelfordUpdateMaxMinTmpSize(Shape({1, 1024}), size, 4, false, false, most, least)",
    "Gelu": "GetGeluMaxMinTmpSize(shape, size, most, least)",
    "Power": "GetPowerMaxMinTmpSize(shape, shape, false, size, false, most, least)",
    "SoftMax": "least = GetSoftMaxMinTmpSize(shape, size, false), most = GetSoftMaxMaxTmpSize(shape, size, false)",
    "SwiGLU": "GetSwiGLUMaxMinTmpSize(shape, size, most, least, false)",
    "ReduceSum": "GetReduceSumMaxMinTmpSize(shape, ge::DT_FLOAT, ReducePattern::AR, true, false, most, least)",
    "ReduceMax": "GetReduceMaxMaxMinTmpSize(shape, ge::DT_FLOAT, ReducePattern::RA, true, false, most, least)",
}
SOURCE = """
#include <cstdio>
#include "tiling/tiling_api.h"
using namespace AscendC;
int main() {
    using ge::Shape;
    const Shape shape({8, 1024});
    const auto& chip = *platform_ascendc::PlatformAscendCManager::GetInstance();
    uint32_t most = 1, least = 1;
    for (uint32_t size : {2, 4}) { %s }
}
"""


@pytest.fixture(scope="module")
def given(build):
    calls = (f'{call}; std::printf("{name} %u %u %u\\n", size, least, most);' for name, call in CALLS.items())
    lines = map(str.split, build(SOURCE % "\n".join(calls)).run().stdout.splitlines())
    return {(name, int(size)): (int(least), int(most)) for name, size, least, most in lines}


@pytest.mark.parametrize("name", SIZES)
def test_by_type(given, name):
    assert (given[name, 2], given[name, 4]) == SIZES[name]


def test_reductions(given):
    assert given["ReduceSum", 4] == given["ReduceMax", 4] == (16384, 16384)
