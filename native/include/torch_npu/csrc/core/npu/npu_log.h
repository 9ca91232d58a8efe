// torch_npu's messages go to the runtime's log, as an application's.
#pragma once

#include "acl/acl_base.h"

#define ASCSIM_TORCH_LOG(level, ...) aclAppLog(level, __FUNCTION__, __FILE__, __LINE__, __VA_ARGS__)
#define ASCEND_LOGE(...) ASCSIM_TORCH_LOG(ACL_ERROR, __VA_ARGS__)
#define ASCEND_LOGW(...) ASCSIM_TORCH_LOG(ACL_WARNING, __VA_ARGS__)
#define ASCEND_LOGI(...) ASCSIM_TORCH_LOG(ACL_INFO, __VA_ARGS__)
#define ASCEND_LOGD(...) ASCSIM_TORCH_LOG(ACL_DEBUG, __VA_ARGS__)
