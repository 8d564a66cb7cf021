// The vector form of a loop, as vector_loop.h describes it. It is a function of its own, so that it can use
// instructions that the code around it may not.
//
// It takes the loop's variables and how many rounds to leave undone. It gives the carried ones back.
#include "compiler/native/llvm/lowering.h"
#include "compiler/native/llvm/vector_setup.h"

namespace ash {

namespace {

using Kind = Term::Kind;
using Carried = VectorLoop::Carried;
using Role = Carried::Role;

class VectorCode {
public:
    VectorCode(CodeModule& ir, const Piece& piece, Ssa function)
        : ir(ir), loop(*ir.vectorLoopOf(*ir.analysis.find(piece.function), piece.loop)),
          integers(piece.integers), function(function), hasMasks(ir.options.vectors == VectorUnit::Masked),
          lanes(hasMasks ? kMostLanes : 4), reals(LLVMVectorType(ir.f64, lanes)), refused(ir.newBlock()),
          first(ir, loop, inputs(), integers, refused), vectors(loop.terms.size()) {}

    void emit() {
        setup = setUpRounds(ir, loop, first, LLVMGetLastParam(function), lanes);
        for (TermId id = 0; id < loop.terms.size(); ++id)
            if (!loop.terms[id].varies)
                vectors[id] = splat(first.value(id));
        runRounds();
        ir.moveTo(refused);
        std::vector<Ssa> unchanged;
        for (const Carried& each : loop.carried)
            unchanged.push_back(LLVMGetParam(function, each.variable));
        giveBack(unchanged);
    }

private:
    std::vector<Ssa> inputs() const {
        std::vector<Ssa> all(LLVMCountParams(function));
        LLVMGetParams(function, all.data());
        return all;
    }

    void giveBack(const std::vector<Ssa>& words) {
        Ssa all = LLVMGetPoison(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
        for (unsigned i = 0; i < words.size(); ++i)
            all = LLVMBuildInsertValue(ir.builder, all, words[i], i, "");
        ir.leave(all);
    }

    TermId startOf(const Carried& each) const { return loop.variables[each.variable].before; }

    Ssa splat(Ssa scalar) const {
        Ssa empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), lanes));
        return LLVMBuildShuffleVector(ir.builder,
                                      LLVMBuildInsertElement(ir.builder, empty, scalar, ir.word(0), ""),
                                      empty, LLVMConstNull(LLVMVectorType(ir.i32, lanes)), "");
    }

    Ssa narrowSplat(Ssa word) const { return splat(ir.cast(LLVMTrunc, word, ir.i32)); }

    // Lanes are in the order of memory. This is the place of each in the order of the rounds, and back.
    int turnOf(int lane) const { return loop.direction > 0 ? lane : lanes - 1 - lane; }

    Ssa laneOf(Ssa vector, int lane) const {
        return LLVMBuildExtractElement(ir.builder, vector, ir.word(lane), "");
    }

    Ssa accumulatorAtStart(const Carried& each) {
        Ssa start = first.value(startOf(each));
        return each.role == Role::Count ? LLVMConstNull(reals)
               : each.role == Role::Sum ? start
                                        : splat(start);
    }

