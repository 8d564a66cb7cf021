// Values on their way between Python and Ash. Both ways copy, and what occurs twice in a value crosses once.
#pragma once

#include "python/extension/engine.h"

#include <cstdint>
#include <optional>
#include <unordered_map>

namespace ash_lang {

// Thrown for a value that cannot cross: "[3]['rate'] is a set, which Ash has no value for".
struct Refusal {
    std::string rest;
};

// Makes a Refusal from `convert` a TypeError that starts with name().
template <typename Name, typename Convert>
auto naming(Name name, Convert convert) {
    try {
        return convert();
    } catch (const Refusal& refusal) {
        raise(PyExc_TypeError, name() + refusal.rest);
    }
}

// The way from a whole value to the part that is being converted.
class Path {
public:
    // Both conversions recurse.
    static constexpr size_t kDeepest = 500;

    void enter();
    void moveTo(size_t index) { steps.back() = {index, nullptr}; }
    void moveTo(PyObject* key) { steps.back() = {0, key}; }
    void leave() { steps.pop_back(); }

    [[noreturn]] void refuse(const std::string& what) const;

private:
    struct Step {
        size_t index = 0;
        PyObject* key = nullptr;
    };

    std::vector<Step> steps;
};

// Values of the VM, which are released at the end of the scope.
class Held {
public:
    explicit Held(ash_vm* vm, size_t count = 0) : vm(vm), values(count, ash_none()) {}
    ~Held() {
        for (const ash_value value : values)
            ash_release(vm, value);
    }
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;

    // A place for a function of ash.h to fill, until the next one is added.
    ash_value* add() { return &values.emplace_back(ash_none()); }

    ash_vm* const vm;
    std::vector<ash_value> values;
};

// What it makes is held until the end of its scope.
class ToAsh {
public:
    explicit ToAsh(Engine& engine) : engine(engine), held(engine.vm) {}

    ash_value convert(PyObject* object);

private:
    struct Known {
        Ref object;                     // so that no other takes its address
        std::optional<ash_value> value; // none while its parts are being converted
    };

    ash_value integer(PyObject* object) const;
    ash_value string(PyObject* object);
    ash_value key(PyObject* object);
    ash_value compound(PyObject* object);
    ash_value array(PyObject* tuple);
    ash_value map(PyObject* dictionary);
    std::optional<ash_value> block(PyObject* object);
    ash_value simplified(PyObject* object);

    Engine& engine;
    Held held;
    Path path;
    std::unordered_map<PyObject*, Known> known;
};

class FromAsh {
public:
    explicit FromAsh(Engine& engine) : engine(engine), held(engine.vm) {}

    Ref convert(ash_value value);

private:
    Ref string(ash_value value) const;
    Ref once(ash_value value);
    Ref block(ash_value value) const;
    Ref list(ash_value value);
    Ref dictionary(ash_value value);

    Engine& engine;
    Held held; // what is known, so that no other takes its identity
    Path path;
    std::unordered_map<uint64_t, Ref> known; // empty while its parts are being converted
};

// What `__array_struct__` points to, by NumPy's array interface.
struct ArrayView {
    int version;
    int rank;
    char kind;
    int itemBytes;
    int flags;
    const Py_intptr_t* shape;
    const Py_intptr_t* strides;
    void* data;

    bool holdsDoubles() const {
        constexpr int kNativeOrder = 0x200;
        return kind == 'f' && itemBytes == sizeof(double) && (flags & kNativeOrder) != 0;
    }
};

// It lasts as long as `capsule`, which this fills.
const ArrayView& viewOf(PyObject* array, Ref& capsule);

} // namespace ash_lang
