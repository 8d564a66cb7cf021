#include "tests/install/elsewhere.h"

using namespace test;

// This is also the build as on a machine without CUDA, Vulkan and LLVM, unoptimised so that it is quick. For
// the whole product on such a machine there is the preset `minimal`.
TEST_CASE("a CMake project fetches Pyre from git, and is told what was left out") {
    requirePlainBuild();
    requireTool("git");
    const Elsewhere home;
    // The working tree, and not the last commit, which may be older or may not exist.
    home.must(R"(mkdir origin
                 (cd "$SOURCE" && cp -r --parents CMakeLists.txt cmake base runtime backends shaders tools/packaging "$OLDPWD/origin")
                 unset $(git rev-parse --local-env-vars)
                 cd origin; git init -q -b main; git add .; git -c user.name=test -c user.email=test@localhost commit -qm all)");
    home.write("user/example.c", kProgramInC);
    home.write("user/CMakeLists.txt", projectWith("FetchContent"));
    home.must(R"(sed -i "s|URL_OF_THIS_REPOSITORY|file://$PWD/origin|" user/CMakeLists.txt)");
    const std::string configured = home.mustAlone(R"(
        "$CMAKE" -S user -B out -G Ninja -DCMAKE_BUILD_TYPE=None -DASH_CCACHE=OFF -DASH_VULKAN=OFF \
            -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON -DCMAKE_DISABLE_FIND_PACKAGE_LLVM=ON \
            -DCMAKE_DISABLE_FIND_PACKAGE_glslang=ON -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON)");
    CHECK_THAT(configured, Contains("Left out: the CUDA backend (the CUDA Toolkit was not found") &&
                               Contains("Left out: the Vulkan backend") &&
                               Contains("LLVM 19.1 was not found"));
    CHECK(home.mustAlone(R"("$CMAKE" --build out --parallel $(nproc) >&2; out/example)") == "42\n");
}
