#include "compiler/bytecode/scope.h"

#include "compiler/syntax/compile_error.h"
#include "vm/limits.h"

namespace ash {

Symbol* Scope::find(std::string_view name, Span use) {
    if (Symbol* local = lookUp(locals, name))
        return local;
    if (topLevelOf) {
        Symbol* variable = lookUp(topLevelOf->variables, name);
        return variable && variable->inScope ? variable : nullptr;
    }
    if (Symbol* copy = lookUp(captured, name))
        return copy;
    Symbol* outer = enclosing ? enclosing->find(name, use) : nullptr;
    if (!outer)
        return nullptr;
    if (captures.size() == kMaxCaptures)
        failAt(*tree.file, use, "this lambda uses too many outer variables",
               "the limit is " + std::to_string(kMaxCaptures) + "; keep some in a map or an array");
    captures.push_back({outer, tree.add(Symbol{})});
    return captured[name] = captures.back().inner;
}

Symbol* Scope::declare(std::string_view name) {
    Symbol*& entry = locals[name];
    hidden.emplace_back(name, entry);
    return entry = tree.add(Symbol{});
}

void Scope::closeBlock(size_t opened) {
    for (; hidden.size() > opened; hidden.pop_back())
        locals[hidden.back().first] = hidden.back().second;
}

void Scope::forEachName(const std::function<void(std::string_view)>& visit) const {
    for (const auto& [name, symbol] : locals)
        if (symbol)
            visit(name);
    if (topLevelOf) {
        for (const auto& [name, symbol] : topLevelOf->variables)
            if (symbol->inScope)
                visit(name);
    }
    if (enclosing)
        enclosing->forEachName(visit);
}

} // namespace ash
