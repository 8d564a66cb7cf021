#pragma once

#include "vm/builtin.h"

namespace ash {

std::span<const BuiltinGroup> standardBuiltins();

// Each file of this folder defines one group, with its table at the end.
BuiltinGroup valueBuiltins();
BuiltinGroup mathBuiltins();
BuiltinGroup randomBuiltins();
BuiltinGroup containerBuiltins();
BuiltinGroup callbackBuiltins();
BuiltinGroup makingBuiltins();
BuiltinGroup momentBuiltins();
BuiltinGroup distributionBuiltins();
BuiltinGroup linearAlgebraBuiltins();
BuiltinGroup stringBuiltins();
BuiltinGroup fileBuiltins();
BuiltinGroup dataBuiltins();
BuiltinGroup plotBuiltins();
BuiltinGroup scriptingBuiltins();
BuiltinGroup processBuiltins();
BuiltinGroup kernelBuiltins();
BuiltinGroup placementBuiltins();

} // namespace ash
