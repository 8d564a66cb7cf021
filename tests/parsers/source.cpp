// Ash source: it is compiled, listed and run for a while, and its functions are translated into kernels,
// whose plain meaning has to agree with ordinary calls.
#include "compiler/bytecode/compiler.h"
#include "stdlib/builtins.h"
#include "tests/compiler/translation_rig.h"
#include "tests/fuzz/model_generator.h"
#include "tests/parsers/targets.h"
#include "tests/support/scratch.h"
#include "vm/disassemble.h"
#include "vm/failure_report.h"

#include <algorithm>
#include <fcntl.h>

namespace parsers {

namespace {

using namespace ash;

constexpr size_t kHeapBytes = 1 << 20;
constexpr int kTicks = 4;
constexpr uint64_t kSamples = 3;
constexpr size_t kMostFunctions = 8;

// Presses Ctrl-C when the script has had its share.
class Impatience final : public Accelerator {
public:
    explicit Impatience(Heap& heap) : heap(heap) { renew(); }
    ~Impatience() { renew(); }

    void renew() {
        ticks = 0;
        interruptedBySignal = false;
    }

    Instruction* onTick(Instruction* place, Value*) override {
        heap.setStress(false); // each collection walks the stack, which makes deep recursion quadratic
        interruptedBySignal = ++ticks > kTicks;
        return place;
    }
    void noteExit(uint32_t, const Instruction*, uint32_t) noexcept override {}
    void beforeRun() override {}

private:
    Heap& heap;
    int ticks = 0;
};

void checkKernel(Vm& vm, const SampleJob& job) {
    const test::Verdict verdict = test::verdictOn(vm, job);
    expect(verdict.fault.empty(), "the kernel is right: " + verdict.fault + "\n" + verdict.listing);
}

// Stands in for each model builtin, whose last argument is the function.
template <SampleJob::Kind kKind>
Value checkModel(const BuiltinCall& call) {
    if (call.args.empty() || !call.args.back().isFunction())
        return Value::none();
    SampleJob job{{.kind = kKind, .function = call.args.back()}, kSamples, 2, 42};
    if (!job.isModel() && call.args[0].isArray()) {
        const Array& data = *call.args[0].array();
        job.elements = call.args[0];
        job.count = std::min<uint64_t>(data.count, kSamples);
        job.numberElements = firstNonNumber(data) == data.count;
    }
    if (kKind == SampleJob::Kind::Iterate && !job.numberElements) {
        if (!call.args[0].isArray())
            return Value::none();
        for (const Value state : call.args[0].array()->elements()) {
            if (!state.isArray() ||
                firstNonNumber(*state.array()) != job.stateWidth.value_or(state.array()->count) ||
                firstNonNumber(*state.array()) != state.array()->count)
                return Value::none();
            job.stateWidth = state.array()->count;
        }
    }
    checkKernel(call.vm, job);
    return Value::none();
}

// Likewise each named function, whether or not the script hands it over.
Value checkFunctions(const BuiltinCall& call) {
    size_t checked = 0;
    for (const Prototype* function : call.vm.program.compiledFunctions())
        if (function->kind == Prototype::Kind::Named && function->captures == 0 && function->arity <= 1 &&
            checked++ < kMostFunctions && !interruptedBySignal)
            checkKernel(call.vm, {{SampleJob::Kind::Simulate,
                                   call.vm.program.valueOf(const_cast<Prototype&>(*function))},
                                  kSamples});
    return Value::none();
}

constexpr Builtin kChecks[] = {
    {"simulate(iterations, seed, model)", "", checkModel<SampleJob::Kind::Simulate>, 3, kAnything},
    {"monte_carlo_risk(iterations, threshold, seed, model)", "", checkModel<SampleJob::Kind::Risk>, 4,
     kAnything},
    {"parallel_map(data, f)", "", checkModel<SampleJob::Kind::Map>, 2, kAnything},
    {"chaos_iterate(data, iterations, step)", "", checkModel<SampleJob::Kind::Iterate>, 3, kAnything},
    {"check_functions()", "", checkFunctions, 0, kAnything}};

// None of these reaches a file, a device or the process.
std::vector<BuiltinGroup> harmlessBuiltins() {
    std::vector<BuiltinGroup> groups = {
        valueBuiltins(),  mathBuiltins(),   randomBuiltins(),       containerBuiltins(), callbackBuiltins(),
        makingBuiltins(), momentBuiltins(), distributionBuiltins(), stringBuiltins(),    {"Checks", kChecks}};
    for (const BuiltinGroup& group : {scriptingBuiltins(), dataBuiltins()})
        for (const Builtin& builtin : group.builtins)
            for (const char* name : {"format", "assert", "assert_equal", "parse_json", "to_json"})
                if (builtin.name() == name)
                    groups.push_back({group.title, {&builtin, 1}});
    groups.insert(groups.end(), ashBuiltins().begin(), ashBuiltins().end());
    return groups;
}

Seeds sourceSeeds() {
    constexpr size_t kLongestSeed = 4096;
    Seeds seeds;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(test::sourceDir() / "tests/cases"))
        if (entry.path().extension() == ".ash" && entry.file_size() <= kLongestSeed)
            seeds.push_back(test::readFile(entry.path()));
    std::ranges::sort(seeds);
    for (uint64_t seed = 1; seed <= 30; ++seed)
        seeds.push_back(fuzz::textOf(fuzz::generateModels(seed)) +
                        "parallel_map(loans, f); chaos_iterate(table, 2, step);");
    return seeds;
}

bool trySource(std::string_view input) {
    static const std::vector<BuiltinGroup> builtins = harmlessBuiltins();
    static const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    Vm vm(builtins, nowhere);
    vm.heap.setLimit(kHeapBytes);
    vm.heap.setStress(input.size() % 8 == 0);
    Impatience impatience(vm.heap);
    vm.accelerator = &impatience;
    CompiledUnit unit;
    try {
        unit = Compiler(vm, Compiler::Mode::Script).compile({"t.ash", std::string(input)});
    } catch (const CompileError& error) {
        expect(!render(error.diagnostic, false).empty(), "a compile error says why");
        return false;
    }
    for (const Diagnostic& warning : unit.warnings)
        render(warning, false);
    disassemble(vm.program);
    if (run(vm, unit).isFailed() && vm.failure.kind == Failure::Kind::Error)
        render(diagnose(vm), false);
    impatience.renew();
    try {
        run(vm, Compiler(vm, Compiler::Mode::Script).compile({"check.ash", "check_functions();"}));
    } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): the script has filled its heap
    }
    return true;
}

} // namespace

const Target kSource{"source", sourceSeeds, trySource, 2'000};

} // namespace parsers
