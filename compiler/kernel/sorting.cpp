// Numbers are sorted by a bitonic network, whose indices do not depend on the data, so that vector code needs
// no gathers. Its work grows as n log² n, so it only makes runs, which are then merged.
#include "compiler/kernel/sorting.h"

#include "compiler/kernel/containers.h"
#include "compiler/kernel/library.h"
#include "compiler/kernel/loops.h"
#include "compiler/kernel/merge.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/storing.h"
#include "compiler/kernel/walk.h"

namespace ash::kernel {

namespace {

constexpr int kBlock = 8; // numbers that are compared without going through memory
constexpr int kLongestRun = 1 << 13;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

using Comparator = std::pair<size_t, size_t>;

// Batcher's odd-even merge sort.
constexpr Comparator kSortsBlock[] = {{0, 1}, {2, 3}, {4, 5}, {6, 7}, {0, 2}, {1, 3}, {4, 6},
                                      {5, 7}, {1, 2}, {5, 6}, {0, 4}, {1, 5}, {2, 6}, {3, 7},
                                      {2, 4}, {3, 5}, {1, 2}, {3, 4}, {5, 6}};

// Each does two or three steps of a bitonic merge. The first starts one, on two ascending halves.
constexpr Comparator kStartsMerge[] = {{0, 3}, {1, 2}, {0, 1}, {2, 3}};
constexpr Comparator kContinuesMerge[] = {{0, 2}, {1, 3}, {0, 1}, {2, 3}};
constexpr Comparator kEndsMerge[] = {{0, 4}, {1, 5}, {2, 6}, {3, 7}, {0, 2}, {1, 3},
                                     {4, 6}, {5, 7}, {0, 1}, {2, 3}, {4, 5}, {6, 7}};

void applyNetwork(std::vector<Term>& numbers, std::span<const Comparator> network) {
    for (const auto& [low, high] : network) {
        const Term isAbove = numbers[low] > numbers[high];
        const Term least = select(isAbove, numbers[high], numbers[low]);
        numbers[high] = select(isAbove, numbers[low], numbers[high]);
        numbers[low] = least;
    }
}

void applyNetwork(const Cells& cells, const std::vector<Term>& indices, std::span<const Comparator> network) {
    std::vector<Term> numbers;
    numbers.reserve(indices.size());
    for (const Term index : indices)
        numbers.push_back(cells.load(index));
    applyNetwork(numbers, network);
    for (size_t i = 0; i < indices.size(); ++i)
        cells.store(indices[i], numbers[i]);
}

std::vector<Term> evenIndices(Term first, Term step, int count) {
    std::vector<Term> indices{first};
    for (int i = 1; i < count; ++i)
        indices.push_back(indices.back() + step);
    return indices;
}

void inSteps(Term end, Term step, const std::function<void(Term)>& body) {
    loopOver(end.like(0), [&](Term i) { return i < end; }, [&](Term i) { return i + step; }, body);
}

// Infinities stand after the numbers, up to a multiple of the longest run. Comparisons among those are
// skipped.
void sortRuns(const Cells& cells, Term count) {
    const auto inBlocks = [&](std::span<const Comparator> network) {
        inSteps(count, count.like(kBlock),
                [&](Term first) { applyNetwork(cells, evenIndices(first, first.like(1), kBlock), network); });
    };
    const auto inQuarters = [&](Term quarter, const std::function<void(Term first, Term offset)>& compare) {
        inSteps(count, quarter * 4, [&](Term first) {
            loopUp(first.like(0), quarter, [&](Term offset) { compare(first, offset); });
        });
    };
    const Term longest = smaller(count, count.like(kLongestRun));
    inBlocks(kSortsBlock);
    loopOver(
        count.like(kBlock), [&](Term half) { return half < longest; }, [](Term half) { return half * 2; },
        [&](Term half) {
            const Term quarter = half >> 1;
            inQuarters(quarter, [&](Term first, Term offset) {
                const Term low = first + offset;
                const Term high = half * 2 + first - offset - 1;
                applyNetwork(cells, {low, low + quarter, high - quarter, high}, kStartsMerge);
            });
            // A step that is then taken again changes nothing.
            loopOver(
                half >> 3, [](Term step) { return step >= kBlock / 2; }, [](Term step) { return step >> 2; },
                [&](Term step) {
                    inQuarters(step, [&](Term first, Term offset) {
                        applyNetwork(cells, evenIndices(first + offset, step, 4), kContinuesMerge);
                    });
                });
            inBlocks(kEndsMerge);
        });
}

// There is room for as many numbers again.
void mergeRuns(const Cells& cells, Term count) {
    const Cells merged = cells.from(count);
    const auto mergePair = [&](Term first, Term width) {
        const Term middle = smaller(first + width, count);
        const Term end = smaller(middle + width, count);
        const Var left(first);
        loopUp(first, end, [&](Term out) {
            const Term i = left.get();
            const Term j = middle + out - i;
            const Term x = select(i < middle, cells.load(i), realTerm(*out.cx, kInfinity));
            const Term y = cells.load(j);
            const Term takesLeft = (j >= end) | ((i < middle) & (x <= y));
            merged.store(out, select(takesLeft, x, y));
            left.set(select(takesLeft, i + 1, i));
        });
    };
    loopOver(
        count.like(kLongestRun), [&](Term width) { return width < count; },
        [](Term width) { return width * 2; },
        [&](Term width) {
            inSteps(count, width * 2, [&](Term first) { mergePair(first, width); });
            loopUp(count.like(0), count, [&](Term i) { cells.store(i, merged.load(i)); });
        });
}

Term powerOfTwoFrom(Term count) {
    Term below = larger(count, count.like(kBlock)) - 1;
    for (int shift = 1; shift < 64; shift *= 2)
        below = below | (below >> shift);
    return below + 1;
}

// Only neighbours change places, so it is stable.
std::vector<Term> sortedFew(Context& cx, const Numbers& numbers, size_t count) {
    std::vector<Term> few;
    std::vector<Comparator> network;
    for (size_t round = 0; round < count; ++round) {
        few.push_back(numberAt(numbers, wholeTerm(cx, round)));
        require(few.back() <= kInfinity);
        for (size_t i = round % 2; i + 1 < count; i += 2)
            network.emplace_back(i, i + 1);
    }
    applyNetwork(few, network);
    return few;
}

// A sort is stable, which shows only in the signs of zeros.
void restoreZeros(Context& cx, const Numbers& numbers, const Cells& sorted) {
    const Term count(cx, numbers.length);
    const Var negatives(count.like(0));
    const Var hasNegativeZero(truthTerm(cx, false));
    loopUp(count.like(0), count, [&](Term i) {
        const Term number = numberAt(numbers, i);
        negatives.add(select(number < 0, i.like(1), i.like(0)));
        const Term isNegativeZero = number.apply(Op::BitsOf) == wholeTerm(cx, uint64_t{1} << 63);
        hasNegativeZero.set(isNegativeZero | hasNegativeZero.get());
    });
    when(hasNegativeZero.get(), [&] {
        loopUp(count.like(0), count, [&](Term i) {
            const Term number = numberAt(numbers, i);
            when(number == 0, [&] {
                sorted.store(negatives.get(), number);
                negatives.add(1);
            });
        });
    });
}

Symbolic sortStrings(Context& cx, const Symbolic& array) {
    if (!moveToMemory(cx, array))
        return refuseUnstorable(cx);
    const Term count(cx, lengthOf(cx, array));
    const Cells ranks = sortedCells(count, [&](const Cells& cells) {
        loopUp(count.like(0), count, [&](Term i) {
            if (const Symbolic string = elementOf(cx, array, i.ref); cx.reachable)
                cells.store(i, toReal({cx, rankOf(cx, string)}));
        });
    });
    loopUp(count.like(0), count,
           [&](Term i) { setElement(cx, array, i.ref, stringOfRank(cx, toWhole(ranks.load(i)).ref)); });
    return array;
}

Symbolic sortPlain(Context& cx, const Symbolic& array) {
    const TypeSet types = elementTypes(cx, array);
    if (types == kStrings)
        return sortStrings(cx, array);
    if ((types & kStrings) != 0)
        return cx.refuse("`sort` of what may be strings among other things", "give them one type");
    const Term count(cx, lengthOf(cx, array));
    if ((types & kNumbers) == 0 || count.known().value_or(2) < 2) {
        require(count < 2);
        return array;
    }
    if (const uint64_t known = count.known().value_or(UINT64_MAX); known <= kBlock) {
        const std::vector<Term> few = sortedFew(cx, numbersOf(cx, array), known);
        for (size_t i = 0; i < few.size(); ++i)
            setElement(cx, array, cx.whole(i), Symbolic::number(few[i].ref));
        return array;
    }
    if (!moveToMemory(cx, array))
        return refuseUnstorable(cx);
    const Symbolic target = current(cx, array);
    when(count >= 2, [&] {
        const Numbers numbers = numbersOf(cx, target);
        const Cells sorted = sortedCells(count, [&](const Cells& cells) {
            forEachOrdered(cx, numbers, [&](Term i, Term number) { cells.store(i, number); });
        });
        restoreZeros(cx, numbers, sorted);
        loopUp(count.like(0), count,
               [&](Term i) { setElement(cx, target, i.ref, Symbolic::number(sorted.load(i).ref)); });
    });
    return target;
}

// The merge sort of stdlib/sort.cpp, so that the comparator gets the same calls. Each round of one loop moves
// one element between the two halves of a copy. All lies in extra registers, which outlast the calls.
class ComparatorSort {
public:
    ComparatorSort(Context& cx, const Symbolic& array, const Symbolic& comparator)
        : cx(cx), base(cx.state.registers.size()), count(cx, lengthOf(cx, array)) {
        Object copies = newBuffer(cx, (count * 2).ref);
        copies.holds = {};
        loopUp(count.like(0), count, [&](Term i) {
            const Symbolic element = storable(cx, elementOf(cx, array, i.ref));
            copies.holds = element.contents();
            const Term cell = storedIn(cx, copies, element);
            for (const Term index : {i, i + count})
                Cells{copies.storage}.store(index, cell);
        });
        const Symbolic zero = Symbolic::counter(cx.whole(0));
        const Symbolic both = cx.newLocal(std::move(copies));
        cx.state.registers.insert(cx.state.registers.end(), {array, comparator, both, zero, zero, zero,
                                                             Symbolic::counter(cx.whole(1))});
    }

