#include "compiler/kernel/outer_changes.h"

#include "compiler/flow/flow_graph.h"
#include "compiler/kernel/outer_paths.h"

#include <algorithm>
#include <iterator>

namespace ash::kernel {

namespace {

// Of work, after which a function is taken to make changes.
constexpr size_t kMostSteps = 20'000'000;

constexpr std::pair<std::string_view, BuiltinEffect> kEffects[] = {
    {"slice", BuiltinEffect::Selects},
    {"values", BuiltinEffect::Selects},
    {"_select", BuiltinEffect::Selects},
    {"_reverse", BuiltinEffect::Selects},
    {"push", BuiltinEffect::Changes},
    {"insert", BuiltinEffect::Changes},
    {"delete", BuiltinEffect::Changes},
    {"sort", BuiltinEffect::Changes},
    {"pop", BuiltinEffect::Pops},
    {"map", BuiltinEffect::Maps},
    {"filter", BuiltinEffect::Filters},
    {"reduce", BuiltinEffect::Reduces},
    {"_by_column", BuiltinEffect::Calls},
    {"parallel_map", BuiltinEffect::Calls},
    {"chaos_iterate", BuiltinEffect::Calls},
    {"simulate", BuiltinEffect::Calls},
    {"sensitivities", BuiltinEffect::Calls},
    {"gradient", BuiltinEffect::Calls},
    {"_slopes", BuiltinEffect::Calls},
    {"estimate", BuiltinEffect::Calls},
    {"monte_carlo_risk", BuiltinEffect::Calls}};

using Step = OuterPaths::Step;

// Stands for some arrays, maps or functions.
struct Source {
    enum class Kind : uint8_t {
        Outer,   // those at a path
        Made,    // by one instruction of the sample
        Closure, // that the sample makes of one lambda
    };

    Kind kind = Kind::Outer;
    uint32_t number = OuterPaths::kAnywhere;

    auto operator<=>(const Source&) const = default;
};

// What a value may be, in order. Numbers, booleans and strings are left out.
using Sources = std::vector<Source>;
using Registers = std::vector<Sources>;

Sources outerAt(std::optional<OuterPaths::Path> path) {
    return path ? Sources{{Source::Kind::Outer, *path}} : Sources();
}

// All the calls of one function, taken together.
struct Summary {
    std::unique_ptr<const FlowGraph> graph;
    std::vector<Registers> atBlock; // empty until it is reached
    Sources result{};
    Place caller{}; // the script's own line, for a builtin written in Ash
};

// Every fact only grows, so all functions are gone through until none has.
class ChangeFinder {
public:
    ChangeFinder(Vm& vm, OuterData& outer) : vm(vm), outer(outer), paths(outer) {}

    std::optional<Obstacle> run(const Job& job) try {
        const Prototype& function = *job.function.function()->prototype;
        declaration = {"", "", function.file, function.declaration};
        do {
            grew = false;
            place = {};
            callValue(outerAt(paths.from(outer.function)), argumentsOf(job));
            // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
            for (size_t i = 0; i < functions.size() && !change; ++i)
                visit(*functions[i]);
        } while (grew && !change);
        return change;
    } catch (const TooLarge&) {
        return Obstacle{"a function that is too large to tell whether it changes outer data",
                        "move what a kernel cannot do out of it", declaration.file, declaration.span};
    }

private:
    bool add(Sources& into, const Sources& more) {
        steps += 1 + into.size() + more.size();
        if (steps > kMostSteps)
            throw TooLarge{};
        if (std::ranges::includes(into, more))
            return false;
        Sources both;
        std::ranges::set_union(into, more, std::back_inserter(both));
        into = std::move(both);
        return true;
    }

    Sources either(Sources some, const Sources& more) {
        add(some, more);
        return some;
    }

    // A sample gets a shallow copy of its element. A step gets only numbers.
    std::vector<Sources> argumentsOf(const Job& job) {
        if (job.passes != Job::Passes::AsUsual) {
            const Sources inputs = outerAt(paths.from(outer.elements));
            return {job.passes == Job::Passes::Inputs ? inputs : itemsOf(inputs)};
        }
        if (job.isModel() && job.function.function()->prototype->arity != 1)
            return {};
        if (job.kind != Job::Kind::Iterate && (job.numberElements || !job.elements.isArray()))
            return {Sources()};
        const Sources copy = made(nullptr);
        if (job.kind == Job::Kind::Iterate)
            return {copy};
        const OuterPaths::Path element =
            paths.follow(paths.from(outer.elements), {}).value_or(OuterPaths::kAnywhere);
        store(copy, nullptr, itemsOf(outerAt(element)));
        return {either(copy, outerAt(paths.follow(element, {Step::Kind::Function})))};
    }

