#include "stdlib/data/source.h"

#include "vm/huge_pages.h"
#include "vm/limits.h"
#include "vm/vm.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace ash::data {

namespace {

constexpr const char* kShorter = "the file became shorter while it was being read";

void requireNoError(int error) {
    if (error == EINTR)
        throw Interruption{};
    if (error != 0)
        throw Refusal{error == EFBIG ? "the file is larger than 2 GiB"
                                     : std::string("could not open file: ") + std::strerror(error)};
}

} // namespace

Source Source::ofFile(const std::string& path, size_t blockBytes) {
    Source source(blockBytes);
    struct stat status{};
    // A pipe can be read only once, and a file under /proc does not know its size.
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
        static_cast<size_t>(status.st_size) <= blockBytes) {
        requireNoError(readWholeFile(path, kMaxStringBytes, source.bytes));
        return source;
    }
    source.file.reset(std::fopen(path.c_str(), "re"));
    requireNoError(source.file && fstat(fileno(source.file.get()), &status) == 0 ? 0 : errno);
    source.fileBytes = status.st_size;
    source.written = status.st_mtim;
    requireNoError(source.fileBytes > kMaxStringBytes ? EFBIG : 0);
    return source;
}

Source Source::ofBytes(std::string bytes, size_t blockBytes) {
    Source source(blockBytes);
    source.bytes = std::move(bytes);
    return source;
}

std::string_view Source::read(size_t offset, size_t count, std::string& buffer) const {
    if (!file)
        return buffer.assign(bytes, offset, count);
    buffer.resize(count);
    for (size_t done = 0; done < count;) {
        throwIfInterrupted();
        const ssize_t got = pread(fileno(file.get()), &buffer[done], std::min(count - done, kBlockBytes),
                                  static_cast<off_t>(offset + done));
        if (got == 0)
            throw Refusal{kShorter};
        requireNoError(got < 0 && errno != EINTR ? errno : 0);
        done += std::max<ssize_t>(got, 0);
    }
    requireUnchanged();
    return buffer;
}

// Or the result would mix old rows and new, or end in half a number.
void Source::requireUnchanged() const {
    struct stat status{};
    requireNoError(fstat(fileno(file.get()), &status) == 0 ? 0 : errno);
    if (static_cast<size_t>(status.st_size) < fileBytes)
        throw Refusal{kShorter};
    if (static_cast<size_t>(status.st_size) > fileBytes || status.st_mtim.tv_sec != written.tv_sec ||
        status.st_mtim.tv_nsec != written.tv_nsec)
        throw Refusal{
            "the file changed while it was being read; read it when its writer has finished, or read a copy"};
}

std::string& Source::whole() {
    if (file) {
        bytes.reserve(fileBytes);
        preferHugePages(bytes.data(), bytes.capacity());
        read(0, fileBytes, bytes);
        file.reset();
    }
    return bytes;
}

} // namespace ash::data
