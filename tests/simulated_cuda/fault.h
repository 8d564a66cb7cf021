#pragma once

#include <cuda.h>

#include <stdexcept>
#include <string>

namespace sim {

// The program under test broke a rule, or asked for something that is not simulated. Always reported.
class Fault : public std::runtime_error {
public:
    Fault(CUresult code, const std::string& message) : std::runtime_error(message), code(code) {}

    CUresult code;
};

inline void require(bool condition, CUresult code, const char* message) {
    if (!condition)
        throw Fault(code, message);
}

} // namespace sim
