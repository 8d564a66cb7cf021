#include "runtime/ir/derivative/recall.h"

#include "runtime/ir/derivative/checkpoints.h"
#include "runtime/ir/evaluate.h"

#include <algorithm>

namespace pyre::ir::derivative {

namespace {

// Of operations on each lane that are repeated to save one place on the tape.
constexpr size_t kLongestRepeat = 3;

} // namespace

Recall::Recall(const Linearized& linear, const Regions& regions, const Randomness& random, Tape& tape)
    : code(linear.kernel.code), regions(regions), random(random), tape(tape), recalled(code.size(), kNoRef) {
    for (Ref position = 0; position < code.size(); ++position)
        if (code[position].op == Op::Store)
            stores[code[position].a].push_back(position);
    chooseUndone(linear);

    // In the order of the code, so that a later factor can be made from earlier ones.
    std::set<Ref> factors;
    for (const std::array<Partial, 3>& partials : linear.partials)
        for (const Partial& partial : partials)
            if (partial.by != kNoRef)
                factors.insert(partial.by);
    for (const Ref factor : factors)
        isTaped(factor);
}

// It pays where factors are read in a deeper loop than they are stored in, as in a matrix times a vector.
void Recall::chooseUndone(const Linearized& linear) {
    const auto depthOf = [&](Ref position) {
        size_t depth = 0;
        for (Ref loop = regions.loops[position]; loop != kNoRef; loop = regions.loops[loop])
            depth += code[loop].bits != kOverSegments;
        return depth;
    };
    for (const std::array<Partial, 3>& partials : linear.partials) {
        for (const Partial& partial : partials) {
            const Ref load = partial.by;
            if (load != kNoRef && code[load].op == Op::Load && lastsThroughRegion(load) && !canReload(load) &&
                std::ranges::all_of(stores[code[load].a],
                                    [&](Ref store) { return depthOf(store) < depthOf(load); }))
                undone.insert(code[load].a);
        }
    }
    // A segment that runs again would note other old values, unless its checkpoint holds the array.
    for (Ref loop = 0; loop < code.size(); ++loop) {
        if (code[loop].op != Op::Loop || code[loop].bits != kOverSegments)
            continue;
        const LoopState state(linear.kernel, regions, loop);
        std::erase_if(undone, [&](Ref array) {
            return isStoredTo(array, loop, regions.ends[loop]) && !state.arrays.contains(array);
        });
    }
}

bool Recall::isStoredTo(Ref array, Ref first, Ref end) const {
    const auto found = stores.find(array);
    if (found == stores.end())
        return false;
    const auto next = std::ranges::lower_bound(found->second, first);
    return next != found->second.end() && *next < end;
}

bool Recall::lastsThroughRegion(Ref load) const {
    const Ref region = regions.around[load];
    return !random.values[code[load].b] &&
           !isStoredTo(code[load].a, load, region == kNoRef ? kNoRef : regions.ends[region]);
}

bool Recall::canReload(Ref load) const {
    const Ref array = code[load].a;
    return lastsThroughRegion(load) &&
           (isUndone(array) || !isStoredTo(array, std::min(load, regions.outermostLoop(load)), kNoRef));
}

bool Recall::isCheap(Ref value, size_t depth) const {
    const Instruction& instruction = code[value];
    const Op op = instruction.op;
    if (op == Op::Load)
        return canReload(value);
    if (op == Op::Data || op == Op::Table)
        return !random.values[instruction.a];
    if (op == Op::Constant)
        return true;
    if (!isCalculable(op) || op == Op::Divide || op == Op::Sqrt)
        return false;
    if (!random.values[value])
        return true;
    // Outside loops, keeping a value costs only a register.
    bool cheap = depth < kLongestRepeat && regions.loops[value] != kNoRef;
    for (size_t i = 0; i < instruction.operandCount() && cheap; ++i) {
        const Ref operand = instruction.operand(i);
        cheap = !random.values[operand] || regions.loops[operand] != regions.loops[value] ||
                taped.contains(operand) || isCheap(operand, depth + 1);
    }
    return cheap;
}

bool Recall::isTaped(Ref value) {
    if (const auto known = taped.find(value); known != taped.end())
        return known->second;
    const bool answer = !isCheap(value, 0);
    return taped[value] = answer;
}

Emitted Recall::operator()(Ref value) {
    Instruction instruction = code[value];
    if (instruction.op == Op::Constant)
        return {out->add(instruction)};
    if (regions.around[value] == kNoRef)
        return (*out)[value];
    if (const auto loop = std::ranges::upper_bound(openLoops, value); loop != openLoops.end())
        fromOutside[*loop].insert(value);
    if (recalled[value] != kNoRef)
        return {recalled[value]};
    history.push_back(value);
    if (isTaped(value)) {
        const Tape::Key key{regions.loops[value], Tape::What::Value, value};
        return {recalled[value] = tape.load(key, instruction.type, random[value]).ref};
    }
    for (size_t i = 0, count = instruction.operandCount(); i < count; ++i) {
        Ref& operand = instruction.operand(i);
        operand = code[operand].op == Op::Array ? out->renamed[operand] : (*this)(operand).ref;
    }
    return {recalled[value] = out->add(instruction)};
}

void Recall::inRegion(const Writer::Code& body) {
    const size_t before = history.size();
    body();
    for (; history.size() > before; history.pop_back())
        recalled[history.back()] = kNoRef;
}

void Recall::aroundLoop(Ref loop, const Writer::Code& body) {
    for (const Ref value : std::set(fromOutside[loop]))
        (*this)(value);
    openLoops.push_back(loop);
    inRegion(body);
    openLoops.pop_back();
}

} // namespace pyre::ir::derivative
