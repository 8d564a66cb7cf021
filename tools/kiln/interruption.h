// Ctrl-C and its kin end `kiln` at once, unless there is something to clean up first.
#pragma once

#include <sys/types.h>

namespace kiln {

struct Interrupted {
    int signal;
};

// Signals that were ignored when `kiln` started stay so.
void handleInterruptions();

// While one exists, a signal is only noted. Whoever is about to do something lasting asks for it.
class DeferredInterruption {
public:
    DeferredInterruption();
    ~DeferredInterruption();
    DeferredInterruption(const DeferredInterruption&) = delete;
    DeferredInterruption& operator=(const DeferredInterruption&) = delete;
};

void throwIfInterrupted();

// A noted signal also ends this process group. Zero names none.
void endOnInterruption(pid_t group);

} // namespace kiln
