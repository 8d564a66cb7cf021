#include "jit_trial.h"

#include "compiler/bytecode/compiler.h"
#include "compiler/flow/flow_graph.h"
#include "compiler/native/native_compiler.h"
#include "findings.h"
#include "small_generator.h"
#include "stdlib/builtins.h"
#include "vm/failure_report.h"

#include <random>
#include <stdexcept>
#include <sys/mman.h>
#include <unistd.h>

namespace fuzz {

namespace {

using namespace ash;

enum Count { Reached, Entries, Refusals, Exits, Collections, VectorLoops };

// A compiled script, which can be run again and again.
class Session {
public:
    explicit Session(const Script& script) : vm(standardBuiltins(), outputFile()) {
        try {
            unit = Compiler(vm, Compiler::Mode::Script).compile({"program.ash", textOf(script)});
        } catch (const CompileError& error) {
            throw std::runtime_error(render(error.diagnostic, false));
        }
    }

    test::Outcome run(bool stress) {
        vm.heap.setStress(stress);
        test::Outcome outcome;
        if (ash::run(vm, unit).isFailed())
            outcome = {kErrorStatus, "", render(diagnose(vm), false)};
        const int file = outputFile();
        if (vm.output.flush() != 0 || lseek(file, 0, SEEK_SET) != 0 ||
            readAll(file, SIZE_MAX, outcome.out) != 0 || ftruncate(file, 0) != 0 ||
            lseek(file, 0, SEEK_SET) != 0)
            throw std::runtime_error("cannot keep the output");
        return outcome;
    }

    Vm vm;

private:
    static int outputFile() {
        static const int file = memfd_create("output", MFD_CLOEXEC);
        return file;
    }

    CompiledUnit unit;
};

// Stands in for ash::Jit, whose policy would compile top-level code as well, and compile again after exits.
class EagerJit final : public Accelerator {
public:
    EagerJit(Vm& vm, uint64_t seed, Counts& counts) : vm(vm), random(seed), counts(counts) {
        vm.accelerator = this;
    }

    // Gives the compiler's complaint, if any.
    std::string compile() {
        static uint32_t requests = 0; // the number keeps the symbols of one apart from another's
        JitRequest request;
        request.functions = vm.program.compiledFunctions();
        request.units = chooseUnits(request.functions);
        request.distrust = chooseDistrust(request.functions);
        for (const Prototype* function : request.functions)
            for (const Loop& loop : findLoops(*function))
                if (const uint64_t choice = random() % 8; choice < 5)
                    request.loopLengths[function->entry + loop.first] =
                        choice == 0 ? LoopLength::Short : LoopLength::Long;
        request.id = requests++;
        request.symbols = nativeSymbols(vm);
        std::string error;
        static const std::unique_ptr<NativeCompiler> compiler = openNativeCompiler(error);
        if (!compiler)
            throw std::runtime_error(error);
        const JitResult result = compiler->compile(request);
        counts[VectorLoops] += result.vectorLoops;
        for (size_t i = 0; i < result.code.size(); ++i) {
            const JitUnit& unit = request.units[i];
            if (!unit.loop)
                const_cast<Prototype*>(unit.function)->native =
                    reinterpret_cast<NativeFunction>(result.code[i]);
            else if (result.code[i])
                loops[unit.function->entry + *unit.loop] = {unit.function->entry,
                                                            reinterpret_cast<NativeLoop>(result.code[i])};
        }
        return result.error;
    }

    // False if machine code did nothing but refuse its inputs.
    bool countEntries() {
        for (const Prototype* function : vm.program.compiledFunctions())
            entries += function->native ? function->calls : 0;
        counts[Entries] += entries;
        counts[Refusals] += refusals;
        return entries > refusals;
    }

    Instruction* onTick(Instruction* place, Value* registers) override {
        if (const auto loop = loops.find(place); loop != loops.end()) {
            ++entries;
            const int32_t next = loop->second.code(&vm, registers);
            place = next < 0 ? nullptr : loop->second.entry + next;
        }
        // Mostly at once, but also after some rounds in the interpreter.
        if (!loops.empty())
            vm.fuel = random() % 4 == 0 ? 3 : 1;
        return place;
    }

    void noteExit(uint32_t, const Instruction*, uint32_t count) noexcept override {
        ++(count == 0 ? refusals : counts[Exits]);
    }

    void beforeRun() override { vm.fuel = 1; }

private:
    struct CompiledLoop {
        Instruction* entry; // of its function
        NativeLoop code;
    };

    std::vector<JitUnit> chooseUnits(const std::vector<const Prototype*>& functions) {
        const bool whole = random() % 8 < 5;
        const bool innermost = random() % 3 == 0;
        std::vector<JitUnit> units;
        for (const Prototype* function : functions) {
            if (whole && function->kind != Prototype::Kind::TopLevel) {
                units.push_back({function, std::nullopt});
                continue;
            }
            uint32_t covered = 0;
            for (const Loop& loop : findLoops(*function)) {
                if (innermost ? loop.innermost : loop.first >= covered) {
                    units.push_back({function, loop.first});
                    covered = loop.last + 1;
                }
            }
        }
        return units;
    }

    Distrust chooseDistrust(const std::vector<const Prototype*>& functions) {
        Distrust distrust;
        distrust.everything = random() % 16 == 0;
        if (random() % 8 != 0)
            return distrust;
        for (const Prototype* function : functions) {
            for (const Instruction& instruction : function->code) {
                if (random() % 4 == 0)
                    distrust.sites.insert(&instruction);
                if (random() % 3 == 0)
                    distrust.entries.insert(&instruction);
            }
        }
        return distrust;
    }

    Vm& vm;
    std::mt19937_64 random;
    Counts& counts;
    std::unordered_map<const Instruction*, CompiledLoop> loops;
    uint64_t entries = 0;
    uint64_t refusals = 0;
};

std::string compare(const Program& program, Counts& counts) {
    // Each Vm starts under stress. Once it has taken whole blocks, every collection would overwrite them.
    setenv("ASH_GC_STRESS", "1", 1);
    Session interpreted(program.script);
    const test::Outcome stressed = interpreted.run(true);
    const test::Outcome expected = interpreted.run(false);
    if (const std::string difference = differenceBetween(expected, stressed); !difference.empty())
        return "the interpreter under stress: " + difference;

    Session compiled(program.script);
    EagerJit jit(compiled.vm, program.seed, counts);
    if (const std::string complaint = jit.compile(); !complaint.empty())
        return "compiling failed: " + complaint;
    for (const bool stress : {true, false})
        if (const std::string difference = differenceBetween(expected, compiled.run(stress));
            !difference.empty())
            return (stress ? "the JIT under stress: " : "the JIT: ") + difference;
    counts[Reached] += jit.countEntries() ? 1 : 0;
    counts[Collections] += compiled.vm.heap.collections();
    return "";
}

} // namespace

Comparison jitComparison() {
    return {"jit",
            generateSmall,
            250,
            {"ran machine code", "entries", "of them refused", "exits", "collections", "vector loops"},
            eachInTurn(compare)};
}

} // namespace fuzz
