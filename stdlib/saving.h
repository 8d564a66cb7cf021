// Writing a file for a script, so that a failure leaves the old contents whole.
#pragma once

#include "vm/vm.h"

namespace ash {

// A path with a NUL names no file, and neither does an empty one.
std::string pathOf(Value string);

// In lower case, with its dot. Empty if there is none.
std::string extensionOf(std::string_view path);

struct SaveFault {
    int error = 0; // an errno value
    bool opened = true;
};

SaveFault saveWhole(const std::string& path, std::string_view contents);
SaveFault saveAtEnd(const std::string& path, std::string_view contents);

// The path may be standard output by another name, and the order should hold. Gives an errno value.
int flushBeforeSaving(Vm& vm, Value path);

// For a builtin under `refusing`: gives yes, or throws.
Value saveOrRefuse(Vm& vm, Value path, std::string_view contents);

} // namespace ash
