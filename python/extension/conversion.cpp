#include "python/extension/conversion.h"

#include "python/extension/function.h"

#include <algorithm>
#include <array>

namespace ash_lang {

namespace {

constexpr size_t kStepsShown = 12;
constexpr long long kLargestSafeInteger = 1LL << 53;

// A long conversion looks for Ctrl-C after so many parts.
constexpr size_t kPartsBetweenSignalChecks = 1 << 16;

void checkSignalsNowAndThen(size_t index) {
    if (index % kPartsBetweenSignalChecks == kPartsBetweenSignalChecks - 1 && PyErr_CheckSignals() != 0)
        throw Raised{};
}

// Python shares equal tuples at will, so their arrays must not be one. Only nested ones can multiply.
bool isFlatTuple(PyObject* object) {
    if (!PyTuple_Check(object))
        return false;
    for (Py_ssize_t i = 0; i < PyTuple_Size(object); ++i)
        if (PyTuple_Check(PyTuple_GetItem(object, i)))
            return false;
    return true;
}

} // namespace

const ArrayView& viewOf(PyObject* array, Ref& capsule) {
    capsule = attribute(array, "__array_struct__");
    const void* view = PyCapsule_GetPointer(capsule.get(), nullptr);
    if (!view)
        throw Raised{};
    return *static_cast<const ArrayView*>(view);
}

void Path::enter() {
    if (steps.size() == kDeepest)
        refuse("nested more than " + std::to_string(kDeepest) + " deep");
    steps.emplace_back();
}

void Path::refuse(const std::string& what) const {
    std::string text;
    for (size_t i = 0; i < std::min(steps.size(), kStepsShown); ++i) {
        const auto [index, key] = steps[i];
        text += "[" + (key ? textOf(Ref::own(PyObject_Repr(key)).get()) : std::to_string(index)) + "]";
    }
    throw Refusal{text + (steps.size() > kStepsShown ? "... is " : " is ") + what};
}

ash_value ToAsh::convert(PyObject* object) {
    if (PyFloat_Check(object))
        return ash_number(PyFloat_AsDouble(object));
    if (PyBool_Check(object))
        return ash_boolean(object == Py_True ? 1 : 0);
    if (PyLong_Check(object))
        return integer(object);
    if (object == Py_None)
        return ash_none();
    if (PyUnicode_Check(object))
        return string(object);
    if (isFlatTuple(object))
        return array(object);
    const auto [entry, isNew] = known.try_emplace(object, Known{Ref::share(object), std::nullopt});
    std::optional<ash_value>& value = entry->second.value;
    if (isNew)
        value = compound(object);
    if (!value)
        path.refuse("a " + typeNameOf(object) + " that holds itself");
    return *value;
}

ash_value ToAsh::integer(PyObject* object) const {
    int overflow = 0;
    const long long small = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow == 0 && small >= -kLargestSafeInteger && small <= kLargestSafeInteger)
        return ash_number(static_cast<double>(small));
    const double rounded = PyLong_AsDouble(object);
    if (PyErr_Occurred()) {
        PyErr_Clear();
        path.refuse("an integer that is too large for a double");
    }
    if (PyObject_RichCompareBool(object, Ref::own(PyLong_FromDouble(rounded)).get(), Py_EQ) != 1)
        path.refuse("the integer " + textOf(object) + ", which no double equals");
    return ash_number(rounded);
}

ash_value ToAsh::string(PyObject* object) {
    Py_ssize_t length = 0;
    const char* bytes = PyUnicode_AsUTF8AndSize(object, &length);
    Ref escaped;
    if (!bytes) {
        PyErr_Clear();
        PyObject* encoded = PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape");
        if (!encoded && PyErr_ExceptionMatches(PyExc_UnicodeError)) {
            PyErr_Clear();
            path.refuse("a string with a lone surrogate, which UTF-8 cannot hold");
        }
        escaped = Ref::own(encoded);
        bytes = PyBytes_AsString(encoded);
        length = PyBytes_Size(encoded);
    }
    engine.check(ash_new_string(engine.vm, bytes, length, held.add()));
    return held.values.back();
}

// Records have the same keys over and over.
ash_value ToAsh::key(PyObject* object) {
    if (!PyUnicode_Check(object))
        path.refuse("under a key of type " + typeNameOf(object) + ", but the keys of a map are strings");
    std::optional<ash_value>& value =
        known.try_emplace(object, Known{Ref::share(object), std::nullopt}).first->second.value;
    if (!value)
        value = string(object);
    return *value;
}

ash_value ToAsh::compound(PyObject* object) {
    if (PyList_Check(object) || PyTuple_Check(object))
        return array(Ref::own(PySequence_Tuple(object)).get());
    if (PyDict_CheckExact(object))
        return map(object);
    if (const std::optional<ash_value> own = valueOfFunction(object, engine))
        return *own;
    if (PyCallable_Check(object)) {
        ash_value* place = held.add();
        return *place = engine.functionFor(object);
    }
    const std::optional<ash_value> numbers = block(object);
    return numbers ? *numbers : simplified(object);
}

ash_value ToAsh::array(PyObject* tuple) {
    std::vector<ash_value> items(PyTuple_Size(tuple));
    path.enter();
    for (size_t i = 0; i < items.size(); ++i) {
        checkSignalsNowAndThen(i);
        path.moveTo(i);
        items[i] = convert(PyTuple_GetItem(tuple, static_cast<Py_ssize_t>(i)));
    }
    path.leave();
    engine.check(ash_new_array(engine.vm, items.data(), items.size(), held.add()));
    return held.values.back();
}

