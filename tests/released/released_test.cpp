// The files of release fd0ef88, and its executables' calls, on today's Pyre.
#include "pyre.h"
#include "runtime/ir/kernel.h"
#include "runtime/profile/store.h"
#include "tests/runtime/guest/guest.h"
#include "tests/support/skip.h"

#include <cstring>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

using Json = nlohmann::json;
using namespace test;

namespace {

const std::filesystem::path kReleased = sourceDir() / "tests/released/fd0ef88";

std::string released(const std::string& name) {
    std::string contents = readFile(kReleased / name);
    REQUIRE(!contents.empty());
    return contents;
}

std::multiset<std::string> linesOf(const std::string& text) {
    std::multiset<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);)
        lines.insert(line);
    return lines;
}

// pyre_kernel_call as that release's executables lay it out.
struct ReleasedCall {
    size_t size = sizeof(ReleasedCall);
    const void* ir = nullptr;
    size_t irBytes = 0;
    const char* reason = nullptr;
    uint64_t count = 0, done = 0;
    const void* data = nullptr;
    uint64_t dataWords = 0;
    const double* input = nullptr;
    uint64_t inputWidth = 0;
    double* output = nullptr;
    uint64_t outputWidth = 0, seed = 0, repeats = 1;
    pyre_tally* tally = nullptr;
    double threshold = 0;
    // No sample may need it.
    uint64_t (*runOnHost)(void*, uint64_t, uint64_t, double*) = [](void*, uint64_t, uint64_t, double*) {
        return uint64_t{0};
    };
    void* user = nullptr;
};
static_assert(sizeof(ReleasedCall) == 144);

// Gives the output's bytes.
std::string runReleased(const std::string& name, ReleasedCall call) {
    const std::string ir = released(name + ".ir");
    const std::string bytes = released(name + ".data");
    std::vector<uint64_t> data(bytes.size() / sizeof(uint64_t));
    std::memcpy(data.data(), bytes.data(), bytes.size());
    std::vector<double> output(call.count * call.outputWidth);
    call.ir = ir.data();
    call.irBytes = ir.size();
    call.data = data.data();
    call.dataWords = data.size();
    call.output = output.data();
    const pyre_status status = pyre_run_kernel(reinterpret_cast<const pyre_kernel_call*>(&call), nullptr);
    INFO(name << ": " << pyre_error_message());
    REQUIRE(status == PYRE_OK);
    return {reinterpret_cast<const char*>(output.data()), output.size() * sizeof(double)};
}

} // namespace

TEST_CASE("a released profile and its kernels' rates are read whole") {
    const pyre::ProfileStore store(kReleased / "profile.txt");
    CHECK(linesOf(pyre::profileText(store.load())) == linesOf(released("profile.txt")));
    CHECK(linesOf(pyre::profileText(store.ofKernels().load())) == linesOf(released("profile.txt.kernels")));
}

TEST_CASE("released records and rates outlast a command that saves") {
    const ScratchDir folder;
    for (const char* name :
         {"profile.txt", "profile.txt.kernels", "history.jsonl", "recent.jsonl", "verify.json"})
        folder.write(name, released(name));
    // With a number of threads that the release did not have, none of its entries is ours to change.
    const Words environment{"PYRE_PROFILE=" + (folder.path() / "profile.txt").string(), "PYRE_THREADS=3",
                            "PYRE_TARGETS=cpu:all", "OMP_WAIT_POLICY=passive"};
    succeed({{program("pyre"), "train", "--level", "quick", "--ops", "mc", "--max-work", "14"}, environment});

    const std::string history = readFile(folder.path() / "history.jsonl");
    CHECK(history.starts_with(released("history.jsonl")));
    CHECK(history.size() > released("history.jsonl").size());
    for (const char* name : {"profile.txt", "profile.txt.kernels", "recent.jsonl", "verify.json"}) {
        CAPTURE(name);
        std::multiset<std::string> kept = linesOf(released(name));
        // These have the time of their latest use.
        std::erase_if(kept, [](const std::string& line) { return line.starts_with("device "); });
        CHECK(std::ranges::includes(linesOf(readFile(folder.path() / name)), kept));
    }
}

TEST_CASE("a released trace is read whole") {
    const ScratchDir folder;
    const std::string exported = folder.path() / "trace.json";
    const Outcome outcome =
        succeed({{program("pyre"), "report", kReleased / "trace.jsonl", "--strict", "--chrome", exported}});
    CHECK_THAT(outcome.out + outcome.err, Catch::Contains("3 calls in 1 run"));
    CHECK_THAT(readFile(exported), Catch::Contains("small.ash") && Catch::Contains("matmul"));
}

TEST_CASE("kernel IR keeps the numbers that were released") {
#define NAME_OF(name, ...) #name " "
    using Catch::StartsWith;
    CHECK_THAT(
        PYRE_IR_OPS(NAME_OF),
        StartsWith("Constant Sample Seed Repeats Data Table Input Output Add Subtract Multiply Divide Fma "
                   "Negate Abs Sqrt Floor Ceil Trunc Equal NotEqual Less AtMost And Or Xor Not ShiftLeft "
                   "ShiftRight ShiftRightUnsigned Select ToReal ToWhole BitsOf FromBits Philox PhiloxHigh "
                   "Variable Get Set Array Load Store Reserve Require Block Loop If Else End Break Math Draw "
                   "Stream "));
    CHECK_THAT(
        PYRE_IR_MATH(NAME_OF),
        StartsWith("Remainder Power Exp Log Log2 Log10 Sin Cos Tan Asin Acos Atan Atan2 Tanh Hypot Erf "
                   "NormalCdf NormalQuantile Round Min Max "));
    CHECK_THAT(PYRE_IR_DISTRIBUTIONS(NAME_OF),
               StartsWith("Uniform Normal Integer Gamma StudentT Poisson Binomial "));
#undef NAME_OF
}

TEST_CASE("the kernels of a released executable run as kernels, with the same bits") {
    if (!std::filesystem::exists(buildDir() / "lib/pyre/libpyre-llvm.so"))
        skip("there is no code generator");
    setenv("PYRE_PROFILE", "off", 1);
    setenv("PYRE_KERNELS", "require", 1);
    setenv("PYRE_TARGETS", "cpu", 1);
    CHECK(runReleased("map", {.count = 64, .outputWidth = 1, .seed = 42}) == released("map.output"));
    const double starts[] = {0.1, 0.2, 0.3};
    CHECK(runReleased("iterate",
                      {.count = 3, .input = starts, .inputWidth = 1, .outputWidth = 1, .repeats = 50}) ==
          released("iterate.output"));
    pyre_tally tally{};
    tally.size = sizeof tally;
    runReleased("risk", {.count = 10000, .seed = 42, .tally = &tally, .threshold = 0.7});
    CHECK(tally.risky == 1820);
    CHECK(tally.sum == 0x1.450f941fd9074p+12);
    CHECK(tally.spread == 0x1.a31c16567d16cp+8);
    CHECK(tally.tail_sum == 0x1.7ef137156b933p+10);
    CHECK(tally.min == -0x1.dc1ffe32764cp-7);
    CHECK(tally.max == 0x1.7062913fea644p+0);
}
