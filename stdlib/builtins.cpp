#include "stdlib/builtins.h"

namespace ash {

std::span<const BuiltinGroup> standardBuiltins() {
    static const std::vector<BuiltinGroup> groups = [] {
        std::vector<BuiltinGroup> all = {
            valueBuiltins(),         mathBuiltins(),      randomBuiltins(),  containerBuiltins(),
            callbackBuiltins(),      makingBuiltins(),    momentBuiltins(),  distributionBuiltins(),
            linearAlgebraBuiltins(), stringBuiltins(),    fileBuiltins(),    dataBuiltins(),
            plotBuiltins(),          scriptingBuiltins(), processBuiltins(), kernelBuiltins(),
            derivativeBuiltins(), placementBuiltins(),
        };
        all.insert(all.end(), ashBuiltins().begin(), ashBuiltins().end());
        return all;
    }();
    return groups;
}

} // namespace ash
