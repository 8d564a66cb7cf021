// The definition of arithmetic on arrays: one element after another, at any depth. It words every error.
#pragma once

#include "vm/formula/elementwise.h"
#include "vm/vm.h"

#include <functional>

namespace ash {

// Arrays inside one another, by their first elements. Anything above kMaxArrayDepth stands for more.
size_t depthOf(Value value);

// Where an element stands: a chain of indices from the innermost array outwards, or null outside any.
struct ElementPlace {
    const ElementPlace* outer;
    size_t index;
};

// "[2][0]", and the same after " at ". Both are empty for null.
std::string indicesOf(const ElementPlace* place);
std::string placeText(const ElementPlace* place);

// Pairs up to three operands' elements, and gives an array of what `apply` makes of each set. A value that is
// no array goes with every element, and a flat array with each row.
using ElementVisitor = std::function<Value(Arguments elements, const ElementPlace* place)>;
Value walkElements(Vm& vm, std::string_view name, Arguments operands, const ElementVisitor& apply);

// No operand is deferred, and none need be an array.
Value walkElements(Vm& vm, Elementwise op, Arguments operands);

} // namespace ash
