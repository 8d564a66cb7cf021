// A static executable that carries the code generator.
#include "tests/kiln/workshop.h"

using namespace test;

namespace {

constexpr const char* kGenerator = "lib/ash/libpyre-llvm.o.zst";

// The portable code for `floor` calls the C library.
constexpr const char* kModels = R"(
    say exact(monte_carlo_risk(20000, 1.1, 7, forge () { yield exp(0.2 * random_normal()); }));
    say exact(simulate(3, 1, forge () {
        local counts = zeros(700);
        each draw in range(50) { counts[floor(700 * random())] += random(); }
        yield [max(counts), sum(counts)];
    }));
    say exact(chaos_iterate([0.1, 0.2], 50, forge (x) { yield 3.9 * x * (1 - x); }));
    attempt { parallel_map(9, forge (i) { yield [1, 2][i]; }); } handle (e) { say e; }
    monte_carlo_risk(1e5, 0, 1, forge () { yield random(); });
    given pyre_last().kernel { say yes; })";

void requireGenerator() {
    if (!fs::exists(buildDir() / kGenerator))
        skip("the code generator for static executables is not built");
}

} // namespace

TEST_CASE("a static executable compiles kernels, runs them on every core, and carries LLVM's notice") {
    requireGenerator();
    Workshop shop;
    shop.write("a.ash", kModels);
    shop.build({"a.ash", "--link=static"});
    const auto runWith = [&](const Arguments& arguments, const Arguments& settings) {
        Command command = shop.command(arguments);
        command.environment.insert(command.environment.end(), settings.begin(), settings.end());
        return run(command);
    };
    const std::string ordinary = runWith({program("ashvm"), "a.ash"}, {"PYRE_KERNELS=off"}).out;
    REQUIRE_THAT(ordinary, Contains("tail_mean") && Contains("out of bounds"));
    CHECK(runWith({"./a"}, {"PYRE_KERNELS=require", "PYRE_ISA=portable"}).out == ordinary + "yes\n");

    // The second run has its code from the cache.
    for (int round = 0; round < 2; ++round) {
        const Outcome outcome =
            runWith({"./a"}, {"PYRE_KERNELS=require", "PYRE_THREADS=2", "PYRE_TARGETS=cpu:all",
                              "PYRE_TRACE=1", "PYRE_PROFILE=kept/profile.txt"});
        CHECK(outcome.out == ordinary + "yes\n");
        CHECK_THAT(outcome.err, Contains("ran on cpu:all"));
        CHECK(shop.names("kept").size() > 1);
    }

    if (const fs::path notice = buildDir() / "share/pyre/notices/LLVM.txt"; fs::exists(notice))
        CHECK(Contains(readFile(notice)).match(shop.read("a")));
}

TEST_CASE("kiln refuses a damaged code generator, and warns of a missing one") {
    requireGenerator();
    Workshop shop;
    for (const char* file :
         {"bin/kiln", "lib/libashrt.a", "lib/ash/libpyre-static.a", "lib/ash/libash-native.so"}) {
        fs::create_directories((shop.path() / file).parent_path());
        fs::copy(buildDir() / file, shop.path() / file);
    }
    fs::create_directory_symlink(buildDir() / "lib/pyre", shop.path() / "lib/pyre");
    shop.kilnProgram = shop.path() / "bin/kiln";
    shop.write("a.ash", "say parallel_map(3, forge (i) { yield i * i; }); say pyre_last().kernel_reason;");

    const std::string start = readFile(buildDir() / kGenerator).substr(0, 300000);
    for (const std::string& contents : {start, std::string(), std::string("no such format")}) {
        shop.write(kGenerator, contents);
        checkFails(shop.kiln({"a.ash", "--link=static"}), "libpyre-llvm.o.zst is damaged");
    }
    fs::remove(shop.path() / kGenerator);
    CHECK_THAT(shop.kiln({"a.ash", "--link=static"}).err, StartsWith("warning:") && Contains("on one core"));
    shop.environment.emplace_back("PYRE_KERNELS=always");
    CHECK_THAT(shop.run({"./a"}).out, StartsWith("[0, 1, 4]\n") && Contains("generator is missing"));
}
