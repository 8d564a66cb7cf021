#include "compiler/native/analysis/direct_calls.h"

#include "runtime/math/functions.h"
#include "vm/builtin.h"

namespace ash {

namespace {

constexpr uint32_t kMostPicked = 16;

#define ASH_UNARY(function, name) {#name, 1, "ash_" #name},
#define ASH_BINARY(function, name) {#name, 2, "ash_" #name},
constexpr DirectCall kDirectCalls[] = {{"random", 0, "ash_random", true},
                                       {"random_normal", 0, "ash_random_normal", true},
                                       PYRE_UNARY_MATH(ASH_UNARY) PYRE_BINARY_MATH(ASH_BINARY)};
#undef ASH_UNARY
#undef ASH_BINARY

} // namespace

const DirectCall* directCallOf(const Instruction& instruction) {
    if (instruction.opcode != Opcode::CallBuiltin)
        return nullptr;
    const std::string_view name = instruction.k.builtin->name();
    for (const DirectCall& call : kDirectCalls)
        if (call.builtin == name && (call.arguments == instruction.c ||
                                     (call.picks() && instruction.c > 2 && instruction.c <= kMostPicked)))
            return &call;
    return nullptr;
}

} // namespace ash
