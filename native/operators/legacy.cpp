// The toolkit's library of older tilings, whose source is not public. The vendor's open operators load it by name.
// None of these needs to know its parameters.
#include "ascsim/host/tensors.h"
#include "machine/finding.h"

// There is no cache to prepare.
ASCSIM_EXPORT bool LegacyTilingPrepareForOpCache() { return true; }
ASCSIM_EXPORT bool LegacyTilingParsePrepareForOpCache() { return true; }
// The bank of tuned tilings is empty, so nothing needs to know how to read one.
ASCSIM_EXPORT void LegacyRegisterTuning() __asm__(
    "_ZN12tuningtiling24TuningTilingClassFactory18RegisterTilingDataERKN2ge12AscendStringEPFSt10shared_ptrINS_"
    "15TuningTilingDefEEvE");
void LegacyRegisterTuning() {}
ASCSIM_EXPORT uint32_t LegacyQueryBank() { return 1; }
// Whether a product goes to the open kernel, or to an older one. Only the open one can run here.
ASCSIM_EXPORT bool LegacyMmCheckHitV3Shape() { return true; }
ASCSIM_EXPORT bool LegacyBmmCheckHitV3Shape() { return true; }

#define LACKED(name) \
    ASCSIM_EXPORT void name() { ascsim_unsupported(ASCSIM_CALL(#name), #name); }
LACKED(LegacyCheckSupportConditionQbmm)
LACKED(LegacyGenTbeConvBackwardTiling)
LACKED(LegacyGenTbeMatmulTiling)
LACKED(LegacyGenWqbmmTiling)

// The toolkit defines this in a library as well.
namespace Ops::Base {
__attribute__((visibility("default"))) const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape one = {1};
    return shape.IsScalar() ? one : shape;
}
}  // namespace Ops::Base
