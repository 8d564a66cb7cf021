#include "base/output_file.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <tuple>
#include <unistd.h>

namespace base {

namespace {

using Kind = Destination::Kind;

int errorUnless(bool succeeded) {
    return succeeded ? 0 : errno;
}

// After any other error, such as a full disk, copying would likely stop halfway.
bool onlyRulesOutRenaming(int error) {
    for (const int telling : {EACCES, EPERM, EROFS, EBUSY, EXDEV, EINVAL, ENOTSUP, ENOSYS, ENOENT})
        if (error == telling)
            return true;
    return false;
}

// Calls `make` with hidden names beside the file, until one is free.
template <typename Make>
int withFreshName(const std::string& beside, std::string& name, Make make) {
    for (unsigned attempt = 0;; ++attempt) {
        std::string fresh =
            folderOf(beside) + ".draft-" + std::to_string(gettid()) + "-" + std::to_string(attempt);
        if (make(fresh.c_str())) {
            name = std::move(fresh);
            return 0;
        }
        if (errno != EEXIST)
            return errno;
    }
}

int overwrite(int file, std::string_view contents, off_t oldSize) {
    const auto size = static_cast<off_t>(contents.size());
    const int error = writeAll(file, contents);
    return error != 0 ? error : errorUnless(size >= oldSize || ftruncate(file, size) == 0);
}

// The child has a session of its own, so no signal for this process or its group reaches it.
[[gnu::noinline]] int overwriteDetached(int file, std::string_view contents, off_t oldSize) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    volatile int error = EIO;
    // Fork would copy the page tables of a large heap, and run the handlers of others.
    // NOLINTBEGIN(*vfork,bugprone-unsafe-functions)
    const pid_t child = vfork();
    if (child == 0) {
        setsid();
        error = overwrite(file, contents, oldSize);
        _exit(0);
    }
    // NOLINTEND(*vfork,bugprone-unsafe-functions)
    if (child < 0)
        error = overwrite(file, contents, oldSize);
    else
        waitpid(child, nullptr, 0);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return error;
}

} // namespace

OutputFile::~OutputFile() {
    if (!draftPath.empty())
        unlink(draftPath.c_str());
}

int OutputFile::open(Destination destination, SaveOptions wanted) {
    to = std::move(destination);
    options = wanted;
    if (to.error != 0)
        return to.error;
    if (to.kind == Kind::Absent)
        return openDraft();
    if (to.kind == Kind::Stream) {
        if (options.onlyByRename)
            return EINVAL;
        file = Descriptor(to.descriptor >= 0 ? fcntl(to.descriptor, F_DUPFD_CLOEXEC, 0)
                                             : ::open(to.path.c_str(), O_WRONLY | O_CLOEXEC));
        return errorUnless(static_cast<bool>(file));
    }
    if (access(to.path.c_str(), W_OK) != 0)
        return errno;
    if (to.status.st_nlink == 1 || options.onlyByRename) {
        int error = openDraft();
        error = error != 0 ? error : resembleOldFile();
        if (options.onlyByRename || !onlyRulesOutRenaming(error))
            return error;
    }
    copies = true;
    file = Descriptor(memfd_create("draft", MFD_CLOEXEC));
    return errorUnless(static_cast<bool>(file));
}

