// What names stand for.
#pragma once

#include "vm/program.h"

namespace ash {

struct Symbol {
    enum class Kind : uint8_t { Variable, Function, Builtin };

    Kind kind = Kind::Variable;

    // Whether top-level code has passed a file variable's declaration.
    bool inScope = false;

    // Whether a variable is assigned after its declaration.
    bool assigned = false;

    // Of a variable: the blocks around its declaration, and how often it has been named since.
    uint32_t depth = 0;
    uint32_t mentions = 0;

    // If this is a lambda's copy: the variable that the first copy was made of.
    Symbol* original = nullptr;

    // A variable lives in a register, unless it is a file variable that outlives or is seen outside its
    // file's top-level code. A function has a cell only at a prompt, where it can be redefined.
    Register home = 0;
    Value* cell = nullptr;

    // In a library: where top-level code leaves the last value of a file variable that has no cell.
    Value* finalCell = nullptr;

    Prototype* prototype = nullptr;
    const Builtin* builtin = nullptr;
};

inline const Symbol* originalOf(const Symbol* symbol) {
    return symbol->original ? symbol->original : symbol;
}

class CodeCollector;

// With all that it points to.
void holdSymbol(CodeCollector& collector, const Symbol& symbol);

// Keys point into source text, which the Program keeps.
using SymbolTable = std::unordered_map<std::string_view, Symbol*>;

// One file, or everything typed at a prompt.
struct Module {
    std::string name;
    SymbolTable functions;
    SymbolTable variables;
    std::list<Symbol> symbols;
};

// They are program-wide.
using Namespaces = std::map<std::string, Module*, std::less<>>;

inline Symbol* lookUp(const SymbolTable& table, std::string_view name) {
    const auto found = table.find(name);
    return found == table.end() ? nullptr : found->second;
}

} // namespace ash
