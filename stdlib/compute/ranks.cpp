#include "stdlib/compute/ranks.h"

#include "runtime/trace/trace.h"
#include "stdlib/compute/pyre_library.h"
#include "vm/failure_report.h"
#include "vm/streams.h"

#include <cstdlib>
#include <unistd.h>

namespace ash {

namespace {

int refuse(const std::string& why) {
    writeAll(STDERR_FILENO, "error: " + why + "\n");
    return kErrorStatus;
}

// For a program that cannot ask MPI. Slurm's variable comes last, since an mpirun inside a job inherits it.
bool launchedAsOtherRank() {
    for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"}) {
        if (const char* rank = std::getenv(name))
            return std::string_view(rank) != "0";
    }
    return false;
}

} // namespace

std::optional<int> joinRanks() {
    const char* value = std::getenv("PYRE_MPI");
    const std::string_view wish = value ? value : "";
    if (wish.empty() || wish == "off")
        return std::nullopt;
    if (wish != "on")
        return refuse("PYRE_MPI is '" + std::string(wish.substr(0, 200)) + "', but it takes one of off, on");

    const RankEntry entry = findRankEntry();
    if (!entry.failure.empty())
        return refuse(entry.failure);
    if (!entry.join) {
        if (launchedAsOtherRank())
            return 0;
        if (entry.computes)
            writeAll(STDERR_FILENO,
                     "warning: PYRE_MPI is on, but a static executable cannot use MPI, so rank 0 "
                     "works alone\n");
        return std::nullopt;
    }
    uint32_t ranks = 1;
    if (entry.join(&ranks) != PYRE_OK)
        return refuse(entry.errorMessage());
    if (ranks > 1)
        pyre::ownRank = pyre::Rank{0, ranks};
    return std::nullopt;
}

} // namespace ash
