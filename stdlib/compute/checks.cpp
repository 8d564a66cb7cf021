#include "stdlib/compute/checks.h"

#include "vm/scan.h"

#include <algorithm>

namespace ash {

const PyreLibrary* ComputeCall::library() const {
    const PyreLibrary& library = pyreLibrary();
    if (library.failure.empty())
        return &library;
    vm.raise(builtinName + ": " + library.failure);
    blameLimit(vm.failure, MemoryLimit::System); // the loader does not say when ulimit is why
    return nullptr;
}

bool ComputeCall::succeeded(pyre_status status) const {
    if (status == PYRE_CANCELLED)
        vm.stop(Failure::Kind::Interrupted);
    else if (status != PYRE_OK)
        vm.raise(builtinName + ": " + pyreLibrary().pyre_error_message());
    if (status == PYRE_OUT_OF_MEMORY)
        blameLimit(vm.failure, MemoryLimit::System);
    return status == PYRE_OK;
}

size_t firstNonNumber(const Array& array) {
    if (!holdsTypeFrom(Type::Boolean, array.elements()))
        return array.count;
    return std::ranges::find_if_not(array.elements(), &Value::isNumber) - array.elements().begin();
}

Array* newResultArray(Heap& heap, size_t count) {
    Array* array = newArray(heap, count);
    array->count = static_cast<uint32_t>(count);
    return array;
}

} // namespace ash
