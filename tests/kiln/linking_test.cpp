#include "tests/kiln/workshop.h"

#include <csignal>

using namespace test;

namespace {

// The builtin is only ever a value, and still counts.
constexpr const char* kProduct = "local times = matrix_mul; say times([[1, 2], [3, 4]], [10, 1]);";
constexpr const char* kProductAnswer = "[12, 34]\n";

constexpr const char* kListDevices = "each device in pyre_info().devices { say [device.id, device.reason]; }";

constexpr bool kSanitized = !std::string_view(ASH_SANITIZE).empty();

std::string dynamicSection(const Workshop& shop, const std::string& executable) {
    return shop.toolOutput({"env", "LC_ALL=C", "readelf", "-d", executable});
}

std::string loadedLibraries(const Workshop& shop, const std::string& executable) {
    return shop.toolOutput({"ldd", executable});
}

} // namespace

TEST_CASE("an executable does what ashvm does, without its sources, LLVM or Pyre") {
    Workshop shop;
    shop.write("src/model.ash", R"(@import <./lib/geo.ash>;
        say [slice(argv(), 1, len(argv())), input(), geo.unit];
        given len(argv()) == 2 { say argv()[0]; exit(7); }
        say map([2, "three"], geo.area);)");
    shop.write("src/lib/geo.ash", "local unit = 1 + 2;\nforge area(side) { yield side * side; }");
    const Outcome expected =
        run({{program("ashvm"), "src/model.ash", "-g", "b c"}, {}, "line\n", shop.path()});
    shop.build({"-g", "src/model.ash"});
    fs::remove_all(shop.path() / "src");
    CHECK(shop.names() == Names{"model"});

    for (const char* stress : {"ASH_GC_STRESS=0", "ASH_GC_STRESS=1"}) {
        const Outcome outcome = run({{"./model", "-g", "b c"}, {stress}, "line\n", shop.path()});
        CHECK(outcome.status == 1);
        CHECK(outcome.out == "[[\"-g\", \"b c\"], \"line\", 3]\n");
        CHECK(outcome.err == expected.err);
        CHECK_THAT(outcome.err, Contains("src/lib/geo.ash:2") && Contains("side * side"));
    }
    const Outcome exited = shop.run({"./model", "--help"});
    CHECK(exited.status == 7);
    CHECK_THAT(exited.out, Contains("\n./model\n"));

    const std::string needs = dynamicSection(shop, "model");
    CHECK_THAT(needs, Contains("libc.so") && !Contains("pyre") && !Contains("LLVM") && !Contains("PATH"));
    if (!kSanitized)
        CHECK_THAT(needs, !Contains("libstdc++") && !Contains("libgcc"));
}

TEST_CASE("an executable catches runaway recursion and stops at Ctrl-C") {
    const Workshop shop;
    shop.write("a.ash", R"(
        forge down(n) { yield 1 + down(n + 1); }
        attempt { down(0); } handle (e) { say e; }
        input();
        during yes { })");
    shop.build({"a.ash"});
    Process process(shop.command({"./a"}));
    REQUIRE(process.awaitText("stack overflow\n"));
    process.signal(SIGINT);
    const Outcome outcome = process.wait();
    CHECK(outcome.status == 130);
    CHECK_THAT(outcome.err, StartsWith("error: interrupted"));
}

TEST_CASE("a compute call links libpyre, which keeps the user's profile") {
    Workshop shop;
    shop.write("a.ash", std::string(kProduct) + "monte_carlo_risk(2e7, 0.5);");
    shop.build({"a.ash", "--link=shared"});
    shop.environment = {"PYRE_PROFILE", "LD_LIBRARY_PATH", "XDG_CACHE_HOME=" + shop.path().string()};
    CHECK(shop.run({"./a"}).out == kProductAnswer);
    CHECK(fs::exists(shop.path() / "pyre/profile.txt"));
    CHECK_THAT(dynamicSection(shop, "a"),
               Contains("[libpyre.so.1]") &&
                   Contains("[" + fs::canonical(buildDir() / "lib").string() + "]"));
}

