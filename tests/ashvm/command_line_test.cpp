#include "tests/ashvm/ashvm.h"

#include <csignal>

using namespace test;
namespace fs = std::filesystem;

TEST_CASE("a script comes from a file, from -e or from standard input, with its arguments") {
    const ScratchDir folder;
    const std::string file = folder.write("-odd name.ash", "say slice(argv(), 1, len(argv()));");
    CHECK(ashvm({file, "a", "--help", "-e"}).out == "[\"a\", \"--help\", \"-e\"]\n");
    CHECK(run({{program("ashvm"), "--", "-odd name.ash", "x"}, {}, "", folder.path()}).out == "[\"x\"]\n");
    CHECK(ashvm({"-e", "say argv();", "--", "-1"}).out == "[\"-e\", \"-1\"]\n");
    CHECK(ashvm({"-", "b"}, "say argv();").out == "[\"-\", \"b\"]\n");
    CHECK(ashvm({"-e", "say [input(), input(), input()];"}, "one\ntwo").out == "[\"one\", \"two\", \"\"]\n");
    CHECK(ashvm({"-e", ""}).status == 0);
}

TEST_CASE("a wrong command line exits 2 and says what is wrong") {
    const std::pair<std::vector<std::string>, std::string> mistakes[] = {
        {{"--chekc", "x"}, "did you mean --check?"},
        {{"-e"}, "-e needs the code"},
        {{"--jit=on"}, "--jit=auto, --jit=off or --jit=always"},
        {{"-e", "", "-e", ""}, "only once"},
        {{"--json"}, "belongs to --pyre-info"},
        {{"--check"}, "need a FILE"},
        {{"--check", "--disassemble", "x"}, "cannot be combined"},
        {{"--pyre-info", "x.ash"}, "take no script"},
        {{"-i", "--check", "x"}, "-i belongs"},
    };
    for (const auto& [arguments, message] : mistakes) {
        const Outcome outcome = ashvm(arguments);
        CHECK(outcome.status == 2);
        CHECK(outcome.out.empty());
        CHECK_THAT(outcome.err, Contains(message));
    }
    CHECK_THAT(ashvm({"--help"}).out, StartsWith("Usage: ashvm"));
    CHECK_THAT(ashvm({"--version"}).out, StartsWith("ashvm 0."));
}

TEST_CASE("a script that cannot be read is an error") {
    const ScratchDir folder;
    const Outcome missing = ashvm({folder.path() / "absent.ash"});
    CHECK(missing.status == 1);
    CHECK_THAT(missing.err, Contains("absent.ash: No such file"));
    CHECK_THAT(ashvm({folder.path()}).err, Contains("Is a directory"));
}

TEST_CASE("checking and disassembling run nothing") {
    const ScratchDir folder;
    const std::string good = folder.write("good.ash", "say 1;");
    const Outcome clean = ashvm({"--check", good});
    CHECK(clean.status == 0);
    CHECK((clean.out + clean.err).empty());
    const Outcome faulty = ashvm({"--check", good, folder.write("bad.ash", "say x;")});
    CHECK(faulty.status == 1);
    CHECK_THAT(faulty.err, Contains("bad.ash:1:5"));
    CHECK_THAT(ashvm({"--disassemble", "-e", "exit(3);"}).out, Contains("CallBuiltin     r0, exit(r1)"));
}

TEST_CASE("output comes before the error that follows it") {
    CHECK_THAT(inShell(R"("$0" -e "$1" 2>&1)", "say 1; raise \"oops\";").out, StartsWith("1\nerror: oops\n"));
}

TEST_CASE("a closed pipe ends the script quietly, whatever it attempts") {
    const Outcome outcome = inShell(R"("$0" -e "$1" | head -n 1; exit ${PIPESTATUS[0]})",
                                    "during yes { attempt { say 1; } handle (e) {} }");
    CHECK(outcome.out == "1\n");
    CHECK(outcome.err.empty());
    CHECK(outcome.status == 128 + SIGPIPE);
}

TEST_CASE("a full disk is an error") {
    const std::string code = GENERATE("say 1;", "say 1; exit(0);", "during yes { say 1; }");
    const Outcome outcome = inShell(R"("$0" -e "$1" >/dev/full)", code);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, StartsWith("error: could not write to standard output: No space left"));
}

