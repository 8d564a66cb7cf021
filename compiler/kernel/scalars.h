// Conversions and operators, as sections "Values" and "Expressions" of the language have them.
#pragma once

#include "compiler/kernel/context.h"

namespace ash::kernel {

// A value that has one of these types, from the word that holds it.
Known fromWord(Context& cx, Ref word, TypeSet types, OuterSet* outer);
Ref wordOf(Context& cx, const Known& plain);
Ref hasType(Context& cx, Ref word, TypeSet types);

// The same value, where the sample fails for any other type.
Known narrow(Context& cx, const Known& value, TypeSet wanted);

// After a refusal or a failure these give a stand-in, so that callers can go on.
Ref strictNumber(Context& cx, const Known& value); // as builtins take one
Ref toNumber(Context& cx, const Known& value);     // as operators do
// NaN passes. The check costs nothing where ir::simplify can tell that the number is whole.
void requireNoFraction(Context& cx, Ref number);

Ref toTruth(Context& cx, const Known& value);
Ref unknownTruth(Context& cx);

Known applyOperator(Context& cx, Operator op, const Known& a, const Known& b);
Known invertBits(Context& cx, const Known& value);
Ref areEqual(Context& cx, const Known& a, const Known& b);
Ref compare(Context& cx, Op lessOrAtMost, const Known& a, const Known& b);

Known refuseMessage(Context& cx);

} // namespace ash::kernel
