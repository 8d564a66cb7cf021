// write_csv, and write_matrix as text.
#include "stdlib/data/cell_text.h"
#include "stdlib/data/formats.h"
#include "stdlib/data/numeral.h"
#include "stdlib/refusal.h"
#include "stdlib/utf8.h"
#include "vm/limits.h"
#include "vm/text.h"

#include <algorithm>

namespace ash::data {

namespace {

std::string rowName(size_t row) {
    return "the row at position " + std::to_string(row);
}

// Rows may all be one array, so a small value can make a text of any length.
void finishLine(std::string& text) {
    text += '\n';
    throwIfInterrupted();
    if (text.size() > kMaxStringBytes)
        throw Refusal{"the file would be larger than 2 GiB, and could not be read back"};
}

void appendNumberCell(std::string& text, double number, const WriteOptions& options) {
    const std::string_view quote = options.decimal == options.separator ? "\"" : "";
    text += quote;
    appendNumeral(text, number, options.decimal);
    text += quote;
}

bool isText(std::string_view bytes) {
    return endOfUtf8(bytes) == bytes.size() && bytes.find('\0') == std::string_view::npos;
}

void appendTextCell(std::string& text, std::string_view cell, bool apostrophe, const WriteOptions& options,
                    bool alwaysQuote = false) {
    if (apostrophe && options.escape)
        appendCell(text, "'" + std::string(cell), options.separator, alwaysQuote);
    else
        appendCell(text, cell, options.separator, alwaysQuote);
}

// Gives whether any name went without quotes. A marked header cannot be mistaken for a title or for data.
bool appendHeader(std::string& text, std::span<const std::string> names, const WriteOptions& options,
                  bool marked) {
    bool anyBare = false;
    for (const std::string& name : names) {
        if (!isText(name))
            throw Refusal{"the column name " + inQuotes(name) + " is not UTF-8 text"};
        if (&name != names.data())
            text += options.separator;
        const size_t start = text.size();
        const bool isHarmless = !marked && !name.empty() && name[0] != '\'' && !isFormula(name);
        appendTextCell(text, name, !isHarmless && needsApostrophe(name), options, marked);
        anyBare = anyBare || text[start] != '"';
    }
    finishLine(text);
    return anyBare;
}

class RecordWriter {
public:
    RecordWriter(Heap& heap, const Array& rows, const WriteOptions& options)
        : heap(heap), rows(rows.elements()), options(options) {}

    std::string write() {
        survey();
        std::string text = writeAll(false);
        return names.empty() || readsBack(text) ? text : writeAll(true);
    }

private:
    struct Column {
        bool hasIdentifiers = false;
        bool hasOtherTypes = false;

        // Then the reader keeps all of it as text, and digits need no apostrophe.
        bool staysText() const { return hasIdentifiers && !hasOtherTypes; }
    };

    void survey() {
        Map positions{newSharedKeyTable(heap, {}), nullptr};
        for (size_t i = 0; i < rows.size(); ++i) {
            throwIfInterrupted();
            if (!rows[i].isMap() && !rows[i].isArray())
                throw Refusal{rowName(i) + " is " + describe(rows[i]) + ", not a map or an array"};
            if (rows[i].type() != rows[0].type())
                throw Refusal{rowName(i) + " is " + typeWithArticle(rows[i].type()) + ", but the first is " +
                              typeWithArticle(rows[0].type())};
            if (rows[i].isArray()) {
                for (size_t column = 0; column < rows[i].array()->count; ++column)
                    survey(rows[i].array()->items[column], i, column);
                continue;
            }
            rows[i].map()->forEach([&](String* key, Value value) {
                const size_t column = store(heap, &positions, key, Value::none());
                if (column == keys.size()) {
                    keys.push_back(key);
                    names.emplace_back(key->view());
                }
                survey(value, i, column);
            });
        }
    }

    void survey(Value value, size_t row, size_t position) {
        if (position >= kMaxColumns)
            throw Refusal{"there are more than " + std::to_string(kMaxColumns) + " columns"};
        columns.resize(std::max(columns.size(), position + 1));
        if (value.isString() ? !isText(value.string()->view()) : value.isObject())
            throw Refusal{rowName(row) + " has " +
                          (value.isString() ? "bytes that are not UTF-8 text" : describe(value)) +
                          (keys.empty() ? " at position " + std::to_string(position)
                                        : " under " + inQuotes(names[position])) +
                          "; a cell holds a number, text, a boolean or none"};
        if (!value.isString())
            columns[position].hasOtherTypes |= !value.isNone();
        else if (!columns[position].hasIdentifiers)
            columns[position].hasIdentifiers = !isFormula(value.string()->view()) &&
                                               readNumeral(trimmed(value.string()->view())).isIdentifier;
    }

