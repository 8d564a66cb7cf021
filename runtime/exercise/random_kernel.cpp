#include "runtime/exercise/kernel_exercise.h"
#include "runtime/exercise/kernel_writer.h"
#include "runtime/math/philox.h"
#include "runtime/support/text.h"

namespace pyre {

namespace {

using ir::Ref;
using ir::Type;
using Do = ir::Op;

// Powers of two, so that a mask keeps an index in bounds.
constexpr int64_t kDataReals = 16, kDataWholes = 8, kInputWidth = 4, kArrayLength = 8;

constexpr size_t kDeepest = 4;
constexpr size_t kMostLoops = 3; // inside one another, of up to 7 rounds each

// Each choice is a statement of its own, so that a seed means the same kernel under any compiler.
class RandomKernel {
public:
    RandomKernel(uint64_t seed, bool withMath)
        : seed(seed), withMath(withMath), k(static_cast<ir::Mode>(seed % 3)) {}

    KernelExercise make() {
        const ir::Mode mode = k.kernel.mode;
        for (const uint64_t length : {uint64_t{kArrayLength}, uint64_t{0}})
            arrays.push_back(k.array(length));
        k.emit(Do::Reserve, k.whole(kArrayLength));
        if (mode == ir::Mode::Iterate)
            writeIteration();
        else
            writeOutputs(body());

        KernelExercise exercise{text("random kernel {}", seed), std::move(k.kernel)};
        exercise.first = below(40) + (mode == ir::Mode::Risk && chance(2) ? (uint64_t{1} << 32) - 64 : 0);
        exercise.count = 1 + below(chance(4) ? 600 : 100);
        for (const double value : randomValues(kDataReals, Values::Plain, next()))
            exercise.data.push_back(std::bit_cast<uint64_t>(4 * value));
        for (int64_t index = 0; index < kDataWholes; ++index)
            exercise.data.push_back(below(12) - 2);
        if (mode != ir::Mode::Risk) {
            const Values values = chance(5) ? Values::Wild : Values::Plain;
            exercise.input = randomValues((exercise.first + exercise.count) * kInputWidth, values, next());
            exercise.inputWidth = kInputWidth;
            exercise.outputWidth = k.outputs;
        }
        exercise.seed = seed * 0x1F'FFFF'FFF1 % (uint64_t{1} << 53);
        exercise.repeats = mode == ir::Mode::Iterate ? below(4) : 1;
        return exercise;
    }

private:
    // What the place being written can see.
    struct Scope {
        std::vector<Ref> values, variables, exits;
        size_t depth = 0, loops = 0;
    };

    uint32_t next() { return philox({drawn++, 0, 0, 0}, seed)[0]; }
    uint64_t below(uint64_t count) { return next() % count; }
    bool chance(uint64_t oneIn) { return below(oneIn) == 0; }
    template <typename Item>
    Item oneOf(const std::vector<Item>& items) {
        return items[below(items.size())];
    }
    Type anyType() { return oneOf<Type>({Type::Real, Type::Real, Type::Whole, Type::Truth}); }
    Ref index(int64_t length, bool uniform) { return k.masked(value(Type::Whole, 1, uniform), length - 1); }

    // An iteration sees only its state, so that it can be run in parts.
    Ref varying(Type type) {
        if (type == Type::Truth)
            return k.less(varying(Type::Real), k.real(0.25));
        if (k.kernel.mode == ir::Mode::Iterate) {
            const Ref element = k.get(oneOf(state));
            return type == Type::Real ? element : k.emit(Do::ShiftRight, k.bitsOf(element), k.whole(44));
        }
        if (type == Type::Whole)
            return k.sample();
        if (k.kernel.mode == ir::Mode::Map)
            return k.emit(Do::Input, chance(3) ? k.masked(k.sample(), kInputWidth - 1)
                                               : k.whole(static_cast<int64_t>(below(kInputWidth))));
        return k.data(Type::Real, k.masked(k.sample(), kDataReals - 1));
    }

    Ref leaf(Type type, bool uniform) {
        if (!uniform && !chance(4)) {
            for (int attempt = 0; attempt < 4 && !scope.values.empty(); ++attempt) {
                const Ref known =
                    oneOf(chance(2) && !scope.variables.empty() ? scope.variables : scope.values);
                if (k.at(known).type == type)
                    return k.at(known).op == Do::Variable ? k.get(known) : known;
            }
            return varying(type);
        }
        if (type == Type::Truth)
            return k.less(leaf(Type::Whole, true), k.whole(4));
        if (type == Type::Whole) {
            if (chance(2))
                return k.data(type, k.whole(kDataReals + static_cast<int64_t>(below(kDataWholes))));
            return chance(8) ? k.emit(Do::Seed)
                             : k.whole(oneOf<int64_t>({0, 1, 2, 3, 7, -1, 63, 64, INT64_MIN}));
        }
        if (chance(2))
            return k.data(type, k.whole(static_cast<int64_t>(below(kDataReals))));
        return k.real(chance(12) ? oneOf(specialValues()) : oneOf<double>({0, 1, -1, 0.5, 2, 0.1, 3}));
    }

