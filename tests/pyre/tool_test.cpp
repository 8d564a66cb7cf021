#include "tests/runtime/guest/guest.h"
#include "tests/support/skip.h"

#include <csignal>
#include <nlohmann/json.hpp>
#include <sstream>

using Catch::Contains;
using Json = nlohmann::json;
using namespace test;

namespace {

std::vector<Json> linesOf(const std::string& text) {
    std::vector<Json> objects;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);)
        objects.push_back(Json::parse(line));
    return objects;
}

// Throws if any line is not an object with an event.
std::vector<Json> eventsOf(const std::string& output, const std::string& name) {
    std::vector<Json> events = linesOf(output);
    std::erase_if(events, [&](const Json& event) { return event.at("event").get<std::string>() != name; });
    return events;
}

// A machine with a profile of its own, two threads and no GPU but the fakes that are asked for.
class Machine {
public:
    explicit Machine(const std::string& fakes = "devices=0")
        : environment(withFakeGpus(
              fakes, {"PYRE_PROFILE=" + file("profile.txt"), "PYRE_THREADS=2", "OMP_WAIT_POLICY=passive"})) {}

    Command pyre(const std::string& line) const {
        Command command{{program("pyre")}, environment};
        std::istringstream words(line);
        for (std::string word; words >> word;)
            command.arguments.push_back(word);
        return command;
    }

    std::string text(const std::string& line) const { return succeed(pyre(line)).out; }
    Json last(const std::string& line) const { return linesOf(text(line + " --json")).back(); }
    std::string file(const std::string& name) const { return scratch.path() / name; }

    ScratchDir scratch;
    Words environment;
};

} // namespace

TEST_CASE("help lists the commands, and each command's options") {
    const Machine machine;
    for (const char* command : {"help", "info", "plan", "check", "train", "verify", "bench", "forget"}) {
        CHECK_THAT(machine.text("help"), Contains(std::string("\n  ") + command + ' '));
        CHECK_THAT(machine.text(std::string("help ") + command), Contains(std::string("pyre ") + command));
    }
    CHECK_THAT(machine.text("train --help"), Contains("--round-pause"));
    CHECK(machine.last("help train").at("event") == "help");
}

TEST_CASE("a wrong command line exits 2 and says what is wrong") {
    const auto [line, message] = GENERATE(table<std::string, std::string>({
        {"", "a command is needed"},
        {"trian", "'trian' is not a command"},
        {"help trian", "'trian' is not a command"},
        {"info extra", "extra"},
        {"plan", "op is required"},
        {"plan sort 5", "matmul, chaos and mc"},
        {"plan matmul 2 3", "matmul M K N"},
        {"plan mc 0", "at least 1"},
        {"plan chaos 5 1.5", "not a whole number"},
        {"train --level extreme", "quick"},
        {"train --step 13", "from 1 to 12"},
        {"train --repeats 0", "from 1 to 50"},
        {"train --max-work 41", "from 12 to 40"},
        {"train --max-probe nan", "--max-probe"},
        {"train --gpu-load 0", "from 1 to 100"},
        {"train --rounds 1001", "from 1 to 1000"},
        {"train --ops matmul,fft", "'fft'"},
        {"train --targets gpu", "cuda:N"},
        {"train --auto --no-verify", "excludes"},
    }));
    const Machine machine;
    const Outcome outcome = run(machine.pyre(line));
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Contains(message));
    CHECK(eventsOf(run(machine.pyre(line + " --json")).out, "error").size() == 1);
}

TEST_CASE("info says why a device is left out, and how to teach an empty profile") {
    const Machine machine("wrong=1");
    CHECK_THAT(machine.text("info"), Contains("failed its self-check") && Contains("pyre train") &&
                                         Contains(machine.file("profile.txt")));
    const Json info = machine.last("info");
    CHECK(info.at("profile") == machine.file("profile.txt"));
    CHECK(info.at("rates").empty());
    std::string usable;
    for (const Json& device : info.at("devices")) {
        CHECK(device.at("usable") == device.at("reason").get<std::string>().empty());
        usable += device.at("id").get<std::string>() + (device.at("usable") ? "+ " : "- ");
    }
    CHECK(usable == "cpu:1+ cpu:all+ cuda:0- vulkan:0- ");
}

