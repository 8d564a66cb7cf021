// The origins of this process's calls. They are never freed, so a record of a call can point to one.
#pragma once

#include "runtime/support/origin.h"
#include "runtime/trace/trace.h"

#include <map>

namespace pyre {

struct KnownOrigin {
    Origin names;

    // For a trace that follows no script, as on a rank or under Python.
    SourcePlace site{}, declaration{};
    std::string functionUnit{};
};

struct Caller {
    const KnownOrigin* origin = nullptr;
    uint64_t partOf = 0; // on a rank that serves: the call in rank 0's trace
};

// Of this thread's next compute call, which takes it.
extern constinit thread_local Caller nextCaller;

// Under the runtime's lock.
class Origins {
public:
    // Null once there are too many. `trace` may be null.
    const KnownOrigin* find(const Origin& names, Trace* trace);

private:
    SourcePlace placeOf(Trace& trace, const std::string& file, uint32_t line);

    std::map<Origin, KnownOrigin> known;
    std::map<std::string, uint32_t> files;
    std::map<Origin, std::string> functionUnits;
};

// Declares a unit for the origin's function.
TraceLine unitLine(const KnownOrigin& origin, std::string_view id, std::string_view kind);

} // namespace pyre