TEST_CASE("a static executable holds the CPU backend, and opens no plugin") {
    const Workshop shop;
    const std::string script = std::string(kProduct) + "say exact(matrix_mul([[0.1, 0.7]], [1 / 3, 9]));";
    shop.write("a.ash", script + kListDevices);
    if (kSanitized) {
        checkFails(shop.kiln({"a.ash", "--link=static"}), "sanitizers");
        skip("sanitizers cannot be linked statically");
    }
    shop.build({"a.ash", "--link=static"});
    CHECK_THAT(shop.run({"./a"}).out, StartsWith(shop.run({program("ashvm"), "-e", script}).out) &&
                                          Contains(R"(["cpu:1", ""])") &&
                                          Contains(R"(["vulkan:0", "a static executable has only the CPU)"));
    CHECK(fs::file_size(shop.path() / "a") < 10'000'000); // no LLVM, since it names no model builtin
    shop.write("plain.ash", "say 1;");
    shop.build({"plain.ash", "--link", "static"});
    CHECK(shop.run({"./plain"}).out == "1\n");
    for (const char* executable : {"a", "plain"})
        CHECK_THAT(dynamicSection(shop, executable), Contains("no dynamic section"));
}

TEST_CASE("a bundle runs from wherever it is moved, with its own libraries and plugins") {
    const Workshop shop;
    shop.write("a.ash", std::string(kProduct) + kListDevices + R"(say read_file("/proc/self/maps");)");
    shop.build({"a.ash", "--bundle", "dist/first/"});
    CHECK(shop.names("dist/first") == Names{"a", "lib"});
    fs::rename(shop.path() / "dist/first", shop.path() / "moved here");

    const std::string output = shop.run({"moved here/a"}).out;
    CHECK_THAT(output, StartsWith(kProductAnswer) && Contains("moved here/lib/libpyre.so.1") &&
                           Contains("moved here/lib/libgomp.so.1") &&
                           !Contains(fs::canonical(buildDir() / "lib").string()));
    std::error_code absent;
    for (const fs::path& plugin : fs::directory_iterator(buildDir() / "lib/pyre", absent)) {
        const std::string name = plugin.filename();
        if (name.starts_with("libpyre-llvm") || name == "libpyre-glsl.so")
            CHECK_FALSE(fs::exists(shop.path() / "moved here/lib/pyre" / name));
        else if (name == "libpyre-mpi.so") // opened only under PYRE_MPI
            CHECK((fs::exists(shop.path() / "moved here/lib/pyre" / name) && !Contains(name).match(output)));
        else
            CHECK_THAT(output, Contains("moved here/lib/pyre/" + name));
    }
    // An empty entry would load libraries from the current folder.
    CHECK_THAT(dynamicSection(shop, "moved here/lib/libpyre.so.1"), Contains("[$ORIGIN/../lib]"));
}

TEST_CASE("a model is a kernel in every form of executable, with the bits of ordinary calls") {
    if (!fs::exists(buildDir() / "lib/pyre/libpyre-llvm.so"))
        skip("the generator of CPU code is not built");
    Workshop shop;
    shop.write("a.ash", R"(
        local vol = 0.2;
        say exact(monte_carlo_risk(5000, 1.1, 7, forge () { yield exp(vol * random_normal()); }));
        say [pyre_last().kernel, pyre_last().kernel_reason];
        say read_file("/proc/self/maps");)");
    shop.environment.emplace_back("PYRE_KERNELS=off");
    const std::string ordinary = shop.run({program("ashvm"), "a.ash"}).out;
    const std::string answer = ordinary.substr(0, ordinary.find('\n') + 1);
    REQUIRE_THAT(answer, Contains("tail_mean"));
    shop.environment.back() = "PYRE_KERNELS=require";

    shop.build({"a.ash"});
    CHECK_THAT(shop.run({"./a"}).out, StartsWith(answer + "[yes"));
    shop.build({"a.ash", "--bundle", "dist"});
    fs::rename(shop.path() / "dist", shop.path() / "moved");
    CHECK_THAT(shop.run({"moved/a"}).out,
               StartsWith(answer + "[yes") && Contains("moved/lib/pyre/libpyre-llvm.so"));
    CHECK(shop.names("moved/lib/pyre") == shop.names(buildDir() / "lib/pyre"));
    if (!kSanitized) {
        shop.build({"a.ash", "--link=static"});
        CHECK_THAT(shop.run({"./a"}).out, StartsWith(answer + "[yes") && !Contains(".so"));
    }
}

TEST_CASE("every form of executable decodes tables, and only one that reads them has to do with ICU") {
    const Workshop shop;
    shop.write("western.csv", "name\nCaf\xE9 \x80\n");
    shop.write("wide.csv", std::string("\xFF\xFEn\0\n\0\xE9\0", 8));
    shop.write("wide.json", std::string("\xFF\xFE\"\0\xE9\0\"\0", 8));
    shop.write("russian.csv", "n\n\xE4\xE0\n");
    shop.write(
        "a.ash",
        R"(say [read_csv("western.csv"), read_csv("wide.csv"), read_csv("russian.csv", {"encoding": "cp1251"})];
                           say read_file("/proc/self/maps");)");
    const auto decodes = StartsWith(R"([[{"name": "Café €"}], [{"n": "é"}], [{"n": "да"}]])");
    shop.build({"a.ash"});
    CHECK_THAT(shop.run({"./a"}).out, decodes);
    CHECK_THAT(dynamicSection(shop, "a"), !Contains("libicu"));
    shop.build({"a.ash", "--bundle", "dist"});
    fs::rename(shop.path() / "dist", shop.path() / "moved");
    CHECK_THAT(shop.run({"moved/a"}).out, decodes && Contains("moved/lib/libicudata") &&
                                              Contains("moved/lib/libicuuc") &&
                                              Contains("moved/lib/libicui18n"));

    shop.write("plain.ash", R"(say parse_json(read_file("wide.json")); say read_file("/proc/self/maps");)");
    shop.build({"plain.ash", "--bundle", "small"});
    CHECK(shop.names("small") == Names{"plain"});
    CHECK_THAT(shop.run({"small/plain"}).out, StartsWith("é\n") && !Contains("libicu"));
    if (kSanitized)
        return;
    CHECK_THAT(shop.read("small/plain"), !Contains("another table starts here"));
    shop.build({"plain.ash", "--link=static"});
    CHECK_THAT(shop.run({"./plain"}).out, StartsWith("é\n"));
    CHECK(fs::file_size(shop.path() / "plain") < 5'000'000);
    shop.build({"a.ash", "--link=static"});
    CHECK_THAT(shop.run({"./a"}).out, decodes && !Contains("libicu"));
    shop.build({"a.ash", "--emit", "obj"});
    REQUIRE(shop.run({"cc", "a.o", buildDir() / "lib/libashrt.a", "-lstdc++", "-lm", "-o", "own"}).status ==
            0);
    CHECK_THAT(shop.run({"./own"}).out, decodes);
}

TEST_CASE("a bundle joins a folder that exists, whole or not at all") {
    const Workshop shop;
    shop.write("a.ash", kProduct);
    shop.write("plain.ash", "say 1;");
    shop.write("dist/lib", "mine");
    checkFails(shop.kiln({"a.ash", "--bundle", "dist"}), "dist/lib: Not a directory");
    checkFails(shop.kiln({"a.ash", "--bundle", "other", "-o", "lib"}), "keeps its libraries in 'lib'");
    CHECK(shop.names("dist") == Names{"lib"});

    shop.build({"plain.ash", "--bundle", "dist", "-o", "one"});
    CHECK(shop.run({"dist/one"}).out == "1\n");
    CHECK(shop.read("dist/lib") == "mine");

    fs::remove(shop.path() / "dist/lib");
    shop.write("dist/lib/mine", "");
    shop.write("dist/lib/libpyre.so.1", "stale");
    shop.build({"a.ash", "--bundle", "dist"});
    CHECK(shop.run({"dist/a"}).out == kProductAnswer);
    CHECK(shop.names("dist") == Names{"a", "lib", "one"});
    CHECK(shop.names("dist/lib").contains("mine"));
}

TEST_CASE("an installed kiln works through a link, in paths with spaces and commas") {
    Workshop shop;
    const fs::path prefix = shop.path() / "my tools, 'ash' $HOME";
    REQUIRE(shop.run({CMAKE_PROGRAM, "--install", buildDir(), "--prefix", shop.path() / "fresh"}).status ==
            0);
    fs::rename(shop.path() / "fresh", prefix);
    shop.kilnProgram = shop.path() / "kiln";
    fs::create_symlink(prefix / "bin/kiln", shop.kilnProgram);

    shop.write("-my model; 2.ash", kProduct);
    shop.build({"--", "-my model; 2.ash"});
    CHECK(shop.run({"./-my model; 2"}).out == kProductAnswer);
    CHECK_THAT(loadedLibraries(shop, "./-my model; 2"), Contains(prefix.filename() / "lib/libpyre.so.1"));
    if (!kSanitized) {
        shop.build({"-o", "@all in one", "--link=static", "--", "-my model; 2.ash"});
        CHECK(shop.run({"./@all in one"}).out == kProductAnswer);
    }

    const fs::path damaged = shop.path() / "a:b";
    fs::rename(prefix, damaged);
    shop.kilnProgram = damaged / "bin/kiln";
    shop.write("a.ash", kProduct);
    checkFails(shop.kiln({"a.ash"}), "the path has a ':'");
    fs::remove(damaged / "lib/libashrt.a");
    checkFails(shop.kiln({"a.ash"}), "lib/libashrt.a: No such file");
    fs::remove(damaged / "lib/ash/libash-native.so");
    checkFails(shop.kiln({"a.ash"}), "libash-native.so");
    CHECK_FALSE(fs::exists(shop.path() / "a"));
}

TEST_CASE("only -g puts the source text into an executable, and errors keep their places without it") {
    const Workshop shop;
    shop.write("model.ash",
               "// the secret recipe\r\nforge margin(x) { say \"é€\"; yield x * none; }\rmargin(2);\n");
    shop.build({"model.ash"});
    shop.build({"model.ash", "--emit", "obj"});
    for (const char* name : {"model", "model.o"})
        for (const char* text : {"secret recipe", "yield x * none"})
            CHECK(shop.read(name).find(text) == std::string::npos);
    CHECK(shop.run({"./model"}).err == "error: invalid operand type in '*'\n"
                                       "  --> model.ash:2:37\n"
                                       "   = the operands are a number (2) and none\n"
                                       "call trace, innermost first:\n"
                                       "  in margin() at model.ash:2:37\n"
                                       "  in the top level at model.ash:3:1\n");
    shop.build({"-g", "model.ash"});
    CHECK(shop.run({"./model"}).err == shop.run({program("ashvm"), "model.ash"}).err);
}
