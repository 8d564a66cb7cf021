#include "tests/ashvm/ashvm.h"
#include "tests/support/skip.h"

#include <csignal>
#include <sched.h>

using namespace test;
namespace fs = std::filesystem;

namespace {

// Scripts wait for the background compiler by reading their own log, so no test depends on its speed.
const std::string kLogged = "forge logged(text) { yield contains(read_file(\"/proc/self/fd/2\"), text); }\n";

void needJit() {
    if (!fs::exists(buildDir() / "lib/ash/libash-native.so"))
        skip("the JIT is not part of this build");
}

Outcome withLog(const std::string& code) {
    needJit();
    return ashvm({"--jit-log", "-"}, kLogged + code);
}

void needVectors() {
    needJit();
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2"))
        skip("this processor has no AVX2");
#endif
}

size_t occurrences(const std::string& text, const std::string& part) {
    size_t count = 0;
    for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
        ++count;
    return count;
}

} // namespace

TEST_CASE("a short script never opens the JIT, and neither does one with it off") {
    const std::string probe = R"(say contains(read_file("/proc/self/maps"), "libash-native");)";
    CHECK(ashvm({"-e", probe}).out == "no\n");
    CHECK(ashvm({"--jit=off", "-e", "local end = clock() + 1; during clock() < end {}" + probe}).out ==
          "no\n");
    needJit();
    CHECK(ashvm({"--jit=always", "-e", probe}).out == "yes\n");
}

TEST_CASE("a running top-level loop is entered, and left again with its state when a guess fails") {
    // Only machine code falls back, when the counter outgrows 2^44.
    const Outcome outcome = withLog(R"(local rounds = 0; local total = 0; local names = [];
        during not logged("fell back") {
            local i = 17592186044416 - 5000;
            names = [str(rounds) + "!"];
            during i < 17592186044416 + 5000 { total += 0.5; i++; }
            rounds++;
        }
        say [total == 5000 * rounds, names[0] == str(rounds - 1) + "!"];)");
    CHECK(outcome.out == "[yes, yes]\n");
    CHECK_THAT(outcome.err, Contains("jit: compiled the loop at <stdin>:") && Contains(" ms\n") &&
                                Contains("fell back at <stdin>:6:"));
}

TEST_CASE("an outer loop is entered though the loop inside it keeps calling interpreted code") {
    // Only machine code falls back, when the counter outgrows 2^44.
    const Outcome outcome = withLog(R"(local counter = 17592186044416 - 3;
        forge half(x) { yield x / 2; }
        during not logged("fell back") {
            each i in range(5000) { half(half(i)); }
            given logged("compiled") { counter++; }
        })");
    CHECK(outcome.status == 0);
    CHECK(occurrences(outcome.err, "jit: compiled") == 1);
}

TEST_CASE("code that keeps falling back is compiled again, but not for ever") {
    std::string body;
    for (int site = 0; site < 12; ++site)
        body +=
            "given which == " + std::to_string(site) + " { push(seen, 0); yield pop(seen) + items[9]; }\n";
    const Outcome outcome = withLog("local seen = [];\nforge fail(items, which) {" + body + R"(}
        forge batch(which) { attempt { fail([1], which); } handle (e) { yield e == "index out of bounds"; } }
        local right = yes;
        local inputs = [];
        during len(inputs) < 500 { push(inputs, 0); }
        each which in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11] {
            local until = clock() + 0.15;
            during clock() < until or not logged("dropped") {
                right = right and len(filter(inputs, forge(x) { yield batch(which); })) == 500;
            }
        }
        say [right, seen];)");
    CHECK(outcome.out == "[yes, []]\n");
    for (const char* unit : {"compiled fail(", "compiled batch(", "compiled forge("})
        CHECK(occurrences(outcome.err, unit) <= 5);
}

TEST_CASE("an error in a loop that was entered while it ran has its trace") {
    const Outcome outcome =
        withLog(R"(forge check(left) { given left == 0 { raise "late"; } say_nothing([left]); }
forge say_nothing(box) { box[0] = 0; }
forge work() {
    local left = 100000;
    local i = 0;
    during yes {
        check(left);
        given left < 100000 or (i % 50000 == 0 and logged("compiled the loop")) { left--; }
        i++;
    }
}
work();)");
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err,
               Contains("error: late") && Contains("  in check() at <stdin>:2:39\n  in work() at "
                                                   "<stdin>:8:9\n  in the top level at <stdin>:13:1\n"));
}

