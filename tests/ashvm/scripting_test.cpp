#include "tests/ashvm/ashvm.h"

#include <csignal>

using namespace test;

TEST_CASE("the two streams keep their order, with and without line ends") {
    const std::string code = R"(write("a"); write_error(1); say [2]; say_error("b"); write(none);)";
    CHECK(inShell(R"("$0" -e "$1" 2>&1)", code).out == "a1[2]\nb\nnone");
    CHECK(script(code).err == "1b\n");
    CHECK(inShell(R"("$0" -e "$1" 2>/dev/full)", code).status == 0);
    CHECK(inShell(R"("$0" -e "$1" >/dev/full)", "write(1);").status == 1);
}

TEST_CASE("env tells an empty variable from a missing one") {
    CHECK(ashvm({"-e", R"(say [env("A"), env("B", 1), env("C"), env("C", 2), env("A=x")];)"}, "",
                {"A=x=y", "B=", "C"})
              .out == "[\"x=y\", \"\", none, 2, none]\n");
}

TEST_CASE("ashvm --test runs each test file by itself, and sums up") {
    const ScratchDir project;
    project.write("t/a_test.ash", R"(say "quiet"; assert(input() == "");)");
    project.write("t/deep/b_test.ash", "say \"context\";\nassert_equal([1, 2], [1, 3]);");
    project.write("t/c_test.ash", "local;");
    project.write("t/d_test.ash", R"(say repeat("long\n", 100000); exit(3);)");
    for (const char* other : {"t/helper.ash", "t/.old/x_test.ash", "t/ash.libs/x/x_test.ash"})
        project.write(other, "exit(1);");
    std::filesystem::create_directory_symlink("..", project.path() / "t/deep/up");
    const auto test = [&](std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), {program("ashvm"), "--test"});
        return run({arguments, {}, "unread\n", project.path()});
    };

    const Outcome all = test({"t"});
    CHECK(all.status == 1);
    CHECK_THAT(all.out,
               StartsWith("ok    t/a_test.ash\nFAIL  t/c_test.ash (exit status 1)\n    error: ") &&
                   Contains("d_test.ash (exit status 3)\n    ...\n") &&
                   Contains("    context\n    error: assertion failed: at [1], expected 3, got 2\n") &&
                   Contains("t/deep/b_test.ash:2") && Contains("\n4 files: 1 passed, 3 failed\n") &&
                   !Contains("quiet"));
    CHECK(test({}).out == all.out);

    const Outcome one = test({"--jit=off", "t/a_test.ash"});
    CHECK(one.status == 0);
    CHECK(one.out == "ok    t/a_test.ash\n1 file: 1 passed, 0 failed\n");

    std::filesystem::create_directory(project.path() / "empty");
    CHECK(test({"empty"}).status == 1);
    CHECK_THAT(test({"empty"}).err, Contains("no *_test.ash file in empty"));
    CHECK_THAT(test({"gone"}).err, Contains("cannot open gone"));
    CHECK(test({"-e", "say 1;"}).status == 2);
}

TEST_CASE("Ctrl-C ends --test and the test that is running") {
    const ScratchDir project;
    project.write("a_test.ash", "");
    project.write("b_test.ash", "during yes { }");
    Process process({{program("ashvm"), "--test"}, {}, "", project.path()});
    REQUIRE(process.awaitText("ok    a_test.ash"));
    process.signal(SIGINT);
    CHECK(process.wait().status == 130);
}
