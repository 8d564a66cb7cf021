// gpu-check/run on the simulated driver, at small sizes.
#include "tests/simulated_cuda/environment.h"
#include "tests/support/process.h"
#include "tests/support/python.h"
#include "tests/support/scratch.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <utility>

using namespace test;
using Catch::Contains;
namespace fs = std::filesystem;

namespace {

using Words = std::vector<std::string>;

class Machine {
public:
    explicit Machine(const std::string& simulation = "") : environment(simulatedCuda(simulation)) {
        if (!fs::exists(buildDir() / "lib/pyre/libpyre-llvm.so") ||
            !fs::exists(buildDir() / "lib/pyre/libpyre-vulkan.so"))
            skip("it needs the generator of CUDA's kernels, and the Vulkan backend");
        // A card that this machine really has stays out of it.
        environment.insert(environment.end(), {"VK_ICD_FILENAMES=/dev/null", "VK_DRIVER_FILES"});
    }

    // A tree of its own, in which a test may plant things. Programs are copied, as they look beside
    // themselves.
    void copyTree() {
        const fs::path original = std::exchange(tree, scratch.path() / "tree");
        fs::create_directories(tree / "lib/pyre");
        for (const char* file : {"run", "bin", "lib/libpyre.so.1", "examples"})
            fs::copy(original / file, tree / file);
        for (const char* file : {"large", "scripts", "lib/pyre/libpyre-cuda.so", "lib/pyre/libpyre-llvm.so",
                                 "lib/pyre/libpyre-llvm-core.so"})
            fs::create_symlink(original / file, tree / file);
    }

    Command command(Words options) const {
        options.insert(options.begin(), {tree / "run", "--small", "results"});
        return {options, environment, "", scratch.path()};
    }

    // What it printed.
    std::string run(const Words& options, int status) const {
        const Outcome outcome = test::run(command(options));
        CAPTURE(outcome.out, outcome.err);
        CHECK(outcome.status == status);
        CHECK(std::ranges::count(outcome.out, '\n') < 100);
        return outcome.out + outcome.err;
    }

    std::string runPlanted(const std::string& script) const {
        scratch.write("tree/examples/planted.ash", script);
        return run({"--parts", "examples", "--cases", "planted"}, 1);
    }

    std::string writeProgram(const std::string& name, const std::string& text) const {
        std::string path = scratch.write(name, "#!/bin/sh\n" + text);
        fs::permissions(path, fs::perms::owner_all);
        return path;
    }

    ScratchDir scratch;
    fs::path tree = buildDir() / "gpu-check";
    Words environment;
};

} // namespace

TEST_CASE("The packed check passes on a sound card, and leaves the user's files alone") {
    Machine machine;
    if (!fs::exists(buildDir() / "lib/pyre/libpyre-glsl.so"))
        skip("the archive needs the generator of Vulkan's kernels");
    const fs::path far = machine.scratch.path() / "far away";
    const Outcome packing = run({{sourceDir() / "tests/gpu_check/pack.sh", buildDir(), far, "--unpacked"}});
    REQUIRE(packing.err.empty());
    machine.tree = far / "gpu-check";
    CHECK(fs::exists(machine.tree / "spare/libvulkan.so.1/libvulkan.so.1"));
    CHECK(fs::exists(machine.tree / "notices/LLVM.txt") ==
          fs::exists(buildDir() / "share/pyre/notices/LLVM.txt"));
    CHECK(fs::exists(machine.tree / "notices/libvulkan.so.1.txt") ==
          fs::exists("/usr/share/doc/libvulkan1/copyright"));

    const std::string home = machine.scratch.path() / "home";
    fs::create_directory(home);
    machine.environment.insert(machine.environment.end(), {"HOME=" + home, "XDG_CACHE_HOME=" + home,
                                                           "PYRE_PROFILE=" + home + "/profile.txt",
                                                           "PYRE_TARGETS=cpu", "PYRE_KERNELS=off"});
    fs::copy(STAND_IN_CUBLAS, far / "libcublas.so.13");
    machine.environment.push_back("LD_LIBRARY_PATH=" + simulatedCudaFolder() + ":" + far.string());
    const std::string summary = machine.run({"--python", "true"}, 0);
    CHECK_THAT(summary, Contains("everything ran on cuda:0") && Contains("no bit differs: unmeasured") &&
                            Contains("picks right") && Contains("cuBLAS is libcublas.so.13") &&
                            Contains("JAX        skipped"));
    for (const char* script : {"product", "wide_rows", "value_at_risk"})
        CHECK(
            fs::exists(machine.scratch.path() / "results/traces" / (script + std::string(".cuda-0.jsonl"))));
    CHECK(readFile(machine.scratch.path() / "results/summary.txt") == summary);
    CHECK(fs::is_empty(home));
}

