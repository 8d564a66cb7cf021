// Nothing that a script has printed or saved is lost or left in part, however the run ends.
#include "tests/ashvm/ashvm.h"

#include <array>
#include <csignal>
#include <sys/stat.h>
#include <thread>

using namespace test;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

constexpr size_t kBytes = 2'000'000;

bool isWhole(const std::string& contents) {
    return contents.size() == kBytes && contents.find_first_not_of(contents[0]) == std::string::npos;
}

unsigned modeOf(const fs::path& path) {
    return static_cast<unsigned>(fs::status(path).permissions());
}

} // namespace

TEST_CASE("a file is whole or absent under any signal") {
    const std::string kind = GENERATE("new", "replaced", "linked");
    const std::string code = "local texts = [repeat(\"a\", 2e6), repeat(\"b\", 2e6)]; say_error(\"ready\");"
                             "each i in range(1e9) {" +
                             std::string(kind == "new" ? "delete_file(\"out\");" : "") +
                             "write_file(\"out\", texts[i % 2]); }";
    for (int round = 0; round < 12; ++round) {
        CAPTURE(kind, round);
        const ScratchDir folder;
        const fs::path out = folder.path() / "out";
        if (kind != "new")
            folder.write("out", std::string(kBytes, 'z'));
        if (kind == "linked")
            fs::create_hard_link(out, folder.path() / "other");
        Process process({{program("ashvm"), "--jit=off", "-e", code}, {}, "", folder.path()});
        REQUIRE(process.awaitText("ready"));
        std::this_thread::sleep_for(round * 700us);
        process.signal(std::array{SIGKILL, SIGTERM, SIGKILL, SIGQUIT}[round % 4]);
        CHECK(process.wait().status != 0);
        // The copy over a file with several names goes on by itself.
        for (int polls = 0; kind == "linked" && polls < 5000 && !isWhole(readFile(out)); ++polls)
            std::this_thread::sleep_for(2ms);
        CHECK((fs::exists(out) ? isWhole(readFile(out)) : kind == "new"));
        CHECK((kind != "linked" || fs::equivalent(out, folder.path() / "other")));
    }
}

TEST_CASE("saving keeps a file's mode and links, and leaves nothing else behind") {
    const ScratchDir folder;
    chmod(folder.write("old", "longer than the new").c_str(), 0640);
    fs::create_symlink("old", folder.path() / "link");
    fs::create_symlink("target", folder.path() / "dangling");
    CHECK(inShell(R"(umask 022; "$0" -e "$1")",
                  R"(write_file("link", "new"); write_file("dangling", "made");)", folder.path())
              .status == 0);
    CHECK(readFile(folder.path() / "old") == "new");
    CHECK(modeOf(folder.path() / "old") == 0640);
    CHECK(readFile(folder.path() / "target") == "made");
    CHECK(modeOf(folder.path() / "target") == 0644);
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 4);
}

TEST_CASE("an append that runs out of room adds nothing") {
    const ScratchDir folder;
    folder.write("log", "first\n");
    CHECK(inShell(R"(ulimit -f 1; "$0" -e "$1")", R"(append_file("log", repeat("x", 5000));)", folder.path())
              .status == 1);
    CHECK(readFile(folder.path() / "log") == "first\n");
}

TEST_CASE("standard output by any name is written in order, and keeps what it held") {
    const std::string name =
        GENERATE("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "/dev/stderr", "/dev/fd/3", "log");
    const std::string redirection = GENERATE(">>", ">");
    CAPTURE(name, redirection);
    const ScratchDir folder;
    const std::string path = "\"" + name + "\"";
    inShell(R"({ echo before; "$0" -e "$1"; } )" + redirection + " log 2>&1 3>&1",
            "say \"a\"; write_csv(" + path + ", [[1, 2]]); say \"b\"; append_file(" + path +
                ", \"c\\n\"); say \"d\";",
            folder.path());
    CHECK(readFile(folder.path() / "log") == "before\na\n1,2\nb\nc\nd\n");
}

TEST_CASE("SIGTERM and SIGHUP end a run with its output and its trace, even if they come twice") {
    const int signal = GENERATE(SIGTERM, SIGHUP, SIGINT);
    const std::string waiting = GENERATE("during yes { }", "monte_carlo_risk(1e15, 0.5);");
    const ScratchDir folder;
    Process process({{program("ashvm"), "-e", R"(say "early"; write_file("started", ""); )" + waiting},
                     {"PYRE_TRACE=run.jsonl", "PYRE_PROFILE=off", "PYRE_TARGETS=cpu"},
                     "",
                     folder.path()});
    for (int polls = 0; polls < 30000 && !fs::exists(folder.path() / "started"); ++polls)
        std::this_thread::sleep_for(1ms);
    process.signal(signal);
    process.signal(signal);
    const Outcome outcome = process.wait();
    CHECK(outcome.status == 128 + signal);
    CHECK(outcome.out == "early\n");
    CHECK_THAT(readFile(folder.path() / "run.jsonl"), Contains(R"({"event":"end")"));
}

TEST_CASE("SIGTERM ends a session at the prompt") {
    Process process({{program("ashvm")}, {}, "say_error(\"ready\"); during yes { }\nsay \"went on\";\n"});
    REQUIRE(process.awaitText("ready"));
    process.signal(SIGTERM);
    const Outcome outcome = process.wait();
    CHECK(outcome.status == 128 + SIGTERM);
    CHECK(outcome.out.empty());
}

TEST_CASE("a trace and its report are for their owner alone, also where they replace others") {
    const ScratchDir folder;
    const bool replaces = GENERATE(false, true);
    const bool hasPages = fs::exists(buildDir() / "share/pyre/app.js");
    for (const char* name : {"run.jsonl", "run.json", "run.html"})
        if (replaces)
            chmod(folder.write(name, "").c_str(), 0644);
    const Outcome outcome = inShell(
        std::string(
            R"(umask 022; PYRE_TRACE=run.jsonl "$0" -e "$1" && "${0%/*}/pyre" report run.jsonl --chrome run.json)") +
            (hasPages ? " -o run.html" : ""),
        "say 1;", folder.path());
    REQUIRE(outcome.status == 0);
    CHECK(modeOf(folder.path() / "run.jsonl") == 0600);
    CHECK(modeOf(folder.path() / "run.json") == 0600);
    CHECK((!hasPages || modeOf(folder.path() / "run.html") == 0600));
}
