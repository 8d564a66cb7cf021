// Links a program's objects with our libraries, by the system's `cc`.
#pragma once

#include "tools/kiln/staging.h"

#include <string>

namespace kiln {

struct Linkage {
    bool isStatic = false;
    bool isBundled = false;
    bool usesPyre = false;
    bool usesKernels = false;           // it may hand Pyre a function of its own
    bool readsTables = false;           // and so may need ICU
    std::vector<std::string> leftOut{}; // builtins that it does not name
};

struct BundledFile {
    fs::path source;
    fs::path relative; // to the executable's folder
};

// The paths are absolute, so that none can be taken for an option. Throws BuildError or Interrupted.
void link(const std::vector<fs::path>& objects, const fs::path& executable, const Linkage& linkage);

// What an executable needs beside it.
std::vector<BundledFile> filesToBundle(const Linkage& linkage);

} // namespace kiln
