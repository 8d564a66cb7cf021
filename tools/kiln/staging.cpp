#include "tools/kiln/staging.h"

#include "base/output_file.h"
#include "tools/kiln/build_error.h"

#include <cstring>
#include <unistd.h>

namespace kiln {

namespace {

constexpr const char* kPlaced = "output";

[[noreturn]] void cannotWrite(const fs::path& shown, int error) {
    throw BuildError{"cannot write " + shown.string() + ": " + std::strerror(error)};
}

using Moves = std::vector<std::pair<fs::path, fs::path>>;

// A folder that is new moves as one. Deeper entries come first, so an executable never precedes its
// libraries.
void planMoves(const fs::path& from, const fs::path& to, Moves& moves) {
    Moves here;
    for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
        const fs::path target = to / entry.path().filename();
        const bool taken = fs::exists(fs::symlink_status(target));
        if (taken && entry.is_directory() != fs::is_directory(target))
            cannotWrite(target, entry.is_directory() ? ENOTDIR : EISDIR);
        if (!entry.is_directory())
            here.emplace_back(entry.path(), target);
        else if (taken)
            planMoves(entry.path(), target, moves);
        else
            moves.emplace_back(entry.path(), target);
    }
    if (!here.empty() && access(to.c_str(), W_OK | X_OK) != 0)
        cannotWrite(to, errno);
    moves.insert(moves.end(), here.begin(), here.end());
}

} // namespace

void requireReplaceable(const fs::path& output, const std::vector<fs::path>& inputs) {
    std::error_code absent;
    if (fs::is_directory(output, absent))
        throw BuildError{"cannot write " + output.string() + ": it is a folder",
                         "choose another name with -o"};
    for (const fs::path& input : inputs)
        if (fs::equivalent(output, input, absent))
            throw BuildError{"the output " + output.string() + " would overwrite the source " +
                                 input.string(),
                             "choose another name with -o"};
}

void writeFile(const fs::path& path, std::string_view contents, const fs::path& shown) {
    if (const int error = base::saveFile(base::findDestination(path), contents).error)
        cannotWrite(shown, error);
}

Staging::Staging(const fs::path& folder, const fs::path& shown) : folder(folder) {
    std::string pattern = fs::absolute(folder) / ".kiln-XXXXXX";
    if (!mkdtemp(pattern.data()))
        cannotWrite(shown, errno);
    root = pattern;
}

Staging::~Staging() {
    // By name first: listing a folder takes a descriptor, the lack of which may be why the build failed.
    for (auto path = made.rbegin(); path != made.rend(); ++path)
        std::remove(path->c_str());
    if (std::error_code ignored; rmdir(root.c_str()) != 0)
        fs::remove_all(root, ignored);
}

fs::path Staging::place(const fs::path& relative) const {
    fs::path path = root;
    for (const fs::path& part : kPlaced / relative)
        made.push_back(path /= part);
    fs::create_directories(path.parent_path());
    return path;
}

void Staging::commit() const {
    Moves moves;
    planMoves(root / kPlaced, folder, moves);
    throwIfInterrupted();
    for (const auto& [from, to] : moves)
        if (const int error = base::moveIntoPlace(from, to))
            cannotWrite(to, error);
}

} // namespace kiln
