// Keeps a long session at the prompt from growing: tells the code collector what the names lead to.
#include "compiler/bytecode/compiler.h"
#include "vm/code_collector.h"
#include "vm/script_trace.h"

#include <algorithm>

namespace ash {

namespace {

// About 64 short entries.
constexpr size_t kSmallestBudget = size_t{1} << 20;

void holdNames(CodeCollector& collector, const Module& module) {
    collector.hold(&module);
    for (const SymbolTable* table : {&module.functions, &module.variables}) {
        for (const auto& [name, symbol] : *table) {
            collector.hold(name.data());
            holdSymbol(collector, *symbol);
        }
    }
}

} // namespace

void holdSymbol(CodeCollector& collector, const Symbol& symbol) {
    collector.hold(&symbol);
    collector.hold(symbol.cell);
    collector.hold(symbol.prototype);
}

void Compiler::freeUnused() try {
    // The work is in proportion to what stays, in code and in data. A trace describes all code at its end.
    if (weightAdded < std::max({kSmallestBudget, weightKept, vm.heap.liveBytes() / 4}) ||
        ScriptTrace::active())
        return;
    weightAdded = 0;
    undoSteps.clear();
    CodeCollector collector(vm);
    holdNames(collector, entry);
    for (const auto& [path, module] : byRealPath)
        holdNames(collector, *module);
    staleCaptures.hold(collector);

    const auto isUnused = [&](const Symbol& symbol) { return !collector.holds(&symbol); };
    entry.symbols.remove_if(isUnused);
    for (Module& module : imported)
        module.symbols.remove_if(isUnused);
    imported.remove_if(
        [&](const Module& module) { return !collector.holds(&module) && module.symbols.empty(); });
    weightKept = collector.collect();
} catch (const std::bad_alloc&) {
    return; // the next time will do
}

} // namespace ash
