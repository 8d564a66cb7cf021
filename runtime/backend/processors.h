// Which processors this process may use. The CPU backend defines these, since only OpenMP knows.
#pragma once

#include <bitset>
#include <sched.h>

namespace pyre {

using Processors = std::bitset<CPU_SETSIZE>;

// The affinity of a thread, or of a process's first. None if it cannot be read.
Processors affinityOf(pid_t thread);

// Under OMP_PROC_BIND the first thread is pinned before we run, and this is the union of OpenMP's places.
Processors usableProcessors();

// Those of `wanted` that the cgroup would let this thread have.
Processors grantedOf(const Processors& wanted);

bool openMpPins();

// For a new thread of ours, which has inherited the one place of the thread that made it.
void unpinThisThread();

// Gives every thread these processors in place of those that the process began with.
void rebindProcess(const Processors& processors);

// For a thread of a team: OpenMP still pins it to a place from before rebindProcess().
void followRebinding();

} // namespace pyre
