// Types, and the names that a kernel's instructions refer to.
#pragma once

#include "tests/simulated_cuda/ptx/program.h"

#include <map>
#include <optional>

namespace sim::ptx {

struct Type {
    enum Kind { Bits, Unsigned, Signed, Float, Predicate };

    Kind kind = Bits;
    unsigned bits = 64;

    // From "u32", "f64", "pred" and so on.
    static std::optional<Type> named(std::string_view name);

    bool isSigned() const { return kind == Signed; }
    unsigned bytes() const { return bits / 8; }

    uint64_t truncate(uint64_t value) const { return value & (~uint64_t{0} >> (64 - bits)); }
    // To 64 bits, by this type's signedness.
    uint64_t extend(uint64_t value) const {
        const uint64_t sign = uint64_t{isSigned()} << (bits - 1);
        return (truncate(value) ^ sign) - sign;
    }
    bool less(uint64_t a, uint64_t b) const {
        const uint64_t sign = uint64_t{isSigned()} << (bits - 1);
        return (truncate(a) ^ sign) < (truncate(b) ^ sign);
    }
};

enum class Space { Generic, Global, Constant, Shared, Local, Parameter };

struct Variable {
    Space space = Space::Global;
    uint64_t bytes = 0, alignment = 1;
    bool dynamic = false;              // .extern .shared
    std::optional<uint64_t> address{}; // shared and local variables are placed on first use
};

using Variables = std::map<std::string_view, Variable>;

struct Register {
    Slot slot;
    Type type;
};

// Hands out the slots of one kernel, each on first use.
class Scope {
public:
    Scope(Kernel& kernel, Variables ofModule)
        : carryFlag(kernel.slots++), kernel(kernel), variables(std::move(ofModule)) {}

    void open() { blocks.emplace_back(); }
    void close() { blocks.pop_back(); }
    bool isOpen() const { return !blocks.empty(); }

    // With a count, it declares name0, name1 and so on.
    void declareRegisters(std::string_view name, Type type, std::optional<uint64_t> count);
    void declare(std::string_view name, Variable variable);

    std::optional<Register> findRegister(std::string_view name);
    // A register, a special register, or the address of a variable.
    Slot valueOf(std::string_view name);
    Slot constant(uint64_t value);
    Slot scratch() { return kernel.slots++; }

    // Places dynamic shared memory, after all the static.
    void finish();

    const Slot carryFlag;

private:
    struct Declaration {
        Type type;
        std::optional<uint64_t> count;
    };

    struct Block {
        std::map<std::string_view, Declaration> declared;
        std::map<std::string_view, Register> used;
    };

    std::optional<Slot> special(std::string_view name);
    Slot addressOf(Variable& variable);

    Kernel& kernel;
    Variables variables;
    std::vector<Block> blocks;
    std::map<uint64_t, Slot> constants;
    std::optional<Slot> dynamicShared;
};

} // namespace sim::ptx
