#include "compiler/native/analysis/program_analysis.h"

#include "compiler/native/analysis/direct_calls.h"
#include "vm/arrays.h"
#include "vm/range.h"

namespace ash {

namespace {

constexpr int kInliningRounds = 6;

bool isPure(const Instruction& instruction) {
    const Operation& operation = operationOf(instruction);
    if (callsMath(instruction))
        return true;
    if (operation.hasWindow())
        return !operation.calls() && operation.writes && windowOf(instruction).count <= kLongestInlineArray;
    switch (operation.action) {
    case Action::SetCell:
    case Action::SetIndex:
    case Action::SetField:
    case Action::Pop:
    case Action::Push:
    case Action::Say: return false;
    default: return true;
    }
}

} // namespace

ProgramAnalysis::ProgramAnalysis(std::span<const Prototype* const> prototypes, Distrust distrust,
                                 const HostInputs& host)
    : distrust(std::move(distrust)) {
    graphs.reserve(prototypes.size());
    for (const Prototype* prototype : prototypes)
        if (FlowGraph::isAffordable(*prototype))
            graphs.emplace_back(*prototype);
    for (FunctionHints& hints : findHints(graphs, host)) {
        const FlowGraph& graph = graphs[functions.size()];
        numbers[&graph.prototype] = functions.size();
        functions.push_back({graph, std::move(hints), graph.fitsOneUnit(nullptr)});
    }
    findInlining();
    findSignatures();
}

const AnalysedFunction* ProgramAnalysis::find(const Prototype* prototype) const {
    const auto found = numbers.find(prototype);
    return found == numbers.end() ? nullptr : &functions[found->second];
}

const AnalysedFunction* ProgramAnalysis::likelyCallee(const AnalysedFunction& caller, uint32_t index) const {
    const Instruction& instruction = caller.prototype().code[index];
    if (instruction.opcode != Opcode::Call && instruction.opcode != Opcode::CallNamed)
        return nullptr;
    const Facts unknown(instruction.b + 1, {kAnything});
    return find(planInstruction(instruction, caller.hints.sites[index], unknown, false, distrust).callee);
}

bool ProgramAnalysis::callsPurely(const AnalysedFunction& caller, uint32_t index) const {
    const AnalysedFunction* callee = likelyCallee(caller, index);
    return callee && callee->pure && !handlerFor(caller.prototype(), index);
}

bool ProgramAnalysis::mayAllocate(const AnalysedFunction& function, uint32_t first, uint32_t end) const {
    for (uint32_t index = first; index < end; ++index) {
        const Instruction& instruction = function.prototype().code[index];
        const Operation& operation = operationOf(instruction);
        const SiteHint& hint = function.hints.sites[index];
        if (distrust.coversSite(&instruction) || handlerFor(function.prototype(), index))
            return true; // errors are strings
        if (hint.onArrays)
            return true;
        if (measuresRange(instruction) || directCallOf(instruction))
            continue;
        if (const AnalysedFunction* callee = likelyCallee(function, index)) {
            if (callee->pure && callee->allocates)
                return true;
            continue;
        }
        const bool joins =
            operation.action == Action::Arithmetic && (hint.first & hint.second & kStrings) != 0;
        const bool onMap = (hint.first & kMaps) != 0;
        const bool addsKey =
            operation.action == Action::SetIndex || (operation.action == Action::SetField && !hint.regular);
        if (operation.hasWindow() || operation.action == Action::Push || joins ||
            (onMap && (addsKey || operation.action == Action::EachStart)))
            return true;
    }
    return false;
}

// Each round adds the callers of what is known to inline, so recursion never does.
void ProgramAnalysis::findInlining() {
    for (int round = 0; round < kInliningRounds; ++round) {
        for (AnalysedFunction& function : functions) {
            const Prototype& prototype = function.prototype();
            if (function.inlines || prototype.code.size() > kLongestInlined ||
                !function.graph.loops.empty() || !prototype.handlers.empty())
                continue;
            auto size = static_cast<uint32_t>(prototype.code.size());
            bool pure = true;
            for (uint32_t index = 0; index < prototype.code.size(); ++index) {
                const AnalysedFunction* callee = likelyCallee(function, index);
                size += !callee ? 0 : callee->inlines ? callee->inlinedSize : kLongestInlined;
                pure = pure && (callee ? callee->pure : isPure(prototype.code[index])) &&
                       !function.hints.sites[index].onArrays;
            }
            function.inlines = size <= kLongestInlined;
            function.inlinedSize = size;
            function.pure = function.inlines && pure;
            function.allocates = mayAllocate(function, 0, prototype.code.size());
        }
    }
    for (AnalysedFunction& function : functions)
        function.allocates = mayAllocate(function, 0, function.prototype().code.size());
}

// A parameter starts as a counter if only direct calls can reach it, and widens until every call fits.
void ProgramAnalysis::findSignatures() {
    std::set<size_t> stale;
    for (AnalysedFunction& function : functions) {
        const bool trusted = !distrust.coversEntry(function.prototype().entry);
        for (const TypeSet types : function.hints.inputs) {
            if (trusted && types == kNumbers && !function.hints.escapes)
                function.signature.push_back(Fact::whole(Fact::kCounterBits, true));
            else
                function.signature.push_back({trusted && std::has_single_bit(types) ? types : kAnything});
        }
        stale.insert(stale.size());
    }
    while (!stale.empty())
        inferFunction(functions[stale.extract(stale.begin()).value()], stale);
}

void ProgramAnalysis::inferFunction(AnalysedFunction& function, std::set<size_t>& stale) {
    const auto widenCallee = [&](const Instruction& call, const Plan& plan, const Facts& facts) {
        const auto callee = numbers.find(plan.callee);
        for (size_t i = 0; i < call.c && callee != numbers.end(); ++i) {
            Fact& parameter = functions[callee->second].signature[i];
            const Fact& argument = facts[call.b + 1 + i];
            if (parameter.isInteger() && !argument.implies(parameter)) {
                parameter = parameter.widenedBy(narrowed(argument, kNumbers));
                stale.insert(callee->second);
            }
        }
    };
    const std::vector<UnitNode> nodes =
        buildUnitGraph(function.graph, nullptr, [](const Loop&) { return LoopShape::Plain; });
    Facts atEntry = function.signature;
    atEntry.resize(function.prototype().registers, {kAnything});
    std::vector<Facts> atNode = inferFacts(inputFor(function), nodes, atEntry,
                                           function.hints.called ? CallVisitor(widenCallee) : nullptr);

    for (size_t i = 0; i < nodes.size(); ++i) {
        const uint32_t first = nodes[i].block->first;
        if (!std::ranges::binary_search(function.graph.loops, first, {}, &Loop::first))
            continue;
        for (Fact& fact : atNode[i]) {
            // Entering checks one type or none.
            const bool keep = fact.is(kCursor) || (std::has_single_bit(fact.types) &&
                                                   !distrust.coversEntry(function.prototype().entry + first));
            fact = keep ? fact : Fact{kAnything};
        }
        function.atLoop[first] = std::move(atNode[i]);
    }
}

} // namespace ash
