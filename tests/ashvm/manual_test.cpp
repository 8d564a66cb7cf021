// The manual and the examples stay true.
#include "stdlib/builtins.h"
#include "tests/ashvm/ashvm.h"

using namespace test;
namespace fs = std::filesystem;

namespace {

// Moves `position` past the next block that the fence opens. Empty if there is none.
std::string nextBlock(const std::string& page, const std::string& fence, size_t& position) {
    const size_t opening = page.find(fence, position);
    if (opening == std::string::npos)
        return {};
    const size_t start = opening + fence.size();
    position = page.find("```\n", start) + 4;
    return page.substr(start, position - 4 - start);
}

} // namespace

TEST_CASE("the reference page has every builtin as its table defines it") {
    const std::string page = readFile(sourceDir() / "docs/builtins.md");
    for (const ash::BuiltinGroup& group : ash::standardBuiltins()) {
        std::string table = std::string("## ") + group.title + "\n\n| call | result |\n| --- | --- |\n";
        for (const ash::Builtin& builtin : group.builtins) {
            std::string forms = builtin.signature;
            for (size_t gap = 0; (gap = forms.find(", or ")) != std::string::npos;)
                forms.replace(gap, 5, "`, `");
            table += "| `" + forms + "` | " + builtin.summary + " |\n";
        }
        INFO("docs/builtins.md should hold:\n" << table);
        CHECK(page.find(table) != std::string::npos);
    }
}

TEST_CASE("every Ash sample in the manual runs, and prints the output shown under it") {
    std::vector<fs::path> pages(fs::directory_iterator(sourceDir() / "docs"), {});
    pages.push_back(sourceDir() / "README.md");
    int samples = 0;
    for (const fs::path& path : pages) {
        // The tutorial's samples are parts of files, and tests/install/ follows it whole.
        const std::string page = path.extension() == ".md" && path.stem() != "tutorial" ? readFile(path) : "";
        const ScratchDir folder; // for the files that a page's samples write
        fs::copy(sourceDir() / "examples", folder.path(), fs::copy_options::recursive);
        size_t position = 0;
        for (std::string code; !(code = nextBlock(page, "```ash\n", position)).empty(); ++samples) {
            CAPTURE(path, code);
            const Outcome outcome = run({{program("ashvm"), "-"}, {}, code, folder.path()});
            if (page.compare(position, 9, "\n```text\n") == 0)
                CHECK(outcome.out + outcome.err == nextBlock(page, "```text\n", position));
            else
                CHECK(outcome.status == 0);
        }
    }
    CHECK(samples > 5);
}

TEST_CASE("the tour gives the same answers on one thread and all, with every instruction set") {
    const std::string setting = GENERATE("PYRE_TARGETS=cpu", "PYRE_THREADS=1", "PYRE_ISA=avx2");
    const Outcome outcome = ashvm({sourceDir() / "examples/tour.ash"}, "", {setting});
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out, Contains("rows sum to 1: yes") && Contains("settles at 1.6180250445145683") &&
                                Contains("18382518 of 536870912"));
}
