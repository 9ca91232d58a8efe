// Threads that help the calling one with a job, and sleep in between.
#pragma once

#include <sys/types.h>

#include <memory>

#include "os/function_ref.h"

namespace ascsim {

class ThreadPool {
public:
    ThreadPool();
    ~ThreadPool();

    // Has job(0) to job(count - 1) called, each on a thread of its own if the system gives one. The job must outlive
    // finish().
    void start(unsigned count, const FunctionRef<void(unsigned)>& job);
    // Withdraws the calls that have not begun, and waits for the others.
    void finish();

    unsigned size() const;

private:
    struct Shared;

    std::unique_ptr<Shared> shared;
    pid_t process = 0;
};

}  // namespace ascsim
