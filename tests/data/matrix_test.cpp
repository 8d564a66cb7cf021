#include "stdlib/data/numeral.h"
#include "tests/data/desk.h"

#include <cstdlib>
#include <random>

using namespace test;

TEST_CASE("a matrix reads the same from every kind of text") {
    const std::vector<std::string> forms = {
        "1.5,-2,1000\n4,5,6\n",
        "1.5, -2, 1e3\r\n4, 5, 06\r\n",
        "1.5\t-2\t1000\n4\t5\t6",
        "  1.5   -2\t1000 \n    4    5     6\n",
        "1,5 -2 1000\n4 5 6\n",
        "1,5;-2;1.000\n4;5;6\n",
        "1,5;-2;1 000;\n4;5;6;\n",
        "\"1.5\",\"-2\",\"1,000\"\n4,5,6\n",
        "\t1.5,-2,1000\n\t4,5,6\n",
        "a,b,c\n1.5,-2,1000\n\n4,5,6\n",
        "1m,3m,6m\n1.5,-2,1000\n4,5,6\n",
        "x y z\nm s kg\n1.5 -2 1000\n4 5 6\n",
        "Run 12 of 2024\nx y z\n1.5 -2 1000\n4 5 6\n",
        "# seed 1, of 2, \"fast\n1.5 -2 1000\n# later\n4 5 6\n",
        "Results;;;\n;;;\n;a;b;c\n;1,5;-2;1000\n;4;5;6\n",
        inUtf16(u"\uFEFFa\tb\tc\r\n1,5\t-2\t1000\r\n4\t5\t6\r\n", false),
        repeated("# a long preamble\n", 20) + "1.5 -2 1000\n4 5 6\n",
        repeated("# a longer one\n", 300) + "1.5 -2 1000\n4 5 6\n",
    };
    for (const std::string& form : forms)
        checkReads("read_matrix", {{form, "[[1.5, -2, 1000], [4, 5, 6]]"}});
}

TEST_CASE("the corners of a matrix") {
    checkReads("read_matrix",
               {
                   {"", "[]"},
                   {"a,b\n", "[]"},
                   {"7", "[[7]]"},
                   {"1,5\n2,25\n", "[[1, 5], [2, 25]]"},
                   {"1,5\n2,25\n", "[[1.5], [2.25]]", R"({"decimal": ","})"},
                   {"100 200\n300 400\n", "[[100, 200], [300, 400]]"},
                   {"daily close\n1.5\n2\n", "[[1.5], [2]]"},
                   {"nan,inf\n-inf,-0\n", "[[nan, inf], [-inf, -0]]"},
                   {"day,a,b\nMon,1,2\nTue,3,4\n", "[[2, 1], [4, 3]]", R"({"columns": ["b", 1]})"},
                   {"Mon,1,x\nTue,3,y\n", "[[1], [3]]", R"({"columns": [1]})"},
                   {"0,1\n5,6\n7,8\n", "[[5, 6]]", R"({"header": true, "rows": 1})"},
                   {"1\t\t3\n4\t5\t6\n", "[[1, 0, 3], [4, 5, 6]]", R"({"missing": 0})"},
               });
    // The proof of the decimal mark comes long after the rows that the guess is made from.
    Desk desk;
    CHECK_THAT(desk.load("read_matrix", repeated("1.234;2\n", 500) + "0.5;2\n"),
               StartsWith("[[1.234, 2], [1.234, 2]"));
    CHECK_THAT(desk.load("read_matrix", repeated("1.234\t2\n", 500) + "0,5\t2\n"),
               StartsWith("[[1234, 2], [1234, 2]"));
}

TEST_CASE("no row of a matrix is dropped or bent in silence") {
    checkRefuses(
        "read_matrix",
        {
            {"date,a\n2024-01-02,1\n2024-01-03,2\n",
             R"(line 2: "2024-01-02" in the column "date" is not a number)",
             {"[[1], [2]]"}},
            {"1,2x,3\n4,5,6\n",
             R"(line 1: "2x" in the column at position 1)",
             {"[[1, nan, 3], [4, 5, 6]]", "[[4, 5, 6]]", "[[1, 3], [4, 6]]"}},
            {"a\n1x\n2\n", R"(line 2: "1x")"},
            {"a,b\n1,\n2,NA\n", R"(line 2: the column "b" has no value)", {"[[1, nan], [2, nan]]"}},
            {"1,2\n3,4\nsum\n",
             "line 3: this row has 1 cell, but the first rows, from line 1, have 2",
             {"[[1, 2], [3, 4]]"}},
            {"a,b\n1,5,2,5\n", "line 2: this row has 4 cells and the one above has 2", {"[[1, 5, 2, 5]]"}},
            {"v\n1 234\n2 345\n", R"(line 2: "1 234" may be one number)", {"[[1234], [2345]]"}},
            {"1 2\n3 4 5\n", "line 2: this row has 3 cells"},
            {"2\n1 2\n3 4\n", "line 2: this row has 2 cells", {"[[2]]", "[[1, 2], [3, 4]]"}},
            {"price\n1,5\n2,25\n", R"(line 2: "1,5" may be one number or several)", {"[[1.5], [2.25]]"}},
            {"1;2\n3;1.234\n", R"(line 2: "1.234" may have a decimal mark)", {"[[1, 2], [3, 1.234]]"}},
            {"1,2\n#N/A,3\n", "line 2: the column at position 0 has no value"},
            {"1,2\n3,1e999\n", R"(line 2: "1e999")"},
            {"a,b\nx,y\nu,v\n", R"(line 2: "x")"},
        });
}

TEST_CASE("every number is read as the nearest double") {
    std::mt19937_64 random(7);
    int plain = 0;
    for (int round = 0; round < 30'000; ++round) {
        std::string text =
            std::to_string(random() >> random() % 64) + std::to_string(random() >> random() % 64).substr(1);
        text.resize(round % 3 == 0 ? std::min(text.size(), 1 + random() % 9) : text.size());
        if (round % 5 != 0)
            text.insert(random() % (text.size() + 1), ".");
        if (round % 4 == 0)
            text += "e" + std::to_string(static_cast<int>(random() % 600) - 340);
        const double nearest = std::strtod(text.c_str(), nullptr);
        double inLine = 0;
        const bool isPlain =
            ash::data::readPlainLine("-" + text + "\n12345678", ',', '.', {&inLine, 1}) != nullptr;
        if (ash::data::readNumeral(text).value != nearest || (isPlain && inLine != -nearest))
            FAIL(text);
        plain += isPlain;
    }
    CHECK(plain > 20'000);
}
