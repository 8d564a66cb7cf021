// The code around the user's function for each kind of job: reading its input, repeating it, writing its
// result.
#include "compiler/kernel/translate.h"

#include "compiler/kernel/collector.h"
#include "compiler/kernel/containers.h"
#include "compiler/kernel/derivatives.h"
#include "compiler/kernel/loops.h"
#include "compiler/kernel/numbers.h"
#include "compiler/kernel/outer_changes.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/results.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/walk.h"
#include "runtime/ir/blob.h"

#include <algorithm>
#include <set>

namespace ash::kernel {

namespace {

void packData(Translation& translation) {
    translation.data = translation.outer->pack();
    translation.strings = std::move(translation.outer->strings);
    translation.valuesRead = translation.outer->valuesRead;
}

// What one Approach gives.
struct Outcome {
    Translation translation;
    bool hasContainerElements = false;
    bool metRecursion = false;
    bool isTooLarge = false;
    bool hostMayRunUnseenCode = false;
    size_t handOvers = 0;

    bool hasKernel() const { return !translation.overBudget && translation.obstacles.empty(); }

    // Lower is better.
    size_t flaws() const { return hasKernel() ? handOvers : SIZE_MAX; }
};

class Translator {
public:
    Translator(Vm& vm, const Job& job, size_t budget, const Approach& approach)
        : outer(std::make_shared<OuterData>(vm, job.function, job.elements, budget, approach.readsInPlace)),
          cx(vm, job.isModel(), approach, *outer), job(job) {}

    Outcome run() {
        try {
            moveToDeclaration();
            cx.frames.emplace_back();
            cx.draft.enter(Op::Block);
            const Ref whole = cx.draft.here->owner;
            translateSample();
            cx.emit(Op::Break, whole);
            addLateObstacles();
            if (cx.obstacles.empty())
                finish();
        } catch (const TooLarge&) {
            moveToDeclaration();
            cx.obstacles.push_back(
                {"a function that is too large or too deeply nested, with all that it calls written out",
                 "replace repeated calls by loops (the limits are 20000 operations, 64 calls deep, "
                 "and 100 branches and loops deep)",
                 cx.file, cx.span});
            outcome.isTooLarge = true;
        } catch (const OverBudget&) {
            translation.overBudget = true;
        }
        outcome.metRecursion = cx.metRecursion;
        translation.obstacles = std::move(cx.obstacles);
        translation.valuesRead = outer->valuesRead;
        return std::move(outcome);
    }

private:
    const Prototype& prototype() const { return *job.function.function()->prototype; }
    Symbolic function() { return outerValue(cx, outer->function); }
    Symbolic sampleIndex() { return Symbolic::number(cx.emit(Op::ToReal, cx.emit(Op::Sample))); }

    void moveToDeclaration() { cx.moveTo(prototype().file, prototype().declaration); }

    void translateSample() {
        if (job.kind == Job::Kind::Iterate)
            return iterate();
        if (job.passes != Job::Passes::AsUsual)
            return callWithInputs(cx, job);
        std::vector<Symbolic> arguments;
        if (job.kind == Job::Kind::Map)
            arguments.push_back(element());
        else if (prototype().arity == 1)
            arguments.push_back(sampleIndex());
        const Symbolic result = callFunction(cx, function(), arguments);
        if (cx.reachable && job.kind == Job::Kind::Risk)
            writeOutcome(cx, result, job.outline ? *job.outline : Outline{});
        else if (cx.reachable)
            writeResult(cx, result, translation);
    }

