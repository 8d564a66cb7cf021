#include "compiler/native/analysis/hints.h"

#include "compiler/native/analysis/builtin_hints.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace ash {

namespace {

// Instructions visited in all, after which the hints count as good enough.
constexpr size_t kPatience = 10'000'000;
constexpr size_t kFewestPasses = 8;

using Guesses = std::vector<Guess>;

struct FunctionState {
    const FlowGraph* graph = nullptr;
    FunctionHints hints{};
    Guesses inputs{};
    Guess result{};
    std::vector<Guesses> atBlock{}; // empty until the block is reached
};

class HintFinder {
public:
    HintFinder(std::span<const FlowGraph> graphs, const HostInputs& host) : functions(graphs.size()) {
        for (size_t i = 0; i < graphs.size(); ++i) {
            const Prototype& prototype = graphs[i].prototype;
            FunctionState& function = functions[i];
            function.graph = &graphs[i];
            function.inputs.resize(prototype.arity + prototype.captures);
            function.atBlock.resize(graphs[i].blocks.size());
            function.hints.sites.resize(prototype.code.size());
            function.hints.called = prototype.kind == Prototype::Kind::TopLevel;
            byPrototype[&prototype] = &function;
            if (const Builtin* builtin = prototype.implements())
                bodies[builtin] = &prototype;
            findConstantCells(graphs[i]);
        }
        addHostInputs(host);
    }

    std::vector<FunctionHints> run() {
        heap.changed = true;
        for (size_t pass = 0; heap.changed && (pass < kFewestPasses || visited < kPatience); ++pass) {
            heap.changed = false;
            // Arguments flow one way through the text and results the other.
            for (size_t i = 0; i < functions.size(); ++i)
                visit(functions[pass % 2 ? i : functions.size() - 1 - i]);
        }
        std::vector<FunctionHints> hints;
        for (FunctionState& function : functions) {
            for (const Guess input : function.inputs)
                function.hints.inputs.push_back(input.types);
            hints.push_back(std::move(function.hints));
        }
        return hints;
    }

private:
    // Scripts keep their sizes and settings in file variables.
    void findConstantCells(const FlowGraph& graph) {
        for (const BasicBlock& block : graph.blocks) {
            for (uint32_t index = block.first; index < block.end; ++index) {
                const Instruction& store = graph.prototype.code[index];
                if (store.opcode != Opcode::SetCell)
                    continue;
                const Instruction& load = graph.prototype.code[std::max(index, block.first + 1) - 1];
                const bool isConstant =
                    load.opcode == Opcode::Load && load.a == store.a && load.k.value.isNumber();
                const auto [entry, isFirst] = constantCells.try_emplace(store.k.cell);
                entry->second = isFirst && isConstant ? load.k.value : Value::none();
            }
        }
    }

    void addHostInputs(const HostInputs& host) {
        for (const auto& [cell, seen] : host.cells) {
            heap.join(cells[cell], guessFrom(seen.byDepth));
            constantCells[cell] = Value::none();
        }
        for (const auto& [prototype, seen] : host.arguments) {
            Guesses arguments;
            for (const SeenTypes& argument : seen)
                arguments.push_back(guessFrom(argument.byDepth));
            functionValue(prototype);
            callFunction(prototype, arguments, &seen);
        }
    }

    Guess guessFrom(std::span<const TypeSet> byDepth) {
        if (byDepth.empty() || byDepth[0] == 0)
            return heap.unknown();
        if (byDepth[0] & (kMaps | kFunctions))
            return {byDepth[0], heap.unknown().group};
        if (!(byDepth[0] & kArrays))
            return {byDepth[0]};
        const Guess array = heap.madeAt(byDepth.data(), byDepth[0]);
        heap.storeElement(array, guessFrom(byDepth.subspan(1)));
        return array;
    }

    void flowTo(FunctionState& function, uint32_t block, const Guesses& registers) {
        if (block == kNoBlock)
            return;
        Guesses& state = function.atBlock[block];
        heap.changed = heap.changed || state.empty();
        state.resize(registers.size());
        function.graph->blocks[block].liveIn.forEach([&](uint32_t r) { heap.join(state[r], registers[r]); });
    }

    void visit(FunctionState& function) {
        if (!function.hints.called)
            return;
        const FlowGraph& graph = *function.graph;
        Guesses registers = function.inputs;
        registers.resize(graph.prototype.registers + 1);
        flowTo(function, 0, registers);
        for (size_t b = 0; b < graph.blocks.size(); ++b) {
            if (function.atBlock[b].empty())
                continue;
            const BasicBlock& block = graph.blocks[b];
            registers = function.atBlock[b];
            for (uint32_t index = block.first; index < block.end; ++index) {
                if (block.handler != kNoBlock) {
                    const Guess hidden = std::exchange(registers[block.caught], raised);
                    flowTo(function, block.handler, registers);
                    registers[block.caught] = hidden;
                }
                step(function, index, registers);
            }
            flowTo(function, block.next, registers);
            flowTo(function, block.taken, registers);
        }
        visited += graph.prototype.code.size();
    }

