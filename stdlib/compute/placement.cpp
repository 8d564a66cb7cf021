// Builtins that show what Pyre knows and does.
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/compute/checks.h"
#include "stdlib/data/formats.h"
#include "vm/text.h"

#include <memory>

namespace ash {

namespace {

Value secondsOrNone(double seconds) {
    return seconds >= 0 ? Value(seconds) : Value::none();
}

Value pyreInfo(const ComputeCall& call) {
    const PyreLibrary* pyre = call.checkArity() ? call.library() : nullptr;
    char* text = nullptr;
    if (!pyre || !call.succeeded(pyre->pyre_info(PYRE_FORMAT_JSON, &text)))
        return Value::failed();
    const std::unique_ptr<char, void (*)(void*)> owner(text, pyre->pyre_free);
    return call.catching("", [&] { return data::parseJson(call.vm, text); });
}

// False after raising.
bool askForPlan(const ComputeCall& call, const PyreLibrary& pyre, pyre_plan& plan) {
    const std::string_view op = !call.args.empty() && call.args[0].isString() ? textOf(call.args[0]) : "";
    uint64_t first = 0;
    uint64_t second = 0;
    uint64_t third = 0;
    if (op == "matmul")
        return call.checkArity(4) && call.whole("m", call.args[1], 1, first) &&
               call.whole("k", call.args[2], 1, second) && call.whole("n", call.args[3], 1, third) &&
               call.succeeded(pyre.pyre_plan_matmul(first, second, third, &plan));
    if (op == "chaos")
        return call.checkArity(3) && call.whole("n", call.args[1], 0, first) &&
               call.whole("iterations", call.args[2], 0, second) &&
               call.succeeded(pyre.pyre_plan_chaos(first, second, &plan));
    if (op == "mc")
        return call.checkArity(2) && call.whole("iterations", call.args[1], 1, first) &&
               call.succeeded(pyre.pyre_plan_monte_carlo(first, &plan));
    call.fail("the operation is " + (call.args.empty() ? "missing" : preview(call.args[0])) +
              R"(, not "matmul", "chaos" or "mc")");
    return false;
}

Value pyrePlan(const ComputeCall& call) {
    const PyreLibrary* pyre = call.library();
    pyre_plan plan{};
    plan.size = sizeof plan;
    if (!pyre || !askForPlan(call, *pyre, plan))
        return Value::failed();
    Map* seconds = call.vm.emptyMap();
    for (const pyre_prediction& prediction : std::span(plan.predictions, plan.count))
        store(call.vm.heap, seconds, newString(call.vm.heap, prediction.id),
              secondsOrNone(prediction.seconds));
    return record(call.vm, {{"target", call.vm.string(plan.target)}, {"seconds", Value(seconds)}});
}

Value pyreLast(const ComputeCall& call) {
    const PyreLibrary* pyre = call.checkArity() ? call.library() : nullptr;
    if (!pyre)
        return Value::failed();
    pyre_call last{};
    last.size = sizeof last;
    if (!pyre->pyre_last(&last))
        return Value::none();
    return record(call.vm, {{"op", call.vm.string(last.op)},
                            {"target", call.vm.string(last.target)},
                            {"seconds", Value(last.seconds)},
                            {"predicted", secondsOrNone(last.predicted)},
                            {"reason", call.vm.string(last.reason)},
                            {"kernel", Value::boolean(last.kernel != 0)},
                            {"kernel_reason", call.vm.string(last.kernel_reason)}});
}

constexpr Builtin kBuiltins[] = {
    {"pyre_info()",
     "What `ashvm --pyre-info --json` prints, as a map.",
     withPyre<pyreInfo>,
     0,
     kMaps,
     {.needs = {.pyre = true}}},
    {R"(pyre_plan("matmul", m, k, n), or pyre_plan("chaos", n, iterations), or pyre_plan("mc", iterations))",
     "A map of the `target` that would run the call, and `seconds`: each target's prediction, or `none`.",
     withPyre<pyrePlan>,
     {2, 4},
     kMaps,
     {.needs = {.pyre = true}}},
    {"pyre_last()",
     "A map on the latest compute call: `op`, `target`, `seconds`, `predicted`, `reason`, `kernel` and "
     "`kernel_reason`. Before the first, `none`.",
     withPyre<pyreLast>,
     0,
     kMaps | kNones,
     {.needs = {.pyre = true}}},
};

} // namespace

BuiltinGroup placementBuiltins() {
    return {"Placement", kBuiltins};
}

} // namespace ash
