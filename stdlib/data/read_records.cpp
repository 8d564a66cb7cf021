// read_csv. The survey finds what each column holds, and a second pass builds the records.
#include "stdlib/data/advice.h"
#include "stdlib/data/cell_text.h"
#include "stdlib/data/formats.h"
#include "stdlib/data/records.h"
#include "stdlib/data/survey.h"
#include "stdlib/data/vocabulary.h"
#include "vm/memory_limit.h"
#include "vm/text.h"
#include "vm/vm.h"

#include <unordered_map>

namespace ash::data {

namespace {

using Type = Column::Type;

class RecordBuilder {
public:
    RecordBuilder(Vm& vm, const Table& table)
        : vm(vm), table(table), options(table.options), survey(surveyTable(table)) {
        const Row& top = table.topRow();
        quotesAreSparing = top.cells.size() > 1 && std::ranges::any_of(top.cells, [](const Cell& cell) {
                               return !cell.isQuoted && !cell.text.empty();
                           });
    }

    Value build() {
        // Short rows let a small file ask for a huge result.
        if (!vm.heap.hasRoom(static_cast<double>(survey.rows) *
                             static_cast<double>(table.width * sizeof(Value))))
            passLimit(MemoryLimit::Heap);
        const std::vector<size_t> kept = keptColumns();
        std::vector<String*> keys;
        keys.reserve(kept.size());
        for (const size_t column : kept)
            keys.push_back(keyFor(vm, table.names[column]));
        KeyTable* shared = keys.size() <= kMostRecordKeys ? newSharedKeyTable(vm.heap, keys) : nullptr;
        Array* records = newArray(vm.heap, survey.rows);
        std::vector<Value> values(keys.size());
        DataRows rows(table);
        for (const Row* row = nullptr; records->count < survey.rows && (row = rows.next());) {
            const size_t cells = row->filled > 0 ? row->cells.size() : 0;
            for (size_t i = 0; i < kept.size(); ++i)
                values[i] = valueOf(kept[i] < cells ? row->cells[kept[i]] : Cell(), kept[i]);
            push(vm.heap, records,
                 shared ? Value(newMap(vm.heap, shared, values.data()))
                        : newLooseRecord(vm, keys, values.data()));
        }
        return Value(records);
    }

private:
    // A column with no name and no values is only the margin of a sheet.
    std::vector<size_t> keptColumns() const {
        std::vector<size_t> kept;
        std::unordered_map<std::string_view, size_t> uses;
        for (size_t i = 0; i < table.width; ++i) {
            const auto names = [&](const Row& row) { return i < row.filled && !row.cells[i].text.empty(); };
            if (options.names.empty() && !survey.columns[i].isFilled &&
                std::ranges::none_of(table.layout.header, names))
                continue;
            if (uses[table.names[i]]++ > 0)
                refuseTwins(table.names[i]);
            kept.push_back(i);
        }
        return kept;
    }

    [[noreturn]] void refuseTwins(const std::string& twin) const {
        std::vector<std::string> names = table.names;
        std::unordered_map<std::string, size_t> uses;
        for (std::string& name : names)
            if (const size_t use = ++uses[name]; use > 1)
                name += "_" + std::to_string(use);
        throw Refusal{"two columns are named " + inQuotes(twin) + "; give each its own name, as with " +
                          Advice().withWords("names", names).text(),
                      table.lineOf(table.topRow())};
    }

    Value stringOf(std::string_view text) {
        return Value(strings.get(text, [&] { return newString(vm.heap, text); }));
    }

    Value valueOf(const Cell& cell, size_t column) {
        const Type type = survey.columns[column].type;
        const std::string_view text = cell.bare();
        if (!options.na.empty() && isAmong(text, options.na))
            return type == Type::Numbers ? missing() : Value::none();
        if (type == Type::Numbers) {
            const Numeral numeral = readNumeral(text, survey.decimal);
            return numeral.isNumber() ? Value::foreign(numeral.value) : otherAmongNumbers(cell);
        }
        if (type == Type::Dates)
            return isIsoDate(text) ? stringOf(cell.text) : otherAmongDates(cell, column);
        return cell.text.empty() && !(cell.isQuoted && quotesAreSparing)
                   ? Value::none()
                   : stringOf(contentsOf(cell, scratch));
    }

    Value missing() const { return options.missing ? Value(*options.missing) : Value::none(); }

    Value otherAmongNumbers(const Cell& cell) {
        if (isMarkedText(cell))
            return stringOf(contentsOf(cell, scratch, false));
        if (const std::optional<bool> truth = readTruth(cell.bare()))
            return Value::boolean(*truth);
        const Numeral numeral = readDressedAmount(cell.bare(), survey.decimal).numeral;
        return numeral.isNumber() ? Value::foreign(numeral.value) : missing();
    }

    Value otherAmongDates(const Cell& cell, size_t column) {
        if (isMarkedText(cell))
            return stringOf(contentsOf(cell, scratch, false));
        const std::optional<WrittenDate> date = readDate(cell.bare());
        return date ? stringOf(
                          date->inIso(survey.dateOrders[column], options.firstYear.value_or(kUsualFirstYear)))
                    : Value::none();
    }

    Vm& vm;
    const Table& table;
    const TableOptions& options;
    const Survey survey;
    std::string scratch;
    RecentStrings strings{table.text.size()};
    bool quotesAreSparing = false; // so that "" must have been meant as text, and not as an empty cell
};

} // namespace

Value readRecords(Vm& vm, Source bytes, const TableOptions& options) {
    const TableText text(std::move(bytes), options.encoding);
    const Table table(text, options, Purpose::Records);
    return table.isEmpty() ? Value(newArray(vm.heap, 0)) : RecordBuilder(vm, table).build();
}

} // namespace ash::data
