#include "compiler/bytecode/import_path.h"

#include "compiler/syntax/compile_error.h"

#include <filesystem>

namespace ash {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".ash";

// Text that is no file imports from the working directory.
FilePath beside(const FilePath& origin, const std::string& relative) {
    const fs::path shownFolder = origin.real.empty() ? fs::path() : fs::path(origin.shown).parent_path();
    FilePath found = identifyFile(fs::path(origin.real).parent_path() / relative);
    found.shown = (shownFolder / relative).lexically_normal();
    // Through a link, the short form may name another file or none.
    if (!found.real.empty() && identifyFile(found.shown).real != found.real)
        found.shown = found.real;
    return found;
}

} // namespace

FilePath identifyFile(const std::string& path) {
    std::error_code error;
    if (path.find('\0') != std::string::npos || !fs::is_regular_file(path, error))
        return {{}, path};
    return {fs::canonical(path, error), path};
}

ImportTarget locateImport(const Import& import, const SourceFile& file, const FilePath& importer,
                          const FilePath& entry) {
    const std::string written(import.path);
    std::string name = written;
    std::vector<FilePath> candidates;
    if (written.starts_with("./") || written.starts_with("../")) {
        if (!written.ends_with(kExtension))
            failAt(file, import.span, "relative import path must end in '.ash'");
        name = written.substr(written.rfind('/') + 1);
        name.resize(name.size() - kExtension.size());
        candidates.push_back(beside(importer, written));
    } else {
        if (written.find_first_of("./") != std::string::npos)
            failAt(file, import.span, "library import name must not contain '.' or '/'",
                   "the path of a file starts with ./ or ../");
        for (const char* folder : {"ash.libs", "@ash-modules"})
            candidates.push_back(beside(entry, fs::path(folder) / name / (name + std::string(kExtension))));
    }

    std::string tried;
    for (const FilePath& candidate : candidates) {
        if (!candidate.real.empty())
            return {candidate, import.alias.empty() ? name : std::string(import.alias)};
        tried += (tried.empty() ? "there is no file " : " or ") + candidate.shown;
    }
    failAt(file, import.span, "could not resolve '" + written + "'", tried);
}

} // namespace ash
