// Frees the code that a session at the prompt can no longer run, a whole source at a time: its text,
// functions and constants, and the cells that no name leads to.
//
// A source stays if a live value is one of its functions, or if a name or other code that stays points into
// it. Any operand counts as such a pointer, whatever its opcode. Machine code depends on more than its own
// function, so all of it is dropped, and compiled again where it is still hot.
#pragma once

#include "vm/vm.h"

#include <set>

namespace ash {

class Collector;

// For one use, between two runs.
class CodeCollector {
public:
    explicit CodeCollector(Vm& vm) : vm(vm), program(vm.program) {}

    // Of a source, a byte of its text, a prototype, a cell, a constant, or anything of the caller's own.
    void hold(const void* address) { held.insert(reinterpret_cast<uintptr_t>(address)); }
    bool holds(const void* address) const { return held.contains(reinterpret_cast<uintptr_t>(address)); }

    // Collects the heap too. Gives the weight of the sources that stay. If it throws std::bad_alloc, some
    // garbage stays as well.
    size_t collect();

    // Roughly the bytes that a source of this length comes to, with its machine code.
    static constexpr size_t weightOf(size_t textBytes) { return (size_t{16} << 10) + 32 * textBytes; }

private:
    bool holds(Value object) const;
    void holdOwnConstants();
    void holdSourcesOfHints();
    bool keepHeldSources();
    void markReachable(Collector& collector);
    void freeConstants(Collector& collector);
    void freeSources();

    Vm& vm;
    Program& program;
    std::set<uintptr_t> held;
    std::set<const SourceFile*> kept;
};

} // namespace ash
