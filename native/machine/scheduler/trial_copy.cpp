#include "machine/scheduler/trial_copy.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <new>

#include "machine/machine.h"

namespace ascsim::machine {

void becomeTrialCopy() {
    isTrialCopy = thisMachine().record.isMuted = true;
    // Its thread has a new id, and so would wait for the lock that it holds.
    new (&thisMachine().lock) std::recursive_mutex;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int nowhere = open("/dev/null", O_WRONLY);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere, stream);
    const rlimit none{0, 0};
    setrlimit(RLIMIT_CORE, &none);
#ifndef __SANITIZE_ADDRESS__  // The sanitizers need a pipe to check a virtual call.
    setrlimit(RLIMIT_NOFILE, &none);
#endif
    std::atexit(leaveTrialCopy);
}

void leaveTrialCopy() {
    while (true) syscall(SYS_exit_group, 0);
}

}  // namespace ascsim::machine
