// Arrays and maps, local or outer.
#pragma once

#include "compiler/kernel/terms.h"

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

// False after noting why it cannot be changed.
bool canChange(Context& cx, const Symbolic& container);

// For a reference that may be to the heap or to outer data: the value from whichever it is. Neither function
// may change the state.
Symbolic fromHeapOrOuter(Context& cx, const Symbolic& container, const std::function<Symbolic()>& fromHeap,
                         const std::function<Symbolic(const Symbolic& outer)>& fromOuter);

// In array_changes.cpp. But for setElement(), they check their arguments.
void setElement(Context& cx, const Symbolic& array, Ref index, const Symbolic& value);
Symbolic pushElement(Context& cx, const Symbolic& array, const Symbolic& value);
Symbolic popElement(Context& cx, const Symbolic& array);
Symbolic insertElement(Context& cx, const Symbolic& array, const Symbolic& index, const Symbolic& value);
Symbolic deleteElement(Context& cx, const Symbolic& array, const Symbolic& index);

// In maps.cpp. The first two take a value that is known to be a map.
Symbolic fieldOf(Context& cx, const Symbolic& map, const Symbolic& key);
void setField(Context& cx, const Symbolic& map, const Symbolic& key, const Symbolic& value);
Symbolic hasKey(Context& cx, const Symbolic& map, const Symbolic& key);
Symbolic deleteKey(Context& cx, const Symbolic& map, const Symbolic& key);

// `which` is Keys or Values. Unless `isExposed`, the script never gets hold of the array.
Symbolic listOf(Context& cx, const Symbolic& map, Field::Kind which, bool isExposed = true);

// On the heap, so its keys may be any.
Symbolic copyOfOuterMap(Context& cx, const Symbolic& map);

// Past this, choosing among a Tuple's items costs more than a load.
constexpr size_t kMostChoices = 4;

// The first item of a Tuple or Record whose test holds. If none does, the sample fails.
Symbolic chooseItem(Context& cx, uint32_t object, const std::function<Ref(size_t)>& test);
void replaceItem(Context& cx, uint32_t object, const std::function<Ref(size_t)>& test, const Symbolic& value);

// Whether choosing among that many of the object's items, and among copies of them, beats putting it in
// memory.
bool isWorthChoosing(Context& cx, const Symbolic& local, size_t mostChoices);

} // namespace ash::kernel
