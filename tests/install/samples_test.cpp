// The manual's shell samples, typed into an installed tree.
#include "tests/install/elsewhere.h"

using namespace test;

namespace {

// Those that are left out build the project, need privileges, or take minutes.
std::string commandsOf(const std::string& page) {
    std::string commands;
    for (const Sample& sample : samplesIn(page)) {
        std::istringstream lines(sample.language == "sh" ? sample.text : "");
        for (std::string line; std::getline(lines, line);) {
            const auto has = [&](const char* words) { return line.find(words) != std::string::npos; };
            if (!has("./dev ") && !has("sudo ") && !has("perf ") && !has("pyre train") && !has("pyre verify"))
                commands += line + "\n";
        }
    }
    return commands;
}

// Gives what they print.
std::string follow(const Elsewhere& home, const std::string& page) {
    home.install();
    return home.must(
        "export PREFIX=$PWD/ash PATH=$PWD/ash/bin:$PATH; ln -s ash build; ln -s ash/share/ash/examples\n" +
        commandsOf(page));
}

} // namespace

TEST_CASE("the README's commands run") {
    requireKiln();
    requirePlainBuild();
    const Elsewhere home;
    CHECK_THAT(follow(home, "README.md"), Contains("cpu:1"));
    CHECK_THAT(home.must("./tour"), Contains("rows sum to 1: yes"));
}

TEST_CASE("the commands on the page of kiln run") {
    requireKiln();
    requirePlainBuild();
    requireTool("gdb");
    const Elsewhere home;
    home.write("model.ash", "say argv();" + std::string(11, '\n') + "say clock() > 0;\n");
    CHECK_THAT(follow(home, "docs/kiln.md"),
               StartsWith("[\"./model\", \"1000\"]\nyes\n") && Contains("model.ash, line 12"));
}

TEST_CASE("the commands on the page of the pyre tool run") {
    CHECK_THAT(follow(Elsewhere(), "docs/pyre-tool.md"), Contains("2048x2048x2048"));
}

TEST_CASE("the commands on the page of traces run") {
    if (!fs::exists(sourceDir() / "tools/dashboard/node_modules"))
        skip("the front end is not built");
    const Elsewhere home;
    home.write("risk.ash", "say matrix_mul([[1, 2]], [30, 6]);");
    CHECK_THAT(follow(home, "docs/trace.md"), StartsWith("[42]\n"));
    CHECK((fs::exists(home.path() / "run.html") && fs::exists(home.path() / "both.html")));
}
