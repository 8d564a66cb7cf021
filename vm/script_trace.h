// What an engine adds to the trace that PYRE_TRACE names (docs/trace.md): the script's sources, its compiled
// code, what was refused and what failed, and its time by line.
//
// That time is sampled: the trace's thread reads Vm::pc every 2 ms. The interpreter saves it before whatever
// may allocate or fail and at each tick, and machine code as ModuleOptions::notes says.
#pragma once

#include "runtime/trace/trace.h"
#include "vm/vm.h"

#include <set>

namespace ash {

// For the script's thread. It ends before its Vm does.
class ScriptTrace final : pyre::TracedScript {
public:
    // Does nothing unless PYRE_TRACE names a file. `engine` is "interpreter", "jit" or "executable".
    ScriptTrace(Vm& vm, std::string_view script, std::string_view engine);
    ~ScriptTrace();
    ScriptTrace(const ScriptTrace&) = delete;
    ScriptTrace& operator=(const ScriptTrace&) = delete;

    // Null unless a script is being traced.
    static ScriptTrace* active() { return current; }

    // Why the trace cannot be written, or empty.
    const std::string& problem() const { return openProblem; }

    pyre::Trace& output() const { return *trace; }

    // Every source file so far, by number. Each is written when it is first seen.
    const std::vector<const SourceFile*>& files();
    pyre::SourcePlace placeOf(const SourceFile* file, Span span);

    // A compiled function, loop or kernel, with the bytecode of `instructions` and of the functions in
    // `others`. It is written once for each id.
    struct Unit {
        std::string id;
        const char* kind;
        const Prototype& function;
        std::span<const Instruction> instructions;
        std::vector<const Prototype*> others{};
    };
    void describe(const Unit& unit);

    // The function did not become a "kernel" or "native" code. Each reason is written once.
    void refuse(const char* tier, const Prototype& function, const std::string& reason,
                const SourceFile* file = nullptr, Span span = {});

    bool ranAsKernel(const Prototype& function) const { return kernels.contains(&function); }

    // An "error" or a "fallback".
    void fail(const char* kind, std::string_view message, const SourceFile* file, Span span);

    // The function that the running compute call was given. Its caller restores the one before.
    const Prototype* callee = nullptr;

private:
    std::string describeCallee(const std::string& kernel) override;
    void noteCallee(bool compiled, std::string_view why) override;
    pyre::SourcePlace callSite() noexcept override;
    std::optional<uint32_t> fileNamed(std::string_view name) noexcept override;
    void sample(uint64_t nanoseconds) noexcept override;
    uint64_t heapBytes() const noexcept override;

    uint32_t numberOf(const SourceFile& file);
    pyre::SourcePlace placeOf(const Instruction* place);
    const std::string& unitOf(const Prototype& function);
    void writeLineTimes();
    void writeOrdinaryCallees();

    static inline ScriptTrace* current = nullptr;

    Vm& vm;
    pyre::Trace* trace = nullptr;
    std::string openProblem;
    std::vector<const SourceFile*> sources;
    std::unordered_map<const SourceFile*, uint32_t> numbers;
    std::unordered_map<const Instruction*, pyre::SourcePlace> sites;
    std::unordered_map<const Instruction*, uint64_t> samples; // of the trace's thread, while it follows
    std::set<std::string> written;

    // Of the functions that were given to compute calls.
    struct Callee {
        std::string unit;
        bool explained = false; // it has been a kernel, or has a refusal
        std::string why;        // of its latest ordinary calls
    };
    std::map<const Prototype*, Callee> callees;
    std::set<const Prototype*> kernels; // those that ran as one, and what they call
    size_t calleesNamed = 0;
};

} // namespace ash