ash_value ToAsh::map(PyObject* dictionary) {
    std::vector<ash_value> keys;
    std::vector<ash_value> values;
    keys.reserve(PyDict_Size(dictionary));
    values.reserve(keys.capacity());
    path.enter();
    Py_ssize_t position = 0;
    for (PyObject *name = nullptr, *item = nullptr; PyDict_Next(dictionary, &position, &name, &item) != 0;) {
        // Converting can run Python's code, which may take them out of the dictionary.
        const std::array keep = {Ref::share(name), Ref::share(item)};
        checkSignalsNowAndThen(keys.size());
        path.moveTo(name);
        keys.push_back(key(name));
        values.push_back(convert(item));
    }
    path.leave();
    engine.check(ash_new_map(engine.vm, keys.data(), values.data(), keys.size(), held.add()));
    return held.values.back();
}

// Only a plain array of doubles, in any layout.
std::optional<ash_value> ToAsh::block(PyObject* object) {
    if (reinterpret_cast<PyObject*>(Py_TYPE(object)) != package->arrayType.get())
        return std::nullopt;
    Ref capsule;
    const ArrayView& view = viewOf(object, capsule);
    if (!view.holdsDoubles() || view.rank == 0 || view.rank > ASH_MAX_RANK)
        return std::nullopt;
    std::array<size_t, ASH_MAX_RANK> shape{};
    std::copy_n(view.shape, view.rank, shape.begin());
    engine.check(ash_new_numbers(engine.vm, static_cast<const double*>(view.data), view.rank, shape.data(),
                                 view.strides, held.add()));
    return held.values.back();
}

ash_value ToAsh::simplified(PyObject* object) {
    Ref simpler;
    try {
        simpler = invoke(package->simplify.get(), "(O)", object);
    } catch (const Raised&) {
        if (!PyErr_ExceptionMatches(PyExc_TypeError))
            throw;
        path.refuse(textOf(takeException().get()));
    }
    return convert(simpler.get());
}

Ref FromAsh::convert(ash_value value) {
    switch (ash_type_of(engine.vm, value)) {
    case ASH_NUMBER: return Ref::own(PyFloat_FromDouble(ash_to_number(value)));
    case ASH_BOOLEAN: return Ref::share(ash_to_number(value) != 0 ? Py_True : Py_False);
    case ASH_STRING: return string(value);
    case ASH_ARRAY:
    case ASH_MAP:
    case ASH_FUNCTION: return once(value);
    default: return Ref::share(Py_None);
    }
}

Ref FromAsh::string(ash_value value) const {
    return decode({ash_bytes(engine.vm, value), ash_length(engine.vm, value)});
}

Ref FromAsh::once(ash_value value) {
    const ash_type type = ash_type_of(engine.vm, value);
    const auto [entry, isNew] = known.try_emplace(ash_identity(engine.vm, value));
    Ref& object = entry->second;
    if (!isNew && !object)
        path.refuse(type == ASH_MAP ? "a map that holds itself" : "an array that holds itself");
    if (!isNew)
        return object;
    engine.check(ash_keep(engine.vm, value, held.add()));
    object = type == ASH_STRING     ? string(value)
             : type == ASH_MAP      ? dictionary(value)
             : type == ASH_FUNCTION ? newFunction(engine, value)
                                    : block(value);
    if (!object)
        object = list(value);
    return object;
}

// Empty unless it is numbers, or equally long rows of them.
Ref FromAsh::block(ash_value value) const {
    std::array<size_t, ASH_MAX_RANK> shape{};
    const size_t rank = ash_shape(engine.vm, value, shape.data());
    if (rank == 0)
        return {};
    const Ref lengths = Ref::own(PyTuple_New(static_cast<Py_ssize_t>(rank)));
    size_t count = 1;
    for (size_t axis = 0; axis < rank; ++axis) {
        count *= shape[axis];
        PyTuple_SetItem(lengths.get(), static_cast<Py_ssize_t>(axis),
                        Ref::own(PyLong_FromSize_t(shape[axis])).release());
    }
    Ref array = invoke(package->newArray.get(), "(O)", lengths.get());
    Ref capsule;
    auto* numbers = static_cast<double*>(viewOf(array.get(), capsule).data);
    return ash_read_numbers(engine.vm, value, numbers, count) == ASH_OK ? array : Ref();
}

Ref FromAsh::list(ash_value value) {
    const size_t count = ash_length(engine.vm, value);
    Held items(engine.vm, count);
    engine.check(ash_items(engine.vm, value, nullptr, items.values.data(), count));
    Ref list = Ref::own(PyList_New(0));
    path.enter();
    for (size_t i = 0; i < count; ++i) {
        checkSignalsNowAndThen(i);
        path.moveTo(i);
        if (PyList_Append(list.get(), convert(items.values[i]).get()) != 0)
            throw Raised{};
    }
    path.leave();
    return list;
}

Ref FromAsh::dictionary(ash_value value) {
    const size_t count = ash_length(engine.vm, value);
    Held keys(engine.vm, count);
    Held items(engine.vm, count);
    engine.check(ash_items(engine.vm, value, keys.values.data(), items.values.data(), count));
    Ref dictionary = Ref::own(PyDict_New());
    path.enter();
    for (size_t i = 0; i < count; ++i) {
        checkSignalsNowAndThen(i);
        const Ref key = once(keys.values[i]);
        path.moveTo(key.get());
        if (PyDict_SetItem(dictionary.get(), key.get(), convert(items.values[i]).get()) != 0)
            throw Raised{};
    }
    path.leave();
    return dictionary;
}

} // namespace ash_lang
