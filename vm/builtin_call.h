// One call of a builtin: its arguments, and every way to raise an error about them. Names, counts and usage
// notes come from the builtin's entry.
#pragma once

#include "vm/builtin.h"
#include "vm/memory_limit.h"
#include "vm/process.h"

#include <string>

namespace ash {

struct Failure;

// For helpers too deep to pass a failure up, such as the readers of files. See BuiltinCall::catching.
struct Refusal {
    std::string reason;
    size_t line = 0; // of the text that is being read, if it matters
};

struct Interruption {};

inline void throwIfInterrupted() {
    if (isInterrupted())
        throw Interruption{};
}

// What returns a Value here returns Value::failed(). A check that answers false has raised.
struct BuiltinCall {
    Vm& vm;
    const Builtin& builtin;
    Arguments args;

    // Raises "name: problem". If nothing catches it, the report shows the builtin's signature.
    Value fail(const std::string& problem) const;
    Value fail(const std::string& problem, MemoryLimit passed) const;
    Value failOn(Value culprit, const std::string& problem) const;

    // "name: xs is a string, not an array".
    Value failType(const std::string& argument, Value found, const char* wanted) const;

    // Raises `message` as it is, and the report shows the arguments too. Scripts can catch and compare the
    // messages of the core builtins, so those keep this form. New ones use fail().
    Value misuse(std::string_view message) const;

    bool checkArity() const { return checkArity(builtin.arity); }
    bool checkArity(Arity arity) const { return arity.allows(args.size()) || refuseCount(arity); }

    // A whole number from `least` to 2^53.
    bool whole(const char* argument, Value value, uint64_t least, uint64_t& result) const;

    // For a number that is a position or a count, and whose range the builtin checks itself.
    bool hasNoFraction(const char* argument, Value number) const;

    // Runs `body`, and raises a Refusal from it as "read_csv: prices.csv, line 3: the reason".
    template <typename Body>
    Value catching(std::string_view file, Body body) const {
        try {
            return body();
        } catch (const Refusal& refusal) {
            return raise(file, refusal);
        } catch (const Interruption&) {
            return interrupted();
        }
    }

private:
    bool refuseCount(Arity arity) const;
    Value raise(std::string_view file, const Refusal& refusal) const;
    Value interrupted() const;
};

// Makes the error that is leaving the code of a builtin written in Ash that builtin's own, as if fail() had
// raised it.
void adoptError(Vm& vm, const Builtin& builtin) noexcept;

} // namespace ash
