// A builtin is defined once. The same entry serves the compiler, `help`, completion and the manual.
#pragma once

#include "vm/bytecode.h"

#include <span>
#include <string_view>

namespace ash {

class Vm;

using Arguments = std::span<const Value>;

struct Builtin {
    const char* signature; // "push(array, value)"; several forms are separated by ", or "
    const char* summary;

    // Returns a result, or what Vm::raise returned. May throw std::bad_alloc.
    Value (*function)(Vm& vm, Arguments arguments);

    // A builtin with an opcode of its own never calls back into Ash.
    Opcode opcode = Opcode::CallBuiltin;

    std::string_view name() const {
        const std::string_view text = signature;
        return text.substr(0, text.find('('));
    }
};

struct BuiltinGroup {
    const char* title;
    std::span<const Builtin> builtins;
};

} // namespace ash
