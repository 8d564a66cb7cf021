#include "stdlib/arguments.h"

namespace ash {

Value byElementOr(const BuiltinCall& call, const char* wanted) {
    const Elementwise op = call.builtin.elementwiseWith(call.args.size());
    return op != Elementwise::None && holdsArray(call.args)
               ? applyByElement(call.vm, op, call.args)
               : call.misuse(std::string(call.builtin.name()) + "() expects " + wanted);
}

Value record(Vm& vm, std::initializer_list<std::pair<const char*, Value>> fields) {
    Map* map = vm.emptyMap();
    for (const auto& [key, value] : fields)
        store(vm.heap, map, vm.program.constant(key), value);
    return Value(map);
}

} // namespace ash
