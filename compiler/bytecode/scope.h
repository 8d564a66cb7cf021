// The local variables of one function, at the point that the resolver has reached.
#pragma once

#include "compiler/bytecode/symbols.h"
#include "compiler/syntax/ast.h"

#include <functional>

namespace ash {

class Scope {
public:
    // Top-level code has its module's file variables as locals. A lambda has the scope around it.
    // A named function has neither.
    Scope(SyntaxTree& tree, const Module* topLevelOf, Scope* enclosing)
        : tree(tree), topLevelOf(topLevelOf), enclosing(enclosing),
          sharesFile(enclosing ? enclosing->sharesFile : !topLevelOf) {}

    // Finding a variable of an enclosing function makes this one, and each between, copy it.
    Symbol* find(std::string_view name, Span use);

    // Neither of these copies anything. The first sees only what this function has declared.
    Symbol* findOwn(std::string_view name) const;
    Symbol* findVisible(std::string_view name) const;

    // Always a new variable, which hides any other until its block ends.
    Symbol* declare(std::string_view name);

    size_t openBlock();
    void closeBlock(size_t opened);

    void forEachName(const std::function<void(std::string_view)>& visit) const;

    bool isTopLevel() const { return topLevelOf != nullptr; }

    // True in a named function and the lambdas inside it.
    bool sharesFileVariables() const { return sharesFile; }

    std::vector<Capture> captures;
    int loopDepth = 0;
    uint32_t depth = 0; // in blocks

private:
    SyntaxTree& tree;
    const Module* topLevelOf;
    Scope* enclosing;
    bool sharesFile;
    SymbolTable locals;
    SymbolTable captured;
    std::vector<std::pair<std::string_view, Symbol*>> hidden; // what each declaration replaced in `locals`
};

} // namespace ash
