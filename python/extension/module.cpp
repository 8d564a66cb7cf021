// The module ash_lang._core and its class Script. _core.pyi has their signatures.
#include "python/extension/conversion.h"
#include "python/extension/function.h"

namespace ash_lang {

namespace {

struct ScriptObject {
    PyObject head;
    Engine* engine;
};

Engine*& engineOf(PyObject* self) {
    return reinterpret_cast<ScriptObject*>(self)->engine;
}

template <typename... Places>
void parse(PyObject* arguments, const char* format, Places... places) {
    if (PyArg_ParseTuple(arguments, format, places...) == 0)
        throw Raised{};
}

PyObject* create(PyTypeObject* type, PyObject* arguments, PyObject*) {
    return forPython([&] {
        PyObject* words = nullptr;
        PyObject* write = nullptr;
        PyObject* saved = nullptr;
        int interactive = 0;
        parse(arguments, "O!pOO", &PyTuple_Type, &words, &interactive, &write, &saved);
        std::vector<const char*> texts(PyTuple_Size(words));
        for (Py_ssize_t i = 0; i < std::ssize(texts); ++i)
            if (PyArg_Parse(PyTuple_GetItem(words, i), "y", &texts[i]) == 0)
                throw Raised{};
        Ref self = Ref::own(PyType_GenericAlloc(type, 0));
        engineOf(self.get()) =
            new Engine(self.get(), texts, interactive != 0, Ref::share(write), Ref::share(saved));
        return self;
    });
}

int traverse(PyObject* self, visitproc visit, void* arg) {
    Py_VISIT(Py_TYPE(self));
    return engineOf(self) ? engineOf(self)->traverse(visit, arg) : 0;
}

int clear(PyObject* self) {
    if (engineOf(self))
        engineOf(self)->dropCallables();
    return 0;
}

void destroy(PyObject* self) {
    PyTypeObject* type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    delete engineOf(self);
    PyObject_GC_Del(self);
    Py_DECREF(type);
}

Ref loadFile(Engine& engine, PyObject* arguments) {
    const char* path = nullptr;
    parse(arguments, "y", &path);
    engine.run([&] { return ash_load_file(engine.vm, path); });
    return Ref::share(Py_None);
}

Ref loadText(Engine& engine, PyObject* arguments) {
    const char* name = nullptr;
    const char* text = nullptr;
    Py_ssize_t length = 0;
    parse(arguments, "sy#", &name, &text, &length);
    Held echo(engine.vm, 1);
    engine.run([&] { return ash_load_text(engine.vm, name, text, length, echo.values.data()); });
    return naming([] { return std::string("the value"); },
                  [&] { return FromAsh(engine).convert(echo.values[0]); });
}

Ref names(Engine& engine, PyObject*) {
    Held lists(engine.vm, 2);
    engine.check(ash_names(engine.vm, lists.values.data(), &lists.values[1]));
    FromAsh fromAsh(engine);
    return Ref::own(
        PyTuple_Pack(2, fromAsh.convert(lists.values[0]).get(), fromAsh.convert(lists.values[1]).get()));
}

Ref get(Engine& engine, PyObject* arguments) {
    const char* name = nullptr;
    parse(arguments, "s", &name);
    Held value(engine.vm);
    engine.check(ash_get(engine.vm, name, value.add()));
    return naming([&] { return std::string(name); },
                  [&] { return FromAsh(engine).convert(value.values[0]); });
}

Ref set(Engine& engine, PyObject* arguments) {
    const char* name = nullptr;
    PyObject* object = nullptr;
    parse(arguments, "sO", &name, &object);
    ToAsh toAsh(engine);
    const ash_value value = naming([&] { return std::string(name); }, [&] { return toAsh.convert(object); });
    engine.check(ash_set(engine.vm, name, value));
    return Ref::share(Py_None);
}

template <Ref (*kBody)(Engine&, PyObject*)>
PyObject* inTurn(PyObject* self, PyObject* arguments) {
    return forPython([&] {
        const Engine::Turn turn(*engineOf(self));
        return kBody(*engineOf(self), arguments);
    });
}

Ref makeScriptType() {
    static PyMethodDef methods[] = {{"load_file", inTurn<loadFile>, METH_VARARGS, nullptr},
                                    {"load_text", inTurn<loadText>, METH_VARARGS, nullptr},
                                    {"names", inTurn<names>, METH_NOARGS, nullptr},
                                    {"get", inTurn<get>, METH_VARARGS, nullptr},
                                    {"set", inTurn<set>, METH_VARARGS, nullptr},
                                    {}};
    static PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void*>(create)},
                                  {Py_tp_traverse, reinterpret_cast<void*>(traverse)},
                                  {Py_tp_clear, reinterpret_cast<void*>(clear)},
                                  {Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
                                  {Py_tp_methods, methods},
                                  {0, nullptr}};
    static PyType_Spec spec = {"ash_lang._core.Script", sizeof(ScriptObject), 0, Py_TPFLAGS_HAVE_GC, slots};
    return Ref::own(PyType_FromSpec(&spec));
}

PyObject* connect(PyObject*, PyObject* arguments) {
    return forPython([&] {
        PyObject* error = nullptr;
        PyObject* functionType = nullptr;
        PyObject* simplify = nullptr;
        unsigned long mainThread = 0;
        parse(arguments, "OO!Ok", &error, &PyType_Type, &functionType, &simplify, &mainThread);
        const Ref numpy = Ref::own(PyImport_ImportModule("numpy"));
        package = new Package{Ref::share(error), Ref::share(functionType), Ref::share(simplify),
                              attribute(numpy.get(), "ndarray"), attribute(numpy.get(), "empty")};
        setMainThread(mainThread);
        return Ref::share(Py_None);
    });
}

Ref makeModule() {
    static PyMethodDef functions[] = {{"connect", connect, METH_VARARGS, nullptr}, {}};
    static PyModuleDef definition = {
        PyModuleDef_HEAD_INIT, "ash_lang._core", nullptr, -1, functions, nullptr, nullptr, nullptr, nullptr};
    Ref module = Ref::own(PyModule_Create(&definition));
    if (PyModule_AddObjectRef(module.get(), "Script", makeScriptType().get()) != 0 ||
        PyModule_AddObjectRef(module.get(), "Function", makeFunctionBase().get()) != 0 ||
        PyModule_AddStringConstant(module.get(), "version", ash_version()) != 0)
        throw Raised{};
    return module;
}

} // namespace

} // namespace ash_lang

PyMODINIT_FUNC PyInit__core() { // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
    return ash_lang::forPython(ash_lang::makeModule);
}
