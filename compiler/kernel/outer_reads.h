// Reading values that were made outside the sample. Each `container` is Plain, and of the one type needed.
#pragma once

#include "compiler/kernel/context.h"

namespace ash::kernel {

// `home` is a file variable, or the job's function or elements in cx.outer.
Symbolic outerValue(Context& cx, const Value& home);
Symbolic constantValue(Context& cx, Value value);

// Where an object starts in a copy of the data.
Ref positionOf(Context& cx, const Symbolic& container);
Ref outerLength(Context& cx, const Symbolic& array);

// Of the outer array that a boxed word stands for: its length, and the position of its first element.
Ref lengthAt(Context& cx, Ref word);
Ref elementsAt(Context& cx, Ref word);

// The index is within bounds.
Symbolic outerElement(Context& cx, const Symbolic& array, Ref index);

// The result's types include kAbsent if a key may be missing.
Symbolic outerField(Context& cx, const Symbolic& container, Field field);
Symbolic outerLookup(Context& cx, const Symbolic& map, const Symbolic& key);

// A local copy of an array or map. An array becomes a Tuple if all that it can be have the length `items`.
// Nothing if they differ in layout.
std::optional<Symbolic> localCopy(Context& cx, const Symbolic& container, std::optional<size_t> items);

} // namespace ash::kernel
