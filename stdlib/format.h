#pragma once

#include "vm/builtin.h"

#include <string>

namespace ash {

// Fills in the pattern's fields, or throws a Refusal. docs/scripts.md has their form.
std::string formatValues(std::string_view pattern, Arguments values);

// "-1234567.5" becomes "-1,234,567.5".
std::string withThousands(std::string digits);

} // namespace ash