    Sources made(const Instruction* maker) {
        const auto [entry, added] = makers.try_emplace(maker, static_cast<uint32_t>(contents.size()));
        if (added)
            contents.emplace_back();
        return {{Source::Kind::Made, entry->second}};
    }

    Sources madeOf(const Sources& items) {
        const Sources container = made(&place.instruction());
        store(container, nullptr, items);
        return container;
    }

    // A null key is any key or index.
    Sources itemsOf(const Sources& containers, String* key = nullptr) {
        Sources items;
        for (const auto& [kind, number] : containers) {
            if (kind == Source::Kind::Outer)
                add(items, outerAt(paths.follow(number, {key ? Step::Kind::Key : Step::Kind::Item, 0, key})));
            if (kind != Source::Kind::Made)
                continue;
            for (const auto& [storedUnder, stored] : contents[number])
                if (!key || !storedUnder || storedUnder == key)
                    add(items, stored);
        }
        return items;
    }

    void store(const Sources& containers, String* key, const Sources& items) {
        for (const auto& [kind, number] : containers) {
            if (kind == Source::Kind::Made)
                grew |= add(contents[number][key], items);
            else if (kind == Source::Kind::Outer && number == OuterPaths::kAnywhere)
                noteChange("a change to an array or map that may have been made outside the function",
                           "change only what it makes itself, or move what a kernel cannot do out of it");
            else if (kind == Source::Kind::Outer && paths.leadsToContainer(number))
                noteChange("a change to an array or map that was made outside the function",
                           "change a copy made inside it, or yield the value and store it afterwards");
        }
    }

    Place scriptsPlace() const {
        return place.function && place.function->file->builtin ? summaries.at(place.function).caller : place;
    }

    void noteChange(const char* what, const char* advice) {
        const Place at = scriptsPlace();
        if (!change)
            change = {what, advice, at.function ? at.function->file : declaration.file,
                      at.function ? at.function->spans[at.index] : declaration.span};
    }

    Summary& summaryOf(const Prototype& function) {
        if (const auto known = summaries.find(&function); known != summaries.end())
            return known->second;
        if (!FlowGraph::isAffordable(function))
            throw TooLarge{};
        Summary summary{std::make_unique<FlowGraph>(function), {}, {}, scriptsPlace()};
        summary.atBlock.resize(summary.graph->blocks.size());
        summary.atBlock[0].resize(function.registers);
        functions.push_back(&function);
        grew = true;
        return summaries[&function] = std::move(summary);
    }

    void giveParameters(const Prototype& function, size_t first, const std::vector<Sources>& values) {
        Registers& entry = summaryOf(function).atBlock[0];
        for (size_t i = 0; i < values.size(); ++i)
            grew |= add(entry[first + i], values[i]);
    }

    Sources call(const Prototype& function, const std::vector<Sources>& arguments) {
        if (function.builtin)
            return callBuiltin(*function.builtin, arguments);
        if (function.arity != arguments.size())
            return {};
        giveParameters(function, 0, arguments);
        return summaryOf(function).result;
    }

    Sources callValue(const Sources& callees, const std::vector<Sources>& arguments) {
        Sources result;
        for (const auto& [kind, number] : callees) {
            if (kind == Source::Kind::Closure) {
                add(result, call(*lambdas[number], arguments));
            } else if (kind == Source::Kind::Outer && number == OuterPaths::kAnywhere) {
                noteChange("a call of a function that lies too deep in outer data to tell what it changes",
                           "give the function a name, or move what a kernel cannot do out of the model");
            } else if (kind == Source::Kind::Outer) {
                for (const Prototype* function : paths.functionsAt(number)) {
                    for (size_t i = 0; i < function->captures; ++i)
                        giveParameters(*function, function->arity + i,
                                       {outerAt(paths.follow(number, {Step::Kind::Capture, i}))});
                    add(result, call(*function, arguments));
                }
            }
        }
        return result;
    }

