#include "tests/data/desk.h"
#include "tests/support/process.h"
#include "vm/vm.h"

#include <random>

using namespace test;
namespace fs = std::filesystem;

namespace {

Value randomNumber(std::mt19937_64& random) {
    const double odd[] = {0,     -0.0,   1.234,    100.125,   0x1p53, 0x1p53 + 2,
                          -1e22, 5e-324, INFINITY, -INFINITY, NAN};
    return Value::foreign(random() % 3 == 0 ? odd[random() % std::size(odd)]
                                            : std::bit_cast<double>(random()));
}

// Pieces that a reader or a spreadsheet could take for something else.
std::string trickyText(std::mt19937_64& random) {
    const char* pieces[] = {
        "",        "a",        "b c", "007",  "12",        "1.5",        "1,5",        "2020",     ",",
        ";",       "\t",       "\n",  "\r\n", "\"",        "'",          " ",          "=",        "-",
        "#",       "# ",       "é",   "|",    "@",         "nan",        "true",       "TRUE",     "\uFEFF",
        "sep=",    "NA",       "$5",  "5%",   "(1)",       "31.01.2024", "2024-01-31", "1/2/2024", "Total",
        "Source:", "Decimals", "k0",  "k1",   "12345E105", "#N/A"};
    std::string text;
    for (size_t count = 1 + random() % 2; count > 0; --count)
        text += pieces[random() % std::size(pieces)];
    return text;
}

std::string outcomeOf(Desk& desk, const std::string& text) {
    try {
        return desk.show(ash::data::readRecords(desk.vm, ash::data::Source::ofBytes(text), {}));
    } catch (const ash::Refusal& refusal) {
        return refusal.reason;
    }
}

} // namespace

TEST_CASE("write_csv writes what any reader expects") {
    Desk desk;
    const Value rows = desk.json(R"([{"a": 0.1, "b": "x, \"y\""}, {"b": "007", "c": true, "a": null}])");
    CHECK(desk.save("write_csv", "t.csv", rows) == "a,b,c\n0.1,\"x, \"\"y\"\"\",\n,007,true\n");
    CHECK_THAT(desk.save("write_csv", "t.TSV", rows), StartsWith("a\tb\tc\n0.1\t"));
    CHECK_THAT(desk.save("write_csv", "t.csv", rows, R"({"separator": ";", "bom": true})"),
               StartsWith("\uFEFFa;b;c\n0,1;"));
    CHECK(desk.save("write_csv", "t.csv", desk.json(R"([["x", "y"], [1, -2], [3]])")) == "x,y\n1,-2\n3,\n");
    CHECK(desk.save("write_csv", "t.csv", desk.json("[]")).empty());
}

TEST_CASE("text that a spreadsheet would run stays text") {
    Desk desk;
    const Value rows = desk.json(
        R"json([{"=h()": "=1+1", "b": "+x", "c": "-y", "d": "@z", "e": " =1", "f": "\t=1", "g": -1}])json");
    CHECK(desk.save("write_csv", "t.csv", rows) ==
          "'=h(),b,c,d,e,f,g\n'=1+1,'+x,'-y,'@z,' =1,\"'\t=1\",-1\n");
    CHECK(desk.show(desk.call("read_csv", {desk.file("t.csv")})) == desk.show(rows));
    CHECK(desk.save("write_csv", "t.csv", desk.json(R"([["=1"]])"), R"({"escape": false})") == "=1\n");
    CHECK(desk.save("write_matrix", "t.csv", desk.json("[[1]]"), R"({"names": ["=1"]})") == "'=1\n1\n");
}

TEST_CASE("what a reader would convert or doubt is marked, and nothing else") {
    Desk desk;
    const std::pair<const char*, const char*> examples[] = {
        {R"([{"a": "NA", "b": "$5", "c": "31.01.2024", "d": "2024-01-31"}])",
         "a,b,c,d\n'NA,'$5,'31.01.2024,2024-01-31\n"},
        {R"([{"a": "NA", "b": 1.5}, {"a": "DE", "b": "high"}])", "a,b\nNA,1.5\nDE,'high\n"},
        {R"([{"a": null, "b": null}, {"a": 1, "b": 2}, {"a": null, "b": null}])", "a,b\n\"\",\n1,2\n\"\",\n"},
        {R"([{"a": "x", "b": 1}, {"a": "Total", "b": 1}])", "a,b\nx,1\n\"Total\",1\n"},
        {R"([{"a": "x", "b": 1}, {"a": "y", "b": 2}, {"a": "z", "b": 4}, {"a": null, "b": 7}])",
         "a,b\nx,1\ny,2\nz,4\n,\"7\"\n"},
    };
    for (const auto& [rows, text] : examples) {
        CHECK(desk.save("write_csv", "t.csv", desk.json(rows)) == text);
        CHECK(outcomeOf(desk, text) == desk.show(desk.json(rows)));
    }
}

TEST_CASE("numbers come back with either decimal mark and any usual separator") {
    Desk desk;
    for (const char* separator : {",", ";", "\\t"})
        for (const char* decimal : {".", ","}) {
            const std::string options =
                std::string(R"({"separator": ")") + separator + R"(", "decimal": ")" + decimal + "\"}";
            for (const char* rows : {R"([{"a": 1.234}])", R"([{"a": 1.234, "b": 2}])"})
                CHECK(desk.load("read_csv", desk.save("write_csv", "t", desk.json(rows), options)) == rows);
            for (const char* matrix : {"[[1.5], [2.25]]", "[[1.234, 5]]", "[[-0, 75]]",
                                       "[[0, 1, 2], [0.5, 1.5, 2.5]]", "[[2020, 2021], [1, 2]]"})
                CHECK(desk.load("read_matrix", desk.save("write_matrix", "t", desk.json(matrix), options)) ==
                      matrix);
        }
}

