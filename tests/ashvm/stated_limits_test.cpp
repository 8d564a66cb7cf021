// The limits of docs/limits.md on data, pictures and models, each from both sides. Those on source text are
// in limits_test.cpp.
#include "tests/ashvm/ashvm.h"
#include "tests/support/skip.h"

#include <filesystem>

using namespace test;

namespace {

struct Limit {
    std::string code; // with N for the size
    std::string fits;
    std::string passes;
    std::string refusal;
};

constexpr const char* kHelpers = R"(
    forge series(n) { yield map(range(n), forge(i) { yield [i, 1]; }); }
    forge marks(n) { local all = {}; each i in range(n) { all[str(i)] = i; } yield all; }
    forge nested(n) { local a = []; each i in range(n - 1) { a = [a]; } yield a; }
    forge row(n) { write_file("row.csv", "1" + repeat(",1", n - 1) + "\n"); yield "row.csv"; }
    forge npy(shape, length) {
        local header = "{'descr': '<f8', 'fortran_order': False, 'shape': " + shape + "}";
        write_file("a.npy", chr(147) + "NUMPY" + chr(2) + chr(0) + chr(length % 256) + chr((length >> 8) % 256) +
                            chr(length >> 16) + chr(0) + header + repeat(" ", length - len(header) - 1) + "\n");
        yield "a.npy";
    }
)";

Outcome runIn(const ScratchDir& folder, const std::string& code, const std::string& kernels = "off") {
    return run({{program("ashvm"), "--jit=off", "-"},
                {"PYRE_KERNELS=" + kernels, "PYRE_PROFILE=off", "PYRE_TARGETS=cpu"},
                code,
                folder.path()});
}

// Code of so many parts, in each of which # is its number and @ the next one's.
std::string chainOf(const std::string& pattern, size_t count) {
    std::string text;
    for (size_t i = 0; i < count; ++i)
        for (const char byte : pattern)
            byte == '#' || byte == '@' ? text += std::to_string(i + (byte == '@')) : text += byte;
    return text;
}

} // namespace

TEST_CASE("each limit on data, pictures and draws can be reached, and is named once it is passed") {
    const Limit limit = GENERATE(values<Limit>({
        {"each i in range(N) { stop; }", "2 ** 53", "2 ** 53 + 2", "more than 2^53 elements"},
        {"estimate(2, 1, forge() { yield zeros(N); });", "65536", "65537", "over 65536 parts"},
        {"estimate(2, 1, forge() { local a = 1; each i in range(N) { a = [a]; } yield a; });", "32", "33",
         "over 32 deep"},
        {R"(estimate(2, 1, random, {"quantiles": zeros(N)});)", "16384", "16385", "up to 16384"},
        {R"(estimate(2, 1, forge() { yield zeros(1024); }, {"histogram": range(N + 1)});)", "4096", "4097",
         "up to 4194304"},
        {"read_matrix(row(N));", "1e6", "1e6 + 1", "more than 1000000 cells"},
        {R"(write_matrix("m.txt", [zeros(N)]);)", "1e6", "1e6 + 1", "1000000"},
        {R"-(read_matrix(npy("(" + str(N) + ", 0)", 100));)-", "1e6", "1e6 + 1",
         "more than 1000000 empty rows"},
        {R"-(read_matrix(npy("(0,)", N));)-", "65535", "65536", "the limit is 65535"},
        {R"(parse_json(repeat("[", N) + repeat("]", N));)", "10000", "10001", "more than 10000 deep"},
        {"to_json(nested(N));", "10000", "10001", "more than 10000 deep"},
        {R"(format("{:" + str(N) + "}", 1);)", "10000", "10001", "above 10000"},
        {R"(format("{:." + str(N) + "f}", 1);)", "10000", "10001", "above 10000"},
        {R"(plot_line("p.svg", [1], {"width": N});)", "4000", "4001", "from 200 to 4000"},
        {R"(plot_line("p.svg", [1], {"height": N});)", "200", "199", "from 200 to 4000"},
        {R"(plot_line("p.svg", series(N));)", "1000", "1001", "more than 1000 series"},
        {R"(plot_histogram("p.svg", series(N));)", "20", "21", "the limit is 20"},
        {R"(plot_histogram("p.svg", [1], {"marks": marks(N)});)", "1000", "1001", "at most 1000 labels"},
        {R"(plot_histogram("p.svg", [1, 2], {"bins": N});)", "10000", "10001", "from 1 to 10000"},
        {"monte_carlo_risk(1, 0.5, N);", "2 ** 53", "2 ** 53 + 2", "to 2^53"},
        {"chaos_iterate([1], N);", "2 ** 53", "2 ** 53 + 2", "to 2^53"},
        {"random_int(N);", "2 ** 53", "2 ** 53 + 2", "to 2^53"},
        {"random_binomial(N, 0.5);", "2 ** 53", "2 ** 53 + 2", "to 2^53"},
        {"random_poisson(N);", "2 ** 52", "2 ** 52 + 1", "to 2^52"},
        {"simulate(1, 1, forge() { random_stream(N); });", "2 ** 20 - 1", "2 ** 20", "from 0 to 1048575"},
    }));
    CAPTURE(limit.code);
    const ScratchDir folder;
    const Outcome outcome =
        runIn(folder, kHelpers + ("forge use(N) { " + limit.code + " } use(" + limit.fits +
                                  "); say \"fits\"; use(" + limit.passes + ");"));
    CHECK(outcome.out == "fits\n");
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err.substr(0, outcome.err.find('\n')), Contains(limit.refusal));
}

