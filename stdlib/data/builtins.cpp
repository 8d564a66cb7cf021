#include "stdlib/builtins.h"
#include "stdlib/arguments.h"
#include "stdlib/data/formats.h"
#include "stdlib/option_map.h"
#include "stdlib/saving.h"
#include "vm/call_hints.h"
#include "vm/limits.h"

#include <algorithm>
#include <strings.h>

namespace ash {

namespace {

using namespace data;

constexpr size_t kMostIndent = 16;
constexpr size_t kMostHeaderRows = 199; // it has to lie within the rows that are sampled

constexpr std::string_view kReadOptions[] = {"separator", "decimal", "encoding", "header",  "skip",   "rows",
                                             "omit",      "quotes",  "na",       "missing", "numbers"};

std::optional<char> separatorIn(const OptionMap& options) {
    const std::optional<std::string_view> text = options.text("separator");
    if (!text || text->empty())
        return text ? std::optional(kOneColumn) : std::nullopt;
    if (text->size() > 1 || std::string_view(",;\t |:^~!/\\*&").find(text->front()) == std::string_view::npos)
        options.refuse("separator", "a tab, a space, or one of , ; | : ^ ~ ! / \\ * &");
    return text->front();
}

std::optional<char> decimalIn(const OptionMap& options) {
    const std::optional<size_t> choice = options.choice("decimal", {".", ","});
    return choice ? std::optional(".,"[*choice]) : std::nullopt;
}

std::string encodingIn(const OptionMap& options) {
    const std::optional<std::string_view> given = options.text("encoding");
    std::string name(given.value_or(""));
    if (name.size() == kUtf8.size() && strcasecmp(name.c_str(), kUtf8.data()) == 0)
        return std::string(kUtf8);
    if (given && !isEncoding(name))
        options.refuse("encoding",
                       R"(a name that ICU knows, such as "utf-8", "windows-1250" or "Shift_JIS")");
    return name;
}

std::vector<ColumnChoice> columnsIn(const OptionMap& options, std::string_view name) {
    const Value list = options[name];
    std::vector<ColumnChoice> columns;
    const auto isColumn = [](Value value) {
        const double number = value.number();
        return value.isString() || (number >= 0 && number <= 0x1p53 &&
                                    number == static_cast<double>(static_cast<size_t>(number)));
    };
    if (list.isNone())
        return columns;
    if (!list.isArray() || !std::ranges::all_of(list.array()->elements(), isColumn))
        options.refuse(name, "an array of the names or positions of columns");
    for (const Value value : list.array()->elements())
        columns.push_back(value.isString() ? ColumnChoice{std::string(textOf(value))}
                                           : ColumnChoice{std::nullopt, static_cast<size_t>(value.number())});
    return columns;
}

std::vector<std::string> stringsIn(const OptionMap& options, std::string_view option) {
    const Value list = options[option];
    std::vector<std::string> names;
    if (list.isNone())
        return names;
    if (!list.isArray() || !std::ranges::all_of(list.array()->elements(), &Value::isString))
        options.refuse(option, "an array of strings");
    for (const Value name : list.array()->elements())
        names.emplace_back(textOf(name));
    return names;
}

TableOptions tableOptionsIn(const OptionMap& given) {
    TableOptions options;
    options.encoding = encodingIn(given);
    options.separator = separatorIn(given);
    options.decimal = decimalIn(given);
    options.skip = given.whole("skip", 0, kMaxArrayElements);
    options.header = given["header"].isNumber() ? given.whole("header", 0, kMostHeaderRows)
                                                : std::optional<size_t>(given.flag("header"));
    options.rows = given.whole("rows", 0, kMaxArrayElements).value_or(SIZE_MAX);
    options.quotes = given.flag("quotes").value_or(true);
    if (!given["omit"].isNone())
        options.omit = stringsIn(given, "omit");
    options.na = stringsIn(given, "na");
    if (const auto order =
            given.choice("dates", {kDateOrderNames[0], kDateOrderNames[1], kDateOrderNames[2]}))
        options.dates = kDateOrders[*order];
    options.firstYear = given.whole("first_year", 1000, 9900);
    options.names = stringsIn(given, "names");
    if (given["text"].isBoolean())
        options.allText = given["text"].truth();
    else
        options.text = columnsIn(given, "text");
    options.numbers = columnsIn(given, "numbers");
    options.ragged = given.flag("ragged").value_or(false);
    options.columns = columnsIn(given, "columns");
    if (!given["columns"].isNone() && options.columns.empty())
        given.refuse("columns", "one column or more");
    options.missing = given.number("missing");
    options.round = given.flag("round").value_or(false);
    return options;
}

WriteOptions writeOptionsIn(const OptionMap& given, char usualSeparator) {
    WriteOptions options;
    const std::optional<char> decimal = decimalIn(given);
    options.separator =
        separatorIn(given).value_or(decimal == ',' && usualSeparator == ',' ? ';' : usualSeparator);
    if (options.separator == kOneColumn)
        given.refuse("separator", "one character");
    options.decimal = decimal.value_or(options.separator == ';' ? ',' : '.');
    options.escape = given.flag("escape").value_or(true);
    options.bom = given.flag("bom").value_or(false);
    return options;
}

} // namespace

// With these symbols, kiln can leave them out of an executable. See Needs::ownCode.
Value readCsv(const BuiltinCall& call) asm("ash_read_csv");
Value readMatrix(const BuiltinCall& call) asm("ash_read_matrix");
Value writeCsv(const BuiltinCall& call) asm("ash_write_csv");
Value writeMatrix(const BuiltinCall& call) asm("ash_write_matrix");

Value readCsv(const BuiltinCall& call) {
    if (!matchesWithOptions<kString>(call.args))
        return call.misuse("read_csv(path) or read_csv(path, options) expected");
    return call.catching(textOf(call.args[0]), [&] {
        const TableOptions options = tableOptionsIn(
            {argumentOrNone(call.args, 1), {"names", "text", "ragged", "dates", "first_year"}, kReadOptions});
        return readRecords(call.vm, Source::ofFile(pathOf(call.args[0])), options);
    });
}

Value readMatrix(const BuiltinCall& call) {
    if (!matchesWithOptions<kString>(call.args))
        return call.misuse("read_matrix(path) or read_matrix(path, options) expected");
    return call.catching(textOf(call.args[0]), [&] {
        const TableOptions options =
            tableOptionsIn({argumentOrNone(call.args, 1), {"columns", "round"}, kReadOptions});
        Source bytes = Source::ofFile(pathOf(call.args[0]));
        if (std::string first; isNpy(bytes.read(0, std::min(bytes.size(), kLongestSignature), first)))
            return readNpy(call.vm, bytes.whole(), options);
        if (extensionOf(textOf(call.args[0])) == ".npy")
            throw Refusal{"it does not start as a .npy file does"};
        return readTextMatrix(call.vm, std::move(bytes), options);
    });
}

Value writeCsv(const BuiltinCall& call) {
    if (!matchesWithOptions<kString, kArray>(call.args))
        return call.misuse("write_csv(path, rows) or write_csv(path, rows, options) expected");
    return call.catching(textOf(call.args[0]), [&] {
        const WriteOptions options =
            writeOptionsIn({argumentOrNone(call.args, 2), {"separator", "decimal", "bom", "escape"}},
                           extensionOf(textOf(call.args[0])) == ".tsv" ? '\t' : ',');
        return saveOrRefuse(call.vm, call.args[0],
                            writeRecords(call.vm.heap, *call.args[1].array(), options));
    });
}

Value writeMatrix(const BuiltinCall& call) {
    if (!matchesWithOptions<kString, kArray>(call.args))
        return call.misuse("write_matrix(path, matrix) or write_matrix(path, matrix, options) expected");
    return call.catching(textOf(call.args[0]), [&] {
        const MatrixView matrix = viewMatrix(*call.args[1].array());
        const std::string extension = extensionOf(textOf(call.args[0]));
        if (extension == ".npy" && call.args.size() == 3 && call.args[2].map()->count() > 0)
            throw Refusal{"a .npy file has no options"};
        if (extension == ".npy")
            return saveOrRefuse(call.vm, call.args[0], writeNpy(matrix));
        const OptionMap given(argumentOrNone(call.args, 2), {"separator", "decimal", "bom", "names"});
        const char separator = extension == ".tsv"                          ? '\t'
                               : extension == ".txt" || extension == ".dat" ? ' '
                                                                            : ',';
        return saveOrRefuse(
            call.vm, call.args[0],
            writeTextMatrix(matrix, stringsIn(given, "names"), writeOptionsIn(given, separator)));
    });
}

namespace {

Value parseJsonText(const BuiltinCall& call) {
    if (!matchesWithOptions<kString>(call.args))
        return call.misuse("parse_json(text) or parse_json(text, options) expected");
    return call.catching("", [&] {
        const OptionMap given(argumentOrNone(call.args, 1), {"repeated", "big"});
        JsonOptions options;
        if (const auto choice = given.choice("repeated", {"first", "last"}))
            options.repeated = static_cast<JsonOptions::Repeated>(*choice);
        if (const auto choice = given.choice("big", {"text", "round"}))
            options.big = static_cast<JsonOptions::Big>(*choice);
        return parseJson(call.vm, textOf(call.args[0]), options);
    });
}

Value toJsonText(const BuiltinCall& call) {
    if (!matchesWithOptions<kAny>(call.args))
        return call.misuse("to_json(value) or to_json(value, options) expected");
    return call.catching("", [&] {
        const OptionMap options(argumentOrNone(call.args, 1), {"indent"});
        return call.vm.string(toJson(call.args[0], options.whole("indent", 0, kMostIndent).value_or(0)));
    });
}

constexpr Builtin kBuiltins[] = {
    {"read_csv(path), or read_csv(path, options)",
     "An array of maps, keyed by the header. Each column has one type, dates are as in ISO 8601, and a "
     "missing value is `none`.",
     readCsv,
     {1, 2},
     kArrays,
     {.needs = {.icu = true, .ownCode = true}}},
    {"read_matrix(path), or read_matrix(path, options)",
     "An array of rows of numbers, from CSV, TSV, space-separated text or `.npy`. A header is skipped.",
     readMatrix,
     {1, 2},
     kArrays,
     {.hints = hints::matrix, .needs = {.icu = true, .ownCode = true}}},
    {"write_csv(path, rows), or write_csv(path, rows, options)",
     "Writes maps under a header of their keys, or arrays as they are.",
     writeCsv,
     {2, 3},
     kBooleans,
     {.needs = {.ownCode = true}}},
    {"write_matrix(path, matrix), or write_matrix(path, matrix, options)",
     "Writes rows of numbers as `.npy`, `.tsv`, `.txt` or CSV, by the path's ending, with no bit lost.",
     writeMatrix,
     {2, 3},
     kBooleans,
     {.needs = {.ownCode = true}}},
    {"parse_json(text), or parse_json(text, options)",
     "The value that the JSON stands for. `null` is `none`.",
     parseJsonText,
     {1, 2},
     kAnything & ~kFunctions},
    {"to_json(value), or to_json(value, options)",
     R"(The value as JSON, with no bit lost. `{"indent": 2}` spreads it over lines.)",
     toJsonText,
     {1, 2},
     kStrings},
};

} // namespace

BuiltinGroup dataBuiltins() {
    return {"Data", kBuiltins};
}

} // namespace ash