    void runRounds() {
        std::vector<Ssa> turns;
        for (int lane = 0; lane < lanes; ++lane)
            turns.push_back(ir.integer(ir.i32, turnOf(lane)));
        Ssa from = hasMasks ? setup.alignedStart : ir.word(0);
        std::vector<Ssa> starts{from,
                                ir.binary(LLVMAdd, narrowSplat(from), LLVMConstVector(turns.data(), lanes))};
        for (const Carried& each : loop.carried)
            starts.push_back(accumulatorAtStart(each));
        Ssa end = hasMasks ? setup.rounds : ir.binary(LLVMSub, setup.rounds, ir.word(lanes - 1));

        IrBlock before = ir.block();
        IrBlock head = ir.newBlock();
        IrBlock body = ir.newBlock();
        IrBlock after = ir.newBlock();
        ir.jump(head);
        ir.moveTo(head);
        std::vector<Ssa> phis;
        for (Ssa start : starts)
            Ir::addIncoming(phis.emplace_back(ir.phi(LLVMTypeOf(start))), start, before);
        group = phis[0];
        numbers = phis[1];
        ir.branch(ir.compare(LLVMIntSLT, group, end), body, after);

        ir.moveTo(body);
        ir.expect(ir.isUninterrupted(), after);
        vectors[kAlways] =
            hasMasks ? ir.compare(LLVMIntULT, numbers, narrowSplat(setup.rounds)) : vectors[kAlways];
        ir.expect(ir.negation(ir.callIntrinsic("llvm.vector.reduce.or", {LLVMTypeOf(vectors[kAlways])},
                                               {failures()})),
                  after);
        std::vector<Ssa> nexts{ir.binary(LLVMAdd, group, ir.word(lanes)),
                               ir.binary(LLVMAdd, numbers, splat(ir.integer(ir.i32, lanes)))};
        for (size_t i = 0; i < loop.carried.size(); ++i)
            nexts.push_back(accumulate(loop.carried[i], phis[2 + i]));
        storeAll();
        for (size_t i = 0; i < phis.size(); ++i)
            Ir::addIncoming(phis[i], nexts[i], ir.block());
        ir.jump(head);

        ir.moveTo(after);
        Ssa done = ir.callIntrinsic("llvm.smin", {ir.i64}, {group, setup.rounds});
        done = ir.callIntrinsic("llvm.smax", {ir.i64}, {done, ir.word(0)});
        std::vector<Ssa> results;
        for (size_t i = 0; i < loop.carried.size(); ++i)
            results.push_back(resultOf(loop.carried[i], phis[2 + i], done));
        giveBack(results);
    }

    // The lanes that stand for a round, and in which the guard holds.
    Ssa maskOf(TermId guard) {
        return guard == kAlways ? vectors[kAlways] : ir.both(vectors[kAlways], vectorOf(guard));
    }

    Ssa placeInGroup(Ssa start) const {
        return ir.element(ir.f64, start, forwards(ir, loop, ir.binary(LLVMAdd, group, ir.word(turnOf(0)))));
    }

    Ssa loadAll(Ssa place) {
        Ssa loaded = ir.load(reals, place, kElementMemory);
        LLVMSetAlignment(loaded, alignof(Value));
        return loaded;
    }

    // A guard may be all that keeps the index in range, as in `i > 0 ? xs[i - 1] : 0`.
    Ssa isInRange(TermId load) {
        if (loop.isGather(loop.terms[load])) {
            Ssa index = vectorOf(loop.terms[load].operands[1]);
            Ssa isWhole =
                ir.compare(LLVMRealOEQ, applyTerm(ir, Kind::Floor, applyTerm(ir, Kind::Abs, index)), index);
            return ir.both(isWhole, ir.compare(LLVMRealOLT, index,
                                               splat(ir.cast(LLVMSIToFP, setup.loads[load].length, ir.f64))));
        }
        Ssa start = narrowSplat(first.whole(loop.terms[load].operands[1]));
        Ssa indexes = ir.binary(LLVMAdd, start, forwards(ir, loop, numbers));
        return ir.compare(LLVMIntULT, indexes, narrowSplat(setup.loads[load].length));
    }

    // Lane by lane, since some processors' own instruction is slower. A lane that is out of range reads the
    // first element.
    Ssa gather(TermId id) {
        Ssa inRange = isInRange(id);
        Ssa indexes = ir.select(inRange, vectorOf(loop.terms[id].operands[1]), LLVMConstNull(reals));
        indexes = ir.cast(LLVMFPToSI, indexes, LLVMTypeOf(numbers));
        Ssa gathered = LLVMGetPoison(reals);
        for (int lane = 0; lane < lanes; ++lane) {
            Ssa place =
                ir.element(ir.f64, setup.loads[id].start, ir.cast(LLVMZExt, laneOf(indexes, lane), ir.i64));
            gathered = LLVMBuildInsertElement(ir.builder, gathered, ir.load(ir.f64, place, kElementMemory),
                                              ir.word(lane), "");
        }
        return gathered;
    }

