// Decides what to compile while a script runs, and puts the machine code to use.
//
// The interpreter's ticks are samples. Once a script has run for a while, or is forecast to, the function or
// loop that keeps being sampled is compiled on a background thread, one request at a time. A loop whose
// constants show that it will be slow is compiled from the start. Code whose guesses
// keep failing is dropped, and compiled again without those guesses; in the end without any, so that it
// cannot go on for ever.
#pragma once

#include "compiler/native/forecast.h"
#include "compiler/native/jit_trace.h"

#include <chrono>
#include <memory>

namespace ash {

// It must not outlive its Vm. Its destructor waits for a compilation, which reads the Vm's code.
class Jit final : public Accelerator {
public:
    enum class Mode {
        Auto,
        Always, // everything, before it runs, on the script's own thread
    };

    Jit(Vm& vm, Mode mode, bool logs);
    ~Jit();
    Jit(const Jit&) = delete;
    Jit& operator=(const Jit&) = delete;

    bool isCompiling() const;

    // What a program that embeds Ash passes to a function, and stores in a file variable.
    void noteArguments(const Prototype& function, Arguments arguments);
    void noteStore(const Value* cell, Value value) { hostInputs.cells[cell].add(value); }

    // When the script has ended. If it is traced, this waits for a compilation and adds the listings.
    void finishTrace();

    Instruction* onTick(Instruction* place, Value* registers) override;
    void noteExit(uint32_t id, const Instruction* place, uint32_t count) noexcept override;
    void beforeRun() override;
    void dropCode() override;

private:
    using Clock = std::chrono::steady_clock;

    struct Job;

    struct UnitState {
        bool requested = false;
        bool recurs = false; // an interpreted loop does little but run this one
        uint32_t samples = 0;
        uint32_t failures = 0; // how often its code was dropped
        NativeLoop code = nullptr;
    };

    struct LoopSightings {
        uint32_t count = 0;
        double mostRounds = 0; // that were left to run
    };

    struct Batch {
        std::vector<JitUnit> units;
        uint32_t exits = 0;
    };

    const std::vector<Loop>& loopsOf(const Prototype& function);
    Instruction* enterLoop(const Prototype& function, UnitState unit, Value* registers);
    std::optional<JitUnit> nextUnitAt(const Instruction* place);
    void sample(const Instruction* sampled, Value* sampledRegisters, uint32_t weight);
    LoopLengths guessLoopLengths() const;
    void noteRoundsLeft(const Instruction* place, const Value* registers);
    void compileAhead(const Prototype& topLevel);
    bool outlastsWarmUp(const Instruction* place, Value* registers);
    void request(std::vector<JitUnit> wanted);
    void startJob();
    void install();
    void finishJob();
    void setCode(const JitUnit& unit, void* code);
    void log(const std::string& text) const;

    Vm& vm;
    Mode mode;
    bool logs;
    bool unavailable = false;
    Clock::time_point start = Clock::now();
    Forecast forecast;
    uint32_t hotSamples = 0;
    bool runsLong = false;
    std::shared_ptr<Job> job;
    std::shared_ptr<NativeCompiler> compiler; // once it has been opened
    std::unordered_map<const Prototype*, std::vector<Loop>> loops;
    std::map<JitUnit, UnitState> units;
    std::vector<Batch> batches; // by the id of their request
    Distrust distrust;
    HostInputs hostInputs;
    std::map<const Instruction*, LoopSightings> sightings; // by the start of the body
    size_t functionsSeen = 0;
    std::optional<JitTrace> trace;

    // While the interpreter is inside a compiled loop, or in a call from there, every jump is checked for the
    // start of its body.
    std::span<const Instruction> awaited;
    const Value* awaitedCall = nullptr; // its registers
    uint32_t jumpsLeftToWait = 0;
    uint32_t jumpsToWatch = 0; // likewise, for a while after a loop that recurs
};

} // namespace ash
