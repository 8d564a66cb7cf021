// A row is left out only when it is certainly no data.
#include "tests/data/desk.h"

#include <random>

using namespace test;

TEST_CASE("a header of several levels, as pandas writes it, gives one name to each column") {
    const std::string one = "Price,Close,Volume\nTicker,XYZ,XYZ\nDate,,\n2024-01-02,40.5,1000\n";
    const std::string read = R"(Date,Close,Volume / "2024-01-02",40.5,1000)";
    checkReads("read_csv", {{one, read},
                            {"Ticker,XYZ,XYZ\nPrice,Close,Volume\nDate,,\n2024-01-02,40.5,1000\n", read},
                            {"Price,Close,Close,Open,Open\nTicker,A,B,A,B\nDate,,,,\n2024-01-02,1,2,3,4\n",
                             R"(Date,Close A,Close B,Open A,Open B / "2024-01-02",1,2,3,4)"},
                            {",x,x\n,mean,std\ndesk,,\nFX,3,4\n", R"(desk,mean,std / "FX",3,4)"}});
    checkReads("read_matrix", {{one, "[[40.5, 1000]]", R"({"columns": [1, 2], "missing": 0})"},
                               {one, "[[1000]]", R"({"columns": ["Volume"]})"}});
    checkRefuses("read_matrix", {{one, R"(line 4: "2024-01-02" in the column "Date")", {"[[40.5, 1000]]"}}});
}

TEST_CASE("units and notes under the header are an error") {
    const std::string bank = "Date;Rate;Flag\nDecimals;4;\nunit;USD;\n2024-01-02;1,0956;\n";
    checkRefuses(
        "read_csv",
        {
            {bank,
             R"(line 2: "Decimals" in the column "Date" is not a date)",
             {R"(Date,Rate,Flag / "2024-01-02",1.0956,none)",
              R"(Date,Rate,Flag / "Decimals","4",none / "unit","USD",none / "2024-01-02","1,0956",none)"}},
            {"name;x\nDecimals;4\nA;1,5\n",
             "line 2",
             {R"(name,x / "A",1.5)", R"(name,x / "Decimals",4 / "A",1.5)"}},
            {"Stock list\n\nname,mass\n,kg\nCoal,3\n",
             R"(line 4: "kg" in the column "mass")",
             {R"(name,mass / "Coal",3)"}},
            {"a,b\n-,-\n1,2\n", "line 2: this row of dashes", {"a,b / 1,2", "a,b / none,none / 1,2"}},
            {",x,x\n,mean,std\n0,3,4\n", "line 2", {"column1,mean,std / 0,3,4"}},
        });
    checkRefuses("read_matrix", {{bank, "line 2", {"[[1.0956]]"}, R"({"columns": [1]})"},
                                 {"a,b\n-,-\n1,2\n", "line 2", {"[[1, 2]]", "[[nan, nan], [1, 2]]"}},
                                 {"Date;Rate\nScale;4\n2024-01-02;1,5\n",
                                  "line 2",
                                  {"[[1.5]]", "[[4], [1.5]]"},
                                  R"({"columns": [1]})"}});
}

