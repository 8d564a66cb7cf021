#pragma once

#include "compiler/bytecode/symbols.h"
#include "compiler/syntax/ast.h"
#include "vm/vm.h"

namespace ash {

// Binds every name in the tree to a symbol, turns `namespace.member` into a name, and folds arithmetic on
// constants. Every module's functions and file variables must be declared first. Throws CompileError.
void resolve(Vm& vm, SyntaxTree& tree, Module& module, const Namespaces& namespaces);

} // namespace ash
