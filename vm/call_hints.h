// How a builtin tells the native compiler what a call of it does with arrays, maps and functions. The
// compiler follows guesses through the whole program, and checks each in the code that it writes.
#pragma once

#include "vm/type_set.h"

#include <initializer_list>
#include <span>

namespace ash {

// The values that may stand in one place.
struct Guess {
    TypeSet types = 0;
    uint32_t group = 0; // of the arrays, maps and functions among them; 0 for none

    Guess only(TypeSet wanted) const {
        const auto kept = static_cast<TypeSet>(types & wanted);
        return {kept, (kept & ~(kNumbers | kBooleans | kNones | kStrings)) != 0 ? group : 0};
    }
};

// One call in the program's text. The compiler implements it.
class CallHints {
public:
    size_t count() const { return arguments.size(); }
    Guess operator[](size_t position) const { return position < count() ? arguments[position] : Guess{}; }

    // Of the first argument.
    Guess element() { return elementsOf((*this)[0]); }

    virtual Guess elementsOf(Guess array) = 0;
    virtual Guess valuesOf(Guess map) = 0;
    virtual Guess either(Guess first, Guess second) = 0;
    virtual Guess unknown() = 0;

    // The array that the call makes, and the arrays that it makes to put inside that one.
    virtual Guess arrayOf(Guess elements) = 0;
    virtual Guess rowOf(Guess elements) = 0;

    virtual void store(Guess array, Guess element) = 0;
    virtual void removeKey(Guess map) = 0;

    // Gives what the function yields.
    virtual Guess callBack(Guess function, std::initializer_list<Guess> given) = 0;

protected:
    explicit CallHints(std::span<const Guess> arguments) : arguments(arguments) {}
    ~CallHints() = default;

    std::span<const Guess> arguments;
};

// The commonest hints.
namespace hints {

inline Guess numbers(CallHints& call) {
    return call.arrayOf({kNumbers});
}

inline Guess strings(CallHints& call) {
    return call.arrayOf({kStrings});
}

inline Guess matrix(CallHints& call) {
    return call.arrayOf(call.rowOf({kNumbers}));
}

// The first argument, or an array like it.
inline Guess sameArray(CallHints& call) {
    return call[0].only(kArrays);
}

// A number where `decider` is one, and `array` where it is an array.
inline Guess numberOr(CallHints& call, Guess array, Guess decider) {
    return call.either(decider.only(kNumbers), (decider.types & kArrays) != 0 ? array : Guess{});
}

// A number for a flat array, and a number for each column of rows.
inline Guess perColumn(CallHints& call) {
    const Guess element = call.element();
    return numberOr(call, numbers(call),
                    (element.types & kBooleans) != 0 ? call.either(element, {kNumbers}) : element);
}

} // namespace hints

} // namespace ash
