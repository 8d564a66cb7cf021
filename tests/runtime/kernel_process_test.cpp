// Users' kernels inside whole processes. The guest checks each answer, and the order of the host's samples.
#include "tests/runtime/guest/guest.h"
#include "tests/support/skip.h"

#include <csignal>

using Catch::Contains;
using Catch::StartsWith;
using namespace test;
namespace fs = std::filesystem;

namespace {

const std::string kAlways = "PYRE_KERNELS=always";

Outcome model(const std::string& settings, const std::string& fakes, Words environment) {
    environment.insert(environment.begin(), {"PYRE_PROFILE=off", "PYRE_KERNELS", "PYRE_TRACE"});
    return succeed({{buildDir() / "tests/bin/model_guest", settings}, withFakeGpus(fakes, environment)});
}

Outcome onGpu(const std::string& settings, const std::string& fakes = "", Words environment = {}) {
    environment.insert(environment.begin(), {"PYRE_TARGETS=cuda", kAlways});
    return model(settings, fakes, environment);
}

// Where there is compiled code to test with.
std::string eachTarget() {
    const std::string target = GENERATE("cuda", "cpu");
    if (target == "cpu" && !fs::exists(buildDir() / "lib/pyre/libpyre-llvm.so"))
        skip("the generator of CPU code is not built");
    return "PYRE_TARGETS=" + target;
}

std::vector<fs::path> filesIn(const fs::path& folder) {
    return {fs::directory_iterator(folder), fs::directory_iterator()};
}

} // namespace

TEST_CASE("a function without usable IR runs on the host, and needs no target") {
    const auto [settings, policy, why] = GENERATE(table<std::string, std::string, std::string>({
        {"no_ir=1", "require", "as the guest says"},
        {"no_ir=1,map=1", "auto", "as the guest says"},
        {"foreign=1", "always", "not of a version that this library reads"},
        {"", "off", "PYRE_KERNELS is off"},
    }));
    const Outcome outcome =
        onGpu(settings + ",count=10007,done=3", "devices=0", {"PYRE_KERNELS=" + policy, "PYRE_TRACE=1"});
    CHECK_THAT(outcome.out, StartsWith("function on cpu, kernel 0, 10004 on the host") && Contains(why));
    CHECK_THAT(outcome.err, StartsWith("pyre: function 10007: predicted nothing; ran on host in "));
}

TEST_CASE("ordinary calls can raise, be cancelled, and call Pyre") {
    const std::string ir = GENERATE("no_ir=1", "no_ir=0");
    const Words cpu{"PYRE_TARGETS=cpu"};
    CHECK(model(ir + ",raise=77", "", cpu).out == "status 7: sample 77 raised an error\n");
    CHECK_THAT(model(ir + ",count=1000000000000000,cancel=1", "no_code=1", cpu).out, StartsWith("status 3"));
    CHECK_THAT(model(ir + ",nested=1", "", cpu).out, Contains("kernel 0, 1000 on the host"));
}

TEST_CASE("a small call neither waits for a compiler nor loads one") {
    const Outcome outcome = model("count=20,calls=3", "", {"PYRE_TARGETS"});
    CHECK(outcome.err.empty());
    CHECK_THAT(outcome.out,
               StartsWith("kernel:") && Contains("kernel 0, 20 on the host") && Contains("too little work"));
}

TEST_CASE("compiled code joins a long call, and small calls add up to it") {
    const std::string target = eachTarget();
    CHECK_THAT(model("count=200003,done=1,host_us=300", "", {target}).out,
               Contains("kernel 1") && Contains("joined the running call") && !Contains(" 0 on the host"));
    CHECK_THAT(model("count=5,host_us=300,until=1,map=1", "", {target}).out, Contains("kernel 1"));
}

TEST_CASE("always waits for the code, and compiles it once") {
    const std::string target = eachTarget();
    const std::string shape =
        GENERATE("count=1", "count=3,done=2,map=1", "count=70001,done=1", "count=9001,map=1");
    const Outcome outcome = model(shape + ",calls=3", "", {target, kAlways, "PYRE_THREADS=3"});
    CHECK(occurrences(outcome.out, "kernel 1, 0 on the host") == 3);
    CHECK(occurrences(outcome.err, "compiling") ==
          (target.ends_with("cpu") ? 1 : 4)); // with the self-check's
}

