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

} // namespace base
