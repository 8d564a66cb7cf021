// What is known, at one point of a function, of the lambdas that its variables hold.
#pragma once

#include "compiler/bytecode/symbols.h"

#include <memory>

namespace ash {

// A name as written somewhere. At a prompt it outlives its syntax tree.
struct Mention {
    std::string_view name{};
    const SourceFile* file = nullptr;
    Span span{};
};

// A variable, or what the map or array in it holds under a constant key, or was given by one `push`.
struct Slot {
    enum class Kind : uint8_t { Variable, Field, Element, Added };

    const Symbol* variable = nullptr;
    Kind kind = Kind::Variable;
    size_t key = 0; // a field's hash, an index, or the time of the push

    auto operator<=>(const Slot&) const = default;
};

// A variable whose copy a lambda reads, itself or through a lambda that it copied.
struct Copy {
    const Symbol* variable;
    Mention lambda;
};

// One store of a value into a slot. It has no copies if the value is not known to be a lambda.
struct Store {
    std::vector<Copy> copies;
    uint64_t time = 0;
    uint64_t usedAt = 0;
    Mention latestUse{};
    bool reported = false;

    const Copy* copyOf(const Symbol* variable) const;
};

class StoredLambdas {
public:
    struct Entry {
        Slot slot;
        std::shared_ptr<Store> store;    // shared by the paths that it reaches
        const Symbol* changed = nullptr; // a copied variable that was assigned since, on some path
        Mention assignment{};
    };

    // So that each step takes bounded time. Past it, the oldest store is forgotten.
    static constexpr size_t kMostEntries = 128;

    bool reachable = true;
    std::vector<Entry> entries; // by slot

    std::span<Entry> slotsOf(const Symbol* variable);
    Entry* find(const Slot& slot);
    void put(Entry entry);
    void noteAssignment(const Symbol* variable, const Mention& where);

    // Where two paths meet. If they differ in a slot's store, the later one stands for both: a program that
    // makes its lambda anew on some path probably does so whenever it has to.
    void join(const StoredLambdas& other);

private:
    void forgetOldest();
};

} // namespace ash