TEST_CASE("the lowest error wins, even before an endless sample") {
    const std::string target = eachTarget();
    CHECK(model("count=1000000,raise=40001,period=4096", "", {target, kAlways}).out ==
          "status 7: sample 40001 raised an error\n");
    if (target.ends_with("cpu")) {
        CHECK_THAT(model("count=100000,raise=300,endless=90000", "", {target, kAlways}).out,
                   Contains("sample 300 "));
        CHECK_THAT(model("count=1000,endless=500,cancel=2", "", {target, kAlways}).out,
                   StartsWith("status 3"));
    }
}

TEST_CASE("a second device joins a kernel's call, and hides no error") {
    CHECK_THAT(onGpu("count=1500007,period=65536", "devices=2").out, Contains("joined the running call"));
    CHECK_THAT(onGpu("count=1000000000,raise=1500000", "devices=2,stall=1600000").out,
               Contains("sample 1500000 raised"));
}

TEST_CASE("a stalled GPU can be cancelled") {
    const Outcome outcome = onGpu("count=1000000000000,cancel=3", "stall=100000");
    CHECK_THAT(outcome.out, StartsWith("status 3"));
    CHECK_THAT(outcome.err, Contains("stalled"));
}

TEST_CASE("samples that keep failing over to the host take little time and memory") {
    const std::string target = eachTarget();
    const std::string period = GENERATE("period=1", "period=2", "period=256");
    const long small = model(period + ",count=2000", "piece_ms=1", {target, kAlways}).peakKiB;
    const Outcome large = model(period + ",count=1000000", "piece_ms=1", {target, kAlways});
    CHECK_THAT(large.out, StartsWith("kernel:"));
    CHECK(large.peakKiB < small + 8000);
}

TEST_CASE("what is too long for a GPU goes to the host if the CPU is left out") {
    CHECK_THAT(onGpu("count=5000,host_us=10", "too_long=7").out,
               Contains("on cuda, kernel 1, 7 on the host"));
    CHECK_THAT(onGpu("count=50000,map=1", "too_long=1000000").out, Contains("kernel 0, 50000 on the host"));
}

TEST_CASE("whatever fails, a kernel's call gives its answer and the reason") {
    const auto [fakes, why] = GENERATE(table<std::string, std::string>({
        {"no_code=1", "no code for cuda:0: compiling failed: as planned"},
        {"no_load=1", "no code for cuda:0: loading failed: as planned"},
        {"miscompute=1", "failed its self-check for kernels: in rows in groups"},
        {"lose=1", "cuda:0 was lost: as planned"},
        {"full=1", "cuda:0 ran out of memory"},
        {"garble=1", "cuda:0 was lost: the leftover of 5"},
    }));
    CHECK_THAT(onGpu("", fakes).out, Contains("kernel 0, 1000 on the host") && Contains(why));
    if (fakes.starts_with("lose"))
        CHECK_THAT(onGpu("", fakes + ",devices=2").out,
                   Contains("on cuda, kernel 1, 0 on the host") && Contains(why));
}

TEST_CASE("a kernel without a usable target is an error") {
    CHECK_THAT(onGpu("", "devices=0", {"PYRE_KERNELS=auto"}).out,
               StartsWith("status 4") && Contains("no device"));
    CHECK_THAT(onGpu("", "no_start=1").out, StartsWith("status 4") && Contains("failed to start"));
}

TEST_CASE("a missing generator leaves ordinary calls") {
    const ScratchDir install;
    fs::copy_file(buildDir() / "lib/libpyre.so.1", install.path() / "libpyre.so.1");
    const Command command{
        {buildDir() / "tests/bin/model_guest"},
        {"LD_LIBRARY_PATH=" + install.path().string(), "PYRE_KERNELS=require", "PYRE_TARGETS"}};
    CHECK_THAT(succeed(command).out,
               Contains("kernel 0, 1000 on the host") && Contains("generator is missing"));
}

TEST_CASE("fork waits for a compiler, and exit does not") {
    const std::string target = eachTarget();
    const std::string endless = "count=1000000000000,host_us=100,";
    if (target.ends_with("cuda")) {
        // The self-check's small kernels come first, and hold code of the device.
        CHECK_THAT(model(endless + "busy=1", "compile_ms=150", {target}).err, Contains("compiled"));
        return;
    }
    CHECK_THAT(model(endless + "busy=1", "compile_ms=15000", {target}).err,
               Contains("compiling") && !Contains("compiled"));
    CHECK(occurrences(model(endless + "busy=2", "compile_ms=150", {target}).out, "kernel 1") == 2);
}