    // Of whole numbers, as `fmod` gives it.
    Ssa remainder(Ssa x, Ssa y) const {
        Ssa quotient = ir.callIntrinsic("llvm.trunc", {reals}, {ir.binary(LLVMFDiv, x, y)});
        return ir.callIntrinsic("llvm.copysign", {reals},
                                {ir.binary(LLVMFSub, x, ir.binary(LLVMFMul, quotient, y)), x});
    }

    Ssa load(TermId id) {
        const TermId guard = loop.terms[id].operands[2];
        Ssa place = placeInGroup(setup.loads[id].start);
        if (!hasMasks && guard == kAlways)
            return loadAll(place);
        Ssa mask = guard == kAlways ? vectors[kAlways] : isInRange(id);
        return ir.callIntrinsic("llvm.masked.load", {reals, ir.ptr},
                                {place, ir.integer(ir.i32, alignof(Value)), mask, LLVMConstNull(reals)});
    }

    Ssa vectorOf(TermId id) {
        if (vectors[id])
            return vectors[id];
        const Term& term = loop.terms[id];
        if (term.kind == Kind::Element)
            return vectors[id] = loop.isGather(term) ? gather(id) : load(id);
        if (term.kind == Kind::Input) {
            Ssa steps =
                ir.binary(LLVMFMul, ir.cast(LLVMSIToFP, numbers, reals), splat(ir.real(loop.strides[id])));
            return vectors[id] = ir.binary(LLVMFAdd, splat(first.value(id)), steps);
        }
        const auto [a, b, c] = term.operands;
        const std::array operands{vectorOf(a), vectorOf(b), vectorOf(c)};
        return vectors[id] = term.kind == Kind::Remainder
                                 ? remainder(operands[0], operands[1])
                                 : applyTerm(ir, term.kind, operands[0], operands[1], operands[2]);
    }

    Ssa changesPivot(const LoopBody::Store& store, TermId pivot) {
        Ssa distance =
            ir.binary(LLVMSub, first.whole(loop.terms[pivot].operands[1]), first.whole(store.index));
        Ssa reaches = ir.compare(LLVMIntEQ, numbers, narrowSplat(forwards(ir, loop, distance)));
        return ir.both(reaches, ir.negation(hasSameBits(ir, vectorOf(store.value), vectors[pivot])));
    }

    // The lanes that the scalar code has to run.
    Ssa failures() {
        Ssa failed = LLVMConstNull(LLVMTypeOf(vectors[kAlways]));
        const auto add = [&](Ssa wrong, TermId guard) {
            failed = ir.binary(LLVMOr, failed, guard == kAlways ? wrong : ir.both(wrong, vectorOf(guard)));
        };
        for (TermId id = 0; id < loop.terms.size(); ++id) {
            const Term& term = loop.terms[id];
            if (loop.isGather(term) || (loop.isStream(term) && term.operands[2] != kAlways))
                add(ir.negation(isInRange(id)), term.operands[2]);
            for (const LoopBody::Store& store : loop.stores)
                if (VectorLoop::isPivot(term, store))
                    add(changesPivot(store, id), store.guard);
        }
        for (const auto& [id, guard] : loop.checks) {
            const Term& term = loop.terms[id];
            if (!loop.isKnownAtStart(id))
                add(ir.negation(passesCheck(ir, term.kind,
                                            vectorOf(term.kind == Kind::Truth ? term.operands[0] : id))),
                    guard);
        }
        for (const Carried& each : loop.carried)
            if (each.byComparison)
                add(isNegativeZero(ir, vectorOf(each.term)), each.guard);
        return ir.both(failed, vectors[kAlways]);
    }