TEST_CASE("a loop that constants show to be slow is compiled before it starts") {
    needVectors();
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2)
        skip("there is no core to spare");
    // The loop that waits for the log is hot long before the other one starts.
    const Outcome outcome = withLog(R"(local n = 300; local grid = zeros(n, n);
        during not logged("compiled") { each i in range(5000) {} }
        each step in range(400) {
            each i in range(n) { each j in range(n) { grid[i][j] += step + j; } }
        }
        say grid[7][299];)");
    CHECK(outcome.out == "199400\n");
    CHECK_THAT(outcome.err, StartsWith("jit: compiled the loop at <stdin>:5:") &&
                                Contains("1 loop vectorised") && !Contains("fell back"));
}

TEST_CASE("a long loop gets its scalar code if vector code keeps leaving rounds to it") {
    needVectors();
    const Outcome outcome = withLog(R"(local xs = zeros(2000); local rounds = 0; local left = 300;
        xs[1000] = 0 / 0;
        during left > 0 {
            each i in range(2000) { xs[i] += 1; }
            rounds++;
            given logged("vectorised") { left--; }
        }
        say [xs[0] == rounds, xs[1000], xs[1999] == rounds];)");
    CHECK(outcome.out == "[yes, nan, yes]\n");
    CHECK(occurrences(outcome.err, "dropped") <= 1);
#ifdef __x86_64__
    // Only vector code with masks is trusted to run every round.
    CHECK(occurrences(outcome.err, "fell back") == (__builtin_cpu_supports("avx512vl") ? 1 : 0));
#endif
}

#ifdef __x86_64__
TEST_CASE("an executable for any processor has AVX only in its vector loops") {
    needJit();
    const ScratchDir folder;
    folder.write("a.ash", "local xs = range(100); each i in range(100) { xs[i] = floor(xs[i] / 3); }");
    const std::string code = run({{program("kiln"), "a.ash", "--emit=asm"}, {}, "", folder.path()}).out;
    const size_t start = code.rfind(".vector", code.find("%ymm"));
    REQUIRE(start != std::string::npos);
    const size_t end = code.find(".Lfunc_end", start);
    CHECK_THAT(code.substr(start, end - start), Contains("\tvdivpd"));
    CHECK_THAT(code.substr(0, start) + code.substr(end), !Contains("\tv") && Contains("ash_has_avx2"));
}
#endif

TEST_CASE("functions that are redefined at the prompt replace their compiled selves") {
    needJit();
    const std::string session =
        "local step = 1;\nforge f(x) { yield x + step; }\n"
        "forge run() { local t = 0; each i in split(repeat(\"x\", 100), \"\") { t = f(t); } yield t; }\n"
        "run()\nstep = 0.5;\nrun()\nforge f(x) { yield x - 2; }\nrun()\nf(yes)\n"
        "forge f(x) { yield \"text\"; }\nrun()\nforge f() {}\nrun()\n";
    const Outcome outcome = ashvm({"--jit=always"}, session);
    CHECK(outcome.out == "100\n50\n-200\n-1\n\"text\"\n");
    CHECK(outcome.err == ashvm({"--jit=off"}, session).err);
}

TEST_CASE("Ctrl-C stops machine code") {
    needJit();
    const std::string work =
        GENERATE("during yes {}", "local a = [0]; each x in a { a[0] = x; during x < 1 { x *= 2; } }",
                 "local a = zeros(1e6); during yes { each i in range(1e6) { a[i] += 1; } }",
                 "forge f(n) { yield n == 0 ? 0 : f(n - 1) + f(n - 1); } f(80);");
    Process process(
        {{program("ashvm"), "--jit=always", "-e",
          R"(append_file("/proc/self/fd/2", "ready\n"); attempt { )" + work + " } handle (e) { say e; }"}});
    REQUIRE(process.awaitText("ready"));
    process.signal(SIGINT);
    const Outcome outcome = process.wait();
    CHECK(outcome.status == 130);
    CHECK(outcome.out.empty());
}

