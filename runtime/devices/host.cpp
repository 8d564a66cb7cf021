#include "runtime/devices/host.h"

#include "base/cgroup.h"
#include "runtime/backend/processors.h"

#include <algorithm>
#include <unistd.h>

namespace pyre {

unsigned availableCores() {
    // A machine with more processors than a mask holds tells no affinity.
    const size_t usable = usableProcessors().count();
    long cores = usable > 0 ? static_cast<long>(usable) : sysconf(_SC_NPROCESSORS_ONLN);
    if (const unsigned quota = base::cpuQuota())
        cores = std::min<long>(cores, quota);
    return static_cast<unsigned>(std::max(cores, 1L));
}

std::string hostName() {
    char name[256] = {};
    gethostname(name, sizeof name - 1);
    return name;
}

} // namespace pyre