    Symbolic element() {
        if (job.numberElements)
            return Symbolic::number(cx.emit(Op::Input, cx.whole(0)));
        if (!job.elements.isArray())
            return sampleIndex();
        const Symbolic found = elementOf(cx, outerValue(cx, outer->elements), cx.emit(Op::Sample));
        outcome.hasContainerElements = found.mayBe(kContainers);
        if (!cx.approach.copiesElement || !outcome.hasContainerElements)
            return found;
        const std::optional<size_t> length = outer->commonLength(*found.outer);
        const std::optional<Symbolic> copy =
            localCopy(cx, found, length <= kShortArray ? length : std::nullopt);
        copied = copy || found.types == kMaps;
        return copy ? *copy : copied ? copyOfOuterMap(cx, found) : found;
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

    void addLateObstacles() {
        if (cx.unsettled)
            cx.obstacles.push_back(*cx.unsettled);
        else if (!cx.reachable) // every sample would be handed over, or raise
            std::copy_if(cx.sites.begin() + 1, cx.sites.end(), std::back_inserter(cx.obstacles),
                         std::not_fn(&Obstacle::isForeseen));
        if (cx.comparesIdentity && cx.sharesNewArrays)
            throw NeedsIdentity{};
        if (cx.comparesIdentity && outcome.hasContainerElements && !copied)
            cx.obstacles.push_back(*cx.comparesIdentity);
    }

    void finish() {
        writeCollectors(cx);
        translation.kernel = cx.draft.finish(job.kind == Job::Kind::Iterate ? ir::Mode::Iterate
                                             : job.kind == Job::Kind::Risk  ? ir::Mode::Risk
                                                                            : ir::Mode::Map);
        translation.kernel.sampling = job.sampling;
        if (translation.kernel.code.size() > kMostInstructions ||
            ir::depthOf(translation.kernel) > ir::kMaxDepth)
            throw TooLarge{};
        for (const SourceFile* file : cx.files)
            translation.kernel.files.push_back(file->name);
        translation.outer = outer;
        packData(translation);

        std::set<uint64_t> sites;
        for (const ir::Instruction& instruction : translation.kernel.code)
            if (instruction.op == Op::HandOver && !cx.sites[instruction.bits].isForeseen)
                sites.insert(instruction.bits);
        outcome.handOvers = sites.size();
        translation.handsOver = !sites.empty() || cx.metAttempt;
        outcome.hostMayRunUnseenCode = translation.handsOver || cx.approach.readsInPlace ||
                                       (cx.shortcuts.leftToHost && cx.shortcuts.skipsBranches);
        moveToDeclaration();
        translation.sites = std::move(cx.sites);
        translation.sites[0] =
            cx.shortcuts.leftToHost.value_or(Obstacle{"an array that outgrows the kernel's room",
                                                      "keep running totals in its place", cx.file, cx.span});
    }

    // Past this, compiling takes minutes.
    static constexpr size_t kMostInstructions = 20'000;

    std::shared_ptr<OuterData> outer;
    Context cx;
    const Job& job;
    Outcome outcome;
    Translation& translation = outcome.translation;
    bool copied = false;
};

Outcome outcomeOf(Vm& vm, const Job& job, size_t budget, Approach& approach) try {
    return Translator(vm, job, budget, approach).run();
} catch (const NeedsIdentity&) {
    approach.allowsCopies = false;
    return Translator(vm, job, budget, approach).run();
}

// Tries further approaches while some samples, or all, would need the host. Leaves the best in `approach`.
Outcome bestOutcome(Vm& vm, const Job& job, size_t budget, Approach& approach) {
    Outcome best = outcomeOf(vm, job, budget, approach);
    const auto tryWith = [&](bool Approach::* setting, bool evenIfRefused) {
        Approach other = approach;
        other.*setting = !(other.*setting);
        Outcome outcome = outcomeOf(vm, job, budget, other);
        if (outcome.flaws() < best.flaws() || (evenIfRefused && !best.hasKernel() && !outcome.isTooLarge)) {
            best = std::move(outcome);
            approach = other;
        }
    };
    if (best.metRecursion && best.isTooLarge)
        tryWith(&Approach::inlinesRecursion, true);
    else if (best.metRecursion && !best.translation.obstacles.empty())
        tryWith(&Approach::recursesFar, false);
    // The function may be changing its own copy of the element.
    if (best.flaws() > 0 && best.hasContainerElements && !best.translation.overBudget)
        tryWith(&Approach::copiesElement, true);
    // A rare branch may make a string that then meets the other samples' value.
    if (!best.translation.obstacles.empty())
        tryWith(&Approach::handsOverText, false);
    return best;
}

std::optional<Obstacle> changeOnHost(Vm& vm, const Job& job, const Outcome& outcome) {
    return outcome.hostMayRunUnseenCode ? findOuterChange(vm, job, *outcome.translation.outer) : std::nullopt;
}

} // namespace

Translation translate(Vm& vm, const Job& job, size_t budget) {
    Approach approach;
    Outcome best = bestOutcome(vm, job, budget, approach);
    const std::optional<Obstacle> change = best.hasKernel() ? changeOnHost(vm, job, best) : std::nullopt;
    if (best.translation.overBudget || (best.hasKernel() && !change))
        return std::move(best.translation);

    // A path ends at its first obstacle, so it takes another pass to list them all.
    approach.handsOver = approach.handsOverText = false;
    Translation refused;
    std::vector<Obstacle>& all = refused.obstacles =
        outcomeOf(vm, job, budget, approach).translation.obstacles;
    if (change) {
        std::erase_if(all, [&](const Obstacle& other) { return other.isSameAs(*change); });
        all.insert(all.begin(), *change);
    }
    if (all.empty())
        all = std::move(best.translation.obstacles);
    return refused;
}

std::optional<Translation> translateInPlace(Vm& vm, const Job& job) try {
    Approach approach{.readsInPlace = true};
    Outcome best = bestOutcome(vm, job, SIZE_MAX, approach);
    if (!best.hasKernel() || changeOnHost(vm, job, best))
        return std::nullopt;
    return std::move(best.translation);
} catch (const NeedsCopy&) {
    return std::nullopt;
}

std::optional<Obstacle> outerChangeOf(Vm& vm, const Job& job) {
    OuterData outer(vm, job.function, job.elements, SIZE_MAX, false);
    return findOuterChange(vm, job, outer);
}

Reuse reuse(Translation& translation, const Job& job, size_t budget) try {
    if (!translation.outer->readAgain(job.function, job.elements, budget))
        return Reuse::DoesNotFit;
    packData(translation);
    return Reuse::Done;
} catch (const OverBudget&) {
    translation.valuesRead = translation.outer->valuesRead;
    return Reuse::OverBudget;
}

void releaseData(Translation& translation) {
    translation.data = std::vector<uint64_t>();
    translation.strings = std::vector<String*>();
    translation.outer->release();
}

} // namespace ash::kernel
