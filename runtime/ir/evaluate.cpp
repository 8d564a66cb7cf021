#include "runtime/ir/evaluate.h"

#include "runtime/math/exact.h"
#include "runtime/math/philox.h"

#include <algorithm>
#include <stdexcept>

namespace pyre::ir {

namespace {

uint64_t bitsOf(double value) {
    return std::bit_cast<uint64_t>(value);
}

uint64_t within(uint64_t index, uint64_t count) {
    if (index >= count)
        throw std::out_of_range("a kernel reached index " + std::to_string(index) + " of " +
                                std::to_string(count));
    return index;
}

uint64_t philoxHalf(uint64_t low, uint64_t high, uint64_t key, size_t firstWord) {
    const PhiloxBlock block = philox({static_cast<uint32_t>(low), static_cast<uint32_t>(low >> 32),
                                      static_cast<uint32_t>(high), static_cast<uint32_t>(high >> 32)},
                                     key);
    return block[firstWord] | uint64_t{block[firstWord + 1]} << 32;
}

} // namespace

uint64_t calculate(Op op, Type type, uint64_t a, uint64_t b, uint64_t c) {
    const bool real = type == Type::Real;
    const auto x = std::bit_cast<double>(a);
    const auto y = std::bit_cast<double>(b);
    const auto i = static_cast<int64_t>(a);
    const auto j = static_cast<int64_t>(b);
    switch (op) {
    case Op::Add: return real ? bitsOf(x + y) : a + b;
    case Op::Subtract: return real ? bitsOf(x - y) : a - b;
    case Op::Multiply: return real ? bitsOf(x * y) : a * b;
    case Op::Divide: return bitsOf(x / y);
    case Op::Fma: return bitsOf(std::fma(x, y, std::bit_cast<double>(c)));
    case Op::Negate: return bitsOf(-x);
    case Op::Abs: return bitsOf(std::fabs(x));
    case Op::Sqrt: return bitsOf(std::sqrt(x));
    case Op::Floor: return bitsOf(std::floor(x));
    case Op::Ceil: return bitsOf(std::ceil(x));
    case Op::Trunc: return bitsOf(std::trunc(x));
    case Op::Equal: return real ? x == y : a == b;
    case Op::NotEqual: return real ? x != y : a != b;
    case Op::Less: return real ? x < y : i < j;
    case Op::AtMost: return real ? x <= y : i <= j;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Not: return a ^ 1;
    case Op::ShiftLeft: return a << (b & 63);
    case Op::ShiftRight: return static_cast<uint64_t>(i >> (b & 63));
    case Op::ShiftRightUnsigned: return a >> (b & 63);
    case Op::Select: return a != 0 ? b : c;
    case Op::ToReal: return bitsOf(static_cast<double>(i));
    case Op::ToWhole: return static_cast<uint64_t>(toInteger(x));
    default: return a;
    }
}

std::vector<Ref> partnersOf(const Kernel& kernel) {
    std::vector<Ref> partners(kernel.code.size(), kNoRef);
    std::vector<Ref> open;
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        const Op op = kernel.code[position].op;
        if (opensRegion(op)) {
            open.push_back(position);
        } else if (op == Op::Else) {
            partners[open.back()] = position;
        } else if (op == Op::End) {
            const Ref opener = open.back();
            open.pop_back();
            partners[partners[opener] == kNoRef ? opener : partners[opener]] = position;
            partners[position] = opener;
        }
    }
    return partners;
}

Evaluator::Evaluator(const Kernel& kernel, Math math)
    : kernel(kernel), math(math), partners(partnersOf(kernel)), values(kernel.code.size()) {
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        const Instruction& instruction = kernel.code[position];
        if (instruction.op == Op::Constant) {
            values[position] = instruction.bits;
        } else if (instruction.op == Op::Array) {
            values[position] = arrays.size();
            arrays.emplace_back();
        } else if (isExpanded(instruction.op) && !(instruction.op == Op::Math && math)) {
            throw std::invalid_argument("the kernel is not expanded");
        }
    }
}

