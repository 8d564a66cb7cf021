// Which slot a resolved expression names, and what it does to one.
#pragma once

#include "compiler/bytecode/stored_lambdas.h"
#include "compiler/syntax/ast.h"

namespace ash {

bool isVariable(const Expr& expr);

// Empty if it is no call of a builtin.
std::string_view builtinCalledBy(const Expr& expr);

// As in `xs = push(xs, x)`, after which the variable holds what it did.
bool givesBack(const Expr& value, const Symbol* variable);

// The value that a call of `push` or `insert` adds to its first argument, or null.
const Expr* valueAddedBy(const Expr& expr);

Slot fieldOf(const Symbol* variable, std::string_view key);

// Its variable is null if the expression names none.
Slot slotOf(const Expr& expr);

} // namespace ash
