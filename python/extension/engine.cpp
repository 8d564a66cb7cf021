#include "python/extension/engine.h"

#include "python/extension/conversion.h"

#include <atomic>
#include <cstdint>

namespace ash_lang {

Package* package = nullptr;

namespace {

constexpr long long kMicrosecondsBetweenSignalChecks = 50'000;

std::atomic<uint64_t> threadsSeen = 0;

// Unlike the system's, a number is never used again.
uint64_t thisThread() {
    thread_local const uint64_t number = ++threadsSeen;
    return number;
}

// Of the threads up to `lastBeforeFork`, only the one that forked has come along into this process.
uint64_t lastBeforeFork = 0;
uint64_t forkingThread = 0;

[[gnu::constructor]] void watchForks() {
    pthread_atfork(nullptr, nullptr, [] {
        forkingThread = thisThread();
        lastBeforeFork = threadsSeen;
    });
}

std::string_view reportOf(const ash_vm* vm) {
    const std::string_view text = ash_error_message(vm);
    return text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0));
}

[[noreturn]] void raiseFor(ash_status status, const ash_vm* vm) {
    raise(status == ASH_ERROR           ? package->error.get()
          : status == ASH_OUT_OF_MEMORY ? PyExc_MemoryError
                                        : PyExc_RuntimeError,
          reportOf(vm));
}

} // namespace

// Runs Python's code for the script.
template <typename Body>
ash_status Engine::inPython(bool isCatchable, Body body) {
    const PyGILState_STATE gil = outlastingExit(PyGILState_Ensure);
    ash_status status = ASH_OK;
    if (PyObject* result = forPython(body)) {
        Py_DECREF(result);
    } else if (isCatchable && PyErr_ExceptionMatches(PyExc_Exception)) {
        Run& run = *innermost;
        run.latest = takeException();
        run.latestText = "exception"; // unless it can say more
        Py_XDECREF(forPython([&] {
            run.latestText = typeNameOf(run.latest.get());
            run.latestText += ": " + textOf(run.latest.get());
            return Ref();
        }));
        PyErr_Clear();
        status = ash_raise(vm, run.latestText.c_str());
    } else {
        innermost->stopping = takeException();
        ash_cancel(vm);
        status = ASH_CANCELLED;
    }
    PyGILState_Release(gil);
    return status;
}

Engine::Engine(PyObject* owner, const std::vector<const char*>& arguments, bool interactive, Ref write,
               Ref saved)
    : owner(owner), write(std::move(write)), saved(std::move(saved)), lock(PyThread_allocate_lock()) {
    if (!lock)
        throw std::bad_alloc();
    ash_options options{
        sizeof options, arguments.data(), arguments.size(), interactive ? 1 : 0, nullptr, nullptr, this};
    options.write = [](void* self, int stream, const char* bytes, size_t length) {
        auto& engine = *static_cast<Engine*>(self);
        engine.inPython(false, [&] {
            return invoke(engine.write.get(), "(iy#)", stream, bytes, static_cast<Py_ssize_t>(length));
        });
    };
    if (this->saved.get() != Py_None)
        options.saved = [](void* self, const char* path) {
            auto& engine = *static_cast<Engine*>(self);
            engine.inPython(false, [&] { return invoke(engine.saved.get(), "(y)", path); });
        };
    if (const ash_status status = ash_open(&options, &vm); status != ASH_OK) {
        PyThread_free_lock(lock);
        raiseFor(status, nullptr);
    }
}

Engine::~Engine() {
    ash_close(vm);
    PyThread_free_lock(lock);
}

int Engine::traverse(visitproc visit, void* arg) const {
    Py_VISIT(write.get());
    Py_VISIT(saved.get());
    for (const Link& link : links)
        Py_VISIT(link.callable.get());
    return 0;
}

void Engine::dropCallables() {
    write = saved = Ref::share(Py_None);
    for (Link& link : links)
        link.callable = Ref::share(Py_None);
}

