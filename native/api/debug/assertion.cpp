// Failed assertions and traps.
#include <dlfcn.h>

#include <cstdlib>

#include "api/debug/format.h"
#include "machine/finding.h"

using namespace ascsim;
using namespace ascsim::machine;

namespace {

[[noreturn]] void failOnHost(const Condition& condition) {
    using Handler = void (*)(const char*, const char*, unsigned, const char*);
    const auto handler = reinterpret_cast<Handler>(dlsym(RTLD_NEXT, "__assert_fail"));
    if (handler != nullptr) handler(condition.text, condition.file, condition.line, condition.function);
    std::abort();
}

}  // namespace

void ascsim_fail(Call call, const Condition* condition, Message message) {
    if (!ascsim_in_kernel()) failOnHost(*condition);
    std::string text = debug::render(call, message);
    text.erase(text.find_last_not_of("\n ") + 1);
    debug::emit("[ASSERT] " + std::string(condition->file) + ":" + std::to_string(condition->line) + ": Assertion `" +
                condition->text + "' failed." + (text.empty() ? "" : " " + text) + "\n");
    Finding finding(call, "assertion/failed", Outcome::Exception);
    finding.fact("condition", condition->text).fact("text", text.empty() ? text : ": " + text).stop();
}

void ascsim_fail_debug(Call call, const Condition* condition) {
    if (!ascsim_in_kernel()) failOnHost(*condition);
    Finding(call, "assertion/debug-only", Outcome::WrongData).fact("condition", condition->text).report();
}

void ascsim_trap(Call call) {
    if (!ascsim_in_kernel()) std::abort();
    Finding(call, "assertion/trap", Outcome::Exception).stop();
}

// A program that includes <cassert> after kernel_operator.h gets the C library's macro, which calls this.
ASCSIM_EXPORT __attribute__((noreturn)) void __assert_fail(const char* text, const char* file, unsigned line,
                                                           const char* function) noexcept {
    const Condition condition{text, file, line, function};
    ascsim_fail(ASCSIM_CALL("assert"), &condition, {"", nullptr, 0});
}
