#include "stdlib/arguments.h"

#include "vm/text.h"

#include <algorithm>

namespace ash {

namespace {

constexpr size_t kMostShown = 6;

std::string explainMisuse(const Failure& failure) {
    std::string note = failure.culprits.empty() ? "it was given no arguments" : "it was given ";
    for (size_t i = 0; i < std::min(failure.culprits.size(), kMostShown); ++i)
        note += (i > 0 ? ", " : "") + describe(failure.culprits[i]);
    if (failure.culprits.size() > kMostShown)
        note += ", ...";
    return note + "\nusage: " + failure.builtin->signature;
}

} // namespace

Value misuse(Vm& vm, Arguments arguments, std::string_view message) {
    return vm.raise(message, explainMisuse, arguments);
}

Value record(Vm& vm, std::initializer_list<std::pair<const char*, Value>> fields) {
    Map* map = vm.emptyMap();
    for (const auto& [key, value] : fields)
        store(vm.heap, map, vm.program.constant(key), value);
    return Value(map);
}

} // namespace ash
