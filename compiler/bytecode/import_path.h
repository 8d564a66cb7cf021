// Which file an import means.
#pragma once

#include "compiler/syntax/ast.h"

namespace ash {

struct FilePath {
    std::string real;  // absolute and without links, so it identifies the file; empty for text from elsewhere
    std::string shown; // in messages
};

// `real` is empty if there is no such file.
FilePath identifyFile(const std::string& path);

struct ImportTarget {
    FilePath path;
    std::string namespaceName;
};

// Throws CompileError.
ImportTarget locateImport(const Import& import, const SourceFile& file, const FilePath& importer,
                          const FilePath& entry);

} // namespace ash
