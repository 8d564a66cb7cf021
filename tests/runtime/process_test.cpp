// libpyre inside whole processes: its environment, its profile, and every way a device or a process can fail.
#include "tests/runtime/guest/guest.h"

#include <csignal>
#include <list>
#include <sys/stat.h>
#include <unistd.h>

using Catch::Contains;
using Catch::StartsWith;
using namespace test;
namespace fs = std::filesystem;

namespace {

// The fake GPU has tuned kernels, so it is the faster one.
const Words kSlowCpu{"PYRE_THREADS=1", "PYRE_ISA=portable"};

Words remembering(const fs::path& profile) {
    return {"PYRE_PROFILE=" + profile.string(), "PYRE_TARGETS=cpu:1"};
}

} // namespace

TEST_CASE("the manual's C example prints what the manual says") {
    const std::string printed = succeed({{buildDir() / "tests/bin/c_example"}, {"PYRE_TARGETS=cpu"}}).out;
    CHECK_THAT(printed, Contains("18382518"));
    CHECK_THAT(readFile(sourceDir() / "docs/c-interface.md"), Contains("```\n" + printed + "```"));
}

TEST_CASE("a variable that makes no sense is refused with the valid values") {
    const auto [setting, valid] = GENERATE(table<std::string, std::string>({
        {"PYRE_TARGETS=gpu", "cpu, cuda, vulkan"},
        {"PYRE_TARGETS=cpu,,cuda", "cpu:all"},
        {"PYRE_TARGETS=cpu:2", "cpu:1"},
        {"PYRE_THREADS=0", "from 1 to 1024"},
        {"PYRE_THREADS=2x", "from 1 to 1024"},
        {"PYRE_ISA=sse", "avx512, avx2, neon, portable"},
        {"PYRE_KERNELS=yes", "auto, always, require, off"},
        {"PYRE_TRACE=loud", "0, 1"},
        {"PYRE_TRACE=run.json", "FILE.jsonl"},
    }));
    const Outcome outcome = run(guest({"calls"}, {setting}));
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Contains("status 5: " + setting.substr(0, setting.find('='))) && Contains(valid));
}

TEST_CASE("the number of threads follows the variables and the affinity") {
    CHECK_THAT(succeed(guest({"core"}, {"PYRE_TARGETS=cpu", "OMP_NUM_THREADS"})).out,
               Contains(", 1 thread "));
    CHECK_THAT(succeed(guest({"core"}, {"PYRE_TARGETS=cpu", "PYRE_THREADS=5"})).out, Contains(", 5 threads"));
    CHECK_THAT(succeed({{program("pyre"), "info"}, {"PYRE_TARGETS=cpu", "OMP_NUM_THREADS=1,4"}}).out,
               Contains(", 1 thread "));
    CHECK_THAT(succeed({{program("pyre"), "info"}, {"PYRE_TARGETS=cpu", "OMP_THREAD_LIMIT=1"}}).out,
               Contains(", 1 thread "));
}

TEST_CASE("the trace has a line for each call") {
    const std::string trace =
        succeed(guest({"calls"}, {"PYRE_TRACE=1", "PYRE_TARGETS=cpu", "PYRE_THREADS=2"})).err;
    CHECK(occurrences(trace, "\n") == 3);
    CHECK_THAT(trace,
               Contains("pyre: matmul 37x29x41: predicted cpu:1 unknown, cpu:all unknown; ran on cpu:1 in "));
}

TEST_CASE("without a usable target a call says why, and the first interface uses the CPU") {
    const auto [settings, targets, why] = GENERATE(table<std::string, std::string, std::string>({
        {"devices=0", "cuda", "cuda:0: no device"},
        {"", "cuda:3", "cuda:3: there is no such device"},
        {"no_start=1", "cuda", "cuda:0: failed to start: as planned"},
        {"wrong=1", "vulkan", "vulkan:0: failed its self-check: in matmul"},
    }));
    const Words environment = withFakeGpus(settings, {"PYRE_TARGETS=" + targets});
    const Outcome refused = run(guest({"calls"}, environment));
    CHECK_THAT(refused.err, Contains("status 4: ") && Contains(why));
    CHECK(refused.out.empty());

    const Outcome first = succeed(guest({"first"}, environment));
    CHECK(first.out == "backend 0: CPU fallback\n");
    CHECK_THAT(first.err, Contains(why) && Contains("using the CPU"));
}

TEST_CASE("a named GPU runs every call") {
    const Words environment = withFakeGpus("", {"PYRE_TARGETS=cuda"});
    CHECK(occurrences(succeed(guest({"calls"}, environment)).out, " on cuda: ") == 3);
    CHECK(succeed(guest({"first"}, environment)).out == "backend 3: Fake GPU\n");
}

