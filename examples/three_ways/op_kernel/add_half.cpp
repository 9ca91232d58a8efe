// The operator's kernel. Its length comes from the tiling function.
#include "add_tiles.h"

extern "C" __global__ __aicore__ void add_half(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    AddTiles(x, y, z, data.total);
}
