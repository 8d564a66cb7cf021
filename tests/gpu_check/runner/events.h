// Reads what `pyre --json`, traces, the peers and our scripts write: a JSON object a line, `event` first.
#pragma once

#include "text.h"

#include <map>

namespace gpu_check {

struct Event {
    std::map<std::string, std::string> fields; // a nested one by its path, such as "devices/0/id"

    // An absent or null field is empty, or NaN.
    std::string operator[](const std::string& name) const;
    double number(const std::string& name) const;
};

// Passes over every other line, since drivers print what they like.
std::vector<Event> eventsIn(const std::string& lines, const std::string& name);

} // namespace gpu_check
