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

// From the bytes of object files. The path is absolute, so that it cannot be taken for an option, and errors
// speak of `shown`. Throws BuildError or Interrupted.
void link(std::vector<std::string> objects, const Staging& staging, const fs::path& executable,
          const fs::path& shown, const Linkage& linkage);

// What an executable needs beside it.
std::vector<BundledFile> filesToBundle(const Linkage& linkage);

} // namespace kiln
