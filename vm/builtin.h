// A builtin is one entry in a table. The interpreter, the compilers, kiln, `help`, completion and the manual
// all read that entry. docs/internals/builtins.md shows how to add one.
#pragma once

#include "vm/bytecode.h"
#include "vm/formula/elementwise.h"
#include "vm/type_set.h"

#include <span>
#include <string_view>
#include <vector>

namespace ash {

class Vm;
class CallHints;
struct Builtin;
struct BuiltinCall;
struct Guess;

namespace kernel {
struct Context;
struct Symbolic;
} // namespace kernel

using Arguments = std::span<const Value>;

// How many arguments a builtin takes.
struct Arity {
    static constexpr uint32_t kUnlimited = UINT32_MAX;

    constexpr Arity(uint32_t exactly) : least(exactly), most(exactly) {}
    constexpr Arity(uint32_t least, uint32_t most) : least(least), most(most) {}

    bool allows(size_t count) const { return count >= least && count <= most; }

    uint32_t least;
    uint32_t most;
};

// Writes a call as kernel IR. The number of arguments is one that the builtin allows, and the first `needed`
// of them have been translated without an obstacle.
struct KernelForm {
    kernel::Symbolic (*translate)(kernel::Context& cx, std::span<const kernel::Symbolic> arguments) = nullptr;
    uint32_t needed = Arity::kUnlimited;
};

// A function of vm/native_runtime.h that machine code calls on bare doubles, in place of the builtin.
struct DirectCall {
    enum class Kind : uint8_t {
        Math, // of one or two numbers, with no effect
        Draw, // it takes the Vm, and advances its random numbers
        Min,  // these two take a pair, and are written inline for a few more
        Max,
    };

    const char* symbol = nullptr;
    Kind kind = Kind::Math;

    bool draws() const { return kind == Kind::Draw; }
    bool picks() const { return kind == Kind::Min || kind == Kind::Max; }
};

// What an executable must have if its script names the builtin.
struct Needs {
    bool pyre = false;
    bool codeGenerators = false; // it may hand Pyre a function of the script
    bool icu = false;

    // Its own code, which is large enough to leave out otherwise. The function has the symbol `ash_NAME`.
    bool ownCode = false;
};

// What only some builtins have.
struct BuiltinTraits {
    // Without one, a function that calls the builtin cannot be a kernel. One written in Ash needs none.
    KernelForm kernel{};

    // What the arrays and maps that it gives hold, what it stores, and what it calls. Without this, or if it
    // is wrong, machine code is slower but still right.
    Guess (*hints)(CallHints& call) = nullptr;

    DirectCall direct{};

    // A builtin with an opcode of its own never calls back into Ash.
    Opcode opcode = Opcode::CallBuiltin;

    // It takes arrays in place of numbers. Kernels and hints then follow from this alone.
    Elementwise elementwise = Elementwise::None;

    // Given all its arguments, it may give back the last, whatever its type.
    bool hasFallback = false;

    // It stands for a function of the program that embeds Ash, which may call back and change anything.
    bool isForeign = false;

    Needs needs{};

    // Of a builtin written in Ash. The text is empty in an executable, which has the compiled code.
    std::string_view (*source)(const Builtin& builtin) = nullptr;
};

struct Builtin {
    const char* signature; // "push(array, value)"; several forms are separated by ", or "
    const char* summary;

    // Checks the arguments, their number too. Returns a result, or Value::failed() after raising. May throw
    // std::bad_alloc.
    Value (*function)(const BuiltinCall& call);

    Arity arity;
    TypeSet results; // machine code relies on these without a check
    BuiltinTraits traits{};

    std::string_view name() const {
        const std::string_view text = signature;
        return text.substr(0, text.find('('));
    }

    // Only builtins written in Ash can name it.
    bool isPrivate() const { return signature[0] == '_'; }

    Elementwise elementwiseWith(size_t arguments) const {
        return withArguments(traits.elementwise, arguments);
    }

    TypeSet resultsFor(size_t arguments) const {
        if (traits.elementwise != Elementwise::None && elementwiseWith(arguments) == Elementwise::None)
            return results & ~kArrays; // as min(array)
        return traits.hasFallback && arguments == arity.most ? kAnything : results;
    }
};

struct BuiltinGroup {
    const char* title;
    std::span<const Builtin> builtins;
};

// A section of `help` and of the manual.
struct BuiltinTopic {
    std::string_view title;
    std::vector<const Builtin*> builtins;
};

// The builtins that scripts can name. Groups with the same title make one topic.
std::vector<BuiltinTopic> topicsOf(std::span<const BuiltinGroup> groups);

// The `function` of every builtin written in Ash. Most calls go straight to the compiled code; those through
// a value, or with a wrong number of arguments, come here.
Value callAshBuiltin(const BuiltinCall& call);

} // namespace ash
