#include "vm/code_collector.h"

#include "vm/collector.h"
#include "vm/limits.h"

#include <algorithm>
#include <malloc.h>

namespace ash {

namespace {

constexpr size_t kRecentSources = 32;

} // namespace

bool CodeCollector::holds(Value object) const {
    return held.contains(object.bits()) || holds(object.object());
}

void CodeCollector::holdOwnConstants() {
    for (const String* text : vm.characters)
        hold(text);
    for (const String* text : vm.typeNames)
        hold(text);
    hold(vm.outOfMemoryText);
    hold(vm.noKeys);
    for (const auto& [builtin, body] : program.bodies)
        hold(body->file);
}

// Top-level code runs only once, but it is what tells the JIT the types in the variables.
void CodeCollector::holdSourcesOfHints() {
    std::unordered_map<const Value*, const SourceFile*> latestSetters;
    for (const Prototype& function : program.allPrototypes) {
        if (function.kind != Prototype::Kind::TopLevel)
            continue;
        for (const Instruction& instruction : function.code)
            if (instruction.opcode == Opcode::SetCell && holds(instruction.k.cell))
                latestSetters[instruction.k.cell] = function.file;
    }
    for (const auto& [cell, file] : latestSetters)
        hold(file);
    auto recent = program.files.rbegin();
    for (size_t count = 0; count < kRecentSources && recent != program.files.rend(); ++count)
        hold(&*recent++);
}

// Whether it found any that are new.
bool CodeCollector::keepHeldSources() {
    for (const Prototype& function : program.allPrototypes)
        if (function.reached || holds(&function))
            hold(function.file);
    std::set<const SourceFile*> found;
    for (const SourceFile& file : program.files) {
        const auto text = reinterpret_cast<uintptr_t>(file.text.data());
        const auto inside = held.lower_bound(text);
        const bool isHeld = holds(&file) || (inside != held.end() && *inside - text <= file.text.size());
        if (isHeld && kept.insert(&file).second)
            found.insert(&file);
    }
    for (const Prototype& function : program.allPrototypes) {
        if (!found.contains(function.file))
            continue;
        for (const Instruction& instruction : function.code)
            held.insert(instruction.k.whole);
    }
    return !found.empty();
}

void CodeCollector::markReachable(Collector& collector) {
    for (Prototype& function : program.allPrototypes)
        function.reached = false;
    collector.mark(vm.hostValues);
    do {
        for (const Value& cell : program.cells)
            if (holds(&cell))
                collector.mark(cell);
        for (const auto& [owner, function] : program.functionValues)
            if (holds(function))
                collector.mark(function);
        collector.finish();
    } while (keepHeldSources());
}

// One that only data holds stays as well, so that later code finds the same address in it.
void CodeCollector::freeConstants(Collector& collector) {
    const auto isUnmarked = [&](const void* cell) { return vm.heap.markCell(cell); };
    std::erase_if(program.keyTables,
                  [&](const auto& entry) { return !holds(entry.second) && isUnmarked(entry.second); });
    for (const auto& [keys, table] : program.keyTables)
        for (String* key : keys)
            collector.mark(Value(key));
    std::erase_if(program.constants,
                  [&](const auto& entry) { return !holds(Value(entry.second)) && isUnmarked(entry.second); });
}

// It allocates nothing, so no function outlives what it points to.
void CodeCollector::freeSources() {
    program.spareCells.clear();
    for (Value& cell : program.cells) {
        if (holds(&cell))
            continue;
        cell = Value::none();
        program.spareCells.push_back(&cell);
    }
    program.allPrototypes.remove_if([&](const Prototype& function) {
        if (function.builtin || kept.contains(function.file))
            return false;
        program.byEntry.erase(function.entry);
        program.functionValues.erase(&function);
        return true;
    });
    program.files.remove_if([&](const SourceFile& file) { return !kept.contains(&file); });
}

size_t CodeCollector::collect() {
    vm.stack.reserve(kMinStackValues); // nothing may have run yet
    vm.top = vm.stack.bottom();
    program.spareCells.reserve(program.cells.size());
    holdOwnConstants();
    holdSourcesOfHints();
    if (vm.accelerator)
        vm.accelerator->dropCode();
    for (Prototype& function : program.allPrototypes)
        function.experience.reset(); // its kernels know other functions and constants by address

    // These marks only tell what is reachable without the program's own roots.
    vm.heap.clearMarks();
    try {
        Collector collector(vm.heap);
        markReachable(collector);
        freeSources();
        freeConstants(collector);
    } catch (const std::bad_alloc&) {
        vm.heap.keepEverything();
        throw;
    }
    vm.collect();
#ifdef __GLIBC__
    // Compilers and drivers leave holes all over malloc's heap, which it would keep resident.
    malloc_trim(0);
#endif

    size_t weight = 0;
    for (const SourceFile& file : program.files)
        weight += weightOf(file.text.size());
    return weight;
}

} // namespace ash
