#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>

#include "tests/support/skip.h"

#include <cstdlib>

int main(int argc, char** argv) {
    // Tests neither read the user's profile and settings, nor change them.
    for (const char* name :
         {"PYRE_TARGETS", "PYRE_THREADS", "PYRE_ISA", "PYRE_TRACE", "PYRE_KERNELS", "NO_COLOR"})
        unsetenv(name);
    setenv("PYRE_PROFILE", "off", 1);
    if (Catch::Session().run(argc, argv) != 0)
        return 1;
    if (!test::reasonToSkipAtEnd.empty())
        test::skip(test::reasonToSkipAtEnd);
    return 0;
}
