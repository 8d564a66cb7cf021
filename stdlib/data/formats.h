// The file formats, between bytes and values. Each throws a Refusal for what it cannot take, and
// the readers take any bytes at all.
#pragma once

#include "stdlib/data/layout.h"
#include "vm/vm.h"

namespace ash::data {

struct WriteOptions {
    char separator = ',';
    char decimal = '.';
    bool escape = true;
    bool bom = false;
};

Value readRecords(Vm& vm, Source bytes, const TableOptions& options);
std::string writeRecords(Heap& heap, const Array& rows, const WriteOptions& options);

Value readTextMatrix(Vm& vm, Source bytes, const TableOptions& options);

bool isNpy(std::string_view bytes);
Value readNpy(Vm& vm, std::string_view bytes, const TableOptions& options);

// A matrix that was checked: rows of equal length, or a flat array, which is one column.
struct MatrixView {
    std::vector<std::span<const Value>> rows;
    size_t columns = 0;
    bool isFlat = false;
};

MatrixView viewMatrix(const Array& matrix);
std::string writeTextMatrix(const MatrixView& matrix, std::span<const std::string> names,
                            const WriteOptions& options);
std::string writeNpy(const MatrixView& matrix);

// What would lose a value is refused unless these say how to take it.
struct JsonOptions {
    enum class Repeated { First, Last };
    enum class Big { Text, Round };

    std::optional<Repeated> repeated; // a key with two values
    std::optional<Big> big;           // an integer that no number equals
};

// Objects keep their order, and null is none.
Value parseJson(Vm& vm, std::string_view text, const JsonOptions& options = {});
std::string toJson(Value value, size_t indent);

} // namespace ash::data
