// The part of the heap that a kernel reads, and its copy as the kernel's data.
//
// A word of data is boxed as a Value is, but holds a string's number, or the position of an object, in place
// of an address. The arguments come first. An array is its length and then its elements; a map or a function
// has a slot for each field that is read anywhere, and the tag Failed marks a missing key.
//
// Where that copy would cost more than the call, the kernel reads the heap in place. Its data is then only
// the arguments, an array, map or function is its address, and the types of what it loads are guesses from a
// few values, which it checks.
//
// Whatever a translation learns of outer values, it must learn through OuterData, which keeps each question
// and can so tell whether the kernel fits a later call.
#pragma once

#include "compiler/kernel/draft.h"
#include "vm/type_set.h"
#include "vm/vm.h"

#include <functional>
#include <set>

namespace ash::kernel {

constexpr TypeSet kAbsent = setOf(Type::Failed);
constexpr TypeSet kContainers = kArrays | kMaps;
constexpr uint64_t kPayloadMask = (uint64_t{1} << 48) - 1;

// In place, a string that is loaded is told by its bytes, among so many that were seen.
constexpr size_t kMostGuessedTexts = 24;

// Thrown when the kernel reads more outer values than are worth copying.
struct OverBudget {};

// Thrown when a kernel that reads in place needs something that only a copy has, such as a map's list of
// keys.
struct NeedsCopy {};

// Something that a kernel can read from an array, a function or a map.
struct Field {
    enum class Kind : uint8_t {
        Elements, // of an array: any of them
        Element,
        Length, // only of a set with one value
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
        return object.is(kind <= Kind::Length    ? Type::Array
                         : kind <= Kind::Capture ? Type::Function
                                                 : Type::Map);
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
    std::vector<size_t> words{}; // of the data, that hold it as an argument
    std::map<Field, OuterSet*> children{};
    std::vector<Target> targets{}; // once asked for
    std::vector<String*> texts{};  // in place: the strings that were seen, up to one too many
};

class OuterData {
public:
    OuterData(Vm& vm, Value function, Value elements, size_t budget, bool inPlace)
        : inPlace(inPlace), function(function), elements(elements), vm(vm), budget(budget) {}
    OuterData(const OuterData&) = delete;
    OuterData& operator=(const OuterData&) = delete;

    // A file variable, or `function` or `elements`. Each has its own set, so that a kernel does not depend on
    // which of them happen to be equal.
    OuterSet& variable(const Value& home);
    OuterSet& constant(Value object);

    // The set of that field of each object that has one. Asking for it puts it into the data.
    OuterSet& child(OuterSet& parent, Field field);
    OuterSet* unite(OuterSet* a, OuterSet* b);

    const std::vector<Target>& targetsOf(OuterSet& set);

    // The length of every array in the set, and the keys of every map, if they agree.
    std::optional<size_t> commonLength(const OuterSet& set);
    std::optional<std::vector<String*>> commonKeys(const OuterSet& set);

    // The kernel fits a later call only if this is true then.
    void assume(std::function<bool()> holds) { steps.push_back(std::move(holds)); }

    size_t slotOf(Field field);

    // These give its word of the data. A set has one value, which may be another in each call.
    size_t addArgument(Value value);
    size_t addArgument(OuterSet& set);

    // The arguments that hold `elements`, or a number, array or map that is part of it.
    std::vector<uint64_t> argumentsFromElements() const;

    // In place: of the argument that holds the address of the data, in words.
    size_t baseWord();

    // Of the argument that holds the position of a table with two words for each i: the rank of string i in
    // their order, and the string of rank i.
    size_t orderWord();

    // Before pack(), if results may hold outer objects. objectAt() then gives none for a wrong position.
    void keepObjects();
    Value objectAt(uint64_t position) const;

    std::vector<uint64_t> pack();

    // Reads everything again, for another call. False if the kernel does not fit it.
    bool readAgain(Value newFunction, Value newElements, size_t newBudget);

    // Frees what only pack() needs.
    void release();

    const bool inPlace;
    Value function;
    Value elements;
    size_t valuesRead = 0; // for this call, as the budget counts them
    std::vector<String*> strings;

private:
    friend class Packer;

    Value read(Value object, Field field);
    Value tableOf(const Map& map);
    void collect(OuterSet& set, std::span<const Value> values);
    void fill(OuterSet& set, Value value);
    void fill(OuterSet& set, const OuterSet& parent, Field field);
    void fill(OuterSet& set, const OuterSet& a, const OuterSet& b);
    template <typename Fill>
    OuterSet& addSet(bool readsAgain, Fill fillSet);
    void chargeBudget(size_t values);
    uint64_t numberOf(String* string);
    size_t targetNumber(const Prototype* prototype);

    Vm& vm;
    size_t budget;
    std::deque<OuterSet> sets;
    std::vector<std::function<bool()>> steps; // of readAgain()
    std::map<const void*, OuterSet*> roots;
    std::map<std::pair<const OuterSet*, const OuterSet*>, OuterSet*> unions;
    std::set<const OuterSet*> withCommonLength, withCommonKeys;
    std::map<Field, size_t> slots;
    std::map<std::pair<const void*, Field::Kind>, Value> views;
    std::vector<std::pair<const OuterSet*, Field>> reads;
    std::vector<Value> arguments;
    std::optional<size_t> base;
    std::optional<size_t> order;
    std::optional<std::unordered_map<size_t, Value>> packedObjects; // by position
    std::unordered_map<std::string_view, uint64_t> stringNumbers;
    std::map<const Prototype*, size_t> targetNumbers;
};

} // namespace ash::kernel
