#include "compiler/kernel/matrices.h"

#include "compiler/kernel/containers.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/storing.h"

namespace ash::kernel {

namespace {

constexpr uint64_t kMostInSmallMatrix = 64;

} // namespace

Numbers flatArray(Context& cx, const Symbolic& value) {
    const Symbolic array = narrow(cx, value, kArrays);
    const TypeSet types = array.isRefused() ? 0 : elementTypes(cx, array);
    const bool mayBeFlat = types == 0 || (types & kNumbers) != 0;
    if (mayBeFlat && (types & kArrays) == 0)
        return numbersOf(cx, array);
    const std::string what = cx.builtinName() + " of an array that holds more than numbers";
    constexpr const char* kAdvice = "apply it to each row by itself";
    if (mayBeFlat) {
        cx.leaveToHost(what, kAdvice);
        return numbersOf(cx, array);
    }
    cx.refuse(what, kAdvice);
    return {cx.emit(Op::Sample)};
}

Ref sharedLength(Context& cx, Ref a, Ref b) {
    cx.require(cx.emit(Op::Equal, a, b));
    return cx.draft.bitsOf(b) ? b : a;
}

bool holdsRows(Context& cx, const Symbolic& array) {
    return !array.isRefused() && elementTypes(cx, array) == kArrays;
}

Matrix matrixOf(Context& cx, const Symbolic& given) {
    const Ref count = lengthOf(cx, given);
    require(Term(cx, count) > 0);
    const Symbolic array = shortCount(cx, count) || moveToMemory(cx, given) ? given : refuseUnstorable(cx);
    if (!shortCount(cx, count))
        return {count, [&cx, array](Ref index) { return flatArray(cx, elementOf(cx, array, index)); }};
    std::vector<Numbers> rows;
    forEachIndex(cx, count, [&](Ref index) { rows.push_back(flatArray(cx, elementOf(cx, array, index))); });
    rows.push_back({count}); // stands in after a certain failure
    return {count, [&cx, rows](Ref index) { return rows[cx.draft.bitsOf(index).value_or(0)]; }};
}

Ref columnsOf(Context& cx, const Matrix& matrix) {
    const Ref columns = matrix.row(cx.whole(0)).length;
    cx.require(cx.emit(Op::Less, cx.whole(0), columns));
    forEachIndex(cx, matrix.rows,
                 [&](Ref row) { cx.require(cx.emit(Op::Equal, matrix.row(row).length, columns)); });
    return columns;
}

Symbolic Grid::toRows() const {
    return makeRows(rows, columns, [&](Term i, Term j) { return Symbolic::number(at(i, j).ref); });
}

Grid newGrid(Term rows, Term columns) {
    return {newScratch(rows * columns), rows, columns};
}

Grid gridOf(Context& cx, const Symbolic& array, Order order) {
    const Matrix matrix = matrixOf(cx, array);
    const Term rows(cx, matrix.rows);
    const Term columns(cx, columnsOf(cx, matrix));
    const Grid grid = order == Order::ByRow ? newGrid(rows, columns) : newGrid(columns, rows);
    forEachIndex(cx, matrix.rows, [&](Ref index) {
        const Numbers row = matrix.row(index);
        const Term i(cx, index);
        forEachIndex(cx, columns.ref, [&](Ref column) {
            const Term j(cx, column);
            const Term number = numberAt(row, j);
            order == Order::ByRow ? grid.set(i, j, number) : grid.set(j, i, number);
        });
    });
    return grid;
}

bool isSmallMatrix(Term rows, Term columns) {
    const std::optional<size_t> height = shortCount(*rows.cx, rows.ref);
    const std::optional<size_t> width = shortCount(*rows.cx, columns.ref);
    return height && width && *height * *width <= kMostInSmallMatrix;
}

Symbolic makeRows(Term rows, Term columns, const std::function<Symbolic(Term i, Term j)>& element) {
    Context& cx = *rows.cx;
    if (isSmallMatrix(rows, columns))
        return makeArrayOf(cx, rows.ref, [&](Ref i) {
            return makeArrayOf(cx, columns.ref, [&](Ref j) { return element({cx, i}, {cx, j}); });
        });
    Pool& pool = newPool(cx, kArrays, columns.ref);
    // All at once, so that a device need not find the room in steps.
    handOverUnless(toReal(rows) * toReal(columns) <= static_cast<double>(ir::kMaxRoom),
                   {"a matrix that outgrows the kernel's room", "keep fewer rows at a time"});
    reserveCells(pool, Var(cx, pool.storage.cellsUsed).get() + rows * columns, false);
    Object matrix = newBuffer(cx, rows.ref);
    matrix.holds = {kArrays, nullptr, &pool};
    loopUp(rows.like(0), rows, [&](Term i) {
        const HeapObject row = HeapObject::allocate(pool, columns, columns);
        const Cells cells = row.cells();
        countTo(columns, [&](Term j) {
            const Symbolic value = storable(cx, element(i, j));
            addContents(cx, &pool, std::nullopt, value.contents());
            cells.store(j, boxed(cx, value));
        });
        Cells{matrix.storage}.store(i, boxed(cx, row.reference(Type::Array)));
    });
    return cx.newLocal(std::move(matrix));
}

Symbolic computeArray(Term count, const std::function<Term(Term)>& element) {
    Context& cx = *count.cx;
    Object array = newBuffer(cx, count.ref);
    const Cells cells{array.storage};
    loopUp(count.like(0), count, [&](Term i) { cells.store(i, element(i)); });
    if (!shortCount(cx, count.ref))
        return cx.newLocal(std::move(array));
    return makeArray(cx, count.ref, [&](Ref i) { return cells.load({cx, i}).ref; });
}

} // namespace ash::kernel