    Guess functionValue(const Prototype* prototype) {
        const Guess value = heap.madeAt(prototype, kFunctions);
        if (usedAsValues.insert(prototype).second)
            heap.groupOf(value).functions.push_back(prototype);
        if (const auto body = bodies.find(prototype->builtin); body != bodies.end())
            prototype = body->second;
        if (const auto function = byPrototype.find(prototype); function != byPrototype.end())
            function->second->hints.escapes = true;
        return value;
    }

    Guess callFunction(const Prototype* prototype, std::span<const Guess> arguments, const void* place) {
        if (prototype->builtin)
            return callBuiltin(*prototype->builtin, arguments, place);
        if (prototype->arity != arguments.size())
            return {};
        const auto found = byPrototype.find(prototype);
        if (found == byPrototype.end())
            return heap.unknown();
        FunctionState& function = *found->second;
        heap.changed = heap.changed || !function.hints.called;
        function.hints.called = true;
        for (size_t i = 0; i < arguments.size(); ++i)
            heap.join(function.inputs[i], arguments[i]);
        return function.result;
    }

    Guess callValue(Guess callee, std::span<const Guess> arguments, const void* place) {
        if (!(callee.types & kFunctions))
            return {};
        Guess result = heap.groupOf(callee).opaque ? heap.unknown() : Guess{};
        for (const Prototype* prototype : std::vector(heap.groupOf(callee).functions))
            result = heap.either(result, callFunction(prototype, arguments, place));
        visited += heap.groupOf(callee).functions.size();
        return result;
    }

    Guess callBuiltin(const Builtin& builtin, std::span<const Guess> arguments, const void* place) {
        if (const Elementwise op = builtin.elementwiseWith(arguments.size()); op != Elementwise::None)
            return byElement(op, arguments, place);
        if (const auto body = bodies.find(&builtin); body != bodies.end()) {
            if (!builtin.arity.allows(arguments.size()))
                return {};
            Guesses all(arguments.begin(), arguments.end());
            all.resize(builtin.arity.most, {kNones});
            return callFunction(body->second, all, place);
        }
        // Builtins that are handed to builtins could go round for ever.
        if (builtinDepth == 2)
            return heap.unknown();
        ++builtinDepth;
        const Guess result =
            modelBuiltin(heap, builtin, arguments, place, [&](Guess callee, std::span<const Guess> given) {
                return callValue(callee, given, place);
            });
        --builtinDepth;
        return result;
    }

    // Of what may be anything, numbers are expected: arithmetic on data from a file must stay fast.
    static bool expectsArray(Guess value) { return (value.types & kArrays) != 0 && value.types != kAnything; }

    Guess byElement(Elementwise op, std::span<const Guess> operands, const void* place) {
        const char gives = infoOf(op).gives;
        Guess element{gives == 'f' ? kBooleans : gives == 'n' ? kNumbers : TypeSet{0}};
        bool hasArray = false;
        bool hasRows = false;
        for (size_t i = 0; i < operands.size(); ++i) {
            const Guess inner = heap.elementsOf(operands[i]);
            hasArray = hasArray || expectsArray(operands[i]);
            hasRows = hasRows || (expectsArray(operands[i]) && expectsArray(inner));
            if (gives == 'v' && i > 0)
                element.types |= (operands[i].types | inner.types | heap.elementsOf(inner).types) &
                                 ~(kArrays | kMaps | kFunctions);
        }
        const bool isBits = op >= Elementwise::And && op <= Elementwise::Not;
        const Guess single = isBits ? Guess{kNumbers} : element;
        if (!hasArray && op != Elementwise::Where)
            return single;
        const Guess array = heap.madeAt(place, kArrays);
        if (hasRows) {
            const Guess row = heap.madeAt(static_cast<const char*>(place) + 1, kArrays);
            heap.storeElement(row, element);
            element = row;
        }
        heap.storeElement(array, element);
        return op == Elementwise::Where || std::ranges::any_of(operands, isSurelyArray)
                   ? array
                   : heap.either(single, array);
    }

    static bool isSurelyArray(Guess value) {
        return (value.types & (kArrays | kNumbers | kBooleans)) == kArrays;
    }

    Guess newMap(Place literal, std::span<const Guess> values) {
        const Instruction& in = literal.instruction();
        const Guess map = heap.madeAt(&in, kMaps);
        if (!heap.groupOf(map).shape())
            heap.groupOf(map).literal = literal;
        for (size_t slot = 0; slot < values.size(); ++slot)
            heap.storeField(map, in.k.table->keys()[slot], values[slot]);
        return map;
    }

    Guess newClosure(const Prototype* prototype, std::span<const Guess> copies) {
        if (const auto found = byPrototype.find(prototype); found != byPrototype.end())
            for (size_t i = 0; i < copies.size(); ++i)
                heap.join(found->second->inputs[prototype->arity + i], copies[i]);
        return functionValue(prototype);
    }

