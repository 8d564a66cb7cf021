#include "runtime/ir/derivative/tangent.h"

#include "runtime/ir/derivative/dependence.h"
#include "runtime/ir/derivative/partials.h"
#include "runtime/ir/simplify.h"

#include <algorithm>
#include <utility>

namespace pyre::ir::derivative {

namespace {

class Tangents {
public:
    Tangents(const Kernel& kernel, std::span<const Ref> sources, std::span<const Ref> sinks)
        : linear(linearize(kernel, sources, sinks, true)), out(linear.kernel),
          twins(linear.kernel.code.size(), kNoRef) {}

    // Gives each instruction to `visit`, which writes it and returns true, or leaves that to this.
    Kernel write(const std::function<bool(Ref, const Instruction&)>& visit) {
        for (Ref position = 0; position < linear.kernel.code.size(); ++position)
            if (!visit(position, linear.kernel.code[position]))
                follow(position);
        return std::move(out.kernel);
    }

    void seed(Ref position, const std::function<Real()>& tangent) {
        out.copy(position);
        if (linear.active[position])
            twins[position] = tangent().ref;
    }

    // An operation's partials stand after it, so its tangent is written only once they have been.
    Real of(Ref value) {
        flush();
        return twins[value] == kNoRef ? Real(0.0) : Real(Emitted{twins[value]});
    }

    const Linearized linear;
    Writer out;

private:
    void flush() {
        if (waiting == kNoRef)
            return;
        const Ref position = std::exchange(waiting, kNoRef);
        std::optional<Real> sum;
        for (size_t i = 0; i < 3; ++i) {
            const Partial& partial = linear.partials[position][i];
            if (partial.kind == Partial::Kind::None)
                continue;
            const Real tangent = of(linear.kernel.code[position].operand(i));
            const Real term =
                partial.apply(tangent, partial.by == kNoRef ? Emitted{kNoRef} : out[partial.by]);
            sum = sum ? *sum + term : term;
        }
        twins[position] = sum ? sum->ref : kNoRef;
    }

    void follow(Ref position) {
        const Instruction& instruction = linear.kernel.code[position];
        const Op op = instruction.op;
        const bool writes = op == Op::Set || op == Op::Store;
        const bool isActive = linear.active[writes ? instruction.a : position];
        if (isActive || (op >= Op::Block && op <= Op::Break))
            flush();
        out.copy(position);
        if (!isActive)
            return;
        Ref& twin = twins[position];
        const Ref storage = op == Op::Array ? kNoRef : twins[instruction.a];
        switch (op) {
        case Op::Variable: twin = out.variable(of(instruction.a)); break;
        case Op::Get: twin = out.get(storage).ref; break;
        case Op::Set: out.set(storage, of(instruction.b)); break;
        case Op::Array: twin = out.array(instruction.bits); break;
        case Op::Load: twin = out.load(storage, out[instruction.b]).ref; break;
        case Op::Store: out.store(storage, out[instruction.b], of(instruction.c)); break;
        default: waiting = position;
        }
    }

    std::vector<Ref> twins;
    Ref waiting = kNoRef;
};

} // namespace

Kernel alongDirection(const Kernel& kernel) {
    Tangents tangents(kernel, markedInputs(kernel), outputsOf(kernel));
    Writer& out = tangents.out;
    const Word direction = out.setting(Setting::Direction);
    return tangents.write([&](Ref position, const Instruction& instruction) {
        if (isMarked(instruction)) {
            tangents.seed(position, [&] { return out.number(direction + out[instruction.a]); });
        } else if (instruction.op == Op::Output) {
            out.copy(position);
            if (out[instruction.a].known() == 0)
                out.output(1, tangents.of(instruction.b));
        }
        return isMarked(instruction) || instruction.op == Op::Output;
    });
}

Kernel jacobianColumns(const Kernel& kernel) {
    Tangents tangents(kernel, markedInputs(kernel), outputsOf(kernel));
    Writer& out = tangents.out;
    const Word slots = out.setting(Setting::Slots);
    const Word sample = Emitted{out.emit(Op::Sample)};
    const Word moved = out.word(out.setting(Setting::Direction) + sample);
    return tangents.write([&](Ref position, const Instruction& instruction) {
        if (isMarked(instruction))
            tangents.seed(position,
                          [&] { return out.asCell(out.word(slots + out[instruction.a]) == moved); });
        else if (instruction.op == Op::Output)
            out.output(out[instruction.a], tangents.of(instruction.b));
        return isMarked(instruction) || instruction.op == Op::Output;
    });
}

// In the order of the code, so a Slope inside another's function is gone before that one's turn.
Kernel resolveSlopes(Kernel kernel) {
    while (true) {
        kernel = simplify(kernel);
        const auto first = std::ranges::find(kernel.code, Op::Slope, &Instruction::op);
        if (first == kernel.code.end())
            return kernel;
        Tangents tangents(kernel, std::array{first->b}, std::array{first->a});
        const Ref source = tangents.linear.positions[first->b];
        const Ref slope = tangents.linear.positions[first - kernel.code.begin()];
        kernel = tangents.write([&](Ref position, const Instruction& instruction) {
            if (position == source)
                tangents.seed(position, [] { return Real(1.0); });
            else if (position == slope)
                tangents.out.renamed[position] = tangents.of(instruction.a).ref;
            // In a loop, what is made of this root would bring its tangent to the next round's function.
            const bool isBeyond = (position < source || position > slope) && instruction.type != Type::None &&
                                  instruction.op != Op::Variable;
            if (isBeyond)
                tangents.out.copy(position);
            return position == source || position == slope || isBeyond;
        });
    }
}

} // namespace pyre::ir::derivative
