// `pyre report` on traces that are written out here. The page itself is tested in a browser.
#include "tests/runtime/guest/guest.h"

#include <csignal>
#include <fcntl.h>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <sys/stat.h>
#include <unistd.h>

using Catch::Contains;
using Json = nlohmann::json;
using namespace test;

namespace {

const std::string kHeader = R"({"event":"trace","version":1})"
                            "\n";
const std::string kEnd = R"({"event":"end","t":9000000})"
                         "\n";
const std::string kCall =
    R"({"event":"call","id":1,"t":1005,"ns":2000,"op":"mc","shape":"9","target":"cpu:1",)"
    R"("predictions":{"cpu:1":1900,"cpu:all":null},"file":1,"line":4})"
    "\n";
const std::string kShared = R"({"event":"source","id":1,"name":"a \"b\".ash","text":"say 1;"}
{"event":"warmup","t":0,"ns":500,"target":"cuda:0","step":"start"}
{"event":"piece","call":2,"t":4000,"ns":900,"target":"cpu:all","items":5}
{"event":"transfer","call":2,"t":4000,"ns":100,"target":"cuda:0","direction":"in","bytes":64}
{"event":"piece","call":2,"t":4000,"ns":800,"target":"cuda:0","items":4}
{"event":"call","id":2,"t":3900,"ns":1100,"op":"mc","shape":"9","target":"cpu:all+cuda:0"}
{"event":"compile","t":10,"ns":700,"compiler":"JIT","unit":"f"}
{"event":"compile","t":20,"ns":700,"compiler":"JIT","unit":"g"}
{"event":"memory","t":5,"resident":4096}
)";

class Desk {
public:
    Command report(Words words) const {
        words.insert(words.begin(), {program("pyre"), "report"});
        return {words, {}, "", scratch.path()};
    }

    Outcome exportOf(const std::string& trace, const Words& more = {}) const {
        scratch.write("run.jsonl", trace);
        Words words{"run.jsonl", "--chrome", "run.json"};
        words.insert(words.end(), more.begin(), more.end());
        return run(report(words));
    }

    Json exported() const { return Json::parse(readFile(scratch.path() / "run.json")).at("traceEvents"); }
    long files() const { return std::distance(std::filesystem::directory_iterator(scratch.path()), {}); }

    ScratchDir scratch;
};

} // namespace

TEST_CASE(
    "the Trace Event export puts each event on its track, and overlapping ones on threads of their own") {
    const Desk desk;
    REQUIRE(desk.exportOf(kHeader + kShared + kCall + kEnd).status == 0);
    std::map<int, std::string> threads;
    std::map<std::string, Json> slices;
    for (const Json& event : desk.exported()) {
        if (event.at("name") == "thread_name")
            threads[event.at("tid")] = event.at("args").at("name");
        else if (event.at("ph") != "M")
            slices[threads[event.at("tid")] + "/" + event.at("name").get<std::string>()] = event;
    }
    Words names;
    for (const auto& [name, event] : slices)
        names.push_back(name);
    CHECK(names == Words{"/memory", "calls/mc 9", "compilers (2)/JIT: g", "compilers/JIT: f", "cpu:1/mc 9",
                         "cpu:all/piece of call 2", "cuda:0 transfers/copy in", "cuda:0/piece of call 2",
                         "cuda:0/start"});
    const Json& call = slices["cpu:1/mc 9"];
    CHECK(call.at("ts") == 1.005);
    CHECK(call.at("dur") == 2.0);
    CHECK(call.at("args").at("predictions") == Json{{"cpu:1", 1900}});
    CHECK(call.at("args").at("file") == "a \"b\".ash");
    CHECK(slices["/memory"].at("args").at("resident") == 4096);
}

TEST_CASE("a damaged line is counted and skipped, and --strict makes it an error") {
    const auto [line, why] = GENERATE(table<std::string, std::string>({
        {kCall.substr(0, 40), "not a whole JSON object"},
        {"[1]", "not a whole JSON object"},
        {std::string("{\"event\":\"end\",\"t\":1}\0x", 23), "not a whole JSON object"},
        {"{\"event\":\"device\",\"id\":\"\xff\"}", "not a whole JSON object"},
        {"{\"a\":" + std::string(100000, '['), "not a whole JSON object"},
        {R"({"t":1})", "names no event"},
        {R"({"event":"end"})", "the end lacks 't'"},
        {R"({"event":"end","t":-1})", "'t' is not a whole number"},
        {R"({"event":"end","t":1e999})", "not a whole JSON object"},
        {R"({"event":"code","unit":"f","stage":"s","text":"","lines":[[1]]})", "'lines' is not an array"},
    }));
    const Desk desk;
    const std::string trace = kHeader + line + "\n" + kCall + kEnd;
    const Outcome strict = desk.exportOf(trace, {"--strict"});
    CHECK(strict.status == 1);
    CHECK_THAT(strict.err, Contains("run.jsonl:2: this line is damaged") && Contains(why));
    CHECK(desk.files() == 1);

    const Outcome lenient = desk.exportOf(trace);
    CHECK(lenient.status == 0);
    CHECK_THAT(lenient.out, Contains("1 call in 1 run"));
    CHECK_THAT(lenient.err, Contains("skipped 1 damaged line (line 2: ") && Contains(why));
}