TEST_CASE("totals and footers are an error") {
    const std::string rows = "name,x\nA,1\nB,2\nC,4\n";
    const std::string read = R"(name,x / "A",1 / "B",2 / "C",4)";
    for (const std::string label : {"Total", "TOTAL:", "Sum", "Grand Total", "Summe", "Итого", "Total (EUR)",
                                    "Total assets", "Subtotal"})
        checkRefuses("read_csv", {{rows + label + ",7\n",
                                   "line 5: the row",
                                   {read, (read + " / \"").append(label).append("\",7")}}});
    for (const char* footer : {",7", "Average,2.333", "Source: ECB,", "Source: ECB", "\nECB,",
                               "All prices are in euros,", "Total,7\n\n* estimated", "Total,99\nECB,"})
        checkRefuses("read_csv", {{rows + footer + "\n", ", line ", {read}}});
    checkRefuses("read_csv", {
                                 {"day,x\n2024-01-02,1\nAll,5\n",
                                  R"(line 3: "All" in the column "day")",
                                  {R"(day,x / "2024-01-02",1)", R"(day,x / "2024-01-02",1 / "All",5)"}},
                                 {rows + "North Total,7\nD,5\nE,6\nSouth Total,11\nGrand Total,18\n",
                                  "line 5",
                                  {read + R"( / "D",5 / "E",6)"}},
                                 {"name,x\nShares,\nA,1\n,\nBonds,\nB,2\n",
                                  R"(line 5: the row "Bonds")",
                                  {R"(name,x / "A",1 / "B",2)"}},
                             });
    checkRefuses(
        "read_matrix",
        {{rows + "Total,7\n", "line 5", {"[[1], [2], [4]]", "[[1], [2], [4], [7]]"}, R"({"columns": [1]})"}});
    // Names that only sound so.
    checkReads("read_csv", {{"name,x\nTotal,9\nA,1\nSum,2\nTotal Return Fund,5\n",
                             R"(name,x / "Total",9 / "A",1 / "Sum",2 / "Total Return Fund",5)"},
                            {rows + ",5\n", read + " / none,5"},
                            {rows + "Bank of New York,\n", read + R"( / "Bank of New York",none)"}});
}

TEST_CASE("tables below one another are an error that says how to read each") {
    checkRefuses(
        "read_csv",
        {
            {"a,b\n1,2\n3,4\n\nSecond\na,b\n5,6\n",
             "line 6: another table starts here",
             {"a,b / 1,2 / 3,4", "a,b / 5,6"}},
            {"First\na,b\n1,2\n\nSecond\nc,d,e\n5,6,7\n8,9,0\n",
             "line 6: another",
             {"a,b / 1,2", "c,d,e / 5,6,7 / 8,9,0"}},
            {"a,b,c\n1,2,3\n\nc,d\n5,6\n\ne,f\n7,8\n\n© us\n",
             "line 4: another",
             {"a,b,c / 1,2,3", "c,d / 5,6", "e,f / 7,8"}},
            {"n,city\nBob,Rome\n,\nOthers,\nn,city\nAl,Bern\n",
             "line 5: another",
             {R"(n,city / "Bob","Rome")", R"(n,city / "Al","Bern")"}},
            {"c,2020,2021\nPeru,1,2\n\nc,2022,2023\nPeru,3,4\n",
             "line 4: another",
             {R"(c,2020,2021 / "Peru",1,2)", R"(c,2022,2023 / "Peru",3,4)"}},
            {"a,b\n1,2\na,b\n3,4\n", "line 3: another", {"a,b / 1,2", "a,b / 3,4", "a,b / 1,2 / 3,4"}},
            {"x\n1\n2\n\nNext year\nx\n3\n", "line 6: another", {"x / 1 / 2", "x / 3"}},
        });
    checkRefuses("read_matrix",
                 {{"a,b\n1,2\n,\nSecond,\na,b\n5,6\n", "line 5: another", {"[[1, 2]]", "[[5, 6]]"}}});
}

TEST_CASE("a row of data never becomes the header") {
    checkRefuses(
        "read_csv",
        {
            {"name,,\nalice,london,uk\nbob,paris,fr\n",
             "line 2",
             {R"(name,column2,column3 / "alice","london","uk" / "bob","paris","fr")",
              R"(alice,london,uk / "bob","paris","fr")"}},
            {"note\na;b\nc;d\n", "line 2", {R"(note / "a;b" / "c;d")", R"(a,b / "c","d")"}},
            {"2024-01-02,x\n2024-01-03,y\n",
             R"(line 1: the first row has the cell "2024-01-02")",
             {R"(2024-01-02,x / "2024-01-03","y")",
              R"(column1,column2 / "2024-01-02","x" / "2024-01-03","y")"}},
            {"Names\n\nname\nBob\n", "line 3", {R"(name / "Bob")", R"(Names / none / "name" / "Bob")"}},
            {"Bob,5%\nAl,6%\n",
             "line 1",
             {R"(Bob,5% / "Al",0.06)", R"(column1,column2 / "Bob",0.05 / "Al",0.06)"}},
            {"Bob,2001,2005\nAl,1999,2003\n", "line 1", {R"(Bob,2001,2005 / "Al",1999,2003)"}},
        });
    checkReads("read_csv", {{"name,2024-01-31,5%\nA,1,2\n", R"(name,2024-01-31,5% / "A",1,2)"}});
}

