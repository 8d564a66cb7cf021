// What stands for a value while a function is translated: its possible types, and the IR that computes it.
// A value is local if the sample made it, and outer if it existed before the call.
#pragma once

#include "compiler/kernel/outer_data.h"

namespace ash::kernel {

// Up to this length, loops over an array are unrolled and its elements stay out of memory.
constexpr size_t kShortArray = 16;

struct Pool;

// What a value, or any element of an array, can be.
struct Contents {
    TypeSet types = 0;
    OuterSet* outer = nullptr;
    Pool* pool = nullptr;

    bool operator==(const Contents&) const = default;
};

struct Symbolic {
    enum class Form : uint8_t {
        Dead,    // in a register that will not be read again
        Refused, // the result of an obstacle. Using it gives another such, and reports nothing more
        Counter, // an index or a length that the script cannot see; `ref` is a Whole
        Plain,   // `ref` is a Real for a number, a Truth for a boolean, and else a boxed word (outer_data.h)
        Local,   // an array, map or function that the sample made; `object` is its position in the State
    };

    Form form = Form::Dead;
    TypeSet types = 0;
    Ref ref = kNoRef;          // none for a computed string, which can only become an error message
    OuterSet* outer = nullptr; // the outer objects that a Plain value can be
    String* text = nullptr;    // if it is a string in the source
    uint32_t object = 0;
    bool varies = false;  // only on entry to a loop: an iteration may change it
    Pool* pool = nullptr; // the objects on the sample's heap that a Plain value can be (pools.h)

    static Symbolic number(Ref real) { return {Form::Plain, kNumbers, real}; }
    static Symbolic boolean(Ref truth) { return {Form::Plain, kBooleans, truth}; }
    static Symbolic counter(Ref whole) { return {Form::Counter, 0, whole}; }
    static Symbolic computedString() { return {Form::Plain, kStrings}; }
    static Symbolic refused() { return {Form::Refused}; }

    bool isRefused() const { return form == Form::Refused; }
    bool isLocal() const { return form == Form::Local; }
    bool isComputedString() const { return form == Form::Plain && ref == kNoRef; }
    bool mayBe(TypeSet some) const { return (types & some) != 0; }
    Contents contents() const { return {types, outer, pool}; }

    bool operator==(const Symbolic&) const = default;
};

// A local array, map or function. Except for a Buffer it has no memory: each item is a value of its own.
struct Object {
    enum class Kind : uint8_t {
        Tuple,   // an array whose length is a constant
        Buffer,  // an array of Plain values, in an Array of the IR that it has to itself
        Record,  // a map whose keys are constants
        Closure, // its items are the variables that it copied
        Moved,   // it has gone to the heap; its one item is the reference
    };

    Kind kind = Kind::Tuple;
    std::vector<Symbolic> items{}; // a Buffer's one item is its length, a Counter
    std::vector<String*> keys{};
    const Prototype* prototype = nullptr;
    Ref storage = kNoRef; // a Buffer's Array in the IR
    Contents holds{kNumbers};

    // On some paths it is the same object as another, or a copy of outer data. A change would have to show in
    // both, so it needs the heap (see NeedsIdentity).
    bool readOnly = false;

    bool operator==(const Object&) const = default;
};

// All that a sample holds at one point of its code. The registers are those of every call being inlined, the
// innermost last. Where paths meet, objects are renumbered, so a local value that is kept outside the state
// is invalid after anything that branches.
struct State {
    std::vector<Symbolic> registers;
    std::vector<Object> objects;

    bool operator==(const State&) const = default;
};

// A path that waits to be continued: where its code ends, and its state there.
struct Edge {
    Region* region = nullptr;
    State state;
};

} // namespace ash::kernel
