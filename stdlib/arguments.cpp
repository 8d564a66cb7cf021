#include "stdlib/arguments.h"

namespace ash {

Value record(Vm& vm, std::initializer_list<std::pair<const char*, Value>> fields) {
    Map* map = vm.emptyMap();
    for (const auto& [key, value] : fields)
        store(vm.heap, map, vm.program.constant(key), value);
    return Value(map);
}

} // namespace ash
