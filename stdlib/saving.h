// Writing a file for a script.
#pragma once

#include "base/output_file.h"
#include "vm/vm.h"

#include <optional>

namespace ash {

// A path with a NUL names no file, and neither does an empty one.
std::string pathOf(Value string);

// In lower case, with its dot. Empty if there is none.
std::string extensionOf(std::string_view path);

enum class Saving { Whole, AtEnd };

// Nothing if standard output has failed, which stops the script.
std::optional<base::SaveFault> save(Vm& vm, Value path, std::string_view contents, Saving how);

// For use under BuiltinCall::catching: gives yes, or throws.
Value saveOrRefuse(Vm& vm, Value path, std::string_view contents);

} // namespace ash
