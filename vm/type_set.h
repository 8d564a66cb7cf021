// Which types a value may have.
#pragma once

#include "vm/value.h"

namespace ash {

using TypeSet = uint8_t;

constexpr TypeSet setOf(Type type) {
    return static_cast<TypeSet>(1U << static_cast<unsigned>(type));
}

constexpr TypeSet kNumbers = setOf(Type::Number);
constexpr TypeSet kBooleans = setOf(Type::Boolean);
constexpr TypeSet kNones = setOf(Type::None);
constexpr TypeSet kStrings = setOf(Type::String);
constexpr TypeSet kArrays = setOf(Type::Array);
constexpr TypeSet kMaps = setOf(Type::Map);
constexpr TypeSet kFunctions = setOf(Type::Function);
constexpr TypeSet kObjects = kStrings | kArrays | kMaps | kFunctions;
constexpr TypeSet kAnything = kNumbers | kBooleans | kNones | kObjects;

} // namespace ash
