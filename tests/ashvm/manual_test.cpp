// The manual and the examples stay true.
#include "stdlib/builtins.h"
#include "tests/ashvm/ashvm.h"
#include "tests/support/manual.h"

#include <set>

using namespace test;
namespace fs = std::filesystem;

namespace {

// The page without its samples, in which #include would pass for a heading.
std::string proseOf(const fs::path& page) {
    std::string prose;
    bool inSample = false;
    std::istringstream lines(readFile(page));
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("```"))
            inSample = !inSample;
        else if (!inSample)
            prose += line + "\n";
    }
    return prose;
}

// The targets of its links. Quoted code is skipped, since a C++ lambda looks like one.
std::vector<std::string> linksOf(const fs::path& page) {
    std::vector<std::string> links;
    bool inCode = false;
    const std::string text = proseOf(page);
    for (size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '`')
            inCode = !inCode;
        else if (!inCode && text.compare(at, 2, "](") == 0)
            links.push_back(text.substr(at + 2, text.find(')', at) - at - 2));
    }
    CAPTURE(page);
    CHECK_FALSE(inCode); // a stray quote would hide the links after it
    return links;
}

// As GitHub makes them from the headings.
std::set<std::string> anchorsOf(const fs::path& page) {
    std::set<std::string> anchors;
    std::istringstream lines(proseOf(page));
    for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with('#'))
            continue;
        std::string anchor;
        for (const unsigned char letter : line.substr(line.find(' ') + 1))
            if (std::isalnum(letter) || letter == ' ' || letter == '-' || letter == '_')
                anchor += static_cast<char>(letter == ' ' ? '-' : std::tolower(letter));
        anchors.insert(anchor);
    }
    return anchors;
}

} // namespace

TEST_CASE("the reference page has every builtin as its table defines it") {
    const std::string page = readFile(sourceDir() / "docs/builtins.md");
    for (const ash::BuiltinTopic& topic : ash::topicsOf(ash::standardBuiltins())) {
        std::string table = "## " + std::string(topic.title) + "\n\n| call | result |\n| --- | --- |\n";
        for (const ash::Builtin* builtin : topic.builtins) {
            std::string forms = builtin->signature;
            for (size_t gap = 0; (gap = forms.find(", or ")) != std::string::npos;)
                forms.replace(gap, 5, "`, `");
            table += "| `" + forms + "` | " + builtin->summary + " |\n";
        }
        INFO("docs/builtins.md should hold:\n" << table);
        CHECK(page.find(table) != std::string::npos);
    }
}

TEST_CASE("every Ash sample in the manual runs, and prints the output shown under it") {
    int count = 0;
    for (const std::string& page : manualPages()) {
        // The tutorial's samples are parts of files, and tests/install/ follows it whole.
        if (page == "docs/tutorial.md")
            continue;
        const ScratchDir folder; // for the files that a page's samples write
        fs::copy(sourceDir() / "examples", folder.path(), fs::copy_options::recursive);
        const std::vector<Sample> samples = samplesIn(page);
        for (auto sample = samples.begin(); sample != samples.end(); ++sample) {
            if (sample->language != "ash")
                continue;
            CAPTURE(page, sample->text);
            const Outcome outcome = run({{program("ashvm"), "-"}, {}, sample->text, folder.path()});
            const auto next = sample + 1;
            if (next != samples.end() && next->followsSample && next->language == "text")
                CHECK(outcome.out + outcome.err == next->text);
            else
                CHECK(outcome.status == 0);
            ++count;
        }
    }
    CHECK(count > 5);
}

TEST_CASE("the manual's session at the prompt goes as shown") {
    std::istringstream lines(sampleWith("docs/command-line.md", "ash> "));
    std::string typed, shown;
    for (std::string line; std::getline(lines, line);) {
        const bool isTyped = line.starts_with("ash> ") || line.starts_with("...> ");
        (isTyped ? typed : shown) += line.substr(isTyped ? 5 : 0) + "\n";
    }
    const Outcome outcome = ashvm({}, typed);
    CHECK(outcome.out + outcome.err == shown);
}

TEST_CASE("the manual's run of tests goes as shown") {
    const ScratchDir folder;
    folder.write("tests/returns_test.ash", "");
    folder.write("tests/risk_test.ash",
                 "forge tail(xs) { yield xs[0]; }\nlocal xs = [0.04];\n\nassert_equal(tail(xs), 0.05);\n");
    CHECK("$ ashvm --test tests\n" +
              run({{program("ashvm"), "--test", "tests"}, {}, "", folder.path()}).out ==
          sampleWith("docs/scripts.md", "$ ashvm --test"));
}

TEST_CASE("every link within the manual leads to a file and a heading") {
    for (const std::string& page : manualPages()) {
        for (const std::string& link : linksOf(sourceDir() / page)) {
            if (link.starts_with("https://"))
                continue;
            CAPTURE(page, link);
            const size_t hash = link.find('#');
            const fs::path target =
                hash == 0 ? sourceDir() / page : (sourceDir() / page).parent_path() / link.substr(0, hash);
            REQUIRE(fs::exists(target));
            if (hash != std::string::npos)
                CHECK(anchorsOf(target).contains(link.substr(hash + 1)));
        }
    }
}

TEST_CASE("the tour gives the same answers on one thread and all, with every instruction set") {
    const std::string setting = GENERATE("PYRE_TARGETS=cpu", "PYRE_THREADS=1", "PYRE_ISA=avx2");
    const Outcome outcome = ashvm({sourceDir() / "examples/tour.ash"}, "", {setting});
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out, Contains("rows sum to 1: yes") && Contains("settles at 1.6180250445145683") &&
                                Contains("18382518 of 536870912"));
}
