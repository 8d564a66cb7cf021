// A sample that stops only notes why, and goes on to the end with its indices clamped and its loops empty.
// A `return` at each Require would make drivers nest all that follows it.
#include "backends/codegen/glsl/writer.h"

#include "backends/codegen/glsl/regions.h"
#include "backends/gpu/layout.h"
#include "backends/gpu/shape.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>
#include <stdexcept>

namespace pyre::glsl {
namespace {

using ir::Op;
using ir::Ref;
using ir::Type;
using std::string;
using std::to_string;

string hexOf(uint64_t bits) {
    char digits[16];
    return "0x" + string(digits, std::to_chars(digits, std::end(digits), bits, 16).ptr) + "UL";
}

string digitsOf(double value) {
    char digits[32];
    return {digits, std::to_chars(digits, std::end(digits), value).ptr};
}

// Drivers have rules for zeros, infinities, NaNs and powers of two, and may flush a subnormal as they
// compile.
bool isOrdinary(double value) {
    int exponent = 0;
    return std::isnormal(value) && std::fabs(std::frexp(value, &exponent)) != 0.5;
}

string typeName(Type type) {
    return type == Type::Real ? "precise double" : type == Type::Whole ? "int64_t" : "bool";
}

// $a, $b and $c stand for the operands.
const char* patternOf(Op op, Type type) {
    const bool truth = type == Type::Truth;
    switch (op) {
    case Op::Sample: return "int64_t(first + thread)";
    case Op::Seed: return "int64_t(seed)";
    case Op::Repeats: return "int64_t(repeats)";
    case Op::Input: return "readInput($a)";
    case Op::Add: return "$a + $b";
    case Op::Subtract: return "$a - $b";
    case Op::Multiply: return "$a * $b";
    case Op::Divide: return "$a / $b";
    case Op::Fma: return "fma($a, $b, $c)";
    case Op::Negate: return "negated($a)";
    case Op::Abs: return "magnitudeOf($a)";
    case Op::Sqrt: return "sqrt($a)";
    case Op::Floor: return "floor($a)";
    case Op::Ceil: return "ceil($a)";
    case Op::Trunc: return "trunc($a)";
    case Op::Equal: return "$a == $b";
    case Op::NotEqual: return "$a != $b";
    case Op::Less: return "$a < $b";
    case Op::AtMost: return "$a <= $b";
    case Op::And: return truth ? "$a && $b" : "$a & $b";
    case Op::Or: return truth ? "$a || $b" : "$a | $b";
    case Op::Xor: return truth ? "$a != $b" : "$a ^ $b";
    case Op::Not: return "!$a";
    case Op::ShiftLeft: return "$a << (uint($b) & 63)";
    case Op::ShiftRight: return "$a >> (uint($b) & 63)";
    case Op::ShiftRightUnsigned: return "int64_t(uint64_t($a) >> (uint($b) & 63))";
    case Op::Select: return "$a ? $b : $c";
    case Op::ToReal: return "double($a ^ int64_t(zero))";
    case Op::ToWhole: return "wholeOf($a)";
    case Op::BitsOf: return "doubleBitsToInt64($a)";
    case Op::FromBits: return "real(uint64_t($a))";
    case Op::Philox: return "philox($a, $b, $c)";
    case Op::Variable:
    case Op::Get: return "$a";
    case Op::Set: return "$a = $b;";
    case Op::Output: return "writeOutput($a, $b);";
    case Op::Reserve: return "reserve($a);";
    case Op::Require: return "stopUnless($a, kFailed);";
    default: throw std::runtime_error("the kernel is not expanded");
    }
}

struct Emulation {
    Op op;
    const char* way;
    const char* pattern;
};

constexpr Emulation kEmulations[] = {{Op::Fma, "fma=split", "scaledFma($a, $b, $c)"},
                                     {Op::Fma, "fma=integer", "integerFma($a, $b, $c)"},
                                     {Op::Add, "add=integer", "integerAdd($a, $b)"},
                                     {Op::Subtract, "add=integer", "integerAdd($a, negated($b))"},
                                     {Op::Multiply, "multiply=integer", "integerMultiply($a, $b)"},
                                     {Op::Divide, "divide=integer", "integerDivide($a, $b)"},
                                     {Op::Sqrt, "sqrt=integer", "integerSqrt($a)"},
                                     {Op::Floor, "round=integer", "integerFloor($a)"},
                                     {Op::Ceil, "round=integer", "integerCeil($a)"},
                                     {Op::Trunc, "round=integer", "integerTrunc($a)"}};

class Writer {
public:
    Writer(const ir::Kernel& kernel, const string& target) : kernel(kernel), shape(kernel) {
        std::istringstream words(target);
        for (string word; words >> word;) {
            for (const Emulation& emulation : kEmulations) {
                if (word == emulation.way)
                    emulated[emulation.op] = emulation.pattern;
            }
        }
    }

    ir::Listing write() {
        for (Ref position = 0; position < kernel.code.size(); ++position) {
            body.place = kernel.code[position].place;
            lower(position);
        }
        ir::Listing listing{{"#version 450"},
                            {"#extension GL_GOOGLE_include_directive : require"},
                            {"#include \"common.glsl\""},
                            {""}};
        using namespace gpu;
        const std::pair<const char*, uint64_t> agreed[] = {
            {"kFailed", kFailed},         {"kCut", kCut},           {"kOutOfFuel", kOutOfFuel},
            {"kHandedOver", kHandedOver}, {"kOutgrown", kOutgrown}, {"kMaxRoom", ir::kMaxRoom}};
        for (const auto& [name, value] : agreed)
            listing.push_back({string("const uint ") + name + " = " + to_string(value) + ";"});
        listing.insert(listing.end(), {{"#include \"kernel.glsl\""}, {""}, {"void runSample() {"}});
        for (const auto& [position, declaration] : declarations)
            listing.push_back({"    " + declaration});
        for (ir::ListingLine& line : body.finish())
            listing.push_back(std::move(line));
        listing.push_back({"}"});
        return listing;
    }

private:
    static string nameOf(Ref ref) { return "v" + to_string(ref); }

