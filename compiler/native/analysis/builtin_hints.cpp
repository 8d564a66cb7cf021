#include "compiler/native/analysis/builtin_hints.h"

namespace ash {

namespace {

class HeapHints final : public CallHints {
public:
    HeapHints(HintHeap& heap, std::span<const Guess> arguments, const void* place, const CallModel& call)
        : CallHints(arguments), heap(heap), place(place), call(call) {}

    Guess elementsOf(Guess array) override { return heap.elementsOf(array); }
    Guess valuesOf(Guess map) override { return heap.valuesOf(map); }
    Guess either(Guess first, Guess second) override { return heap.either(first, second); }
    Guess unknown() override { return heap.unknown(); }

    Guess arrayOf(Guess elements) override { return arrayAt(place, elements); }

    // The next address gives rows a group of their own.
    Guess rowOf(Guess elements) override { return arrayAt(static_cast<const char*>(place) + 1, elements); }

    void store(Guess array, Guess element) override { heap.storeElement(array, element); }
    void removeKey(Guess map) override { heap.makeIrregular(map); }

    Guess callBack(Guess function, std::initializer_list<Guess> given) override {
        return call(function, {given.begin(), given.size()});
    }

private:
    Guess arrayAt(const void* origin, Guess elements) {
        const Guess array = heap.madeAt(origin, kArrays);
        heap.storeElement(array, elements);
        return array;
    }

    HintHeap& heap;
    const void* place;
    const CallModel& call;
};

} // namespace

Guess modelBuiltin(HintHeap& heap, const Builtin& builtin, std::span<const Guess> arguments,
                   const void* place, const CallModel& call) {
    if (builtin.traits.hints) {
        HeapHints hints(heap, arguments, place, call);
        return builtin.traits.hints(hints);
    }
    const TypeSet types = builtin.resultsFor(arguments.size());
    if (!(types & (kArrays | kMaps)))
        return {types};

    // It may call any function that it was given, with anything.
    for (const Guess given : arguments)
        for (const Prototype* function : std::vector(heap.groupOf(given).functions))
            if (!function->builtin)
                call(given, std::vector(function->arity, heap.unknown()));
    return {types, heap.unknown().group};
}

} // namespace ash
