#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/compute/checks.h"
#include "stdlib/compute/matrix_mul.h"
#include "stdlib/compute/progress.h"

#include <cmath>

namespace ash {

namespace {

Value chaosIterate(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "chaos_iterate");
    if (!call.takes(args, 2, 2))
        return Value::failed();
    if (!args[0].isArray())
        return call.failType("data", args[0], "an array");
    const Array& data = *args[0].array();
    if (const size_t bad = firstNonNumber(data); bad < data.count)
        return call.failType("data[" + std::to_string(bad) + "]", data.items[bad], "a number");
    uint64_t iterations = 0;
    const PyreLibrary* pyre = call.whole("iterations", args[1], 0, iterations) ? call.library() : nullptr;
    if (!pyre)
        return Value::failed();

    Array* result = newResultArray(vm.heap, data.count);
    Progress progress(call.name());
    const pyre_status status =
        pyre->pyre_chaos(numbersOf(data), numbersOf(*result), data.count, iterations, progress.options());
    return call.succeeded(status) ? Value(result) : Value::failed();
}

Value monteCarloRisk(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "monte_carlo_risk");
    uint64_t iterations = 0;
    uint64_t seed = 0;
    if (!call.takes(args, 2, 3) || !call.whole("iterations", args[0], 1, iterations))
        return Value::failed();
    if (!args[1].isNumber())
        return call.failType("threshold", args[1], "a number");
    const PyreLibrary* pyre =
        args.size() == 2 || call.whole("seed", args[2], 0, seed) ? call.library() : nullptr;
    if (!pyre)
        return Value::failed();

    uint64_t risky = 0;
    Progress progress(call.name());
    if (!call.succeeded(
            pyre->pyre_monte_carlo(iterations, args[1].number(), seed, &risky, progress.options())))
        return Value::failed();
    const double probability = static_cast<double>(risky) / args[0].number();
    return record(vm, {{"iterations", args[0]},
                       {"risky", Value::count(risky)},
                       {"probability", Value(probability)},
                       {"std_error", Value(std::sqrt(probability * (1 - probability) / args[0].number()))}});
}

constexpr Builtin kBuiltins[] = {
    {"matrix_mul(a, b)",
     "The product of two arrays of rows. One may be a flat array, a row for `a` or a column for `b`; the "
     "result is then flat.",
     matrixMul},
    {"chaos_iterate(data, iterations)",
     "A new array in which each number went so many times through `x = sqrt(abs(x) + 1) * 0.99999 + "
     "0.00001`.",
     chaosIterate},
    {"monte_carlo_risk(iterations, threshold, seed)",
     "Counts the samples whose product of two uniform numbers exceeds the threshold. Gives a map of "
     "`iterations`, "
     "`risky`, `probability` and `std_error`. The seed may be left out, and is then 0.",
     monteCarloRisk},
};

} // namespace

BuiltinGroup kernelBuiltins() {
    return {"Heavy math", kBuiltins};
}

} // namespace ash
