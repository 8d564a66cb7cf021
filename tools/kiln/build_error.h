#pragma once

#include <string>

namespace kiln {

// Thrown for any failure that is not the script's.
struct BuildError {
    std::string message;
    std::string notes{}; // one to a line
};

} // namespace kiln