TEST_CASE("a header of numbers never becomes a matrix's first row") {
    const std::string two = R"({"columns": [1, 2]})";
    checkReads("read_matrix",
               {{"Date,1,2,5\n2024-01-02,4.8,4.3,3.9\n", "[[4.8, 4.3, 3.9]]", R"({"columns": [1, 2, 3]})"},
                {",0,1\n0,1.5,2\n", "[[1.5, 2]]", two},
                {"Country,2021,2022\nPeru,1,2\n", "[[1, 2]]", two},
                {"5%,95%\n1.5,3\n", "[[1.5, 3]]"},
                {"Mon,1,2\nTue,3.5,4.5\n", "[[1, 2], [3.5, 4.5]]", two},
                {"2000,2100\n1990.5,2200\n", "[[2000, 2100], [1990.5, 2200]]"}});
    checkRefuses("read_matrix",
                 {{"Date,0.5,1\n2024-01-02,4,3\n", "line 1", {"[[4, 3]]", "[[0.5, 1], [4, 3]]"}, two},
                  {"0,1,2\n0.5,1.5,2.5\n", "line 1", {"[[0.5, 1.5, 2.5]]", "[[0, 1, 2], [0.5, 1.5, 2.5]]"}},
                  {"2020,2021\n1,2\n", "line 1", {"[[1, 2]]", "[[2020, 2021], [1, 2]]"}}});
}

TEST_CASE("a damaged first row of a matrix is no heading") {
    checkReads("read_matrix", {{"pnl\n(1.50)\n3.00\n", "[[-1.5], [3]]"},
                               {"10Y\n4.1\n", "[[4.1]]"},
                               {"a,b\nUSD,USD\n1,2\n", "[[1, 2]]"}});
    checkRefuses(
        "read_matrix",
        {{"1O\n3\n6\n", R"(line 1: "1O")", {"[[nan], [3], [6]]", "[[3], [6]]"}},
         {"about 1.5,2.25\n4,5.5\n", R"(line 1: "about 1.5")", {"[[4, 5.5]]", "[[nan, 2.25], [4, 5.5]]"}},
         {"#DIV/0!\n3\n", "line 1", {"[[nan], [3]]", "[[3]]"}},
         {"a,b\n#DIV/0!,#REF!\n3,4\n", "line 2", {"[[nan, nan], [3, 4]]", "[[3, 4]]"}},
         {"pnl\noops\n3\n", "line 2", {"[[3]]", "[[nan], [3]]"}},
         {"0,5\n1,25\n-0,75\n",
          R"(line 1: "0,5" may be one number or several)",
          {"[[0.5], [1.25], [-0.75]]", "[[0, 5], [1, 25], [-0, 75]]"}},
         {"12,05\n3,5\n", "line 1", {"[[12.05], [3.5]]"}},
         {"1,5%\n2,25%\n", "line 1", {"[[0.015], [0.0225]]"}}});
}

