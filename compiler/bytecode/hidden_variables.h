// A variable may hide an outer one of its name, unless the script looks as if it meant to change that.
#pragma once

#include "compiler/bytecode/symbols.h"
#include "compiler/syntax/ast.h"

namespace ash {

// For a file that is resolved and has code. Throws CompileError:
//
// - where an inner `local` hides a variable of its function that can be read later. If `goesOn`, as after an
//   entry at a prompt, every file variable can;
// - where a loop's variable hides one that a function used in the loop reads;
// - likewise for a parameter or a `local` that nothing else mentions.
void checkHiddenVariables(const SyntaxTree& tree, const Module& module, bool goesOn);

} // namespace ash