    Symbolic run() {
        cx.loopsLeftRolled.insert(cx.instruction);
        translateLoop(cx, cx.instruction,
                      std::array{base + kSource, base + kOut, base + kLeft, base + kWidth},
                      [&](std::vector<Edge>& exits) {
                          if (continueIf(cx, (counter(kWidth) < count).ref, exits))
                              moveOne();
                      });
        if (!cx.reachable)
            return Symbolic::refused();
        const Symbolic array = reg(kArray);
        if (canChange(cx, array)) {
            handOverUnless(Term(cx, lengthOf(cx, array)) == count,
                           {"a comparator that changes the array's length", "change it after the `sort`"});
            loopUp(count.like(0), count, [&](Term i) { setElement(cx, array, i.ref, source(i)); });
        }
        cx.state.registers.resize(base);
        return array;
    }

private:
    enum Slot : uint8_t { kArray, kComparator, kCopies, kSource, kOut, kLeft, kWidth };

    Symbolic& reg(Slot slot) { return cx.state.registers[base + slot]; }
    Term counter(Slot slot) { return {cx, reg(slot).ref}; }
    Symbolic source(Term index) { return elementOf(cx, reg(kCopies), (counter(kSource) + index).ref); }

    Symbolic isInOrder(Term left, Term right) {
        const Symbolic x = source(left);
        const Symbolic y = source(right);
        const Symbolic answer = callFunction(cx, Symbolic(reg(kComparator)), {x, y});
        return Symbolic::boolean((!(Term(cx, strictNumber(cx, answer)) > 0)).ref);
    }

