#include "tests/ashvm/ashvm.h"
#include "tests/ashvm/terminal.h"
#include "tests/support/skip.h"

#include <csignal>

using namespace test;

namespace {

class Prompt : public Terminal {
public:
    explicit Prompt(const ScratchDir& home, const std::string& setting = "NO_COLOR=1")
        : Terminal({{program("ashvm")},
                    {"HOME=" + home.path().string(), "XDG_STATE_HOME", "TERM=xterm", "LC_ALL=C", setting}}) {
        await("ash> ");
    }

    // What the line printed, without its own echo or the next prompt.
    std::string enter(const std::string& keys, const std::string& nextPrompt = "ash> ") {
        type(keys + "\r");
        await("\r\n");
        const std::string seen = await(nextPrompt);
        return seen.substr(0, seen.size() - nextPrompt.size());
    }
};

} // namespace

TEST_CASE("a bare exit leaves the prompt, unless the name is the user's") {
    const Outcome outcome = ashvm({}, "1\nexit\n2\n");
    CHECK(outcome.out == "1\n");
    CHECK(outcome.status == 0);
    CHECK(ashvm({}, "local exit = 7\nexit\n2\n").out == "7\n2\n");
}

TEST_CASE("from a pipe, the prompt echoes expressions and nothing else") {
    const Outcome outcome =
        ashvm({}, "local x = 2\nx * 21\nx;\n\"a\\n\"\n{\"k\": none}\nstr(x);\nstr(x)\nsay x\n\nx = 3; x");
    CHECK(outcome.out == "42\n2\n\"a\\n\"\n{\"k\": none}\n\"2\"\n2\n3\n");
    CHECK(outcome.err.empty());
    CHECK(outcome.status == 0);
}

TEST_CASE("unfinished input continues") {
    CHECK(ashvm({}, "forge f(a,\n b) {\n yield a +\n b;\n}\nf(1, 2)\nsay \"x\ny\";\n/* note\n*/ 5\n").out ==
          "3\nx\ny\n5\n");
    CHECK(ashvm({}, "given no { say 1; }\notherwise { say 2; }\ngiven yes { say 3; }\nsay 4;\n").out ==
          "2\n3\n4\n");
    CHECK_THAT(ashvm({}, "say [1,\n").err, Contains("the '[' at <input 1>:1:5 is still open"));
}

TEST_CASE("functions and variables can be redefined") {
    CHECK(
        ashvm({},
              "local k = 1;\nforge f() { yield k; }\nforge g() { yield f() * 10; }\ng()\nlocal k = 2;\ng()\n"
              "forge f() { yield 7; }\ng()\nforge k() { yield 5; }\nk()\nlocal f = 9;\nf\n")
            .out == "10\n20\n70\n5\n9\n");
    CHECK_THAT(ashvm({}, "forge f() {}\nforge g() { f(); }\nforge f(x) {}\ng()\n").err,
               Contains("function expected 1 args, got 0"));
}

TEST_CASE("the prompt survives errors, and input that does not compile leaves no trace") {
    const Outcome outcome =
        ashvm({}, "local a = [1];\nforge f() { yield 1; }\na[5]\nforge f() { yield 2; } local b = oops;\n"
                  "forge loop() { loop(); } loop();\nsay $;\nf() + a[0]\nb\nexit(4)\nsay 1;\n");
    CHECK(outcome.out == "2\n");
    CHECK_THAT(outcome.err, Contains("index out of bounds") && Contains("stack overflow") &&
                                Contains("undefined variable: b"));
    CHECK(outcome.status == 4);
}

