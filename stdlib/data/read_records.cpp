// read_csv. A first pass finds what each column holds, since one 007 makes identifiers of a whole column and
// one 1,5 settles every 1,234. The second builds the records.
#include "stdlib/data/cell_text.h"
#include "stdlib/data/decimal_evidence.h"
#include "stdlib/data/formats.h"
#include "stdlib/data/records.h"
#include "stdlib/data/row_stream.h"
#include "stdlib/refusal.h"
#include "vm/memory_limit.h"
#include "vm/text.h"

#include <algorithm>
#include <unordered_set>

namespace ash::data {

namespace {

struct Column {
    enum class Kind { Guessed, Text, Numbers };

    Kind kind = Kind::Guessed;
    bool isNamed = false;
    bool hasValues = false;
    bool hasWords = false;
    DecimalEvidence evidence;
};

class RecordReader {
public:
    RecordReader(Vm& vm, const TableText& text, const TableOptions& options)
        : vm(vm), text(text), options(options),
          layout(findLayout(text, headBuffer, options, Purpose::Records)) {}

    Value read() {
        if (!layout.header && layout.firstRows.empty())
            return Value(newArray(vm.heap, 0));
        nameColumns();
        const size_t count = survey();
        DecimalEvidence evidence;
        for (const Column& column : columns)
            if (column.kind != Column::Kind::Text)
                evidence.add(column.evidence);
        decimal = options.decimal ? *options.decimal : evidence.settle(text, layout.dialect.separator);
        return build(count);
    }

private:
    const Row& firstRow() const { return layout.header ? *layout.header : layout.firstRows[0]; }

    size_t firstLine() const { return lineAt(layout.head.lines, firstRow().line.data()); }

    [[noreturn]] static void refuse(size_t line, std::string reason) {
        throw Refusal{std::move(reason), line};
    }

    void nameColumns() {
        const Row& first = firstRow();
        const char* const lineEnd = first.line.data() + first.line.size();
        linesEndInCrlf = lineEnd != layout.head.end() && *lineEnd == '\r';
        quotesAreSparing = first.cells.size() > 1 && std::ranges::any_of(first.cells, [](const Cell& cell) {
                               return !cell.isQuoted && !cell.text.empty();
                           });
        if (!options.names.empty() && (options.names.size() < first.filled ||
                                       (options.names.size() > first.cells.size() && !options.ragged)))
            refuse(firstLine(), "there are " + counted(first.cells.size(), "cell") + R"(, but "names" has )" +
                                    counted(options.names.size(), "name"));
        columns.resize(options.names.empty() ? first.cells.size() : options.names.size());
        names = options.names;
        for (size_t i = 0; i < columns.size(); ++i) {
            columns[i].isNamed = !options.names.empty() || (layout.header && !first.cells[i].text.empty());
            columns[i].kind = options.allText ? Column::Kind::Text : Column::Kind::Guessed;
            if (options.names.empty())
                names.emplace_back(columns[i].isNamed ? contentsOf(first.cells[i], linesEndInCrlf, scratch)
                                                      : std::string_view("column" + std::to_string(i + 1)));
        }
        for (const ColumnChoice& choice : options.text)
            columns[positionOf(choice, names, names.size())].kind = Column::Kind::Text;
        for (const ColumnChoice& choice : options.numbers)
            columns[positionOf(choice, names, names.size())].kind = Column::Kind::Numbers;
    }

    void requireWidth(const RowStream& rows, const Row& row) const {
        const bool isShort = row.cells.size() < firstRow().filled && !options.ragged;
        if (!isShort && row.filled <= columns.size())
            return;
        const std::string contrast = "this row has " +
                                     counted(isShort ? row.cells.size() : row.filled, "cell") +
                                     ", but line " + std::to_string(firstLine()) + " has " +
                                     std::to_string(isShort ? firstRow().filled : columns.size());
        refuse(rows.lineAt(row.line.data()),
               contrast +
                   (isShort
                        ? R"(; {"ragged": yes} fills short rows with none, and "rows" stops before a footer)"
                        : R"(; put quotes around a cell that holds the separator, or give the "separator")"));
    }

