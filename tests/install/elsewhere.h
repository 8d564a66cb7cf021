// A user's machine: a folder in which commands run without the checkout and the build.
#pragma once

#include "tests/support/manual.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

namespace test {

namespace fs = std::filesystem;
using Catch::Matchers::Contains;
using Catch::Matchers::StartsWith;

inline void requireTool(const std::string& tool) {
    if (run({{"sh", "-c", "command -v " + tool}}).status != 0)
        skip(tool + " is not installed");
}

inline void requireKiln() {
    if (!fs::exists(program("kiln")))
        skip("kiln is not built");
}

inline void requirePlainBuild() {
    if (!std::string_view(ASH_SANITIZE).empty())
        skip("a library with sanitizers is not for other programs");
}

struct Elsewhere : ScratchDir {
    // Bash, which stops at the first failure. $SOURCE and $BUILD are the two folders.
    Outcome shell(const std::string& script, std::vector<std::string> wrapper = {}) const {
        wrapper.insert(wrapper.end(), {"bash", "-euo", "pipefail", "-c", script});
        return run({wrapper,
                    {"SOURCE=" + sourceDir().string(), "BUILD=" + buildDir().string(),
                     std::string("CMAKE=") + CMAKE_PROGRAM, "HOME=" + path().string(), "PYRE_PROFILE=off",
                     "PYRE_TARGETS", "PYRE_TRACE", "LD_LIBRARY_PATH", "DESTDIR"},
                    "",
                    path()});
    }

    // It must succeed. Gives standard output.
    std::string must(const std::string& script, const std::vector<std::string>& wrapper = {}) const {
        const Outcome outcome = shell(script, wrapper);
        CAPTURE(script, outcome.out, outcome.err);
        REQUIRE(outcome.status == 0);
        return outcome.out;
    }

    // Likewise, with both folders covered in a mount namespace of its own. Where the system allows none, the
    // script runs all the same, but the test cannot pass.
    std::string mustAlone(const std::string& script) const {
        const std::string cover = R"(mount -t tmpfs none "$BUILD"; mount -t tmpfs none "$SOURCE"; )";
        const std::vector<std::string> inNamespace = {"unshare", "--map-root-user", "--mount"};
        if (shell(cover, inNamespace).status == 0)
            return must(cover + script, inNamespace);
        reasonToSkipAtEnd =
            "no mount namespace is allowed, so the checkout and the build could not be hidden";
        return must(script);
    }

    // Installs in one place, and moves the tree to ./ash.
    void install() const { must(R"("$CMAKE" --install "$BUILD" --prefix first; mv first ash)"); }
};

constexpr const char* kProgramInC = R"(#include <pyre.h>
#include <stdio.h>
int main(void) {
    const double a[2] = {1, 2}, b[2] = {30, 6};
    double c = 0;
    const pyre_status status = pyre_matmul_strided(1, 2, 1, a, 2, b, 1, &c, 1, NULL);
    printf("%g\n", c);
    return status != PYRE_OK;
}
)";

// Around the lines of the manual that have that command.
inline std::string projectWith(const std::string& command) {
    return "cmake_minimum_required(VERSION 3.22)\nproject(User C)\nadd_executable(example example.c)\n" +
           sampleWith("docs/installing.md", command);
}

} // namespace test
