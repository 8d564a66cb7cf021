// What a path leads to, for whoever is about to write there.
#pragma once

#include <string>
#include <sys/stat.h>

namespace base {

struct Destination {
    enum class Kind {
        Absent,
        File,
        Stream, // a pipe, a device, or a file that this process has open, such as its standard output
    };

    int error = 0; // an errno value; with one, the rest means nothing
    Kind kind = Kind::Absent;
    std::string path;    // after any symbolic links, so that those stay
    int descriptor = -1; // of a stream that is open already
    struct stat status{};
};

Destination findDestination(const std::string& path);

// With its final slash; empty for a bare name.
std::string folderOf(const std::string& path);

} // namespace base