TEST_CASE("a software device is a candidate only by name") {
    CHECK(succeed(guest({"first"}, withFakeGpus("software=1"))).out == "backend 0: CPU fallback\n");
    CHECK(succeed(guest({"first"}, withFakeGpus("software=1", {"PYRE_TARGETS=cpu,vulkan"}))).out ==
          "backend 1: Fake GPU\n");
}

TEST_CASE("a device with wrong bits never gets real work") {
    const Outcome outcome = succeed(guest({"signals"}, withFakeGpus("wrong=1", kSlowCpu)));
    CHECK(occurrences(outcome.out, " on cpu: ") == 3);
}

TEST_CASE("a program of small calls opens no GPU plugin") {
    CHECK(succeed(guest({"small"}, withFakeGpus(""))).err.empty());
}

TEST_CASE("a GPU joins a call that did not wait for it") {
    CHECK_THAT(succeed(guest({"join"}, withFakeGpus("gate=1", {"PYRE_THREADS=1"}))).err,
               Contains("fake: started"));
}

TEST_CASE("calls that are cut up between devices give the reference's bits") {
    const std::string operation = GENERATE("0", "1", "2");
    CHECK_THAT(succeed(guest({"share", operation}, withFakeGpus("devices=2", kSlowCpu))).out,
               Contains("cuda"));
}

TEST_CASE("a failed piece is redone elsewhere, in-place data included") {
    const std::string operation = GENERATE("0", "1", "2");
    // The fake card is seen through both interfaces, and either may be the first to take a piece.
    CHECK_THAT(succeed(guest({"share", operation}, withFakeGpus("lose=1", kSlowCpu))).out,
               Contains("redone (cuda:0 was lost: as planned)") ||
                   Contains("redone (vulkan:0 was lost: as planned)"));
    CHECK_THAT(succeed(guest({"share", operation}, withFakeGpus("full=1", kSlowCpu))).out,
               Contains("redone (cuda:0 ran out of memory") ||
                   Contains("redone (vulkan:0 ran out of memory"));
}

TEST_CASE("when the only target fails, half-overwritten data is finished and later calls are refused") {
    const Outcome lost = run(guest({"calls"}, withFakeGpus("lose=1", {"PYRE_TARGETS=cuda"})));
    CHECK_THAT(lost.out, StartsWith("chaos on cpu+cuda: "));
    CHECK_THAT(lost.err, Contains("the CPU finishes this call") && Contains("status 4: ") &&
                             Contains("cuda:0: was lost"));
    CHECK_THAT(run(guest({"calls"}, withFakeGpus("full=1", {"PYRE_TARGETS=cuda"}))).err,
               Contains("status 2: cuda:0 ran out of memory"));
    // A second card is started for the rest.
    CHECK(occurrences(succeed(guest({"calls"}, withFakeGpus("lose=1,devices=2", {"PYRE_TARGETS=cuda"}))).out,
                      " on cuda: ") == 3);
}

TEST_CASE("a program may end while a device is starting") {
    // The gate holds the device back until the program has said that it leaves.
    const std::string events =
        succeed(guest({"leave"}, withFakeGpus("gate=1,start_ms=200", {"PYRE_THREADS=1"}))).err;
    const size_t leaving = events.find("guest: leaving");
    REQUIRE(leaving != std::string::npos);
    CHECK_THAT(events.substr(0, leaving), Contains("fake: starting") && !Contains("fake: started"));
    CHECK(occurrences(events, "fake: starting") == occurrences(events, "fake: started"));
}

TEST_CASE("a forked child computes on one thread") {
    CHECK(occurrences(
              succeed(guest({"fork"}, withFakeGpus("", {"PYRE_THREADS=2", "OMP_WAIT_POLICY=passive"}))).out,
              "\n") == 18);
}

TEST_CASE("sixteen threads call at once") {
    // One thread each, since ThreadSanitizer cannot see how libgomp synchronises.
    const ScratchDir scratch;
    const std::string targets = GENERATE("cpu,cuda,vulkan", "cuda,vulkan");
    succeed(guest({"threads", "6"},
                  withFakeGpus("devices=2", {"PYRE_THREADS=1", "PYRE_TARGETS=" + targets,
                                             "PYRE_PROFILE=" + (scratch.path() / "profile.txt").string()})));
    CHECK_THAT(readFile(scratch.path() / "profile.txt"), Contains("rate matmul"));
}