    void moveOne() {
        const Term width = counter(kWidth);
        const Term out = counter(kOut);
        const Term left = counter(kLeft);
        const Term from = counter(kSource);
        const Term middle = smaller((out & width * -2) + width, count);
        const Term end = smaller(middle + width, count);
        const Term right = middle + out - left;
        const Term hasLeft = left < middle;
        const Term hasBoth = (right < end) & hasLeft;
        const Symbolic verdict = choose(
            cx, 2, [&](size_t i) { return i == 0 ? hasBoth.ref : cx.draft.truth(true); },
            [&](size_t i) { return i == 0 ? isInOrder(left, right) : Symbolic::boolean(hasLeft.ref); });
        const Term takesLeft(cx, toTruth(cx, verdict));
        if (!cx.reachable)
            return;
        const Cells copies{cx.objectOf(reg(kCopies)).storage};
        const Term to = count - from;
        const Term cell = copies.load(from + select(takesLeft, left, right));
        copies.store(to + out, cell);

        const Term following = out + 1;
        const Term endsPass = following == count;
        const Term next = select(endsPass, out.like(0), following);
        const Term nextLeft = select(takesLeft, left + 1, left);
        reg(kOut).ref = next.ref;
        reg(kLeft).ref = select(following == end, next, nextLeft).ref;
        reg(kSource).ref = select(endsPass, to, from).ref;
        reg(kWidth).ref = select(endsPass, width * 2, width).ref;
    }

