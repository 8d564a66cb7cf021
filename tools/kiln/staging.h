// The linker's output is made in a hidden folder and then renamed, so it appears whole or not at all.
#pragma once

#include "tools/kiln/interruption.h"

#include <filesystem>
#include <string>
#include <vector>

namespace kiln {

namespace fs = std::filesystem;

// Throws BuildError if `output` is a folder, or is one of the inputs by any name.
void requireReplaceable(const fs::path& output, const std::vector<fs::path>& inputs);

// Throws BuildError, which speaks of `shown`.
void writeFile(const fs::path& path, std::string_view contents, const fs::path& shown);

class Staging {
public:
    // `folder` must exist. Errors speak of `shown`, the output as the user named it.
    Staging(const fs::path& folder, const fs::path& shown);
    ~Staging();

    // For a file that is not part of the output.
    fs::path scratch(const std::string& name) const { return made.emplace_back(root / name); }

    // Where to make what is to become `relative` in the folder.
    fs::path place(const fs::path& relative) const;

    // Moves all that was placed, and keeps whatever else the folder holds.
    void commit() const;

private:
    DeferredInterruption deferral;
    fs::path folder;
    fs::path root;
    mutable std::vector<fs::path> made; // all that may be inside, each folder before its contents
};

} // namespace kiln
