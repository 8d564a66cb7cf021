// Reading values that were made outside the sample. Each `container` is Plain, and of the one type needed.
#pragma once

#include "compiler/kernel/context.h"

namespace ash::kernel {

// A file variable, or anything else that is the same for all samples.
Known outerValue(Context& cx, const void* origin, Value value);
Known constantValue(Context& cx, Value value);

// Where an object starts in the data.
Ref positionOf(Context& cx, const Known& container);
Ref outerLength(Context& cx, const Known& array);

// The index is within bounds.
Known outerElement(Context& cx, const Known& array, Ref index);

// The result's types include kAbsent if a key may be missing.
Known outerField(Context& cx, const Known& container, Field field);
Known outerLookup(Context& cx, const Known& map, const Known& key);

// A local copy of an array or map, as a Tuple if `items` is its one length. Nothing if it has no one layout.
std::optional<Known> localCopy(Context& cx, const Known& container, std::optional<size_t> items);

// The length of every array in the set, if they agree.
std::optional<size_t> commonLength(const OuterSet& set);

} // namespace ash::kernel