TEST_CASE("a row without values keeps its place") {
    const std::string zero = R"({"missing": 0})";
    checkReads("read_matrix", {{"a,b\n1,2\n,\n3,4\n", "[[1, 2], [0, 0], [3, 4]]", zero},
                               {"a,b\n1,2\n,\n3,4\n", "[[1, 2], [3, 4]]"},
                               {"a,b\n1,2\n\n3,4\n\n", "[[1, 2], [3, 4]]", zero},
                               {"x\n\n1\n\n\n3\n\n", "[[0], [1], [0], [0], [3]]", zero},
                               {"1\n\n2\n\n3\n\n4\n", "[[1], [2], [3], [4]]"},
                               {"x\r\r\n1\r\r\n2\r\r\n", "[[1], [2]]"}});
    checkReads("read_csv", {{"x\n1\n\n3\n\n", "x / 1 / none / 3"},
                            {"x\n1\n\n\n3\n", "x / 1 / none", R"({"rows": 2})"},
                            {"a,b\n1,2\n,\n3,4\n", "a,b / 1,2 / 0,0 / 3,4", zero},
                            {"a,b\n1,2\n\"\",\n", "a,b / 1,2 / none,none"}});
    checkRefuses("read_matrix",
                 {{"x\n1\n\n3\n", R"(line 3: the column "x" has no value)", {"[[1], [nan], [3]]"}},
                  {"1,2\n,\n",
                   "line 2: the file ends with 1 row of empty cells",
                   {"[[1, 2]]", "[[1, 2], [0, 0]]"},
                   zero}});
}

namespace {

// Whether the file reads so, at once or after some of the advice that its errors give.
bool leadsTo(Desk& desk, const std::string& clean, Value options, int depth) {
    const Value result = desk.call("read_csv", {desk.file("f"), options});
    const std::string shown = desk.show(result);
    if (!result.isFailed() || depth == 0)
        return shown == clean;
    return std::ranges::any_of(adviceIn(shown), [&](const std::string& advice) {
        return leadsTo(desk, clean, desk.joined(ash::data::toJson(options, 0), advice), depth - 1);
    });
}

} // namespace

TEST_CASE("a table in any dress reads as the clean one, or its errors lead there") {
    Desk desk;
    std::mt19937 random(15);
    const auto oneOf = [&](const std::vector<std::string>& choices) {
        return choices[random() % choices.size()];
    };
    // In a pattern, D and M are the day and the month, # is the number, and | the separator.
    const auto filled = [](const std::string& pattern, const std::string& letters,
                           const std::vector<std::string>& texts) {
        std::string text;
        for (const char byte : pattern)
            text +=
                letters.find(byte) == std::string::npos ? std::string(1, byte) : texts[letters.find(byte)];
        return text;
    };
    for (int round = 0; round < 1000; ++round) {
        const std::string separator = oneOf({",", ";", "\t"});
        const std::string mark = oneOf({".", ","});
        const std::string date = oneOf({"2024-0M-1D", "1D.0M.2024", "M/1D/2024", "1D/0M/24", "2024/M/1D"});
        const std::string loss = oneOf({"-#", "(#)", "#-", "−#", "-$#", "-# €", "EUR -#"});
        const std::string gap = oneOf({"", "NA", "#N/A", "."});
        std::string text = oneOf({"", "Daily losses by desk\n", "Losses||\n||\n"}) + "day|loss|desk\n" +
                           oneOf({"", "", "|EUR|\n", "Decimals|2|\n"});
        std::string clean = "day,loss,desk\n";
        for (size_t row = 0, rows = 2 + random() % 5; row < rows; ++row) {
            const std::vector<std::string> day = {std::to_string(random() % 10),
                                                  std::to_string(1 + random() % 9)};
            const std::string number =
                std::to_string(random() % 900) + "." +
                std::to_string(random() % 2 ? 1 + random() % 99 : 1000 + random() % 9000);
            const bool isMissing = row > 0 && random() % 5 == 0;
            clean += filled("2024-0M-1D,", "DM", day) + (isMissing ? "" : "-" + number) + ",FX\n";
            text += filled(date, "DM", day) + "|\"" +
                    (isMissing ? gap : filled(loss, "#", {filled(number, ".", {mark})})) + "\"|FX\n";
        }
        text += oneOf(
            {"", "", "Total|-1|\n", "\nSource: us\n", "||\nLast year||\nday|loss|desk\n2023-01-02|1|FX\n"});
        text = filled(text, "|", {separator});
        CAPTURE(text);
        const std::string expected = desk.load("read_csv", clean);
        REQUIRE_THAT(expected, StartsWith(R"([{"day": "2024-0)"));
        desk.write("f", text);
        REQUIRE(leadsTo(desk, expected, desk.json("{}"), 3));
    }
}
