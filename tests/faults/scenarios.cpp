#include "scenarios.h"

namespace faults {

namespace {

constexpr const char* kGenerator = "lib/pyre/libpyre-llvm.so";
constexpr const char* kNative = "lib/ash/libash-native.so";
constexpr const char* kFrontEnd = "share/pyre/app.js";

// It is long enough for unused code to be freed.
std::string session() {
    const std::string entries =
        "@import <./helper.ash>;\nforge f(x) { yield {\"k\": forge() { yield x; }}; }\n"
        "local kept = f(helper.twice(2));\nsay oops;\nhelp(f)\n";
    return entries + std::string(70, '\n') + entries + "kept.k()\n";
}

Scenario built(const std::string& name, const std::string& script) {
    return {.name = name,
            .script = script,
            .environment = {"PYRE_KERNELS=off"},
            .command = {"../program"},
            .preparation = {"kiln", "main.ash", "-o", "../program"},
            .needs = kNative};
}

Scenario ofKiln(const std::string& name, std::vector<std::string> options) {
    options.insert(options.begin(), {"kiln", "-O0", "main.ash"});
    return {.name = name,
            .script = "product.ash",
            .command = options,
            .needs = kNative,
            .onlyFiles = true,
            .slow = true};
}

Scenario ofTool(const std::string& name, std::vector<std::string> options, const std::string& needs = "") {
    options.insert(options.begin(), {"pyre", name});
    return {.name = name,
            .script = "models.ash",
            .command = options,
            .preparation = {"PYRE_TRACE=../run.jsonl", "PYRE_PROFILE=off", "ashvm", "main.ash"},
            .needs = needs,
            .varies = name != "report",
            .forgets = name == "forget",
            .onlyFiles = true,
            .slow = true};
}

Scenario forgetLater() {
    Scenario scenario = ofTool("forget", {});
    scenario.name = "forget-later";
    scenario.outdated = true;
    return scenario;
}

} // namespace

std::vector<Scenario> scenarios() {
    const std::vector<std::string> small{"--ops=mc", "--max-work=12"};
    return {
        {"language", "language.ash"},
        {"data", "data.ash"},
        {"pictures", "pictures.ash"},
        {"numbers", "numbers.ash"},
        {"calls", "models.ash", {"PYRE_KERNELS=off"}},
        {"traced", "models.ash", {"PYRE_KERNELS=off", "PYRE_TRACE=log.jsonl"}},
        {.name = "prompt",
         .script = "helper.ash",
         .command = {"ashvm", "--jit=off"},
         .input = session(),
         .varies = true},
        {.name = "kernels",
         .script = "kernel.ash",
         .environment = {"PYRE_KERNELS=always"},
         .needs = kGenerator,
         .slow = true},
        {.name = "cached",
         .script = "models.ash",
         .environment = {"PYRE_KERNELS=always"},
         .needs = kGenerator,
         .remembers = true,
         .slow = true},
        {.name = "search", .script = "search.ash", .environment = {"PYRE_TARGETS"}, .slow = true},
        {.name = "jit",
         .script = "loop.ash",
         .command = {"ashvm", "--jit=always", "main.ash"},
         .needs = kNative,
         .slow = true},
        built("executable", "language.ash"),
        built("executable-data", "data.ash"),
        built("executable-calls", "models.ash"),
        ofKiln("kiln", {"-o", "old-program"}),
        ofKiln("kiln-object", {"--emit=obj", "-o", "new.o"}),
        ofKiln("kiln-bundle", {"--bundle", "bundle"}),
        ofTool("report", {"../run.jsonl", "-o", "old.html", "--chrome", "new.json"}, kFrontEnd),
        ofTool("verify", {small[0], small[1], "--html", "old.html"}, kFrontEnd),
        ofTool("train", {small[0], small[1], "--level=quick"}),
        ofTool("check", small),
        ofTool("forget", {}),
        forgetLater(),
    };
}

} // namespace faults
