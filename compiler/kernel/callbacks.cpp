// The builtins that call a function for each element or column. Each becomes a loop like a script's own.
#include "compiler/kernel/containers.h"
#include "compiler/kernel/library.h"
#include "compiler/kernel/loops.h"
#include "compiler/kernel/matrices.h"
#include "compiler/kernel/merge.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/walk.h"

namespace ash::kernel {

namespace {

// Its array, function, index and result lie in extra registers, since only those outlast a branch.
class Traversal {
public:
    Traversal(Context& cx, SymbolicArguments arguments, const Symbolic& result, TypeSet second = kFunctions)
        : cx(cx), base(cx.state.registers.size()) {
        const Symbolic array = narrow(cx, arguments[0], kArrays);
        cx.state.registers.insert(
            cx.state.registers.end(),
            {array, narrow(cx, arguments[1], second), Symbolic::counter(cx.whole(0)), result, Symbolic{}});
    }

    Symbolic& result() { return cx.state.registers[base + 3]; }

    // Keeps a value across the call.
    Symbolic& kept() { return cx.state.registers[base + 4]; }

    Symbolic call(std::vector<Symbolic> arguments) {
        const Symbolic function = cx.state.registers[base + 1];
        return callFunction(cx, function, std::move(arguments));
    }

    Symbolic run(const std::function<void(const Symbolic&)>& visit) {
        translateLoop(cx, cx.instruction, std::array{base + 2}, [&](std::vector<Edge>& exits) {
            const Symbolic array = cx.state.registers[base];
            const Ref index = cx.state.registers[base + 2].ref;
            const Ref end = lengthOf(cx, array);
            steadyLength = cx.draft.bitsOf(index) ? std::nullopt : cx.draft.invariant(end);
            if (!continueIf(cx, cx.emit(Op::Less, index, end), exits))
                return;
            cx.tupleUses += array.isLocal() && cx.objectOf(array).kind == Object::Kind::Tuple ? 1 : 0;
            cx.state.registers[base + 2].ref = cx.emit(Op::Add, index, cx.whole(1));
            if (const Symbolic element = elementOf(cx, array, index); cx.reachable)
                visit(element);
        });
        if (!cx.reachable)
            return Symbolic::refused();
        const Symbolic outcome = result();
        cx.state.registers.resize(base);
        return outcome;
    }

    // Gives an array of the images. Where the source's length is the same for all rounds, so is that array's,
    // which lets its uses know it too.
    Symbolic runForImages(const std::function<Symbolic(const Symbolic&)>& imageOf) {
        const Symbolic images = run([&](const Symbolic& element) {
            if (const Symbolic image = imageOf(element); cx.reachable)
                pushElement(cx, result(), image);
        });
        if (steadyLength && images.isLocal() && cx.objectOf(images).kind == Object::Kind::Buffer)
            cx.objectOf(images).items[0].ref = *steadyLength;
        return images;
    }

private:
    Context& cx;
    size_t base;
    std::optional<Ref> steadyLength; // of the array, if the loop is rolled and never changes that
};

} // namespace

Symbolic mapArray(Context& cx, SymbolicArguments arguments) {
    Traversal traversal(cx, arguments, cx.newLocal({}));
    return traversal.runForImages([&](const Symbolic& element) { return traversal.call({element}); });
}

Symbolic filterArray(Context& cx, SymbolicArguments arguments) {
    Traversal traversal(cx, arguments, cx.newLocal({}));
    return traversal.run([&](const Symbolic& element) {
        traversal.kept() = element;
        const Symbolic answer = traversal.call({element});
        if (!cx.reachable)
            return;
        const Ref accepted = toTruth(cx, answer);
        const Symbolic candidate = std::exchange(traversal.kept(), {});
        choose(
            cx, 2, [&](size_t i) { return i == 0 ? accepted : cx.draft.truth(true); },
            [&](size_t i) {
                if (i == 0)
                    pushElement(cx, traversal.result(), candidate);
                return Symbolic{};
            });
    });
}

Symbolic reduceArray(Context& cx, SymbolicArguments arguments) {
    Traversal traversal(cx, arguments, arguments[2]);
    return traversal.run([&](const Symbolic& element) {
        if (const Symbolic total = traversal.call({std::exchange(traversal.result(), {}), element});
            cx.reachable)
            traversal.result() = total;
    });
}

Symbolic columnOfRows(Context& cx, SymbolicArguments arguments) {
    const Symbolic key = narrow(cx, arguments[1], kNumbers | kStrings);
    if (key.types == (kNumbers | kStrings))
        return cx.refuse("`column` by what may be an index or a key", "give it one type");
    if (key.types == kNumbers)
        positionBelow(cx, key.ref, cx.whole(uint64_t{1} << 53));
    Traversal traversal(cx, std::array{arguments[0], key}, cx.newLocal({}), key.types);
    return traversal.runForImages([&](const Symbolic& element) {
        return getIndex(cx, narrow(cx, element, key.types == kNumbers ? kArrays : kMaps), key);
    });
}

Symbolic applyByColumn(Context& cx, SymbolicArguments arguments) {
    const Symbolic array = narrow(cx, arguments[0], kArrays);
    if (!cx.reachable)
        return Symbolic::refused();
    if (!holdsRows(cx, array)) {
        cx.require(cx.emit(Op::Less, cx.whole(0), lengthOf(cx, array)));
        return callFunction(cx, arguments[1], {array});
    }
    const Grid columns = gridOf(cx, array, Order::ByColumn);
    if (!cx.reachable)
        return Symbolic::refused();
    const Symbolic indices =
        makeArray(cx, columns.rows.ref, [&](Ref index) { return cx.emit(Op::ToReal, index); });
    Traversal traversal(cx, std::array{indices, arguments[1]}, cx.newLocal({}));
    return traversal.runForImages([&](const Symbolic& element) {
        const Numbers numbers = columns.row(toWhole({cx, element.ref}));
        const Symbolic column =
            makeArray(cx, numbers.length, [&](Ref row) { return numberAt(cx, numbers, row); });
        return traversal.call({column});
    });
}

} // namespace ash::kernel
