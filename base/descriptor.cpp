#include "base/descriptor.h"

#include <cerrno>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

namespace base {

Descriptor::~Descriptor() {
    const int callersError = errno;
    close();
    errno = callersError;
}

int Descriptor::close() {
    return number >= 0 && ::close(std::exchange(number, -1)) != 0 ? errno : 0;
}

bool shouldRetry(int descriptor, short event, Cancellation cancel) {
    if (errno == EAGAIN) {
        pollfd wanted{descriptor, event, 0};
        if (poll(&wanted, 1, -1) >= 0)
            return true;
    }
    return errno == EINTR && !(cancel && *cancel);
}

int writeAll(int descriptor, std::string_view bytes, Cancellation cancel) {
    while (!bytes.empty()) {
        const ssize_t count = write(descriptor, bytes.data(), bytes.size());
        if (count < 0 && !shouldRetry(descriptor, POLLOUT, cancel))
            return errno;
        if (count > 0)
            bytes.remove_prefix(count);
        if (!bytes.empty() && cancel && *cancel)
            return EINTR;
    }
    return 0;
}

bool fitsSizeLimit(uint64_t fileBytes) {
    rlimit most{};
    return getrlimit(RLIMIT_FSIZE, &most) != 0 || fileBytes <= most.rlim_cur;
}

} // namespace base