TEST_CASE("a write that fails leaves the old file whole, and one that works keeps links and modes") {
    const ScratchDir folder;
    const std::string file = folder.write("data", "old");
    const Outcome outcome =
        inShell(R"(ulimit -f 1; "$0" -e "$1")", R"(write_file("data", repeat("x", 5000));)", folder.path());
    CHECK_THAT(outcome.err, StartsWith("error: could not write file") && Contains("File too large"));
    CHECK(readFile(file) == "old");
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);

    fs::permissions(file, fs::perms::owner_all);
    fs::create_symlink("data", folder.path() / "link");
    inShell(R"("$0" -e "$1")", R"(write_file("data", "new"); write_file("link", "newer");)", folder.path());
    CHECK(readFile(file) == "newer");
    CHECK(fs::status(file).permissions() == fs::perms::owner_all);
}

TEST_CASE("Ctrl-C exits 130, keeps the output and cannot be caught") {
    const std::string work =
        GENERATE("during yes {}", "forge f(n) { yield n == 0 ? 0 : f(n - 1) + f(n - 1); } f(80);",
                 "monte_carlo_risk(2 ** 52, 0.5);", "local a = [0]; during yes { map(a, str); }");
    CAPTURE(work);
    Process process({{program("ashvm"), "-e",
                      R"(say "kept"; append_file("/proc/self/fd/2", "ready\n"); attempt { )" + work +
                          " } handle (e) { say e; }"}});
    REQUIRE(process.awaitText("ready"));
    process.signal(SIGINT);
    const Outcome outcome = process.wait();
    CHECK(outcome.status == 130);
    CHECK(outcome.out == "kept\n");
}

TEST_CASE("a script without a compute call loads neither Pyre nor its profile") {
    const ScratchDir folder;
    const std::vector<std::string> profile{"PYRE_PROFILE=" + (folder.path() / "profile.txt").string()};
    const std::string probe = R"(say contains(read_file("/proc/self/maps"), "libpyre");)";
    CHECK(ashvm({"-e", probe}, "", profile).out == "no\n");
    CHECK(fs::is_empty(folder.path()));
    CHECK(ashvm({"-e", "monte_carlo_risk(100000, 0.5);" + probe}, "", profile).out == "yes\n");
}

TEST_CASE("the Pyre report shows what scripts have taught") {
    const ScratchDir folder;
    const std::string path = folder.path() / "profile.txt";
    const std::vector<std::string> profile{"PYRE_PROFILE=" + path, "PYRE_TARGETS=cpu"};
    const std::string rates =
        "say len(filter(pyre_info().rates, forge(rate) { yield rate.op == \"mc\"; })) > 0;";
    CHECK(ashvm({"-e", rates}, "", profile).out == "no\n");
    REQUIRE(ashvm({"-e", "monte_carlo_risk(5000000, 0.5);"}, "", profile).status == 0);
    CHECK(ashvm({"-e", rates}, "", profile).out == "yes\n");
    CHECK_THAT(ashvm({"--pyre-info"}, "", profile).out, Contains(path) && Contains("cpu:1"));
    CHECK_THAT(ashvm({"--pyre-info", "--json"}, "", profile).out, StartsWith("{") && Contains("\"mc\""));
}

TEST_CASE("a setting that Pyre refuses is an error of the call") {
    const Outcome outcome =
        ashvm({"-e", "attempt { chaos_iterate([1], 1); } handle (e) { say e; }"}, "", {"PYRE_ISA=mmx"});
    CHECK_THAT(outcome.out, StartsWith("chaos_iterate: ") && Contains("PYRE_ISA") && Contains("avx2"));
}

TEST_CASE("an installed tree runs from wherever it is") {
    const ScratchDir folder;
    const fs::path prefix = folder.path() / "with space";
    REQUIRE(run({{"cmake", "--install", buildDir(), "--prefix", prefix}}).status == 0);
    const Outcome outcome = run(
        {{prefix / "bin/ashvm", "-e",
          R"(say [matrix_mul([[2]], [3]), contains(read_file("/proc/self/maps"), "with space/lib/libpyre")];)"}});
    CHECK(outcome.out == "[[6], yes]\n");
}
