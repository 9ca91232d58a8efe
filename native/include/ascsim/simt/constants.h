// The numbers that the threads' mathematics names.
#pragma once

#define ASCRT_INF_F __builtin_inff()
#define ASCRT_NAN_F __builtin_nanf("")
#define ASCRT_MIN_DENORM_F 0x1p-149f
#define ASCRT_MAX_NORMAL_F 0x1.fffffep127f
#define ASCRT_NORM_HUGE_F 0x1.fffffep127f
#define ASCRT_NEG_ZERO_F (-0.0f)
#define ASCRT_ZERO_F 0.0f
#define ASCRT_ONE_F 1.0f
#define ASCRT_TWO_TO_M126_F 0x1p-126f
#define ASCRT_TWO_TO_126_F 0x1p126f
#define ASCRT_TWO_TO_23_F 0x1p23f
#define ASCRT_TWO_TO_24_F 0x1p24f
#define ASCRT_TWO_TO_31_F 0x1p31f
#define ASCRT_TWO_TO_32_F 0x1p32f
#define ASCRT_SQRT_HALF_F 0.707106781f
#define ASCRT_SQRT_TWO_F 1.41421356f
#define ASCRT_THIRD_F 0.333333333f
#define ASCRT_PIO8_F 0.392699082f
#define ASCRT_PIO4_F 0.785398163f
#define ASCRT_PIO2_F 1.57079633f
#define ASCRT_PI_F 3.14159265f
#define ASCRT_SQRT_2_OVER_PI_F 0.797884561f
#define ASCRT_L2E_F 1.44269504f
#define ASCRT_L2T_F 3.32192809f
#define ASCRT_LG2_F 0.301029996f
#define ASCRT_LGE_F 0.434294482f
#define ASCRT_LN2_F 0.693147181f
#define ASCRT_LNT_F 2.30258509f
#define ASCRT_LNPI_F 1.14472989f
#define ASCRT_3PIO4_F 2.35619449f
#define ASCRT_2_OVER_PI_F 0.636619772f
