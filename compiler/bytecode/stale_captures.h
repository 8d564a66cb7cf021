// Finds where a stored lambda is used after a variable that it copied was assigned.
//
// One walk of each function follows its paths, in time linear in the source. In doubt it stays silent.
#pragma once

#include "compiler/bytecode/stored_lambdas.h"
#include "compiler/syntax/ast.h"
#include "vm/diagnostic.h"

#include <unordered_set>

namespace ash {

class StaleCaptures {
public:
    // For each resolved file, in the order they run. What file variables hold carries over to the next.
    void check(const SyntaxTree& tree, std::vector<Diagnostic>& warnings);

    // Given the symbols that have a name, forgets the other functions, and holds what it may still mention.
    void hold(CodeCollector& collector);

private:
    class Walk;

    // What a named function does to its file: it reads or assigns a variable, or calls a function.
    struct Effect {
        const Symbol* symbol;
        bool assigns;
        Mention where;
    };

    StoredLambdas atTopLevel;
    std::unordered_map<const void*, std::vector<Effect>> effects;
    std::unordered_set<const Symbol*> assignedByFunctions;
    uint64_t time = 0;
};

} // namespace ash
