#pragma once

#include "compiler/syntax/parse.h"

namespace ash {

struct Source {
    std::string name;
    std::string text;
    bool isFile = false; // `name` is its path
    Grammar grammar = Grammar::File;
};

// From a file, or from standard input for "-". Throws CompileError.
Source readSource(const std::string& path);

// For an errno value from reading a source file.
std::string explainUnreadableSource(int error);

} // namespace ash
