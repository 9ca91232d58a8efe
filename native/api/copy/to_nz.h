#pragma once

#include "ascsim/abi.h"

namespace ascsim::copy {

// Rows that are cut into bands of 32 bytes, the last completed with zeros. Strides count bytes.
struct Banding {
    int64_t matrices, rows, rowBytes;
    int64_t fromMatrix, fromRow;
    int64_t toMatrix, toBand, toRow;
};

void copyToBands(Call call, Type type, const Tensor& dst, const Tensor& src, const Banding& banding,
                 const char* sourceName = "src");

}  // namespace ascsim::copy
