// The trace of a script, on each engine.
#include "tests/support/skip.h"
#include "tests/trace/traced.h"

#include <csignal>

using namespace test;
namespace fs = std::filesystem;

namespace {

void requirePlugin(const std::string& path) {
    if (!fs::exists(buildDir() / "lib" / path))
        skip(path + " is not built");
}

Command scriptOn(const std::string& engine, const Traced& traced, const std::string& code,
                 const Words& environment = {}) {
    traced.scratch.write("main.ash", code);
    if (engine != "interpreter")
        requirePlugin("ash/libash-native.so");
    if (engine != "executable")
        return {{program("ashvm"), engine == "jit" ? "--jit=always" : "--jit=off", "main.ash"}, environment};
    succeed(traced.with({{program("kiln"), "-g", "main.ash"}}));
    return {{"./main"}, environment};
}

// The listing's lines that come from this line of the script.
std::string linesFrom(const Json& code, int wanted) {
    std::istringstream text(code.at("text").get<std::string>());
    std::string found;
    size_t index = 0;
    for (std::string line; std::getline(text, line); ++index)
        found += code.at("lines").at(index) == wanted ? line + '\n' : "";
    CHECK(index == code.at("lines").size());
    return found;
}

} // namespace

TEST_CASE("calls, time and errors belong to their lines on every engine") {
    const std::string engine = GENERATE("interpreter", "jit", "executable");
    INFO(engine);
    Traced traced;
    // The thread that samples the script also flushes the trace. So between two flushes, line 6 has been
    // sampled.
    traced.record(scriptOn(engine, traced, R"(forge square(m) {
    yield matrix_mul(m, m);
}
forge spin() {
    local path = "run.jsonl";
    each round in range(2) { local size = len(read_file(path)); matrix_mul([[1]], [1]); during len(read_file(path)) == size { } }
    yield path;
}
each i in range(200) { square([[i]]); }
spin();
chaos_iterate([1], 2);
raise "the end";
say "never";
)"),
                  1);
    CHECK(traced.one("script") == Json{{"event", "script"}, {"name", "main.ash"}, {"engine", engine}});
    CHECK_THAT(traced.one("source", {{"id", 1}}).at("text"), Catch::StartsWith("forge square"));
    CHECK(traced.all("call", {{"op", "matmul"}, {"file", 1}, {"line", 2}}).size() == 200);
    CHECK(traced.one("call", {{"op", "chaos"}}).at("line") == 11);
    CHECK(traced.one("line", {{"line", 6}}).at("ns") > 0);
    CHECK(traced.all("line", {{"line", 13}}).empty());
    CHECK(sumOf(traced.all("line"), "ns") <= traced.one("end").at("t"));
    CHECK(traced.one("failure", {{"kind", "error"}, {"message", "the end"}}).at("line") == 12);
    CHECK(traced.all("refusal", {{"tier", "native"}}).size() == (engine == "interpreter" ? 2 : 0));
}

TEST_CASE("the JIT's units have each stage, tied to their source lines") {
    Traced traced;
    const std::string out = traced
                                .record(scriptOn("jit", traced, R"(forge blend(x, y) {
    local a = x * y;
    yield a / 3;
}
say blend(clock() * 0, 2.5);
)"))
                                .out;
    CHECK(out == "0\n");
    const Json unit = traced.one("unit", {{"name", "blend(x, y)"}, {"line", 1}});
    const auto stage = [&](const char* name) {
        return traced.one("code", {{"unit", unit.at("id")}, {"stage", name}});
    };
    CHECK_THAT(linesFrom(stage("bytecode"), 2), Contains("Mul") && !Contains("Div"));
    for (const char* name : {"llvm", "llvm-optimised", "assembly"}) {
        CHECK_THAT(linesFrom(stage(name), 2), Contains("mul") && !Contains("div"));
        CHECK_THAT(linesFrom(stage(name), 3), Contains("div"));
    }
    CHECK(traced.all("compile", {{"compiler", "JIT"}}).front().at("ns") > 0);
}

