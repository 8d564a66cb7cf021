// The calls that a trace has seen begin and not end, as when its program was killed.
#pragma once

#include "tools/pyre/report/schema.h"

#include "runtime/trace/line.h"

#include <map>

namespace pyre {

class OpenCalls {
public:
    void note(const Event& event);

    // A `call` line for each, which lasts up to the latest time of any event. They are then forgotten.
    std::vector<std::string> close();

private:
    struct Begun {
        uint64_t start;
        TraceLine line;
    };

    std::map<uint64_t, Begun> open; // by id
    uint64_t latest = 0;
};

} // namespace pyre
