// The code around the user's function for each kind of job: reading its input, repeating it, writing its
// result.
#include "compiler/kernel/translate.h"

#include "compiler/kernel/containers.h"
#include "compiler/kernel/loops.h"
#include "compiler/kernel/numbers.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/results.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/walk.h"
#include "runtime/ir/blob.h"

#include <algorithm>

namespace ash::kernel {

namespace {

class Translator {
public:
    // An element that is an array or map is read in place, unless `copiesElement`.
    Translator(Vm& vm, const Job& job, size_t budget, bool copiesElement)
        : cx(vm, job.isModel(), budget), job(job), copiesElement(copiesElement) {}

    Translation run() {
        try {
            moveToDeclaration();
            cx.frames.emplace_back();
            cx.draft.enter(Op::Block);
            const Ref whole = cx.draft.here->owner;
            translateSample();
            cx.emit(Op::Break, whole);
            addCombinedObstacles();
            if (cx.obstacles.empty())
                finish();
        } catch (const TooLarge&) {
            cx.reachable = true;
            moveToDeclaration();
            cx.refuse("a function that is too large or too deeply nested, with all that it calls written out",
                      "replace repeated calls by loops (the limits are 20000 operations, 64 calls deep, "
                      "and 100 branches and loops deep)");
        } catch (const OverBudget&) {
            translation.overBudget = true;
        }
        translation.obstacles = std::move(cx.obstacles);
        return std::move(translation);
    }

    bool hasContainerElements = false;
    bool copied = false;

private:
    const Prototype& prototype() const { return *job.function.function()->prototype; }
    Symbolic function() { return outerValue(cx, &job.function, job.function); }
    Symbolic sampleIndex() { return Symbolic::number(cx.emit(Op::ToReal, cx.emit(Op::Sample))); }

    void moveToDeclaration() { cx.moveTo(prototype().file, prototype().declaration); }

    void translateSample() {
        if (job.kind == Job::Kind::Iterate)
            return iterate();
        std::vector<Symbolic> arguments;
        if (job.kind == Job::Kind::Map)
            arguments.push_back(element());
        else if (prototype().arity == 1)
            arguments.push_back(sampleIndex());
        const Symbolic result = callFunction(cx, function(), arguments);
        if (cx.reachable && job.kind == Job::Kind::Risk)
            writeOutcome(toNumber(cx, result));
        else if (cx.reachable)
            writeResult(cx, result, translation);
    }

    void writeOutcome(Ref outcome) {
        cx.require(cx.emit(Op::Equal, outcome, outcome));
        if (job.scale != 1)
            outcome = cx.emit(Op::Multiply, outcome, cx.real(job.scale));
        cx.emit(Op::Output, cx.whole(0), outcome);
    }

    Symbolic element() {
        if (job.numberElements)
            return Symbolic::number(cx.emit(Op::Input, cx.whole(0)));
        if (!job.elements.isArray())
            return sampleIndex();
        const Symbolic found =
            elementOf(cx, outerValue(cx, &job.elements, job.elements), cx.emit(Op::Sample));
        hasContainerElements = found.mayBe(kContainers);
        if (!copiesElement)
            return found;
        const std::optional<size_t> length = commonLength(*found.outer);
        const std::optional<Symbolic> copy =
            localCopy(cx, found, length <= kShortArray ? length : std::nullopt);
        copied = copy.has_value();
        return copy.value_or(found);
    }

    // A new array, as each step gets. The sample fails if the step changed the shape.
    Symbolic checkedState(const Symbolic& state) {
        if (!job.stateWidth)
            return Symbolic::number(strictNumber(cx, state));
        const Numbers numbers = numbersOf(cx, narrow(cx, state, kArrays));
        const Ref width = cx.whole(*job.stateWidth);
        if (!state.isRefused())
            cx.require(cx.emit(Op::Equal, numbers.length, width));
        return makeArray(cx, width, [&](Ref index) { return numberAt(cx, numbers, index); });
    }

    void iterate() {
        const auto input = [&](Ref index) { return cx.emit(Op::Input, index); };
        const Symbolic start = job.stateWidth ? makeArray(cx, cx.whole(*job.stateWidth), input)
                                              : Symbolic::number(input(cx.whole(0)));
        const Ref repeats = cx.emit(Op::Repeats);
        cx.state.registers = {Symbolic::counter(cx.whole(0)), start};
        cx.loopsLeftRolled.insert(&job);
        translateLoop(cx, &job, std::array<size_t, 2>{0, 1}, [&](std::vector<Edge>& exits) {
            Symbolic& done = cx.state.registers[0];
            continueIf(cx, cx.emit(Op::Less, done.ref, repeats), exits);
            done.ref = cx.emit(Op::Add, done.ref, cx.whole(1));
            if (const Symbolic next =
                    callFunction(cx, function(), {std::exchange(cx.state.registers[1], {})});
                cx.reachable)
                cx.state.registers[1] = checkedState(next);
        });
        if (!cx.reachable)
            return;
        const Symbolic last = cx.state.registers[1];
        if (!job.stateWidth)
            return void(cx.emit(Op::Output, cx.whole(0), strictNumber(cx, last)));
        const Numbers numbers = numbersOf(cx, last);
        forEachIndex(cx, cx.whole(*job.stateWidth),
                     [&](Ref index) { cx.emit(Op::Output, index, numberAt(cx, numbers, index)); });
        translation.shape = {Shape::Kind::List, std::vector<Shape>(*job.stateWidth)};
        translation.fixedWidth = std::max<size_t>(*job.stateWidth, 1);
    }

    // Obstacles that arise only from two things together, and so are known only at the end.
    void addCombinedObstacles() {
        if (cx.shortcuts.leftToHost && cx.shortcuts.skipsBranches)
            cx.obstacles.push_back(*cx.shortcuts.leftToHost);
        if (cx.comparesIdentity && (cx.sharesNewArrays || (hasContainerElements && !copied)))
            cx.obstacles.push_back(*cx.comparesIdentity);
    }

    void finish() {
        translation.kernel = cx.draft.finish(job.kind == Job::Kind::Iterate ? ir::Mode::Iterate
                                             : job.kind == Job::Kind::Risk  ? ir::Mode::Risk
                                                                            : ir::Mode::Map);
        if (translation.kernel.code.size() > kMostInstructions ||
            ir::depthOf(translation.kernel) > ir::kMaxDepth)
            throw TooLarge{};
        for (const SourceFile* file : cx.files)
            translation.kernel.files.push_back(file->name);
        translation.data = cx.outer.pack();
        translation.strings = std::move(cx.outer.strings);
    }

    // Past this, compiling takes minutes.
    static constexpr size_t kMostInstructions = 20'000;

    Context cx;
    const Job& job;
    bool copiesElement;
    Translation translation;
};

} // namespace

Translation translate(Vm& vm, const Job& job, size_t budget) {
    Translator inPlace(vm, job, budget, false);
    Translation translation = inPlace.run();
    if (translation.obstacles.empty() || !inPlace.hasContainerElements)
        return translation;
    // The function may be changing its own copy of the element.
    return Translator(vm, job, budget, true).run();
}

} // namespace ash::kernel