    bool readsBack(std::string_view text) const {
        text.remove_prefix(options.bom ? kUtf8Mark.size() : 0);
        try {
            const Layout layout = layoutIn({.lines = text, .isLast = true}, {}, Purpose::Records);
            return layout.header && layout.header->line.data() == text.data();
        } catch (const Refusal&) {
            return false;
        }
    }

    Value cellOf(Value row, size_t column) const {
        if (row.isArray())
            return column < row.array()->count ? row.array()->items[column] : Value::none();
        const Value* found = row.map()->find(keys[column]);
        return found ? *found : Value::none();
    }

    void append(std::string& text, Value value, const Column& column) const {
        if (value.isNumber()) {
            appendNumberCell(text, value.number(), options);
        } else if (value.isBoolean()) {
            text += value.truth() ? "true" : "false";
        } else if (value.isString()) {
            const std::string_view cell = value.string()->view();
            const bool isHarmless = cell.empty() ? quotesTellEmptyText
                                                 : column.staysText() && cell[0] != '\'' && !isFormula(cell);
            appendTextCell(text, cell, !isHarmless && needsApostrophe(cell), options);
        } else if (columns.size() == 1) {
            text += "\"\"";
        }
    }

    std::string writeAll(bool markHeader) {
        std::string text(options.bom ? kUtf8Mark : "");
        const bool anyBare = names.empty() || appendHeader(text, names, options, markHeader);
        for (const Value row : rows) {
            // A row of nothing but "" would be blank.
            bool hasValue = false;
            for (size_t column = 0; column < columns.size() && !hasValue; ++column) {
                const Value value = cellOf(row, column);
                hasValue = value.isString() ? value.string()->length > 0 : !value.isNone();
            }
            quotesTellEmptyText = anyBare && hasValue;
            for (size_t column = 0; column < columns.size(); ++column) {
                if (column > 0)
                    text += options.separator;
                append(text, cellOf(row, column), columns[column]);
            }
            finishLine(text);
        }
        return text;
    }

    Heap& heap;
    std::span<const Value> rows;
    const WriteOptions& options;
    std::vector<String*> keys;
    std::vector<std::string> names;
    std::vector<Column> columns;
    bool quotesTellEmptyText = true;
};

} // namespace

std::string writeRecords(Heap& heap, const Array& rows, const WriteOptions& options) {
    return RecordWriter(heap, rows, options).write();
}

MatrixView viewMatrix(const Array& matrix) {
    MatrixView view;
    view.isFlat = matrix.count > 0 && !matrix.items[0].isArray();
    for (size_t i = 0; i < matrix.count; ++i) {
        throwIfInterrupted();
        const Value& row = matrix.items[i];
        if (!view.isFlat && !row.isArray())
            throw Refusal{rowName(i) + " is " + describe(row) + ", not an array"};
        const std::span<const Value> numbers = view.isFlat ? std::span(&row, 1) : row.array()->elements();
        if (i > 0 && numbers.size() != view.columns)
            throw Refusal{rowName(i) + " has " + counted(numbers.size(), "element") + ", but the first has " +
                          std::to_string(view.columns)};
        if (const auto other = std::ranges::find_if_not(numbers, &Value::isNumber); other != numbers.end())
            throw Refusal{"the element [" + std::to_string(i) + "]" +
                          (view.isFlat ? "" : "[" + std::to_string(other - numbers.begin()) + "]") + " is " +
                          describe(*other) + ", not a number"};
        view.columns = numbers.size();
        view.rows.push_back(numbers);
    }
    return view;
}

std::string writeTextMatrix(const MatrixView& matrix, std::span<const std::string> names,
                            const WriteOptions& options) {
    if (matrix.columns > kMaxColumns || (matrix.columns == 0 && !matrix.rows.empty()))
        throw Refusal{"text cannot hold rows of " + counted(matrix.columns, "number") +
                      ", but only of 1 to " + std::to_string(kMaxColumns) + "; write a .npy file"};
    if (!names.empty() && !matrix.rows.empty() && names.size() != matrix.columns)
        throw Refusal{"there are " + counted(matrix.columns, "column") + R"(, but "names" has )" +
                      counted(names.size(), "name")};
    std::string text(options.bom ? kUtf8Mark : "");
    const auto isNumeric = [](const std::string& name) { return readNumeral(trimmed(name)).isNumber(); };
    if (!names.empty())
        appendHeader(text, names, options, std::ranges::any_of(names, isNumeric));
    for (const std::span<const Value> row : matrix.rows) {
        for (const Value& value : row) {
            if (&value != row.data())
                text += options.separator;
            appendNumberCell(text, value.number(), options);
        }
        finishLine(text);
    }
    return text;
}

} // namespace ash::data
