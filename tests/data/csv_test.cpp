#include "tests/data/desk.h"

using namespace test;
using namespace std::string_literals;

TEST_CASE("a file as people save it reads the same as a clean one") {
    const std::string clean =
        R"([{"name": "Café €", "price": 1234.5, "n": 2}, {"name": "Tea", "price": -0.25, "n": none}])";
    const std::u16string wide = u"name\tprice\tn\r\nCafé €\t1234.5\t2\r\nTea\t-0.25\t\r\n";
    const std::vector<std::string> forms = {
        "name,price,n\nCafé €,1234.5,2\nTea,-0.25,\n",
        "name,price,n\nCafé €,1234.5,2\nTea,-0.25,",
        "\uFEFFname,price,n\r\nCafé €,1234.5,2\r\nTea,-0.25,\r\n\x1A",
        "name,price,n\rCafé €,1234.5,2\rTea,-0.25,\r",
        "name,price,n\r\r\nCafé €,1234.5,2\r\r\nTea,-0.25,\r\r\n",
        "name,price,n\nCaf\xE9 \x80,1234.5,2\nTea,-0.25,\n",
        inUtf16(u"\uFEFF" + wide, false),
        inUtf16(u"\uFEFF" + wide, true),
        inUtf16(wide, false),
        inUtf16(wide, true),
        "name;price;n\nCafé €;1234,5;2\nTea;-0,25;\n",
        "name;price;n\nCafé €;1.234,50;2\nTea;-0,25;\n",
        "name;price;n\nCafé €;1 234,5;2\nTea;\u22120,25;\n",
        "name;price;n\nCafé €;1\u202F234,5;2\nTea;-2,5E-01;\n",
        "name;price;n\nCaf\xE9 \x80;1\240234,5;2\nTea;-0,25;\n",
        "name;price;n\nCafé €;1'234.5;2\nTea;-.25;\n",
        "name,price,n\nCafé €,\"1,234.50\",+2\nTea,-0.25,\n",
        "name,price,n\nCafé €,\"1234,5\",2\nTea,\"-0,25\",\n",
        "name|price|n\nCafé €|1234.5|2\nTea|-0.25|\n",
        "sep=:\nname:price:n\nCafé €:1234.5:2\nTea:-0.25:\n",
        "\"name\",\"price\",\"n\"\n\"Café €\",\"1234.5\",\"2\"\n\"\",\"\",\"\"\n\"Tea\",\"-0.25\",\"\"\n",
        "\n\nname,price,n\n\nCafé €,1234.5,2\n,,\n  \nTea,-0.25,\n\n\n",
        " name , price,\tn \n Café €\u00A0, 1234.5 , \"2\" \nTea  ,-0.25, \n",
        "name,price,n,\nCafé €,1234.5,2,\nTea,-0.25,,\n",
        "name,price,n\nCafé €,1234.5,2,\nTea,-0.25,,\n",
        "Menu\nname,price,n\nCafé €,1234.5,2\nTea,-0.25,\n",
        "Menu for 2024,,\n,,\nname,price,n\nCafé €,1234.5,2\nTea,-0.25,\n",
        "Menu, as of May 3, 2024\nname,price,n\nCafé €,1234.5,2\nTea,-0.25,\n",
        "\"Best\" menu, in euros\nShop;12;\nname;price;n\nCafé €;1234,5;2\nTea;-0,25;\n",
        "# made by hand, with care, today\nname,price,n\nCafé €,1234.5,2\nTea,-0.25,\n",
        ",Menu,,\n,,,\n,name,price,n\n,Café €,1234.5,2\n,Tea,-0.25,\n",
    };
    for (const std::string& form : forms)
        checkReads("read_csv", {{form, clean}});
}