TEST_CASE("Without a card it exits with 77") {
    CHECK_THAT(Machine("devices=0").run({}, 77), Contains("NO CARD") && Contains("unmeasured"));
    CHECK_THAT(Machine("devices=0").run({"--targets", "cuda:1"}, 77), Contains("NO CARD"));

    Machine withoutDriver;
    withoutDriver.environment.emplace_back("LD_LIBRARY_PATH");
    if (run({{program("pyre"), "info"}, withoutDriver.environment}).out.find("libcuda.so.1") !=
        std::string::npos)
        CHECK_THAT(withoutDriver.run({}, 77), Contains("no NVIDIA driver"));
}

TEST_CASE("A card that is broken is not taken for none") {
    CHECK_THAT(Machine("fail=1,lasting=1").run({}, 1),
               Contains("cuInit failed") && Contains("none is usable"));
    CHECK_THAT(Machine("wrong=fma").run({}, 1), Contains("FAILED cuda:0: failed its self-check"));
    CHECK_THAT(Machine().run({"--targets", "cuda:1"}, 1), Contains("FAILED cuda:1: --targets names it"));
}

TEST_CASE("One wrong bit fails it, though the script prints nothing") {
    Machine machine;
    machine.copyTree();
    const std::string nudge = R"(local nudge = env("PYRE_TARGETS") == "cpu" ? 0 : 2 ** -52;)";
    CHECK_THAT(
        machine.runPlanted(nudge + "parallel_map(9, forge(i) { yield i == 7 ? 1 + nudge : i; });"),
        Contains("FAILED planted on cuda:0: in call 1, number 7 is 0x1.0000000000001p+0, but 0x1p+0 on "
                 "the CPU; 1 of 9 differ"));
    CHECK_THAT(machine.runPlanted(nudge + R"(simulate(2, 1, forge() { yield {"x": 1 + nudge}; });)"),
               Contains("FAILED planted on cuda:0: in call 1") && Contains("1.0000000000000002"));
}

TEST_CASE("Work that falls back to the CPU fails it, though the bits are right") {
    Machine machine;
    machine.copyTree();
    CHECK_THAT(machine.runPlanted("parallel_map(9, forge(i) { given i == 7 { say i; } yield i; });"),
               Contains("FAILED planted on cuda:0: the call at line 1 ran on") && Contains("host"));
    CHECK_THAT(machine.runPlanted("local f = parallel_map; f(9, sqrt);"),
               Contains("1 heavy calls ran, of which 0 were compared"));

    fs::remove(machine.tree / "lib/pyre/libpyre-llvm.so");
    CHECK_THAT(machine.run({"--parts", "verify,large", "--cases", "wide_rows"}, 1),
               Contains("FAILED pyre verify on cuda:0: kernel all kernels (skipped)") &&
                   Contains("FAILED wide_rows on cuda:0"));
}

TEST_CASE("A card that is lost on the way fails it") {
    // The self-check at the start makes fewer launches than this, and the script more.
    Machine machine("fail_in=cuLaunchKernel,fail=60,lasting=1");
    machine.copyTree();
    CHECK_THAT(machine.runPlanted("each round in range(40) { parallel_map(9, sqrt); }"),
               Contains("FAILED planted on cuda:0") && Contains("cuLaunchKernel failed"));
}