TEST_CASE("freeing unused code keeps all that names, values and warnings lead to") {
    const ScratchDir folder;
    folder.write("shapes.ash", "local made = {\"side\": 3}; forge area() { yield made.side ** 2; }");
    folder.write("broken.ash", "forge lost() { yield 1; } local bad = [][0];");
    // Enough for several rounds, with functions and constants that take the addresses of the freed ones.
    std::string churn;
    for (int round = 0; round < 150; ++round) {
        const std::string n = std::to_string(round);
        churn += round % 50 == 0 ? "forge g()" : "forge g(x)";
        churn.append(" { yield {\"k").append(n).append("\": \"v").append(n).append("\"}; }\n");
        churn += round % 10 == 0 ? "local fresh = oops;\n@import <./broken.ash>;\nlocal g = 1;\n" : "";
    }
    const std::string before = R"(@import <./shapes.ash>;
        forge f() { yield "first"; }
        forge caller() { yield f(); }
        forge f() { yield {"old": "second"}; }
        local box = [f];
        forge f() { yield "third"; }
        local kept = {};
        kept.adder = map([5], forge(n) { yield forge(x) { yield x + n + [][x - 1]; }; })[0];
        kept.record = {"price": 2, "name": "coal"};
        local rate = 1;
        local scaled = 0;
        scaled = forge(x) { yield x * rate; };
        rate = 2;
        rate = 3;
        say caller();
    )";
    const std::string after =
        R"(say [caller(), box[0](), kept.record.price, keys(kept.record), shapes.area()];
        say scaled(1);
        help(f)
        kept.adder(1)
    )";
    const std::string jit = GENERATE("--jit=off", "--jit=always");
    const Outcome outcome =
        run({{program("ashvm"), jit}, {"ASH_GC_STRESS=1"}, before + churn + after, folder.path()});
    CHECK(outcome.out == "third\n[\"third\", {\"old\": \"second\"}, 2, [\"price\", \"name\"], 9]\n1\n"
                         "f()\n  Declared at <input 6>:1:15.\n");
    CHECK_THAT(outcome.err, Contains("the lambda at <input 12>:1:18 copied rate") &&
                                Contains("the assignment at <input 13>:1:9") &&
                                Contains("yield x + n + [][x - 1]"));
}

TEST_CASE("a long session does not grow") {
    if (kSanitized)
        skip("a sanitizer holds freed memory back");
    std::string session = R"(forge kiB() {
        yield num(trim(split(split(read_file("/proc/self/status"), "RssAnon:")[1], "kB")[0])); }
        )";
    for (int round = 0; round < 10000; ++round) {
        const std::string n = std::to_string(round);
        session.append("forge f() { yield {\"k" + n + "\": forge() { yield \"").append(n);
        session.append(200, 'x').append("\"; }}; }\nlocal f = f;\nlocal wrong = oops" + n + ";\n");
        session += round == 1000 ? "local early = kiB();\n" : "";
    }
    CHECK(std::stoi(ashvm({"--jit=off"}, session + "kiB() - early\n").out) < 256);
}

TEST_CASE("a huge value is shortened") {
    const std::string out = ashvm({}, "local row = map(split(repeat(\"x\", 1000), \"\"), len);\nrow\n"
                                      "map(row, forge(x) { yield row; })\nrepeat(\"y\", 1e6)\n")
                                .out;
    CHECK(out.size() < 3000);
    CHECK_THAT(out, Contains("1, ... 980 more]\n") && Contains("yyy...\" (1000000 bytes)"));
}

TEST_CASE("the prompt after a script keeps its names, and can import") {
    const ScratchDir folder;
    folder.write("lib.ash", "local n = [][0];");
    folder.write("main.ash", "local rate = 3; forge twice(x) { yield 2 * x; } raise \"stopped\";");
    const Outcome outcome =
        run({{program("ashvm"), "-i", "main.ash"},
             {},
             "twice(rate)\n@import <./lib.ash>;\nwrite_file(\"lib.ash\", \"local n = 8;\");\n"
             "@import <./lib.ash>\nlib.n\ninput()\ndata\n",
             folder.path()});
    CHECK(outcome.out == "6\n8\n\"data\"\n");
    CHECK_THAT(outcome.err, Contains("stopped") && Contains("index out of bounds"));
}

TEST_CASE("help explains builtins, keywords and the user's names") {
    const auto help = [](const std::string& lines) { return ashvm({}, lines).out; };
    CHECK_THAT(help("help"), Contains("matrix_mul") && Contains("otherwise"));
    CHECK_THAT(help("help(push)"), StartsWith("push(array, value)\n  Appends"));
    CHECK_THAT(help("help(\"during\");"), StartsWith("during condition"));
    CHECK_THAT(help("forge area(w, h) {}\nhelp(area)"), StartsWith("area(w, h)"));
    CHECK_THAT(help("local n = 4;\nhelp(n)"), Contains("a number (4)"));
    CHECK_THAT(help("help(psuh)"), Contains("Did you mean 'push'?"));
    CHECK_THAT(help("help(pi)"), Contains("The constant 3.14"));
    CHECK(help("forge help(x) { yield x; }\nhelp(5)") == "5\n");
}

TEST_CASE("on a terminal, lines are edited, continued and completed") {
    const ScratchDir home;
    Prompt prompt(home);
    CHECK(prompt.enter("1 + 3\x1b[D\x1b[D\x7f*") == "3\r\n");
    CHECK(prompt.enter("local portfolio = {", "...> ").empty());
    CHECK(prompt.enter("\"weight\": \"é\"};").empty());
    CHECK(prompt.enter("portf\t.w\t") == "\"é\"\r\n");
    CHECK(prompt.enter("matrix_\t([[2]], [4])") == "[8]\r\n");
    prompt.type("pyre_\t");
    CHECK_THAT(prompt.await("ash> "), Contains("pyre_info  pyre_last  pyre_plan"));
    prompt.type("\x15\x04");
    CHECK(prompt.exitStatus() == 0);
}

