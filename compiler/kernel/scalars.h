// Conversions and operators, as sections "Values" and "Expressions" of the language have them.
#pragma once

#include "compiler/kernel/context.h"

namespace ash::kernel {

// A value that has one of these types, from the word that holds it.
Symbolic fromWord(Context& cx, Ref word, TypeSet types, OuterSet* outer, Pool* pool = nullptr);
Ref wordOf(Context& cx, const Symbolic& plain);
Ref hasType(Context& cx, Ref word, TypeSet types);

// The same value, where the sample fails for any other type.
Symbolic narrow(Context& cx, const Symbolic& value, TypeSet wanted);

// After an obstacle or a certain failure these give a placeholder, so that callers can go on.
Ref strictNumber(Context& cx, const Symbolic& value); // only a number, as builtins require
Ref toNumber(Context& cx, const Symbolic& value);     // a boolean too, as operators allow

// NaN passes. The check costs nothing where ir::simplify can tell that the number is whole.
void requireNoFraction(Context& cx, Ref number);

Ref toTruth(Context& cx, const Symbolic& value);

// A placeholder that is no constant, so that both branches are still searched for obstacles.
Ref unknownTruth(Context& cx);

Symbolic applyOperator(Context& cx, Operator op, const Symbolic& a, const Symbolic& b);
Symbolic invertBits(Context& cx, const Symbolic& value);
Ref areEqual(Context& cx, const Symbolic& a, const Symbolic& b);
Ref compare(Context& cx, Op lessOrAtMost, const Symbolic& a, const Symbolic& b);

// Between a string and its place in the order of all that the kernel knows, a Whole.
Ref rankOf(Context& cx, const Symbolic& string);
Symbolic stringOfRank(Context& cx, Ref rank);

Symbolic refuseComputedString(Context& cx);

} // namespace ash::kernel
