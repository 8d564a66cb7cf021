// What a program that embeds Ash has passed in. No code shows these types, so the hints start from them too.
#pragma once

#include "vm/arrays.h"
#include "vm/program.h"

#include <array>

namespace ash {

// The types of some values, of their first elements, and of the first elements of those.
struct SeenTypes {
    std::array<TypeSet, 3> byDepth{};

    void add(Value value) {
        for (TypeSet& types : byDepth) {
            types |= setOf(value.type());
            if (!value.isArray() || value.array()->count == 0)
                return;
            value = value.array()->items[0];
        }
    }
};

struct HostInputs {
    std::unordered_map<const Prototype*, std::vector<SeenTypes>> arguments;
    std::unordered_map<const Value*, SeenTypes> cells;
};

} // namespace ash
