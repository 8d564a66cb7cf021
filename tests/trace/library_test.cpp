// The trace of a program that calls libpyre without a script.
#include "runtime/trace/line.h"
#include "tests/simulated_cuda/environment.h"
#include "tests/trace/traced.h"

#include <fcntl.h>
#include <random>
#include <set>
#include <sys/file.h>
#include <unistd.h>

using namespace test;

TEST_CASE("any bytes become a JSON string, and sound UTF-8 stays as it is") {
    const std::string sound = "a\"b\\c\n\t\x01\x7f é € \xF0\x9F\x94\xA5";
    CHECK(Json::parse(pyre::jsonString(sound)) == sound);
    CHECK(pyre::jsonString("\xC0\x80") == R"("\ufffd\ufffd")");
    CHECK(pyre::jsonString("\xED\xA0\x80") == R"("\ufffd\ufffd\ufffd")");
    std::mt19937 random(8);
    for (int round = 0; round < 5000; ++round) {
        std::string bytes(random() % 7, '\0');
        for (char& byte : bytes)
            byte = static_cast<char>(random() % 2 ? random() : 0x80 + random() % 0x40);
        if (!Json::accept(pyre::jsonString(bytes)))
            FAIL(pyre::jsonString(bytes));
    }
}

TEST_CASE("each call has its time, its target, every prediction and a reason") {
    Traced traced;
    traced.record(guest({"calls"}, {"PYRE_TARGETS=cpu"}));
    CHECK(traced.one("trace").at("version") == 1);
    CHECK(traced.one("call", {{"op", "mc"}}).at("predictions") ==
          Json{{"cpu:1", nullptr}, {"cpu:all", nullptr}});

    // After a slow first call the next may try all threads, so their rates have to be known too.
    traced.record(guest({"calls"}, {"PYRE_TARGETS=cpu:all"}));
    traced.record(guest({"calls"}, {"PYRE_TARGETS=cpu"}));
    REQUIRE(traced.all("call").size() == 3);
    uint64_t free = 0;
    for (const Json& call : traced.all("call")) {
        CHECK(call.at("t") >= free);
        free = call.at("t").get<uint64_t>() + call.at("ns").get<uint64_t>();
        CHECK(call.at("predictions").at(call.at("target").get<std::string>()) > 0);
        CHECK(!call.at("reason").get<std::string>().empty());
    }
    CHECK(traced.one("end").at("t") >= free);
    CHECK(traced.all("memory").back().at("resident") > 1 << 20);
    CHECK_THAT(traced.one("device", {{"id", "cpu:all"}}).at("name"), Contains("2 threads"));
}

TEST_CASE("calls from many threads each get a whole line, and a forked child writes none") {
    Traced traced;
    traced.record(guest({"threads", "2"}, {"PYRE_TARGETS=cpu"}));
    std::set<uint64_t> ids;
    for (const Json& call : traced.all("call"))
        ids.insert(call.at("id").get<uint64_t>());
    CHECK(ids.size() >= 16 * 2);
    CHECK(*ids.rbegin() == traced.all("call").size());
    CHECK(ids.size() == traced.all("call").size());

    traced.record(guest({"fork"}, {"PYRE_TARGETS=cpu"}));
    CHECK(traced.all("trace").size() == 1);
    CHECK(traced.all("end").size() == 1);
}

TEST_CASE("a GPU's start, its pieces and its loss are in the trace") {
    Traced traced;
    traced.record(guest({"calls"}, withFakeGpus("start_ms=20,lose=1", {"PYRE_TARGETS=cuda,vulkan"})));
    CHECK(traced.one("warmup", {{"target", "cuda:0"}, {"step", "start and self-check"}}).at("ns") >=
          20'000'000);
    CHECK_THAT(traced.one("failure", {{"target", "cuda:0"}}).at("message"), Contains("was lost"));
    const Json lost = traced.one("piece", {{"failure", "the device was lost"}});
    CHECK_THAT(traced.one("call", {{"id", lost.at("call")}}).at("reason"), Contains("redone"));
    CHECK(!traced.all("piece", {{"call", lost.at("call")}, {"target", "vulkan:0"}}).empty());
}

TEST_CASE("transfers account for the data of a call on each kind of GPU") {
    const std::string kind = GENERATE("cuda", "vulkan");
    Words environment = simulatedCuda();
    environment.push_back("PYRE_TARGETS=" + kind);
    Traced traced;
    if (run(traced.with(guest({"samples"}, environment))).status != 0)
        skip("there is no usable " + kind + " device");
    traced.record(guest({"calls"}, environment));
    const Json call = traced.one("call", {{"op", "chaos"}});
    const uint64_t bytes = sizeof(double) * std::stoul(call.at("shape").get<std::string>());
    const Json fields{{"call", call.at("id")}, {"target", kind + ":0"}};
    CHECK(sumOf(traced.all("piece", fields), "items") * sizeof(double) == bytes);
    for (const char* direction : {"in", "out"}) {
        Json directed = fields;
        directed["direction"] = direction;
        CHECK(sumOf(traced.all("transfer", directed), "bytes") >= bytes);
        CHECK(sumOf(traced.all("transfer", directed), "bytes") < bytes + 1024);
    }
}

TEST_CASE("a file that is not a trace is left alone, and one that is in use is not shared") {
    Traced traced;
    const std::string path = traced.scratch.write("run.jsonl", "{\"data\":1}\n");
    const Outcome refused = run(traced.with(guest({"calls"}, {})));
    CHECK_THAT(refused.err, Contains("status 5") && Contains("holds something other than a trace"));
    CHECK(readFile(path) == "{\"data\":1}\n");
    CHECK_THAT(run(traced.with(guest({"calls"}, {"PYRE_TRACE=no/run.jsonl"}))).err, Contains("No such file"));

    const int holder = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    REQUIRE(flock(holder, LOCK_EX) == 0);
    const std::string notice = succeed(traced.with(guest({"calls"}, {}))).err;
    close(holder);
    REQUIRE_THAT(notice, Contains("another process is writing"));
    const size_t name = notice.rfind("run.");
    traced.read(notice.substr(name, notice.size() - name - 1));
    CHECK(traced.all("call").size() == 3);
}

TEST_CASE("a trace that runs out of room ends, and the program goes on") {
    const Traced traced;
    Command command = guest({"threads", "2"}, {"PYRE_TARGETS=cpu", "PYRE_PROFILE=off"});
    command.arguments.insert(command.arguments.begin(), {"bash", "-c", R"(ulimit -f 1 && exec "$0" "$@")"});
    CHECK_THAT(succeed(traced.with(command)).err,
               Contains("ends here, and the program goes on: File too large"));
}
