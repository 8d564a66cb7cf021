// NumPy's .npy: a magic word, a version, the length of a header, the header as a Python dictionary, and
// then the elements.
#include "stdlib/data/formats.h"
#include "vm/limits.h"
#include "vm/text.h"
#include "vm/vm.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace ash::data {

namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kAlignment = 64;

struct Description {
    std::string_view type; // such as "<f8"
    std::optional<bool> fortranOrder;
    std::optional<std::vector<size_t>> shape;
};

class HeaderParser {
public:
    explicit HeaderParser(std::string_view header) : rest(header) {}

    Description parse() {
        Description description;
        expect("{");
        while (!accept("}")) {
            const std::string_view key = string();
            expect(":");
            if (key == "descr" && accept("["))
                throw Refusal{"the array has named fields; save an array of plain numbers"};
            if (key == "descr")
                description.type = string();
            else if (key == "fortran_order")
                description.fortranOrder = truth();
            else if (key == "shape")
                description.shape = tuple();
            else
                refuse();
            accept(",");
        }
        return description;
    }

    [[noreturn]] void refuse() const { throw Refusal{"the .npy header is damaged at " + inQuotes(rest)}; }

private:
    bool accept(std::string_view token) {
        rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
        if (!rest.starts_with(token))
            return false;
        rest.remove_prefix(token.size());
        return true;
    }

    void expect(std::string_view token) {
        if (!accept(token))
            refuse();
    }

    std::string_view string() {
        const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
        const size_t end = rest.find(quote);
        if (quote == '\0' || end == std::string_view::npos)
            refuse();
        const std::string_view text = rest.substr(0, end);
        rest.remove_prefix(end + 1);
        return text;
    }

    bool truth() {
        if (accept("True"))
            return true;
        expect("False");
        return false;
    }

    std::vector<size_t> tuple() {
        std::vector<size_t> sizes;
        expect("(");
        while (!accept(")")) {
            const auto [end, error] =
                std::from_chars(rest.data(), rest.data() + rest.size(), sizes.emplace_back());
            if (error != std::errc{})
                refuse();
            rest.remove_prefix(end - rest.data());
            accept("L"); // from Python 2
            accept(",");
        }
        return sizes;
    }

    std::string_view rest;
};

// Leaves the elements in `bytes`.
Description takeHeader(std::string_view& bytes) {
    const auto take = [&](size_t count) {
        if (bytes.size() < count)
            throw Refusal{"the file ends inside its .npy header"};
        const std::string_view taken = bytes.substr(0, count);
        bytes.remove_prefix(count);
        return taken;
    };
    const int version = static_cast<uint8_t>(take(kMagic.size() + 2)[kMagic.size()]);
    if (version < 1 || version > 3)
        throw Refusal{"this is version " + std::to_string(version) + " of .npy, and only 1 to 3 are known"};
    const size_t length =
        version == 1 ? loadBytes<uint16_t>(take(2).data()) : loadBytes<uint32_t>(take(4).data());
    if (length > kMaxNpyHeaderBytes)
        throw Refusal{"the .npy header claims " + counted(length, "byte") + ", and the limit is " +
                      std::to_string(kMaxNpyHeaderBytes)};
    return HeaderParser(take(length)).parse();
}

double fromHalf(uint64_t bits) {
    const int exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<double>(bits & 1023);
    const double magnitude = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                             : exponent == 0 ? std::ldexp(fraction, -24)
                                             : std::ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

class ElementType {
public:
    explicit ElementType(std::string_view name) {
        constexpr std::string_view kKnown[] = {"f8", "f4", "f2", "i8", "i4", "i2",
                                               "i1", "u8", "u4", "u2", "u1", "b1"};
        if (name.size() != 3 || std::string_view("<>|=").find(name[0]) == std::string_view::npos ||
            std::ranges::find(kKnown, name.substr(1)) == std::end(kKnown))
            throw Refusal{"the elements are of the type " + inQuotes(name) +
                          "; only booleans, integers and floats of up to 64 bits can be read"};
        bigEndian = name[0] == '>';
        kind = name[1];
        bytes = name[2] - '0';
    }

    size_t size() const { return bytes; }

    // Clears `exact` for an integer that no double equals.
    double read(const char* element, bool& exact) const {
        uint64_t bits = bytes == 8   ? loadBytes<uint64_t>(element)
                        : bytes == 4 ? loadBytes<uint32_t>(element)
                        : bytes == 2 ? loadBytes<uint16_t>(element)
                                     : loadBytes<uint8_t>(element);
        const size_t spare = 64 - 8 * bytes;
        bits = bigEndian ? __builtin_bswap64(bits) >> spare : bits;
        if (kind == 'b')
            return bits != 0;
        if (kind == 'f')
            return bytes == 8   ? std::bit_cast<double>(bits)
                   : bytes == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                : fromHalf(bits);
        const int64_t extended = static_cast<int64_t>(bits << spare) >> spare;
        const bool negative = kind == 'i' && extended < 0;
        const uint64_t magnitude = negative ? -static_cast<uint64_t>(extended) : bits;
        exact = static_cast<int>(std::bit_width(magnitude)) - std::countr_zero(magnitude) <= 53;
        return negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
    }

private:
    bool bigEndian;
    char kind;
    size_t bytes;
};

} // namespace

