// How a result lies in its output row. First come the parts of fixed size, in order, and then the elements of
// each array among them. Then, for each pool of the sample's heap, come its objects and a 0. An object is its
// handle, its length unless all have the same, and its elements or values, each after its key if those vary.
// A key that is no string marks a hole.
#pragma once

#include "vm/type_set.h"
#include "vm/vm.h"

#include <optional>

namespace ash::kernel {

struct Translation;

// A number stands for itself. Anything else is its boxed word less kLeastTag, as a number, since a device may
// change the payload of a NaN. What may be either takes two places: that or 0, and then the number.
struct Encoding {
    static constexpr uint64_t kLeastTag = Value::tagOf(Type::Number);

    TypeSet types = kNumbers;
    std::optional<size_t> pool{}; // among those of the outermost Shape

    size_t width() const { return (types & kNumbers) != 0 && types != kNumbers ? 2 : 1; }
};

struct PoolShape {
    std::optional<uint64_t> length{};
    KeyTable* keys = nullptr; // if all its objects are maps with these
    bool writesKeys = false;
    std::vector<Encoding> slots{}; // one for each index, or one for all

    const Encoding& slotAt(size_t index) const { return slots[index < slots.size() ? index : 0]; }

    // Of an object, without its handle and length.
    size_t widthOf(size_t count) const;
};

struct Shape {
    enum class Kind : uint8_t {
        Single,   // one value, as `encoding` has it
        Elements, // the length of an array of those
        List,
        Record,
    };

    Kind kind = Kind::Single;
    std::vector<Shape> parts{};
    KeyTable* keys = nullptr;
    Encoding encoding{};
    std::vector<PoolShape> pools{};

    bool isNumber() const { return kind == Kind::Single && encoding.types == kNumbers; }
};

// As elements are handed to a function, and results taken from it.
Value shallowCopy(Vm& vm, Value value);

// Safe whatever the row holds. `used` is told how much of the row the result took.
Value readResult(Vm& vm, const Translation& translation, std::span<const double> row, size_t* used = nullptr);

// About how much of a row a result of an ordinary call would take.
size_t widthOfResult(const Translation& translation, Value result);

} // namespace ash::kernel
