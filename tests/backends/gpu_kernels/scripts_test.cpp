// Scripts print the same on a GPU as with ordinary calls.
#include "tests/backends/gpu_kernels/gpu.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/transfers.h"

#include <catch2/catch.hpp>

#include <csignal>

using namespace test;
using Catch::Contains;

namespace {

Command onGpu(std::vector<std::string> arguments) {
    GpuForPrograms gpu = gpuForPrograms();
    gpu.environment.insert(gpu.environment.end(),
                           {"PYRE_TARGETS=" + gpu.id, "PYRE_KERNELS=require", "PYRE_TRACE=1"});
    arguments.insert(arguments.begin(), program("ashvm"));
    return {arguments, gpu.environment};
}

// Returns the trace.
std::string checkScript(const std::string& path, const std::string& size = "0") {
    const std::string script = sourceDir() / path;
    const Outcome wanted = run({{program("ashvm"), script, size}, {"PYRE_KERNELS=off"}});
    const Outcome found = run(onGpu({script, size}));
    CAPTURE(path, wanted.err, found.err);
    CHECK(wanted.status == 0);
    CHECK(found.status == 0);
    CHECK(found.out == wanted.out);
    return found.err;
}

// The host must have taken no part.
void checkWhollyOnGpu(const std::string& path, const std::string& size = "0") {
    const std::string trace = checkScript(path, size);
    const size_t call = trace.find("pyre: kernel:");
    CAPTURE(path, trace);
    REQUIRE(call != std::string::npos);
    CHECK_THAT(trace.substr(call, trace.find('\n', call) - call),
               Contains("ran on " + gpuForPrograms().id + " in"));
}

} // namespace

TEST_CASE("the kernel cases print the interpreter's output") {
    generatorOf(makeGpu()->device());
    checkScript("tests/cases/kernels/first_error_wins.ash");
    for (const std::string name :
         {"logistic_map", "portfolio", "random_streams", "state_vector", "step_gets_a_copy", "uneven_loops"})
        checkWhollyOnGpu("tests/cases/kernels/" + name + ".ash");
}

TEST_CASE("the everyday models print the interpreter's output") {
    generatorOf(makeGpu()->device());
    checkWhollyOnGpu("examples/epidemic.ash", "2");
    checkWhollyOnGpu("examples/heston_asian.ash", "40");
    checkWhollyOnGpu("examples/one_factor_credit.ash", "20");
    checkWhollyOnGpu("examples/value_at_risk.ash", "40");
    CHECK_THAT(checkScript("examples/power_iteration.ash"), Contains("ran on " + gpuForPrograms().id));
}

TEST_CASE("the examples with known values print the interpreter's output") {
    generatorOf(makeGpu()->device());
    checkWhollyOnGpu("examples/asian_option.ash", "300");
    checkWhollyOnGpu("examples/lorenz_ensemble.ash", "8");
    checkWhollyOnGpu("examples/lyapunov.ash", "8");
    checkWhollyOnGpu("examples/mandelbrot.ash", "16");
    checkWhollyOnGpu("examples/option_price.ash", "5000");
    checkWhollyOnGpu("examples/tail_loss.ash", "40");
}

TEST_CASE("estimate gives the interpreter's bits, and brings back few of the samples") {
    generatorOf(makeGpu()->device());
    const ScratchDir scratch;
    const std::string script = sourceDir() / "tests/estimate/traffic.ash";
    Command command = onGpu({script, "1e6"});
    command.environment.push_back("PYRE_TRACE=" + (scratch.path() / "run.jsonl").string());
    const Outcome found = run(command);
    CAPTURE(found.err);
    CHECK(found.status == 0);
    CHECK(found.out == run({{program("ashvm"), script, "1e6"}, {"PYRE_KERNELS=off"}}).out);
    const uint64_t bytes = bytesReturned(readFile(scratch.path() / "run.jsonl"));
    // What is kept near the quantiles grows with the root of the samples, so the share is smaller for more.
    CHECK(bytes > 0);
    CHECK(bytes < 1'000'000 * 4 * 8 / 20);
}

TEST_CASE("Ctrl-C stops a model that never ends") {
    generatorOf(makeGpu()->device());
    Command command = onGpu({"-"});
    // The first call leaves the code loaded, so that the second is soon on the device.
    command.input = R"(
        forge spin(limit) { yield parallel_map(100000, forge(i) { local x = 0; during x != limit { x++; } yield x; }); }
        spin(1);
        spin(-1);
    )";
    Process process(command);
    REQUIRE(process.awaitText("pyre: kernel:"));
    process.signal(SIGINT);
    const Outcome outcome = process.wait();
    CAPTURE(outcome.err);
    CHECK((outcome.status == 130 || outcome.status == -SIGINT));
}