    Ref combine(Do op, Type type, size_t operands, int depth, bool uniform) {
        Ref refs[3] = {ir::kNoRef, ir::kNoRef, ir::kNoRef};
        for (size_t i = 0; i < operands; ++i)
            refs[i] = value(op == Do::Select && i == 0 ? Type::Truth : type, depth - 1, uniform);
        return k.emit(op, refs[0], refs[1], refs[2]);
    }

    Ref real(int depth, bool uniform) {
        switch (below(12)) {
        case 0:
            return combine(oneOf<Do>({Do::Negate, Do::Abs, Do::Floor, Do::Ceil, Do::Trunc}), Type::Real, 1,
                           depth, uniform);
        case 1: return k.emit(Do::Sqrt, combine(Do::Abs, Type::Real, 1, depth, uniform));
        case 2: return combine(Do::Fma, Type::Real, 3, depth, uniform);
        case 3: return k.toReal(value(Type::Whole, depth - 1, uniform));
        case 4: return k.data(Type::Real, index(kDataReals, uniform));
        case 5:
            if (uniform)
                return leaf(Type::Real, true);
            {
                const Ref array = oneOf(arrays);
                return k.emit(Do::Load, array, index(kArrayLength, chance(2)));
            }
        case 6:
            if (withMath && mathLeft-- > 0)
                return mathOrDraw(depth, uniform);
            return combine(Do::Divide, Type::Real, 2, depth, uniform);
        default:
            return combine(oneOf<Do>({Do::Add, Do::Add, Do::Subtract, Do::Multiply}), Type::Real, 2, depth,
                           uniform);
        }
    }

    Ref mathOrDraw(int depth, bool uniform) {
        if (!uniform && k.kernel.mode != ir::Mode::Iterate && chance(2))
            return k.draw(chance(2) ? ir::Distribution::Uniform : ir::Distribution::Normal);
        const uint64_t function = below(static_cast<uint64_t>(ir::MathFunction::TCdf)); // no long one
        const Ref a = value(Type::Real, depth - 1, uniform);
        const Ref b = ir::kMathFunctions[function].operands > 1 ? leaf(Type::Real, uniform) : ir::kNoRef;
        return k.math(static_cast<ir::MathFunction>(function), a, b);
    }

    Ref whole(int depth, bool uniform) {
        switch (below(12)) {
        case 0: return k.toWhole(k.times(value(Type::Real, depth - 1, uniform), k.real(5)));
        case 1: return k.bitsOf(value(Type::Real, depth - 1, uniform));
        case 2: return k.table(Type::Whole, {3, 0, UINT64_MAX, 1ULL << 35}, index(4, uniform));
        case 3: {
            const Ref block = combine(Do::Philox, Type::Whole, 3, 1, uniform);
            return chance(2) ? block : k.emit(Do::PhiloxHigh, block);
        }
        default:
            return combine(oneOf<Do>({Do::Add, Do::Add, Do::Subtract, Do::Multiply, Do::And, Do::Or, Do::Xor,
                                      Do::ShiftLeft, Do::ShiftRight, Do::ShiftRightUnsigned}),
                           Type::Whole, 2, depth, uniform);
        }
    }

    Ref truth(int depth, bool uniform) {
        if (chance(4))
            return combine(oneOf<Do>({Do::And, Do::Or, Do::Xor, Do::Equal}), Type::Truth, 2, depth, uniform);
        if (chance(8))
            return combine(Do::Not, Type::Truth, 1, depth, uniform);
        const Do op = oneOf<Do>({Do::Less, Do::Less, Do::AtMost, Do::AtMost, Do::Equal, Do::NotEqual});
        return combine(op, chance(2) ? Type::Real : Type::Whole, 2, depth, uniform);
    }

    // A uniform value is the same in every sample.
    Ref value(Type type, int depth, bool uniform = false) {
        if (depth <= 0 || chance(6))
            return leaf(type, uniform);
        if (chance(10))
            return combine(Do::Select, type, 3, depth, uniform);
        return type == Type::Real    ? real(depth, uniform)
               : type == Type::Whole ? whole(depth, uniform)
                                     : truth(depth, uniform);
    }

    Ref condition() { return value(Type::Truth, 2, chance(3)); }

    void region(Ref exit = ir::kNoRef, Ref round = ir::kNoRef) {
        const Scope outer = scope;
        ++scope.depth;
        if (exit != ir::kNoRef)
            scope.exits.push_back(exit);
        if (round != ir::kNoRef) {
            scope.values.push_back(round);
            ++scope.loops;
        }
        for (uint64_t left = 1 + below(4); left > 0; --left)
            statement();
        if (!scope.exits.empty() && chance(exit == ir::kNoRef ? 4 : 16))
            k.emit(Do::Break, oneOf(scope.exits));
        scope = outer;
    }