    size_t survey() {
        RowStream rows(text, layout.start, layout.dialect);
        size_t count = 0;
        for (Row row; count < options.rows && rows.read(row); ++count) {
            requireWidth(rows, row);
            for (size_t i = 0; i < row.filled; ++i)
                survey(rows, row.cells[i], i);
        }
        // Short rows let a small file ask for a huge result.
        if (!vm.heap.hasRoom(static_cast<double>(count) *
                             static_cast<double>(columns.size() * sizeof(Value))))
            passLimit(MemoryLimit::Heap);
        return count;
    }

    void survey(const RowStream& rows, const Cell& cell, size_t position) {
        Column& column = columns[position];
        const std::string_view bare = cell.bare();
        column.hasValues = column.hasValues || !cell.text.empty();
        if (bare.empty() || column.kind == Column::Kind::Text)
            return;
        const Numeral numeral = readNumeral(bare);
        if (numeral.isIdentifier && column.kind == Column::Kind::Guessed)
            column.kind = Column::Kind::Text;
        else if (fits(numeral, options.decimal))
            column.evidence.note(numeral.mark, rows.offsetOf(bare.data()), bare.size());
        else if (column.kind == Column::Kind::Numbers && !marksMissing(bare))
            refuse(rows.lineAt(bare.data()),
                   inQuotes(bare) + " in the column " + inQuotes(names[position]) + " is not a number");
        else if (!column.hasWords)
            column.hasWords = !readTruth(bare).has_value();
    }

    Value valueOf(const Cell& cell, const Column& column) {
        if (cell.text.empty() && !(cell.isQuoted && quotesAreSparing && column.kind != Column::Kind::Numbers))
            return Value::none();
        if (column.kind != Column::Kind::Text) {
            const Numeral numeral = readNumeral(cell.bare(), decimal);
            if (fits(numeral, decimal))
                return Value::foreign(numeral.value);
            if (column.kind == Column::Kind::Numbers)
                return Value::none();
            // Among other words, TRUE may be a name.
            if (const auto truth = readTruth(cell.text); truth && (!column.hasWords || cell.text[0] >= 'a'))
                return Value::boolean(*truth);
        }
        const std::string_view words = contentsOf(cell, linesEndInCrlf, scratch);
        return Value(strings.get(words, [&] { return newString(vm.heap, words); }));
    }

    Value build(size_t count) {
        // A column with no name and no values is only the margin of a sheet.
        std::vector<size_t> kept;
        std::vector<String*> keys;
        std::unordered_set<std::string_view> seen;
        for (size_t i = 0; i < columns.size(); ++i) {
            if (!columns[i].isNamed && !columns[i].hasValues)
                continue;
            if (!seen.insert(names[i]).second)
                refuse(firstLine(), "two columns are named " + inQuotes(names[i]) +
                                        R"(; give each its own name with {"names": [...]})");
            kept.push_back(i);
            keys.push_back(keyFor(vm, names[i]));
        }
        KeyTable* table = keys.size() <= kMostRecordKeys ? newSharedKeyTable(vm.heap, keys) : nullptr;
        Array* records = newArray(vm.heap, count);
        std::vector<Value> values(keys.size());
        RowStream rows(text, layout.start, layout.dialect);
        for (Row row; records->count < count && rows.read(row);) {
            for (size_t i = 0; i < kept.size(); ++i)
                values[i] = kept[i] < row.cells.size() ? valueOf(row.cells[kept[i]], columns[kept[i]])
                                                       : Value::none();
            push(vm.heap, records,
                 table ? Value(newMap(vm.heap, table, values.data()))
                       : newLooseRecord(vm, keys, values.data()));
        }
        return Value(records);
    }

    Vm& vm;
    const TableText& text;
    const TableOptions& options;
    std::string headBuffer;
    const Layout layout;
    std::vector<Column> columns;
    std::vector<std::string> names;
    std::string scratch;
    RecentStrings strings{text.size()};
    char decimal = '.';
    bool linesEndInCrlf = false;
    bool quotesAreSparing = false; // so that "" must have been meant as text, and not as an empty cell
};

} // namespace

Value readRecords(Vm& vm, Source bytes, const TableOptions& options) {
    return RecordReader(vm, TableText(std::move(bytes), options.encoding), options).read();
}

} // namespace ash::data
