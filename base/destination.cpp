#include "base/destination.h"

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <unistd.h>

namespace base {

namespace {

constexpr int kMostLinks = 40; // as Linux has it

bool isSameFile(const struct stat& a, const struct stat& b) {
    return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// /dev/stdout and /dev/fd/3 lead to links in this folder. Opening one anew would lose its position.
bool listsOwnDescriptors(const std::string& folder) {
    struct stat named{}, own{};
    return stat((folder + ".").c_str(), &named) == 0 && stat("/proc/self/fd", &own) == 0 &&
           isSameFile(named, own);
}

// Moves `to.path` along its links, up to one that stands for a descriptor.
int followLinks(Destination& to) {
    for (int links = 0; links < kMostLinks; ++links) {
        char target[PATH_MAX];
        const ssize_t length = readlink(to.path.c_str(), target, sizeof target);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        const std::string folder = folderOf(to.path);
        if (listsOwnDescriptors(folder)) {
            to.descriptor = static_cast<int>(std::strtol(to.path.c_str() + folder.size(), nullptr, 10));
            return 0;
        }
        to.path = (target[0] == '/' ? "" : folder) + std::string(target, length);
    }
    return ELOOP;
}

} // namespace

std::string folderOf(const std::string& path) {
    return path.substr(0, path.rfind('/') + 1);
}

Destination findDestination(const std::string& path) {
    Destination to{.path = path};
    const bool exists = stat(path.c_str(), &to.status) == 0;
    if (!exists && (errno != ENOENT || path.empty()))
        to.error = errno;
    else if (S_ISDIR(to.status.st_mode) || path.ends_with('/'))
        to.error = EISDIR;
    else
        to.error = followLinks(to);
    if (!exists || to.error != 0)
        return to;

    const bool isRegular = S_ISREG(to.status.st_mode);
    for (const int standard : {STDOUT_FILENO, STDERR_FILENO})
        if (struct stat open{};
            isRegular && to.descriptor < 0 && fstat(standard, &open) == 0 && isSameFile(open, to.status))
            to.descriptor = standard;
    to.kind = isRegular && to.descriptor < 0 ? Destination::Kind::File : Destination::Kind::Stream;
    if (to.kind == Destination::Kind::Stream)
        to.path = path;
    return to;
}

} // namespace base
