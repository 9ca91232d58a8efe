/* Starting and ending the operator library. Neither call is needed. */
#pragma once

#include "aclnn/acl_meta.h"

#ifdef __cplusplus
extern "C" {
#endif

ASCSIM_ACL aclnnStatus aclnnInit(const char* configPath);
ASCSIM_ACL aclnnStatus aclnnFinalize(void);

#ifdef __cplusplus
}
#endif
