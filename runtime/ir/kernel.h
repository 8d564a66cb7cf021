// Kernel IR: what one sample computes. It is typed and structured, so that it maps onto masked vector code,
// PTX and GLSL alike, and it holds no value of the script's but the constants in its source.
//
// A kernel is a flat list of instructions, in which Block, Loop and If open a region that End closes. An
// instruction is named by its position. It can be used from there to the end of its region (Else ends the
// first region of an If); a Constant can be used anywhere after it. Values never change, so whatever crosses
// the end of a region, or a round of a loop, goes through a Variable.
//
// A sample ends at the end of the list, or earlier as failed, outgrown or handed over; its outputs then mean
// nothing. A device runs an outgrown sample again with more room, which is at least kLeastRoom.
// Whoever makes a kernel keeps its indices within bounds, by Require where it has to.
#pragma once

#include "runtime/ir/reduction.h"

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace pyre::ir {

// Real is IEEE binary64, each operation rounded by itself to nearest even. Whole is 64 bits, signed,
// wrapping.
enum class Type : uint8_t { None, Real, Whole, Truth };

using Ref = uint32_t;
constexpr Ref kNoRef = UINT32_MAX;

// The most that any array of a sample can hold.
constexpr uint64_t kMaxRoom = uint64_t{1} << 27;
constexpr uint64_t kLeastRoom = 64;

// The places at which a kernel can hand a sample over.
constexpr uint64_t kMaxSites = uint64_t{1} << 15;

// Regions inside one another, and instructions, in a kernel that is not yet expanded.
constexpr size_t kMaxDepth = 100;
constexpr size_t kMaxInstructions = 200'000;

// These three lists only grow, at their ends: an entry's place is its number in the blobs that built
// executables hand over.
//
// X(name, operands, result). An operand is r (Real), w (Whole), t (Truth), = (the instruction's own type),
// c (any one type for all), v (a Variable), x (that variable's type), a (an Array), p (a Philox),
// or b (a Block or Loop around it). A result of * is told by the instruction.
// clang-format off
#define PYRE_IR_OPS(X) \
    X(Constant, "", '*')            /* `bits` */ \
    X(Sample, "", 'w')              /* the sample's index in the whole call */ \
    X(Seed, "", 'w') \
    X(Repeats, "", 'w')             /* see Mode::Iterate */ \
    X(Data, "w", '*')               /* word a of the call's data, as Real or Whole */ \
    X(Table, "w", '*')              /* likewise of the kernel's table number `bits` */ \
    X(Input, "w", 'r')              /* number a of the sample's input row */ \
    X(Output, "wr", '-')            /* number a of its output row becomes b */ \
    X(Add, "==", '*') X(Subtract, "==", '*') X(Multiply, "==", '*') /* Real or Whole */ \
    X(Divide, "rr", 'r') X(Fma, "rrr", 'r') X(Negate, "r", 'r') X(Abs, "r", 'r') X(Sqrt, "r", 'r') \
    X(Floor, "r", 'r') X(Ceil, "r", 'r') X(Trunc, "r", 'r') \
    X(Equal, "cc", 't') X(NotEqual, "cc", 't') /* of these four, only NotEqual holds for a NaN */ \
    X(Less, "cc", 't') X(AtMost, "cc", 't') \
    X(And, "==", '*') X(Or, "==", '*') X(Xor, "==", '*') /* Whole or Truth */ \
    X(Not, "t", 't') \
    X(ShiftLeft, "ww", 'w')         /* by b & 63 */ \
    X(ShiftRight, "ww", 'w') X(ShiftRightUnsigned, "ww", 'w') \
    X(Select, "t==", '*') \
    X(ToReal, "w", 'r')             /* the nearest */ \
    X(ToWhole, "r", 'w')            /* truncated; out of range it is some number, and no fault */ \
    X(BitsOf, "r", 'w') X(FromBits, "w", 'r') \
    X(Philox, "www", 'w')           /* counter words 0-1 in a, 2-3 in b, key c, low word first; gives words 0-1 */ \
    X(PhiloxHigh, "p", 'w')         /* words 2-3 of that block */ \
    X(Variable, "=", '*')           /* starts as a, each time this is reached */ \
    X(Get, "v", '*') X(Set, "vx", '-') \
    X(Array, "", '-')               /* of `bits` Reals, or of the run's room if 0; outermost region only */ \
    X(Load, "aw", 'r') X(Store, "awr", '-') \
    X(Reserve, "w", '-')            /* the sample is outgrown if a exceeds the run's room */ \
    X(Require, "t", '-')            /* the sample fails unless a holds */ \
    X(Block, "", '-') \
    X(Loop, "", '-')                /* its End starts the next round */ \
    X(If, "t", '-') X(Else, "", '-') X(End, "", '-') \
    X(Break, "b", '-')              /* goes on after a's End; stands last in its region */ \
    X(Math, "", 'r')                /* MathFunction `bits` of its Real operands. expand() removes these three */ \
    X(Draw, "", 'r')                /* the sample's next draw from Distribution `bits`, likewise */ \
    X(Stream, "r", '-')             /* random_stream(a) */ \
    X(HandOver, "", '-')            /* leaves the sample to the host, at site `bits`. Later samples go on */ \
    X(TellDraws, "", 'w')           /* the sample's stream and place in it. expand() removes these four too */ \
    X(SeekDraws, "w", '-')          /* the next draw is the one that followed that TellDraws */ \
    X(WithDerivative, "rr", 'r')    /* a, with the derivative of b */ \
    X(Slope, "rr", 'r')             /* the derivative of a in b, once differentiated; otherwise NaN */

// X(name, name in Ash, operands)
#define PYRE_IR_MATH(X) \
    X(Remainder, "%", 2) X(Power, "pow", 2) X(Exp, "exp", 1) X(Log, "log", 1) X(Log2, "log2", 1) \
    X(Log10, "log10", 1) X(Sin, "sin", 1) X(Cos, "cos", 1) X(Tan, "tan", 1) X(Asin, "asin", 1) \
    X(Acos, "acos", 1) X(Atan, "atan", 1) X(Atan2, "atan2", 2) X(Tanh, "tanh", 1) X(Hypot, "hypot", 2) \
    X(Erf, "erf", 1) X(NormalCdf, "normal_cdf", 1) X(NormalQuantile, "normal_quantile", 1) \
    X(Round, "round", 1) X(Min, "min", 2) X(Max, "max", 2) \
    X(Log1p, "log1p", 1) X(Expm1, "expm1", 1) X(Erfc, "erfc", 1) X(Sinh, "sinh", 1) X(Cosh, "cosh", 1) \
    X(LogGamma, "log_gamma", 1) X(NormalPdf, "normal_pdf", 1) X(RoundTo, "round_to", 2) \
    X(TCdf, "t_cdf", 2) X(TQuantile, "t_quantile", 2) X(GammaCdf, "gamma_cdf", 2) \
    X(GammaQuantile, "gamma_quantile", 2) X(BetaCdf, "beta_cdf", 3) X(BetaQuantile, "beta_quantile", 3) \
    X(PoissonCdf, "poisson_cdf", 2) X(PoissonQuantile, "poisson_quantile", 2) \
    X(BinomialCdf, "binomial_cdf", 3) X(BinomialQuantile, "binomial_quantile", 3)

#define PYRE_IR_DISTRIBUTIONS(X) \
    X(Uniform, "random", 0) X(Normal, "random_normal", 0) X(Integer, "random_int", 1) \
    X(Gamma, "random_gamma", 1) X(StudentT, "random_t", 1) X(Poisson, "random_poisson", 1) \
    X(Binomial, "random_binomial", 2) X(Beta, "random_beta", 2)
// clang-format on

#define PYRE_ENUMERATOR(name, ...) name,
enum class Op : uint8_t { PYRE_IR_OPS(PYRE_ENUMERATOR) };
enum class MathFunction : uint8_t { PYRE_IR_MATH(PYRE_ENUMERATOR) };
enum class Distribution : uint8_t { PYRE_IR_DISTRIBUTIONS(PYRE_ENUMERATOR) };
#undef PYRE_ENUMERATOR

struct OpInfo {
    const char* name;
    const char* operands;
    char result;
};

struct FunctionInfo {
    const char* name;
    size_t operands;
};

#define PYRE_OP_INFO(name, operands, result) {#name, operands, result},
#define PYRE_FUNCTION_INFO(name, text, operands) {text, operands},
inline constexpr OpInfo kOps[] = {PYRE_IR_OPS(PYRE_OP_INFO)};
inline constexpr FunctionInfo kMathFunctions[] = {PYRE_IR_MATH(PYRE_FUNCTION_INFO)};
inline constexpr FunctionInfo kDistributions[] = {PYRE_IR_DISTRIBUTIONS(PYRE_FUNCTION_INFO)};
#undef PYRE_OP_INFO
#undef PYRE_FUNCTION_INFO

constexpr const OpInfo& infoOf(Op op) {
    return kOps[static_cast<size_t>(op)];
}

constexpr bool opensRegion(Op op) {
    return op == Op::Block || op == Op::Loop || op == Op::If;
}

// expand() replaces it by many others.
constexpr bool isExpanded(Op op) {
    return op == Op::Math || op == Op::Draw || op == Op::Stream || (op >= Op::TellDraws && op <= Op::Slope);
}

// A distribution function or its quantile, which expands to over a thousand instructions.
constexpr bool isLong(MathFunction function) {
    return function >= MathFunction::TCdf && function <= MathFunction::BinomialQuantile;
}

// A sample might not get past it.
constexpr bool mayStop(Op op) {
    return op == Op::Loop || op == Op::Require || op == Op::Reserve || op == Op::HandOver;
}

// Its value follows from its operands, and computing it where it is not needed does no harm.
constexpr bool isArithmetic(Op op) {
    return (op >= Op::Add && op <= Op::PhiloxHigh) || op == Op::Math;
}

// As the `bits` of an If: a hint that hardly any sample takes it.
constexpr uint64_t kSeldom = 1;

struct Place {
    uint32_t file = 0; // in Kernel::files
    uint32_t line = 0; // 0 if there is none

    bool operator==(const Place&) const = default;
};

struct Instruction {
    Op op = Op::Constant;
    Type type = Type::None; // of its result, or of what a Variable holds
    Ref a = kNoRef;
    Ref b = kNoRef;
    Ref c = kNoRef;
    uint64_t bits = 0;
    Place place{};

    Ref operand(size_t index) const { return index == 0 ? a : index == 1 ? b : c; }
    Ref& operand(size_t index) { return index == 0 ? a : index == 1 ? b : c; }
    size_t operandCount() const { return a == kNoRef ? 0 : b == kNoRef ? 1 : c == kNoRef ? 2 : 3; }
    double real() const { return std::bit_cast<double>(bits); }

    bool operator==(const Instruction&) const = default;
};

enum class Mode : uint8_t {
    Map,     // each sample's output row is a result
    Iterate, // likewise, after Repeats steps. Running a steps and then b more on the output gives a + b steps
    Risk,    // each sample writes its whole row, which goes into the tree sum; see reduction.h
};

// Where the bits of each Draw come from.
enum class Sampling : uint8_t { Independent, Sobol };

struct Kernel {
    Mode mode = Mode::Map;
    std::vector<Instruction> code;
    std::vector<std::vector<uint64_t>> tables;
    std::vector<std::string> files;
    Sampling sampling = Sampling::Independent;

    bool operator==(const Kernel&) const = default;
};

// What a run of a kernel reads and writes. Rows are those of samples 0, 1, ... of the whole call.
struct Arguments {
    const uint64_t* data = nullptr;
    uint64_t dataWords = 0;
    const double* input = nullptr;
    uint64_t inputWidth = 0;
    double* output = nullptr; // does not overlap the input; none in Mode::Risk
    uint64_t outputWidth = 0; // a sample need not write its whole row
    uint64_t seed = 0;
    uint64_t repeats = 0;
    Reduction reduction{}; // in Mode::Risk
};

// The rows of samples 0, 1, ... as the devices index them, when only those from `first` on are there.
template <typename Number>
Number* rowsFromZero(Number* rows, uint64_t first, uint64_t width) {
    return reinterpret_cast<Number*>(reinterpret_cast<uintptr_t>(rows) - first * width * sizeof(double));
}

} // namespace pyre::ir
