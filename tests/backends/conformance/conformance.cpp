#include "tests/backends/conformance/conformance.h"

#include "runtime/math/philox.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <limits>

namespace test {
namespace {

constexpr uint64_t kGuardsPerRow = 3;
// Large, so that a kernel that reads one as an input spoils its result.
constexpr double kGuard = -0x1.23456789abcdep+100;

double makeValue(Values values, uint64_t bits, uint32_t choice) {
    using Limits = std::numeric_limits<double>;
    const double sign = bits & 1 ? -1.0 : 1.0;
    const double ordinary = sign * std::ldexp(static_cast<double>(bits >> 11), -53);
    switch (values) {
    case Values::Ordinary: break;
    case Values::Short: return static_cast<float>(ordinary);
    case Values::Coarse:
        if (choice % 4 == 0)
            return sign * 0.0;
        return sign * std::ldexp(1 + std::ldexp(static_cast<double>(bits >> 1 & 3), bits & 8 ? -27 : -52),
                                 -static_cast<int>(choice / 4 % 3) * 53 / 2);
    case Values::Underflowing:
        return std::ldexp(ordinary, -static_cast<int>(choice % 2 ? 538 : 508 + choice / 2 % 32));
    case Values::Wide:
        return std::ldexp(ordinary, choice % 64 ? static_cast<int>(choice / 64 % 1100) - 600
                                                : static_cast<int>(choice / 64 % 2098) - 1074);
    case Values::Special: {
        constexpr double kSpecial[] = {0,
                                       0,
                                       0,
                                       Limits::denorm_min(),
                                       Limits::min(),
                                       Limits::max(),
                                       Limits::infinity(),
                                       Limits::quiet_NaN()};
        if (choice % 32 == 0)
            return std::copysign(kSpecial[choice / 32 % std::size(kSpecial)], sign);
    }
    }
    return ordinary;
}

std::string hex(double value) {
    char text[40];
    std::snprintf(text, sizeof text, "%a", value);
    return text;
}

std::string statusProblem(const pyre::Device& device, pyre::PieceStatus found,
                          pyre::PieceStatus expected = pyre::PieceStatus::Done) {
    if (found == expected)
        return {};
    return "ended with status " + std::to_string(static_cast<int>(found)) + " " + device.failure();
}

std::string countProblem(const char* what, uint64_t found, uint64_t expected) {
    if (found == expected)
        return {};
    return std::to_string(found) + " " + what + " instead of " + std::to_string(expected);
}

std::string labelled(const char* operation, std::initializer_list<uint64_t> numbers,
                     const std::string& problem) {
    if (problem.empty())
        return {};
    std::string label = operation;
    for (const uint64_t number : numbers)
        label.append(" ").append(std::to_string(number));
    return label + ": " + problem;
}

} // namespace

std::vector<double> makeValues(Values values, size_t count, uint64_t seed) {
    std::vector<double> made(count);
    for (size_t i = 0; i < count; ++i) {
        const pyre::PhiloxBlock words = pyre::philox({static_cast<uint32_t>(i), 0, 0, 0}, seed);
        made[i] = makeValue(values, uint64_t{words[0]} << 32 | words[1], words[2]);
    }
    return made;
}

bool sameBits(double a, double b) {
    return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b) || (std::isnan(a) && std::isnan(b));
}

GuardedMatrix::GuardedMatrix(uint64_t rows, uint64_t columns, Layout layout)
    : rows(rows), columns(columns), storage(rows * (kGuardsPerRow + columns), kGuard) {
    for (uint64_t row = 0; layout == Layout::Table && row < rows; ++row)
        table.push_back(storage.data() + (rows - 1 - row) * (kGuardsPerRow + columns));
}

pyre::MatrixView<double> GuardedMatrix::view() const {
    if (table.empty())
        return {nullptr, 0, storage.data() + kGuardsPerRow, kGuardsPerRow + columns};
    return {table.data(), kGuardsPerRow, nullptr, 0};
}

pyre::MatrixView<const double> GuardedMatrix::readOnlyView() const {
    const pyre::MatrixView<double> writable = view();
    return {writable.table, writable.firstColumn, writable.base, writable.stride};
}

void GuardedMatrix::assign(const std::vector<double>& values) {
    for (uint64_t row = 0; row < rows; ++row)
        std::copy_n(values.data() + row * columns, columns, view().row(row));
}

std::string GuardedMatrix::differenceFrom(const GuardedMatrix& expected) const {
    for (uint64_t row = 0; row < rows; ++row) {
        const double* found = view().row(row);
        const double* wanted = expected.view().row(row);
        for (auto j = -static_cast<int64_t>(kGuardsPerRow); j < static_cast<int64_t>(columns); ++j) {
            if (!sameBits(found[j], wanted[j]))
                return "row " + std::to_string(row) + ", column " + std::to_string(j) + " is " +
                       hex(found[j]) + " instead of " + hex(wanted[j]);
        }
    }
    return {};
}

