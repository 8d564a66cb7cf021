// write_csv.
#include "stdlib/data/cell_text.h"
#include "stdlib/data/row_watch.h"
#include "stdlib/data/writing.h"
#include "vm/limits.h"
#include "vm/text.h"
#include "vm/vm.h"

namespace ash::data {

namespace {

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
    // A reader gives it one type, so strings are marked as far as they would not have that.
    struct Column {
        size_t words = 0;
        size_t dates = 0; // as a reader gives them, so that they need no mark
        bool hasIdentifiers = false;
        bool hasOtherTypes = false;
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
        Column& column = columns[position];
        if (!value.isString()) {
            column.hasOtherTypes |= !value.isNone();
            firstWithValues = value.isNone() ? firstWithValues : std::min(firstWithValues, row);
            return;
        }
        const std::string_view text = value.string()->view();
        if (text.empty() || isFormula(text))
            return;
        // Only the first word has to be certain.
        const CellKind kind = column.words > 0 && isLetter(text[0]) ? CellKind::Word : kindOf(trimmed(text));
        column.dates += isIsoDate(trimmed(text));
        column.words += kind == CellKind::Word || kind == CellKind::Identifier;
        column.hasIdentifiers |= kind == CellKind::Identifier;
    }

    bool needsMark(std::string_view text, size_t row, size_t position) const {
        const Column& column = columns[position];
        // Arrays may start with a title and a header.
        const bool isHeading = keys.empty() && row < (firstWithValues < rows.size() ? firstWithValues : 1);
        if (column.hasOtherTypes && !isHeading)
            return true;
        // Among other words dates are text too, except in the first column. There the fewer are marked.
        const bool hasDates = column.dates > 0 && !isHeading &&
                              (column.words == 0 || (position == 0 && column.words <= column.dates));
        if (isIsoDate(trimmed(text)))
            return isFormula(text) || (position == 0 && !hasDates && !isHeading);
        if (hasDates)
            return true;
        if (text.empty())
            return !quotesTellEmptyText;
        if (text[0] == '\'' || isFormula(text))
            return needsApostrophe(text);
        const CellKind kind = kindOf(trimmed(text));
        if (kind == CellKind::Missing)
            return column.words == 0 && !trimmed(text).empty();
        if (column.hasIdentifiers && (kind == CellKind::Identifier || std::ranges::all_of(text, isDigit)))
            return false;
        return kind != CellKind::Word;
    }

    bool readsBack(std::string_view text) const {
        text.remove_prefix(options.bom ? kUtf8Mark.size() : 0);
        try {
            const Layout layout = layoutIn({.lines = text, .isLast = true}, {}, Purpose::Records);
            return layout.header.size() == 1 && layout.header[0].line.data() == text.data();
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

    void append(std::string& text, Value value, size_t row, size_t column) const {
        if (value.isNumber())
            appendNumberCell(text, value.number(), options, columns.size() == 1);
        else if (value.isBoolean())
            text += value.truth() ? "true" : "false";
        else if (value.isString())
            appendTextCell(text, value.string()->view(), needsMark(value.string()->view(), row, column),
                           options);
    }

    // The cell that starts there ends the text. See invitesDoubt.
    void stressIfDoubted(std::string& text, size_t start, size_t row, size_t column, bool isAlone) const {
        const Value value = cellOf(rows[row], column);
        const std::string_view label =
            value.isString() ? value.string()->view() : std::string_view(text).substr(start);
        const bool mayBeSum = column > 0 && row + 1 == rows.size() && row >= RowWatch::kFewestRowsOfSum;
        if (!options.escape || !(mayBeSum || (!names.empty() && label == names[column]) ||
                                 invitesDoubt(label, isAlone && columns.size() > 1)))
            return;
        const bool isQuoted = text[start] == '"';
        const bool neededQuotes =
            isQuoted || needsQuotes(std::string_view(text).substr(start), options.separator);
        if (!isQuoted)
            text.insert(start, "\"").append("\"");
        if (neededQuotes && options.separator != kAnySpace)
            text += ' ';
    }

    void appendRow(std::string& text, size_t row, bool headerHasBareName) {
        cells.clear();
        for (size_t column = 0; column < columns.size(); ++column)
            cells.push_back(cellOf(rows[row], column));
        const auto isFilled = [](Value value) {
            return value.isString() ? value.string()->length > 0 : !value.isNone();
        };
        const auto filled = std::ranges::count_if(cells, isFilled);
        // A row of nothing but "" would be blank, and so would one of none but for the "" at its start.
        quotesTellEmptyText = headerHasBareName && filled > 0 && cells.size() > 1;
        if (std::ranges::all_of(cells, &Value::isNone) &&
            !(rows[row].isArray() && rows[row].array()->count == 0 && cells.size() > 1))
            text += cells.empty() ? "" : "\"\"";
        bool hasLabel = false;
        for (size_t column = 0; column < cells.size(); ++column) {
            if (column > 0)
                text += options.separator;
            const size_t start = text.size();
            append(text, cells[column], row, column);
            if (!hasLabel && text.size() > start && std::string_view(text).substr(start) != "\"\"") {
                hasLabel = true;
                stressIfDoubted(text, start, row, column, filled <= 1);
            }
        }
        finishLine(text);
    }

    std::string writeAll(bool markHeader) {
        std::string text(options.bom ? kUtf8Mark : "");
        const bool anyBare = names.empty() || appendHeader(text, names, options, markHeader);
        for (size_t row = 0; row < rows.size(); ++row)
            appendRow(text, row, anyBare);
        return text;
    }

    Heap& heap;
    std::span<const Value> rows;
    const WriteOptions& options;
    std::vector<String*> keys;
    std::vector<std::string> names;
    std::vector<Column> columns;
    std::vector<Value> cells; // of the row that is being written
    size_t firstWithValues = SIZE_MAX;
    bool quotesTellEmptyText = true;
};

} // namespace

std::string writeRecords(Heap& heap, const Array& rows, const WriteOptions& options) {
    return RecordWriter(heap, rows, options).write();
}

} // namespace ash::data