TEST_CASE("a trace that is cut off or scrambled anywhere gives a sound export") {
    const Desk desk;
    const std::string whole = kHeader + kShared + kCall + kEnd;
    const Outcome cut = desk.exportOf(whole.substr(0, whole.size() - kEnd.size() - 9));
    CHECK_THAT(cut.err, Contains("skipped 1 damaged line") && Contains("has no last line"));

    std::mt19937 random(8);
    std::string scrambled;
    for (int copy = 0; copy < 500; ++copy) {
        std::string one = whole;
        for (int change = 0; change < 8; ++change)
            one[random() % one.size()] = one[random() % one.size()];
        scrambled += one.substr(kHeader.size());
    }
    REQUIRE(desk.exportOf(kHeader + scrambled).status == 0);
    const Json exported = desk.exported();
    CHECK(exported.size() > 1000);

    // A leading space sends every line past the reader's shortcut, to the JSON library.
    std::string spaced = kHeader + ' ';
    for (const char letter : scrambled)
        spaced += letter == '\n' ? "\n " : std::string(1, letter);
    REQUIRE(desk.exportOf(spaced).status == 0);
    CHECK((desk.exported() == exported));
}

TEST_CASE("events and fields of a later release are passed over, and a later version is refused") {
    const Desk desk;
    const std::string later = R"({"event":"weather","sky":[{"a":true}]}
{"event":"end","t":5,"mood":[[1.5]]}
)";
    CHECK(desk.exportOf(kHeader + later, {"--strict"}).err.empty());
    const Outcome newer = desk.exportOf(R"({"event":"trace","version":2})");
    CHECK(newer.status == 1);
    CHECK_THAT(newer.err, Contains("version 2, and this release reads version 1"));
}

TEST_CASE("a report that cannot be made says why, and harms no file") {
    const Desk desk;
    desk.scratch.write("run.jsonl", kHeader + kEnd);
    desk.scratch.write("empty.jsonl", "");
    desk.scratch.write("notes.txt", "say 1;\n");
    const std::string kept = desk.scratch.write("out.json", "kept");
    const auto [words, message] = GENERATE(table<Words, std::string>({
        {{"absent.jsonl", "--chrome", "out.json"}, "cannot read absent.jsonl: No such file"},
        {{".", "--chrome", "out.json"}, "cannot read .: Is a directory"},
        {{"run.jsonl", "empty.jsonl", "--chrome", "out.json"}, "empty.jsonl is empty"},
        {{"notes.txt", "--chrome", "out.json"}, "notes.txt is not a trace"},
        {{"run.jsonl", "--chrome", "no/out.json"}, "cannot write no/out.json"},
        {{"run.jsonl", "-o", "./run.jsonl"}, "would overwrite the trace"},
        {{"run.jsonl", "-o", "out.json", "--chrome", "out.json"}, "both name"},
    }));
    const Outcome outcome = run(desk.report(words));
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Contains(message));
    CHECK(readFile(kept) == "kept");
    CHECK(desk.files() == 4);
}

TEST_CASE("a long report shows progress, and a stopped one writes nothing") {
    const Desk desk;
    const std::string pipe = desk.scratch.path() / "run.jsonl";
    REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    Process report(desk.report({"run.jsonl", "--chrome", "run.json", "--json", "--progress"}));
    const int feed = open(pipe.c_str(), O_WRONLY | O_CLOEXEC);
    const std::string lines = kHeader + std::string(8 << 20, '\n');
    REQUIRE(write(feed, lines.data(), lines.size()) == static_cast<ssize_t>(lines.size()));
    REQUIRE(report.awaitText(R"("event":"progress")"));
    report.signal(SIGINT);
    close(feed);
    CHECK(report.wait().status == 130);
    CHECK(desk.files() == 1);
}