uint64_t& Evaluator::element(Ref array, uint64_t index) {
    std::vector<uint64_t>& elements = arrays[values[array]];
    if (within(index, kernel.code[array].bits != 0 ? kernel.code[array].bits : room) >= elements.size())
        elements.resize(index + 1);
    return elements[index];
}

void Evaluator::access(Ref position, const Arguments& arguments, uint64_t sample, double* row) {
    const Instruction& instruction = kernel.code[position];
    const uint64_t a = values[instruction.a];
    uint64_t& result = values[position];
    switch (instruction.op) {
    case Op::Data: result = arguments.data[within(a, arguments.dataWords)]; break;
    case Op::Table: result = kernel.tables[instruction.bits].at(a); break;
    case Op::Input:
        result = bitsOf(arguments.input[sample * arguments.inputWidth + within(a, arguments.inputWidth)]);
        break;
    case Op::Output:
        row[within(a, kernel.mode == Mode::Risk ? arguments.reduction.columns : arguments.outputWidth)] =
            std::bit_cast<double>(values[instruction.b]);
        break;
    case Op::Load: result = element(instruction.a, values[instruction.b]); break;
    default: element(instruction.a, values[instruction.b]) = values[instruction.c];
    }
}

// The host runs derivatives here until their code is compiled, so this has to be reasonably quick.
[[gnu::flatten]] bool Evaluator::run(const Arguments& arguments, uint64_t sample, double* row) {
    const Instruction* const code = kernel.code.data();
    const auto end = static_cast<Ref>(kernel.code.size());
    uint64_t* const words = values.data();
    room = kLeastRoom;
    site.reset();
    for (Ref position = 0; position < end; ++position) {
        const Instruction& instruction = code[position];
        ++steps;
        // An operand that is absent reads some other word, without a branch.
        const uint64_t a = words[std::min(instruction.a, position)];
        const uint64_t b = words[std::min(instruction.b, position)];
        const uint64_t c = words[std::min(instruction.c, position)];
        uint64_t& result = words[position];
        switch (instruction.op) {
        case Op::Constant:
        case Op::Array:
        case Op::Block:
        case Op::Loop: break;
        case Op::Sample: result = sample; break;
        case Op::Seed: result = arguments.seed; break;
        case Op::Repeats: result = arguments.repeats; break;
        case Op::Data:
        case Op::Table:
        case Op::Input:
        case Op::Output:
        case Op::Load:
        case Op::Store: access(position, arguments, sample, row); break;
        case Op::Philox: result = philoxHalf(a, b, c, 0); break;
        case Op::PhiloxHigh: {
            const Instruction& block = kernel.code[instruction.a];
            result = philoxHalf(values[block.a], values[block.b], values[block.c], 2);
            break;
        }
        case Op::Variable:
        case Op::Get: result = a; break;
        case Op::Set: values[instruction.a] = b; break;
        case Op::Reserve:
            room = std::max(room, a);
            if (room > kMaxRoom)
                return false;
            break;
        case Op::Require:
            if (a == 0)
                return false;
            break;
        case Op::HandOver: site = static_cast<uint16_t>(instruction.bits); return false;
        case Op::If: position = a != 0 ? position : partners[position]; break;
        case Op::Else: position = partners[position]; break;
        case Op::End:
            if (kernel.code[partners[position]].op != Op::Loop)
                break;
            position = partners[position];
            if (++rounds == 0 && poll)
                (*poll)();
            break;
        case Op::Math:
            result = bitsOf(math(static_cast<MathFunction>(instruction.bits), std::bit_cast<double>(a),
                                 std::bit_cast<double>(b), std::bit_cast<double>(c)));
            break;
        case Op::Break: position = partners[instruction.a]; break;
        // The commonest are named, which saves them a second jump.
        case Op::Add: result = calculate(Op::Add, instruction.type, a, b, c); break;
        case Op::Multiply: result = calculate(Op::Multiply, instruction.type, a, b, c); break;
        case Op::And: result = calculate(Op::And, instruction.type, a, b, c); break;
        case Op::Select: result = calculate(Op::Select, instruction.type, a, b, c); break;
        default: result = calculate(instruction.op, code[instruction.a].type, a, b, c);
        }
    }
    return true;
}

} // namespace pyre::ir
