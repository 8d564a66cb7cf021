// Liveness on the syntax tree, for the few variables that an inner `local` hides.
#pragma once

#include "compiler/bytecode/reader_graph.h"

namespace ash {

// Throws CompileError at a `local` of this function that hides one of `hidden`, if that can be read before
// it is next assigned. With a graph, naming a function reads what the function does. If `goesOn`, the file
// variables are read after the end.
void checkLaterReads(const SourceFile& file, Block body, std::span<const Symbol* const> hidden,
                     const ReaderGraph* graph, bool goesOn);

} // namespace ash