TEST_CASE("the profile lies where the variables say") {
    const ScratchDir scratch;
    const std::string root = scratch.path();
    succeed(guest({"calls"}, {"PYRE_PROFILE", "XDG_CACHE_HOME", "HOME=" + root}));
    CHECK_THAT(readFile(root + "/.cache/pyre/profile.txt"), StartsWith("pyre-profile 1\n"));
    succeed(guest({"calls"}, {"PYRE_PROFILE", "XDG_CACHE_HOME=" + root + "/cache"}));
    CHECK(occurrences(readFile(root + "/cache/pyre/recent.jsonl"), "{\"version\":1,") == 3);
    succeed(guest({"calls"}, {"PYRE_PROFILE=off", "XDG_CACHE_HOME=" + root + "/unused"}));
    CHECK(!fs::exists(root + "/unused"));
}

TEST_CASE("twenty processes save one profile, and no sample is lost") {
    const ScratchDir scratch;
    const fs::path profile = scratch.path() / "new/profile.txt";
    std::list<Process> processes;
    for (int index = 0; index < 20; ++index)
        processes.emplace_back(guest({"samples", "12345"}, remembering(profile)));
    for (Process& process : processes)
        CHECK(process.wait().status == 0);
    CHECK_THAT(readFile(profile), Contains("rate mc 12345 1 1 ") && Catch::EndsWith(" 20\n"));
    CHECK(occurrences(readFile(scratch.path() / "new/recent.jsonl"), "\n") == 20);
}

TEST_CASE("SIGKILL during a save leaves a whole profile") {
    const ScratchDir scratch;
    const fs::path profile = scratch.path() / "profile.txt";
    for (int attempt = 0; attempt < 15; ++attempt) {
        Process saver(guest({"save"}, remembering(profile)));
        REQUIRE(saver.awaitText("saving"));
        usleep(137 * attempt);
        saver.signal(SIGKILL);
        REQUIRE(saver.wait().status == -SIGKILL);
        const std::string contents = readFile(profile);
        CHECK(occurrences(contents, "\nrate ") == 3);
        CHECK(contents.ends_with('\n'));
    }
    scratch.write("profile.txt.draft", "as a kill just before the rename leaves it");
    succeed(guest({"samples", "99"}, remembering(profile)));
    CHECK_THAT(readFile(profile), Contains("rate mc 99 "));
    CHECK(std::distance(fs::directory_iterator(scratch.path()), {}) == 3); // with the lock and recent.jsonl
}

TEST_CASE("a damaged profile is mended, and some other file is kept") {
    const ScratchDir scratch;
    const fs::path profile = scratch.path() / "profile.txt";
    succeed(guest({"calls"}, remembering(profile)));
    const std::string whole = readFile(profile);
    scratch.write("profile.txt", whole.substr(0, whole.size() - 4));
    succeed(guest({"samples", "99"}, remembering(profile)));
    CHECK_THAT(readFile(profile),
               Contains("rate matmul 37 29 41") && Contains("rate mc 99 ") && !Contains("rate mc 10007"));

    const std::string garbage("\0\xff my notes\n\n", 13);
    scratch.write("profile.txt", garbage);
    succeed(guest({"calls"}, remembering(profile)));
    CHECK_THAT(readFile(profile), Contains("rate matmul"));
    CHECK(readFile(profile.string() + ".damaged") == garbage);
}

TEST_CASE("a profile that must not be written is left untouched") {
    const ScratchDir scratch;
    const std::string newer = scratch.write("newer.txt", "pyre-profile 2\nanything\n");
    const std::string locked = scratch.write("locked.txt", "pyre-profile 1\n");
    chmod(locked.c_str(), 0444);
    const fs::path pipe = scratch.path() / "pipe";
    REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    for (const fs::path& profile :
         {fs::path(newer), fs::path(locked), pipe, scratch.path(), fs::path(locked) / "below"})
        CHECK(succeed(guest({"calls"}, remembering(profile))).err.empty());
    CHECK(readFile(newer) == "pyre-profile 2\nanything\n");
    CHECK(readFile(locked) == "pyre-profile 1\n");
    CHECK(fs::is_fifo(pipe));
}

TEST_CASE("rates are kept apart by what changes their speed") {
    const ScratchDir scratch;
    const std::string setting = "PYRE_PROFILE=" + (scratch.path() / "profile.txt").string();
    for (const char* threads : {"PYRE_THREADS=2", "PYRE_THREADS=3", "PYRE_THREADS=2"})
        succeed(guest({"samples", "99"}, {setting, "PYRE_TARGETS=cpu:all", threads}));
    succeed(guest({"samples", "99"}, withFakeGpus("", {setting, "PYRE_TARGETS=cuda"})));
    const std::string contents = readFile(scratch.path() / "profile.txt");
    CHECK(occurrences(contents, "\nrate mc 99 ") == 3);
    CHECK_THAT(contents, Contains("all of 2") && Contains("all of 3") && Contains("seen cuda:0 "));
}
