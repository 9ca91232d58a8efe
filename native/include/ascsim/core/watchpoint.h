// CheckLocalMemoryIA, which stops a kernel when it touches a chosen part of UB.
#pragma once

#include "ascsim/abi.h"

namespace AscendC {

// The blocks of 32 bytes after startAddr, up to and with endAddr.
struct CheckLocalMemoryIAParam {
    uint8_t enableBit = 0;
    uint32_t startAddr = 0, endAddr = 0;
    bool isScalarRead = false, isScalarWrite = false;
    bool isVectorRead = false, isVectorWrite = false;
    bool isMteRead = false, isMteWrite = false;
    bool isEnable = false;
    uint32_t reserved = 0;

    ASCSIM_HELPER CheckLocalMemoryIAParam() {}
    ASCSIM_HELPER CheckLocalMemoryIAParam(uint8_t which, uint32_t start, uint32_t end, bool scalarRead,
                                          bool scalarWrite, bool vectorRead, bool vectorWrite, bool mteRead,
                                          bool mteWrite, bool enable)
        : enableBit(which),
          startAddr(start),
          endAddr(end),
          isScalarRead(scalarRead),
          isScalarWrite(scalarWrite),
          isVectorRead(vectorRead),
          isVectorWrite(vectorWrite),
          isMteRead(mteRead),
          isMteWrite(mteWrite),
          isEnable(enable) {}
};

}  // namespace AscendC

ASCSIM_EXPORT void ascsim_watch(ascsim::Call call, const AscendC::CheckLocalMemoryIAParam* params);

namespace AscendC {

ASCSIM_API void CheckLocalMemoryIA(const CheckLocalMemoryIAParam& checkParams) {
    ascsim_watch(ASCSIM_CALL("CheckLocalMemoryIA"), &checkParams);
}

}  // namespace AscendC
