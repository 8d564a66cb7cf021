// Damaged files, from fixed seeds. A reader may only give a well-formed value or a Refusal.
// ASH_MUTATIONS sets the number of rounds, for a longer hunt under the sanitizers.
#include "stdlib/refusal.h"
#include "tests/data/desk.h"

#include <random>

using namespace test;
using namespace ash::data;

namespace {

std::string mutated(std::string bytes, std::mt19937_64& random) {
    const std::string_view telling = ",;\t \"\r\n.-e019#[]{}:\\'()\xFF\xC3";
    for (size_t count = 1 + random() % 4; count > 0; --count) {
        const size_t at = random() % (bytes.size() + 1);
        const size_t length = random() % 12;
        switch (random() % 12) {
        case 0: bytes.resize(at); break;
        case 1:
        case 2: bytes.erase(at, length); break;
        case 3:
            bytes.insert(at, repeated(bytes.substr(random() % (bytes.size() + 1), length), random() % 5));
            break;
        case 4: bytes.replace(at, 1, 1, static_cast<char>(random())); break;
        default: bytes.replace(at, random() % 2, 1, telling[random() % telling.size()]);
        }
    }
    bytes.shrink_to_fit();
    return bytes;
}

TableOptions randomOptions(std::mt19937_64& random) {
    const auto sometimes = [&] { return random() % 8 == 0; };
    TableOptions options;
    options.separator = sometimes() ? std::optional(",; \t\n"[random() % 5]) : std::nullopt;
    options.decimal = sometimes() ? std::optional(".,"[random() % 2]) : std::nullopt;
    options.skip = sometimes() ? std::optional(random() % 4) : std::nullopt;
    options.header = sometimes() ? std::optional(random() % 2 == 0) : std::nullopt;
    options.missing = sometimes() ? std::optional(0.0) : std::nullopt;
    options.rows = sometimes() ? random() % 3 : SIZE_MAX;
    options.ragged = sometimes();
    options.quotes = !sometimes();
    options.names.resize(sometimes() ? random() % 4 : 0, "a");
    if (sometimes())
        options.numbers =
            options.columns = {random() % 2 ? ColumnChoice{"b"} : ColumnChoice{std::nullopt, random() % 4}};
    return options;
}

bool isMatrix(Value value) {
    const std::span<const Value> rows = value.array()->elements();
    return std::ranges::all_of(rows, [&](Value row) {
        return row.array()->count == rows[0].array()->count &&
               std::ranges::all_of(row.array()->elements(), &Value::isNumber);
    });
}

// `read` says whether its result is well-formed.
template <typename Read>
void mutate(const std::vector<std::string>& seeds, Read read) {
    const char* wanted = std::getenv("ASH_MUTATIONS");
    const size_t rounds = wanted ? std::stoul(wanted) : 10'000;
    std::mt19937_64 random(2024);
    std::optional<ash::Vm> vm;
    size_t refused = 0;
    for (size_t round = 0; round < rounds; ++round) {
        if (round % 2000 == 0)
            vm.emplace(ash::standardBuiltins());
        const std::string bytes = mutated(seeds[round % seeds.size()], random);
        try {
            if (!read(*vm, std::string(bytes), randomOptions(random)))
                FAIL(bytes);
        } catch (const ash::Refusal&) {
            ++refused;
        }
    }
    CHECK(refused > rounds / 50);
    CHECK(refused < rounds - rounds / 50);
}

const std::vector<std::string> kTables = {
    "a,b,c\n1.5,\"2\",3\n4,5e3,6\n", "Title, here\r\n;;\r\na;b\r\n1.234,5;2\r\n3;4\r\n",
    "# note\n 1 2\t3\n4 5 6",        "a,b\n\"x \"\"y\"\"\n\",007\n=\"1\",'2\n",
    "sep=;\nb\n1,5\n\"\"\n",         inUtf16(u"\uFEFFa\tb\n1\t2\n", false),
};

} // namespace

TEST_CASE("read_csv survives damaged files, and what it reads can be written") {
    mutate(kTables, [](ash::Vm& vm, std::string bytes, const TableOptions& options) {
        const ash::Array& rows = *readRecords(vm, bytes, options).array();
        writeRecords(vm.heap, rows, {});
        return std::ranges::all_of(
            rows.elements(), [&](Value row) { return row.map()->count() == rows.items[0].map()->count(); });
    });
}

TEST_CASE("read_matrix survives damaged text") {
    mutate(kTables, [](ash::Vm& vm, std::string bytes, const TableOptions& options) {
        return isMatrix(readTextMatrix(vm, bytes, options));
    });
}

TEST_CASE("read_matrix survives damaged .npy files") {
    Desk desk;
    mutate({writeNpy(viewMatrix(*desk.json("[[1, 2], [3, 4]]").array())),
            writeNpy(viewMatrix(*desk.json("[[]]").array()))},
           [](ash::Vm& vm, const std::string& bytes, const TableOptions& options) {
               return isMatrix(readNpy(vm, bytes, options));
           });
}

TEST_CASE("parse_json survives damaged text, and what it reads comes back from to_json") {
    mutate({R"({"a": [1, -2.5e3, true, null], "b": {"c": "x\n\u00e9\ud83d\ude00é"}})",
            R"([[1], {"a": 1}, {"a": 2}, "", 100])"},
           [](ash::Vm& vm, const std::string& bytes, const TableOptions&) {
               const std::string text = toJson(parseJson(vm, bytes), 0);
               try {
                   return toJson(parseJson(vm, text), 0) == text;
               } catch (const ash::Refusal&) {
                   return false;
               }
           });
}
