#include "vm/memory_limit.h"

#include "vm/failure.h"
#include "vm/limits.h"
#include "vm/streams.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <sys/resource.h>
#include <unistd.h>
#include <utility>

namespace ash {

namespace {

constexpr size_t kLongestSystemFile = 65536;

// A limit may stand on the group or on any group above it.
void lowerToGroupLimit(size_t& bytes, const std::string& mount, std::string group, const char* file) {
    for (;;) {
        std::string text;
        size_t limit = 0;
        if (readWholeFile(mount + group + file, kLongestSystemFile, text) == 0 &&
            std::from_chars(text.data(), text.data() + text.size(), limit).ec == std::errc{})
            bytes = std::min(bytes, limit);
        const size_t slash = group.rfind('/');
        if (slash == std::string::npos)
            return;
        group.resize(slash);
    }
}

std::string groupAfter(const std::string& groups, std::string_view controller) {
    const size_t found = groups.find(controller);
    if (found == std::string::npos)
        return {};
    const size_t start = found + controller.size();
    return groups.substr(start, groups.find('\n', start) - start);
}

// Only the script's thread makes values.
MemoryLimit passed = MemoryLimit::System;

using Line = std::array<char, 100>;

Line systemLimits() {
    Line line{};
    char* end = line.data();
    for (const auto& [resource, option] : {std::pair(RLIMIT_AS, 'v'), std::pair(RLIMIT_DATA, 'd')}) {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
            end += std::snprintf(end, line.size() / 2, "%sulimit -%c allows %llu KiB",
                                 end == line.data() ? "" : "; ", option,
                                 static_cast<unsigned long long>(limit.rlim_cur >> 10));
    }
    return line;
}

std::string explainLimit(const Failure& failure) {
    switch (static_cast<MemoryLimit>(failure.code)) {
    case MemoryLimit::String: return "a string holds at most " + std::to_string(kMaxStringBytes) + " bytes";
    case MemoryLimit::Array:
        return "an array holds at most " + std::to_string(kMaxArrayElements) + " elements";
    case MemoryLimit::Map: return "a map holds at most " + std::to_string(kMaxMapKeys) + " keys";
    case MemoryLimit::Heap: {
        const double bytes = static_cast<double>(machineMemoryBytes()) * kHeapShareOfMemory;
        return "all values together may take " + std::to_string(static_cast<size_t>(bytes) >> 20) +
               " MiB: three quarters of the machine's memory, or of its control group's limit";
    }
    case MemoryLimit::System: break;
    }
    return systemLimits().data();
}

} // namespace

size_t machineMemoryBytes() {
    size_t bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(sysconf(_SC_PAGESIZE));
    std::string groups;
    if (readWholeFile("/proc/self/cgroup", kLongestSystemFile, groups) == 0) {
        lowerToGroupLimit(bytes, "/sys/fs/cgroup", groupAfter(groups, "0::"), "/memory.max");
        lowerToGroupLimit(bytes, "/sys/fs/cgroup/memory", groupAfter(groups, ":memory:"),
                          "/memory.limit_in_bytes");
    }
    return bytes;
}

void passLimit(MemoryLimit limit) {
    passed = limit;
    throw std::bad_alloc();
}

MemoryLimit takePassedLimit() {
    return std::exchange(passed, MemoryLimit::System);
}

void blameLimit(Failure& failure, MemoryLimit limit) {
    failure.code = static_cast<int>(limit);
    failure.explain = explainLimit;
}

void reportOutOfMemory() {
    writeAll(STDERR_FILENO, "error: out of memory\n");
    if (const Line limits = systemLimits(); limits[0] != '\0')
        for (const char* part : {"   = ", limits.data(), "\n"})
            writeAll(STDERR_FILENO, part);
}

} // namespace ash
