// Reading values that were made outside the sample. Each `container` is Plain, and of the one type needed.
#pragma once

#include "compiler/kernel/context.h"

namespace ash::kernel {

// A file variable, or anything else that is the same for all samples.
Symbolic outerValue(Context& cx, const void* origin, Value value);
Symbolic constantValue(Context& cx, Value value);

// Where an object starts in the data.
Ref positionOf(Context& cx, const Symbolic& container);
Ref outerLength(Context& cx, const Symbolic& array);

// The index is within bounds.
Symbolic outerElement(Context& cx, const Symbolic& array, Ref index);

// The result's types include kAbsent if a key may be missing.
Symbolic outerField(Context& cx, const Symbolic& container, Field field);
Symbolic outerLookup(Context& cx, const Symbolic& map, const Symbolic& key);

// A local copy of an array or map. An array becomes a Tuple if all that it can be have the length `items`.
// Nothing if they differ in layout.
std::optional<Symbolic> localCopy(Context& cx, const Symbolic& container, std::optional<size_t> items);

// The length of every array in the set, if they agree.
std::optional<size_t> commonLength(const OuterSet& set);

} // namespace ash::kernel
