#include "vm/memory_limit.h"

#include "base/cgroup.h"
#include "vm/failure.h"
#include "vm/limits.h"
#include "vm/streams.h"

#include <array>
#include <cstdio>
#include <sys/resource.h>
#include <unistd.h>
#include <utility>

namespace ash {

namespace {

// Only a script's thread makes values.
thread_local MemoryLimit passed = MemoryLimit::System;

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
        const double bytes = static_cast<double>(base::machineMemoryBytes()) * kHeapShareOfMemory;
        return "all values together may take " + std::to_string(static_cast<size_t>(bytes) >> 20) +
               " MiB: three quarters of the machine's memory, or of its control group's limit";
    }
    case MemoryLimit::System: break;
    }
    return systemLimits().data();
}

} // namespace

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
