// The part of the heap that a kernel reads, and its copy as the kernel's data.
//
// A word of data is boxed as a Value is, but holds a string's number, or the position of an object, in place
// of an address. The arguments come first. An array is its length and then its elements; a map or a function
// has a slot for each field that is read anywhere, and the tag Failed marks a missing key.
#pragma once

#include "compiler/kernel/draft.h"
#include "vm/type_set.h"
#include "vm/vm.h"

namespace ash::kernel {

constexpr TypeSet kAbsent = setOf(Type::Failed);
constexpr TypeSet kContainers = kArrays | kMaps;
constexpr uint64_t kPayloadMask = (uint64_t{1} << 48) - 1;

// Thrown when the kernel reads more outer values than are worth copying.
struct OverBudget {};

// Something that a kernel can read from an array, a function or a map.
struct Field {
    enum class Kind : uint8_t {
        Elements, // of an array: any of them
        Element,
        Target, // of a function: the number of its code
        Capture,
        Key,
        Count, // of a map, as are those below
        Keys,
        Values,
        Table, // an array of keys and values in pairs, open-addressed by string number, with none in the gaps
    };

    Kind kind = Kind::Elements;
    size_t index = 0;
    String* key = nullptr; // a constant of the program

    bool isElement() const { return kind <= Kind::Element; }
    bool isOf(Value object) const {
        return object.is(isElement() ? Type::Array : kind <= Kind::Capture ? Type::Function : Type::Map);
    }

    auto operator<=>(const Field&) const = default;
};

struct OuterSet;

// The functions of a set that share their code.
struct Target {
    const Prototype* prototype = nullptr;
    OuterSet* functions = nullptr;
    size_t number = 0;
};

// All the outer values that one expression can give in any sample: for `loans[i].rate`, the rate of every
// loan.
struct OuterSet {
    TypeSet types = 0;
    std::vector<Value> objects{}; // the arrays, maps and functions, ordered by address
    std::optional<Value> only{};  // if there is one value whatever the sample; it is then an argument
    Ref argument = kNoRef;
    std::map<Field, OuterSet*> children{};
    std::vector<Target> targets{}; // once asked for
};

class OuterData {
public:
    OuterData(Vm& vm, size_t budget) : vm(vm), budget(budget) {}

    // A root is a constant, a file variable or an argument of the job. `origin` tells roots apart, so that a
    // kernel does not depend on which of them happen to be equal.
    OuterSet& root(const void* origin, Value value);

    // The set of that field of each object that has one. Asking for it puts it into the data.
    OuterSet& child(OuterSet& parent, Field field);
    OuterSet* unite(OuterSet* a, OuterSet* b);

    const std::vector<Target>& targetsOf(OuterSet& set);

    size_t slotOf(Field field);
    size_t addArgument(Value value);

    std::vector<uint64_t> pack();

    std::vector<String*> strings;

private:
    friend class Packer;

    Value read(Value object, Field field);
    Value tableOf(const Map& map);
    void collect(OuterSet& set, std::span<const Value> values);
    void chargeBudget(size_t values);
    uint64_t numberOf(String* string);
    size_t targetNumber(const Prototype* prototype);

    Vm& vm;
    size_t budget;
    std::deque<OuterSet> sets;
    std::map<const void*, OuterSet*> roots;
    std::map<Field, size_t> slots;
    std::map<std::pair<const void*, Field::Kind>, Value> views;
    std::vector<std::pair<const OuterSet*, Field>> reads;
    std::vector<Value> arguments;
    std::unordered_map<std::string_view, uint64_t> stringNumbers;
    std::map<const Prototype*, size_t> targetNumbers;
};

} // namespace ash::kernel