TEST_CASE("a first cell that begins like a zip archive does not make the file one") {
    Desk desk;
    const Value rows = desk.json(R"([{"PK\u0003\u0004": 1}])");
    CHECK(desk.save("write_csv", "t.csv", rows) == "\"PK\x03\x04\"\n1\n");
    CHECK(desk.show(desk.call("read_csv", {desk.file("t.csv")})) == desk.show(rows));
    CHECK(desk.save("write_matrix", "t.csv", desk.json("[[1]]"), R"({"names": ["PK\u0003\u0004"]})") ==
          "\"PK\x03\x04\"\n1\n");
}

TEST_CASE("random tables come back from write_csv as they were") {
    Desk desk;
    std::mt19937_64 random(11);
    for (int round = 0; round < 5000; ++round) {
        std::vector<Value> keys(1 + random() % 3);
        for (Value& key : keys)
            key = desk.vm.string(round % 2 ? trickyText(random) : "k" + std::to_string(&key - keys.data()));
        std::vector<Value> rows(1 + random() % 6);
        const bool isMostlyText = random() % 2 == 0;
        for (Value& row : rows) {
            row = Value(desk.vm.emptyMap());
            for (const Value key : keys) {
                const uint64_t kind =
                    isMostlyText && random() % 20 != 0 ? 2 + random() % 2 * 5 * (random() % 2) : random() % 8;
                const Value cell = kind < 2    ? randomNumber(random)
                                   : kind < 6  ? desk.vm.string(trickyText(random))
                                   : kind == 6 ? Value::boolean(random() % 2)
                                               : Value::none();
                ash::store(desk.vm.heap, row.map(), key.string(), cell);
            }
        }
        const std::string text =
            ash::data::writeRecords(desk.vm.heap, *desk.array(rows).array(), {round % 3 ? ',' : '\t'});
        CAPTURE(text);
        REQUIRE(outcomeOf(desk, text) == desk.show(desk.array(rows)));
    }
}

TEST_CASE("random matrices come back from write_matrix with every bit") {
    Desk desk;
    std::mt19937_64 random(5);
    for (int round = 0; round < 200; ++round) {
        const char* names[] = {"m.csv", "m.tsv", "m.txt", "m.npy"};
        std::vector<Value> rows(1 + random() % 4);
        std::vector<Value> numbers(1 + random() % 4);
        for (Value& row : rows) {
            std::generate(numbers.begin(), numbers.end(), [&] { return randomNumber(random); });
            row = desk.array(numbers);
        }
        const std::string bytes = desk.save("write_matrix", names[round % 4], desk.array(rows));
        CAPTURE(bytes);
        REQUIRE(desk.load("read_matrix", bytes) == desk.show(desk.array(rows)));
    }
    CHECK(desk.save("write_matrix", "m.txt", desk.json("[1, 2.5]"), R"({"names": ["a b"]})") ==
          "\"a b\"\n1\n2.5\n");
}

TEST_CASE("what cannot be written is named, and the old file stays") {
    Desk desk;
    desk.write("t.csv", "old");
    const auto refusal = [&](const char* writer, const char* data) {
        return desk.save(writer, "t.csv", desk.json(data));
    };
    CHECK_THAT(refusal("write_csv", R"([{"a": 1}, {"a": [2]}])"),
               Contains(R"(position 1 has an array ([2]) under "a")"));
    CHECK_THAT(refusal("write_csv", R"([{"a": 1}, [2]])"), Contains("is an array, but the first is a map"));
    CHECK_THAT(refusal("write_csv", R"([["a\u0000"]])"), Contains("not UTF-8 text at position 0"));
    CHECK_THAT(refusal("write_matrix", "[[1, 2], [3]]"),
               Contains("position 1 has 1 element, but the first has 2"));
    CHECK_THAT(refusal("write_matrix", "[[1, null]]"), Contains("[0][1] is none, not a number"));
    CHECK(desk.read("t.csv") == "old");
    CHECK_THAT(desk.save("write_csv", "no/t.csv", desk.json("[]")),
               Contains("no/t.csv: could not open file: No such"));
}

TEST_CASE("a write that runs out of room leaves the old file whole, and no new one") {
    const Desk desk;
    for (const char* name : {"plain", "pointed at", "twin"})
        desk.write(name, "old");
    fs::create_symlink("pointed at", desk.path() / "link");
    fs::create_hard_link(desk.path() / "twin", desk.path() / "hard link");
    const std::string script = R"(
        local rows = map(split(repeat("x", 2000), ""), forge(x) { yield [1.5, 2.5]; });
        each save in [write_csv, write_matrix, plot_line] {
            each name in ["plain", "link", "hard link", "new"] {
                attempt { save(name, save == plot_line ? [1, 2] : rows); } handle (e) { say e; }
            }
        })";
    const std::string errors =
        run({{"bash", "-c", R"((ulimit -f 1; exec "$0" -e "$1") | cat)", program("ashvm"), script},
             {},
             "",
             desk.path()})
            .out;
    CHECK_THAT(errors, Contains("write_csv: link: could not write file: File too large") &&
                           Contains("write_matrix: hard link") && Contains("plot_line: new"));
    for (const char* name : {"plain", "link", "hard link"})
        CHECK(desk.read(name) == "old");
    CHECK(std::distance(fs::directory_iterator(desk.path()), {}) == 5);

    REQUIRE(run({{program("ashvm"), "-e", R"(write_csv("link", [[1]]); write_csv("hard link", [[2]]);)"},
                 {},
                 "",
                 desk.path()})
                .status == 0);
    CHECK(desk.read("pointed at") == "1\n");
    CHECK(desk.read("twin") == "2\n");
}
