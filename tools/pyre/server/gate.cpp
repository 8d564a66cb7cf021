#include "tools/pyre/server/gate.h"

#include "runtime/support/text.h"

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <unistd.h>

namespace pyre {

namespace {

constexpr int kDefaultHttpPort = 80;

std::string newSecret() {
    uint64_t words[2];
    if (getentropy(words, sizeof words) != 0)
        throw std::runtime_error("the system gives no random numbers for the dashboard's token");
    return text("{:016x}{:016x}", words[0], words[1]);
}

// Its time says nothing of where the two differ.
bool sameSecret(std::string_view offered, std::string_view secret) {
    if (offered.size() != secret.size())
        return false;
    unsigned difference = 0;
    for (size_t index = 0; index < secret.size(); ++index)
        difference |= static_cast<unsigned>(offered[index] ^ secret[index]);
    return difference == 0;
}

} // namespace

// Cookies are not kept apart by port, so two dashboards need two names.
Gate::Gate(int port)
    : port(port), token(newSecret()), passingToken(newSecret()),
      session(text("pyre-{}={}", port, newSecret())) {}

std::string Gate::linkWith(const std::string& secret) const {
    return text("http://127.0.0.1:{}/?token={}", port, secret);
}

bool Gate::knowsHost(std::string_view host) const {
    if (const std::string suffix = text(":{}", port); host.ends_with(suffix))
        host.remove_suffix(suffix.size());
    else if (port != kDefaultHttpPort)
        return false;
    return host == "127.0.0.1" || host == "localhost";
}

bool Gate::takesToken(std::string_view offered) {
    return sameSecret(offered, token) || (sameSecret(offered, passingToken) && !passed.exchange(true));
}

bool Gate::takesCookies(std::string_view cookies) const {
    return std::ranges::any_of(split(cookies, ';'), [&](std::string_view one) {
        one.remove_prefix(std::min(one.find_first_not_of(' '), one.size()));
        return sameSecret(one, session);
    });
}

} // namespace pyre
