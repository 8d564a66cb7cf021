#include "tests/data/desk.h"

using namespace test;
using namespace std::string_literals;

TEST_CASE("Western text is read as Windows-1252, however little there is") {
    const std::pair<const char*, const char*> words[] = {
        {"\xE9", "é"},
        {"\xE0", "à"},
        {"\xB0"
         "C",
         "°C"},
        {"Gr\xF6\xDF"
         "e",
         "Größe"},
        {"Cr\xE8me br\xFBl\xE9"
         "e",
         "Crème brûlée"},
        {"Espa\xF1"
         "a",
         "España"},
        {"A\xE7\xF5"
         "es",
         "Ações"},
        {"\x93it\x92s\x94", "“it’s”"},
        {"\xAB\xA0\xC9tat\xA0\xBB", "«\u00A0État\u00A0»"},
        {"\x97\x97\x97", "———"},
        {"x\x81", "x\u0081"},
    };
    for (const auto& [bytes, text] : words)
        for (const size_t rows : {1, 3, 20}) {
            const std::string record = R"({"a": ")"s + text + R"(", "b": 1})";
            checkReads("read_csv", {{"a,b\n" + repeated(bytes + ",1\n"s, rows),
                                     ("[" + repeated(record + ", ", rows - 1)).append(record).append("]")}});
        }
}

TEST_CASE("other scripts are detected, wherever in the file they start") {
    const std::string russian = "\xC3\xE0\xE7\xEF\xF0\xEE\xEC,1\n\xD1\xE1\xE5\xF0\xE1\xE0\xED\xEA,2\n";
    const std::string japanese =
        "\x96\xC1\x95\xBF,\x89\xBF\x8A\x69\n\x83\x67\x83\x88\x83\x5E\x8E\xA9\x93\xAE\x8E\xD4,1\n"
        "\x94\x43\x93\x56\x93\xB0,2\n\x8E\x4F\x95\x48\x8F\xA4\x8E\x96,3\n";
    const std::u16string wide = u"Название акции\tЦена\nГаз\t1\n";
    checkReads("read_csv",
               {
                   {"a,b\n" + russian, R"([{"a": "Газпром", "b": 1}, {"a": "Сбербанк", "b": 2}])"},
                   {japanese, R"([{"銘柄": "トヨタ自動車", "価格": 1}, {"銘柄": "任天堂", "価格": 2}, )"
                              R"({"銘柄": "三菱商事", "価格": 3}])"},
                   {inUtf16(wide, false), R"([{"Название акции": "Газ", "Цена": 1}])"},
                   {inUtf16(wide, true), R"([{"Название акции": "Газ", "Цена": 1}])"},
                   {"\xFF\xFE\0\0a\0\0\0\n\0\0\0x\0\0\0"s, R"([{"a": "x"}])"},
               });
    Desk desk;
    CHECK_THAT(desk.load("read_csv", "a,b\n" + repeated("the other one,0\n", 2000) + russian),
               Contains("Сбербанк"));
}

TEST_CASE("an encoding may have any name that ICU knows") {
    checkReads("read_csv", {
                               {"a\n\xA3\xF3"
                                "d\x9F\n",
                                R"([{"a": "Łódź"}])", R"({"encoding": "cp1250"})"},
                               {"a\n\xC4\xC1\n", R"([{"a": "да"}])", R"({"encoding": "KOI8-R"})"},
                               {"a\n\x8E\n", R"([{"a": "é"}])", R"({"encoding": "macintosh"})"},
                               {"\x81\x25\x82\x25", R"([{"a": "b"}])", R"({"encoding": "ibm-37"})"},
                               {"a\né\n", R"([{"a": "é"}])", R"({"encoding": "UTF8"})"},
                               {inUtf16(u"a\né\n", false), R"([{"a": "é"}])", R"({"encoding": "utf-16"})"},
                               {inUtf16(u"a\né\n", true), R"([{"a": "é"}])", R"({"encoding": "utf-16"})"},
                           });
    Desk desk;
    for (const std::string& name : {""s, "../table"s, repeated("x", 500), R"(latin1\u0000)"s})
        CHECK_THAT(desk.load("read_csv", "a\n", R"({"encoding": ")" + name + "\"}"),
                   Contains("not a name that ICU knows"));
    CHECK_THAT(desk.load("read_csv", "a\n" + repeated("x\r\n", 5000) + "\xE9\n", R"({"encoding": "utf-8"})"),
               Contains("line 5002: a byte is not utf-8"));
}

TEST_CASE("too little foreign text is an error, and not garbled") {
    checkRefuses(
        "read_csv",
        {{"n,a\n1,\x93\x8C\x8B\x9E\n",
          R"(line 2: this is not UTF-8)",
          {R"(n,a / 1,"“Њ‹ћ")", R"(n,a / 1,"東京")"}},
         {"\xC4\xE0\xF2\xE0\n1\n", R"({"encoding": "windows-1251"} for "Дата")", {R"([{"Дата": 1}])"}}});
}
