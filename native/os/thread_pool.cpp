#include "os/thread_pool.h"

#include <execinfo.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>

#include "os/process.h"

namespace ascsim {

struct ThreadPool::Shared {
    struct Helper {
        std::thread thread;
        std::condition_variable called;
        bool isCalled = false;
        cpu_set_t processors{};
    };

    void serve(Helper& self, unsigned number) {
        std::unique_lock guard(mutex);
        while (true) {
            self.called.wait(guard, [&] { return self.isCalled || ends; });
            if (ends) return;
            self.isCalled = false;
            ++busy;
            guard.unlock();
            std::fesetenv(&arithmetic);
            (*job)(number);
            guard.lock();
            if (--busy == 0) idle.notify_one();
        }
    }

    // The program's own threads get the signals that are meant for the process.
    bool addHelper() {
        sigset_t blocked, previous;
        sigfillset(&blocked);
        for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGURG}) sigdelset(&blocked, own);
        pthread_sigmask(SIG_BLOCK, &blocked, &previous);
        Helper& helper = helpers.emplace_back();
        try {
            helper.thread = std::thread(&Shared::serve, this, std::ref(helper), helpers.size() - 1);
        } catch (const std::system_error&) {
            helpers.pop_back();
            isFull = true;
        }
        pthread_sigmask(SIG_SETMASK, &previous, nullptr);
        return !isFull;
    }

    // Linux often wakes a thread on its waker's processor, where it waits while another is idle.
    void keepOffCallersProcessor(unsigned count) {
        cpu_set_t others;
        if (sched_getaffinity(0, sizeof others, &others) != 0) return;
        if (const int own = sched_getcpu(); own >= 0 && static_cast<unsigned>(CPU_COUNT(&others)) > count)
            CPU_CLR(own, &others);
        for (unsigned number = 0; number < count; ++number) {
            Helper& helper = helpers[number];
            if (CPU_EQUAL(&helper.processors, &others)) continue;
            helper.processors = others;
            pthread_setaffinity_np(helper.thread.native_handle(), sizeof others, &others);
        }
    }

    std::mutex mutex;
    std::condition_variable idle;
    std::deque<Helper> helpers;
    const FunctionRef<void(unsigned)>* job = nullptr;
    std::fenv_t arithmetic;  // The caller's rounding, and its treatment of subnormal numbers.
    std::atomic<unsigned> busy = 0;
    bool ends = false, isFull = false;
};

ThreadPool::ThreadPool() = default;

ThreadPool::~ThreadPool() {
    if (process != getpid()) {
        static_cast<void>(shared.release());
        return;
    }
    {
        const std::lock_guard guard(shared->mutex);
        shared->ends = true;
    }
    for (Shared::Helper& helper : shared->helpers) {
        helper.called.notify_one();
        helper.thread.join();
    }
}

void ThreadPool::start(unsigned count, const FunctionRef<void(unsigned)>& job) {
    if (process != getpid()) {
        // A child of fork() has none of its parent's threads, and cannot join them.
        static_cast<void>(shared.release());
        shared = std::make_unique<Shared>();
        process = getpid();
        // The first call loads a library, which a helper could not do while our caller is inside dlopen.
        void* frame;
        backtrace(&frame, 1);
    }
    {
        const std::lock_guard guard(shared->mutex);
        while (shared->helpers.size() < count && !shared->isFull && shared->addHelper()) {
        }
        count = std::min<size_t>(count, shared->helpers.size());
        shared->keepOffCallersProcessor(count);
        shared->job = &job;
        std::fegetenv(&shared->arithmetic);
        for (unsigned number = 0; number < count; ++number) shared->helpers[number].isCalled = true;
    }
    for (unsigned number = 0; number < count; ++number) shared->helpers[number].called.notify_one();
}

void ThreadPool::finish() {
    // Helpers mostly end sooner than a sleeping thread could be woken.
    constexpr double spinSeconds = 200e-6;
    std::unique_lock guard(shared->mutex);
    for (Shared::Helper& helper : shared->helpers) helper.isCalled = false;
    guard.unlock();
    for (const double start = wallSeconds(); shared->busy != 0 && wallSeconds() - start < spinSeconds;) {
    }
    guard.lock();
    shared->idle.wait(guard, [&] { return shared->busy == 0; });
}

unsigned ThreadPool::size() const { return process == getpid() ? shared->helpers.size() : 0; }

}  // namespace ascsim
