// What every ACL call has in common: the lock, the log, and turning a refusal into a code, a message and a finding.
#pragma once

#include <string>

#include "acl/acl.h"
#include "machine/host.h"
#include "os/function_ref.h"
#include "runtime/log.h"

// Runs the rest of an exported function's work as that ACL call: `return ACL_CALL([&](Call call) { ... });`
#define ACL_CALL(...) ::ascsim::runtime::hostCall(ASCSIM_CALL(__func__), __VA_ARGS__)
// The same for a call that starts a kernel or an operator.
#define ACL_LAUNCH(...) ::ascsim::runtime::launchingCall(ASCSIM_CALL(__func__), __VA_ARGS__)
// The same for a function that returns what its body does, and 0 or null if it fails.
#define ACL_VALUE(Result, ...) ::ascsim::runtime::hostValue<Result>(ASCSIM_CALL(__func__), __VA_ARGS__)

namespace ascsim::runtime {

// Ends the call with an error code. It never leaves hostCall.
struct Failure {
    aclError code;
    std::string message;
    bool isOnlyWarned = false;
};

aclError hostCall(Call call, FunctionRef<void(Call)> body);
// If it is refused, nothing is checked, so that is an error unless the program looks at the code.
aclError launchingCall(Call call, FunctionRef<void(Call)> body);

bool isInHostCall();
// This thread's next call is made from that place, and under its name if it has one. Returns the earlier place.
const Call* callFrom(const Call* place);

template <typename Result, typename Body>
Result hostValue(Call call, Body&& body) {
    Result result{};
    hostCall(call, [&](Call made) { result = static_cast<Result>(body(made)); });
    return result;
}

// Fails the call with a warning: programs probe for such codes.
[[noreturn]] void refuse(Call call, aclError code, const std::string& reason);

// Fails the call with an error, for memory that is not the caller's.
[[noreturn]] void refuse(machine::Finding& finding, aclError code, const std::string& reason);

// For a call that only the runtimes of the smaller chips have.
void checkOnSmallChip(Call call);

// A result or other pointer parameter of a call, which must not be null.
template <typename T>
T& output(Call call, T* pointer, const char* name) {
    if (pointer == nullptr) refuse(call, ACL_ERROR_INVALID_PARAM, format("%s is null", name));
    return *pointer;
}

// Copies the text to the caller's buffer, which must hold it.
void outputText(Call call, char* buffer, size_t capacity, const std::string& text);

// Writes all of the file or none of it, or refuses the call.
void writeFile(Call call, const std::string& path, const void* data, size_t bytes);

// At exit: whether a failed call seems to have ended the program early.
bool hasGivenUp();

// The kernel's id of this thread.
uint32_t threadId();

}  // namespace ascsim::runtime
