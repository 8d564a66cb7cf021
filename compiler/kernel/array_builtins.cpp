// The builtins on arrays of numbers, with the order of operations that stdlib has.
#include "compiler/kernel/containers.h"
#include "compiler/kernel/library.h"
#include "compiler/kernel/matrices.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/storing.h"
#include "vm/range.h"

#include <algorithm>

namespace ash::kernel {

namespace {

// Dot products of a matrix product that run side by side, to hide the latency of fma and to share the
// vector's loads.
constexpr uint64_t kProductsAtOnce = 4;

struct Range {
    Ref start;
    Ref step;
    Ref length; // a Real
};

// Whether the last element would be the end but for rounding, as ash::Range::length decides. Where the steps
// are known to be whole, ir::simplify drops all this.
Ref endsByRounding(Context& cx, const std::array<Ref, 3>& parts, Ref steps) {
    const auto [start, end, step] = parts;
    const Ref fraction = cx.emit(Op::Subtract, steps, cx.emit(Op::Floor, steps));
    const Ref gap = cx.emit(Op::Multiply, fraction, cx.emit(Op::Abs, step));
    const Ref from = cx.emit(Op::Abs, start);
    const Ref to = cx.emit(Op::Abs, end);
    const Ref size = cx.emit(Op::Select, cx.emit(Op::Less, from, to), to, from);
    Ref all = cx.emit(Op::Or, cx.emit(Op::Less, gap, cx.real(0.5)), cx.emit(Op::Less, cx.real(0x1p53), size));
    for (const Ref condition :
         {cx.emit(Op::AtMost, cx.real(1), steps),
          cx.emit(Op::AtMost, fraction, cx.real(kMostRoundingInSteps)),
          cx.emit(Op::AtMost, gap, cx.emit(Op::Multiply, size, cx.real(kMostRoundingOfEnds)))})
        all = cx.emit(Op::And, all, condition);
    return all;
}

Range rangeOf(Context& cx, SymbolicArguments arguments) {
    std::array<Ref, 3> parts{cx.real(0), kNoRef, cx.real(1)};
    for (size_t i = 0; i < arguments.size(); ++i) {
        const Ref part = parts[arguments.size() == 1 ? 1 : i] = strictNumber(cx, arguments[i]);
        cx.require(
            cx.emit(Op::Less, cx.emit(Op::Abs, part), cx.real(std::numeric_limits<double>::infinity())));
    }
    const auto [start, end, step] = parts;
    cx.require(cx.emit(Op::NotEqual, step, cx.real(0)));
    Ref steps = arguments.size() == 1 ? end : cx.emit(Op::Subtract, end, start);
    if (cx.draft.realOf(step) != 1)
        steps = cx.emit(Op::Divide, steps, step);
    cx.require(cx.emit(Op::AtMost, steps, cx.real(0x1p53)));
    const Ref some = cx.emit(Op::Less, cx.real(0), steps);
    const Ref whole = cx.emit(Op::Floor, steps);
    const Ref length = cx.emit(Op::Select, endsByRounding(cx, parts, steps), whole, cx.emit(Op::Ceil, steps));
    return {start, step, cx.emit(Op::Select, some, length, cx.real(0))};
}

Term countOf(Context& cx, const Symbolic& value) {
    const Ref number = strictNumber(cx, value);
    const Ref count = positionBelow(cx, number, cx.whole(uint64_t{1} << 53));
    return {cx, cx.reachable ? count : cx.whole(0)};
}

using Terms = std::function<Ref(Ref index)>;

// The dot product of each of `factors` with the vector, all in one loop.
std::vector<Ref> dotProducts(Context& cx, const Numbers& vector, Ref length,
                             const std::vector<Terms>& factors) {
    std::vector<Ref> totals(factors.size());
    std::ranges::generate(totals, [&] { return cx.emit(Op::Variable, cx.real(0)); });
    forEachIndex(cx, length, [&](Ref index) {
        const Ref shared = numberAt(cx, vector, index);
        for (size_t i = 0; i < factors.size(); ++i) {
            const Ref factor = factors[i](index);
            cx.emit(Op::Set, totals[i], cx.emit(Op::Fma, factor, shared, cx.emit(Op::Get, totals[i])));
        }
    });
    for (Ref& total : totals)
        total = cx.emit(Op::Get, total);
    return totals;
}

Symbolic product(Context& cx, const Numbers& vector, Ref length, Ref count,
                 const std::function<Terms(Ref)>& factorsOf) {
    if (shortCount(cx, count))
        return makeArray(cx, count,
                         [&](Ref index) { return dotProducts(cx, vector, length, {factorsOf(index)})[0]; });
    Object result = newBuffer(cx, count);
    const Ref last = cx.emit(Op::Subtract, count, cx.whole(1));
    const auto someProducts = [&](Ref first) {
        // Past the end, the last is computed again.
        std::vector<Ref> indices;
        std::vector<Terms> factors;
        for (uint64_t i = 0; i < kProductsAtOnce; ++i) {
            const Ref index = cx.emit(Op::Add, first, cx.whole(i));
            indices.push_back(cx.emit(Op::Select, cx.emit(Op::Less, index, last), index, last));
            factors.push_back(factorsOf(indices.back()));
        }
        const std::vector<Ref> totals = dotProducts(cx, vector, length, factors);
        for (size_t i = 0; i < totals.size(); ++i)
            cx.emit(Op::Store, result.storage, indices[i], totals[i]);
    };
    forEachIndex(cx, count, someProducts, kProductsAtOnce);
    return cx.newLocal(std::move(result));
}

Symbolic productOfMatrices(Context& cx, const Symbolic& a, const Symbolic& b) {
    const Grid left = gridOf(cx, a);
    const Grid right = gridOf(cx, b);
    const Term depth(cx, sharedLength(cx, left.columns.ref, right.rows.ref));
    const Grid result = newGrid(left.rows, right.columns);
    countTo(result.rows, [&](Term i) {
        countTo(result.columns, [&](Term j) {
            const Var chain(realTerm(cx, 0));
            countTo(depth,
                    [&](Term p) { chain.set(multiplyAdd(left.at(i, p), right.at(p, j), chain.get())); });
            result.set(i, j, chain.get());
        });
    });
    return result.toRows();
}

} // namespace

Symbolic rangeLength(Context& cx, SymbolicArguments arguments) {
    return Symbolic::number(rangeOf(cx, arguments).length);
}

Symbolic makeRange(Context& cx, SymbolicArguments arguments) {
    const Range range = rangeOf(cx, arguments);
    if (!cx.reachable)
        return Symbolic::refused();
    return makeArray(cx, cx.emit(Op::ToWhole, range.length), [&](Ref index) {
        return cx.emit(Op::Add, range.start, cx.emit(Op::Multiply, cx.emit(Op::ToReal, index), range.step));
    });
}

Symbolic evenlySpaced(Context& cx, SymbolicArguments arguments) {
    const Term start(cx, strictNumber(cx, arguments[0]));
    const Term end(cx, strictNumber(cx, arguments[1]));
    require(isFinite(start));
    require(isFinite(end));
    const Term count = countOf(cx, arguments[2]);
    // As spaceEvenly() in stdlib.
    const Term scale = select(isFinite(end - start), start.like(1), start.like(2));
    const Term first = start / scale;
    const Term width = end / scale - first;
    const Term gaps = toReal(count - 1);
    const Term step = width / gaps;
    return makeArray(cx, count.ref, [&](Ref position) {
        const Term index = toReal({cx, position});
        const Term offset =
            either(step != 0, [&] { return index * step; }, [&] { return index / gaps * width; });
        return select(gaps == 0, start, select(index == gaps, end, (first + offset) * scale)).ref;
    });
}

Symbolic makeZeros(Context& cx, SymbolicArguments arguments) {
    const Term count = countOf(cx, arguments[0]);
    const auto zero = [&](Ref) { return cx.real(0); };
    if (arguments.size() == 1)
        return makeArray(cx, count.ref, zero);
    const Term columns = countOf(cx, arguments[1]);
    const std::optional<uint64_t> rows = count.known();
    if (!rows || *rows > kMostChoices)
        return makeRows(count, columns, [&](Term, Term) { return Symbolic::number(cx.real(0)); });
    Object matrix;
    for (size_t i = 0; i < *rows; ++i)
        matrix.items.push_back(makeArray(cx, columns.ref, zero));
    return cx.newLocal(std::move(matrix));
}

Symbolic makeIdentity(Context& cx, SymbolicArguments arguments) {
    const Term size = countOf(cx, arguments[0]);
    return makeRows(size, size, [&](Term i, Term j) {
        return Symbolic::number(select(i == j, realTerm(cx, 1), realTerm(cx, 0)).ref);
    });
}

Symbolic transposeRows(Context& cx, SymbolicArguments arguments) {
    const Symbolic array = narrow(cx, arguments[0], kArrays);
    if (!cx.reachable)
        return Symbolic::refused();
    const auto rowAt = [&](Term i) { return narrow(cx, elementOf(cx, array, i.ref), kArrays); };
    const auto lengthAt = [&](Term i) { return Term(cx, lengthOf(cx, rowAt(i))); };
    const Term rows(cx, lengthOf(cx, array));
    const Term columns = either(rows > 0, [&] { return lengthAt(rows.like(0)); }, [&] { return rows; });
    if (!isSmallMatrix(columns, rows) && !moveToMemory(cx, array))
        return refuseUnstorable(cx);
    forEachIndex(cx, rows.ref, [&](Ref i) { require(lengthAt({cx, i}) == columns); });
    return makeRows(columns, rows, [&](Term j, Term i) { return elementOf(cx, rowAt(i), j.ref); });
}

Symbolic sliceArray(Context& cx, SymbolicArguments arguments) {
    const Symbolic array = narrow(cx, arguments[0], kArrays);
    const Ref end = cx.emit(Op::Add, lengthOf(cx, array), cx.whole(1));
    const Term from(cx, positionBelow(cx, strictNumber(cx, arguments[1]), end));
    const Term to(cx, positionBelow(cx, strictNumber(cx, arguments[2]), end));
    require(from <= to);
    if (!cx.reachable)
        return Symbolic::refused();
    const Ref count = (to - from).ref;
    if (!shortCount(cx, count) && !moveToMemory(cx, array))
        return refuseUnstorable(cx);
    return makeArrayOf(cx, count,
                       [&](Ref index) { return elementOf(cx, array, (from + Term(cx, index)).ref); });
}

Symbolic dotProduct(Context& cx, SymbolicArguments arguments) {
    const Numbers xs = flatArray(cx, arguments[0]);
    const Numbers ys = flatArray(cx, arguments[1]);
    const Ref length = sharedLength(cx, xs.length, ys.length);
    return Symbolic::number(
        dotProducts(cx, ys, length, {[&](Ref index) { return numberAt(cx, xs, index); }})[0]);
}

Symbolic extremeOf(Context& cx, ir::MathFunction minOrMax, SymbolicArguments arguments) {
    if (!arguments[0].mayBe(kArrays))
        return Symbolic::number(strictNumber(cx, arguments[0]));
    if (arguments[0].mayBe(kNumbers))
        return cx.refuse("`min` or `max` of what may be a number or an array", "give it one type");
    const Numbers numbers = flatArray(cx, arguments[0]);
    cx.require(cx.emit(Op::Less, cx.whole(0), numbers.length));
    const Ref extreme = cx.emit(Op::Variable, numberAt(cx, numbers, cx.whole(0)));
    forEachIndex(cx, numbers.length, [&](Ref index) {
        const Ref other = numberAt(cx, numbers, index);
        cx.emit(Op::Set, extreme, cx.math(minOrMax, cx.emit(Op::Get, extreme), other));
    });
    return Symbolic::number(cx.emit(Op::Get, extreme));
}

Symbolic matrixProduct(Context& cx, SymbolicArguments arguments) {
    const Symbolic a = narrow(cx, arguments[0], kArrays);
    const Symbolic b = narrow(cx, arguments[1], kArrays);
    if (!cx.reachable)
        return Symbolic::refused();
    const bool matrixFirst = holdsRows(cx, a);
    if (matrixFirst && holdsRows(cx, b))
        return productOfMatrices(cx, a, b);
    if (!matrixFirst && !holdsRows(cx, b))
        return cx.refuse("`matrix_mul` of arrays that are not known to be rows", "give it a matrix");
    const Matrix matrix = matrixOf(cx, matrixFirst ? a : b);
    const Numbers vector = flatArray(cx, matrixFirst ? b : a);
    const Ref columns = columnsOf(cx, matrix);
    if (matrixFirst)
        return product(
            cx, vector, sharedLength(cx, columns, vector.length), matrix.rows, [&](Ref row) -> Terms {
                return [&cx, numbers = matrix.row(row)](Ref index) { return numberAt(cx, numbers, index); };
            });
    return product(cx, vector, sharedLength(cx, vector.length, matrix.rows), columns,
                   [&](Ref column) -> Terms {
                       return [&, column](Ref index) { return numberAt(cx, matrix.row(index), column); };
                   });
}

} // namespace ash::kernel
