// The notices of other people's code that is inside ours.
#include "tests/install/elsewhere.h"

#include <array>
#include <sstream>

using namespace test;

namespace {

struct Notice {
    const char* name;
    const char* user;  // an installed file that holds the code
    const char* words; // from the notice, or from the licence that it points to
};

constexpr const char* kApache = "TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION";

constexpr std::array kNotices = {
    Notice{"CLI11", "bin/pyre", "University of Cincinnati"},
    Notice{"cpp-httplib", "lib/pyre-tool/libdashboard.so", "Permission is hereby granted"},
    Notice{"CUDA", "lib/pyre/libpyre-cuda.so", "U.S. Government End Users"},
    Notice{"fmt", "lib/libpyre.so", "Victor Zverovich"},
    Notice{"front-end", "share/pyre/app.js", "SIL OPEN FONT LICENSE"},
    Notice{"GCC", "bin/ashvm", "GCC RUNTIME LIBRARY EXCEPTION"},
    Notice{"glslang", "lib/pyre/libpyre-glsl.so", "3Dlabs"},
    Notice{"ICU", "lib/libashrt.a", "Unicode, Inc."},
    Notice{"Joe-Kuo", "lib/libpyre.so", "Frances Y. Kuo and Stephen Joe"},
    Notice{"LLVM", "lib/pyre/libpyre-llvm-core.so", kApache},
    Notice{"nlohmann-json", "lib/libpyre.so", "Niels Lohmann"},
    Notice{"SPIRV-Tools", "lib/pyre/libpyre-glsl.so", kApache},
    Notice{"volk", "lib/pyre/libpyre-vulkan.so", "Arseny Kapoulkine"},
    Notice{"Vulkan-Headers", "lib/pyre/libpyre-vulkan.so", kApache},
};

} // namespace

TEST_CASE("an install has the notice of each library that is inside it") {
    requireTool("dpkg"); // elsewhere, whoever builds says where the notices are
    const Elsewhere home;
    home.install();
    for (const auto& [name, user, words] : kNotices) {
        CAPTURE(name);
        const fs::path notice = home.path() / "ash/share/pyre/notices" / (std::string(name) + ".txt");
        REQUIRE(fs::exists(notice) == fs::exists(home.path() / "ash" / user));
        if (fs::exists(notice))
            CHECK(Contains(words).match(readFile(notice)));
    }
}

TEST_CASE("the front end's script carries the notice of each package that it depends on") {
    if (!fs::exists(buildDir() / "share/pyre/app.js"))
        skip("the front end is not built");
    const std::string script = readFile(buildDir() / "share/pyre/app.js");
    std::istringstream packages(Elsewhere().must(
        R"sh(node -p "Object.keys(require('$SOURCE/tools/dashboard/package.json').dependencies).join(' ')")sh"));
    int count = 0;
    for (std::string package; packages >> package; ++count) {
        CAPTURE(package);
        CHECK((Contains("\n// ## " + package + " ") || Contains("\n// ## " + package + "\n")).match(script));
    }
    CHECK(count > 0);
}

TEST_CASE("a bundle that carries libraries carries the notices") {
    requireKiln();
    const Elsewhere home;
    home.write("a.ash", GENERATE("say matrix_mul([[1]], [2]);", R"(say read_csv("a.csv");)"));
    home.must(
        R"("$BUILD/bin/kiln" a.ash --bundle dist; diff -r "$BUILD/share/pyre/notices" dist/lib/notices)");
}
