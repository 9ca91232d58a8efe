// What the build precompiles for an operator's host code.
//
// g++ would spend most of its time on each source instantiating the templates that these headers' functions use. So
// with ASCSIM_SHARES_INLINE_FUNCTIONS one object has them all, and with ASCSIM_OMITS_BODIES the others do not even see
// those that need many templates.
#include "ascsim/core/checked.h"
#include "ascsim/core/coverage.h"
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"

#ifdef ASCSIM_OMITS_BODIES
#define ASCSIM_INSTANCE extern template
#else
#define ASCSIM_INSTANCE template
#endif

#ifdef ASCSIM_SHARES_INLINE_FUNCTIONS
ASCSIM_INSTANCE class ascsim::NamedList<ops::OpParamDef>;
ASCSIM_INSTANCE class ascsim::NamedList<ops::OpAttrDef>;
ASCSIM_INSTANCE class std::vector<int64_t>;
ASCSIM_INSTANCE class std::vector<ge::DataType>;
ASCSIM_INSTANCE class std::vector<ge::Format>;
ASCSIM_INSTANCE class std::vector<ascsim::DefinedField>;
#endif
