#include "stdlib/saving.h"

#include "stdlib/refusal.h"

#include <climits>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace ash {

namespace {

constexpr int kNotDone = -1;

// Such a path may lead to a file that is open as standard output, which a new file would not be.
bool mayNameStream(std::string_view path) {
    return (path.starts_with("/dev/") && !path.starts_with("/dev/shm/")) || path.starts_with("/proc/");
}

int writeAndClose(int file, std::string_view contents) {
    const int error = writeAll(file, contents);
    return close(file) != 0 && error == 0 ? errno : error;
}

// What rules out a draft, and not writing in place. After any other error, that would likely stop halfway.
int unlessOnlyDraftsFail(int error) {
    for (const int telling :
         {EACCES, EPERM, EROFS, ENAMETOOLONG, EBUSY, EXDEV, EINVAL, ENOTSUP, ENOSYS, ENOENT})
        if (error == telling)
            return kNotDone;
    return error;
}

// Writes beside the file and renames. Does nothing where that would change more than the contents: hard
// links, another user's file.
int replace(const std::string& link, const struct stat& old, std::string_view contents) {
    char path[PATH_MAX];
    if (old.st_nlink != 1)
        return kNotDone;
    if (!realpath(link.c_str(), path) || access(path, W_OK) != 0)
        return unlessOnlyDraftsFail(errno);
    std::string draft = std::string(path) + ".XXXXXX";
    const int file = mkostemp(draft.data(), O_CLOEXEC);
    if (file < 0)
        return unlessOnlyDraftsFail(errno);
    const bool alike = fchown(file, old.st_uid, old.st_gid) == 0 && fchmod(file, old.st_mode & 07777) == 0;
    int error = alike ? writeAndClose(file, contents) : unlessOnlyDraftsFail(errno);
    if (!alike)
        close(file);
    if (error == 0 && rename(draft.c_str(), path) != 0)
        error = unlessOnlyDraftsFail(errno);
    if (error != 0)
        unlink(draft.c_str());
    return error;
}

// Makes sure of the room first, since the lack of it is what stops a write halfway.
SaveFault overwrite(const std::string& path, const struct stat& old, std::string_view contents) {
    const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return {errno, false};
    const auto size = static_cast<off_t>(contents.size());
    rlimit most{};
    int error = getrlimit(RLIMIT_FSIZE, &most) == 0 && contents.size() > most.rlim_cur ? EFBIG : 0;
    if (error == 0 && size > old.st_size && fallocate(file, FALLOC_FL_KEEP_SIZE, 0, size) != 0 &&
        (errno == ENOSPC || errno == EDQUOT))
        error = errno;
    if (error == 0)
        error = writeAll(file, contents);
    if (error == 0 && size < old.st_size && ftruncate(file, size) != 0)
        error = errno;
    return {close(file) != 0 && error == 0 ? errno : error};
}

SaveFault openAndWrite(const std::string& path, int mode, std::string_view contents) {
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666);
    return file < 0 ? SaveFault{errno, false} : SaveFault{writeAndClose(file, contents)};
}

} // namespace

std::string pathOf(Value string) {
    const std::string_view text = string.string()->view();
    return std::string(text.find('\0') == std::string_view::npos ? text : "");
}

std::string extensionOf(std::string_view path) {
    const size_t dot = path.find_last_of("./");
    std::string extension(dot != std::string_view::npos && path[dot] == '.' ? path.substr(dot) : "");
    for (char& letter : extension)
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    return extension;
}

SaveFault saveWhole(const std::string& path, std::string_view contents) {
    struct stat old{};
    if (lstat(path.c_str(), &old) != 0) {
        if (errno != ENOENT)
            return {errno, false};
        const SaveFault fault = openAndWrite(path, O_TRUNC, contents);
        if (fault.error != 0 && fault.opened)
            unlink(path.c_str());
        return fault;
    }
    if (S_ISLNK(old.st_mode) && stat(path.c_str(), &old) != 0 && errno != ENOENT)
        return {errno, false};
    if (mayNameStream(path) || !S_ISREG(old.st_mode))
        return openAndWrite(path, O_TRUNC, contents);
    const int error = replace(path, old, contents);
    return error == kNotDone ? overwrite(path, old, contents) : SaveFault{error};
}

SaveFault saveAtEnd(const std::string& path, std::string_view contents) {
    return openAndWrite(path, O_APPEND, contents);
}

int flushBeforeSaving(Vm& vm, Value path) {
    return mayNameStream(path.string()->view()) ? vm.output.flush() : 0;
}

Value saveOrRefuse(Vm& vm, Value path, std::string_view contents) {
    if (const int error = flushBeforeSaving(vm, path))
        return vm.stopForOutput(error);
    const SaveFault fault = saveWhole(pathOf(path), contents);
    if (fault.error == EINTR)
        throw Interruption{};
    if (fault.error != 0)
        throw Refusal{std::string(fault.opened ? "could not write file: " : "could not open file: ") +
                      std::strerror(fault.error)};
    return Value::boolean(true);
}

} // namespace ash