TEST_CASE("machine code collects its garbage") {
    needJit();
    if (kSanitized)
        skip("a sanitizer keeps freed memory");
    const std::string garbage = GENERATE(
        "local a = [i, i, i, i, i, i];", "pair(i);", "grow(3);", "s = \"some text that is \" + t;",
        "each key in m {}", "m.gone = 1; delete(m, \"gone\");", "attempt { raise_error(); } handle (e) {}");
    CAPTURE(garbage);
    const Outcome outcome = ashvm({"--jit=always", "-e", R"(
        forge pair(x) { yield {"a": x, "b": [x, x, x]}; }
        forge grow(n) { yield n == 0 ? [] : [grow(n - 1)]; }
        forge raise_error() { yield none + 1; }
        local m = {"a": 1, "b": 2, "c": 3, "d": 4, "e": 5, "f": 6}; local s = ""; local t = "somewhat longer than most are";
        local i = 0;
        during i < 2500000 { )" + garbage + " i++; }"});
    CHECK(outcome.status == 0);
    CHECK(outcome.peakKiB < 110 * 1024);
}

TEST_CASE("a script that ends during a compilation ends cleanly") {
    needJit();
    for (int round = 0; round < 12; ++round) {
        const Outcome outcome = ashvm({"-e", R"(
            during not contains(read_file("/proc/self/maps"), "libash-native") { local i = 0; during i < 20000 { i++; } }
            local end = clock() + num(argv()[1]) / 500;
            during clock() < end {}
            say "done";
            exit(7);)",
                                       std::to_string(round)});
        CHECK(outcome.status == 7);
        CHECK(outcome.out + outcome.err == "done\n");
    }
}

TEST_CASE("without its plugin, ashvm interprets and says why when asked") {
    const ScratchDir folder;
    fs::create_directory(folder.path() / "bin");
    const std::string alone = folder.path() / "bin/ashvm";
    fs::copy(program("ashvm"), alone);
    const Outcome outcome =
        run({{alone, "--jit-log", "-e",
              kLogged + R"(during not logged("jit:") { local i = 0; during i < 9999 { i++; } } say 1;)"}});
    CHECK(outcome.out == "1\n");
    CHECK_THAT(outcome.err,
               StartsWith("jit: nothing more will be compiled: ") && Contains("libash-native.so"));
    CHECK_THAT(run({{alone, "--jit=always", "-e", "say 1;"}}).err, StartsWith("warning: the JIT cannot run"));
}

TEST_CASE("code that would take LLVM minutes is not handed to it whole") {
    needJit();
    std::string nested = "local t = 0;";
    std::string crowded = "forge text(x) { yield str(x); } forge f() { local all = \"\";";
    std::string uses;
    for (int i = 0; i < 300; ++i) {
        const std::string name = "v" + std::to_string(i);
        nested += "each " + name + " in [1] {";
        crowded += "local " + name + " = text(1);";
        uses += "all += " + name + ";";
    }
    const Outcome deep =
        ashvm({"--jit=always", "--jit-log", "-"}, nested + "t++;" + std::string(300, '}') + "say t;");
    CHECK(deep.out == "1\n");
    CHECK_THAT(deep.err, Contains("did not compile the top level") && Contains("compiled the loop"));
    const Outcome wide =
        ashvm({"--jit=always", "--jit-log", "-"}, crowded + uses + "yield len(all); } say f();");
    CHECK(wide.out == "300\n");
    CHECK_THAT(wide.err, Contains("did not compile f()"));
}

TEST_CASE("a function that is too large is left to the interpreter, but not its loops") {
    needJit();
    std::string code = "local t = 0;";
    for (int i = 0; i < 3000; ++i)
        code += "t += 1;";
    const Outcome outcome =
        ashvm({"--jit=always", "--jit-log", "-"}, code + "during t < 100000 { t++; } say t;");
    CHECK(outcome.out == "100000\n");
    CHECK_THAT(outcome.err, Contains("did not compile the top level of <stdin>: it is too large") &&
                                Contains("compiled the loop"));
}
