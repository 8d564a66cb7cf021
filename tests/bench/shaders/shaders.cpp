// What AMD's compiler makes of every fixed shader and of generated ones: registers, spills and occupancy.
// It fails if one does not compile, or if a fixed one leaves its registers. --test takes fewer generated
// ones.
#include "amd_compiler.h"
#include "backends/vulkan/arithmetic.h"
#include "models.h"

#include <algorithm>
#include <cstdio>
#include <dlfcn.h>
#include <functional>

namespace bench {

namespace {

using namespace pyre::vulkan;

constexpr uint64_t kFuzzersPrograms = 10;

struct Arithmetic {
    const char* name;
    Methods methods;
};

// Which of these a card gets is known only once it has run the probe.
constexpr Arithmetic kArithmetics[] = {
    {"native instructions", {}},
    {"division and sqrt in integers", {.sqrt = Method::Integer, .divide = Method::Integer}},
    {"fma emulated in doubles", {.fma = Method::Split}}};

// Each choice of the native and the integer way for these operations.
std::vector<Methods> choicesFor(std::initializer_list<Method Methods::*> operations) {
    std::vector<Methods> choices(1);
    for (Method Methods::* operation : operations) {
        for (Methods methods : std::vector(choices)) {
            methods.*operation = Method::Integer;
            choices.push_back(methods);
        }
    }
    return choices;
}

std::string rangeOf(const std::vector<Usage>& usages, uint64_t Usage::* field) {
    const auto [least, most] = std::ranges::minmax(usages, {}, field);
    return std::to_string(least.*field) +
           (least.*field == most.*field ? "" : "-" + std::to_string(most.*field));
}

void printHeading(const std::string& title) {
    std::printf("\n%s\n%-28s %7s %7s %7s %14s %14s %10s %6s %13s\n", title.c_str(), "", "shaders", "VGPRs",
                "SGPRs", "spilled VGPRs", "spilled SGPRs", "scratch", "waves", "instructions");
}

void printRow(const std::string& name, const std::vector<Usage>& usages) {
    std::printf("%-28s %7zu", name.c_str(), usages.size());
    const std::pair<int, uint64_t Usage::*> columns[] = {
        {7, &Usage::vectorRegisters}, {7, &Usage::scalarRegisters}, {14, &Usage::vectorSpills},
        {14, &Usage::scalarSpills},   {10, &Usage::scratchBytes},   {6, &Usage::waves},
        {13, &Usage::instructions}};
    for (const auto& [width, field] : columns)
        std::printf(" %*s", width, rangeOf(usages, field).c_str());
    std::puts("");
    std::fflush(stdout);
}

// False if one spills. The choices are those of backends/vulkan/arithmetic.cpp.
bool reportFixed(AmdCompiler& compiler) {
    bool sound = true;
    const auto report = [&](const char* name, Shader shader, const std::vector<Methods>& choices) {
        std::vector<Usage> usages;
        for (const Methods methods : choices) {
            usages.push_back(compiler.compile(shader, methods));
            sound = sound && usages.back().staysInRegisters();
        }
        printRow(name, usages);
    };
    printHeading("Fixed shaders, in every specialisation that a device may choose");
    report("matmul", Shader::Matmul, {{}});
    report("matmul, fma in doubles", Shader::Matmul, {{.fma = Method::Split}});
    report("matmul, fma in integers", Shader::Matmul, {{.fma = Method::Integer}});
    report("chaos", Shader::Chaos, choicesFor({&Methods::add, &Methods::multiply, &Methods::sqrt}));
    report("monte_carlo", Shader::MonteCarlo, {{}});
    report("tree_sum", Shader::TreeSum, choicesFor({&Methods::add, &Methods::multiply}));
    report("reduce", Shader::Reduce, choicesFor({&Methods::add, &Methods::multiply}));
    std::vector<Methods> probed = choicesFor({&Methods::fma, &Methods::add, &Methods::multiply,
                                              &Methods::sqrt, &Methods::divide, &Methods::round});
    probed.push_back({.fma = Method::Split});
    report("probe", Shader::Probe, probed);
    return sound;
}

pyre::CodeGenerator& glslGenerator() {
    void* plugin = dlopen(GLSL_PLUGIN, RTLD_NOW | RTLD_LOCAL);
    if (!plugin)
        throw std::runtime_error(dlerror());
    return *reinterpret_cast<pyre::GeneratorFunction>(dlsym(plugin, pyre::kGeneratorSymbol))(
        pyre::kBackendVersion);
}

std::vector<Usage> compileAll(const AmdCompiler& compiler, const Kernels& kernels, Methods methods) {
    std::vector<Usage> usages;
    for (const pyre::ir::Kernel& kernel : kernels) {
        const pyre::GeneratedCode code = glslGenerator().generate(kernel, codeTargetFor(methods).name, false);
        if (!code.failure.empty())
            throw std::runtime_error(code.failure);
        usages.push_back(compiler.compile(code.bytes));
    }
    if (usages.empty())
        throw std::runtime_error("no function qualified as a kernel");
    return usages;
}

void reportGenerated(const AmdCompiler& compiler, bool quick) {
    const std::vector<Model> examples = exampleModels();
    const Kernels fuzzers = fuzzersKernels(quick ? 1 : kFuzzersPrograms);
    for (const auto& [name, methods] : std::span(kArithmetics).first(quick ? 1 : std::size(kArithmetics))) {
        printHeading(std::string("Generated shaders, with ") + name);
        for (const Model& model : examples)
            printRow(model.name, compileAll(compiler, model.kernels, methods));
        std::vector<Usage> usages = compileAll(compiler, fuzzers, methods);
        printRow("the fuzzer's", usages);
        if (std::erase_if(usages, std::mem_fn(&Usage::staysInRegisters)); !usages.empty())
            printRow("  of those, not in registers", usages);
    }
}

int run(bool isTest) {
    const std::optional<Adapter> adapter = AmdCompiler::findAdapter();
    if (!adapter) {
        std::puts("shaders: skipped, as Mesa's driver for AMD is not installed");
        return isTest ? 77 : 0;
    }
    AmdCompiler compiler(*adapter);
    const uint32_t version = adapter->properties.driverVersion;
    std::printf(
        "Mesa %u.%u.%u, for navi21. Scratch is in bytes a wave, and waves are those that fit on a SIMD.\n",
        VK_VERSION_MAJOR(version), VK_VERSION_MINOR(version), VK_VERSION_PATCH(version));
    if (compileAll(compiler, overfullKernel(), {})[0].vectorSpills == 0)
        throw std::runtime_error("the driver reports no spill for a kernel that must have some");
    const bool sound = reportFixed(compiler);
    reportGenerated(compiler, isTest);
    if (!sound)
        throw std::runtime_error("a fixed shader spills, or uses scratch memory");
    return 0;
}

} // namespace

} // namespace bench

int main(int argc, char** argv) try {
    if (argc > 2 || (argc == 2 && std::string_view(argv[1]) != "--test"))
        throw std::runtime_error("it takes only --test");
    return bench::run(argc == 2);
} catch (const std::exception& error) {
    std::fprintf(stderr, "shaders: %s\n", error.what());
    return 1;
}