    static Kind operationOf(const Carried& each) {
        return each.role == Role::Min ? Kind::Min : each.role == Role::Max ? Kind::Max : Kind::Add;
    }

    Ssa accumulate(const Carried& each, Ssa accumulator) {
        if (each.role == Role::Counter)
            return accumulator;
        Ssa mask = maskOf(each.guard);
        Ssa term = each.role == Role::Count ? splat(ir.real(each.step)) : vectorOf(each.term);
        if (each.role != Role::Sum)
            return ir.select(mask, applyTerm(ir, operationOf(each), accumulator, term), accumulator);
        // Adding -0 changes no number.
        term = ir.select(mask, term, splat(ir.real(-0.0)));
        for (int turn = 0; turn < lanes; ++turn)
            accumulator = ir.binary(LLVMFAdd, accumulator, laneOf(term, turnOf(turn)));
        return accumulator;
    }

    // Halves the number of lanes that matter until one is left.
    Ssa combineLanes(Kind operation, Ssa vector) {
        for (int half = lanes / 2; half > 0; half /= 2) {
            std::vector<Ssa> partners;
            partners.reserve(lanes);
            for (int lane = 0; lane < lanes; ++lane)
                partners.push_back(ir.integer(ir.i32, lane ^ half));
            vector = applyTerm(ir, operation, vector,
                               LLVMBuildShuffleVector(ir.builder, vector, vector,
                                                      LLVMConstVector(partners.data(), lanes), ""));
        }
        return laneOf(vector, 0);
    }

    Ssa resultOf(const Carried& each, Ssa accumulator, Ssa done) {
        if (each.step == 0)
            return ir.cast(
                LLVMBitCast,
                each.role == Role::Sum ? accumulator : combineLanes(operationOf(each), accumulator), ir.i64);
        Ssa added = each.role == Role::Counter
                        ? ir.binary(LLVMMul, done, ir.integer(ir.i64, each.step))
                        : ir.cast(LLVMFPToSI, combineLanes(Kind::Add, accumulator), ir.i64);
        Ssa total = ir.binary(LLVMAdd, first.whole(startOf(each)), added);
        return integers[each.variable] ? total
                                       : ir.cast(LLVMBitCast, ir.cast(LLVMSIToFP, total, ir.f64), ir.i64);
    }

    void storeAll() {
        std::vector<std::pair<Ssa, Ssa>> pending;
        for (const LoopBody::Store& store : loop.stores)
            pending.push_back({vectorOf(store.value), maskOf(store.guard)});
        for (size_t i = 0; i < pending.size(); ++i) {
            auto [value, mask] = pending[i];
            Ssa place = placeInGroup(setup.storePlaces[i]);
            if (hasMasks) {
                ir.callIntrinsic("llvm.masked.store", {reals, ir.ptr},
                                 {value, place, ir.integer(ir.i32, alignof(Value)), mask});
                continue;
            }
            if (loop.stores[i].guard != kAlways)
                value = ir.select(mask, value, loadAll(place));
            ir.store(value, place, kElementMemory);
            LLVMSetAlignment(LLVMGetLastInstruction(ir.block()), alignof(Value));
        }
    }

    CodeModule& ir;
    const VectorLoop& loop;
    const std::vector<bool>& integers;
    Ssa function;
    bool hasMasks;
    int lanes;
    IrType reals;
    IrBlock refused;
    FirstRound first;
    VectorSetup setup;

    // Of the group of rounds at hand.
    Ssa group = nullptr;   // the number of its first round
    Ssa numbers = nullptr; // of the round in each lane
    std::vector<Ssa> vectors;
};

} // namespace

void lowerVectorLoop(CodeModule& module, const Piece& piece, Ssa function) {
    VectorCode(module, piece, function).emit();
}

} // namespace ash
