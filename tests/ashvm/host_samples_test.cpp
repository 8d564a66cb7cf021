// Models that leave some samples to the host, and models that are called many times.
#include "tests/ashvm/ashvm.h"
#include "tests/support/skip.h"

#include <filesystem>
#include <string>

using namespace test;

namespace {

Outcome under(const std::string& policy, const std::string& code) {
    if (!std::filesystem::exists(buildDir() / "lib/pyre/libpyre-llvm.so"))
        skip("the LLVM code generator is not built");
    return ashvm({"-"}, code, {"PYRE_KERNELS=" + policy, "PYRE_PROFILE=off", "PYRE_TARGETS=cpu"});
}

void checkSameAsOrdinary(const std::string& policy, const std::string& code) {
    const Outcome expected = under("off", code);
    const Outcome found = under(policy, code);
    CHECK(found.err == expected.err);
    CHECK(found.status == expected.status);
    CHECK(!expected.out.empty());
    CHECK((found.out == expected.out));
}

} // namespace

TEST_CASE("rare branches leave a function a kernel") {
    checkSameAsOrdinary("require", readFile(sourceDir() / "tests/cases/kernels/rare_branches.ash"));
}

TEST_CASE("recursion of a fixed depth, and the message of an assert, leave no sample to the host") {
    const std::string code = R"(
forge tree(d) { yield d == 0 ? random() : (tree(d - 1) + tree(d - 1)) / 2; }
forge model(i) { local x = tree(4); assert(i < 70, format("{} has {:.3f}", i, x)); yield x; }
say exact(simulate(70, 1, model));
attempt { simulate(71, 1, model); } handle (e) { say e; }
attempt { parallel_map(5, forge(i) { given i == 3 { assert(yes, format("{:d}", i / 2)); } }); } handle (e) { say e; })";
    checkSameAsOrdinary("require", code);
}

TEST_CASE("many samples are handed over in order") {
    checkSameAsOrdinary("require", R"(
forge model(i) { local x = random(); given x < 0.3 { write(str(i % 10)); } yield x; }
say exact(monte_carlo_risk(100001, 0.5, 1, model));
say exact(sum(simulate(100001, 1, model)));
say exact(sum(map(simulate(9000, 1, forge(i) { model(i); yield range(i % 5); }), sum)));)");
}

TEST_CASE("an error that only the host meets is not hidden by a later sample that never ends") {
    CHECK(under("require", R"(attempt {
    parallel_map(5000, forge(i) { given i == 3 { say i; raise format("{}", i + 1); } during i > 3 {} });
} handle (e) { say e; })")
              .out == "3\n4\n");
}

TEST_CASE("pyre_last tells how many samples ended on the host, where, and why") {
    const std::string code = "forge f(i) {\ngiven i % 10 < share { upper(\"a\"); }\nyield i; }\n"
                             "parallel_map(1000, f); say pyre_last().kernel; say pyre_last().kernel_reason;";
    CHECK_THAT(under("require", "local share = 1;" + code).out,
               StartsWith("yes\n") && Contains("100 of 1000 samples") && Contains(":2: the builtin `upper`"));
    CHECK_THAT(under("always", "local share = 9;" + code).out,
               StartsWith("no\n900 of 1000 samples") && Contains(":2: the builtin `upper`"));
    const Outcome outcome = under("require", "local share = 9;" + code);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Contains("900 of 1000 samples") && Contains(":2: the builtin `upper`"));
}

TEST_CASE("results that outgrow their rows are no error under PYRE_KERNELS=require") {
    checkSameAsOrdinary("require",
                        "say map(parallel_map(16, forge(i) { yield range(i < 4 ? 1 : 999); }), sum);");
}

TEST_CASE("a kernel that is used again sees every change to its data") {
    checkSameAsOrdinary("always",
                        readFile(sourceDir() / "tests/cases/kernels/data_changes_between_calls.ash"));
}

TEST_CASE("a kernel follows a function that is defined again at the prompt") {
    std::string entries = "forge f(x) { yield 0; }\nforge g(i) { yield f(i); }\n";
    for (int entry = 0; entry < 150; ++entry)
        entries.append("forge f(x) { yield x + ")
            .append(std::to_string(entry % 2))
            .append("; }\n")
            .append(entry % 25 == 0 ? "say sum(parallel_map(9, g));\n" : "");
    const auto outputUnder = [&](const std::string& policy) {
        return ashvm({}, entries, {"PYRE_KERNELS=" + policy, "PYRE_PROFILE=off"}).out;
    };
    const std::string expected = outputUnder("off");
    CHECK_THAT(expected, Contains("36") && Contains("45"));
    CHECK(outputUnder("always") == expected);
}

TEST_CASE("small calls read a large table in place, and see every change to it") {
    const std::string tables = R"(
local table = linspace(0, 1, 2e6);
local book = map(range(50000), forge(i) { yield {"name": "unread", "size": i % 7, "flows": [i, 1]}; });
forge model(i) { local entry = book[i * 7]; yield table[i * 1000] + entry.size + sum(entry.flows); }
forge report() { attempt { say exact(sum(parallel_map(300, model))); } handle (e) { say e; } }
)";
    const std::string changes = R"(
report(); table[5000] = 17; report(); book[14].size = -1; push(book[21].flows, 5); report();
table = linspace(1, 2, 3e6); report(); book[28] = {"flows": [], "size": 2}; report();
book[35].size = yes; table[1000] = no; report(); book[42].flows[0] = none; report(); book[42] = 1; report();
book[42] = {}; report(); book[42] = book[0]; report(); table = slice(table, 0, 9); report();)";
    // The kernel that reads in place is another than the first.
    const std::string warmUp = R"(
parallel_map(300, model); local first = pyre_last().op; local calls = 0;
during pyre_last().op == first and calls < 1000 { parallel_map(300, model); calls++; }
assert(pyre_last().kernel and pyre_last().op != first);)";
    const Outcome found = under("require", tables + warmUp + changes);
    CHECK(found.err.empty());
    CHECK(found.out == under("off", tables + changes).out);
}
