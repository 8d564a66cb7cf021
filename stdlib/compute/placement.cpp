// Builtins that show what Pyre knows and does.
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/compute/checks.h"
#include "stdlib/data/formats.h"
#include "stdlib/refusal.h"
#include "vm/text.h"

#include <memory>

namespace ash {

namespace {

Value secondsOrNone(double seconds) {
    return seconds >= 0 ? Value(seconds) : Value::none();
}

Value pyreInfo(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "pyre_info");
    const PyreLibrary* pyre = call.takes(args, 0, 0) ? call.library() : nullptr;
    char* text = nullptr;
    if (!pyre || !call.succeeded(pyre->pyre_info(PYRE_FORMAT_JSON, &text)))
        return Value::failed();
    const std::unique_ptr<char, void (*)(void*)> owner(text, pyre->pyre_free);
    return refusing(vm, "pyre_info", "", [&] { return data::parseJson(vm, text); });
}

// False after raising.
bool askForPlan(const ComputeCall& call, const PyreLibrary& pyre, Arguments args, pyre_plan& plan) {
    const std::string_view op = !args.empty() && args[0].isString() ? textOf(args[0]) : "";
    uint64_t first = 0;
    uint64_t second = 0;
    uint64_t third = 0;
    if (op == "matmul")
        return call.takes(args, 4, 4) && call.whole("m", args[1], 1, first) &&
               call.whole("k", args[2], 1, second) && call.whole("n", args[3], 1, third) &&
               call.succeeded(pyre.pyre_plan_matmul(first, second, third, &plan));
    if (op == "chaos")
        return call.takes(args, 3, 3) && call.whole("n", args[1], 0, first) &&
               call.whole("iterations", args[2], 0, second) &&
               call.succeeded(pyre.pyre_plan_chaos(first, second, &plan));
    if (op == "mc")
        return call.takes(args, 2, 2) && call.whole("iterations", args[1], 1, first) &&
               call.succeeded(pyre.pyre_plan_monte_carlo(first, &plan));
    call.fail("the operation is " + (args.empty() ? "missing" : preview(args[0])) +
              R"(, not "matmul", "chaos" or "mc")");
    return false;
}

Value pyrePlan(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "pyre_plan");
    const PyreLibrary* pyre = call.library();
    pyre_plan plan{};
    plan.size = sizeof plan;
    if (!pyre || !askForPlan(call, *pyre, args, plan))
        return Value::failed();
    Map* seconds = vm.emptyMap();
    for (const pyre_prediction& prediction : std::span(plan.predictions, plan.count))
        store(vm.heap, seconds, newString(vm.heap, prediction.id), secondsOrNone(prediction.seconds));
    return record(vm, {{"target", vm.string(plan.target)}, {"seconds", Value(seconds)}});
}

Value pyreLast(Vm& vm, Arguments args) {
    const ComputeCall call(vm, "pyre_last");
    const PyreLibrary* pyre = call.takes(args, 0, 0) ? call.library() : nullptr;
    if (!pyre)
        return Value::failed();
    pyre_call last{};
    last.size = sizeof last;
    if (!pyre->pyre_last(&last))
        return Value::none();
    return record(vm, {{"op", vm.string(last.op)},
                       {"target", vm.string(last.target)},
                       {"seconds", Value(last.seconds)},
                       {"predicted", secondsOrNone(last.predicted)},
                       {"reason", vm.string(last.reason)},
                       {"kernel", Value::boolean(last.kernel != 0)},
                       {"kernel_reason", vm.string(last.kernel_reason)}});
}

constexpr Builtin kBuiltins[] = {
    {"pyre_info()", "What `ashvm --pyre-info --json` prints, as a map.", pyreInfo},
    {R"(pyre_plan("matmul", m, k, n), or pyre_plan("chaos", n, iterations), or pyre_plan("mc", iterations))",
     "A map of the `target` that would run the call, and `seconds`: each target's prediction, or `none`.",
     pyrePlan},
    {"pyre_last()",
     "A map on the latest compute call: `op`, `target`, `seconds`, `predicted`, `reason`, `kernel` and "
     "`kernel_reason`. "
     "Before the first, `none`.",
     pyreLast},
};

} // namespace

BuiltinGroup placementBuiltins() {
    return {"Placement", kBuiltins};
}

} // namespace ash
