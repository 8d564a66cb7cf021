#include "stdlib/builtins.h"

namespace ash {

std::span<const BuiltinGroup> standardBuiltins() {
    static const BuiltinGroup groups[] = {
        valueBuiltins(),   mathBuiltins(),   randomBuiltins(),       containerBuiltins(), callbackBuiltins(),
        makingBuiltins(),  momentBuiltins(), distributionBuiltins(), stringBuiltins(),    fileBuiltins(),
        processBuiltins(), kernelBuiltins(), placementBuiltins(),
    };
    return groups;
}

} // namespace ash
