#include "python/extension/function.h"

#include "python/extension/conversion.h"

namespace ash_lang {

namespace {

constexpr Py_ssize_t kAnyCount = -1;

struct FunctionObject {
    PyObject head;
    Engine* engine; // with a reference to its owner
    ash_value value;
    Py_ssize_t arity;
};

FunctionObject& functionOf(PyObject* self) {
    return *reinterpret_cast<FunctionObject*>(self);
}

// The argument with that index, or the result, for a message.
std::string nameOf(PyObject* self, Py_ssize_t index) {
    return textOf(invoke(attribute(self, "_name_of").get(), "(n)", index).get());
}

Ref callInOrder(PyObject* self, PyObject* given) {
    Engine& engine = *functionOf(self).engine;
    const Engine::Turn turn(engine);
    Held result(engine.vm, 1);
    {
        ToAsh toAsh(engine);
        std::vector<ash_value> arguments(PyTuple_Size(given));
        for (Py_ssize_t i = 0; i < std::ssize(arguments); ++i)
            arguments[i] = naming([&] { return nameOf(self, i); },
                                  [&] { return toAsh.convert(PyTuple_GetItem(given, i)); });
        engine.run([&] {
            return ash_call(engine.vm, functionOf(self).value, arguments.data(), arguments.size(),
                            result.values.data());
        });
    }
    return naming([&] { return nameOf(self, -1); },
                  [&] { return FromAsh(engine).convert(result.values[0]); });
}

PyObject* call(PyObject* self, PyObject* positional, PyObject* named) {
    return forPython([&] {
        const Py_ssize_t arity = functionOf(self).arity;
        if (!named && (arity == kAnyCount || arity == PyTuple_Size(positional)))
            return callInOrder(self, positional);
        const Ref ordered =
            invoke(attribute(self, "_in_order").get(), "(OO)", positional, named ? named : Py_None);
        return callInOrder(self, Ref::own(PySequence_Tuple(ordered.get())).get());
    });
}

int traverse(PyObject* self, visitproc visit, void* arg) {
    Py_VISIT(Py_TYPE(self));
    if (const Engine* engine = functionOf(self).engine)
        Py_VISIT(engine->owner);
    return 0;
}

void destroy(PyObject* self) {
    PyTypeObject* type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    if (Engine* engine = functionOf(self).engine) {
        engine->releaseLater(functionOf(self).value); // another thread may be running the script
        Py_DECREF(engine->owner);
    }
    PyObject_GC_Del(self);
    Py_DECREF(type);
}

} // namespace

Ref makeFunctionBase() {
    static PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(call)},
                                  {Py_tp_traverse, reinterpret_cast<void*>(traverse)},
                                  {Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
                                  {0, nullptr}};
    static PyType_Spec spec = {"ash_lang._core.Function", sizeof(FunctionObject), 0,
                               Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                               slots};
    return Ref::own(PyType_FromSpec(&spec));
}

Ref newFunction(Engine& engine, ash_value value) {
    Ref self = Ref::own(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(package->functionType.get()), 0));
    FunctionObject& function = functionOf(self.get());
    function.engine = &engine;
    Py_INCREF(engine.owner);
    engine.check(ash_keep(engine.vm, value, &function.value));

    Held description(engine.vm);
    engine.check(ash_describe(engine.vm, value, description.add()));
    const Ref arity = invoke(attribute(self.get(), "_describe").get(), "(O)",
                             FromAsh(engine).convert(description.values[0]).get());
    function.arity = PyLong_AsSsize_t(arity.get());
    return self;
}

std::optional<ash_value> valueOfFunction(PyObject* object, const Engine& engine) {
    const bool isOurs = reinterpret_cast<PyObject*>(Py_TYPE(object)) == package->functionType.get() &&
                        functionOf(object).engine == &engine;
    return isOurs ? std::optional(functionOf(object).value) : std::nullopt;
}

} // namespace ash_lang