// Reaching these takes gigabytes. That each refusal is quick shows in the memory that it took.
TEST_CASE("a request past a limit on sizes is refused before any work, and the report names the limit") {
    const auto [code, refusal] = GENERATE(table<std::string, std::string>({
        {R"(repeat("x", 2 ** 31);)", "a string holds at most 2147483647 bytes"},
        {R"(read_file("huge");)", "a string holds at most 2147483647 bytes"},
        {"zeros(2 ** 31);", "an array holds at most 2147483647 elements"},
        {"zeros(2 ** 30, 2 ** 20);", "MiB: three quarters of the machine's memory"},
        {R"(read_csv("huge");)", "larger than 2 GiB"},
        {R"(local wide = zeros(2 ** 14); write_matrix("m.npy", map(wide, forge(x) { yield wide; }));)",
         "larger than 2 GiB"},
    }));
    CAPTURE(code);
    const ScratchDir folder;
    std::filesystem::resize_file(folder.write("huge", ""), size_t{1} << 31);
    const Outcome outcome = runIn(folder, code);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Contains(refusal));
    CHECK(outcome.peakKiB < 512 << 10);
}

TEST_CASE("under ulimit, the report of running out of memory names it") {
    if (kSanitized)
        skip("a sanitizer needs more address space than the limit allows");
    const std::string option = GENERATE("-v", "-d");
    const std::string note = "ulimit " + option + " allows 400000 KiB";
    const std::string limit = "ulimit " + option + " 400000; ";
    CHECK_THAT(inShell(limit + R"("$0" -e "$1")", R"(repeat("x", 1e9);)").err,
               StartsWith("error: out of memory\n") && Contains(note));
    // Before there is a script to blame.
    const ScratchDir folder;
    std::filesystem::resize_file(folder.write("huge.ash", ""), 200 << 20);
    CHECK(inShell("ulimit " + option + R"( 100000; "$0" "$1")", folder.path() / "huge.ash").err ==
          "error: out of memory\n   = ulimit " + option + " allows 100000 KiB\n");
}

TEST_CASE("a function becomes a kernel up to the limits on its size, and past them they are named") {
    if (!std::filesystem::exists(buildDir() / "lib/pyre/libpyre-llvm.so"))
        skip("the LLVM code generator is not built");
    const auto calls = [](size_t count) {
        return chainOf("forge f#(x) { yield f@(x); }", count) + "forge f" + std::to_string(count) +
               "(x) { yield x; } parallel_map([1], f0);";
    };
    const auto branches = [](size_t count) {
        return "parallel_map([1], forge(x) { local y = 0;" + chainOf("given x > # { y = y / x + 1;", count) +
               std::string(count, '}') + "yield y; });";
    };
    const auto operations = [](size_t count) {
        return "parallel_map([1], forge(x) { local y = x;" + chainOf("y = y * x;", count) + "yield y; });";
    };
    const ScratchDir folder;
    CHECK(runIn(folder, operations(19990), "require").err.empty());
    CHECK_THAT(runIn(folder, operations(20000), "require").err, Contains("20000 operations"));
    CHECK(runIn(folder, calls(63), "require").err.empty());
    CHECK_THAT(runIn(folder, calls(64), "require").err, Contains("64 calls"));
    CHECK(runIn(folder, branches(100), "require").err.empty());
    CHECK_THAT(runIn(folder, branches(101), "require").err, Contains("100 branches"));
}
