#pragma once

#include "compiler/bytecode/symbols.h"
#include "compiler/syntax/ast.h"
#include "vm/vm.h"

namespace ash {

// Binds every name in the tree to a symbol, turns `namespace.member` into a name, and folds arithmetic on
// constants. Every module's functions and file variables must be declared first. Throws CompileError.
//
// Returns the builtins written in Ash that the tree names, which must be compiled before it is generated.
std::vector<const Builtin*> resolve(Vm& vm, SyntaxTree& tree, Module& module, const Namespaces& namespaces);

} // namespace ash
