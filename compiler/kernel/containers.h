// Arrays and maps, local or outer.
#pragma once

#include "compiler/kernel/context.h"

namespace ash::kernel {

// Of a value that is known to be an array. The index is a Whole within bounds.
Ref lengthOf(Context& cx, const Known& array);
Known elementOf(Context& cx, const Known& array, Ref index);

// A number as a position from 0 up to, but not including, `end`. The sample fails for any other.
Ref positionBelow(Context& cx, Ref number, Ref end);

Known getIndex(Context& cx, const Known& container, const Known& key);
void setIndex(Context& cx, const Known& container, const Known& key, const Known& value);

// The array that `each` walks.
Known sequenceOf(Context& cx, const Known& source);

Known length(Context& cx, const Known& value);
Known pushElement(Context& cx, const Known& array, const Known& value);
Known popElement(Context& cx, const Known& array);
Known hasKey(Context& cx, const Known& map, const Known& key);

// `which` is Keys or Values.
Known listOf(Context& cx, const Known& map, Field::Kind which);

} // namespace ash::kernel