    Context& cx;
    size_t base;
    Term count;
};

} // namespace

Cells sortedCells(Term count, const std::function<void(const Cells&)>& fill) {
    Context& cx = *count.cx;
    const Term isLong = count > kLongestRun;
    const Term padded = select(isLong, (count + (kLongestRun - 1)) & -kLongestRun, powerOfTwoFrom(count));
    const Cells cells = newScratch(select(isLong, count * 2, padded));
    loopUp(count.like(0), padded, [&](Term i) { cells.store(i, realTerm(cx, kInfinity)); });
    fill(cells);
    if (padded.known() == kBlock)
        applyNetwork(cells, evenIndices(count.like(0), count.like(1), kBlock), kSortsBlock);
    else
        sortRuns(cells, count);
    when(isLong, [&] { mergeRuns(cells, count); });
    return cells;
}

void forEachOrdered(Context& cx, const Numbers& numbers,
                    const std::function<void(Term i, Term number)>& visit) {
    const Var isOrdered(truthTerm(cx, true));
    forEachIndex(cx, numbers.length, [&](Ref index) {
        const Term number = numberAt(numbers, {cx, index});
        const Term isNumber = number <= kInfinity;
        isOrdered.set(isNumber & isOrdered.get());
        visit({cx, index}, number);
    });
    require(isOrdered.get());
}

Symbolic sortArray(Context& cx, SymbolicArguments arguments) {
    const Symbolic array = narrow(cx, arguments[0], kArrays);
    if (!canChange(cx, array))
        return Symbolic::refused();
    if (arguments.size() == 1)
        return sortPlain(cx, array);
    const Symbolic comparator = narrow(cx, arguments[1], kFunctions);
    if (!cx.reachable)
        return Symbolic::refused();
    return moveToMemory(cx, array) ? ComparatorSort(cx, current(cx, array), comparator).run()
                                   : refuseUnstorable(cx);
}

} // namespace ash::kernel
