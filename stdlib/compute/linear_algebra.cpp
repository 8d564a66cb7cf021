#include "compiler/kernel/library.h"
#include "stdlib/builtins.h"
#include "stdlib/compute/progress.h"
#include "stdlib/compute/square.h"
#include "vm/call_hints.h"
#include "vm/text.h"

namespace ash {

namespace {

Value cholesky(const ComputeCall& call) {
    Operand a{"a"};
    if (!call.checkArity() || !readSquare(call, call.args[0], a) ||
        !hasRoomFor(call, call.vm.heap, a.rows, a.rows, false) ||
        !holdsNumbers(call, a, Wanted::FiniteNumbers))
        return Value::failed();
    const std::vector<double*> rows = rowsOf(a);
    const PyreLibrary* pyre = isSymmetric(call, a, rows) ? call.library() : nullptr;
    if (!pyre)
        return Value::failed();
    const Operand factor = newResult(call.vm.heap, a.rows, a.rows, false);
    Progress progress(call);
    const pyre_status status =
        pyre->pyre_cholesky(a.rows, rows.data(), rowsOf(factor).data(), progress.options());
    return call.succeeded(status) ? Value(factor.array) : Value::failed();
}

Value solve(const ComputeCall& call) {
    Operand a{"a"};
    Operand b{"b"};
    if (!call.checkArity() || !readSquare(call, call.args[0], a) || !readShape(call, call.args[1], b))
        return Value::failed();
    if (b.rows != a.rows)
        return call.fail("a is " + a.shape() + " but b is " + b.shape() + "; b needs " +
                         counted(a.rows, b.flat ? "number" : "row"));
    // Pyre works on a copy of both.
    if (!hasRoomFor(call, call.vm.heap, a.rows, a.rows + 2 * b.columns, false) ||
        !holdsNumbers(call, a, Wanted::FiniteNumbers) || !holdsNumbers(call, b, Wanted::FiniteNumbers))
        return Value::failed();
    const PyreLibrary* pyre = call.library();
    if (!pyre)
        return Value::failed();
    const Operand x = newResult(call.vm.heap, b.rows, b.columns, b.flat);
    Progress progress(call);
    const pyre_status status = pyre->pyre_solve(a.rows, b.columns, rowsOf(a).data(), rowsOf(b).data(),
                                                rowsOf(x).data(), progress.options());
    return call.succeeded(status) ? Value(x.array) : Value::failed();
}

Guess solveHints(CallHints& call) {
    return call.arrayOf(hints::numberOr(call, call.rowOf({kNumbers}), call.elementsOf(call[1])));
}

constexpr Builtin kBuiltins[] = {
    {"cholesky(a)",
     "The lower triangular matrix whose product with its transpose is `a`, which is symmetric and positive "
     "semidefinite.",
     withPyre<cholesky>,
     1,
     kArrays,
     {.kernel = {kernel::choleskyFactor}, .hints = hints::matrix, .needs = {.pyre = true}}},
    {"solve(a, b)",
     "The `x` for which `matrix_mul(a, x)` is `b`. `a` is square, and `b` flat or an array of rows.",
     withPyre<solve>,
     2,
     kArrays,
     {.kernel = {kernel::solveSystem}, .hints = solveHints, .needs = {.pyre = true}}},
};

} // namespace

BuiltinGroup linearAlgebraBuiltins() {
    return {"Linear algebra", kBuiltins};
}

} // namespace ash