MatmulProblem::MatmulProblem(uint64_t m, uint64_t k, uint64_t n, Values values, Layout layout)
    : m(m), k(k), n(n), values(values), layout(layout), a(m, k, layout), b(k, n, layout),
      expected(m, n, layout) {
    const uint64_t seed = (m * 1009 + k) * 1013 + n;
    a.assign(makeValues(values, m * k, 2 * seed));
    b.assign(makeValues(values, k * n, 2 * seed + 1));
    pyre::runReference(pieceInto(expected));
}

pyre::MatmulPiece MatmulProblem::pieceInto(const GuardedMatrix& c) const {
    return {m, k, n, a.readOnlyView(), b.readOnlyView(), c.view()};
}

std::string MatmulProblem::checkResult(const GuardedMatrix& c) const {
    return labelled("matmul with m, k, n, values, layout",
                    {m, k, n, static_cast<uint64_t>(values), static_cast<uint64_t>(layout)},
                    c.differenceFrom(expected));
}

std::string MatmulProblem::check(pyre::Device& device, const pyre::RunContext& context) const {
    const GuardedMatrix c = blankResult();
    const std::string problem = statusProblem(device, device.run(pieceInto(c), context).status);
    return problem + checkResult(c);
}

ChaosProblem::ChaosProblem(uint64_t count, uint64_t iterations, Values values)
    : count(count), iterations(iterations), input(makeValues(values, count, count)),
      expected(1, count, Layout::Strided),
      steps(pyre::runReference(pyre::ChaosPiece{input.data(), expected.view().row(0), count, iterations})
                .steps) {}

std::string ChaosProblem::check(pyre::Device& device, const pyre::RunContext& context) const {
    GuardedMatrix data(1, count, Layout::Strided);
    GuardedMatrix other(1, count, Layout::Strided);
    data.assign(input);
    std::string problem;
    for (const GuardedMatrix* output : {&other, &data}) {
        const pyre::PieceResult result = device.run(
            pyre::ChaosPiece{data.view().row(0), output->view().row(0), count, iterations}, context);
        problem += statusProblem(device, result.status) + output->differenceFrom(expected) +
                   countProblem("steps", result.steps, steps);
    }
    return labelled("chaos", {count, iterations}, problem);
}

std::string ChaosProblem::checkInPlace(pyre::Device& device, const pyre::RunContext& context,
                                       pyre::PieceResult& result) const {
    GuardedMatrix data(1, count, Layout::Strided);
    data.assign(input);
    double* elements = data.view().row(0);
    result = device.run(pyre::ChaosPiece{elements, elements, count, iterations}, context);
    const uint64_t finished =
        result.status == pyre::PieceStatus::Done ? count : std::min(result.finished, count);
    GuardedMatrix partial(1, count, Layout::Strided);
    partial.assign(input);
    std::copy_n(expected.view().row(0), finished, partial.view().row(0));
    return labelled("chaos with count, finished", {count, finished}, data.differenceFrom(partial));
}

std::string ChaosProblem::checkInterrupted(pyre::Device& device, const pyre::RunContext& context,
                                           pyre::PieceStatus status) const {
    pyre::PieceResult result;
    const std::string problem = checkInPlace(device, context, result);
    return problem + statusProblem(device, result.status, status);
}

std::string checkMonteCarlo(pyre::Device& device, const pyre::MonteCarloPiece& piece,
                            const pyre::RunContext& context) {
    const pyre::PieceResult result = device.run(piece, context);
    return labelled("Monte Carlo with first, count, bound, seed",
                    {piece.first, piece.count, piece.bound, piece.seed},
                    statusProblem(device, result.status) +
                        countProblem("risky", result.risky, pyre::runReference(piece).risky));
}

std::vector<pyre::MonteCarloPiece> edgeMonteCarloPieces() {
    constexpr uint64_t kCarry = uint64_t{1} << 33;
    const auto boundOf = [](double threshold) { return static_cast<uint64_t>(std::ldexp(threshold, 64)); };
    std::vector<pyre::MonteCarloPiece> pieces;
    for (const uint64_t first :
         {uint64_t{0}, uint64_t{1}, kCarry - 501, 3 * kCarry - 2, (uint64_t{1} << 53) - 70001}) {
        for (const uint64_t count : {0, 1, 2, 3, 16, 17, 1023, 1024, 70001})
            pieces.push_back({first, count, boundOf(0.1), 0x1fedcba9876543 + count});
    }
    for (const uint64_t bound : {uint64_t{0}, boundOf(0.5), boundOf(0.75), boundOf(0.999), UINT64_MAX})
        pieces.push_back({0, 262145, bound, 42});
    // A product that equals the bound does not exceed it.
    const pyre::PhiloxBlock words = pyre::philox({20, 0, 0, 0}, 7);
    for (const uint64_t product : {uint64_t{words[0]} * words[1], uint64_t{words[2]} * words[3]}) {
        pieces.push_back({0, 128, product, 7});
        pieces.push_back({0, 128, product - 1, 7});
    }
    return pieces;
}

} // namespace test
