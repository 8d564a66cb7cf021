// Who gets in. Any user of this machine can connect to the port, and any site can make a browser do so.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

namespace pyre {

class Gate {
public:
    explicit Gate(int port);

    // For the terminal. It works for as long as the server runs.
    std::string link() const { return linkWith(token); }

    // For a browser's command line, which other users can read. It works once.
    std::string passingLink() const { return linkWith(passingToken); }

    // Another name would mean that some site has pointed its own at this machine.
    bool knowsHost(std::string_view host) const;

    bool takesToken(std::string_view offered);

    // The values of the headers Cookie and Set-Cookie.
    bool takesCookies(std::string_view cookies) const;
    std::string cookie() const { return session + "; Path=/; HttpOnly; SameSite=Strict"; }

private:
    std::string linkWith(const std::string& secret) const;

    int port;
    std::string token, passingToken;
    std::string session; // NAME=SECRET
    std::atomic<bool> passed = false;
};

} // namespace pyre
