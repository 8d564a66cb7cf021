#include "runtime/core/host.h"

#include "runtime/backend/processors.h"
#include "runtime/support/files.h"
#include "runtime/support/text.h"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <unistd.h>

namespace pyre {

namespace {

std::string firstLine(const std::string& path) {
    const std::string contents = readFile(path, 256).value_or("");
    return contents.substr(0, contents.find('\n'));
}

double quotaIn(const std::string& folder, bool unified) {
    const std::string both =
        unified ? firstLine(folder + "/cpu.max")
                : firstLine(folder + "/cpu.cfs_quota_us") + ' ' + firstLine(folder + "/cpu.cfs_period_us");
    const std::vector<std::string_view> fields = split(both, ' ');
    const double quota = parseNumber<double>(fields.front()).value_or(0);
    const double period = parseNumber<double>(fields.back()).value_or(0);
    return fields.size() == 2 && quota > 0 && period > 0 ? std::min(quota / period, 1e6) : 0;
}

} // namespace

unsigned cgroupQuota(const std::string& membership, const std::string& mountFolder) {
    double least = 0;
    for (const std::string_view line : split(membership, '\n')) {
        const std::vector<std::string_view> fields = split(line, ':');
        if (fields.size() < 3)
            continue;
        const std::vector<std::string_view> controllers = split(fields[1], ',');
        const bool unified = fields[1].empty();
        if (!unified && std::find(controllers.begin(), controllers.end(), "cpu") == controllers.end())
            continue;
        // A quota on any group above ours binds us too.
        std::string group(line.substr(fields[0].size() + fields[1].size() + 2));
        for (group += group.ends_with('/') ? "" : "/"; group.find('/') != std::string::npos;) {
            group.erase(group.rfind('/'));
            const double quota = quotaIn(text("{}{}{}", mountFolder, unified ? "" : "/cpu", group), unified);
            if (quota > 0 && (least == 0 || quota < least))
                least = quota;
        }
    }
    return static_cast<unsigned>(std::ceil(least));
}

unsigned ownQuota() {
    return cgroupQuota(readFile("/proc/self/cgroup", 65536).value_or(""), "/sys/fs/cgroup");
}

unsigned availableCores() {
    // A machine with more processors than a mask holds tells no affinity.
    const size_t usable = usableProcessors().count();
    long cores = usable > 0 ? static_cast<long>(usable) : sysconf(_SC_NPROCESSORS_ONLN);
    if (const unsigned quota = ownQuota())
        cores = std::min<long>(cores, quota);
    return static_cast<unsigned>(std::max(cores, 1L));
}

std::string hostName() {
    char name[256] = {};
    gethostname(name, sizeof name - 1);
    return name;
}

#if !defined(__x86_64__) && !defined(__aarch64__)
const uint64_t StandardFloats::kStandard = FE_TONEAREST;

uint64_t StandardFloats::control() {
    return std::fegetround();
}

void StandardFloats::setControl(uint64_t wanted) {
    std::fesetround(static_cast<int>(wanted));
}
#endif

} // namespace pyre