TEST_CASE("A step that hangs is ended in time, and so is the check at a signal") {
    const Machine machine("start_ms=100000");
    const auto start = std::chrono::steady_clock::now();
    CHECK_THAT(machine.run({"--seconds", "6"}, 1), Contains("FAILED pyre info: it did not end within 1 s"));
    CHECK(std::chrono::steady_clock::now() - start < std::chrono::seconds(6));

    Process process(machine.command({}));
    REQUIRE(process.awaitText("gpu-check of"));
    process.signal(SIGTERM);
    const Outcome stopped = process.wait();
    CHECK(stopped.status == 1);
    CHECK_THAT(stopped.out, Contains("stopped"));
    for (const fs::directory_entry& entry : fs::directory_iterator(machine.scratch.path() / "results"))
        CHECK_FALSE(entry.path().filename().string().starts_with("scratch"));
}

TEST_CASE("cuBLAS is found in a Python's wheel, and counts only with the right answer") {
    Machine machine;
    const std::string python = pythonWith("sys");
    if (python.empty())
        skip("there is no Python");
    const fs::path library = machine.scratch.path() / "nvidia/cublas/lib/libcublas.so.12";
    fs::create_directories(library.parent_path());
    fs::copy(STAND_IN_CUBLAS, library);
    machine.environment.push_back("PYTHONPATH=" + machine.scratch.path().string());
    CHECK_THAT(machine.run({"--parts", "products", "--python", python}, 1),
               Contains("cuBLAS is " + library.string()) && Contains(", ratio ") && Contains("INCOMPLETE"));

    machine.environment.emplace_back("STAND_IN_CUBLAS=wrong");
    CHECK_THAT(machine.run({"--parts", "products", "--python", python}, 1),
               Contains("cuBLAS does not count: its answer is wrong") && !Contains(", ratio "));
}

TEST_CASE("A peer's time counts only with the right answer") {
    const Machine machine;
    const std::string python = machine.writeProgram("python", R"(case $1 in
        *survey.py) echo '{"event":"peer","name":"CuPy"}' ;;
        *) echo '{"event":"device","version":"1.0","name":"a card","card":true}'
           echo '{"event":"model","name":"option_price","seconds":50,"answer":7.13}'
           echo '{"event":"model","name":"mandelbrot","seconds":70,"answer":1.7}' ;;
    esac)");
    const std::string summary = machine.run(
        {"--parts", "examples,peers", "--cases", "mandelbrot,option_price", "--python", python}, 1);
    CHECK_THAT(summary,
               Contains("CuPy       1.0 on a card") && Contains("wrong answer") && !Contains("70 s"));
    CHECK_THAT(summary, Contains("50 s") && Contains("times the best peer's speed"));
}

TEST_CASE("A wrong command line is explained") {
    const Machine machine;
    CHECK_THAT(machine.run({"--help"}, 0), Contains("--parts LIST"));
    CHECK_THAT(machine.run({"--parts", "verify,speed"}, 1),
               Contains("'speed' is not a part; there are verify"));
    CHECK_THAT(machine.run({"--parts", "peers"}, 1), Contains("pick those too"));
    CHECK_THAT(machine.run({"--cases", "lorenz"}, 1), Contains("'lorenz' is not a case"));
    CHECK_THAT(machine.run({"--targets", "cpu"}, 1), Contains("'cpu' is not a GPU"));
    CHECK_THAT(machine.run({"--seconds", "nan"}, 1), Contains("'nan' is not a number of seconds"));
    CHECK_THAT(machine.run({"--seconds"}, 1), Contains("--seconds needs a value"));
    CHECK_THAT(machine.run({"another"}, 1), Contains("it takes one folder"));
    machine.scratch.write("results", "a file");
    CHECK_THAT(machine.run({}, 1), Contains("cannot make the folder results"));
}
