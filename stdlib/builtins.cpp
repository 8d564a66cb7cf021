#include "stdlib/builtins.h"

namespace ash {

std::span<const BuiltinGroup> standardBuiltins() {
    static const std::vector<BuiltinGroup> groups = [] {
        std::vector<BuiltinGroup> all = {
            valueBuiltins(),       mathBuiltins(),         probabilityBuiltins(),   randomBuiltins(),
            containerBuiltins(),   callbackBuiltins(),     makingBuiltins(),        arrayBuiltins(),
            momentBuiltins(),      distributionBuiltins(), linearAlgebraBuiltins(), fittingBuiltins(),
            dateBuiltins(),        stringBuiltins(),       fileBuiltins(),          dataBuiltins(),
            plotBuiltins(),        scriptingBuiltins(),    tableBuiltins(),         processBuiltins(),
            commandLineBuiltins(), kernelBuiltins(),       derivativeBuiltins(),    placementBuiltins(),
        };
        all.insert(all.end(), ashBuiltins().begin(), ashBuiltins().end());
        return all;
    }();
    return groups;
}

} // namespace ash
