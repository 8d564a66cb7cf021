// Python's objects and errors, for C++. Only the stable ABI of Python 3.10 is used, so one build serves all
// later.
#pragma once

#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <new>
#include <string>
#include <string_view>
#include <unistd.h>
#include <utility>

namespace ash_lang {

// Thrown while Python's error indicator is set.
struct Raised {};

// One reference to an object, or none.
class Ref {
public:
    Ref() = default;
    ~Ref() { Py_XDECREF(object); }
    Ref(const Ref& other) : object(other.object) { Py_XINCREF(object); }
    Ref(Ref&& other) noexcept : object(other.release()) {}
    Ref& operator=(Ref other) noexcept {
        std::swap(object, other.object);
        return *this;
    }

    // For what a function of Python's has returned. Throws for null.
    static Ref own(PyObject* result) {
        if (!result)
            throw Raised{};
        Ref ref;
        ref.object = result;
        return ref;
    }
    static Ref share(PyObject* borrowed) {
        Py_XINCREF(borrowed);
        return own(borrowed);
    }

    explicit operator bool() const { return object != nullptr; }
    PyObject* get() const { return object; }
    PyObject* release() { return std::exchange(object, nullptr); }

private:
    PyObject* object = nullptr;
};

// While Python exits, it ends a daemon thread that asks for the GIL by unwinding it. That would run our
// destructors without the GIL, and abort in the VM. So around whatever may ask, the thread waits for the
// exit.
template <typename Action>
auto outlastingExit(Action action) {
    struct Stay {
        bool isUnwinding = true;
        ~Stay() {
            while (isUnwinding)
                pause();
        }
    } stay;
    const auto result = action();
    stay.isUnwinding = false;
    return result;
}

template <typename Action>
auto withoutGil(Action action) {
    PyThreadState* const thread = PyEval_SaveThread();
    const auto result = action();
    outlastingExit([&] {
        PyEval_RestoreThread(thread);
        return true;
    });
    return result;
}

// With the arguments of Py_BuildValue, which must make a tuple.
template <typename... Values>
Ref invoke(PyObject* callable, const char* format, Values... values) {
    const Ref arguments = Ref::own(Py_BuildValue(format, values...));
    return Ref::own(outlastingExit([&] { return PyObject_CallObject(callable, arguments.get()); }));
}

inline Ref attribute(PyObject* object, const char* name) {
    return Ref::own(PyObject_GetAttrString(object, name));
}

// Ash's strings are bytes. Those that are not UTF-8 cross as lone surrogates, as file names do in Python.
inline Ref decode(std::string_view bytes) {
    return Ref::own(
        PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape"));
}

// For a message.
inline std::string textOf(PyObject* object) {
    const Ref text = Ref::own(PyObject_Str(object));
    const Ref bytes = Ref::own(PyUnicode_AsEncodedString(text.get(), "utf-8", "backslashreplace"));
    return PyBytes_AsString(bytes.get());
}

inline std::string typeNameOf(PyObject* object) {
    return textOf(attribute(reinterpret_cast<PyObject*>(Py_TYPE(object)), "__name__").get());
}

[[noreturn]] inline void raise(PyObject* type, std::string_view message) {
    PyErr_SetObject(type, decode(message).get());
    throw Raised{};
}

[[noreturn]] inline void raiseAgain(const Ref& exception) {
    PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(exception.get())), exception.get());
    throw Raised{};
}

// Clears the error indicator, and gives the exception with its traceback.
inline Ref takeException() {
    PyObject* type = nullptr;
    PyObject* value = nullptr;
    PyObject* traceback = nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback)
        PyException_SetTraceback(value, traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return Ref::own(value);
}

// The body of a function that Python calls. Gives a new reference, or null with the error indicator set.
template <typename Body>
PyObject* forPython(Body body) {
    try {
        return body().release();
    } catch (const Raised&) {
        return nullptr;
    } catch (const std::bad_alloc&) {
        return PyErr_NoMemory();
    }
}

} // namespace ash_lang
