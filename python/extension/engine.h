// One VM as Python uses it: from any thread, without the GIL while it runs, and with Python's functions in
// it. Every member needs the GIL, and all but the first few a Turn.
#pragma once

#include "python/extension/objects.h"

#include "python/extension/interrupts.h"

#include <ash.h>

#include <cstdint>
#include <list>
#include <vector>

namespace ash_lang {

// What the extension takes from the rest of the package, and from NumPy. It is never freed.
struct Package {
    Ref error;
    Ref functionType;
    Ref simplify;
    Ref arrayType;
    Ref newArray;
};

extern Package* package;

class Engine {
public:
    // `owner` is the object that holds it. `saved` may be None.
    Engine(PyObject* owner, const std::vector<const char*>& arguments, bool interactive, Ref write,
           Ref saved);
    ~Engine();
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;

    // For Python's collector, since a callback may refer to the module that holds it.
    int traverse(visitproc visit, void* argument) const;
    void dropCallables();

    void releaseLater(ash_value value) noexcept;

    // For its scope, only this thread uses the VM. A callback may take a turn within a turn.
    class Turn {
    public:
        explicit Turn(Engine& engine);
        ~Turn();
        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;

    private:
        Engine& engine;
    };

    // Raises what the status stands for.
    void check(ash_status status) const;

    // For a function of ash.h that runs the script.
    template <typename Action>
    void run(Action action) {
        Run current(*this);
        const CancelOnInterrupt onInterrupt(vm);
        if (PyErr_CheckSignals() != 0)
            throw Raised{};
        current.conclude(withoutGil(action));
    }

    // The caller holds the result.
    ash_value functionFor(PyObject* callable);

    PyObject* const owner;
    ash_vm* vm = nullptr;

private:
    // What went wrong in Python during one run.
    struct Run {
        explicit Run(Engine& engine) : engine(engine), outer(std::exchange(engine.innermost, this)) {}
        ~Run() { engine.innermost = outer; }
        Run(const Run&) = delete;
        Run& operator=(const Run&) = delete;

        void conclude(ash_status status) const;

        Engine& engine;
        Run* outer;
        Ref stopping; // the script cannot catch it, and it is raised as it is
        Ref latest;   // that a callback raised in the script
        std::string latestText;
    };

    struct Link {
        Engine& engine;
        Ref callable;
        std::list<Link>::iterator place{};
        Link* nextUnused = nullptr;
    };

    static ash_status onCall(ash_vm* vm, void* link, const ash_value* arguments, size_t count,
                             ash_value* result);
    static void onUnused(void* link);
    template <typename Body>
    ash_status inPython(bool isCatchable, Body body);
    void awaitTurn();
    void tidy();

    Ref write;
    Ref saved;
    std::list<Link> links;
    Link* unusedLinks = nullptr; // the VM adds to these without the GIL
    std::vector<ash_value> unusedValues;
    Run* innermost = nullptr;

    PyThread_type_lock lock;
    uint64_t holder = 0; // the number of the thread whose turn it is
    size_t turns = 0;
};

} // namespace ash_lang
