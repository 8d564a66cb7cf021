// A column has one type, chosen from all its cells.
#include "stdlib/data/amount.h"
#include "tests/data/desk.h"

#include <cstdlib>
#include <random>

using namespace test;

namespace {

using Spellings = std::vector<std::pair<std::string, std::string>>;

void checkCells(const Spellings& spellings) {
    for (const auto& [cell, value] : spellings)
        checkReads("read_csv", {{"n|x\n1|" + cell + "\n", "n,x / 1," + value}});
}

void checkStayText(const std::vector<std::string>& cells) {
    for (const std::string& cell : cells)
        checkCells({{cell, '"' + cell + '"'}});
}

} // namespace

TEST_CASE("amounts are numbers") {
    checkCells({{"$310.50", "310.5"},
                {"12,5 €", "12.5"},
                {"€12,5", "12.5"},
                {"12.5\u00A0€", "12.5"},
                {"£1,234.50", "1234.5"},
                {"-$5", "-5"},
                {"$-5", "-5"},
                {"US$ 7", "7"},
                {"R$ 3,10", "3.1"},
                {"CHF 1'234.50", "1234.5"},
                {"12 EUR", "12"},
                {"USD12.50", "12.5"},
                {"1 234,5 zł", "1234.5"},
                {"kr. 9,95", "9.95"},
                {"₹12,34,567", "1234567"},
                {"１２００円", "1200"},
                {"12,- €", "12"},
                {"Fr. 12.–", "12"},
                {"$ -", "0"},
                {"$.50", "0.5"},
                {"(1.50)", "-1.5"},
                {"($1,234.50)", "-1234.5"},
                {"$ (5)", "-5"},
                {"1.50-", "-1.5"},
                {"–1.5", "-1.5"},
                {"－１２．５", "-12.5"},
                {"١٢٫٥", "12.5"},
                {"2.78%", "0.0278"},
                {"-0,5 %", "-0.005"},
                {"(5.2%)", "-0.052"},
                {"%5", "0.05"},
                {"+1.5％", "0.015"},
                {"2,5‰", "0.0025"},
                {"1e-1%", "0.001"},
                {"1,234.5%", "12.345"}});
    checkStayText({"USD3", "R 100", "5k", "12M", "65+", "(-5)", "(5", "--5", "$5 €", "5%%", "$000", "(030)",
                   "1-2", "$", "A 5"});
}

TEST_CASE("a percentage is the number nearest to its fraction") {
    std::mt19937_64 random(3);
    for (int round = 0; round < 5000; ++round) {
        const std::string digits =
            std::to_string(random() % 2000) + "." + std::to_string(random() >> random() % 64);
        if (ash::data::readAmount(digits + "%").numeral.value !=
            std::strtod((digits + "e-2").c_str(), nullptr))
            FAIL(digits);
    }
    CHECK(ash::data::readAmount("2,785%", ',').numeral.value == 0.02785);
}

TEST_CASE("every number of a file has a say in its decimal mark") {
    const std::string prices = "\"Day\",\"Last\",\"Change\"\n\"02.01.2024\",\"41,250\",\"1,10%\"\n";
    checkReads("read_csv", {{prices, R"(Day,Last,Change / "2024-01-02",41.25,0.011)"},
                            {"a;b\n1.250;2,50 €\n", "a,b / 1250,2.5"},
                            {"a,b\n\"$1,250\",x\n", R"(a,b / 1250,"x")"}});
    checkReads("read_matrix", {{prices, "[[41.25]]", R"({"columns": ["Last"]})"}});
    checkRefuses("read_csv",
                 {{"a,b\n31.01.2024,\"41,250\"\n",
                   R"(line 2: "41,250" may have a decimal mark)",
                   {R"(a,b / "2024-01-31",41250)", R"(a,b / "2024-01-31",41.25)"}},
                  {"a;b\n$1,250;1\n", R"(line 2: "$1,250" may have)", {"a,b / 1250,1", "a,b / 1.25,1"}},
                  {"a,b\n\"2,500%\",1\n", R"(line 2: "2,500%" may have)", {"a,b / 25,1", "a,b / 0.025,1"}}});
}

