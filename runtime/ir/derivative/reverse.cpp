#include "runtime/ir/derivative/reverse.h"

#include "runtime/ir/derivative/adjoints.h"
#include "runtime/ir/derivative/checkpoints.h"
#include "runtime/ir/derivative/recall.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace pyre::ir::derivative {

namespace {

using What = Tape::What;

class Reverser {
public:
    Reverser(const Linearized& linear, bool guardsAll, size_t ownOutputs)
        : linear(linear), code(linear.kernel.code), regions(linear.kernel), random(linear.kernel, regions),
          tape(linear.kernel, regions, random), recall(linear, regions, random, tape),
          adjoints(linear.kernel, regions), guardsAll(guardsAll), ownOutputs(ownOutputs) {
        for (Ref position = 0; position < code.size(); ++position) {
            const Instruction& instruction = code[position];
            workBefore.push_back(workBefore.back() + hasWork(position));
            if (instruction.op == Op::Draw || instruction.op == Op::Stream)
                drawsDiffer |= instruction.op == Op::Draw ? random.paths[position] : random[position];
        }
    }

    Kernel write() {
        Writer writer(linear.kernel);
        out = &writer;
        tape.begin(writer);
        recall.begin(writer);
        adjoints.begin(writer);
        const auto end = static_cast<Ref>(code.size());
        slots = out->setting(Setting::Slots).ref;
        weights = (out->setting(Setting::Weights) - out->setting(Setting::Exports)).ref;
        forward(0, end, true);
        out->place = {};
        startSums();
        adjoints.inRegion([&] {
            adjoints.declare(kNoRef);
            recall.inRegion([&] { backward(0, end); });
        });
        out->place = {};
        writeColumns();
        return std::move(out->kernel);
    }

private:
    bool hasWork(Ref position) const {
        const Instruction& instruction = code[position];
        if (instruction.op == Op::Set || instruction.op == Op::Store)
            return linear.active[instruction.a] || recall.isUndone(instruction.a);
        return linear.active[position] && instruction.op != Op::Array;
    }

    bool hasWork(Ref first, Ref end) const { return workBefore[end] > workBefore[first]; }
    Tape::Key keyOf(What what, Ref position) const { return {regions.loops[position], what, position}; }

    void forward(Ref first, Ref end, bool fillsTape) {
        for (Ref position = first; position < end; ++position) {
            const Instruction& instruction = code[position];
            if (instruction.op == Op::Output && ownOutputs == 0)
                continue;
            if (!fillsTape) {
                out->copy(position);
            } else if (instruction.op == Op::Loop && tape.hasFrames(position)) {
                position = openLoop(position);
            } else {
                if (const Tape::Key old = keyOf(What::Overwritten, position); tape.has(old))
                    tape.save(old, out->load(out->renamed[instruction.a], (*out)[instruction.b]));
                tape.save(keyOf(What::Value, position), {out->copy(position)});
                if (instruction.op == Op::End)
                    tape.save(keyOf(What::Passed, regions.around[position]), Flag(true));
            }
        }
    }

    // Gives the last position that it wrote.
    Ref openLoop(Ref loop) {
        tape.prepareLoop(loop);
        out->copy(loop);
        tape.pushFrame(loop);
        if (code[loop].bits != kOverSegments)
            return loop;
        const LoopState state(linear.kernel, regions, loop);
        for (const Ref variable : state.variables)
            tape.save({loop, What::State, variable}, out->get(out->renamed[variable]));
        for (const Ref array : state.arrays)
            tape.saveArray(loop, array, out->renamed[array], out->get(out->renamed[array + 1]));
        if (state.draws)
            tape.save({loop, What::Draws, loop}, {out->emit(Op::TellDraws)});
        forward(loop + 1, regions.ends[loop], false);
        return regions.ends[loop] - 1;
    }

    // Runs a segment from its checkpoint, in Variables of its own, and this time fills the tape.
    void runAgain(Ref loop) {
        const LoopState state(linear.kernel, regions, loop);
        std::vector<Ref> names = out->renamed;
        for (const Ref value : state.values)
            names[value] = recall(value).ref;
        for (const Ref variable : state.variables)
            names[variable] = out->variable(
                tape.load({loop, What::State, variable}, code[variable].type, random[variable]));
        for (const Ref array : state.arrays)
            tape.restoreArray(loop, array, names[array]);
        if (state.draws)
            out->emit(Op::SeekDraws, tape.load({loop, What::Draws, loop}, Type::Whole, drawsDiffer).ref);
        const Ref segment = out->emit(Op::Block);
        for (Ref region = loop; region != kNoRef; region = regions.around[region])
            names[region] = segment;
        std::swap(names, out->renamed);
        forward(loop + 1, regions.ends[loop], true);
        std::swap(names, out->renamed);
        out->emit(Op::End);
    }

