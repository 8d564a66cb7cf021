// cpp-httplib reads a request's head and a chunked body without limit, and for as long as bytes trickle in.
// This server gives each connection one request, of bounded size and time.
#pragma once

#include <httplib.h>

namespace pyre {

constexpr size_t kMostBodyBytes = 4096;

class BoundedServer final : public httplib::Server {
public:
    BoundedServer();

    // The port that it got. Throws std::runtime_error.
    int bindToLoopback(int port);

private:
    bool process_and_close_socket(socket_t socket) override;
};

} // namespace pyre
