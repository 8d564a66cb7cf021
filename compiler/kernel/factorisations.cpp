// `cholesky` and `solve` as plain loops, with the roundings and verdicts of backends/cpu/.
#include "compiler/kernel/derivatives.h"
#include "compiler/kernel/library.h"
#include "compiler/kernel/matrices.h"
#include "compiler/kernel/scalars.h"

#include <random>

namespace ash::kernel {

namespace {

constexpr double kMostAsymmetry = 1e-8;
constexpr double kCholeskyNoisePerRow = 0x1p-50;
constexpr double kSlackPerRow = 0x1p-46;

constexpr int kProbes = 2;
constexpr int kPartialSums = 4;
constexpr double kPivotNoisePerRow = 0x1p-52;
constexpr double kMostResidual = 0x1p-26;
constexpr double kDoubtfulGrowth = 0x1p32;

constexpr RareCase kIllConditioned{"`solve` of a system that is singular or nearly so",
                                   "add a little to its diagonal"};

void requireFinite(const Grid& grid) {
    const Term count = grid.rows * grid.columns;
    const Var areFinite(truthTerm(*count.cx, true));
    countTo(count, [&](Term i) {
        const Term isSound = isFinite(grid.cells.load(i));
        areFinite.set(isSound & areFinite.get());
    });
    require(areFinite.get());
}

std::optional<Grid> squareOf(Context& cx, const Symbolic& value) {
    const Symbolic array = narrow(cx, value, kArrays);
    if (!holdsRows(cx, array)) {
        if (!array.isRefused())
            cx.refuse(cx.builtinName() + " of an array that is not known to be rows", "give it a matrix");
        return std::nullopt;
    }
    Grid square = gridOf(cx, array);
    square.rows = square.columns = {cx, sharedLength(cx, square.rows.ref, square.columns.ref)};
    requireFinite(square);
    return cx.reachable ? std::optional(square) : std::nullopt;
}

Term rootOfDiagonal(const Grid& a, Term i, double factor) {
    return (magnitude(a.at(i, i)) * factor).apply(Op::Sqrt);
}

void requireSymmetry(const Grid& a) {
    countTo(a.rows, [&](Term i) {
        const Term scale = rootOfDiagonal(a, i, kMostAsymmetry);
        countTo(i, [&](Term j) {
            const Term tolerance = scale * rootOfDiagonal(a, j, kMostAsymmetry);
            const Term lower = a.at(i, j);
            require(magnitude(lower - a.at(j, i)) <= tolerance);
        });
    });
}

// Only the lower triangle is used, but its mirror has to move with it, so each gets half of the derivative.
Term symmetricAt(const Grid& a, Term i, Term j) {
    const Term lower = a.at(i, j);
    return {*lower.cx,
            withDerivative(*lower.cx, lower.ref, [&] { return ((lower + a.at(j, i)) * 0.5).ref; })};
}

// Whether it has found a flaw.
Term factorOnce(const Grid& a, const Grid& factor, Term growth) {
    Context& cx = *growth.cx;
    const Term noise = toReal(a.rows) * kCholeskyNoisePerRow;
    const Term slack = toReal(a.rows) * kSlackPerRow;
    const Term zero = realTerm(cx, 0);
    const Var isSound(truthTerm(cx, true));
    const auto expect = [&](Term condition) { isSound.set(condition & isSound.get()); };
    const auto reduced = [&](Term start, Term i, Term j) {
        const Var chain(start);
        countTo(j, [&](Term p) {
            const Term negated = -factor.at(i, p);
            const Term other = factor.at(j, p);
            chain.set(multiplyAdd(negated, other, chain.get()));
        });
        return chain.get();
    };
    countTo(a.rows, [&](Term j) {
        const Term diagonal = a.at(j, j);
        const Term pivot = reduced(diagonal * (growth + 1), j, j);
        expect(isFinite(pivot));
        expect(pivot >= -slack * diagonal);
        const Term isKept = pivot > noise * diagonal;
        const Term root = select(isKept, pivot.apply(Op::Sqrt), zero);
        factor.set(j, j, root);
        countUp(j + 1, a.rows, [&](Term i) {
            const Term element = reduced(symmetricAt(a, i, j), i, j);
            const auto dropped = [&] {
                const Term scaled = slack * rootOfDiagonal(a, i, 1);
                const Term tolerance = scaled * rootOfDiagonal(a, j, 1);
                expect(magnitude(element) <= tolerance);
                return zero;
            };
            factor.set(i, j, either(root == 0, dropped, [&] { return element / root; }));
            factor.set(j, i, zero);
        });
    });
    return !isSound.get();
}

// In the order of the partial sums of backends/cpu/solve.cpp.
Term sumInParts(Term count, const std::function<Term(Term)>& term) {
    std::vector<Var> sums;
    sums.reserve(kPartialSums);
    for (int part = 0; part < kPartialSums; ++part)
        sums.emplace_back(realTerm(*count.cx, 0));
    const Term groups = count >> 2;
    countTo(groups, [&](Term group) {
        for (int part = 0; part < kPartialSums; ++part)
            sums[part].add(term(group * kPartialSums + part));
    });
    countUp(groups * kPartialSums, count, [&](Term j) { sums[0].add(term(j)); });
    sums[0].add(sums[1].get());
    sums[2].add(sums[3].get());
    sums[0].add(sums[2].get());
    return sums[0].get();
}

// A step of std::minstd_rand, whose modulus is 2^31 - 1.
Term nextRandom(const Var& state) {
    constexpr int kModulus = std::minstd_rand::modulus;
    const Term product = state.get() * static_cast<int>(std::minstd_rand::multiplier);
    const Term low = product & kModulus;
    const Term folded = low + (product >> 31);
    const Term isOver = folded >= kModulus;
    state.set(select(isOver, folded - kModulus, folded));
    return toReal(state.get());
}

// Takes the first attempt of backends/cpu/solve.cpp, with its probes. A system that needs more, as one that
// is nearly singular does, is left to the host.
class Solver {
public:
    Solver(const Grid& a, const Grid& b)
        : cx(*a.rows.cx), a(a), n(a.rows), firstProbe(n + b.columns),
          system(newGrid(n, firstProbe + kProbes)), rowSizes(newScratch(n)), probe(newScratch(n)) {
        const Var random(wholeTerm(cx, std::minstd_rand::default_seed));
        countTo(n, [&](Term i) {
            countTo(n, [&](Term j) { system.set(i, j, a.at(i, j)); });
            countTo(b.columns, [&](Term j) { system.set(i, n + j, b.at(i, j)); });
            const Term size = sumInParts(n, [&](Term j) { return magnitude(a.at(i, j)); });
            handOverUnless(size <= 0x1p900, kIllConditioned);
            rowSizes.store(i, size);
            for (int k = 0; k < kProbes; ++k) {
                const Term number = size * (nextRandom(random) * 0x1p-30 - 1);
                system.set(i, firstProbe + k, number);
            }
            probe.store(i, system.at(i, firstProbe));
        });
    }

