#include "vm/callback.h"

#include "vm/operators.h"

#include <algorithm>

namespace ash {

Value callIndirectly(Vm& vm, Value function, Arguments arguments) {
    if (vm.interruptRequested)
        return vm.stop(Failure::Kind::Interrupted);
    const Prototype& prototype = *function.function()->prototype;
    if (!prototype.builtin && prototype.arity != arguments.size())
        return raiseBadCall(vm, function, arguments.size());
    Value* const window = vm.top;
    if (!prototype.builtin || !vm.stack.reach(window + arguments.size()) || isBelow(vm.stackFloor))
        return vm.raiseStackOverflow();
    vm.top = std::ranges::copy(arguments, window).out;
    if (vm.heap.collectionDue())
        vm.collect();
    const Value result = vm.callBuiltin(*prototype.builtin, {window, arguments.size()});
    vm.top = window;
    return result;
}

} // namespace ash
