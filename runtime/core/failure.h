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

} // namespace pyre