    void controlFlow() {
        const uint64_t kind = below(6);
        if (kind < 2 && scope.loops < kMostLoops) {
            k.repeat(index(8, chance(2)), [&](Ref round, Ref loop) { region(loop, round); });
            return;
        }
        if (kind == 2) {
            region(k.emit(Do::Block));
        } else {
            const Ref test = condition();
            k.add({.op = Do::If, .a = test, .bits = kind == 5 ? ir::kSeldom : 0});
            region();
            if (chance(2)) {
                k.emit(Do::Else);
                region();
            }
        }
        k.emit(Do::End);
    }

    void statement() {
        const uint64_t kind = below(16);
        if (kind < 6 && scope.depth < kDeepest && regionsLeft-- > 0) {
            controlFlow();
        } else if (kind == 6 && !scope.exits.empty()) {
            const Ref exit = oneOf(scope.exits);
            k.breakIf(condition(), exit);
        } else if (kind == 7) {
            const Ref array = oneOf(arrays), slot = index(kArrayLength, chance(2));
            k.emit(Do::Store, array, slot, value(Type::Real, 2));
        } else if (kind == 8) {
            scope.values.push_back(value(anyType(), 2));
        } else if (kind == 9) {
            declare(anyType());
        } else if (kind == 10 && chance(3)) {
            const Ref rare = k.emit(Do::NotEqual, index(32, false), k.whole(21));
            if (chance(2))
                k.emit(Do::Require, rare);
            else
                k.emit(Do::Reserve,
                       k.emit(Do::Select, rare, k.whole(kArrayLength), k.whole(ir::kMaxRoom + 1)));
        } else if (kind == 11 && chance(2)) {
            const Ref choice = chance(3) ? condition() : k.emit(Do::Equal, index(8, false), k.whole(5));
            k.when(choice, [&] { k.handOver(below(3)); });
        } else {
            // A uniform value under a varying condition is what an analysis of uniformity gets wrong.
            const Ref variable = oneOf(scope.variables);
            const Type type = k.at(variable).type;
            const Ref fresh = value(type, 2, chance(3));
            k.set(variable, chance(2)
                                ? fresh
                                : k.emit(type == Type::Truth ? Do::Xor : Do::Add, k.get(variable), fresh));
        }
    }

    void declare(Type type) { scope.variables.push_back(k.variable(leaf(type, chance(2)))); }

    // Returns values that show all that it did.
    std::vector<Ref> body() {
        const Ref start = varying(Type::Real);
        scope.values.push_back(start);
        k.repeat(k.whole(kArrayLength), [&](Ref slot, Ref) {
            k.emit(Do::Store, arrays[0], slot, k.plus(start, k.toReal(slot)));
            k.emit(Do::Store, arrays[1], slot, k.toReal(slot));
        });
        for (const Type type : {Type::Real, Type::Real, Type::Whole, Type::Whole, Type::Truth})
            declare(type);
        for (uint64_t left = 3 + below(8); left > 0; --left)
            statement();
        std::vector<Ref> results;
        results.reserve(scope.variables.size() + arrays.size());
        for (const Ref variable : scope.variables)
            results.push_back(k.get(variable));
        for (const Ref array : arrays)
            results.push_back(k.emit(Do::Load, array, k.masked(varying(Type::Whole), kArrayLength - 1)));
        return results;
    }

    // One number that depends on every bit of the results, and that no NaN among them spoils.
    Ref digest(const std::vector<Ref>& results) {
        Ref mixed = k.whole(1);
        for (Ref bits : results) {
            if (k.at(bits).type == Type::Truth) {
                const Ref one = k.whole(1);
                bits = k.emit(Do::Select, bits, one, k.whole(0));
            } else if (k.at(bits).type == Type::Real) {
                bits = k.bitsOf(bits);
            }
            mixed = k.times(k.emit(Do::Xor, mixed, bits), k.whole(0x5851F42D4C957F2D));
            mixed = k.emit(Do::Xor, mixed, k.emit(Do::ShiftRightUnsigned, mixed, k.whole(29)));
        }
        return k.times(k.toReal(mixed), k.real(0x1p-63));
    }

    void writeOutputs(const std::vector<Ref>& results) {
        for (const Ref result : k.kernel.mode == ir::Mode::Risk ? std::vector{digest(results)} : results)
            k.output(result);
    }

    void writeIteration() {
        for (int64_t column = 0; column < kInputWidth; ++column)
            state.push_back(k.variable(k.input(column)));
        k.repeat(k.emit(Do::Repeats), [&](Ref, Ref) {
            const std::vector<Ref> results = body();
            const Ref news[kInputWidth] = {results[0], results[1], results.back(), digest(results)};
            for (size_t column = 0; column < state.size(); ++column)
                k.set(state[column], news[column]);
        });
        for (const Ref element : state)
            k.output(k.get(element));
    }

    uint64_t seed;
    bool withMath;
    uint32_t drawn = 0;
    int mathLeft = 3, regionsLeft = 12; // keep it quick to compile
    KernelWriter k;
    Scope scope;
    std::vector<Ref> arrays, state;
};

} // namespace

KernelExercise randomKernelExercise(uint64_t seed, bool withMath) {
    return RandomKernel(seed, withMath).make();
}

} // namespace pyre
