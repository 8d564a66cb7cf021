#include "tests/simulated_cuda/settings.h"

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace sim {
namespace {

constexpr std::pair<std::string_view, uint64_t Settings::*> kNumbers[] = {
    {"devices", &Settings::devices},
    {"first_card", &Settings::firstCard},
    {"capability", &Settings::capability},
    {"memory", &Settings::memory},
    {"kilohertz", &Settings::kilohertz},
    {"driver", &Settings::driver},
    {"start_ms", &Settings::startMs},
    {"watchdog", &Settings::watchdog},
    {"fail", &Settings::fail},
    {"lasting", &Settings::lasting},
    {"capturing", &Settings::capturing}};

// An H100, and a laptop's RTX 3050.
void takeShape(Settings& settings, bool large) {
    settings.timed = true;
    settings.multiprocessors = large ? 132 : 20;
    settings.capability = large ? 90 : 86;
    settings.kilohertz = large ? 1'980'000 : 1'500'000;
    settings.memory = uint64_t{large ? 80U : 4U} << 30;
}

bool apply(Settings& settings, std::string_view name, std::string_view value) {
    for (const auto& [known, member] : kNumbers) {
        if (name == known) {
            const auto [end, error] = std::from_chars(value.begin(), value.end(), settings.*member);
            return error == std::errc() && end == value.end();
        }
    }
    if (name == "card" && (value == "large" || value == "small"))
        takeShape(settings, value == "large");
    else if (name == "fail_in")
        settings.failIn = value;
    else if (name == "report")
        settings.report = value;
    else if (name == "order" && (value == "lazy" || value == "newest"))
        settings.newestFirst = value == "newest";
    else if (name == "wrong" && value == "fma")
        settings.unfusedFma = true;
    else if (name == "wrong" && value == "tensor")
        settings.reversedTensor = true;
    else
        return false;
    return true;
}

} // namespace

Settings parseSettings(const std::string& text) {
    Settings settings;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view item = rest.substr(0, rest.find(','));
        rest.remove_prefix(std::min(rest.size(), item.size() + 1));
        const size_t equals = item.find('=');
        if (equals == std::string_view::npos ||
            !apply(settings, item.substr(0, equals), item.substr(equals + 1)))
            throw std::invalid_argument("no such setting: " + std::string(item));
    }
    return settings;
}

} // namespace sim
