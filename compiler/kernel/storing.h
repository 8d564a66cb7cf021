// Puts local values into memory: a Tuple into a Buffer, and any array or map onto the heap.
#pragma once

#include "compiler/kernel/heap.h"

namespace ash::kernel {

// The value, or the reference that has replaced it if it has gone to the heap since it was read from the
// state. Any function of this file may send one there.
Symbolic current(Context& cx, const Symbolic& value);

// False if it holds a lambda made here or a computed string.
bool canStore(Context& cx, const Symbolic& value);

// The value as a Plain one, which for a local object is a reference to the heap. All its other names become
// that too. `keeper` is as in Allocation.
Symbolic storable(Context& cx, const Symbolic& value, Ref keeper = kNoRef);

// After this the array takes any index without a branch. False, with no change, if canStore() is.
bool moveToMemory(Context& cx, const Symbolic& array);

// Lets the Buffer hold these too.
void admit(Context& cx, Object& buffer, const Contents& contents);

// Between a storable value and the Real in its cell. Only a Buffer of numbers holds them as they are.
Term boxed(Context& cx, const Symbolic& value);
Term storedIn(Context& cx, Object& buffer, const Symbolic& value);
Symbolic fromCell(Term cell, const Contents& contents);

// For a read-only object that is changed or compared: starts the translation again, or else is an obstacle.
Symbolic insistOnIdentity(Context& cx);

Symbolic refuseUnstorable(Context& cx);

} // namespace ash::kernel
