#include "base/cgroup.h"

#include "base/files.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <unistd.h>

namespace base {

namespace {

constexpr size_t kLongestFile = 65536;

// Gives the least of what `limitIn` finds, since a limit on any group above ours binds us too. It gets each
// folder and whether that is of version 2, and answers 0 for no limit.
template <typename Reader>
uint64_t leastLimit(const std::string& cgroups, const std::string& mount, const std::string& controller,
                    Reader limitIn) {
    uint64_t least = 0;
    for (size_t start = 0, end = 0; start < cgroups.size(); start = end + 1) {
        end = std::min(cgroups.find('\n', start), cgroups.size());
        // A line is ID:CONTROLLERS:PATH.
        const size_t names = cgroups.find(':', start) + 1, path = cgroups.find(':', names) + 1;
        if (names == 0 || path == 0 || path > end)
            continue;
        const std::string controllers = ',' + cgroups.substr(names, path - 1 - names) + ',';
        const bool unified = controllers == ",,";
        if (!unified && controllers.find(',' + controller + ',') == std::string::npos)
            continue;
        const std::string root = unified ? mount : std::string(mount).append("/").append(controller);
        std::string group = cgroups.substr(path, end - path);
        for (group += group.ends_with('/') ? "" : "/"; group.find('/') != std::string::npos;) {
            group.erase(group.rfind('/'));
            const uint64_t limit = limitIn(root + group, unified);
            least = limit > 0 && (least == 0 || limit < least) ? limit : least;
        }
    }
    return least;
}

std::string contentsOf(const std::string& path) {
    return readFile(path, kLongestFile).value_or("");
}

} // namespace

std::string ownCgroups() {
    return contentsOf("/proc/self/cgroup");
}

unsigned cpuQuota(const std::string& cgroups, const std::string& mount) {
    constexpr long long kMostCores = 1'000'000;
    return leastLimit(cgroups, mount, "cpu", [&](const std::string& folder, bool unified) {
        const std::string both =
            unified ? contentsOf(folder + "/cpu.max")
                    : contentsOf(folder + "/cpu.cfs_quota_us") + contentsOf(folder + "/cpu.cfs_period_us");
        char* rest = nullptr;
        const long long quota = std::strtoll(both.c_str(), &rest, 10),
                        period = std::strtoll(rest, nullptr, 10);
        return quota > 0 && period > 0 ? std::min((quota - 1) / period + 1, kMostCores) : 0;
    });
}

size_t memoryLimit(const std::string& cgroups, const std::string& mount) {
    const uint64_t bytes = leastLimit(cgroups, mount, "memory", [](const std::string& folder, bool unified) {
        const std::string limit = contentsOf(folder + (unified ? "/memory.max" : "/memory.limit_in_bytes"));
        return std::strtoull(limit.c_str(), nullptr, 10);
    });
    return bytes > 0 ? bytes : SIZE_MAX;
}

size_t machineMemoryBytes() {
    return std::min(static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(sysconf(_SC_PAGESIZE)),
                    memoryLimit());
}

} // namespace base