    void run() {
        countTo(n, [&](Term j) {
            exchangeRows(j);
            checkPivot(j);
            eliminateBelow(j);
        });
        loopUp(n, system.columns, [&](Term column) { substituteBack(column); });
        checkResiduals();
    }

    Term unknown(Term i, Term j) const { return system.at(i, n + j); }

private:
    // Rows are exchanged under a test, so that all indices stay the same for all samples.
    void exchangeRows(Term j) const {
        const Var best(j);
        const Var largest(magnitude(system.at(j, j)));
        countUp(j + 1, n, [&](Term i) {
            const Term size = magnitude(system.at(i, j));
            const Term isLarger = size > largest.get();
            best.set(select(isLarger, i, best.get()));
            largest.set(select(isLarger, size, largest.get()));
        });
        loopUp(j + 1, n, [&](Term i) {
            when(best.get() == i, [&] {
                loopUp(j.like(0), system.columns, [&](Term column) {
                    const Term upper = system.at(j, column);
                    system.set(j, column, system.at(i, column));
                    system.set(i, column, upper);
                });
            });
        });
    }

    void checkPivot(Term j) const {
        const Term noise = toReal(n) * kPivotNoisePerRow;
        const Var rounding(realTerm(cx, 0));
        countTo(j, [&](Term p) {
            const Term multiplier = system.at(j, p);
            rounding.add(noise * magnitude(multiplier * system.at(p, j)));
        });
        const Term pivot = magnitude(system.at(j, j));
        handOverUnless(isFinite(pivot), kIllConditioned);
        handOverUnless(pivot > rounding.get(), kIllConditioned);
    }

