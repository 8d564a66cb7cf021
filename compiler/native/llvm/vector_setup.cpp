#include "compiler/native/llvm/vector_setup.h"

namespace ash {

namespace {

using Kind = Term::Kind;

// The numbers of the rounds, and the indexes of guarded loads, are 32 bits wide.
constexpr uint64_t kMostRounds = uint64_t{1} << 30;

// Aligning may cost a group of rounds.
constexpr uint64_t kFewestAlignedRounds = 64;

class SetupWriter {
public:
    SetupWriter(CodeModule& ir, const VectorLoop& loop, FirstRound& first, int lanes)
        : ir(ir), loop(loop), first(first), lanes(lanes) {}

    VectorSetup write(Ssa spared) {
        const Term& test = loop.terms[loop.test];
        rounds = ir.binary(LLVMAdd, wholeDistance(test), ir.word(test.kind == Kind::AtMost ? 1 : 0));
        first.require(ir.compare(LLVMIntSGT, rounds, ir.word(0)));
        rounds = ir.binary(LLVMSub, least(rounds, ir.word(kMostRounds)), spared);

        VectorSetup setup;
        for (const LoopBody::Store& store : loop.stores) {
            stayWithin({store.array, store.index});
            setup.storePlaces.push_back(first.placeOf(store.array, store.index));
        }
        for (TermId id = 0; id < loop.terms.size(); ++id)
            if (loop.terms[id].kind == Kind::Element && loop.terms[id].varies)
                setup.loads[id] = prepareLoad(loop.terms[id]);
        checkValues();
        checkOverlaps();
        setup.rounds = rounds;
        setup.alignedStart = alignedStart();
        return setup;
    }

private:
    Ssa least(Ssa a, Ssa b) const { return ir.callIntrinsic("llvm.smin", {ir.i64}, {a, b}); }

    Ssa addressOf(VectorLoop::Stream stream) {
        return ir.cast(LLVMPtrToInt, first.placeOf(stream.array, stream.index), ir.i64);
    }

    // In bytes.
    Ssa distanceAhead(VectorLoop::Stream from, VectorLoop::Stream to) {
        Ssa start = addressOf(from);
        return forwards(ir, loop, ir.binary(LLVMSub, addressOf(to), start));
    }

    void stayWithin(VectorLoop::Stream stream) {
        Ssa index = first.whole(stream.index);
        Ssa length = first.lengthOf(stream.array);
        first.require(ir.compare(LLVMIntULT, index, length));
        rounds = least(rounds, loop.direction > 0 ? ir.binary(LLVMSub, length, index)
                                                  : ir.binary(LLVMAdd, index, ir.word(1)));
        if (!leader)
            leader = stream;
    }

    // From the counter to the bound of the test.
    Ssa wholeDistance(const Term& test) {
        const auto [left, right, none] = test.operands;
        const bool rises = loop.terms[left].varies;
        Ssa counter = first.whole(rises ? left : right);
        const TermId bound = rises ? right : left;
        Ssa end = nullptr;
        if (first.isInteger(bound)) {
            end = first.whole(bound);
        } else {
            // For a whole i, `i <= x` is `i <= floor(x)`, and `i < x` is `i < ceil(x)`.
            const char* rounding = rises == (test.kind == Kind::AtMost) ? "llvm.floor" : "llvm.ceil";
            Ssa real = ir.callIntrinsic(rounding, {ir.f64}, {first.value(bound)});
            first.require(ir.compare(LLVMRealOLT, applyTerm(ir, Kind::Abs, real), ir.real(0x1p53)));
            end = ir.cast(LLVMFPToSI, real, ir.i64);
        }
        return rises ? ir.binary(LLVMSub, end, counter) : ir.binary(LLVMSub, counter, end);
    }

    VectorSetup::Load prepareLoad(const Term& load) {
        const auto [array, index, guard] = load.operands;
        Ssa length = first.lengthOf(array);
        if (loop.isGather(load)) {
            first.require(LLVMBuildIsNotNull(ir.builder, length, ""));
            return {first.itemsOf(array), length};
        }
        if (guard == kAlways) {
            stayWithin({array, index});
        } else {
            Ssa shifted = ir.binary(LLVMAdd, first.whole(index), ir.word(kMostRounds / 2));
            first.require(ir.compare(LLVMIntULT, shifted, ir.word(kMostRounds)));
        }
        return {first.placeOf(array, index), length};
    }

    void checkValues() {
        // Even an invariant that no store needs may fail.
        for (TermId id = 0; id < loop.terms.size(); ++id) {
            const Term& term = loop.terms[id];
            if (!term.varies)
                first.value(id);
            else if (term.kind == Kind::Remainder)
                first.whole(id);
        }
        for (const VectorLoop::Carried& each : loop.carried) {
            const TermId start = loop.variables[each.variable].before;
            Ssa value = first.value(start);
            if (each.step != 0)
                first.whole(start);
            first.check(start);
            if (each.byComparison)
                first.require(ir.negation(isNegativeZero(ir, value)));
        }
        for (const LoopBody::Check& check : loop.checks)
            if (loop.isKnownAtStart(check.term))
                first.check(check.term);
    }

    // Of a load that is no stream. An element that is read only once, such as a row, must not be among those
    // stored.
    Ssa isUntouched(const Term& load, const LoopBody::Store& store) {
        if (loop.isGather(load)) {
            Ssa items = first.itemsOf(load.operands[0]);
            return ir.compare(LLVMIntNE, items, first.itemsOf(store.array));
        }
        Ssa ahead = distanceAhead({store.array, store.index}, {load.operands[0], load.operands[1]});
        return ir.compare(LLVMIntUGE, ahead, ir.binary(LLVMMul, rounds, ir.word(sizeof(Value))));
    }

    void checkOverlaps() {
        Ssa apart = ir.integer(ir.i1, 1);
        for (const VectorLoop::Hazard& hazard : loop.hazards) {
            Ssa ahead = distanceAhead(hazard.other, hazard.store);
            ahead = ir.binary(LLVMSub, ahead, ir.word(hazard.least * sizeof(Value)));
            apart = ir.both(apart,
                            ir.compare(LLVMIntUGE, ahead, ir.word((lanes - hazard.least) * sizeof(Value))));
        }
        for (const Term& term : loop.terms)
            for (const LoopBody::Store& store : loop.stores)
                if (term.kind == Kind::Element && !loop.isStream(term) && !VectorLoop::isPivot(term, store))
                    apart = ir.both(apart, isUntouched(term, store));
        first.require(apart);
    }

    Ssa alignedStart() {
        if (!leader)
            return ir.word(0);
        Ssa position = ir.binary(LLVMUDiv, addressOf(*leader), ir.word(sizeof(Value)));
        Ssa skipped = ir.both(loop.direction > 0 ? position : ir.negation(position), ir.word(lanes - 1));
        Ssa pays = ir.compare(LLVMIntSGE, rounds, ir.word(kFewestAlignedRounds));
        return ir.select(pays, LLVMBuildNeg(ir.builder, skipped, ""), ir.word(0));
    }

    CodeModule& ir;
    const VectorLoop& loop;
    FirstRound& first;
    int lanes;
    Ssa rounds = nullptr;
    std::optional<VectorLoop::Stream> leader; // the first store, or else the first load
};

} // namespace

VectorSetup setUpRounds(CodeModule& ir, const VectorLoop& loop, FirstRound& first, Ssa spared, int lanes) {
    return SetupWriter(ir, loop, first, lanes).write(spared);
}

} // namespace ash
