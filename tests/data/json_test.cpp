#include "tests/data/desk.h"

using namespace test;

namespace {

std::string parsed(const std::string& text) {
    Desk desk;
    return desk.show(desk.call("parse_json", {desk.vm.string(text)}));
}

} // namespace

TEST_CASE("parse_json reads all of JSON") {
    CHECK(parsed(" {\"b\": [1, -0, 2.5e-3, 1E+2, 1.234], \"a\": {}, \"c\": [true, false, null, []]}\r\n") ==
          R"({"b": [1, -0, 0.0025, 100, 1.234], "a": {}, "c": [yes, no, none, []]})");
    CHECK(parsed(R"("a\"\\\/\n\u00e9\ud83d\ude00€")") == "a\"\\/\né\U0001F600€");
    CHECK(parsed(R"("\u0000")") == std::string(1, '\0'));
    CHECK(parsed(R"([{"a": 3, "b": 2, "a": 3}, {"a": 4, "b": 5}, {"b": 6, "a": 7}])") ==
          R"([{"a": 3, "b": 2}, {"a": 4, "b": 5}, {"b": 6, "a": 7}])");
    CHECK(parsed("\uFEFF[12345678901234567000, 18014398509481984]") ==
          "[1.2345678901234567e+19, 1.8014398509481984e+16]");
    CHECK(parsed(inUtf16(u"\uFEFF[\"é\"]", false)) == "[\"é\"]");
    CHECK(parsed(repeated("[", 10'000) + repeated("]", 10'000)).size() == 20'000);
}

TEST_CASE("parse_json says where and why it stops") {
    const std::pair<std::string, const char*> faults[] = {
        {"", "line 1, column 1: expected a value, found the end of the text"},
        {"{\n \"é\": NaN}", R"(line 2, column 7: expected a value, found "NaN")"},
        {"[1,]", R"(column 4: expected a value, found "]")"},
        {"[1 2]", "column 4: expected ',' or ']'"},
        {"{'a': 1}", "column 2: expected a key in double quotes"},
        {R"({"a" 1})", "expected ':'"},
        {"007", "column 2: expected the end of the text"},
        {"1.", "expected a digit"},
        {"-", "expected a digit"},
        {"[1e999]", "column 2: the number is too large"},
        {"[\"ab", "column 2: this string is never closed"},
        {"\"a\nb\"", "a control character"},
        {"\"\xE9\"", "not UTF-8"},
        {R"("\x41")", "expected an escape"},
        {R"("\u12")", "expected an escape"},
        {R"("\ud83d!")", "surrogate"},
        {repeated("[", 1'000'000), "column 10001: arrays and objects are nested more than 10000 deep"},
    };
    for (const auto& [text, message] : faults)
        CHECK_THAT(parsed(text), StartsWith("parse_json: line ") && Contains(message));
}

TEST_CASE("parse_json drops neither a value nor a digit unless it is told to") {
    Desk desk;
    const auto check = [&](const char* text, const char* error, const std::vector<std::string>& readings) {
        const std::string message = parsed(text);
        CHECK_THAT(message, StartsWith(error));
        std::vector<std::string> followed;
        for (const std::string& advice : adviceIn(message))
            followed.push_back(desk.show(desk.call("parse_json", {desk.vm.string(text), desk.json(advice)})));
        CHECK(followed == readings);
    };
    check(R"({"a": 1, "b": 2, "a": 3})",
          R"(parse_json: line 1, column 24: the object that ends here has two values for the key "a")",
          {R"({"a": 1, "b": 2})", R"({"a": 3, "b": 2})"});
    check("[1, -9007199254740993]",
          R"(parse_json: line 1, column 5: the integer "-9007199254740993" has more digits)",
          {R"([1, "-9007199254740993"])", "[1, -9007199254740992]"});
    CHECK(parsed("[12345E105, 0.12345678901234567890]") == "[1.2345e+109, 0.12345678901234568]");
    CHECK_THAT(parsed(inUtf16(u"\uFEFF\n\"\xD83D\"", true)), Contains("line 2: half of a UTF-16 character"));
    CHECK(parsed(inUtf16(u"\uFEFF\"😀\"", true)) == "😀");
}

TEST_CASE("to_json loses no bit, and names what JSON cannot hold") {
    Desk desk;
    const auto written = [&](Value value, const std::string& options = "{}") {
        return desk.show(desk.call("to_json", {value, desk.json(options)}));
    };
    const std::string text = R"({"a":[0.1,-0.0,1e+300,5e-324,true,null],"\n\u0001é":"\"\\","c":{}})";
    CHECK(written(desk.json(text)) == text);
    CHECK(written(desk.json(R"({"a": [1, []]})"), R"({"indent": 2})") ==
          "{\n  \"a\": [\n    1,\n    []\n  ]\n}");

    const Value outer = desk.json(R"({"a": [0, []]})");
    ash::Array* inner = outer.map()->values[0].array()->items[1].array();
    ash::push(desk.vm.heap, inner, Value(INFINITY));
    CHECK(written(outer) == R"(to_json: value["a"][1][0] is inf, which JSON cannot hold)");
    inner->items[0] = desk.vm.string("\xE9");
    CHECK_THAT(written(outer), Contains("not UTF-8"));
    inner->items[0] = outer;
    CHECK_THAT(written(outer), Contains("contains itself"));
    CHECK_THAT(written(desk.array({desk.json(repeated("[", 10'000) + repeated("]", 10'000))})),
               Contains("more than 10000 deep"));
}