    // Builtins may be given one another as callbacks, without end.
    Sources callBuiltin(const Builtin& builtin, std::vector<Sources> arguments) {
        if (!builtin.arity.allows(arguments.size()))
            return {};
        if (builtin.traits.isForeign)
            noteChange("a call of a function that is not written in Ash",
                       "write it in Ash, or call it before");
        if (const Prototype* body = vm.program.bodyOf(builtin)) {
            arguments.resize(body->arity);
            return call(*body, arguments);
        }
        if (isBelow(vm.stackFloor) || builtinDepth == kDeepestBuiltins)
            throw TooLarge{};
        ++builtinDepth;
        Sources result = resultOf(builtin, arguments);
        --builtinDepth;
        return (builtin.resultsFor(arguments.size()) & (kContainers | kFunctions)) != 0 ? result : Sources();
    }

    Sources newResult(const Sources& items) {
        return place.function ? madeOf(items) : Sources(); // the job's own function may be a builtin
    }

    Sources resultOf(const Builtin& builtin, const std::vector<Sources>& arguments) {
        const BuiltinEffect effect = effectOf(builtin);
        if (effect == BuiltinEffect::Reads)
            return resultOfReading(builtin, arguments);
        Sources items = itemsOf(arguments[0]);
        switch (effect) {
        case BuiltinEffect::Changes:
            store(arguments[0], nullptr, builtin.name() == "sort" ? Sources() : arguments.back());
            if (builtin.name() == "sort" && arguments.size() == 2)
                callValue(arguments[1], {items, items});
            return arguments[0];
        case BuiltinEffect::Pops: store(arguments[0], nullptr, {}); return items;
        case BuiltinEffect::Maps: return newResult(callValue(arguments[1], {items}));
        case BuiltinEffect::Filters: callValue(arguments[1], {items}); return newResult(items);
        case BuiltinEffect::Reduces: {
            Sources total = arguments[2];
            while (add(total, callValue(arguments[1], {total, items}))) {
            }
            return total;
        }
        case BuiltinEffect::Calls: {
            const Sources anything = outerAt(OuterPaths::kAnywhere);
            Sources results = callValue(arguments.back(), {anything});
            add(results, callValue(arguments.back(), {}));
            add(results, newResult({}));
            add(results, itemsOf(results));
            return either(newResult(results), results);
        }
        default: return newResult(items);
        }
    }

    Sources resultOfReading(const Builtin& builtin, const std::vector<Sources>& arguments) {
        if ((builtin.resultsFor(arguments.size()) & (kContainers | kFunctions)) == 0)
            return {};
        Sources items = newResult({}); // it may have rows
        for (const Sources& argument : arguments)
            add(items, itemsOf(itemsOf(argument)));
        const Sources result = newResult(items);
        return builtin.traits.hasFallback ? either(result, arguments.back()) : result;
    }

    void flow(Summary& summary, uint32_t block, const Registers& registers) {
        if (block == kNoBlock)
            return;
        Registers& into = summary.atBlock[block];
        grew |= into.empty() && !registers.empty();
        into.resize(registers.size());
        summary.graph->blocks[block].liveIn.forEach([&](uint32_t r) { grew |= add(into[r], registers[r]); });
    }

    void visit(const Prototype& function) {
        Summary& summary = summaries.at(&function);
        for (size_t number = 0; number < summary.atBlock.size(); ++number) {
            const BasicBlock& block = summary.graph->blocks[number];
            if (summary.atBlock[number].size() != function.registers)
                continue;
            Registers registers = summary.atBlock[number];
            steps += registers.size();
            for (place = {&function, block.first}; place.index < block.end; ++place.index) {
                if (block.handler != kNoBlock) {
                    Registers caught = registers;
                    caught[block.caught] = outerAt(OuterPaths::kAnywhere);
                    flow(summary, block.handler, caught);
                }
                step(summary, registers);
            }
            flow(summary, block.next, registers);
            flow(summary, block.taken, registers);
        }
    }

    Sources operand(const Registers& registers, size_t number) {
        const Instruction& instruction = place.instruction();
        if (const int source = operandRegister(instruction, number); source != kNoRegister)
            return registers[source];
        return operandConstant(instruction, number).isFunction() ? outerAt(paths.from(instruction.k.value))
                                                                 : Sources();
    }