TEST_CASE("a mark for a missing value is none, except among words") {
    for (const std::string mark : {"NA", "n/a", "N.A.", "null", "NULL", "None", "#N/A", "#N/A N/A", "#NV",
                                   "<NA>", ".", "..", "-", "—", "\\N"})
        checkReads("read_csv", {{("x,day\n1.5,31 Jan 2024\n" + mark).append(",").append(mark),
                                 R"(x,day / 1.5,"2024-01-31" / none,none)"}});
    checkReads("read_csv", {{"code,n\nNA,1\nDE,NA\n", R"(code,n / "NA",1 / "DE",none)"},
                            {"code,n\nNA,1\n", R"(code,n / "NA",1)"},
                            {"a,b,c\nN/A,NA,1\nN/A,NA,NA\n", "a,b,c / none,none,1 / none,none,none"},
                            {"a,b\n1,\"\"\n2,3\n", "a,b / 1,none / 2,3"},
                            {"a,b\ntrue,1\nNA,2\n", "a,b / yes,1 / none,2"},
                            {"a,b\n-999,x\n2,-999\n", R"(a,b / none,"x" / 2,none)", R"({"na": ["-999"]})"},
                            {"a,b\nNA,x\n2,\n", R"(a,b / 0,"x" / 2,none)", R"({"missing": 0})"}});
}

TEST_CASE("dates are given as ISO 8601 has them") {
    for (const char* date : {"31.01.2024",         "31.1.2024",           "31. 1. 2024",    "1/31/2024",
                             "31/01/2024",         "31-01-2024",          "1/31/24",        "31.01.24",
                             "2024/01/31",         "2024/1/31",           "2024-1-31",      "2024.01.31",
                             "31 Jan 2024",        "31-Jan-24",           "31JAN2024",      "Jan 31, 2024",
                             "January 31st, 2024", "Wed, 31 Jan 2024",    "2024-Jan-31",    "31. Jänner 2024",
                             "31 janv. 2024",      "31 de enero de 2024", "31 января 2024", "2024年1月31日"})
        checkCells({{date, R"("2024-01-31")"}});
    checkCells({{"1/31/2024 4:05 PM", R"("2024-01-31 16:05")"},
                {"1/31/2024 12:00:30 AM", R"("2024-01-31 00:00:30")"},
                {"31. März 2024, 9:30 Uhr", R"("2024-03-31 09:30")"},
                {"2024-01-31 9:30:00.5+01:00", R"("2024-01-31 09:30:00.5+01:00")"},
                {"2024-01-31 01:30 pm", R"("2024-01-31 13:30")"},
                {"31JAN2024:16:00:00", R"("2024-01-31 16:00:00")"},
                {"12/31/99", R"("1999-12-31")"},
                {"5/5/2024", R"("2024-05-05")"},
                {"29 Feb 2024", R"("2024-02-29")"},
                {"Mar 2024", R"("2024-03")"}});
    checkStayText({"2024-01-31", "2024-01-31T09:30:00Z", "2024-01-31 09:30:00-05:00", "29 Feb 2023",
                   "13/13/2024", "1.2.10", "May", "Jan-24", "2024Q1", "9:30", "2023/24",
                   "31 Jan 2024 close"});
    checkReads("read_csv", {{"d\n01/02/2024\n13/02/2024\n", R"(d / "2024-02-01" / "2024-02-13")"},
                            {"d\n01/02/2024\n01/13/2024\n", R"(d / "2024-01-02" / "2024-01-13")"},
                            {"a,b\n01/02/2024,31/03/2024\n", R"(a,b / "2024-02-01","2024-03-31")"},
                            {"a;b\n01.02.2024;1\n", R"(a,b / "2024-02-01",1)"},
                            {"sort\n12-34-56\n10-11-12\n", R"(sort / "12-34-56" / "10-11-12")"}});
}

