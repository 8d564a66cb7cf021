#include "tools/pyre/server/bounded_server.h"

#include "runtime/support/text.h"

#include <poll.h>

#include <chrono>
#include <cstring>
#include <stdexcept>

namespace pyre {

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr size_t kMostRequestBytes = 64 << 10; // other local servers' cookies come along
constexpr auto kLongestRequest = 2s;
constexpr auto kLongestAnswer = 10s;
constexpr auto kLongestDrain = 500ms;
constexpr size_t kThreads = 16; // browsers open spare connections, and each holds a thread

class Connection final : public httplib::Stream {
public:
    explicit Connection(socket_t socket) : descriptor(socket) {}

    bool is_readable() const override {
        return taken < pending.size() || await(POLLIN, began + kLongestRequest);
    }
    bool is_writable() const override { return await(POLLOUT, began + kLongestAnswer); }
    void get_remote_ip_and_port(std::string&, int&) const override {}
    void get_local_ip_and_port(std::string&, int&) const override {}
    socket_t socket() const override { return descriptor; }

    ssize_t read(char* into, size_t most) override {
        if (taken == pending.size()) {
            char block[4096];
            const ssize_t got = pending.size() < kMostRequestBytes && is_readable()
                                    ? recv(descriptor, block, sizeof block, 0)
                                    : -1;
            if (got <= 0)
                return got;
            pending.append(block, got);
        }
        const size_t count = pending.copy(into, most, taken);
        taken += count;
        return static_cast<ssize_t>(count);
    }

    ssize_t write(const char* bytes, size_t count) override {
        for (size_t done = 0; done < count;) {
            const ssize_t sent =
                is_writable() ? send(descriptor, bytes + done, count - done, MSG_NOSIGNAL | MSG_DONTWAIT)
                              : -1;
            if (sent < 0)
                return -1;
            done += sent;
        }
        return static_cast<ssize_t>(count);
    }

    // Closing with bytes unread would reset the connection, and the client might never see its refusal.
    void finish() const {
        shutdown(descriptor, SHUT_WR);
        char block[16384];
        const Clock::time_point deadline = Clock::now() + kLongestDrain;
        while (await(POLLIN, deadline) && recv(descriptor, block, sizeof block, 0) > 0) {
        }
        close(descriptor);
    }

private:
    bool await(short event, Clock::time_point deadline) const {
        pollfd watched{descriptor, event, 0};
        const auto left = (deadline - Clock::now()) / 1ms;
        return left > 0 && poll(&watched, 1, static_cast<int>(left)) > 0;
    }

    socket_t descriptor;
    Clock::time_point began = Clock::now();
    std::string pending;
    size_t taken = 0;
};

// Ranges and compression only cost time on loopback. Without a length, the library would wait for a body.
void simplify(httplib::Request& request) {
    request.ranges.clear();
    request.headers.erase("Accept-Encoding");
    if (!request.has_header("Content-Length"))
        request.set_header("Content-Length", "0");
}

} // namespace

BoundedServer::BoundedServer() {
    new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
    set_payload_max_length(kMostBodyBytes);
    set_tcp_nodelay(true);
    // The library's default would share a port that another process listens on.
    set_socket_options([](socket_t socket) {
        const int yes = 1;
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
}

int BoundedServer::bindToLoopback(int port) {
    constexpr const char* kLoopback = "127.0.0.1";
    const int bound = port == 0 ? bind_to_any_port(kLoopback) : bind_to_port(kLoopback, port) ? port : -1;
    if (bound < 0 && errno == EADDRINUSE)
        throw std::runtime_error(text("port {} is already in use, perhaps by another pyre dashboard. "
                                      "Stop that, or choose another port with --port",
                                      port));
    if (bound < 0)
        throw std::runtime_error(text("cannot listen on {}:{}: {}", kLoopback, port, std::strerror(errno)));
    ::listen(svr_sock_, SOMAXCONN); // the library's queue holds five
    return bound;
}

bool BoundedServer::process_and_close_socket(socket_t socket) {
    Connection connection(socket);
    bool closed = false, served = false;
    try {
        served = process_request(connection, true, closed, simplify);
    } catch (const std::exception&) {
        served = false; // the library's parsers throw on some malformed headers
    }
    connection.finish();
    return served;
}

} // namespace pyre