    Guess getIndex(Guess container, Guess key) {
        Guess value{static_cast<TypeSet>(container.types & kStrings)};
        if (key.types & (kNumbers | kBooleans))
            value = heap.either(value, heap.elementsOf(container));
        return key.types & kStrings ? heap.either(value, heap.valuesOf(container)) : value;
    }

    void step(FunctionState& function, uint32_t index, Guesses& registers) {
        const Instruction& in = function.graph->prototype.code[index];
        const Operation& operation = operationOf(in);
        std::array<Guess, 3> operands;
        for (size_t i = 0; i < operands.size(); ++i) {
            const int source = operandRegister(in, i);
            const Value constant = operandConstant(in, i);
            operands[i] = source != kNoRegister   ? registers[source]
                          : constant.isFunction() ? functionValue(constant.function()->prototype)
                                                  : Guess{setOf(constant.type())};
        }
        const auto [x, y, z] = operands;
        const ObjectGroup& group = heap.groupOf(x);
        SiteHint& site = function.hints.sites[index];
        site = {x.types, y.types, group.elements.types, !group.irregular, false, group.literal};
        if (group.functions.size() == 1 && !group.opaque)
            site.callee = group.functions[0];

        const Window range = windowOf(in);
        const std::span<const Guess> window(registers.data() + range.first, range.count);
        const auto numeric = [](Guess operand) { return (operand.types & (kNumbers | kBooleans)) != 0; };
        Guess result{kNumbers};
        if (const Elementwise op = elementwiseOf(in); op != Elementwise::None) {
            const std::span<const Guess> given =
                operation.hasWindow() ? window : std::span(operands).first(infoOf(op).operands);
            site.onArrays = std::ranges::any_of(given, isSurelyArray);
            result = byElement(op, given, &in);
            if (op == Elementwise::Add)
                result.types = (result.types & kArrays) | (x.types & y.types & kStrings) |
                               (numeric(x) && numeric(y) ? kNumbers : 0);
        }
        switch (operation.action) {
        case Action::Copy: result = x; break;
        case Action::GetCell:
            result = cells[in.k.cell];
            if (const auto constant = constantCells.find(in.k.cell); constant != constantCells.end())
                site.constant = constant->second;
            break;
        case Action::SetCell: heap.join(cells[in.k.cell], x); break;
        case Action::EachStart:
            result = {static_cast<TypeSet>(x.types & (kArrays | kStrings)), x.group};
            if (x.types & kMaps) {
                const Guess keys = heap.madeAt(&in, kArrays);
                heap.storeElement(keys, {kStrings});
                result = x.types & kArrays ? heap.either(result, keys)
                                           : Guess{static_cast<TypeSet>(result.types | kArrays), keys.group};
            }
            break;
        case Action::EachNext: registers[in.a + 2] = getIndex(x, {kNumbers}); break;
        case Action::NewArray:
        case Action::Append:
            result = operation.writes ? heap.madeAt(&in, kArrays) : x;
            for (const Guess element : window)
                heap.storeElement(result, element);
            break;
        case Action::NewMap: result = newMap({&function.graph->prototype, index}, window); break;
        case Action::NewClosure: result = newClosure(in.k.prototype, window); break;
        case Action::Call: result = callValue(x, window, &in); break;
        case Action::CallNamed: result = callFunction(in.k.prototype, window, &in); break;
        case Action::CallBuiltin: result = callBuiltin(*in.k.builtin, window, &in); break;
        case Action::GetIndex: result = getIndex(x, y); break;
        case Action::SetIndex:
            if (numeric(y))
                heap.storeElement(x, z);
            if (y.types & kStrings)
                heap.storeEntry(x, z);
            break;
        case Action::GetField:
            result =
                heap.either({static_cast<TypeSet>(x.types & kStrings)}, heap.fieldOf(x, in.k.value.string()));
            break;
        case Action::SetField: heap.storeField(x, in.k.value.string(), z); break;
        case Action::Pop:
        case Action::Push:
        case Action::Has: result = callBuiltin(*in.k.builtin, operands, &in); break;
        case Action::Return: heap.join(function.result, x); break;
        case Action::Raise: heap.join(raised, x); break;
        default: break;
        }
        if (operation.writes)
            registers[in.a] = result;
    }

    HintHeap heap;
    std::vector<FunctionState> functions;
    std::unordered_map<const Prototype*, FunctionState*> byPrototype;
    std::unordered_map<const Builtin*, const Prototype*> bodies; // of the builtins written in Ash
    std::unordered_set<const Prototype*> usedAsValues;
    std::unordered_map<const Value*, Guess> cells;
    std::unordered_map<const Value*, Value> constantCells;
    Guess raised{kStrings};
    size_t visited = 0;
    int builtinDepth = 0;
};

} // namespace

std::vector<FunctionHints> findHints(std::span<const FlowGraph> graphs, const HostInputs& host) {
    return HintFinder(graphs, host).run();
}

} // namespace ash