int OutputFile::openDraft() {
    const mode_t mode = options.isPrivate || to.kind == Kind::File ? 0600 : 0666;
    if (access("/proc/self/fd", X_OK) == 0) {
        file = Descriptor(::open((folderOf(to.path) + ".").c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
        if (file || (errno != ENOTSUP && errno != EISDIR))
            return errorUnless(static_cast<bool>(file));
    }
    // NFS, among others, has no files without a name.
    return withFreshName(to.path, draftPath, [&](const char* name) {
        file = Descriptor(::open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode));
        return static_cast<bool>(file);
    });
}

int OutputFile::resembleOldFile() const {
    if (fchown(*file, to.status.st_uid, to.status.st_gid) != 0 && !options.onlyByRename)
        return errno;
    return errorUnless(fchmod(*file, to.status.st_mode & (options.isPrivate ? 0700 : 07777)) == 0);
}

int OutputFile::write(std::string_view bytes) {
    size += bytes.size();
    return to.kind == Kind::Stream || fitsSizeLimit(size) ? writeAll(*file, bytes, options.cancel) : EFBIG;
}

// A new file gets its own name at once, unless another has taken that meanwhile.
int OutputFile::nameDraft() {
    const std::string own = "/proc/self/fd/" + std::to_string(*file);
    const auto linkAs = [&](const char* name) {
        return linkat(AT_FDCWD, own.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    };
    if (to.kind == Kind::Absent && linkAs(to.path.c_str()))
        return 0;
    if (!options.isLocked)
        return withFreshName(to.path, draftPath, linkAs);
    draftPath = to.path + ".draft";
    unlink(draftPath.c_str());
    return errorUnless(linkAs(draftPath.c_str()));
}

int OutputFile::commit() {
    if (to.kind == Kind::Stream)
        return file.close();
    if (copies)
        return copyOverFile();
    // Otherwise a power cut could leave neither the old contents nor the new. A draft that has a name may be
    // on a network, which reports a failed write no sooner.
    if ((to.kind == Kind::File || !draftPath.empty()) && fsync(*file) != 0 && errno != EINVAL)
        return errno;
    int error = draftPath.empty() ? nameDraft() : 0;
    if (error == 0 && !draftPath.empty())
        error = errorUnless(std::rename(draftPath.c_str(), to.path.c_str()) == 0);
    if (error == 0)
        draftPath.clear();
    // A file that is mounted into a container is one that cannot be renamed over.
    const bool mayCopy = to.kind == Kind::File && !options.onlyByRename && onlyRulesOutRenaming(error);
    return mayCopy ? copyOverFile() : error;
}

int OutputFile::copyOverFile() const {
    Descriptor old(::open(to.path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!old || (options.isPrivate && fchmod(*old, to.status.st_mode & 0700) != 0))
        return errno;
    // The lack of room is what stops a write halfway.
    if (size > 0 && fallocate(*old, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size)) != 0 &&
        (errno == ENOSPC || errno == EDQUOT))
        return errno;
    void* contents = size > 0 ? mmap(nullptr, size, PROT_READ, MAP_SHARED, *file, 0) : nullptr;
    if (contents == MAP_FAILED)
        return errno;
    const int error = overwriteDetached(*old, {static_cast<const char*>(contents), size}, to.status.st_size);
    if (contents)
        munmap(contents, size);
    return error != 0 ? error : old.close();
}

SaveFault saveFile(Destination destination, std::string_view contents, SaveOptions options) {
    OutputFile file;
    if (const int error = file.open(std::move(destination), options))
        return {error, false};
    const int error = file.write(contents);
    return {error != 0 ? error : file.commit()};
}

SaveFault appendToFile(Destination to, std::string_view contents, Cancellation cancel) {
    if (to.error != 0 || to.kind == Kind::Stream)
        return saveFile(std::move(to), contents, {.cancel = cancel});
    Descriptor file(::open(to.path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!file)
        return {errno, false};
    const int error = writeAll(*file, contents);
    if (error == 0)
        return {file.close()};
    // Takes back the part that was written, unless others may have added theirs too.
    const off_t end = lseek(*file, 0, SEEK_CUR);
    struct stat now{};
    if (fstat(*file, &now) == 0 && now.st_size == end && end > to.status.st_size &&
        end - to.status.st_size < static_cast<off_t>(contents.size()))
        std::ignore = ftruncate(*file, to.status.st_size);
    return {error};
}

int moveIntoPlace(const std::string& draft, const std::string& path) {
    if (access(path.c_str(), F_OK) == 0) {
        const Descriptor file(::open(draft.c_str(), O_RDONLY | O_CLOEXEC));
        if (!file || (fsync(*file) != 0 && errno != EINVAL))
            return errno;
    }
    return errorUnless(std::rename(draft.c_str(), path.c_str()) == 0);
}

} // namespace base
