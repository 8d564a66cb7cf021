// Jobs under the real launcher, on this host, in a folder of their own.
#pragma once

#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

namespace test {

using Words = std::vector<std::string>;
using Catch::Contains;

inline Words operator+(Words left, const Words& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

inline size_t occurrences(const std::string& text, const std::string& part) {
    size_t count = 0;
    for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
        ++count;
    return count;
}

class Site : public ScratchDir {
public:
    Command alone(const Words& words, const Words& environment = {}) const {
        const Words usual{"PYRE_MPI", "PYRE_TARGETS", "PYRE_THREADS", "PYRE_TRACE", "PYRE_KERNELS",
                          "OMP_NUM_THREADS", "PYRE_PROFILE=" + (path() / "profile.txt").string(),
                          // MPI libraries keep memory to the end.
                          "ASAN_OPTIONS=detect_leaks=0"};
        return {words, usual + environment, "", path()};
    }

    // `words` are the launcher's. Nothing leaves this host's memory.
    Command launched(const Words& words, const Words& environment = {}) const {
        const Words usual{"PYRE_MPI=on",
                          "UCX_TLS=self,sm",
                          "OMPI_MCA_pml=ob1",
                          "OMPI_MCA_btl=^tcp,ofi,uct,openib",
                          "OMPI_ALLOW_RUN_AS_ROOT=1",
                          "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                          "OMPI_MCA_rmaps_base_oversubscribe=1",
                          "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"};
        return alone(Words{LAUNCHER} + words, usual + environment);
    }

    Command job(int ranks, const Words& words, const Words& environment = {}) const {
        return launched(Words{"-n", std::to_string(ranks)} + words, environment);
    }

    Words script(const std::string& source) const { return {program("ashvm"), write("job.ash", source)}; }
    std::string read(const std::string& name) const { return readFile(path() / name); }
};

inline std::string succeed(const Command& command) {
    const Outcome outcome = run(command);
    CAPTURE(outcome.out, outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
}

inline void needPart(const std::string& file) {
    if (!std::filesystem::exists(buildDir() / file))
        skip(file + " is not built");
}

inline void needKernels() {
    needPart("lib/pyre/libpyre-llvm.so");
}

// Before a rank's program: see strict_mpi.cpp. A sanitizer would want to be loaded before it.
inline const Words kStrictly{"env", "LD_PRELOAD=" STRICT_MPI,
                             "ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0"};

// Rank 0 then computes nothing itself.
inline const Words kAllAway{"PYRE_TARGETS=mpi", "PYRE_KERNELS=require"};

} // namespace test
