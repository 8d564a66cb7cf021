// Which functions of a file read a variable, themselves or through those that they call, and which variables
// may hold such functions. It follows names, literals and `push`, but not the results of calls.
#pragma once

#include "compiler/bytecode/symbols.h"
#include "compiler/syntax/ast.h"

#include <unordered_set>

namespace ash {

class ReaderGraph {
public:
    // A variable or a function. A lambda's copy is one node with its original.
    using Node = const void*;
    static Node nodeOf(const Symbol& symbol);

    // The module's functions must have code. At a prompt, that includes those of earlier entries.
    void addFunctions(const Module& module);

    void addLambda(const FunctionNode& lambda);

    // `holder`, or an element of it, is given the value.
    void addStore(const Symbol& holder, const Expr& value);

    std::unordered_set<Node> readersOf(Node variable) const;

private:
    void addCode(const Prototype& function);

    std::unordered_map<Node, std::vector<Node>> readers; // who reads a variable directly
    std::unordered_map<Node, std::vector<Node>> callers; // who may call a function, or what a variable holds
    std::unordered_set<const Prototype*> added;
};

} // namespace ash
