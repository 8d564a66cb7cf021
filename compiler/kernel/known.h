// What the translator knows of a value, and of the state of a sample at one point of its code.
#pragma once

#include "compiler/kernel/outer_data.h"

namespace ash::kernel {

// Up to this length, loops over an array are unrolled and its elements stay out of memory.
constexpr size_t kShortArray = 16;

struct Known {
    enum class Form : uint8_t {
        Dead,
        Refused, // came from an obstacle, and causes no more of them
        Counter, // the hidden index of a loop, as a Whole
        Plain,   // a Real if it can only be a number, a Truth if only a boolean, and otherwise a word of data
        Local,   // an array, map or function that the sample made
    };

    Form form = Form::Dead;
    TypeSet types = 0;
    Ref ref = kNoRef;          // none for a Plain string that was computed: it is good only for a message
    OuterSet* outer = nullptr; // which objects a Plain value can be
    String* text = nullptr;    // if it is a string in the source
    uint32_t object = 0;
    bool varies = false; // only on entry to a loop: a round may change it

    static Known number(Ref real) { return {Form::Plain, kNumbers, real}; }
    static Known boolean(Ref truth) { return {Form::Plain, kBooleans, truth}; }
    static Known counter(Ref whole) { return {Form::Counter, 0, whole}; }
    static Known message() { return {Form::Plain, kStrings}; }
    static Known refused() { return {Form::Refused}; }

    bool isRefused() const { return form == Form::Refused; }
    bool isLocal() const { return form == Form::Local; }
    bool isMessage() const { return form == Form::Plain && ref == kNoRef; }
    bool mayBe(TypeSet some) const { return (types & some) != 0; }

    bool operator==(const Known&) const = default;
};

struct Object {
    enum class Kind : uint8_t {
        Tuple,  // an array whose length is known
        Buffer, // an array in memory: of numbers, or else of Plain values that are no numbers
        Record,
        Closure,
    };

    Kind kind = Kind::Tuple;
    std::vector<Known> items{}; // a Buffer's one item is its length, a Counter
    std::vector<String*> keys{};
    const Prototype* prototype = nullptr;
    Ref storage = kNoRef;
    bool storageVaries = false;
    TypeSet holds = kNumbers;
    OuterSet* outer = nullptr; // which objects a Buffer can hold

    // On some paths it is one object with another, or with outer data, so it may be read but not changed.
    bool frozen = false;

    bool operator==(const Object&) const = default;
};

// The registers are those of every call being inlined, the innermost last. Where paths meet, objects get new
// numbers, so only a Known in the state stays valid across anything that branches.
struct State {
    std::vector<Known> registers;
    std::vector<Object> objects;

    bool operator==(const State&) const = default;
};

// A path that waits to be continued.
struct Edge {
    Region* region = nullptr;
    State state;
};

} // namespace ash::kernel
