// The host's functions, as values of the script. Each is a builtin of its own.
#pragma once

#include "vm/vm.h"

#include <ash.h>

#include <deque>

namespace ash {

class Callbacks {
public:
    struct Target {
        ash_callback callback = nullptr;
        void* user = nullptr;
        void (*release)(void* user) = nullptr;
    };

    Callbacks(ash_vm& guest, Heap& heap) : guest(guest), heap(heap) {}
    ~Callbacks();
    Callbacks(const Callbacks&) = delete;
    Callbacks& operator=(const Callbacks&) = delete;

    Value add(Target target);

    // Releases those that no collection has reached since the last time.
    void sweep() noexcept;

private:
    struct Entry : Builtin {
        explicit Entry(ash_vm& guest);

        ash_vm& guest;
        Target target;
        Prototype prototype;
    };

    static Value call(const BuiltinCall& call);
    static void release(Entry& entry);

    ash_vm& guest;
    Heap& heap;
    std::deque<Entry> entries; // they are used again but never freed, since kernels know functions by address
    std::vector<Entry*> spare;
    size_t collectionsSeen = 0;
    size_t addedSinceSweep = 0;
};

} // namespace ash
