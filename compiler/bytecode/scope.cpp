#include "compiler/bytecode/scope.h"

#include "compiler/syntax/compile_error.h"
#include "vm/limits.h"

namespace ash {

Symbol* Scope::findOwn(std::string_view name) const {
    if (Symbol* local = lookUp(locals, name); local || !topLevelOf)
        return local;
    Symbol* variable = lookUp(topLevelOf->variables, name);
    return variable && variable->inScope ? variable : nullptr;
}

Symbol* Scope::findVisible(std::string_view name) const {
    Symbol* own = findOwn(name);
    return own || !enclosing ? own : enclosing->findVisible(name);
}

Symbol* Scope::find(std::string_view name, Span use) {
    if (Symbol* own = findOwn(name))
        return own;
    if (Symbol* copy = lookUp(captured, name))
        return copy;
    Symbol* outer = enclosing ? enclosing->find(name, use) : nullptr;
    if (!outer)
        return nullptr;
    if (captures.size() == kMaxCaptures)
        failAt(*tree.file, use, "this lambda uses too many outer variables",
               "the limit is " + std::to_string(kMaxCaptures) + "; keep some in a map or an array");
    captures.push_back({outer, tree.add(Symbol{.original = outer->original ? outer->original : outer})});
    return captured[name] = captures.back().inner;
}

Symbol* Scope::declare(std::string_view name) {
    Symbol*& entry = locals[name];
    hidden.emplace_back(name, entry);
    return entry = tree.add(Symbol{.depth = depth});
}

size_t Scope::openBlock() {
    ++depth;
    return hidden.size();
}

void Scope::closeBlock(size_t opened) {
    --depth;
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