void Engine::releaseLater(ash_value value) noexcept try {
    unusedValues.push_back(value);
} catch (const std::bad_alloc&) {
    return; // it stays until the VM is closed
}

void Engine::awaitTurn() {
    if (holder != 0 && holder <= lastBeforeFork && holder != forkingThread)
        raise(PyExc_RuntimeError,
              "another thread was using this module when the process forked; load it again");
    while (withoutGil([&] {
               return PyThread_acquire_lock_timed(lock, kMicrosecondsBetweenSignalChecks, 0);
           }) != PY_LOCK_ACQUIRED)
        if (PyErr_CheckSignals() != 0)
            throw Raised{};
}

Engine::Turn::Turn(Engine& engine) : engine(engine) {
    const uint64_t thread = thisThread();
    if (engine.holder != thread && PyThread_acquire_lock(engine.lock, NOWAIT_LOCK) == 0)
        engine.awaitTurn();
    engine.holder = thread;
    ++engine.turns;
}

Engine::Turn::~Turn() {
    engine.tidy();
    if (--engine.turns > 0)
        return;
    engine.holder = 0;
    PyThread_release_lock(engine.lock);
}

// Freeing a callable can run any code, this included.
void Engine::tidy() {
    while (unusedLinks) {
        Link* link = std::exchange(unusedLinks, unusedLinks->nextUnused);
        const Ref last = std::move(link->callable);
        links.erase(link->place);
    }
    for (const ash_value value : unusedValues)
        ash_release(vm, value);
    unusedValues.clear();
}

void Engine::check(ash_status status) const {
    if (status != ASH_OK)
        raiseFor(status, vm);
}

void Engine::Run::conclude(ash_status status) const {
    if (stopping)
        raiseAgain(stopping);
    if (status == ASH_CANCELLED) {
        if (PyErr_CheckSignals() == 0)
            PyErr_SetNone(PyExc_KeyboardInterrupt);
        throw Raised{};
    }
    // The script may have caught that one, and failed for another reason.
    if (status == ASH_ERROR && latest && reportOf(engine.vm).find(latestText) != std::string_view::npos) {
        const Ref error = invoke(package->error.get(), "(O)", decode(reportOf(engine.vm)).get());
        PyException_SetCause(error.get(), Ref(latest).release());
        raiseAgain(error);
    }
    engine.check(status);
}

ash_value Engine::functionFor(PyObject* callable) {
    Link& link = links.emplace_back(Link{*this, Ref::share(callable)});
    link.place = std::prev(links.end());
    ash_value function{};
    const ash_status status = ash_new_function(vm, onCall, &link, onUnused, &function);
    if (status != ASH_OK)
        links.erase(link.place);
    check(status);
    return function;
}

void Engine::onUnused(void* link) {
    auto* unused = static_cast<Link*>(link);
    unused->nextUnused = std::exchange(unused->engine.unusedLinks, unused);
}

ash_status Engine::onCall(ash_vm* vm, void* link, const ash_value* arguments, size_t count,
                          ash_value* result) {
    Engine& engine = static_cast<Link*>(link)->engine;
    return engine.inPython(true, [&] {
        const Ref callable = static_cast<Link*>(link)->callable;
        const Ref given = Ref::own(PyTuple_New(static_cast<Py_ssize_t>(count)));
        FromAsh fromAsh(engine);
        for (size_t i = 0; i < count; ++i) {
            const auto name = [&] { return "argument " + std::to_string(i + 1) + " of a callback"; };
            PyTuple_SetItem(given.get(), static_cast<Py_ssize_t>(i),
                            naming(name, [&] { return fromAsh.convert(arguments[i]); }).release());
        }
        Ref answer = invoke(callable.get(), "O", given.get());
        ToAsh toAsh(engine);
        const ash_value value = naming([] { return std::string("the result of a callback"); },
                                       [&] { return toAsh.convert(answer.get()); });
        engine.check(ash_keep(vm, value, result));
        engine.tidy(); // one call may make any number of callbacks
        return answer;
    });
}

} // namespace ash_lang
