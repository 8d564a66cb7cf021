// CSV, .npy and JSON. A reader may only give a well-formed value or a Refusal, and what it gives has to come
// back from being written.
#include "stdlib/data/formats.h"
#include "tests/parsers/targets.h"
#include "vm/text.h"
#include "vm/vm.h"

#include <algorithm>
#include <random>

namespace parsers {

namespace {

using namespace ash;
using namespace ash::data;

std::string exactText(Value value) {
    std::string text;
    appendText(text, value, NumberStyle::Exact);
    return text;
}

// Drawn from the bytes, so that a failing input is all that it takes to repeat the failure.
TableOptions optionsFor(std::string_view bytes) {
    constexpr const char* kEncodings[] = {"utf-8", "utf-16", "utf-16be", "windows-1252", "Shift_JIS"};
    std::minstd_rand random(std::hash<std::string_view>()(bytes));
    const auto sometimes = [&] { return random() % 8 == 0; };
    TableOptions options;
    options.encoding = random() % 32 == 0 ? kEncodings[random() % std::size(kEncodings)] : "";
    options.separator = sometimes() ? std::optional(",; \t\n"[random() % 5]) : std::nullopt;
    options.decimal = sometimes() ? std::optional(".,"[random() % 2]) : std::nullopt;
    options.skip = sometimes() ? std::optional(random() % 4) : std::nullopt;
    options.header = sometimes() ? std::optional(random() % 3) : std::nullopt;
    options.missing = sometimes() ? std::optional(0.0) : std::nullopt;
    options.rows = sometimes() ? random() % 3 : SIZE_MAX;
    options.ragged = sometimes();
    options.allText = sometimes();
    options.round = sometimes();
    options.quotes = !sometimes();
    options.dates = sometimes() ? std::optional(kDateOrders[random() % 3]) : std::nullopt;
    options.na.resize(sometimes(), "1");
    if (sometimes())
        options.omit.emplace(random() % 2, "a");
    options.names.resize(sometimes() ? random() % 4 : 0, "a");
    if (sometimes())
        options.numbers =
            options.columns = {random() % 2 ? ColumnChoice{"b"} : ColumnChoice{std::nullopt, random() % 4}};
    return options;
}

// Only `read` may refuse.
template <typename Read, typename Check>
bool readAndCheck(Read read, Check check) {
    Value value = Value::none();
    try {
        value = read();
    } catch (const Refusal& refusal) {
        expect(!refusal.reason.empty(), "a refusal says why");
        return false;
    }
    try {
        check(value);
    } catch (const Refusal& refusal) {
        expect(false, "what was read can be written and read again: " + refusal.reason);
    }
    return true;
}

void expectSame(Value first, Value second) {
    expect(exactText(first) == exactText(second), exactText(first) + " comes back as " + exactText(second));
}

void checkMatrix(Vm& vm, Value value) {
    const MatrixView matrix = viewMatrix(*value.array());
    expect(!matrix.isFlat || matrix.rows.empty(), "a matrix has rows");
    if (matrix.rows.empty() || matrix.columns == 0)
        return;
    expectSame(value, readNpy(vm, writeNpy(matrix), {}));
    const std::string text = writeTextMatrix(matrix, {}, {});
    TableOptions asWritten;
    asWritten.separator = ',';
    expectSame(value, readTextMatrix(vm, Source::ofBytes(text), asWritten));
}

void checkRecords(Vm& vm, Value value) {
    const std::span<const Value> rows = value.array()->elements();
    for (const Value row : rows)
        expect(row.map()->count() == rows[0].map()->count(), "all records have the same keys");
    const std::string text = writeRecords(vm.heap, *value.array(), {});
    if (rows.empty() || rows[0].map()->count() == 0)
        return;
    TableOptions asWritten;
    asWritten.separator = ',';
    asWritten.header = 1;
    asWritten.skip = 0;
    expectSame(value, readRecords(vm, Source::ofBytes(text), asWritten));
}

Seeds csvSeeds() {
    using namespace std::string_literals;
    return {"a,b,c\n1.5,\"2\",3\n4,5e3,6\n",
            "Title, here\r\n;;\r\na;b\r\n1.234,5;2\r\n3;4\r\n",
            "# note\n 1 2\t3\n4 5 6",
            "a,b\n\"x \"\"y\"\"\n\",007\n=\"1\",'2\n",
            "Price,Close,Close\nTicker,A,B\nDate,,\n2024-01-02,$1.5,(2)\n31 Jan 2024 4:05 PM,NA,3-\n",
            "d;x;y\n31.01.2024;1,5 %;12,- €\n1/2/24;２％;3 €\n",
            "n,x\n,kg\nA,1\nB,2\nTotal,3\n\nNext\nn,x\nC,#DIV/0!\nSource: us,\n",
            "n\n\xC3\xE0\xE7\xEF\xF0\xEE\xEC\n\xD1\xE1\xE5\xF0\xE1\xE0\xED\xEA\n",
            "Country,2020,2021\nPeru,1.5,2\nChad,,3\n",
            "0.5\t1e3\n-2\tnan\n",
            "sep=;\nb\n1,5\n\"\"\n",
            "a|b|c\ntrue|NA|1'234.5\nFALSE|-inf|12,34,567\n",
            "a|b\ncaf\xE9|+4930123456\nx|9007199254740993\n",
            "\xFF\xFE"
            "a\0\t\0b\0\n\0"
            "1\0\t\0"
            "2\0\n\0"s};
}

using TableReader = Value (*)(Vm&, Source, const TableOptions&);

std::string textOf(const Refusal& refusal) {
    return "line " + std::to_string(refusal.line) + ": " + refusal.reason;
}

// Reading it in tiny blocks must give the same value, or the same refusal.
bool tryTable(std::string_view input, TableReader reader, void (*check)(Vm&, Value)) {
    Vm& vm = emptyVm();
    const TableOptions options = optionsFor(input);
    const size_t tiny = 1 + std::hash<std::string_view>()(input) % 64;
    std::string pieced;
    try {
        pieced = exactText(reader(vm, Source::ofBytes(std::string(input), tiny), options));
    } catch (const Refusal& refusal) {
        pieced = textOf(refusal);
    }
    const auto expectAsPieced = [&](const std::string& whole) {
        expect(whole == pieced, whole + " is, in blocks of " + std::to_string(tiny) + ", " + pieced);
    };
    const auto readWhole = [&] {
        try {
            const Value value = reader(vm, Source::ofBytes(std::string(input)), options);
            expectAsPieced(exactText(value));
            return value;
        } catch (const Refusal& refusal) {
            expectAsPieced(textOf(refusal));
            throw;
        }
    };
    return readAndCheck(readWhole, [&](Value value) { check(vm, value); });
}

bool tryCsv(std::string_view input) {
    const bool isRecords = tryTable(input, readRecords, checkRecords);
    return tryTable(input, readTextMatrix, checkMatrix) || isRecords;
}

Seeds npySeeds() {
    Seeds seeds;
    for (const char* matrix : {"[[1, 2], [3, 4]]", "[[]]", "[0.5, -1]"})
        seeds.push_back(writeNpy(viewMatrix(*parseJson(emptyVm(), matrix).array())));
    const auto changed = [](std::string bytes, std::string_view from, std::string_view to) {
        return bytes.replace(bytes.find(from), from.size(), to);
    };
    const std::string square = seeds[0];
    for (const char* type : {">f8", "<i8", ">u8"})
        seeds.push_back(changed(changed(square, "False", "True "), "<f8", type));
    for (const std::string type : {"<f4", ">f2", "<i2", "|u1", "|b1"})
        seeds.push_back(changed(square, "<f8", type).substr(0, square.size() - 4 * (8 - (type[2] - '0'))));
    return seeds;
}

bool tryNpy(std::string_view input) {
    Vm& vm = emptyVm();
    return readAndCheck([&] { return readNpy(vm, input, optionsFor(input)); },
                        [&](Value value) { checkMatrix(vm, value); });
}

Seeds jsonSeeds() {
    using namespace std::string_literals;
    return {R"({"a": [1, -2.5e3, true, null], "b": {"c": "x\n\u00e9\ud83d\ude00é"}})",
            R"([[1], {"a": 1}, {"a": 2, "a": 2, "b": false}, "", 100, -0, 1e-320, 12345678901234568000000])",
            "\xFF\xFE[\0"
            "1\0]\0"s};
}

bool tryJson(std::string_view input) {
    Vm& vm = emptyVm();
    return readAndCheck(
        [&] { return parseJson(vm, input); },
        [&](Value value) { expectSame(value, parseJson(vm, toJson(value, input.size() % 2))); });
}

} // namespace

const Target kCsv{"csv", csvSeeds, tryCsv, 10'000};
const Target kNpy{"npy", npySeeds, tryNpy, 10'000};
const Target kJson{"json", jsonSeeds, tryJson, 10'000};

} // namespace parsers
