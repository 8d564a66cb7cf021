// read_matrix on text, in one pass. The decimal mark is guessed from the first rows, and the file is read
// again in the rare case that a later number proves the guess wrong.
#include "stdlib/data/cell_text.h"
#include "stdlib/data/decimal_evidence.h"
#include "stdlib/data/formats.h"
#include "stdlib/data/row_stream.h"
#include "stdlib/refusal.h"
#include "vm/text.h"

#include <algorithm>
#include <numeric>

namespace ash::data {

namespace {

class MatrixReader {
public:
    MatrixReader(Vm& vm, const TableText& text, const TableOptions& options)
        : vm(vm), text(text), options(options),
          layout(findLayout(text, headBuffer, options, Purpose::Matrix)) {
        std::erase_if(layout.firstRows, isComment);
        layout.firstRows.resize(std::min(layout.firstRows.size(), options.rows));
    }

    Value read() {
        if (layout.firstRows.empty())
            return Value(newArray(vm.heap, 0));
        chooseColumns();
        if (options.decimal)
            return readWith(*options.decimal);
        for (const Row& row : layout.firstRows)
            noteDecimalMarks(row);
        const char guess = evidence.likeliest(layout.dialect.separator);
        const Value matrix = readWith(guess);
        const char decimal = evidence.settle(text, layout.dialect.separator);
        return decimal != guess && evidence.anyDependsOnIt() ? readWith(decimal) : matrix;
    }

private:
    // Empty columns at either side are only the margins of a sheet.
    void chooseColumns() {
        const size_t cells = layout.firstRows[0].cells.size();
        margin = cells;
        const auto measure = [&](const Row& row) {
            const auto first =
                std::ranges::find_if(row.cells, [](const Cell& cell) { return !cell.text.empty(); });
            margin = std::min<size_t>(margin, first - row.cells.begin());
            width = std::max(width, std::min(row.filled, cells));
        };
        std::ranges::for_each(layout.firstRows, measure);
        if (layout.header && !isComment(*layout.header) &&
            (layout.header->cells.size() == cells || !options.columns.empty())) {
            measure(*layout.header);
            std::string scratch;
            for (const Cell& cell : layout.header->cells)
                names.emplace_back(contentsOf(cell, false, scratch));
        }
        if (width <= margin) {
            margin = 0;
            width = cells;
        }
        for (const ColumnChoice& choice : options.columns) {
            chosen.push_back(positionOf(choice, names, cells));
            width = std::max(width, chosen.back() + 1);
            margin = 0;
        }
        if (chosen.empty()) {
            chosen.resize(width - margin);
            std::iota(chosen.begin(), chosen.end(), margin);
        }
    }

    void noteDecimalMarks(const Row& firstRow) {
        for (const size_t column : chosen) {
            if (column >= firstRow.filled)
                continue;
            const std::string_view cell = firstRow.cells[column].bare();
            evidence.note(readNumeral(cell).mark, layout.head.offsetOf(cell.data()), cell.size());
        }
    }

    size_t firstRowOffset() const { return layout.head.offsetOf(layout.firstRows[0].line.data()); }

    void requireWidth(const RowStream& rows, const Row& row) const {
        const auto isFilled = [](const Cell& cell) { return !cell.text.empty(); };
        if (row.cells.size() >= width && row.filled <= width &&
            std::ranges::none_of(std::span(row.cells).first(margin), isFilled))
            return;
        throw Refusal{
            "this row has " + counted(std::min(row.cells.size(), std::max(row.filled, width)), "cell") +
                ", but the first rows, from line " + std::to_string(text.lineAt(firstRowOffset())) +
                ", have " + std::to_string(width - margin) +
                R"(; "skip" and "rows" leave out lines at the top and the bottom, and "separator" says where cells end)",
            rows.lineAt(row.line.data())};
    }

    [[gnu::noinline]] Value valueOfWord(const RowStream& rows, const Row& row, size_t column) const {
        const std::string_view cell = row.cells[column].bare();
        if (marksMissing(cell) && options.missing)
            return Value(*options.missing);
        const std::string place = column < names.size() && !names[column].empty()
                                      ? "the column " + inQuotes(names[column])
                                      : "the column at position " + std::to_string(column);
        const size_t line = rows.lineAt(cell.data());
        const std::string orHeader =
            rows.offsetOf(row.line.data()) != firstRowOffset()
                ? ""
                : R"(, or {"skip": )" + std::to_string(line) + "} if the numbers start below this line";
        if (marksMissing(cell))
            throw Refusal{
                place + " has no value; give the number to use with {\"missing\": 0 / 0}" + orHeader, line};
        throw Refusal{inQuotes(cell) + " in " + place +
                          R"( is not a number; give {"columns": [...]} to read only some)" + orHeader,
                      line};
    }

    bool readPlain(RowStream& rows, char decimal, Array& numbers) const {
        const char separator = layout.dialect.separator;
        if (!options.columns.empty() || margin > 0 || separator == kOneColumn)
            return false;
        const bool isSure = (options.decimal || evidence.proves(decimal)) && decimal != separator;
        const char* end = readPlainLine(rows.ahead(), separator, isSure ? decimal : '\0',
                                        {reinterpret_cast<double*>(numbers.items), width});
        if (end)
            rows.passLineEnd(end);
        return end != nullptr;
    }

    // False at the end of the text.
    bool readAny(RowStream& rows, char decimal, Array& numbers) {
        do {
            if (!rows.scan(current))
                return false;
        } while (current.cells[0].text.starts_with('#') && isComment(current));
        rows.requireSound(current);
        requireWidth(rows, current);
        Value* next = numbers.items;
        for (const size_t column : chosen) {
            const std::string_view cell = current.cells[column].bare();
            const Numeral numeral = readNumeral(cell, decimal);
            evidence.note(numeral.mark, rows.offsetOf(cell.data()), cell.size());
            *next++ = fits(numeral, options.decimal) ? Value::foreign(numeral.value)
                                                     : valueOfWord(rows, current, column);
        }
        return true;
    }

    Value readWith(char decimal) {
        Array* matrix = newArray(vm.heap, 0);
        RowStream rows(text, layout.start, layout.dialect);
        while (matrix->count < options.rows) {
            throwIfInterrupted();
            Array* numbers = newArray(vm.heap, chosen.size());
            if (!readPlain(rows, decimal, *numbers) && !readAny(rows, decimal, *numbers))
                break;
            numbers->count = static_cast<uint32_t>(chosen.size());
            push(vm.heap, matrix, Value(numbers));
        }
        return Value(matrix);
    }

    Vm& vm;
    const TableText& text;
    const TableOptions& options;
    std::string headBuffer;
    Layout layout;
    std::vector<std::string> names;
    std::vector<size_t> chosen;
    size_t margin = 0;
    size_t width = 0;
    DecimalEvidence evidence;
    Row current;
};

} // namespace

Value readTextMatrix(Vm& vm, Source bytes, const TableOptions& options) {
    return MatrixReader(vm, TableText(std::move(bytes), options.encoding), options).read();
}

} // namespace ash::data
