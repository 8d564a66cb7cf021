#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

namespace test {

// Catch2 2 cannot skip. CTest runs each case in its own process, and shows this status as skipped.
[[noreturn]] inline void skip(const std::string& reason) {
    std::printf("skipped: %s\n", reason.c_str());
    std::fflush(stdout);
    std::_Exit(77);
}

// For a test that cannot make its whole point here. It goes on, and can still fail, but shows as skipped in
// place of passed.
inline std::string reasonToSkipAtEnd;

} // namespace test