TEST_CASE("a cell is a number only where nothing is lost") {
    checkReads(
        "read_csv",
        {
            {"id,n\n007,1\n120,2\n", R"([{"id": "007", "n": 1}, {"id": "120", "n": 2}])"},
            {"id,n\n120,1\n12345678901234567890,2\n",
             R"([{"id": "120", "n": 1}, {"id": "12345678901234567890", "n": 2}])"},
            {"a,b\n9007199254740992,9007199254740993\n",
             R"([{"a": 9007199254740992, "b": "9007199254740993"}])"},
            {"a,b,c\n+4930123456,192.168.100.200,1e999\n",
             R"([{"a": "+4930123456", "b": "192.168.100.200", "c": "1e999"}])"},
            {"a,b,c,d\n0,0.5,-0,1e-400\n", R"([{"a": 0, "b": 0.5, "c": -0, "d": 0}])"},
            {"a,b,c,d\n2024-01-05,12%,$5,0x10\n", R"([{"a": "2024-01-05", "b": 0.12, "c": 5, "d": "0x10"}])"},
            {"a;b\n01.02.2024;1,5\n", R"([{"a": "2024-02-01", "b": 1.5}])"},
            {"a,b,c,d\nnan,-inf,Nan,INF\n", R"([{"a": nan, "b": -inf, "c": "Nan", "d": "INF"}])"},
            {"a,b\n5,TRUE\nn/a,FALSE\n", R"([{"a": 5, "b": yes}, {"a": none, "b": no}])"},
            {"ticker,n\nIBM,1\nTRUE,2\n", R"([{"ticker": "IBM", "n": 1}, {"ticker": "TRUE", "n": 2}])"},
            {"a,b,c\n=\"007\",'12,'tis\n", R"([{"a": "007", "b": "12", "c": "'tis"}])"},
            {"a,b\n\"12,34,567\",\"1,23,4\"\n", R"([{"a": 1234567, "b": "1,23,4"}])"},
            {"a,b\n\"1,234\",1\n", R"([{"a": 1234, "b": 1}])"},
            {"a;b\n1,234;1\n", R"([{"a": 1.234, "b": 1}])"},
            {"a;b\n1.234;1\n2;0,5\n", R"([{"a": 1234, "b": 1}, {"a": 2, "b": 0.5}])"},
            {"a;b\n1.234;1\n2;0.5\n", R"([{"a": 1.234, "b": 1}, {"a": 2, "b": 0.5}])"},
            {"id,n\n007,NA\n", R"([{"id": 7, "n": none}])", R"({"numbers": ["id", 1]})"},
            {"id,n\n1.10,2\n", R"([{"id": "1.10", "n": 2}])", R"({"text": ["id"]})"},
            {"id,n\n1.10,2\n", R"([{"id": "1.10", "n": "2"}])", R"({"text": true})"},
        });
}

TEST_CASE("quotes, headers and single columns") {
    checkReads(
        "read_csv",
        {
            {"", "[]"},
            {"a,b\n", "[]"},
            {"a,b\n\"x, \"\"y\"\"\n z\",5\" disk\n", "[{\"a\": \"x, \"y\"\n z\", \"b\": \"5\" disk\"}]"},
            {"a,b\r\n\"x\r\ny\",\"\"\r\n", "[{\"a\": \"x\r\ny\", \"b\": \"\"}]"},
            {"a,b\nx,\"p;q\"\n", R"([{"a": "x", "b": "p;q"}])"},
            {"a,b\nx,p;q\ny,r;s\n", R"([{"a": "x", "b": "p;q"}, {"a": "y", "b": "r;s"}])"},
            {"name, city\nBob,Rome\n", R"([{"name": "Bob", "city": "Rome"}])"},
            {"Contacts\nname,city\nBob,Rome\n", R"([{"name": "Bob", "city": "Rome"}])"},
            {"Prices, March\nday,price\nMon,5\n", R"([{"day": "Mon", "price": 5}])"},
            {"country,2020,2021\nPeru,1,2\n", R"([{"country": "Peru", "2020": 1, "2021": 2}])"},
            {",a\n0,1.5\n", R"([{"column1": 0, "a": 1.5}])"},
            {"a,b,\n1,2,note\n", R"([{"a": 1, "b": 2, "column3": "note"}])"},
            {"price\n1,5\n2\n1.000,25\n", R"([{"price": 1.5}, {"price": 2}, {"price": 1000.25}])"},
            {"Title\n\nprice\n1\n\"\"\n", R"([{"price": 1}, {"price": none}])"},
            {"note\nhello\na;b\nbye\n", R"([{"note": "hello"}, {"note": "a;b"}, {"note": "bye"}])"},
            {"a b\n1   2\n", R"([{"a": 1, "b": 2}])", R"({"separator": " "})"},
            {"1,2\n", R"([{"x": 1, "y": 2}])", R"({"header": false, "names": ["x", "y"]})"},
            {"a,b\n1,2\nSource: us\n", R"([{"a": 1, "b": 2}])", R"({"rows": 1})"},
            {"a\n\xC3\xA9\n", R"([{"a": "Ã©"}])", R"({"encoding": "Windows-1252"})"},
        });
}

TEST_CASE("what is ambiguous gets its cause, its line and the option that settles it") {
    checkRefuses(
        "read_csv",
        {
            {"a;b\n1;2\n1.234;3\n",
             R"(line 3: "1.234" may have a decimal mark or a thousands separator)",
             {"a,b / 1,2 / 1.234,3", "a,b / 1,2 / 1234,3"}},
            {"a\tb\r\n\r\n1,234\t3\r\n", R"(line 3: "1,234" may have)", {R"([{"a": 1234, "b": 3}])"}},
            {"a;b\n1.5;2\n3;4,5\n",
             R"(line 3: "4,5" has another decimal mark than "1.5" on line 2)",
             {R"(a,b / 1.5,"2" / 3,"4,5")", R"(a,b / "1.5",2 / "3",4.5)"}},
            {"Bob,25\nAl,30\n",
             R"(line 1: the first row has the number "25")",
             {R"(Bob,25 / "Al",30)",
              R"([{"column1": "Bob", "column2": 25}, {"column1": "Al", "column2": 30}])"}},
            {"Group,Sales\nday,n\nx,1\ny,2\nz,3\n",
             "line 2: this row and the one above both look like the header",
             {R"(Group,Sales / "x",1 / "y",2 / "z",3)",
              R"([{"day": "x", "n": 1}, {"day": "y", "n": 2}, {"day": "z", "n": 3}])"}},
            {"name\nSmith, Jo\nDoe, Al\n",
             "line 2: this row has 2 cells and the one above has 1",
             {R"([{"name": "Smith, Jo"}, {"name": "Doe, Al"}])"}},
            {"a,b,c\n1,2,3\n4,5\n",
             "line 3: this row has 2 cells, but line 1 has 3",
             {R"([{"a": 1, "b": 2, "c": 3}, {"a": 4, "b": 5, "c": none}])"}},
            {"a,a\n1,2\n", R"(line 1: two columns are named "a")", {"a,a_2 / 1,2"}},
            {"a,b\n1,y\n3,\"x\n",
             "line 3: a quote opens here and is never closed",
             {R"([{"a": 1, "b": "y"}, {"a": 3, "b": ""x"}])"}},
            {"a,b\n\"x\ny\",1\n\"5\" disk,2\n", "line 4: a quoted cell goes on after its closing quote"},
            {"a\né\n\xE9\n", "line 3: a byte is not UTF-8", {R"([{"a": "Ã©"}, {"a": "é"}])"}},
            {"a,b\n1,2\n3,1,234\n", "line 3: this row has 3 cells, but line 1 has 2"},
            {"a,b\n1,2,3\n4,5,6\n", "line 2: this row has 3 cells and the one above has 2"},
            {"a,b\nx,y,z\nu,v,w\n", "line 2: this row has 3 cells and the one above has 2"},
            {"name,city,country\nBob,Rome,Italy\nAl,Bern,Switzerland\n\0"s, "line 4: there is a NUL byte"},
            {inUtf16(u"\uFEFFa\n1", false) + "2", "line 2: a byte is not UTF-16LE"},
            {"PK\x03\x04...", "save the sheet as CSV"},
            {"a" + repeated(",", 1'000'000) + "b", "more than 1000000 cells"},
        });
}

