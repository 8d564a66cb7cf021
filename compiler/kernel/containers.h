// Arrays and maps, local or outer.
#pragma once

#include "compiler/kernel/context.h"

namespace ash::kernel {

// Of a value that is known to be an array. The index is a Whole within bounds.
Ref lengthOf(Context& cx, const Symbolic& array);
Symbolic elementOf(Context& cx, const Symbolic& array, Ref index);

// A number as a position from 0 up to, but not including, `end`. The sample fails for any other.
Ref positionBelow(Context& cx, Ref number, Ref end);

Symbolic getIndex(Context& cx, const Symbolic& container, const Symbolic& key);
void setIndex(Context& cx, const Symbolic& container, const Symbolic& key, const Symbolic& value);

// The array that `each` walks.
Symbolic sequenceOf(Context& cx, const Symbolic& source);

Symbolic length(Context& cx, const Symbolic& value);
Symbolic pushElement(Context& cx, const Symbolic& array, const Symbolic& value);
Symbolic popElement(Context& cx, const Symbolic& array);
Symbolic hasKey(Context& cx, const Symbolic& map, const Symbolic& key);

// `which` is Keys or Values.
Symbolic listOf(Context& cx, const Symbolic& map, Field::Kind which);

} // namespace ash::kernel
