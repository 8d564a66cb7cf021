#pragma once

#include <cstdint>
#include <sstream>
#include <string>

namespace test {

// What a trace says has come back from devices and ranks.
inline uint64_t bytesReturned(const std::string& trace) {
    const std::string field = "\"bytes\":";
    uint64_t bytes = 0;
    std::istringstream lines(trace);
    for (std::string line; std::getline(lines, line);)
        if (line.find(R"("event":"transfer")") != line.npos && line.find(R"("direction":"out")") != line.npos)
            bytes += std::stoull(line.substr(line.find(field) + field.size()));
    return bytes;
}

} // namespace test
