// The process's clocks and processors, and its end when the host fails us.
#pragma once

// For a variable of each thread that is read at every instruction. dlopen has room for only a few.
#define ASCSIM_QUICK_TLS __attribute__((tls_model("initial-exec"))) __thread

namespace ascsim {

double wallSeconds();
double threadCpuSeconds();
unsigned usableProcessors();

[[noreturn]] void fail(const char* reason);

}  // namespace ascsim
