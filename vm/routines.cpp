#include "vm/routines.h"

#include <array>

namespace ash {

namespace {

#define ASH_FIRST(name) Opcode::name,
#define ASH_SECOND(first, name) Opcode::name,
constexpr Opcode kFirsts[] = {ASH_PAIR_FIRSTS(ASH_FIRST)};
constexpr Opcode kSeconds[] = {ASH_PAIR_SECONDS(ASH_SECOND, ASH_SECOND, )};
#undef ASH_FIRST
#undef ASH_SECOND

static_assert(std::size(kOpcodes) + std::size(kFirsts) * std::size(kSeconds) <=
              1 << Instruction::kRoutineBits);

constexpr uint8_t kUnpaired = UINT8_MAX;

constexpr auto positionsIn(std::span<const Opcode> list) {
    std::array<uint8_t, std::size(kOpcodes)> positions{};
    positions.fill(kUnpaired);
    for (size_t i = 0; i < list.size(); ++i)
        positions[static_cast<size_t>(list[i])] = static_cast<uint8_t>(i);
    return positions;
}

constexpr auto kAsFirst = positionsIn(kFirsts);
constexpr auto kAsSecond = positionsIn(kSeconds);

} // namespace

void chooseRoutines(std::span<Instruction> code) {
    for (size_t i = 0; i < code.size(); ++i) {
        const auto opcode = static_cast<size_t>(code[i].opcode);
        const size_t first = kAsFirst[opcode];
        const size_t second =
            i + 1 < code.size() ? kAsSecond[static_cast<size_t>(code[i + 1].opcode)] : kUnpaired;
        code[i].routine = first == kUnpaired || second == kUnpaired
                              ? opcode
                              : std::size(kOpcodes) + first * std::size(kSeconds) + second;
    }
}

} // namespace ash
