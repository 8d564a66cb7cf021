#include "runtime/ir/simplify.h"

#include "runtime/ir/evaluate.h"
#include "runtime/ir/expand.h"
#include "runtime/ir/expand/sweep.h"
#include "runtime/ir/integral.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace pyre::ir {

namespace {

// Depths. The front is for what is the same in every sample, and comes before the outermost region.
constexpr size_t kFront = 0;
constexpr size_t kOutermost = 1;

// A region joins the one around it only when it closes. So whatever is added to an outer one meanwhile comes
// to stand before it.
class Simplifier {
public:
    explicit Simplifier(const Kernel& kernel) : kernel(kernel), renamed(kernel.code.size(), kNoRef) {
        for (Ref position = 0; position < kernel.code.size(); ++position) {
            const Instruction& instruction = kernel.code[position];
            if (instruction.op == Op::Set)
                sets[instruction.a].push_back(position);
            else if (instruction.op == Op::End)
                ends[partners[position]] = position;
        }
    }

    Kernel run() {
        for (Ref position = 0; position < kernel.code.size(); ++position)
            renamed[position] = visit(position);
        return write();
    }

private:
    struct Level {
        Ref opener = kNoRef;
        size_t serial = 0;  // tells it from earlier regions at its depth
        size_t routine = 0; // the depth of the one that it is in, which nothing leaves
        std::vector<Ref> statements{};
    };

    struct Node {
        Instruction instruction;
        size_t depth;
        size_t serial;
    };

    size_t here() const { return levels.size() - 1; }
    Op openerAt(size_t depth) const { return kernel.code[levels[depth].opener].op; }
    const Instruction& at(Ref node) const { return nodes[node].instruction; }

    bool isVisible(Ref node) const {
        return nodes[node].depth < levels.size() && levels[nodes[node].depth].serial == nodes[node].serial;
    }

    Ref add(const Instruction& instruction, size_t depth) {
        nodes.push_back({instruction, depth, levels[depth].serial});
        return levels[depth].statements.emplace_back(static_cast<Ref>(nodes.size() - 1));
    }

    Ref share(const Instruction& wanted, size_t depth) {
        const auto [entry, added] =
            shared.try_emplace({wanted.op, wanted.type, wanted.a, wanted.b, wanted.c, wanted.bits});
        if (added || !isVisible(entry->second))
            entry->second = add(wanted, depth);
        return entry->second;
    }

    Ref constant(Type type, uint64_t bits) { return share({.type = type, .bits = bits}, kFront); }

    // For what could stand as far out as `least`. It leaves a branch only to leave a loop.
    size_t bestDepth(size_t least) const {
        least = std::max(least, levels.back().routine);
        size_t depth = std::max(least, kOutermost);
        bool conditional = false;
        for (; depth < here() && openerAt(depth + 1) != Op::Loop; ++depth)
            conditional |= openerAt(depth + 1) == Op::If;
        return least == kFront && !conditional ? kFront : depth;
    }

    size_t deepestOperand(const Instruction& instruction) const {
        size_t depth = kFront;
        for (size_t i = 0; i < instruction.operandCount(); ++i)
            depth = std::max(depth, nodes[instruction.operand(i)].depth);
        return depth;
    }

    Ref arithmetic(Instruction instruction) {
        uint64_t operands[3]{};
        size_t known = 0;
        for (; known < instruction.operandCount() && at(instruction.operand(known)).op == Op::Constant;
             ++known)
            operands[known] = at(instruction.operand(known)).bits;
        if (isCalculable(instruction.op) && known == instruction.operandCount())
            return constant(instruction.type, calculate(instruction.op, at(instruction.a).type, operands[0],
                                                        operands[1], operands[2]));
        if (instruction.op == Op::Less && instruction.a == instruction.b)
            return constant(Type::Truth, 0);
        if (instruction.op == Op::Select && (known > 0 || instruction.b == instruction.c))
            return operands[0] != 0 ? instruction.b : instruction.c;
        if ((instruction.op == Op::And || instruction.op == Op::Or) && instruction.type == Type::Truth) {
            if (known > 0)
                std::swap(instruction.a, instruction.b);
            if (at(instruction.b).op == Op::Constant)
                return (at(instruction.b).bits != 0) == (instruction.op == Op::And) ? instruction.a
                                                                                    : instruction.b;
        }
        if (int exponent = 0; instruction.op == Op::Divide && at(instruction.b).op == Op::Constant &&
                              std::abs(std::frexp(at(instruction.b).real(), &exponent)) == 0.5 &&
                              std::abs(exponent) < 1000) {
            instruction.op = Op::Multiply;
            instruction.b = constant(Type::Real, std::bit_cast<uint64_t>(1 / at(instruction.b).real()));
        }
        return share(instruction, bestDepth(deepestOperand(instruction)));
    }

