// What `cmake --install` gives, after it was moved.
#include "tests/install/elsewhere.h"

#include <algorithm>

using namespace test;

constexpr const char* kBuildOfUser =
    R"("$CMAKE" -S user -B out -G Ninja -DCMAKE_PREFIX_PATH=$PWD/ash >&2; "$CMAKE" --build out >&2; out/example)";

TEST_CASE("the installed programs work without the checkout, and no file names it") {
    const Elsewhere home;
    home.install();
    home.write("a.ash", R"(say matrix_mul([[1, 2]], [30, 6]); say read_file("/proc/self/maps");)");
    const std::string output = home.mustAlone("ash/bin/ashvm --jit=always a.ash; ash/bin/pyre info");
    CHECK_THAT(output, StartsWith("[42]\n") && Contains(home.path() / "ash/lib/libpyre.so.1"));
    if (fs::exists(program("kiln")))
        CHECK_THAT(output, Contains(home.path() / "ash/lib/ash/libash-native.so"));
    CHECK(fs::read_symlink(home.path() / "ash/lib/libpyre.so") == "libpyre.so.1");
    CHECK_THAT(home.must("readelf -d ash/lib/libpyre.so"), Contains("[libpyre.so.1]"));
    // Every product of the build, whatever is added to them.
    home.must(R"(diff <(cd "$BUILD" && find bin lib -name '*.so*' -o -path 'bin/*' | sort) \
                      <(cd ash && find bin lib -name '*.so*' -o -path 'bin/*' | sort))");
#ifdef NDEBUG // debugging information names its sources
    CHECK(home.shell(R"(grep -rlF -e "$SOURCE/" -e "$BUILD/" -e "$PWD/first" ash)").out.empty());
#endif
}

TEST_CASE("the installed kiln builds executables that read, write and draw, in each form") {
    requireKiln();
    requirePlainBuild();
    const Elsewhere home;
    home.install();
    home.write("a.ash", R"(write_matrix("m.npy", [[1, 2]]); plot_heatmap("m.png", [[1]]);
                           say to_json(matrix_mul(read_matrix("m.npy"), [30, 6]));)");
    CHECK(home.mustAlone(R"(ash/bin/kiln a.ash -o shared; ./shared
                            ash/bin/kiln a.ash -o static --link=static; ash/bin/kiln a.ash --bundle dist
                            rm -r ash; ./static; dist/a)") == "[42]\n[42]\n[42]\n");
}

TEST_CASE("a C program finds the installed Pyre by pkg-config, and by find_package") {
    requirePlainBuild();
    requireTool("pkg-config");
    const Elsewhere home;
    home.install();
    home.write("user/example.c", kProgramInC);
    CHECK(home.mustAlone("PREFIX=$PWD/ash; cd user\n" + sampleWith("docs/installing.md", "--libs pyre") +
                         "pkg-config --modversion pyre; ./a.out") == ASH_VERSION "\n42\n");

    home.write("user/CMakeLists.txt", projectWith("find_package(Pyre"));
    CHECK(home.mustAlone(kBuildOfUser) == "42\n");
    home.must("sed -i 's/Pyre [0-9.]* REQUIRED/Pyre 99 REQUIRED/' user/CMakeLists.txt");
    CHECK_THAT(home.shell(kBuildOfUser).err, Contains("version: " ASH_VERSION));
}

TEST_CASE("the manual's C program finds the installed Ash by pkg-config, and by find_package") {
    requirePlainBuild();
    requireTool("pkg-config");
    const Elsewhere home;
    home.install();
    const std::vector<Sample> samples = samplesIn("docs/embedding.md");
    const std::string& printed = samples.at(1).text;
    home.write("user/example.c", samples.at(0).text);
    CHECK(home.mustAlone(
              "PREFIX=$PWD/ash; cd user; cc() { command cc -std=c99 -pedantic -Wall -Werror \"$@\"; }\n" +
              sampleWith("docs/installing.md", "--libs ash") + "./a.out") == printed);
    home.write("user/CMakeLists.txt", projectWith("find_package(Ash"));
    CHECK(home.mustAlone(kBuildOfUser) == printed);
}

TEST_CASE("without its optional parts, Ash gives the same answers and says what it lacks") {
    const Elsewhere home;
    home.install();
    home.write("a.ash", "say exact(simulate(1000, 7, forge() { yield exp(random_normal()); }));");
    const std::string whole = home.must("ash/bin/ashvm a.ash");
    home.must("rm -rf ash/lib/pyre ash/lib/ash");
    CHECK(home.must("ash/bin/ashvm a.ash") == whole);
    const std::string info = home.must("ash/bin/ashvm --pyre-info");
    CHECK_THAT(info, Contains("not built") && Contains("libpyre-cuda.so") && Contains("libpyre-vulkan.so"));
    CHECK_THAT(home.shell("ash/bin/ashvm --jit=always --jit-log a.ash").err, Contains("libash-native.so"));

    // Nearly all of this time is spent in the calls.
    home.write("long.ash", R"(local start = clock();
        forge model() { yield exp(random_normal()); }
        during clock() < start + 1.5 { monte_carlo_risk(1e6, 1, 7, model); })");
    const std::string note = home.shell("ash/bin/ashvm long.ash").err;
    CHECK_THAT(note, StartsWith("note: monte_carlo_risk") && Contains("on one core") &&
                         Contains("libpyre-llvm.so"));
    CHECK(std::ranges::count(note, '\n') == 1);
}
