#pragma once

#include "vm/builtin.h"

namespace ash {

std::span<const BuiltinGroup> standardBuiltins();

// One group for each .ash file under this folder, and the text of such a file. embed.cmake writes both.
std::span<const BuiltinGroup> ashBuiltins();
std::string_view embeddedSource(const Builtin& builtin);

// Each of these is the table at the end of a file.
BuiltinGroup valueBuiltins();
BuiltinGroup mathBuiltins();
BuiltinGroup probabilityBuiltins();
BuiltinGroup randomBuiltins();
BuiltinGroup containerBuiltins();
BuiltinGroup callbackBuiltins();
BuiltinGroup makingBuiltins();
BuiltinGroup arrayBuiltins();
BuiltinGroup momentBuiltins();
BuiltinGroup distributionBuiltins();
BuiltinGroup linearAlgebraBuiltins();
BuiltinGroup fittingBuiltins();
BuiltinGroup dateBuiltins();
BuiltinGroup stringBuiltins();
BuiltinGroup fileBuiltins();
BuiltinGroup dataBuiltins();
BuiltinGroup plotBuiltins();
BuiltinGroup scriptingBuiltins();
BuiltinGroup tableBuiltins();
BuiltinGroup processBuiltins();
BuiltinGroup commandLineBuiltins();
BuiltinGroup kernelBuiltins();
BuiltinGroup derivativeBuiltins();
BuiltinGroup placementBuiltins();

} // namespace ash
