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

// Gives what the action returns or throws. Plugins promise to throw nothing but bad_alloc; the drivers
// beneath them promise nothing.
template <typename Action>
std::string failureOf(Action action) {
    try {
        return action();
    } catch (const std::exception& error) {
        return std::string("failed: ") + error.what();
    }
}

} // namespace pyre
