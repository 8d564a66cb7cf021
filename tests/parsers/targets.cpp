#include "tests/parsers/targets.h"

#include "vm/vm.h"

#include <optional>
#include <stdexcept>

namespace parsers {

std::span<const Target> allTargets() {
    static const Target targets[] = {kSource, kCsv, kNpy, kJson, kProfile, kCache, kBlob, kTrace};
    return targets;
}

ash::Vm& emptyVm() {
    static std::optional<ash::Vm> vm;
    static size_t uses = 0;
    if (uses++ % 256 == 0 || !vm)
        return vm.emplace(std::span<const ash::BuiltinGroup>());
    return *vm;
}

void expect(bool holds, const std::string& promise) {
    if (!holds)
        throw std::logic_error("it does not hold that " + promise);
}

} // namespace parsers
