#pragma once

#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <catch2/catch.hpp>

namespace test {

using Catch::Matchers::Contains;
using Catch::Matchers::StartsWith;

inline Outcome ashvm(std::vector<std::string> arguments, const std::string& input = "",
                     std::vector<std::string> environment = {}) {
    arguments.insert(arguments.begin(), program("ashvm"));
    return run({std::move(arguments), std::move(environment), input});
}

inline Outcome script(const std::string& code) {
    return ashvm({"-"}, code);
}

// For redirections and limits. In the line, $0 is ashvm and $1 the code.
inline Outcome inShell(const std::string& line, const std::string& code, const std::string& directory = "") {
    return run({{"bash", "-c", line, program("ashvm"), code}, {}, "", directory});
}

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

} // namespace test
