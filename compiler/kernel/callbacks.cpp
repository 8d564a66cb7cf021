// `map`, `filter` and `reduce`: loops like a script's own, with what they need kept in registers.
#include "compiler/kernel/builtins.h"
#include "compiler/kernel/containers.h"
#include "compiler/kernel/loops.h"
#include "compiler/kernel/merge.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/walk.h"

namespace ash::kernel {

namespace {

class Traversal {
public:
    Traversal(Context& cx, KnownArguments arguments, const Known& result)
        : cx(cx), base(cx.state.registers.size()) {
        const Known array = narrow(cx, arguments[0], kArrays);
        cx.state.registers.insert(cx.state.registers.end(), {array, narrow(cx, arguments[1], kFunctions),
                                                             Known::counter(cx.whole(0)), result, Known{}});
    }

    Known& result() { return cx.state.registers[base + 3]; }

    // Keeps a value across the call.
    Known& kept() { return cx.state.registers[base + 4]; }

    Known call(std::vector<Known> arguments) {
        const Known function = cx.state.registers[base + 1];
        return callFunction(cx, function, std::move(arguments));
    }

    Known run(const std::function<void(const Known&)>& visit) {
        const void* identity = cx.file ? cx.file->text.data() + cx.span.offset + cx.span.length : nullptr;
        translateLoop(cx, identity, std::array{base + 2}, [&](std::vector<Edge>& exits) {
            const Known array = cx.state.registers[base];
            const Ref index = cx.state.registers[base + 2].ref;
            if (!continueIf(cx, cx.emit(Op::Less, index, lengthOf(cx, array)), exits))
                return;
            cx.tupleUses += array.isLocal() && cx.objectOf(array).kind == Object::Kind::Tuple ? 1 : 0;
            cx.state.registers[base + 2].ref = cx.emit(Op::Add, index, cx.whole(1));
            if (const Known element = elementOf(cx, array, index); cx.alive)
                visit(element);
        });
        if (!cx.alive)
            return Known::refused();
        const Known outcome = result();
        cx.state.registers.resize(base);
        return outcome;
    }

private:
    Context& cx;
    size_t base;
};

} // namespace

Known mapArray(Context& cx, KnownArguments arguments) {
    Traversal traversal(cx, arguments, cx.adopt({}));
    return traversal.run([&](const Known& element) {
        if (const Known image = traversal.call({element}); cx.alive)
            pushElement(cx, traversal.result(), image);
    });
}

Known filterArray(Context& cx, KnownArguments arguments) {
    Traversal traversal(cx, arguments, cx.adopt({}));
    return traversal.run([&](const Known& element) {
        traversal.kept() = element;
        const Known answer = traversal.call({element});
        if (!cx.alive)
            return;
        const Ref accepted = toTruth(cx, answer);
        const Known candidate = std::exchange(traversal.kept(), {});
        choose(
            cx, 2, [&](size_t i) { return i == 0 ? accepted : cx.draft.truth(true); },
            [&](size_t i) {
                if (i == 0)
                    pushElement(cx, traversal.result(), candidate);
                return Known{};
            });
    });
}

Known reduceArray(Context& cx, KnownArguments arguments) {
    Traversal traversal(cx, arguments, arguments[2]);
    return traversal.run([&](const Known& element) {
        if (const Known total = traversal.call({std::exchange(traversal.result(), {}), element}); cx.alive)
            traversal.result() = total;
    });
}

} // namespace ash::kernel
