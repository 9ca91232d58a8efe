// A fault as data: a name, numbers and code addresses. Its words are the template of that name in spec/rules/.
//
//     Finding(call, "misaligned/operand", Outcome::Exception).fact("offset", 4).related("set-up",
//     buffer.setUp).report();
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "machine/types.h"
#include "record/record.h"

namespace ascsim::machine {

// What the device would probably do. An exception or a hang stops the kernel.
enum class Outcome : uint8_t { Harmless, WrongData, Exception, Hang };

class Finding {
public:
    // `name` is "rule/variant", a string literal. Works in kernels and, under the device's lock, in host code.
    Finding(Call call, const char* name, Outcome outcome);

    Finding& warning(bool isOnlySuspected = true);
    Finding& fact(const char* key, const char* text);
    Finding& fact(const char* key, const std::string& text) { return fact(key, text.c_str()); }
    template <typename T>
    Finding& fact(const char* key, T value) {
        if constexpr (std::is_enum_v<T>) {
            return fact(key, nameOf(value));
        } else {
            return number(key, std::to_string(value));
        }
    }
    // Another place involved. `role` picks its label from the template, which may use `detail`.
    Finding& related(const char* role, Call other, const std::string& detail = {});
    // For a host call that is refused: the code that it returns.
    Finding& aclError(int code);
    // For a fault that comes to light after the core that made it has ended.
    Finding& madeBy(uint32_t actor);
    // In place of the running thread.
    Finding& inThread(std::string which);
    // For one that is reported later, if at all: notes the running core and the callers now.
    Finding& hold();
    // For a hang that a device may escape: the kernel goes on.
    Finding& goesOn();
    bool isWarning() const { return !isError; }

    // Findings with one name and the same places are counted, not repeated.
    void report();
    // Reports an exception or a hang from inside a kernel.
    [[noreturn]] void stop();

private:
    friend struct DeferredFinding;
    friend class Findings;

    struct Related {
        const char* role;
        Call call;
        std::string detail;
    };

    Finding& number(const char* key, const std::string& digits);
    void write();
    void defer();
    std::pair<std::string, std::vector<Site>> key() const;

    Call call;
    const char* name;
    Outcome outcome;
    bool isError = true;
    bool mayStop = true;
    int code = 0;
    uint32_t actor = 0;
    std::string thread;
    JsonObject facts;
    std::optional<std::vector<Site>> callers;
    std::vector<Related> places;
};

// Those of a machine. Findings with one name and the same places are one.
class Findings {
public:
    // Returns its id if it is new. `launchers` is the host code that led to its launch.
    std::optional<uint32_t> add(Finding& finding, uint64_t count, const std::vector<Site>& launchers);
    // Records how often each has occurred.
    void recordCounts();
    // Makes the next occurrence of each a new one. Returns whether there were any.
    bool forget();

private:
    struct Occurrences {
        uint32_t id;
        uint64_t count = 0, countRecorded = 1;
        uint32_t lowestCore = UINT32_MAX;
        std::string coreName{};
    };

    std::map<std::pair<std::string, std::vector<Site>>, Occurrences> byPlaces;
    std::map<uint32_t, Occurrences*> repeated;
    uint32_t forgotten = 0;
};

// A warning of a block that ran beside others, until it is known to count.
struct DeferredFinding {
    Finding finding;
    uint32_t block, turn;
    uint64_t count;

    void report(const std::vector<Site>& launchers);
};

struct DeferredFindings {
    std::deque<DeferredFinding> inOrder;
    std::map<std::pair<uint32_t, std::pair<std::string, std::vector<Site>>>, size_t> byActor;
    bool takesErrors = false;
};

// A part of the machine: the call at which a finding has just stopped a kernel.
struct StoppingCall {
    Site site = nullptr;
};

// In an embedded library, it is told of what the host lacks, and may throw to save the process.
inline void (*onUnsupported)(const std::string& name) = nullptr;

void reportRange(Call call, const char* parameter, int64_t value, int64_t minimum, int64_t maximum, Outcome outcome);

// Whether an argument is in its documented range. If not, that is an `invalid-argument`.
inline bool requireRange(Call call, const char* parameter, int64_t value, int64_t minimum, int64_t maximum,
                         Outcome outcome = Outcome::WrongData) {
    if (value >= minimum && value <= maximum) return true;
    reportRange(call, parameter, value, minimum, maximum, outcome);
    return false;
}

constexpr int unsupportedStatus = 3;
void recordUnsupported(Call call, const std::string& name);
// Stops the program as "unsupported". `name` is real API, with the form that we lack if we have others.
[[noreturn]] void unsupported(Call call, const std::string& name);

}  // namespace ascsim::machine
