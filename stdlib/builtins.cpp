#include "stdlib/builtins.h"

namespace ash {

std::span<const BuiltinGroup> standardBuiltins() {
    static const BuiltinGroup groups[] = {
        valueBuiltins(),         mathBuiltins(),      randomBuiltins(),  containerBuiltins(),
        callbackBuiltins(),      makingBuiltins(),    momentBuiltins(),  distributionBuiltins(),
        linearAlgebraBuiltins(), stringBuiltins(),    fileBuiltins(),    dataBuiltins(),
        plotBuiltins(),          scriptingBuiltins(), processBuiltins(), kernelBuiltins(),
        placementBuiltins(),
    };
    return groups;
}

} // namespace ash
