#include "pyre_mpi.h"

#include "runtime/api/guarded.h"
#include "runtime/cluster/membership.h"

pyre_status pyre_join_ranks(uint32_t* ranks) {
    using namespace pyre;
    return guarded([&] {
        joinRanks("Pyre " PYRE_VERSION ", rank protocol " PYRE_RANK_PROTOCOL);
        if (ranks)
            *ranks = membership ? static_cast<uint32_t>(membership->link.hosts.size()) : 1;
    });
}
