// The process's clocks, processors and code, and its end when the host fails us.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

// For a variable of each thread that is read at every instruction. dlopen has room for only a few.
#define ASCSIM_QUICK_TLS __attribute__((tls_model("initial-exec"))) __thread

namespace ascsim {

double wallSeconds();
double threadCpuSeconds();
unsigned usableProcessors();

// A program or library, and an address as that file gives it.
struct CodePlace {
    std::string file;
    uintptr_t offset;
};

std::optional<CodePlace> codePlaceOf(const void* address);

[[noreturn]] void fail(const char* reason);

}  // namespace ascsim