bool isNpy(std::string_view bytes) {
    return bytes.starts_with(kMagic);
}

Value readNpy(Vm& vm, std::string_view bytes, const TableOptions& options) {
    const Description description = takeHeader(bytes);
    if (description.type.empty() || !description.fortranOrder || !description.shape)
        throw Refusal{"the .npy header lacks its type, order or shape"};
    const ElementType type(description.type);
    const std::vector<size_t>& shape = *description.shape;
    if (shape.size() > 2)
        throw Refusal{"the array has " + counted(shape.size(), "dimension") +
                      ", and a matrix has two; reshape it first"};
    const size_t rows = shape.empty() ? 1 : shape[0];
    const size_t columns = shape.size() < 2 ? 1 : shape[1];
    size_t needed = 0;
    if (__builtin_mul_overflow(rows, columns, &needed) ||
        __builtin_mul_overflow(needed, type.size(), &needed) || needed != bytes.size())
        throw Refusal{"the header promises " + std::to_string(rows) + "x" + std::to_string(columns) +
                      " elements of " + counted(type.size(), "byte") + ", but it is followed by " +
                      counted(bytes.size(), "byte")};
    if (columns == 0 && rows > kMaxEmptyRows)
        throw Refusal{"the header promises more than " + std::to_string(kMaxEmptyRows) + " empty rows"};

    std::vector<size_t> chosen;
    chosen.reserve(options.columns.size());
    for (const ColumnChoice& choice : options.columns)
        chosen.push_back(positionOf(choice, {}, columns));
    const size_t width = chosen.empty() ? columns : chosen.size();
    const size_t first = std::min(options.skip.value_or(0), rows);
    const size_t count = std::min(rows - first, options.rows);
    const size_t rowStep = *description.fortranOrder ? 1 : columns;
    const size_t columnStep = *description.fortranOrder ? rows : 1;
    Array* matrix = newArray(vm.heap, count);
    for (size_t row = first; row < first + count; ++row) {
        throwIfInterrupted();
        Array* numbers = newArray(vm.heap, width);
        for (size_t i = 0; i < width; ++i) {
            const size_t column = chosen.empty() ? i : chosen[i];
            bool exact = true;
            const double number =
                type.read(&bytes[(row * rowStep + column * columnStep) * type.size()], exact);
            if (!exact && !options.round)
                throw Refusal{
                    "the integer at [" + std::to_string(row) + "][" + std::to_string(column) +
                    R"(] has more digits than a number holds; give {"round": yes} for the nearest)"};
            numbers->items[numbers->count++] = Value::foreign(number);
        }
        push(vm.heap, matrix, Value(numbers));
    }
    return Value(matrix);
}

std::string writeNpy(const MatrixView& matrix) {
    std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': (" +
                         std::to_string(matrix.rows.size()) +
                         (matrix.isFlat ? "," : ", " + std::to_string(matrix.columns)) + "), }";
    const size_t preamble = kMagic.size() + 4;
    header.append(kAlignment - 1 - (preamble + header.size()) % kAlignment, ' ').append("\n");
    const size_t size = preamble + header.size() + matrix.rows.size() * matrix.columns * sizeof(double);
    if (matrix.rows.size() * matrix.columns > kMaxStringBytes || size > kMaxStringBytes)
        throw Refusal{"the file would be larger than 2 GiB, and could not be read back"};
    std::string bytes(kMagic);
    bytes.reserve(size);
    bytes += {1, 0, static_cast<char>(header.size()), 0};
    bytes += header;
    for (const std::span<const Value> row : matrix.rows)
        bytes.append(reinterpret_cast<const char*>(row.data()), row.size_bytes());
    return bytes;
}

} // namespace ash::data
