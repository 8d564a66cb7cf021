// One form for every error and warning that a person reads, from the compiler or from a run.
#pragma once

#include "vm/program.h"

namespace ash {

struct Diagnostic {
    std::string message;
    const SourceFile* file = nullptr;
    Span span{};
    std::string notes{}; // one to a line
    std::vector<std::string> trace{};
    bool isWarning = false;
};

// "main.ash:12:5"
std::string placeOf(const SourceFile& file, Span span);

std::string render(const Diagnostic& diagnostic, bool colour);

// To standard error, in colour on a terminal unless NO_COLOR is set.
void report(const Diagnostic& diagnostic);

} // namespace ash
