#include "runtime/operations/piece.h"

namespace pyre {

namespace {

template <typename Result, typename Action>
Result ifDivisible(const Piece& piece, Action action, const Result& otherwise) {
    return std::visit(
        [&]<typename Own>(const Own& own) -> Result {
            if constexpr (Own::kOperation.divisible)
                return action(own);
            else
                return otherwise;
        },
        piece);
}

} // namespace

Piece partOf(const Piece& whole, const Region& region) {
    return ifDivisible(whole, [&](const auto& own) { return own.part(region); }, whole);
}

Operands operandsOf(const Piece& piece) {
    return ifDivisible(piece, [](const auto& own) { return own.operands(); }, Operands{});
}

Piece withOperands(const Piece& piece, const Operands& moved) {
    return ifDivisible(piece, [&](const auto& own) { return own.with(moved); }, piece);
}

PieceResult runReference(const Piece& piece) {
    return ifDivisible(
        piece, [](const auto& own) { return own.reference(); }, PieceResult{PieceStatus::DeviceLost});
}

} // namespace pyre
