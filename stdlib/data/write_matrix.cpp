// write_matrix as text.
#include "stdlib/data/amount.h"
#include "stdlib/data/writing.h"
#include "vm/limits.h"
#include "vm/text.h"
#include "vm/vm.h"

#include <algorithm>
#include <utility>

namespace ash::data {

namespace {

// Whole numbers may look like a header, as 0,1,2 does, or like the halves of one number, as -0,5 do. Where
// `marksFirstRow`, the first row's last one gets a fraction.
std::string writeNumbers(const MatrixView& matrix, std::span<const std::string> names,
                         const WriteOptions& options, bool marksFirstRow) {
    std::string text(options.bom ? kUtf8Mark : "");
    const auto isNumeric = [](const std::string& name) {
        return readAmount(trimmed(name)).numeral.isNumber();
    };
    if (!names.empty())
        appendHeader(text, names, options, std::ranges::any_of(names, isNumeric));
    for (const std::span<const Value> row : matrix.rows) {
        for (const Value& value : row) {
            if (&value != row.data())
                text += options.separator;
            appendNumberCell(text, value.number(), options, matrix.columns == 1);
        }
        if (std::exchange(marksFirstRow, false)) {
            const size_t end = text.size() - text.ends_with('"');
            const size_t before = text.find_last_not_of("-0123456789", end - 1);
            if (before != std::string::npos &&
                text[before] == (text.ends_with('"') ? '"' : options.separator))
                text.insert(end, {options.decimal, '0'});
        }
        finishLine(text);
    }
    return text;
}

bool readsBack(std::string_view text, const WriteOptions& options) {
    text.remove_prefix(options.bom ? kUtf8Mark.size() : 0);
    try {
        return layoutIn({.lines = text, .isLast = true}, {}, Purpose::Matrix).start < text.size();
    } catch (const Refusal&) {
        return false;
    }
}

} // namespace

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
    std::string text = writeNumbers(matrix, names, options, false);
    if (!names.empty() || readsBack(text, options))
        return text;
    return writeNumbers(matrix, names, options, true);
}

} // namespace ash::data
