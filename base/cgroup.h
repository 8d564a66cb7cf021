// The limits that control groups, of version 1 or 2, set on this process.
#pragma once

#include <cstddef>
#include <string>

namespace base {

// The text of /proc/self/cgroup.
std::string ownCgroups();

// In cores, rounded up. Zero if there is no quota.
unsigned cpuQuota(const std::string& cgroups = ownCgroups(), const std::string& mount = "/sys/fs/cgroup");

// In bytes. SIZE_MAX if there is no limit.
size_t memoryLimit(const std::string& cgroups = ownCgroups(), const std::string& mount = "/sys/fs/cgroup");

// The machine's memory, or its control group's limit if that is lower. The kernel promises more than it
// has and kills a process that takes it at its word, so a failed malloc alone is no sign of the end.
size_t machineMemoryBytes();

} // namespace base
