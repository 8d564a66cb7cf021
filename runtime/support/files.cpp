#include "runtime/support/files.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <fcntl.h>
#include <memory>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace pyre {

void makeFoldersFor(const std::string& path) {
    for (size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1))
        mkdir(path.substr(0, slash).c_str(), 0777);
}

bool writeAll(int file, const std::string& contents) {
    // A write past this limit would raise SIGXFSZ, which ends the program.
    rlimit most{};
    if (getrlimit(RLIMIT_FSIZE, &most) == 0 && contents.size() > most.rlim_cur)
        return false;
    for (size_t done = 0; done < contents.size();) {
        const ssize_t wrote = write(file, contents.data() + done, contents.size() - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        done += std::max<ssize_t>(wrote, 0);
    }
    return true;
}

std::optional<std::string> readFile(const std::string& path, size_t limit) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK); // a named pipe must not block
    if (file < 0)
        return std::nullopt;
    const auto closeIt = [](const int* open) { close(*open); };
    const std::unique_ptr<const int, decltype(closeIt)> closer(&file, closeIt);
    return readOpenFile(file, limit);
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
    char resolved[PATH_MAX];
    const bool exists = realpath(path.c_str(), resolved) != nullptr; // a link stays a link
    if (!exists && errno != ENOENT)
        return false;
    const std::string real = exists ? resolved : path;
    struct stat old{};
    if (exists && (stat(real.c_str(), &old) != 0 || !S_ISREG(old.st_mode) || (old.st_mode & 0222) == 0 ||
                   access(real.c_str(), W_OK) != 0))
        return false;

    // One fixed name, so that killed writers leave no litter.
    const std::string draft = real + ".new";
    unlink(draft.c_str());
    const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    if (exists)
        fchmod(file, old.st_mode & 0777);
    const bool written = writeAll(file, contents);
    if (close(file) == 0 && written && rename(draft.c_str(), real.c_str()) == 0)
        return true;
    unlink(draft.c_str());
    return false;
}

std::string folderOf(const std::string& path) {
    return path.substr(0, path.rfind('/') + 1);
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

} // namespace pyre
