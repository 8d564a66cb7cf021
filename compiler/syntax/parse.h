#pragma once

#include "compiler/syntax/ast.h"

namespace ash {

enum class Grammar {
    File,
    Prompt, // the last statement may lack its semicolon, or be any expression
};

// Throws CompileError. The tree points into the file's text.
SyntaxTree parse(const SourceFile& file, Grammar grammar);

} // namespace ash
