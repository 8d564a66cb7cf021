// Open files, straight on the system's calls. A failure is an errno value.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>
#include <utility>

namespace base {

// Once it is set, a long or blocked call gives up with EINTR. May be null.
using Cancellation = const std::atomic<bool>*;

// Closes its file at the end of the scope.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number(number) {}
    ~Descriptor();
    Descriptor(Descriptor&& other) noexcept : number(std::exchange(other.number, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number, other.number);
        return *this;
    }

    explicit operator bool() const { return number >= 0; }
    int operator*() const { return number; }

    // Some file systems report a failed write only now.
    int close();

private:
    int number;
};

// After a failed call: waits for `event` if the descriptor is non-blocking, and says whether to try again.
bool shouldRetry(int descriptor, short event, Cancellation cancel);

int writeAll(int descriptor, std::string_view bytes, Cancellation cancel = nullptr);

// A write past `ulimit -f` raises SIGXFSZ, which would end a program that has only loaded us.
bool fitsSizeLimit(uint64_t fileBytes);

} // namespace base
