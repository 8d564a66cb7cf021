#include "runtime/ir/validate.h"

#include "runtime/ir/builder.h"
#include "runtime/ir/expand.h"

#include <cstring>

namespace pyre::ir {

namespace {

class Validator {
public:
    explicit Validator(const Kernel& kernel) : kernel(kernel), visible(kernel.code.size()) {}

    const char* check(Ref position) {
        const Instruction& instruction = kernel.code[position];
        if (static_cast<size_t>(instruction.op) >= std::size(kOps) || instruction.type > Type::Truth)
            return "unknown operation or type";
        if (position > 0 && kernel.code[position - 1].op == Op::Break && instruction.op != Op::End &&
            instruction.op != Op::Else)
            return "follows a break";
        if (instruction.place.line != 0 && instruction.place.file >= kernel.files.size())
            return "unknown file";
        if (!bitsFit(instruction))
            return "`bits` out of range";
        if (const char* problem = checkOperands(instruction))
            return problem;
        return typeFits(instruction) ? follow(position) : "wrong result type";
    }

    bool closed() const { return regions.empty(); }

private:
    struct Region {
        Ref opener;
        size_t names; // defined before it
        bool inElse;
    };

    bool bitsFit(const Instruction& instruction) const {
        switch (instruction.op) {
        case Op::Constant: return instruction.type != Type::Truth || instruction.bits <= 1;
        case Op::If: return instruction.bits <= kSeldom;
        case Op::Block: return instruction.bits == 0 || instruction.bits == kRoutine;
        case Op::Table: return instruction.bits < kernel.tables.size();
        case Op::Array: return instruction.bits <= kMaxRoom;
        case Op::HandOver: return instruction.bits < kMaxSites;
        case Op::Math: return instruction.bits < std::size(kMathFunctions);
        case Op::Draw: return instruction.bits < std::size(kDistributions);
        default: return instruction.bits == 0;
        }
    }

    static const char* operandsOf(const Instruction& instruction) {
        static constexpr const char* kReals[] = {"", "r", "rr", "rrr"};
        if (instruction.op == Op::Math)
            return kReals[kMathFunctions[instruction.bits].operands];
        return instruction.op == Op::Draw ? kReals[kDistributions[instruction.bits].operands]
                                          : infoOf(instruction.op).operands;
    }

    bool operandFits(const Instruction& user, char wanted, const Instruction& operand) const {
        const Type type = operand.op == Op::Variable ? Type::None : operand.type;
        switch (wanted) {
        case 'r': return type == Type::Real;
        case 'w': return type == Type::Whole;
        case 't': return type == Type::Truth;
        case '=': return type == user.type;
        case 'v': return operand.op == Op::Variable;
        case 'a': return operand.op == Op::Array;
        case 'p': return operand.op == Op::Philox;
        case 'b': return operand.op == Op::Block || operand.op == Op::Loop;
        default: return type != Type::None && type == kernel.code[user.a].type;
        }
    }

    const char* checkOperands(const Instruction& instruction) const {
        const char* wanted = operandsOf(instruction);
        for (size_t i = 0; i < 3; ++i) {
            const Ref operand = instruction.operand(i);
            if ((operand != kNoRef) != (i < std::strlen(wanted)))
                return "wrong number of operands";
            if (operand == kNoRef)
                continue;
            if (operand >= visible.size() || !visible[operand])
                return "an operand is not visible here";
            if (!operandFits(instruction, wanted[i], kernel.code[operand]))
                return "an operand has the wrong type";
        }
        return nullptr;
    }

    bool typeFits(const Instruction& instruction) const {
        const Op op = instruction.op;
        const Type type = instruction.type;
        const auto typeOf = [&](Ref ref) { return ref == kNoRef ? Type::None : kernel.code[ref].type; };
        if (op == Op::Data || op == Op::Table || (op >= Op::Add && op <= Op::Multiply))
            return type == Type::Real || type == Type::Whole;
        if (op >= Op::And && op <= Op::Xor)
            return type == Type::Whole || type == Type::Truth;
        if ((op == Op::Less || op == Op::AtMost) && typeOf(instruction.a) == Type::Truth)
            return false;
        if (infoOf(op).result == '*' && type == Type::None)
            return false;
        return op == Op::Constant || type == resultType(op, typeOf(instruction.a), typeOf(instruction.b));
    }

    const char* follow(Ref position) {
        const Op op = kernel.code[position].op;
        if (op == Op::Array && !regions.empty())
            return "an array inside a region";
        if (op == Op::Else || op == Op::End) {
            if (regions.empty() || (op == Op::Else && (regions.back().inElse ||
                                                       kernel.code[regions.back().opener].op != Op::If)))
                return "closes nothing";
            for (; names.size() > regions.back().names; names.pop_back())
                visible[names.back()] = false;
            regions.back().inElse = true;
            if (op == Op::End)
                regions.pop_back();
            return nullptr;
        }
        if (opensRegion(op))
            regions.push_back({position, names.size(), false});
        visible[position] = true;
        if (op != Op::Constant)
            names.push_back(position);
        return nullptr;
    }

    const Kernel& kernel;
    std::vector<bool> visible;
    std::vector<Ref> names;
    std::vector<Region> regions;
};

} // namespace

std::string validate(const Kernel& kernel) {
    if (kernel.mode > Mode::Risk || kernel.sampling > Sampling::Sobol)
        return "unknown mode";
    Validator validator(kernel);
    for (Ref position = 0; position < kernel.code.size(); ++position)
        if (const char* problem = validator.check(position))
            return "instruction " + std::to_string(position) + ": " + problem;
    return validator.closed() ? "" : "a region is not closed";
}

} // namespace pyre::ir
