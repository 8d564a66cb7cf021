// Expressions that are valid, but that a reader who knows mathematics, C or Python would take for something
// else. Each is an error that shows how to write either meaning.
#pragma once

#include "compiler/syntax/ast.h"

namespace ash {

// For a node of `&`, `|`, `^`, `<<` or `>>`, before constants are folded. Throws CompileError.
void checkBitOperator(const SourceFile& file, const Expr& expr);

// For `not x` followed by an operator that is tighter than `and`.
[[noreturn]] void failOnLooseNot(const SourceFile& file, const Token& notWord, const Token& following);

} // namespace ash