TEST_CASE("history lasts from one session to the next, and a newer file is left alone") {
    const ScratchDir home;
    const std::string name = ".local/state/ash/history";
    {
        Prompt first(home);
        first.enter("6 * 7");
        CHECK(first.enter("\x1b[A") == "42\r\n");
    }
    CHECK(Prompt(home).enter("\x1b[A + 1") == "43\r\n");
    CHECK(readFile(home.path() / name) == "ash-history 1\n6 * 7\n6 * 7 + 1\n");
    home.write(name, "ash-history 2\nlater\n");
    CHECK(Prompt(home).enter("5") == "5\r\n");
    CHECK(readFile(home.path() / name) == "ash-history 2\nlater\n");
}

TEST_CASE("Ctrl-C drops a line, or stops what runs and keeps the state") {
    const ScratchDir home;
    Prompt prompt(home);
    prompt.enter("local n = 0;");
    prompt.enter("say [", "...> ");
    prompt.awaitSleep();
    prompt.type("\x03");
    prompt.await("ash> ");
    for (const std::string work : {"during yes {}", "monte_carlo_risk(2 ** 52, 0.5);", "input();"}) {
        prompt.type("n++; say upper(\"go\"); " + work + "\r");
        prompt.await("GO\r\n");
        if (work == "input();")
            prompt.awaitSleep();
        prompt.type("\x03");
        CHECK_THAT(prompt.await("ash> "), Contains("interrupted"));
    }
    CHECK(prompt.enter("n") == "3\r\n");
}

TEST_CASE("Ctrl-C ends a wait for input whichever thread receives it") {
    const ScratchDir home;
    Prompt prompt(home, "PYRE_TARGETS=cpu");
    prompt.enter("monte_carlo_risk(50000000, 0.5);");
    const int worker = std::stoi(prompt.enter("pop(sort(map(list_dir(\"/proc/self/task\"), num)))"));
    prompt.type("say upper(\"go\"); input();\r");
    prompt.await("GO\r\n");
    prompt.awaitSleep();
    REQUIRE(kill(worker, SIGINT) == 0); // Linux prefers the thread that is named
    CHECK_THAT(prompt.await("ash> "), Contains("interrupted"));
}

TEST_CASE("a long compute call shows a progress bar, which is erased") {
    const ScratchDir home;
    Prompt prompt(home, "PYRE_THREADS=1");
    prompt.type("monte_carlo_risk(2 ** 42, 0.5);\r");
    CHECK_THAT(prompt.await("s left"), Contains("\rmonte_carlo_risk [.") && Contains("%, about"));
    prompt.type("\x03");
    CHECK_THAT(prompt.await("interrupted"), Contains("\r\x1b[K"));
}

TEST_CASE("the bar of a long estimate shows the running mean and its error") {
    const ScratchDir home;
    Prompt prompt(home, "PYRE_THREADS=1");
    prompt.type("estimate(2 ** 42, 1, forge() { yield {\"loss\": 7.25 + random() / 100}; });\r");
    CHECK_THAT(prompt.await("s left"), Contains("%, mean of loss 7.25") && Contains(" +- "));
    prompt.type("\x03");
    CHECK_THAT(prompt.await("interrupted"), Contains("\r\x1b[K"));
}

TEST_CASE("errors have colour on a terminal, unless NO_COLOR is set") {
    const ScratchDir home;
    CHECK_THAT(Prompt(home, "NO_COLOR").enter("oops"), Contains("\x1b[1;31merror:"));
    CHECK_THAT(Prompt(home).enter("oops"), Contains("error: undefined") && !Contains("\x1b["));
}

TEST_CASE("a stale lambda is a warning at the prompt, and an error in a script") {
    const std::string code =
        "local spot = 1;\nlocal model = forge() { yield spot; };\nspot = 2;\nsay model();\n";
    const Outcome prompted = ashvm({}, code);
    CHECK(prompted.out == "1\n");
    CHECK_THAT(prompted.err,
               StartsWith("warning: model still has the old value of spot\n  --> <input 4>:1:5") &&
                   Contains("assignment at <input 3>:1:1"));
    const Outcome checked = ashvm({"--check", "-"}, code);
    CHECK_THAT(checked.err, StartsWith("error: model"));
    CHECK(prompted.status == 0);
    CHECK(checked.status == 1);
}
