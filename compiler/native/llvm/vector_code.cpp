// The vector form of a loop, as vector_loop.h describes it. It is a function of its own, so that it can use
// instructions that the code around it may not.
//
// It takes the loop's variables and how many rounds to leave undone. It gives the carried ones back.
#include "compiler/native/llvm/first_round.h"
#include "compiler/native/llvm/lowering.h"

namespace ash {

namespace {

using Kind = Term::Kind;
using Carried = VectorLoop::Carried;
using Role = Carried::Role;

// The numbers of the rounds, and the indexes of guarded loads, are 32 bits wide.
constexpr uint64_t kMostRounds = uint64_t{1} << 30;

// Aligning may cost a group of rounds.
constexpr uint64_t kFewestAlignedRounds = 64;

class VectorCode {
public:
    VectorCode(CodeModule& ir, const Piece& piece, Ssa function)
        : ir(ir), loop(*ir.vectorLoopOf(*ir.analysis.find(piece.function), piece.loop)),
          integers(piece.integers), function(function), hasMasks(ir.options.vectors == VectorUnit::Masked),
          lanes(hasMasks ? kMostLanes : 4), reals(LLVMVectorType(ir.f64, lanes)), refused(ir.newBlock()),
          first(ir, loop, inputs(), integers, refused), vectors(loop.terms.size()) {}