    Ref zeros(uint64_t fixedLength, Word length) {
        const Ref array = out->array(fixedLength);
        out->countTo(length, [&](Word i) { out->store(array, i, 0.0); });
        return array;
    }

    void startSums() {
        const Word slotCount = out->setting(Setting::SlotCount);
        out->emit(Op::Reserve, slotCount.ref);
        sums = zeros(0, slotCount);
        for (Ref array = 0; array < code.size(); ++array)
            if (code[array].op == Op::Array && linear.active[array])
                arrayAdjoints[array] = zeros(code[array].bits, out->get(out->renamed[array + 1]));
    }

    void addToElement(Ref array, Word index, Real amount) {
        out->store(array, index, out->load(array, index) + amount);
    }

    void inBranch(Ref first, Ref end) {
        adjoints.inRegion([&] { recall.inRegion([&] { backward(first, end); }); });
    }

    bool mayLeave(Ref statement) const { return regions.exits[statement] < statement; }

    // Whether the sample went on after a statement that it may have left the region from.
    Flag passed(Ref statement, bool isFirst) {
        const Ref end = regions.ends[statement];
        const bool alwaysLeaves = code[statement].op == Op::If && elseOf(statement) == end &&
                                  code[end - 1].op == Op::Break && regions.around[end - 1] == statement;
        if (isFirst && alwaysLeaves)
            return !Flag(recall(code[statement].a));
        return tape.load(keyOf(What::Passed, statement), Type::Truth, random.paths[end + 1]);
    }

    // Or its End.
    Ref elseOf(Ref branch) const {
        Ref position = branch + 1;
        while (code[position].op != Op::Else && code[position].op != Op::End)
            position = regions.ends[position] + 1;
        return position;
    }

    // Of whole statements, the first of which the sample has reached.
    void backward(Ref first, Ref end) {
        std::vector<Ref> statements;
        for (Ref position = first; position < end; position = regions.ends[position] + 1)
            statements.push_back(position);
        const auto leaves = [&](Ref statement) { return mayLeave(statement); };
        const auto firstExit = std::ranges::find_if(statements, leaves);
        auto stretchEnd = statements.end();
        const auto undoFrom = [&](auto start) {
            for (auto statement = stretchEnd; statement != start;)
                undo(*--statement);
        };
        for (auto exit = statements.end(); exit != firstExit;) {
            if (!leaves(*--exit))
                continue;
            if (exit + 1 != stretchEnd && hasWork(exit[1], regions.ends[stretchEnd[-1]] + 1))
                out->when(passed(*exit, exit == firstExit),
                          [&] { adjoints.inRegion([&] { recall.inRegion([&] { undoFrom(exit + 1); }); }); });
            stretchEnd = exit + 1;
        }
        undoFrom(statements.begin());
    }

    void undo(Ref statement) {
        const Ref end = regions.ends[statement];
        if (!hasWork(statement, end + 1))
            return;
        out->place = code[statement].place;
        switch (code[statement].op) {
        case Op::Block: return backward(statement + 1, end);
        case Op::Loop: return undoLoop(statement);
        case Op::If: {
            const Ref middle = elseOf(statement);
            out->emit(Op::If, recall(code[statement].a).ref);
            inBranch(statement + 1, middle);
            if (hasWork(middle, end)) {
                out->emit(Op::Else);
                inBranch(middle + 1, end);
            }
            return void(out->emit(Op::End));
        }
        case Op::Store: return undoStore(statement);
        default: return undoValue(statement);
        }
    }

    void undoLoop(Ref loop) {
        const auto undoBody = [&] { backward(loop + 1, regions.ends[loop]); };
        const auto round = [&] {
            adjoints.declare(loop);
            if (code[loop].bits != kOverSegments)
                return undoBody();
            tape.borrow(loop, [&] {
                runAgain(loop);
                undoBody();
            });
        };
        recall.aroundLoop(loop, [&] { tape.unwind(loop, [&] { adjoints.inRegion(round, loop); }); });
    }