TEST_CASE("a function that the JIT passes over has a reason, and a wrong guess is a fallback") {
    Traced traced;
    requirePlugin("ash/libash-native.so");
    traced.record({{program("ashvm"), "-e", "forge idle() { yield 1; } say 2;"}});
    CHECK_THAT(traced.one("refusal", {{"name", "idle()"}}).at("reason"),
               Contains("warm-up") || Contains("too little"));

    traced.record(scriptOn("jit", traced,
                           "forge at(a, i) {\n yield a[i] + 1;\n}\nattempt { at([1], 5); } handle (e) { }"));
    CHECK(!traced.all("failure", {{"kind", "fallback"}, {"line", 2}}).empty());
    CHECK(traced.all("failure", {{"kind", "error"}}).empty());
}

TEST_CASE("a kernel has its stages and its cache hit, and a refused function its obstacle") {
    requirePlugin("pyre/libpyre-llvm.so");
    const std::string engine = GENERATE("interpreter", "executable");
    Traced traced;
    const Command command = scriptOn(engine, traced, R"(forge third(x) {
    yield x / 3;
}
forge noisy(x) {
    say matrix_mul([[x]], [[2]]);
    yield x;
}
parallel_map([1, 2, 3], third);
parallel_map([1], noisy);
)",
                                     {"PYRE_KERNELS=always", "PYRE_TARGETS=cpu"});
    traced.record(command);
    const Json id = traced.one("unit", {{"kind", "kernel"}, {"name", "third(x)"}}).at("id");
    CHECK(traced.one("call", {{"op", id}}).at("line") == 8);
    CHECK(traced.one("compile", {{"unit", id}}).at("cache") == "miss");
    for (const char* name : {"bytecode", "kernel-ir", "llvm", "llvm-optimised", "assembly"})
        CHECK_THAT(linesFrom(traced.one("code", {{"unit", id}, {"stage", name}}), 2),
                   Contains("div", Catch::CaseSensitive::No));

    CHECK(!traced.all("refusal", {{"tier", "kernel"}, {"name", "noisy(x)"}, {"line", 5}}).empty());
    CHECK(traced.all("refusal", {{"name", "third(x)"}}).empty());
    const Json ordinary = traced.one("call", {{"line", 9}, {"target", "host"}});
    CHECK(traced.one("unit", {{"id", ordinary.at("op")}}).at("name") == "noisy(x)");
    CHECK(traced.one("call", {{"op", "matmul"}}).at("within") == ordinary.at("id"));

    traced.record(command);
    CHECK(traced.one("compile", {{"unit", id}}).at("cache") == "hit");
    CHECK(traced.all("code", {{"unit", id}, {"stage", "assembly"}}).size() == 1);
}

TEST_CASE("a function that could be a kernel but never pays says so") {
    Traced traced;
    traced.record(scriptOn("interpreter", traced, "parallel_map([1, 2], forge(x) { yield x; });"));
    CHECK_THAT(traced.one("refusal", {{"tier", "kernel"}}).at("reason"), Contains("too "));
}

TEST_CASE("a killed script leaves its trace so far, and an idle one saves what it learned") {
    Traced traced;
    Process process(traced.with(
        scriptOn("interpreter", traced, "chaos_iterate([1], 2); during 1 < 2 { }", {"PYRE_TARGETS=cpu"})));
    const fs::path recent = traced.scratch.path() / "recent.jsonl";
    const auto holdsCall = [](const fs::path& file) {
        return fs::exists(file) && Contains(R"("op":"chaos")").match(readFile(file));
    };
    REQUIRE(await([&] { return holdsCall(recent) && holdsCall(traced.scratch.path() / "run.jsonl"); }));
    process.signal(SIGKILL);
    CHECK(process.wait().status == -SIGKILL);
    traced.read();
    CHECK(traced.all("call").size() == 1);
    CHECK(traced.all("end").empty());
}

TEST_CASE("a trace that cannot be written stops the script before it starts, and checking writes none") {
    const Traced traced;
    const Outcome outcome =
        run(traced.with(scriptOn("interpreter", traced, "say 1;", {"PYRE_TRACE=no/run.jsonl"})));
    CHECK(outcome.status == 1);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, Contains("PYRE_TRACE: cannot write no/run.jsonl: No such file"));
    succeed(traced.with({{program("ashvm"), "--check", "main.ash"}}));
    succeed(traced.with({{program("pyre"), "plan", "mc", "10"}, {"PYRE_TARGETS=cpu"}}));
    CHECK(!fs::exists(traced.scratch.path() / "run.jsonl"));
}