    void eliminateBelow(Term j) const {
        const Term divisor = -system.at(j, j);
        countUp(j + 1, n, [&](Term i) {
            const Term negated = system.at(i, j) / divisor;
            system.set(i, j, negated);
            countUp(j + 1, system.columns, [&](Term column) {
                const Term upper = system.at(j, column);
                system.set(i, column, multiplyAdd(negated, upper, system.at(i, column)));
            });
        });
    }

    void substituteBack(Term column) const {
        const Term bound = select(column < firstProbe, realTerm(cx, std::numeric_limits<double>::infinity()),
                                  realTerm(cx, kDoubtfulGrowth));
        countTo(n, [&](Term known) {
            const Term i = n - 1 - known;
            const Var chain(system.at(i, column));
            countUp(i + 1, n, [&](Term p) {
                const Term upper = system.at(i, p);
                const Term negated = -system.at(p, column);
                chain.set(multiplyAdd(upper, negated, chain.get()));
            });
            const Term pivot = system.at(i, i);
            const Term solved = chain.get() / pivot;
            handOverUnless(magnitude(solved) < bound, kIllConditioned);
            system.set(i, column, solved);
        });
    }

    void checkResiduals() const {
        const Var largest(realTerm(cx, 1));
        countTo(n, [&](Term j) {
            const Term size = magnitude(system.at(j, firstProbe));
            largest.set(larger(largest.get(), size));
        });
        countTo(n, [&](Term i) {
            const Term product = sumInParts(n, [&](Term j) {
                const Term element = a.at(i, j);
                return element * system.at(j, firstProbe);
            });
            const Term share = rowSizes.load(i) * kMostResidual;
            const Term tolerance = share * largest.get();
            handOverUnless(magnitude(product - probe.load(i)) <= tolerance, kIllConditioned);
        });
    }

    Context& cx;
    Grid a;
    Term n;
    Term firstProbe;
    Grid system; // a, b and the probes, side by side. The solutions take the place of the last two
    Cells rowSizes;
    Cells probe;
};

} // namespace

Symbolic choleskyFactor(Context& cx, SymbolicArguments arguments) {
    const std::optional<Grid> a = squareOf(cx, arguments[0]);
    if (!a)
        return Symbolic::refused();
    requireSymmetry(*a);
    const Grid factor = newGrid(a->rows, a->rows);
    const Var isFlawed(truthTerm(cx, true));
    // The second try has a slightly larger diagonal.
    loopOver(
        wholeTerm(cx, 0),
        [&](Term tries) {
            const Term mayTry = tries < 2;
            return mayTry & isFlawed.get();
        },
        [](Term tries) { return tries + 1; },
        [&](Term tries) { isFlawed.set(factorOnce(*a, factor, toReal(tries * a->rows) * kSlackPerRow)); });
    require(!isFlawed.get());
    return factor.toRows();
}

Symbolic solveSystem(Context& cx, SymbolicArguments arguments) {
    const std::optional<Grid> a = squareOf(cx, arguments[0]);
    const Symbolic right = narrow(cx, arguments[1], kArrays);
    if (!a || !cx.reachable)
        return Symbolic::refused();
    const bool isFlat = !holdsRows(cx, right);
    Grid b = isFlat ? newGrid(a->rows, wholeTerm(cx, 1)) : gridOf(cx, right);
    if (isFlat) {
        const Numbers numbers = flatArray(cx, right);
        b.rows = {cx, sharedLength(cx, b.rows.ref, numbers.length)};
        forEachIndex(cx, b.rows.ref, [&](Ref i) { b.cells.store({cx, i}, numberAt(numbers, {cx, i})); });
    }
    b.rows = {cx, sharedLength(cx, b.rows.ref, a->rows.ref)};
    requireFinite(b);
    if (!cx.reachable)
        return Symbolic::refused();
    Solver solver({a->cells, b.rows, b.rows}, b);
    solver.run();
    if (isFlat)
        return makeArray(cx, b.rows.ref,
                         [&](Ref i) { return solver.unknown({cx, i}, wholeTerm(cx, 0)).ref; });
    return makeRows(b.rows, b.columns,
                    [&](Term i, Term j) { return Symbolic::number(solver.unknown(i, j).ref); });
}

} // namespace ash::kernel