    void undoStore(Ref position) {
        const Instruction& store = code[position];
        const Word index = recall(store.b);
        if (recall.isUndone(store.a)) {
            const bool differs = random.values[store.a] || random.paths[position];
            const Real old = tape.load(keyOf(What::Overwritten, position), Type::Real, differs);
            out->store(out->renamed[store.a], index, old);
        }
        if (!linear.active[store.a])
            return;
        if (linear.active[store.c])
            adjoints.add(store.c, position, out->load(arrayAdjoints[store.a], index));
        out->store(arrayAdjoints[store.a], index, 0.0);
    }

    std::optional<Real> adjointOf(Ref position) {
        const Instruction& instruction = code[position];
        if (instruction.op != Op::Output)
            return adjoints.take(instruction.op == Op::Set ? instruction.a : position);
        return ownOutputs > 0 ? Real(1.0) : Real(Emitted{out->emit(Op::Input, recall(instruction.a).ref)});
    }

    Real weighed(Real adjoint, Real weight) const {
        return Partial{guardsAll ? Partial::Kind::GuardedFactor : Partial::Kind::Factor}.apply(adjoint,
                                                                                               weight);
    }

    void addToSlot(const Instruction& data, Real adjoint) {
        const Word word = recall(data.a);
        if (data.bits == kExport)
            adjoint = weighed(adjoint, out->number(Word(Emitted{weights}) + word));
        addToElement(sums, out->word(Word(Emitted{slots}) + word), adjoint);
    }

    void undoValue(Ref position) {
        const Instruction& instruction = code[position];
        const std::optional<Real> adjoint = adjointOf(position);
        if (!adjoint)
            return;
        if (instruction.op == Op::Data)
            return addToSlot(instruction, *adjoint);
        if (instruction.op == Op::Load)
            return addToElement(arrayAdjoints[instruction.a], recall(instruction.b), *adjoint);
        for (size_t i = 0; i < instruction.operandCount(); ++i)
            if (const Partial& partial = linear.partials[position][i]; partial.kind != Partial::Kind::None)
                adjoints.add(
                    instruction.operand(i), position,
                    partial.apply(*adjoint, partial.by == kNoRef ? Emitted{kNoRef} : recall(partial.by)));
    }

    void writeColumns() {
        const Ref next = out->variable(out->setting(Setting::Columns));
        const Ref areFinite = out->variable(Flag(true));
        out->countTo(out->setting(Setting::ColumnCount), [&](Word column) {
            const Word start = out->get(next);
            const Word count = out->word(start);
            const Ref sum = out->variable(Real(0.0));
            out->countTo(count, [&](Word i) {
                const Word term = start + 1 + i * 2;
                const Real adjoint = out->load(sums, out->word(term));
                const Real share = weighed(adjoint, out->number(term + 1));
                out->set(sum, Real(out->get(sum)) + share);
            });
            out->set(next, start + 1 + count * 2);
            const Real total = out->get(sum);
            out->output(column + ownOutputs, total);
            const Flag isFinite = abs(total) < std::numeric_limits<double>::infinity();
            out->set(areFinite, isFinite && Flag(out->get(areFinite)));
        });
        out->when(!Flag(out->get(areFinite)), [&] { out->handOver(kNotFiniteSite); });
    }

    const Linearized& linear;
    const std::vector<Instruction>& code;
    const Regions regions;
    const Randomness random;
    Tape tape;
    Recall recall;
    Adjoints adjoints;
    const bool guardsAll;
    const size_t ownOutputs;
    std::vector<uint32_t> workBefore{0}; // the instructions before each position that have something to undo
    bool drawsDiffer = false;            // whether samples may have made different numbers of them

    Writer* out = nullptr;
    Ref slots = kNoRef;
    Ref weights = kNoRef; // from an export to its weight
    Ref sums = kNoRef;    // an Array, by slot
    std::map<Ref, Ref> arrayAdjoints;
};

} // namespace

bool Variant::adaptTo(uint16_t site) {
    if (site == kNotFiniteSite)
        return !std::exchange(guardsAll, true);
    return site >= kFirstLoopSite && cutLoops.insert(site - kFirstLoopSite).second;
}

Kernel reverse(const Kernel& kernel, const Variant& variant, size_t ownOutputs) {
    const Kernel cut = cutLoops(kernel, variant.cutLoops);
    const Linearized linear = linearize(cut, markedInputs(cut), outputsOf(cut), variant.guardsAll);
    Reverser reverser(linear, variant.guardsAll, ownOutputs);
    reverser.write();
    return reverser.write();
}

} // namespace pyre::ir::derivative
