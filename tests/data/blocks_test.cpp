// Where a block ends must change neither what is read nor what is refused.
#include "tests/data/desk.h"
#include "vm/vm.h"

#include <chrono>
#include <fstream>
#include <random>

using namespace test;
using namespace ash::data;
using namespace std::string_literals;

namespace {

using Reader = Value (*)(ash::Vm&, Source, const TableOptions&);

std::string outcomeOf(Desk& desk, Reader reader, Source bytes, const TableOptions& options = {}) {
    try {
        return desk.show(reader(desk.vm, std::move(bytes), options));
    } catch (const ash::Refusal& refusal) {
        return "line " + std::to_string(refusal.line) + ": " + refusal.reason;
    }
}

// Half are longer than the rows from which the layout is guessed. A few of a table's cells are odd.
std::string randomTable(std::mt19937& random) {
    const auto oneOf = [&](const std::vector<std::string>& choices) {
        return choices[random() % choices.size()];
    };
    const std::vector<std::string> numbers = {"7", "-12", "3.25", "1.234", "1e3", "\"4\"", " 5 "};
    const std::vector<std::string> odd = {
        "",        "NA", "\"1,5\"", "007",  "é€😀", "\"a\r\nb\"\"\nc\"", "\"\n\n8\n\"", "\"open",
        "\"a\" b", "\n", "\r",      "\xE9", "\0"s,  "\n# a \"note\n",    "1,2",         "1;2"};
    const std::string separator = oneOf({",", ";", "\t", " "});
    const std::string lineEnd = oneOf({"\n", "\r\n", "\r", "\r\r\n"});
    const size_t rows = random() % 2 ? random() % 8 : 200 + random() % 40;
    const size_t columns = 1 + random() % 3;
    const size_t kindsOfNumber = 1 + random() % numbers.size();
    std::string text = oneOf({"", "", "\uFEFF", "Title" + lineEnd + lineEnd, "# note" + lineEnd});
    for (size_t row = 0; row <= rows; ++row)
        for (size_t column = 0; column < columns; ++column) {
            const bool isOdd = random() % (rows * columns + 1) == 0;
            text += isOdd      ? oneOf(odd)
                    : row == 0 ? std::string(1, "abc"[column])
                               : numbers[random() % kindsOfNumber];
            text += column + 1 < columns ? separator : row < rows ? lineEnd : oneOf({lineEnd, "", "\x1A"});
        }
    return text;
}

} // namespace

TEST_CASE("random tables read the same in blocks of any size") {
    const Reader reader = GENERATE(as<Reader>{}, readRecords, readTextMatrix);
    Desk desk;
    std::mt19937 random(11);
    int refused = 0;
    constexpr int kRounds = 600;
    for (int round = 0; round < kRounds; ++round) {
        const std::string text = randomTable(random);
        TableOptions options;
        options.skip = random() % 8 == 0 ? std::optional(random() % 3) : std::nullopt;
        options.missing = random() % 4 == 0 ? std::optional(0.0) : std::nullopt;
        const size_t blockBytes = 1 + random() % (round % 2 ? 8 : 300);
        CAPTURE(text, blockBytes, options.skip.value_or(0));
        const std::string whole = outcomeOf(desk, reader, Source::ofBytes(text), options);
        const std::string pieced =
            outcomeOf(desk, reader,
                      round % 8 == 0 ? Source::ofFile(desk.write("f", text), blockBytes)
                                     : Source::ofBytes(text, blockBytes),
                      options);
        REQUIRE(pieced == whole);
        refused += whole.starts_with("line ");
    }
    CHECK(refused > kRounds / 10);
    CHECK(refused < kRounds * 9 / 10);
}

TEST_CASE("an error far into a file names its line") {
    const std::string rows = "a;b\r\n" + repeated("1.5;2\r\n", 60'000);
    checkRefuses("read_matrix", {{rows + "x;2\r\n", R"(line 60002: "x" in the column "a")"},
                                 {rows + "1;\"2\r\n3;4\r\n", "line 60002: a quote opens here"}});
    checkRefuses("read_csv",
                 {{rows + "3;4,5", R"(line 60002: "4,5" has another decimal mark than "1.5" on line 2)"},
                  {rows + "1\r\n", "line 60002: this row has 1 cell, but line 1 has 2"},
                  {"\n1\n" + rows + "\0"s, "line 60004: there is a NUL byte"}});
}

TEST_CASE("a file that is cut short under the reader is refused") {
    Desk desk;
    Source bytes = Source::ofFile(desk.write("f", repeated("1,2\n", 100)), 16);
    std::filesystem::resize_file(desk.path() / "f", 200);
    CHECK_THAT(outcomeOf(desk, readTextMatrix, std::move(bytes)), Contains("became shorter"));
}

TEST_CASE("a file that is rewritten or grows under the reader is refused") {
    Desk desk;
    const std::string path = desk.write("f", repeated("1,2\n", 100));
    std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) - std::chrono::seconds(1));
    Source bytes = Source::ofFile(path, 16);
    std::fstream(path).seekp(GENERATE(200, 400)) << "3,4\n";
    CHECK_THAT(outcomeOf(desk, readRecords, std::move(bytes)), Contains("changed while it was being read"));
}

TEST_CASE("a comment of too many cells does not end a matrix") {
    checkReads("read_matrix", {{"1,2\n# " + repeated(",", 1'000'000) + "\n3,4\n", "[[1, 2], [3, 4]]",
                                R"({"separator": ","})"}});
}
