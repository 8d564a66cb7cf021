// This process's place in a job of many (docs/mpi.md).
#pragma once

#include "runtime/cluster/host_share.h"
#include "runtime/cluster/link.h"

namespace pyre {

struct Membership {
    Link link;
    HostShare share;
    DeviceInfo others; // the ranks from 1 on, as rank 0 sees them
};

// Null unless the process has joined at least one other.
inline constinit Membership* membership = nullptr;

// As pyre_join_ranks. Ranks work together only if their `release` is the same. Throws a Failure.
void joinRanks(const char* release);

// On a rank other than 0: runs what rank 0 sends, and exits when that does.
[[noreturn]] void serveRankZero(Link& link);

} // namespace pyre
