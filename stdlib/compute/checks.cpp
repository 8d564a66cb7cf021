#include "stdlib/compute/checks.h"

#include "runtime/math/exact.h"
#include "vm/operators.h"
#include "vm/scan.h"
#include "vm/text.h"

#include <algorithm>

namespace ash {

Value ComputeCall::fail(const std::string& problem) const {
    const auto explain = [](const Failure& failure) {
        const bool isFraction = !failure.culprits.empty() && hasFraction(failure.culprits[0].number());
        return std::string("usage: ") + failure.builtin->signature +
               (isFraction ? "\nfloor() or round() makes a number whole" : "");
    };
    return vm.raise(builtinName + (": " + problem), explain);
}

Value ComputeCall::fail(const std::string& problem, MemoryLimit passed) const {
    fail(problem);
    blameLimit(vm.failure, passed);
    return Value::failed();
}

Value ComputeCall::failType(const std::string& argument, Value found, const char* wanted) const {
    const std::string problem = argument + " is " + typeWithArticle(found.type()) + ", not " + wanted;
    return found.isNumber() ? fail(problem) : failOn(found, problem);
}

Value ComputeCall::failOn(Value culprit, const std::string& problem) const {
    fail(problem);
    vm.failure.culprits.push_back(culprit);
    return Value::failed();
}

bool ComputeCall::takes(Arguments arguments, size_t least, size_t most) const {
    if (arguments.size() >= least && arguments.size() <= most)
        return true;
    const char* between = least + 1 == most ? " or " : " to ";
    fail("expected " + (least < most ? std::to_string(least) + between : "") + counted(most, "argument") +
         ", got " + std::to_string(arguments.size()));
    return false;
}

bool ComputeCall::whole(const char* argument, Value value, uint64_t least, uint64_t& result) const {
    const double number = value.number();
    if (number >= static_cast<double>(least) && number <= 0x1p53 && pyre::floorOf(number) == number) {
        result = static_cast<uint64_t>(number);
        return true;
    }
    NumberBuffer buffer;
    const std::string_view found =
        value.isNumber() ? formatNumber(number, NumberStyle::Exact, buffer) : typeWithArticle(value.type());
    failOn(value, std::string(argument) + " is " + std::string(found) + ", not a whole number from " +
                      std::to_string(least) + " to 2^53");
    return false;
}

const PyreLibrary* ComputeCall::library() const {
    const PyreLibrary& library = pyreLibrary();
    if (library.failure.empty())
        return &library;
    vm.raise(builtinName + (": " + library.failure));
    blameLimit(vm.failure, MemoryLimit::System); // the loader does not say when ulimit is why
    return nullptr;
}

bool ComputeCall::succeeded(pyre_status status) const {
    if (status == PYRE_CANCELLED)
        vm.stop(Failure::Kind::Interrupted);
    else if (status != PYRE_OK)
        vm.raise(std::string(builtinName) + ": " + pyreLibrary().pyre_error_message());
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