    bool isSetIn(Ref variable, Ref opener) {
        const std::vector<Ref>& positions = sets[variable];
        const auto next = std::ranges::lower_bound(positions, opener);
        return next != positions.end() && *next < ends[opener];
    }

    Ref get(Ref variable, const Instruction& instruction) {
        if (const auto found = contents.find(variable); found != contents.end() && isVisible(found->second))
            return found->second;
        size_t least = here();
        while (least > nodes[instruction.a].depth && !isSetIn(variable, levels[least].opener))
            --least;
        return contents[variable] = add(instruction, bestDepth(least));
    }

    void forgetWhatIsSet(Ref first, Ref end) {
        for (Ref position = first; position < end; ++position)
            if (kernel.code[position].op == Op::Set)
                contents.erase(kernel.code[position].a);
    }

    Ref visit(Ref position) {
        const Instruction& original = kernel.code[position];
        Instruction instruction = original;
        for (size_t i = 0; i < instruction.operandCount(); ++i)
            instruction.operand(i) = renamed[instruction.operand(i)];
        guarded |= mayStop(original.op);
        switch (original.op) {
        case Op::Constant: return constant(original.type, original.bits);
        case Op::Seed:
        case Op::Repeats: return share(instruction, kFront);
        case Op::Sample: return share(instruction, kOutermost);
        case Op::Data:
        case Op::Table:
            return share(instruction,
                         here() == kOutermost && !guarded ? deepestOperand(instruction) : here());
        case Op::Require:
            if (at(instruction.a).op == Op::Constant && at(instruction.a).bits != 0)
                return kNoRef;
            [[fallthrough]];
        case Op::Reserve:
        case Op::Input: return share(instruction, here());
        case Op::Floor:
        case Op::Ceil: return integral[original.a] ? instruction.a : arithmetic(instruction);
        case Op::Variable: contents[position] = instruction.a; break;
        case Op::Set: contents[original.a] = instruction.b; break;
        case Op::Get: return get(original.a, instruction);
        case Op::Loop: forgetWhatIsSet(position, ends[position]); [[fallthrough]];
        case Op::Block:
        case Op::If:
            levels.push_back({position, ++serials,
                              original.op == Op::Block && original.bits == kRoutine ? levels.size()
                                                                                    : levels.back().routine});
            break;
        case Op::Else:
            forgetWhatIsSet(levels.back().opener, position);
            levels.back().serial = ++serials;
            break;
        case Op::End: {
            add(instruction, here());
            const Level closed = std::move(levels.back());
            levels.pop_back();
            std::ranges::copy(closed.statements, std::back_inserter(levels.back().statements));
            forgetWhatIsSet(closed.opener, position);
            return kNoRef;
        }
        default:
            if (isArithmetic(original.op))
                return arithmetic(instruction);
        }
        return add(instruction, here());
    }

    Kernel write() const {
        Kernel result{kernel.mode, {}, kernel.tables, kernel.files, kernel.sampling};
        std::vector<Ref> positions(nodes.size());
        for (const Level& level : levels) {
            for (const Ref node : level.statements) {
                positions[node] = static_cast<Ref>(result.code.size());
                Instruction& instruction = result.code.emplace_back(at(node));
                for (size_t i = 0; i < instruction.operandCount(); ++i)
                    instruction.operand(i) = positions[instruction.operand(i)];
            }
        }
        sweep(result);
        return result;
    }

    const Kernel& kernel;
    const std::vector<Ref> partners = partnersOf(kernel);
    const std::vector<bool> integral = findIntegral(kernel);
    std::map<Ref, Ref> ends;
    std::map<Ref, std::vector<Ref>> sets; // of each variable, in order
    std::vector<Ref> renamed;             // from the kernel's positions to nodes

    std::vector<Node> nodes;
    std::vector<Level> levels{2};
    size_t serials = 0;
    std::map<std::tuple<Op, Type, Ref, Ref, Ref, uint64_t>, Ref> shared;
    std::map<Ref, Ref> contents; // of the variables whose value is known here
    bool guarded = false;        // a sample might not get this far
};

} // namespace

Kernel simplify(const Kernel& kernel) {
    return Simplifier(kernel).run();
}

} // namespace pyre::ir
