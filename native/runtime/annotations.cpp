// Ranges that describe an operator's tensors to the vendor's profiler. They are checked, and profiles do not show them.
#include <string_view>

#include "acl/acl_prof.h"
#include "runtime/host_call.h"

using namespace ascsim;
using namespace ascsim::runtime;

namespace {

thread_local uint32_t openRanges = 0;

}  // namespace

uint64_t aclprofStr2Id(const char* message) {
    return message == nullptr ? UINT64_MAX : std::hash<std::string_view>{}(message);
}

aclError aclprofRangePushEx(aclprofEventAttributes* attr) {
    return ACL_CALL([&](Call call) {
        if (attr == nullptr || attr->message.tensorInfo == nullptr) {
            refuse(call, ACL_ERROR_INVALID_PARAM, "attr or its tensorInfo is null");
        }
        ++openRanges;
    });
}

aclError aclprofRangePop() {
    return ACL_CALL([&](Call call) {
        if (openRanges == 0) refuse(call, ACL_ERROR_INVALID_PARAM, "this thread has no open range");
        --openRanges;
    });
}
