#include "vm/memory_limit.h"

#include "vm/streams.h"

#include <algorithm>
#include <charconv>
#include <unistd.h>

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

} // namespace ash