    string constant(Ref ref) {
        const ir::Instruction& constant = kernel.code[ref];
        if (constant.type == Type::Truth)
            return constant.bits != 0 ? "true" : "false";
        if (constant.type == Type::Whole)
            return constant.bits <= INT32_MAX ? to_string(constant.bits) + "L"
                                              : "int64_t(" + hexOf(constant.bits) + ")";
        if (!declarations.contains(ref))
            declarations[ref] = "double " + nameOf(ref) + " = real(" + hexOf(constant.bits) + "); // " +
                                digitsOf(constant.real());
        return nameOf(ref);
    }

    string operand(Ref ref) {
        if (kernel.code[ref].op == Op::Constant)
            return constant(ref);
        body.use(ref);
        return nameOf(ref) + (kernel.code[ref].op == Op::Philox ? ".x" : "");
    }

    // A hidden constant holds registers for the whole shader, and a polynomial's worth of them spill. So the
    // driver sees those with which it can do nothing: ordinary numbers, added to or multiplied by a variable.
    string operandOf(const ir::Instruction& user, Ref ref) {
        const auto isConstant = [&](Ref which) { return kernel.code[which].op == Op::Constant; };
        const bool sumOrProduct =
            user.op == Op::Add || user.op == Op::Subtract || user.op == Op::Multiply || user.op == Op::Fma;
        if (user.type != Type::Real || !sumOrProduct || !isConstant(ref) ||
            (isConstant(user.a) && isConstant(user.b)) || !isOrdinary(kernel.code[ref].real()))
            return operand(ref);
        return "uint64BitsToDouble(" + hexOf(kernel.code[ref].bits) + ") /* " +
               digitsOf(kernel.code[ref].real()) + " */";
    }

    string filled(std::string_view pattern, const ir::Instruction& instruction) {
        string text;
        for (size_t at = 0; at < pattern.size(); ++at)
            text += pattern[at] == '$' ? operandOf(instruction, instruction.operand(pattern[++at] - 'a'))
                                       : string{pattern[at]};
        return text;
    }

    string clamped(Ref index, const string& length) {
        return "min(uint(" + operand(index) + "), " + length + " - 1)";
    }

    string element(Ref array, Ref index) {
        const gpu::ArrayHome home = shape.arrays.at(array);
        const uint64_t length = kernel.code[array].bits;
        const string within = clamped(index, length == 0 ? "room" : to_string(length));
        if (home.local)
            return nameOf(array) + "[" + within + "]";
        return "scratch[(" + to_string(home.fixedBefore) + " + " + to_string(home.roomsBefore) +
               " * room + " + within + ") * count + thread]";
    }

    string resident(const ir::Instruction& read) {
        const bool table = read.op == Op::Table;
        const string area = table ? to_string(shape.tableStarts[read.bits]) + ", " +
                                        to_string(kernel.tables[read.bits].size())
                                  : to_string(shape.tables.size()) + ", dataWords";
        const string word = "readResident(" + area + ", " + operand(read.a) + ")";
        return read.type == Type::Real ? "int64BitsToDouble(" + word + ")" : word;
    }

    string textOf(const ir::Instruction& instruction) {
        switch (instruction.op) {
        case Op::Data:
        case Op::Table: return resident(instruction);
        case Op::Load: return element(instruction.a, instruction.b);
        case Op::Store: return element(instruction.a, instruction.b) + " = " + operand(instruction.c) + ";";
        case Op::HandOver: return "stopUnless(false, kHandedOver + " + to_string(instruction.bits) + ");";
        case Op::PhiloxHigh: body.use(instruction.a); return nameOf(instruction.a) + ".y";
        default: break;
        }
        const auto emulation =
            instruction.type == Type::Real ? emulated.find(instruction.op) : emulated.end();
        return filled(emulation != emulated.end() ? emulation->second
                                                  : patternOf(instruction.op, instruction.type),
                      instruction);
    }

    void lower(Ref position) {
        const ir::Instruction& instruction = kernel.code[position];
        switch (instruction.op) {
        case Op::Constant: return;
        case Op::Array:
            if (shape.arrays.at(position).local)
                declarations[position] =
                    "double " + nameOf(position) + "[" + to_string(instruction.bits) + "];";
            return;
        case Op::Block: return body.open(position, Op::Block);
        case Op::If: return body.open(position, Op::If, operand(instruction.a));
        case Op::Loop:
            body.open(position, Op::Loop);
            return body.add("if (!burn(" + to_string(shape.roundCosts.at(position)) + ")) break;");
        case Op::Else: return body.otherwise();
        case Op::End: return body.close();
        case Op::Break: return body.leave(instruction.a);
        default: break;
        }
        if (instruction.type == Type::None)
            body.add(textOf(instruction));
        else
            body.define(position, instruction.op == Op::Philox ? "i64vec2" : typeName(instruction.type),
                        nameOf(position), textOf(instruction));
    }

    const ir::Kernel& kernel;
    const gpu::Shape shape;
    std::map<Op, const char*> emulated;
    std::map<Ref, string> declarations; // of constants and local arrays
    Regions body;
};

} // namespace

ir::Listing writeShader(const ir::Kernel& kernel, const string& target) {
    return Writer(kernel, target).write();
}

} // namespace pyre::glsl