TEST_CASE("a date that may be two days is an error") {
    checkRefuses("read_csv",
                 {
                     {"d\n5/5/2024\n01/02/2024\n",
                      R"(line 3: "01/02/2024" in the column "d" may be one of several days)",
                      {R"(d / "2024-05-05" / "2024-02-01")", R"(d / "2024-05-05" / "2024-01-02")",
                       R"(d / "5/5/2024" / "01/02/2024")"}},
                     {"d\n24/01/05\n24/01/15\n",
                      "line 2",
                      {R"(d / "2005-01-24" / "2015-01-24")", R"(d / "2024-01-05" / "2024-01-15")"}},
                     {"d\n15-Feb-54\n",
                      "line 2: \"15-Feb-54\" in the column \"d\" may be in either century",
                      {R"(d / "2054-02-15")", R"(d / "1954-02-15")"}},
                     {"d\n13/01/2024\n01/13/2024\n",
                      R"(another order than "13/01/2024" on line 2)",
                      {R"(d / "13/01/2024" / "01/13/2024")"}},
                     {"d\n1/13/2024\n",
                      "is no date in the order given",
                      {R"(d / "2024-01-13")", R"(d / "1/13/2024")"},
                      R"({"dates": "dmy"})"},
                     {"d\n13/01/2024\n31/02/2024\n",
                      R"(line 3: "31/02/2024" in the column "d" is not a date)",
                      {R"(d / "2024-01-13" / none)", R"(d / "13/01/2024" / "31/02/2024")"}},
                 });
}

TEST_CASE("digits among names and codes are text") {
    checkReads(
        "read_csv",
        {
            {"id,n\n12345E105,10\n98765X104,20\n", R"(id,n / "12345E105",10 / "98765X104",20)"},
            {"id\n594918104\n459200101\n12345E105\n", R"(id / "594918104" / "459200101" / "12345E105")"},
            {"id\n2046251\n2588173\nB0YBKJ7\n", R"(id / "2046251" / "2588173" / "B0YBKJ7")"},
            {"t\nAAPL\n7203\nMSFT\n", R"(t / "AAPL" / "7203" / "MSFT")"},
            {"stat,x\nmin,1\n50%,2\nmax,4\n", R"(stat,x / "min",1 / "50%",2 / "max",4)"},
            {"x\n1E5\n25e3\n1.5E10\n1234E+2\n", "x / 100000 / 25000 / 15000000000 / 123400"},
            {"a,x\n1,$5\n2,6\n", "a,x / 1,5 / 2,6"},
            {"a,x\n1,5%\n2,0\n", "a,x / 1,0.05 / 2,0"},
        });
}

TEST_CASE("a column of two types or two units is an error") {
    checkRefuses("read_csv",
                 {
                     {"x\n1.5\n#DIV/0!\n2\n",
                      R"(line 3: "#DIV/0!" in the column "x" is not a number, unlike "1.5" on line 2)",
                      {"x / 1.5 / none / 2", R"(x / "1.5" / "#DIV/0!" / "2")"}},
                     {"a,b\n1,2\n1O,oops\n3,4\n", R"(line 3: "1O")", {"a,b / 1,2 / none,none / 3,4"}},
                     {"x\n1.5\n2.5\n007\n",
                      R"(line 4: "007" in the column "x" looks like an identifier)",
                      {"x / 1.5 / 2.5 / 7", R"(x / "1.5" / "2.5" / "007")"}},
                     {"x\n5%\n3\n",
                      R"(line 3: "3" in the column "x" has another unit than "5%" on line 2)",
                      {"x / 0.05 / 3", R"(x / "5%" / "3")"}},
                     {"x\n$5\n€3\n",
                      "line 3: \"€3\" in the column \"x\" has another unit",
                      {"x / 5 / 3", R"(x / "$5" / "€3")"}},
                     {"x\n2024-01-31\n45323\n",
                      R"(line 3: "45323" in the column "x" is not a date)",
                      {R"(x / "2024-01-31" / "45323")"}},
                 });
    checkRefuses("read_matrix", {{"1.5,2\n3,4\n5%,6\n",
                                  R"(line 3: "5%" in the column at position 0 has another unit)",
                                  {"[[1.5, 2], [3, 4], [0.05, 6]]"}}});
    Desk desk;
    CHECK_THAT(desk.load("read_csv", "x\n" + repeated("1.5\n", 3000) + "l.5\n2\n"), Contains("line 3002"));
}