TEST_CASE("what train learns shows in info, plan and check, until it is forgotten") {
    const Machine machine("devices=1");
    CHECK(machine.last("plan mc 1e5").at("seconds").at("cpu:1").is_null());

    const std::string output = machine.text(
        "train --level quick --max-probe 100 --max-work 18 --targets cpu,cuda --no-verify --json");
    CHECK(eventsOf(output, "probe").size() == 3 * 3 * 7); // targets, sizes, shapes
    const Json rates = machine.last("info").at("rates");
    CHECK(rates.size() >= 3 * 3 * 6);
    CHECK(rates.at(0).at("op") == "matmul");
    CHECK(rates.at(0).at("shape") == "16x16x16");
    CHECK(rates.at(0).at("work") == 4096);
    CHECK_THAT(machine.text("info"),
               Contains("winner") && Contains("GFLOP/s") && Contains("off against the CPU"));

    const Json plan = machine.last("plan matmul 20 30 40");
    CHECK(plan.at("shape") == "20x30x40");
    CHECK(plan.at("seconds").at("cuda:0") > 0);
    CHECK(plan.at("seconds").at("vulkan:0").is_null());

    const std::string profile = readFile(machine.file("profile.txt"));
    const std::string checked = machine.text("check --max-work 18 --json");
    CHECK(linesOf(checked).back().at("cases") == eventsOf(checked, "case").size());
    CHECK(readFile(machine.file("profile.txt")) == profile);
    const std::vector<Json> history = linesOf(readFile(machine.file("history.jsonl")));
    REQUIRE(history.size() == 2);
    CHECK((history[0].at("version") == 1 && history[0].at("command") == "train" &&
           history[1].at("command") == "check"));

    machine.text("forget");
    CHECK(machine.last("info").at("rates").empty());
}

TEST_CASE("train keeps a round only if it is no worse, and stops on small gains") {
    const Machine machine;
    const std::vector<Json> rounds =
        eventsOf(machine.text("train --auto --rounds 5 --max-work 16 --ops mc,chaos --json"), "round");
    REQUIRE(!rounds.empty());
    int smallGains = 0;
    for (const Json& round : rounds) {
        CHECK(smallGains < 2);
        const double gain =
            round.at("old").at("penalty").get<double>() - round.at("new").at("penalty").get<double>();
        CHECK(round.at("kept") == (gain >= 0 || round.at("only_gaps")));
        smallGains = round.at("kept") && gain < 0.3 ? smallGains + 1 : 0;
    }
    CHECK((rounds.size() == 5 || smallGains == 2));
}

TEST_CASE("measurements beat an empty profile, however badly they score") {
    // The one probe is held up, so its predictions are far worse than none.
    const Machine machine("busy=4096");
    const Json round =
        eventsOf(machine.text("train --step 12 --max-work 18 --ops mc --targets cuda --json"), "round").at(0);
    CHECK(round.at("new").at("penalty") > round.at("old").at("penalty"));
    CHECK(round.at("kept") == true);
    CHECK(machine.last("info").at("rates").size() == 1);
}

TEST_CASE("train's options limit what it does") {
    const Machine machine;
    const std::string small = "train --no-verify --ops mc --targets cpu:1 ";
    CHECK(machine.last(small + "--step 2 --max-work 20 --max-probe 100").at("probes") == 5);
    CHECK(machine.last(small + "--step 1 --max-work 40 --max-probe 0.001").at("probes") < 16);
    CHECK(linesOf(machine.text(small + "--max-work 14 --quiet --json")).size() == 1);
    CHECK(machine.last(small + "--step 1 --max-work 14 --pause 50").at("seconds") >= 0.15);

    machine.text(small + "--reset --max-work 12 --repeats 5");
    const Json rates = machine.last("info").at("rates");
    REQUIRE(rates.size() == 1);
    CHECK(rates[0].at("samples") == 5);

    for (const Json& probe :
         eventsOf(machine.text("train --no-verify --ops chaos --targets cpu:1 --max-mem 1 --json"), "probe"))
        CHECK(std::stod(probe.at("shape").get<std::string>()) * 16 <= 1e6);

    // A tenth of the threads, a tenth of the time.
    const std::string gentle =
        machine.text("train --no-verify --ops mc --cpu-load 10 --step 12 --max-work 24 --repeats 1 --json");
    const std::vector<Json> probes = eventsOf(gentle, "probe");
    CHECK(probes.back().at("target") == "cpu:1");
    CHECK(linesOf(gentle).back().at("seconds") >= 10 * probes.back().at("seconds").get<double>());
}

