#include "vm/streams.h"

#include "base/descriptor.h"
#include "vm/huge_pages.h"
#include "vm/limits.h"
#include "vm/memory_limit.h"
#include "vm/process.h"

#include <cerrno>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace ash {

namespace {

constexpr size_t kBlockBytes = 65536;

// Appends what one read gives. Returns its count, or -1.
ssize_t readMore(int descriptor, std::string& contents) {
    char block[kBlockBytes];
    for (;;) {
        if (isInterrupted()) {
            errno = EINTR;
            return -1;
        }
        const ssize_t count = read(descriptor, block, sizeof block);
        if (count >= 0)
            contents.append(block, count);
        if (count >= 0 || !base::shouldRetry(descriptor, POLLIN, &interruptFlag()))
            return count;
    }
}

} // namespace

int writeAll(int descriptor, std::string_view bytes) {
    return base::writeAll(descriptor, bytes, &interruptFlag());
}

int readAll(int descriptor, size_t mostBytes, std::string& contents) {
    contents.clear();
    struct stat status{};
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        if (static_cast<size_t>(status.st_size) > mostBytes)
            return EFBIG;
        contents.reserve(status.st_size);
        preferHugePages(contents.data(), contents.capacity());
    }
    for (;;) {
        const ssize_t count = readMore(descriptor, contents);
        if (count <= 0)
            return count == 0 ? 0 : errno;
        if (contents.size() > mostBytes)
            return EFBIG;
    }
}

int readWholeFile(const std::string& path, size_t mostBytes, std::string& contents) {
    if (path.find('\0') != std::string::npos)
        return ENOENT;
    const base::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    return file ? readAll(*file, mostBytes, contents) : errno;
}

Output::Output(int descriptor) : descriptor(descriptor), unbuffered(isatty(descriptor) != 0) {}

void Output::redirect(OutputSink& to) {
    sink = &to;
    unbuffered = true;
}

int Output::send(std::string_view text) const {
    return sink && !text.empty() ? sink->write(OutputSink::Stream::Output, text) : writeAll(descriptor, text);
}

int Output::writeError(std::string_view text) const {
    return sink ? sink->write(OutputSink::Stream::Error, text) : writeAll(STDERR_FILENO, text);
}

void Output::noteSaved(const std::string& path) const {
    if (sink)
        sink->noteSaved(path);
}

int Output::write(std::string_view text) {
    return append(text, "");
}

int Output::writeLine(std::string_view text) {
    return append(text, "\n");
}

inline int Output::append(std::string_view text, std::string_view ending) {
    if (text.size() < kBlockBytes) {
        pending += text;
    } else {
        if (const int error = flush())
            return error;
        if (const int error = send(text))
            return error;
    }
    pending += ending;
    return unbuffered || pending.size() >= kBlockBytes ? flush() : 0;
}

int Output::flush() {
    const int error = send(pending);
    pending.clear();
    return error;
}

Input::Result Input::readLine(std::string& line) {
    size_t end = buffer.find('\n', consumed);
    while (end == std::string::npos) {
        buffer.erase(0, consumed);
        consumed = 0;
        const size_t searched = buffer.size();
        if (searched > kMaxStringBytes)
            passLimit(MemoryLimit::String);
        const ssize_t count = readMore(STDIN_FILENO, buffer);
        if (count < 0 && errno == EINTR)
            return Result::Interrupted;
        if (count <= 0) {
            line = std::move(buffer);
            buffer.clear();
            return line.empty() ? Result::End : Result::Line;
        }
        end = buffer.find('\n', searched);
    }
    line.assign(buffer, consumed, end - consumed);
    consumed = end + 1;
    return Result::Line;
}

bool Input::isReady() const {
    pollfd wanted{STDIN_FILENO, POLLIN, 0};
    return consumed < buffer.size() || poll(&wanted, 1, 0) > 0;
}

} // namespace ash
