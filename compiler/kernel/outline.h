// The shape that all outcomes of a model must have. Their numbers make a row, in the order of the first one.
#pragma once

#include "vm/strings.h"

#include <vector>

namespace ash::kernel {

struct Outline {
    enum class Kind : uint8_t { Number, Array, Map };

    Kind kind = Kind::Number;
    size_t width = 1;             // in numbers
    size_t length = 0;            // in elements or keys
    std::vector<Outline> parts{}; // just one for an array whose elements are alike
    std::vector<String*> keys{};  // constants of the Program

    const Outline& part(size_t index) const { return parts[parts.size() == 1 ? 0 : index]; }

    bool operator==(const Outline&) const = default;
};

struct Context;
struct Symbolic;

// Writes the output row. The sample fails for another shape, or a NaN. A boolean counts as 1 or 0.
void writeOutcome(Context& cx, const Symbolic& outcome, const Outline& outline);

} // namespace ash::kernel
