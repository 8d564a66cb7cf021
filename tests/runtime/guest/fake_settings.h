#pragma once

#include <cstdlib>
#include <string>

// From NAME=NUMBER settings, parted by commas.
inline long settingIn(const char* list, const std::string& name, long otherwise) {
    const std::string all = std::string(",") + (list ? list : "");
    const size_t found = all.find(',' + name + '=');
    return found == std::string::npos ? otherwise : std::strtol(&all[found + name.size() + 2], nullptr, 10);
}

inline long fakeSetting(const std::string& name, long otherwise = 0) {
    return settingIn(std::getenv("PYRE_FAKE"), name, otherwise);
}