TEST_CASE("a wrong option or path is named") {
    Desk desk;
    const auto withOptions = [&](const std::string& options) {
        return desk.load("read_csv", "price\nx\n", options);
    };
    CHECK(withOptions(R"({"seperator": ";"})") ==
          R"(read_csv: f: there is no option "seperator"; did you mean "separator"?)");
    CHECK_THAT(withOptions(R"({"skip": 1.5})"), Contains(R"("skip" is a number (1.5), not a whole number)"));
    CHECK_THAT(withOptions(R"({"separator": "ab"})"),
               Contains(R"("separator" is a string ("ab"), not a tab)"));
    CHECK_THAT(withOptions(R"({"encoding": "morse"})"), Contains("not a name that ICU knows"));
    CHECK_THAT(withOptions(R"({"text": ["prise"]})"),
               Contains(R"(no column "prise"; did you mean "price"?)"));
    CHECK_THAT(withOptions(R"({"numbers": [1]})"), Contains("no column at position 1"));
    CHECK_THAT(withOptions(R"({"numbers": [0]})"),
               Contains(R"(line 2: "x" in the column "price" is not a number)"));
    CHECK_THAT(withOptions(R"({"names": ["a", "b"]})"), Contains(R"("names" has 2 names)"));
    CHECK(desk.show(desk.call("read_csv", {desk.file("gone")})) ==
          "read_csv: gone: could not open file: No such file or directory");
}

TEST_CASE("tables of any width outlive a collection") {
    const size_t width = GENERATE(3, 300, 1000, 1100);
    std::string header = "c0";
    for (size_t i = 1; i < width; ++i)
        header += ",c" + std::to_string(i);
    Desk desk;
    desk.vm.heap.setStress(true);
    Value* root = desk.vm.program.addCell();
    *root = desk.call(
        "read_csv",
        {desk.vm.string(desk.write("f", header + repeated("\n1" + repeated(",xy", width - 1), 2)))});
    const std::string before = desk.show(*root);
    desk.vm.stack.reserve(1 << 20);
    desk.vm.top = desk.vm.stack.bottom();
    desk.vm.collect();
    CHECK_THAT(before, Contains("\"c" + std::to_string(width - 1) + R"(": "xy"}])"));
    CHECK(desk.show(*root) == before);
}