    void emit() {
        countRounds();
        fetchInvariants();
        checkOverlaps();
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

    static bool isLoad(const Term& term) { return term.kind == Kind::Element && term.varies; }
    TermId startOf(const Carried& each) const { return loop.variables[each.variable].before; }
    bool isKnownAtStart(TermId id) const { return !loop.terms[id].varies || loop.strides[id] != 0; }

    Ssa least(Ssa a, Ssa b) const { return ir.callIntrinsic("llvm.smin", {ir.i64}, {a, b}); }
    Ssa forwards(Ssa number) const {
        return loop.direction > 0 ? number : LLVMBuildNeg(ir.builder, number, "");
    }

    Ssa addressOf(VectorLoop::Stream stream) {
        return ir.cast(LLVMPtrToInt, first.placeOf(stream.array, stream.index), ir.i64);
    }

    // In bytes.
    Ssa distanceAhead(VectorLoop::Stream from, VectorLoop::Stream to) {
        Ssa start = addressOf(from);
        return forwards(ir.binary(LLVMSub, addressOf(to), start));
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

    void countRounds() {
        const Term& test = loop.terms[loop.test];
        rounds = ir.binary(LLVMAdd, wholeDistance(test), ir.word(test.kind == Kind::AtMost ? 1 : 0));
        first.require(ir.compare(LLVMIntSGT, rounds, ir.word(0)));
        rounds = least(rounds, ir.word(kMostRounds));
        rounds = ir.binary(LLVMSub, rounds, LLVMGetLastParam(function));

        for (const LoopBody::Store& store : loop.stores)
            stayWithin({store.array, store.index});
        for (const Term& term : loop.terms) {
            if (isLoad(term) && term.operands[2] == kAlways) {
                stayWithin({term.operands[0], term.operands[1]});
            } else if (isLoad(term)) {
                Ssa shifted = ir.binary(LLVMAdd, first.whole(term.operands[1]), ir.word(kMostRounds / 2));
                first.require(ir.compare(LLVMIntULT, shifted, ir.word(kMostRounds)));
            }
        }
    }

    // All of them, since one that no store needs may still fail.
    void fetchInvariants() {
        for (TermId id = 0; id < loop.terms.size(); ++id) {
            const Term& term = loop.terms[id];
            if (!term.varies)
                vectors[id] = splat(first.value(id));
            else if (isLoad(term))
                loads[id] = {first.placeOf(term.operands[0], term.operands[1]),
                             first.lengthOf(term.operands[0])};
        }
        for (const LoopBody::Store& store : loop.stores)
            storePlaces.push_back(first.placeOf(store.array, store.index));
        for (const Carried& each : loop.carried) {
            if (each.step != 0)
                first.whole(startOf(each));
            first.check(startOf(each));
            if (each.byComparison)
                first.require(ir.negation(isNegativeZero(ir, first.value(startOf(each)))));
        }
        for (const LoopBody::Check& check : loop.checks)
            if (isKnownAtStart(check.term))
                first.check(check.term);
    }

    void checkOverlaps() {
        Ssa apart = ir.integer(ir.i1, 1);
        for (const VectorLoop::Hazard& hazard : loop.hazards) {
            Ssa ahead = ir.binary(LLVMSub, distanceAhead(hazard.other, hazard.store),
                                  ir.word(hazard.least * sizeof(Value)));
            apart = ir.both(apart,
                            ir.compare(LLVMIntUGE, ahead, ir.word((lanes - hazard.least) * sizeof(Value))));
        }
        // An element that is read only once, such as a row or a pivot, must not be among those stored.
        Ssa stored = ir.binary(LLVMMul, rounds, ir.word(sizeof(Value)));
        for (const Term& term : loop.terms) {
            if (term.kind != Kind::Element || term.varies)
                continue;
            for (const LoopBody::Store& store : loop.stores) {
                Ssa ahead = distanceAhead({store.array, store.index}, {term.operands[0], term.operands[1]});
                apart = ir.both(apart, ir.compare(LLVMIntUGE, ahead, stored));
            }
        }
        first.require(apart);
    }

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

    // With masks, the first group can start before the first round, so that the leader's vectors are aligned.
    Ssa firstGroup() {
        if (!hasMasks || !leader)
            return ir.word(0);
        Ssa position = ir.binary(LLVMUDiv, addressOf(*leader), ir.word(sizeof(Value)));
        Ssa skipped = ir.both(loop.direction > 0 ? position : ir.negation(position), ir.word(lanes - 1));
        Ssa pays = ir.compare(LLVMIntSGE, rounds, ir.word(kFewestAlignedRounds));
        return ir.select(pays, LLVMBuildNeg(ir.builder, skipped, ""), ir.word(0));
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
        Ssa from = firstGroup();
        std::vector<Ssa> starts{from,
                                ir.binary(LLVMAdd, narrowSplat(from), LLVMConstVector(turns.data(), lanes))};
        for (const Carried& each : loop.carried)
            starts.push_back(accumulatorAtStart(each));
        Ssa end = hasMasks ? rounds : ir.binary(LLVMSub, rounds, ir.word(lanes - 1));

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
        vectors[kAlways] = hasMasks ? ir.compare(LLVMIntULT, numbers, narrowSplat(rounds)) : vectors[kAlways];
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
        Ssa done = ir.callIntrinsic("llvm.smax", {ir.i64}, {least(group, rounds), ir.word(0)});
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
        return ir.element(ir.f64, start, forwards(ir.binary(LLVMAdd, group, ir.word(turnOf(0)))));
    }

    Ssa loadAll(Ssa place) {
        Ssa loaded = ir.load(reals, place, kElementMemory);
        LLVMSetAlignment(loaded, alignof(Value));
        return loaded;
    }

    // A guard may be all that keeps the index in range, as in `i > 0 ? xs[i - 1] : 0`.
    Ssa isInRange(TermId load) {
        Ssa start = narrowSplat(first.whole(loop.terms[load].operands[1]));
        Ssa indexes = ir.binary(LLVMAdd, start, forwards(numbers));
        return ir.compare(LLVMIntULT, indexes, narrowSplat(loads[load].length));
    }

    Ssa load(TermId id) {
        const TermId guard = loop.terms[id].operands[2];
        Ssa place = placeInGroup(loads[id].start);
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
            return vectors[id] = load(id);
        if (term.kind == Kind::Input) {
            Ssa steps =
                ir.binary(LLVMFMul, ir.cast(LLVMSIToFP, numbers, reals), splat(ir.real(loop.strides[id])));
            return vectors[id] = ir.binary(LLVMFAdd, splat(first.value(id)), steps);
        }
        const auto [a, b, c] = term.operands;
        const std::array operands{vectorOf(a), vectorOf(b), vectorOf(c)};
        return vectors[id] = applyTerm(ir, term.kind, operands[0], operands[1], operands[2]);
    }

    // The lanes that the scalar code has to run.
    Ssa failures() {
        Ssa failed = LLVMConstNull(LLVMTypeOf(vectors[kAlways]));
        const auto add = [&](Ssa wrong, TermId guard) {
            failed = ir.binary(LLVMOr, failed, guard == kAlways ? wrong : ir.both(wrong, vectorOf(guard)));
        };
        for (const auto& [id, stream] : loads)
            if (const TermId guard = loop.terms[id].operands[2]; guard != kAlways)
                add(ir.negation(isInRange(id)), guard);
        for (const auto& [id, guard] : loop.checks) {
            const Term& term = loop.terms[id];
            if (!isKnownAtStart(id))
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
            Ssa place = placeInGroup(storePlaces[i]);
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

    struct Load {
        Ssa start;
        Ssa length; // of the array
    };

    CodeModule& ir;
    const VectorLoop& loop;
    const std::vector<bool>& integers;
    Ssa function;
    bool hasMasks;
    int lanes;
    IrType reals;
    IrBlock refused;
    FirstRound first;

    Ssa rounds = nullptr;
    std::optional<VectorLoop::Stream> leader; // the first store, or else the first load
    std::map<TermId, Load> loads;
    std::vector<Ssa> storePlaces;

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
