// `table`: rows as aligned text.
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/utf8.h"
#include "vm/limits.h"
#include "vm/text.h"

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <unordered_map>

namespace ash {

namespace {

constexpr size_t kGap = 2;

// In a terminal, where an accent of its own takes no place, and a Chinese character two.
size_t displayWidth(std::string_view text) {
    if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; }))
        return text.size();
    static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t before = uselocale(unicode);
    size_t width = 0;
    while (!text.empty()) {
        const Character character = firstCharacter(text);
        const int own = character.length == 0 ? 1 : wcwidth(static_cast<wchar_t>(character.code));
        width += own < 0 ? 1 : own;
        text.remove_prefix(std::max<size_t>(character.length, 1));
    }
    uselocale(before);
    return width;
}

// A cell may not move the cursor, or start another line.
std::string printable(std::string text) {
    std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
    return text;
}

// As `format` writes one: "-1,234.50", "3.1%" or "$12".
bool looksLikeNumber(std::string text) {
    std::erase_if(text, [](char letter) { return letter == ',' || letter == '%' || letter == '$'; });
    return tryParseNumber(text).has_value();
}

class Column {
public:
    explicit Column(std::string_view heading) : heading(printable(std::string(heading))) {}

    void set(size_t row, Value value) {
        if (value.isNone())
            return;
        cells.resize(row + 1);
        Cell& cell = cells[row];
        if (!appendText(cell.text, value, NumberStyle::Rounded))
            throw Interruption{};
        cell.text = printable(std::move(cell.text));
        cell.isNumber = value.isNumber();
    }

    // Pads numbers with zeros, so that their points line up.
    void finish() {
        const auto decimalsOf = [](const Cell& cell) {
            return cell.text.size() - std::min(cell.text.find('.'), cell.text.size() - 1) - 1;
        };
        const auto isFixed = [](const Cell& cell) {
            return cell.isNumber && cell.text.find_first_of("en") == std::string::npos;
        };
        size_t decimals = 0;
        for (const Cell& cell : cells)
            decimals = std::max(decimals, isFixed(cell) ? decimalsOf(cell) : 0);
        width = displayWidth(heading);
        for (Cell& cell : cells) {
            if (const size_t own = isFixed(cell) ? decimalsOf(cell) : decimals; own < decimals)
                cell.text.append(own == 0 ? "." : "").append(decimals - own, '0');
            width = std::max(width, displayWidth(cell.text));
            goesRight = goesRight || cell.isNumber;
        }
        goesRight = goesRight || std::ranges::all_of(cells, [](const Cell& cell) {
                        return cell.text.empty() || looksLikeNumber(cell.text);
                    });
    }

    std::string_view at(size_t row) const {
        return row < cells.size() ? std::string_view(cells[row].text) : "";
    }

    void write(std::string_view text, std::string& line) const {
        const size_t room = width - displayWidth(text);
        line.append(goesRight ? room : 0, ' ').append(text).append(kGap + (goesRight ? 0 : room), ' ');
    }

    const std::string heading;
    size_t width = 0;

private:
    struct Cell {
        std::string text;
        bool isNumber = false;
    };

    std::vector<Cell> cells;
    bool goesRight = false;
};

class Table {
public:
    void readRows(const Array& given) {
        rows = given.count;
        hasHeadings = rows > 0 && given.items[0].isMap();
        for (size_t i = 0; i < rows; ++i) {
            throwIfInterrupted();
            const Value row = given.items[i];
            if (!row.is(hasHeadings ? Type::Map : Type::Array))
                throw Refusal{"rows[" + std::to_string(i) + "] is " + typeWithArticle(row.type()) + ", not " +
                              (i == 0        ? "a map or an array"
                               : hasHeadings ? "a map"
                                             : "an array")};
            if (hasHeadings)
                row.map()->forEach([&](String* key, Value value) { named(key->view()).set(i, value); });
            for (size_t j = 0; !hasHeadings && j < row.array()->count; ++j)
                (j < columns.size() ? columns[j] : add("")).set(i, row.array()->items[j]);
        }
    }

    void readColumns(const Map& given) {
        hasHeadings = true;
        given.forEach([&](String* key, Value cells) {
            if (!cells.isArray())
                throw Refusal{"the column " + inQuotes(key->view()) + " is " + typeWithArticle(cells.type()) +
                              ", not an array; one row is written [row]"};
            if (!columns.empty() && cells.array()->count != rows)
                throw Refusal{"the column " + inQuotes(key->view()) + " has " +
                              counted(cells.array()->count, "element") + " but the first has " +
                              std::to_string(rows)};
            rows = cells.array()->count;
            Column& column = add(key->view());
            for (size_t i = 0; i < rows; ++i)
                column.set(i, cells.array()->items[i]);
        });
    }

    std::string text() {
        size_t width = 0;
        for (Column& column : columns) {
            column.finish();
            width += column.width + kGap;
        }
        requireRoom(width);
        std::string all;
        for (size_t line = hasHeadings ? 0 : 1; line <= rows; ++line) {
            throwIfInterrupted();
            for (const Column& column : columns)
                column.write(line == 0 ? std::string_view(column.heading) : column.at(line - 1), all);
            all.erase(all.find_last_not_of(' ') + 1);
            all += line < rows ? "\n" : "";
        }
        return all;
    }

private:
    void requireRoom(size_t bytesPerRow) const {
        if (static_cast<double>(bytesPerRow) * static_cast<double>(rows + 1) > kMaxStringBytes)
            passLimit(MemoryLimit::String);
    }

    Column& add(std::string_view heading) {
        requireRoom((columns.size() + 1) * sizeof(std::string));
        return columns.emplace_back(heading);
    }

    Column& named(std::string_view key) {
        const auto [entry, isNew] = positions.try_emplace(key, columns.size());
        return isNew ? add(key) : columns[entry->second];
    }

    std::vector<Column> columns;
    std::unordered_map<std::string_view, size_t> positions;
    size_t rows = 0;
    bool hasHeadings = false;
};

Value table(const BuiltinCall& call) {
    if (!call.checkArity())
        return Value::failed();
    const Value rows = call.args[0];
    if (!rows.isArray() && !rows.isMap())
        return call.failType("rows", rows, "an array of maps or of arrays, or a map of columns");
    return call.catching("", [&] {
        Table layout;
        rows.isArray() ? layout.readRows(*rows.array()) : layout.readColumns(*rows.map());
        return call.vm.string(layout.text());
    });
}

constexpr Builtin kBuiltins[] = {
    {"table(rows)",
     "Aligned text, with numbers to the right, of an array of maps or of arrays, or of a map of columns.",
     table, 1, kStrings},
};

} // namespace

BuiltinGroup tableBuiltins() {
    return {"Printing and checking", kBuiltins};
}

} // namespace ash
