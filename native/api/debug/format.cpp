#include "api/debug/format.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>

#include "machine/core/core.h"
#include "machine/finding.h"
#include "machine/launch.h"
#include "machine/scheduler/progress_line.h"

namespace ascsim::debug {
namespace {

using machine::Finding;
using machine::Outcome;

template <typename T>
std::string converted(const std::string& conversion, T value) {
    std::string text(std::max(std::snprintf(nullptr, 0, conversion.c_str(), value), 0), '\0');
    std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
    return text;
}

bool isOneOf(char letter, const char* letters) { return letter != '\0' && std::strchr(letters, letter) != nullptr; }

// The bits of an integer as an unsigned conversion shows them.
unsigned long long unsignedBits(const Printed& value, bool wide) {
    return wide || value.bytes == 8 ? value.bits : value.bits & UINT32_MAX;
}

// Null if the argument suits the conversion.
const char* misfit(char letter, const Printed& value) {
    const bool isReal = value.kind == Printed::Kind::Real;
    if (isOneOf(letter, "fFeEgGaA")) return isReal ? nullptr : "its argument is not a floating-point number";
    if (letter == 's') return value.kind == Printed::Kind::Pointer ? nullptr : "its argument is not a string";
    if (isOneOf(letter, "diuxXocp")) return isReal ? "its argument is a floating-point number" : nullptr;
    return "printf has no such conversion";
}

std::string convert(const std::string& flags, char letter, bool wide, const Printed& value) {
    if (value.kind == Printed::Kind::Real) return converted(flags + letter, fromBits<double>(value.bits));
    if (letter == 's') return converted(flags + letter, value.bits == 0 ? "(null)" : fromBits<const char*>(value.bits));
    if (letter == 'c') return converted(flags + letter, static_cast<int>(value.bits));
    if (letter == 'p') return converted(flags + "s", converted("0x%lx", value.bits).c_str());
    if (isOneOf(letter, "di")) return converted(flags + "lld", static_cast<long long>(value.bits));
    return converted(flags + "ll" + letter, unsignedBits(value, wide));
}

}  // namespace

std::string render(Call call, Message message) {
    std::string text;
    size_t next = 0;
    for (const char* at = message.format; *at != '\0';) {
        if (*at != '%' || at[1] == '%') {
            text += *at;
            at += *at == '%' ? 2 : 1;
            continue;
        }
        const char* start = at++;
        std::string flags = "%";
        for (; isOneOf(*at, "-+ #0123456789.*"); ++at) {
            if (*at != '*') {
                flags += *at;
            } else if (next < message.count) {
                flags += std::to_string(static_cast<int>(message.arguments[next++].bits));
            }
        }
        bool wide = false;
        for (; isOneOf(*at, "hlLzjt"); ++at) wide = wide || *at != 'h';
        const char letter = *at;
        if (letter != '\0') ++at;
        const char* reason = next < message.count ? misfit(letter, message.arguments[next]) : "it has no argument";
        if (reason == nullptr) {
            text += convert(flags, letter, wide, message.arguments[next]);
        } else {
            text.append(start, at);
            Finding finding(call, "invalid-argument/format", Outcome::Harmless);
            finding.warning().fact("conversion", std::string(start, at)).fact("reason", reason).report();
        }
        ++next;
    }
    return text;
}

void emit(const std::string& text) {
    machine::needsOneThread();
    if (machine::onCore()) machine::eraseProgress(machine::currentLaunch());
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
}

}  // namespace ascsim::debug

bool ascsim_in_kernel() { return ascsim::machine::onCore(); }

int ascsim_print_on_host(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = std::vprintf(format, arguments);
    va_end(arguments);
    return length;
}

int ascsim_print(ascsim::Call call, ascsim::Message message) {
    const std::string text = ascsim::debug::render(call, message);
    ascsim::debug::emit(text);
    return static_cast<int>(text.size());
}
