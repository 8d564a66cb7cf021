// The PYRE_ environment variables, read once, at the first call.
#pragma once

#include "runtime/backend/backend.h"
#include "runtime/cluster/host_share.h"
#include "runtime/placement/target.h"

#include "pyre.h"

namespace pyre {

constexpr unsigned kMostThreads = 1024;

// An empty variable counts as unset.
std::string_view variable(const char* name);

struct Settings {
    TargetFilter targets;
    HostShare share; // among the ranks on this host
    unsigned threads = 1;
    InstructionSet highestIsa = InstructionSet::Avx512;
    pyre_kernel_policy kernels = PYRE_KERNELS_AUTO;
    std::string profilePath; // absolute, or empty for none
    bool trace = false;      // on standard error
    std::string tracePath;   // absolute, or empty for no file

    // What makes no sense, or empty. Such a variable is left at its default.
    std::string problem;

    static Settings fromEnvironment();
};

} // namespace pyre
