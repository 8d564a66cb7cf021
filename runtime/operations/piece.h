// The list of operations. Each is a struct in a header of this folder, with these members:
//
//   kOperation, grid()   what it is, and how large
//   part(region)         a piece of it
//   operands(), with()   the memory that it touches, and the same piece on other memory
//   reference()          the plain loop that defines its result, against which every device is judged
//
// One that is not divisible has only the first two.
#pragma once

#include "runtime/operations/chaos.h"
#include "runtime/operations/factorisations.h"
#include "runtime/operations/matmul.h"
#include "runtime/operations/monte_carlo.h"

#include <array>
#include <variant>

namespace pyre {

// In the same order. A user's kernel comes last, and has KernelPiece.
using Piece = std::variant<MatmulPiece, ChaosPiece, MonteCarloPiece, CholeskyPiece, SolvePiece>;
enum class Op : uint8_t { Matmul, Chaos, MonteCarlo, Cholesky, Solve, Kernel };

constexpr Operation kKernelOperation{.name = "kernel", .runsOnGpus = true};

template <typename... Pieces>
constexpr auto operationsOf(const std::variant<Pieces...>*) {
    return std::array{Pieces::kOperation..., kKernelOperation};
}

// By Op.
inline constexpr auto kOperations = operationsOf(static_cast<const Piece*>(nullptr));
static_assert(kOperations.size() == static_cast<size_t>(Op::Kernel) + 1);

constexpr const Operation& operationOf(Op op) {
    return kOperations[static_cast<size_t>(op)];
}

// For a piece that is not divisible, the first and the third give the piece itself, and the second nothing.
Piece partOf(const Piece& whole, const Region& region);
Operands operandsOf(const Piece& piece);
Piece withOperands(const Piece& piece, const Operands& moved);

// On the calling thread. The piece is divisible.
PieceResult runReference(const Piece& piece);

} // namespace pyre
