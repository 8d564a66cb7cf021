// A program that calls each operation through libpyre, and prints a line on how each went.
#include "tests/backends/conformance/conformance.h"

#include <pyre.h>

#include <algorithm>
#include <cstdio>

namespace {

void report(pyre_status status, bool right) {
    pyre_call call{};
    call.size = sizeof call;
    if (!right)
        std::puts("WRONG");
    else if (status != PYRE_OK)
        std::printf("refused: %s\n", pyre_error_message());
    else if (pyre_last(&call))
        std::printf("%s right on %s\n", call.op, call.target);
}

// An error must leave the data as it was.
void chaosInPlace() {
    const std::vector<double> input = test::makeValues(test::Values::Special, 2500, 1);
    std::vector<double> expected(input.size());
    pyre::runReference(pyre::ChaosPiece{input.data(), expected.data(), input.size(), 2});
    std::vector<double> data = input;
    const pyre_status status = pyre_chaos(data.data(), data.data(), data.size(), 2, nullptr);
    report(status, std::ranges::equal(data, status == PYRE_OK ? expected : input, test::sameBits));
}

void matmul() {
    const test::MatmulProblem problem(9, 5, 7);
    const test::GuardedMatrix c = problem.blankResult();
    const pyre::MatmulPiece piece = problem.pieceInto(c);
    const pyre_status status =
        pyre_matmul_strided(piece.m, piece.k, piece.n, piece.a.base, piece.a.stride, piece.b.base,
                            piece.b.stride, piece.c.base, piece.c.stride, nullptr);
    report(status, status != PYRE_OK || problem.checkResult(c).empty());
}

void monteCarlo() {
    const pyre::MonteCarloPiece piece{0, 3001, uint64_t{1} << 62, 42};
    uint64_t risky = 0;
    const pyre_status status = pyre_monte_carlo(piece.count, 0.25, piece.seed, &risky, nullptr);
    report(status, status != PYRE_OK || risky == pyre::runReference(piece).risky);
}

} // namespace

int main() {
    chaosInPlace();
    matmul();
    monteCarlo();
}
