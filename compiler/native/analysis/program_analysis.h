// Everything that is known about a program before any of it is lowered.
#pragma once

#include "compiler/native/analysis/inference.h"

namespace ash {

// In instructions, with those of inlined callees.
constexpr uint32_t kLongestInlined = 64;

struct AnalysedFunction {
    const FlowGraph& graph;
    FunctionHints hints;

    bool fitsOneUnit;

    // What its specialised code takes, as parameters and copied variables. Callers check what they must.
    Facts signature{};

    std::map<uint32_t, Facts> atLoop{}; // by the first instruction of the body

    // Small, and without effects: where one of its guesses fails, its caller can simply go back to before the
    // call. So it needs no registers on the value stack, and melts into the caller.
    bool pure = false;
    bool inlines = false;
    uint32_t inlinedSize = 0;
    bool allocates = true; // or calls something that may leave garbage behind

    const Prototype& prototype() const { return graph.prototype; }
};

class ProgramAnalysis {
public:
    ProgramAnalysis(std::span<const Prototype* const> prototypes, Distrust distrust,
                    const HostInputs& host = {});

    // Null for a function that is too large to analyse.
    const AnalysedFunction* find(const Prototype* prototype) const;

    // The function that an instruction calls directly, if it is a call and that is likely.
    const AnalysedFunction* likelyCallee(const AnalysedFunction& caller, uint32_t index) const;

    // The same, if it is pure and the call can use that.
    bool callsPurely(const AnalysedFunction& caller, uint32_t index) const;

    // Whether the instructions from `first` up to `end` need a safe point. A direct callee has its own,
    // unless it is pure. Judged by the hints: garbage from a surprise waits for the next safe point.
    bool mayAllocate(const AnalysedFunction& function, uint32_t first, uint32_t end) const;

    InferenceInput inputFor(const AnalysedFunction& function) const {
        return {function.graph, function.hints, distrust};
    }

private:
    void findInlining();
    void findSignatures();
    void inferFunction(AnalysedFunction& function, std::set<size_t>& stale);

    Distrust distrust;
    std::vector<FlowGraph> graphs;
    std::vector<AnalysedFunction> functions;
    std::unordered_map<const Prototype*, size_t> numbers;
};

} // namespace ash
