// read_matrix on text. Most files hold nothing but plain numbers, and are read in one pass with the decimal
// mark of their first rows. At anything else that pass gives up, and the table is surveyed and read again.
#include "stdlib/data/advice.h"
#include "stdlib/data/formats.h"
#include "stdlib/data/row_watch.h"
#include "stdlib/data/survey.h"
#include "vm/vm.h"

namespace ash::data {

namespace {

class MatrixReader {
public:
    MatrixReader(Vm& vm, const Table& table) : vm(vm), table(table), options(table.options), watch(table) {}

    Value read() {
        for (const Row& row : table.layout.firstRows)
            for (const size_t column : table.chosen)
                if (column < row.filled) {
                    const std::string_view cell = row.cells[column].bare();
                    evidence.note(readNumeral(cell).mark,
                                  {table.layout.head.offsetOf(cell.data()), cell.size()});
                }
        decimal = options.decimal.value_or(evidence.likeliest(separator));
        if (Array* matrix = readRows(); matrix && !watch.hasDoubts() && isSureOfDecimal())
            return Value(matrix);
        decimal = surveyTable(table).decimal;
        isSurveyed = true;
        return Value(readRows());
    }

private:
    // The columns that are left out may know better than the separator.
    bool isSureOfDecimal() const {
        if (options.decimal)
            return true;
        const std::optional<char> settled = evidence.settle(table.text, separator);
        return settled && (!evidence.firstOpen() ||
                           (settled == decimal && (evidence.hasProof() || options.columns.empty())));
    }

    bool readPlain(DataRows& rows, Array& numbers) const {
        const bool isSure =
            (options.decimal || isSurveyed || evidence.proofOf(decimal)) && decimal != separator;
        const char* end = readPlainLine(rows.ahead(), separator, isSure ? decimal : '\0',
                                        {reinterpret_cast<double*>(numbers.items), table.width});
        if (end)
            rows.passRow(end);
        return end != nullptr;
    }

    // False if the table needs a survey.
    bool readAny(const DataRows& rows, const Row& row, Array& numbers) {
        if (!isSurveyed && (row.fault != Row::Fault::None || !table.fits(row)))
            return false;
        watch.look(row);
        Value* next = numbers.items;
        for (const size_t column : table.chosen) {
            const std::string_view cell = column < row.filled ? row.cells[column].bare() : std::string_view();
            const bool isNa = !options.na.empty() && isAmong(cell, options.na);
            Numeral numeral = isNa ? Numeral() : readNumeral(cell, decimal);
            if (isSurveyed && !numeral.isNumber() && !isNa)
                numeral = readDressedAmount(cell, decimal).numeral;
            if (fits(numeral, options.decimal)) {
                evidence.note(numeral.mark, rows.placeOf(cell));
                *next++ = Value::foreign(numeral.value);
            } else if (options.missing && (isNa || marksMissing(cell))) {
                *next++ = Value(*options.missing);
            } else if (isSurveyed) {
                refuseMissing(rows.line(), column, row);
            } else {
                return false;
            }
        }
        return true;
    }

    [[noreturn]] void refuseMissing(size_t line, size_t column, const Row& row) const {
        const size_t firstLine = table.lineOf(table.layout.firstRows[0]);
        const bool mayBeHeading = line < firstLine || (line == firstLine && table.layout.header.empty());
        throw Refusal{
            table.describe(column) + R"( has no value; give the number to use with {"missing": 0 / 0})" +
                (mayBeHeading
                     ? ", or " + Advice().with("skip", row.cells.empty() ? firstLine - 1 : line).text() +
                           " if the numbers start below this line"
                     : ""),
            line};
    }

    // Null if the table needs a survey.
    Array* readRows() {
        const bool mayBePlain = options.columns.empty() && options.na.empty() && !options.omit &&
                                table.margin == 0 && separator != kOneColumn;
        Array* matrix = newArray(vm.heap, 0);
        for (DataRows rows(table);;) {
            throwIfInterrupted();
            Array* numbers = newArray(vm.heap, table.chosen.size());
            if (!mayBePlain || !readPlain(rows, *numbers)) {
                const Row* row = rows.next();
                if (!row)
                    return matrix;
                if (!readAny(rows, *row, *numbers))
                    return nullptr;
            }
            numbers->count = static_cast<uint32_t>(table.chosen.size());
            push(vm.heap, matrix, Value(numbers));
        }
    }

    Vm& vm;
    const Table& table;
    const TableOptions& options;
    const char separator = table.layout.dialect.separator;
    RowWatch watch;
    DecimalEvidence evidence;
    char decimal = '.';
    bool isSurveyed = false;
};

} // namespace

Value readTextMatrix(Vm& vm, Source bytes, const TableOptions& options) {
    const TableText text(std::move(bytes), options.encoding);
    const Table table(text, options, Purpose::Matrix);
    return table.isEmpty() ? Value(newArray(vm.heap, 0)) : MatrixReader(vm, table).read();
}

} // namespace ash::data