TEST_CASE("Ctrl-C does not wait for a driver that compiles a script's kernel") {
    const ScratchDir folder; // away from its own libpyre
    fs::copy_file(program("ashvm"), folder.path() / "ashvm");
    const std::string profile = folder.path() / "profile.txt";
    Process process({{folder.path() / "ashvm", "--jit=off", "-e", "parallel_map(9, sqrt);"},
                     withFakeGpus("slow_load=4", {"PYRE_TARGETS=cuda", kAlways, "PYRE_PROFILE=" + profile})});
    REQUIRE(process.awaitText("loading"));
    process.signal(SIGINT);
    const Outcome outcome = process.wait();
    CHECK(outcome.status == 130);
    CHECK_THAT(outcome.out, !Contains("loaded"));
    CHECK(fs::exists(profile));
}

TEST_CASE("a child that an ordinary call forks takes back the GPUs' pieces") {
    const Outcome outcome = onGpu("count=1500007,period=131072,host_forks=11", "devices=2,piece_ms=20");
    CHECK(occurrences(outcome.out, "kernel 1") == 12);
    CHECK_THAT(outcome.out, Contains("was lost: a fork"));
}

TEST_CASE("loaded kernels are bounded in number, and safe from many threads") {
    CHECK(occurrences(onGpu("count=10,calls=300,kernels=200").out, "kernel 1") == 300);
    const Outcome crowd =
        model("count=30000,calls=8,kernels=2,threads=6,period=1024,nested=1", "", {eachTarget(), kAlways});
    CHECK(occurrences(crowd.out, "kernel:") == 48);
}

TEST_CASE("code is cached beside the profile, and made again if damaged or exposed") {
    const ScratchDir folder;
    const fs::path cache = folder.path() / "pyre-code";
    const Words environment{"PYRE_PROFILE=" + (folder.path() / "profile.txt").string(), eachTarget(),
                            kAlways};
    const auto compiles = [&] {
        const Outcome outcome = model("", "", environment);
        const bool compiled = occurrences(outcome.err, "compiling") > 0;
        CHECK_THAT(outcome.out, Contains(compiled ? "compiled for" : "from the cache for"));
        return compiled;
    };
    CHECK(compiles());
    CHECK_FALSE(compiles());
    CHECK(fs::status(cache).permissions() == fs::perms::owner_all);
    for (const fs::path& entry : filesIn(cache))
        fs::resize_file(entry, fs::file_size(entry) - 1);
    CHECK(compiles());
    CHECK_FALSE(compiles());
    fs::permissions(cache, fs::perms::group_write, fs::perm_options::add);
    CHECK(compiles());
    fs::permissions(cache, fs::perms::owner_all);

    const Words tool = withFakeGpus("", environment);
    CHECK_THAT(succeed({{program("pyre"), "info"}, tool}).out, Contains("kernel:") && Contains("samples/s"));
    CHECK_THAT(succeed({{program("pyre"), "info", "--json"}, tool}).out, Contains(R"("op":"kernel:)"));
    succeed({{program("pyre"), "forget"}, tool});
    CHECK_FALSE(fs::exists(cache));
    CHECK_FALSE(fs::exists(folder.path() / "profile.txt.kernels"));
}

TEST_CASE("kernels leave a profile of version 1 as the first release wrote it") {
    const ScratchDir folder;
    const std::string entries = "device 1798192800 0.25 1 vulkan|Some GPU|driver 535/1|1\n"
                                "rate matmul 512 512 512 0.00031 1 12\n"
                                "rate chaos 1000 42 1 2e-05 0.5 3\n";
    const std::string profile = folder.write("profile.txt", "pyre-profile 1\n" + entries);
    onGpu("", "", {"PYRE_PROFILE=" + profile});
    CHECK_THAT(readFile(profile), StartsWith("pyre-profile 1\n") && Contains(entries) && !Contains("kernel"));
    CHECK_THAT(readFile(profile + ".kernels"), Contains("\nrate kernel 1000 1 1 "));

    folder.write("profile.txt.kernels", "pyre-profile 2\nlater\n");
    onGpu("", "", {"PYRE_PROFILE=" + profile});
    CHECK(readFile(profile + ".kernels") == "pyre-profile 2\nlater\n");
}
