#pragma once

#include "pyre.h"

#include <stdexcept>
#include <string>

namespace pyre {

// Becomes a status and a message at the C interface.
class Failure : public std::runtime_error {
public:
    Failure(pyre_status status, const std::string& message) : std::runtime_error(message), status(status) {}

    pyre_status status;
};

// Short enough for a string to hold without allocating.
constexpr const char* kNoMemory = "out of memory";

// Gives what the action returns or throws. Plugins promise to throw nothing but bad_alloc; the drivers
// beneath them promise nothing.
template <typename Action>
std::string failureOf(Action action) {
    try {
        return action();
    } catch (const std::bad_alloc&) {
        return kNoMemory;
    } catch (const std::exception& error) {
        return std::string("failed: ") + error.what();
    }
}

// For our own threads, which have no caller to throw to. The lock is held again afterwards.
template <typename Lock, typename Action>
bool hadMemoryFor(Lock& lock, Action action) {
    try {
        action();
        return true;
    } catch (const std::bad_alloc&) {
        if (!lock)
            lock.lock();
        return false;
    }
}

} // namespace pyre
