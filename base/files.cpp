#include "base/files.h"

#include <algorithm>
#include <cerrno>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace base {

void makeFoldersFor(const std::string& path) {
    for (size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1))
        mkdir(path.substr(0, slash).c_str(), 0777);
}

std::optional<std::string> readFile(const std::string& path, size_t limit) {
    // A named pipe must not block.
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    return file ? readOpenFile(*file, limit) : std::nullopt;
}

std::optional<std::string> readOpenFile(int file, size_t limit) {
    std::optional<std::string> contents;
    struct stat status{};
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode))
        contents.emplace();
    while (contents && contents->size() < limit) {
        char block[8192];
        const ssize_t got = read(file, block, std::min(sizeof block, limit - contents->size()));
        if (got == 0)
            break;
        if (got > 0)
            contents->append(block, got);
        else if (errno != EINTR)
            contents.reset();
    }
    return contents;
}

bool replaceFile(const std::string& path, const std::string& contents) {
    Destination to = findDestination(path);
    // The system would let root change it.
    if (to.kind == Destination::Kind::File && (to.status.st_mode & 0222) == 0)
        return false;
    return saveFile(std::move(to), contents, {.onlyByRename = true, .isLocked = true}).error == 0;
}

FileLock::FileLock(const std::string& path, double patienceSeconds) {
    const auto openLock = [&] { return open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666); };
    file = openLock();
    if (file < 0 && errno == ENOENT) {
        makeFoldersFor(path);
        file = openLock();
    }
    // Polls, because the holder may be a stopped process.
    constexpr int kPollMicroseconds = 2000;
    auto polls = static_cast<int>(patienceSeconds * 1e6 / kPollMicroseconds);
    while (file >= 0 && flock(file, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return; // a file system without locks: a rare lost update beats never saving
        if (polls-- <= 0) {
            close(file);
            file = -1;
            return;
        }
        usleep(kPollMicroseconds);
    }
}

FileLock::~FileLock() {
    if (file < 0)
        return;
    flock(file, LOCK_UN); // closing would not be enough if another thread has forked meanwhile
    close(file);
}

} // namespace base