TEST_CASE("a signal stops training tidily, and keeps only what was verified") {
    const int number = GENERATE(SIGINT, SIGTERM);
    const Machine machine;
    Process unverified(machine.pyre("train --pause 60000 --json"));
    REQUIRE(unverified.awaitText("\"start\""));
    unverified.signal(number);
    CHECK(unverified.wait().status == 128 + number);
    CHECK(machine.last("info").at("rates").empty());

    Process forever(machine.pyre("train --forever --round-pause 0 --ops mc --max-work 15 --json"));
    REQUIRE(forever.awaitText("\"kept\":true"));
    forever.signal(number);
    const Outcome outcome = forever.wait();
    CHECK(linesOf(outcome.out).back().at("event") == "stopped");
    CHECK(!machine.last("info").at("rates").empty());
    CHECK(linesOf(readFile(machine.file("history.jsonl"))).at(0).at("mode") == "forever");
}

TEST_CASE("a newer profile is neither trained nor forgotten") {
    const Machine machine;
    machine.scratch.write("profile.txt", "pyre-profile 9\n");
    for (const char* line : {"train --reset", "forget"}) {
        const Outcome outcome = run(machine.pyre(line));
        CHECK(outcome.status == 1);
        CHECK_THAT(outcome.err, Contains("later release"));
    }
    CHECK(readFile(machine.file("profile.txt")) == "pyre-profile 9\n");
}

TEST_CASE("verify passes on the CPU, and records its matrix") {
    const Machine machine;
    const Json summary = machine.last("verify --ops matmul,chaos,mc");
    CHECK((summary.at("passed") > 100 && summary.at("failed") == 0 && summary.at("skipped") == 2));
    const Json record = Json::parse(readFile(machine.file("verify.json")));
    CHECK(record.at("version") == 1);
    CHECK(record.at("cells").size() == summary.at("passed"));
    CHECK(record.at("cells").at(0).at("peak_bytes") > 0);
}

TEST_CASE("verify and bench exit 1 on wrong bits") {
    // From the first piece on, or from just after the self-check.
    const Outcome early = run(Machine("wrong=1").pyre("verify --ops mc --max-work 12 --targets cpu:1,cuda"));
    CHECK(early.status == 1);
    CHECK_THAT(early.out, Contains("FAIL    cuda:0: failed its self-check"));

    const Machine machine("wrong=7");
    const Outcome late = run(machine.pyre("verify --ops matmul,mc --max-work 12 --targets cuda"));
    CHECK(late.status == 1);
    CHECK_THAT(late.out, Contains("c[0][0] is ") && Contains("samples are risky, not"));
    const Outcome bench = run(machine.pyre("bench --targets cuda --ops matmul"));
    CHECK(bench.status == 1);
    CHECK_THAT(bench.out, Contains("wrong answer") && !Contains("FLOP/s"));
}

TEST_CASE("bench gives a rate for each operation on each target") {
    const std::vector<Json> rows =
        eventsOf(Machine().text("bench --ops matmul,chaos,mc --max-work 12 --json"), "bench");
    REQUIRE(rows.size() == 6);
    for (const Json& row : rows)
        CHECK(row.at(row.at("op") == "matmul" ? "gflops" : "items_per_second") > 0);
}

TEST_CASE("verify and bench cover kernels, and see wrong ones") {
    CHECK(Machine("").last("verify --ops kernel --targets cuda").at("passed") > 50);
    CHECK_THAT(Machine("").text("bench --ops kernel --targets cuda --max-probe 0.001"),
               Contains("samples/s"));
    for (const std::string command : {"verify", "bench"}) {
        const Outcome wrong =
            run(Machine("miscompute=1").pyre(command + " --ops kernel --targets cuda --max-work 12"));
        CHECK(wrong.status == 1);
        CHECK_THAT(wrong.out, Contains("has the sum") && !Contains("samples/s"));
    }
}

TEST_CASE("verify runs kernels with each instruction set") {
    if (!std::filesystem::exists(buildDir() / "lib/pyre/libpyre-llvm.so"))
        skip("the generator of CPU code is not built");
    const Machine machine;
    Command command = machine.pyre("verify --ops kernel --targets cpu --json --case");
    command.arguments.emplace_back("gathers");
    CHECK(eventsOf(succeed(command).out, "cell").size() == 2);
    if (machine.text("info").find("portable kernels") != std::string::npos)
        return;
    command.arguments.back() = "gathers, with portable";
    CHECK(eventsOf(succeed(command).out, "cell").at(0).at("status") == "pass");
}

TEST_CASE("a command without a usable target, or with a senseless variable, exits 1") {
    Machine machine;
    const Outcome none = run(machine.pyre("bench --targets cuda"));
    CHECK(none.status == 1);
    CHECK_THAT(none.err, Contains("cuda:0: no device"));
    machine.environment.emplace_back("PYRE_ISA=mmx");
    const Outcome senseless = run(machine.pyre("info"));
    CHECK(senseless.status == 1);
    CHECK_THAT(senseless.err, Contains("avx512, avx2, neon, portable"));
}