    void step(Summary& summary, Registers& registers) {
        const Instruction& instruction = place.instruction();
        const Operation& operation = operationOf(instruction);
        if (operation.action == Action::Return)
            grew |= add(summary.result, operand(registers, 0));
        else if (operation.action == Action::EachStart)
            registers[instruction.a + 1].clear();
        else if (operation.action == Action::EachNext)
            registers[instruction.a + 2] = itemsOf(registers[instruction.a]);
        else if (Sources result = resultOf(instruction, registers); operation.writes)
            registers[instruction.a] = std::move(result);
    }

    Sources resultOf(const Instruction& instruction, const Registers& registers) {
        const Action action = operationOf(instruction).action;
        const auto [first, count] = windowOf(instruction);
        const std::vector<Sources> window(registers.begin() + first, registers.begin() + first + count);
        Sources a = operand(registers, 0);
        // One place stands for all formulas, or arithmetic on outer numbers would make the sets long.
        if (elementwiseOf(instruction) != Elementwise::None)
            return a.empty() && operand(registers, 1).empty() && window.empty() ? Sources() : formulaResult();
        String* key =
            action == Action::GetField || action == Action::SetField ? instruction.k.value.string() : nullptr;
        switch (action) {
        case Action::Copy: return a;
        case Action::GetCell: return outerAt(paths.from(*instruction.k.cell));
        case Action::SetCell:
            noteChange("an assignment to a file variable", "use a `local`, or yield the value");
            return {};
        case Action::NewArray:
        case Action::Append:
        case Action::NewMap: {
            const Sources container = action == Action::Append ? a : made(&instruction);
            for (size_t i = 0; i < window.size(); ++i)
                store(container, action == Action::NewMap ? instruction.k.table->keys()[i] : nullptr,
                      window[i]);
            return container;
        }
        case Action::NewClosure: return closureOf(*instruction.k.prototype, window);
        case Action::Call: return callValue(a, window);
        case Action::CallNamed: return call(*instruction.k.prototype, window);
        case Action::CallBuiltin: return callBuiltin(*instruction.k.builtin, window);
        case Action::GetIndex:
        case Action::GetField: return itemsOf(a, key);
        case Action::SetIndex:
        case Action::SetField: store(a, key, operand(registers, 2)); return {};
        case Action::Pop: return callBuiltin(*instruction.k.builtin, {a});
        case Action::Push: return callBuiltin(*instruction.k.builtin, {a, operand(registers, 1)});
        default: return {};
        }
    }

    Sources formulaResult() {
        const Sources result = made(&kAnyFormula);
        store(result, nullptr, result); // it may have rows
        return result;
    }

    Sources closureOf(const Prototype& lambda, const std::vector<Sources>& captured) {
        const auto number = static_cast<uint32_t>(std::ranges::find(lambdas, &lambda) - lambdas.begin());
        if (number == lambdas.size())
            lambdas.push_back(&lambda);
        giveParameters(lambda, lambda.arity, captured);
        return {{Source::Kind::Closure, number}};
    }

    static constexpr size_t kDeepestBuiltins = 8;
    static constexpr Instruction kAnyFormula{};

    Vm& vm;
    OuterData& outer;
    OuterPaths paths;
    Obstacle declaration;
    std::map<const Prototype*, Summary> summaries;
    std::vector<const Prototype*> functions; // in the order they were reached
    std::vector<const Prototype*> lambdas;
    std::map<const Instruction*, uint32_t> makers;
    std::deque<std::map<String*, Sources>> contents; // of what each maker makes, by key
    Place place;
    size_t steps = 0;
    size_t builtinDepth = 0;
    bool grew = false;
    std::optional<Obstacle> change;
};

} // namespace

BuiltinEffect effectOf(const Builtin& builtin) {
    const auto* entry =
        std::ranges::find(kEffects, builtin.name(), &std::pair<std::string_view, BuiltinEffect>::first);
    return entry == std::end(kEffects) ? BuiltinEffect::Reads : entry->second;
}

std::optional<Obstacle> findOuterChange(Vm& vm, const Job& job, OuterData& outer) {
    return ChangeFinder(vm, outer).run(job);
}

} // namespace ash::kernel
