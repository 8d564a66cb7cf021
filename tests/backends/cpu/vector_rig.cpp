#include "vector_rig.h"

#include "runtime/ir/lower.h"
#include "tests/backends/conformance/conformance.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

#include <dlfcn.h>

namespace test {

using namespace pyre;
using Do = ir::Op;
using ir::Ref;

CodeGenerator& generator() {
    void* plugin = dlopen(PYRE_LLVM_PLUGIN, RTLD_NOW | RTLD_LOCAL);
    if (!plugin)
        skip("the LLVM plugin is not built");
    return *reinterpret_cast<GeneratorFunction>(dlsym(plugin, kGeneratorSymbol))(kBackendVersion);
}

std::shared_ptr<LoadedKernel> load(Device& device, const ir::Kernel& kernel, const std::string& form) {
    const ir::Kernel lowered = ir::lower(kernel);
    const GeneratedCode generated = generator().generate(lowered, device.codeTarget().name + form, false);
    if (generated.failure.starts_with("its samples run no loop"))
        return load(device, kernel);
    REQUIRE(generated.failure == kNoProblem);
    const KernelLoad loaded = device.load(lowered, generated.bytes, generator());
    REQUIRE(loaded.failure == kNoProblem);
    return loaded.code;
}

void check(Device& device, const KernelExercise& exercise, const std::string& form) {
    CAPTURE(exercise.name, form);
    const auto code = load(device, exercise.kernel, form);
    KernelChecker checker(exercise);
    for (const unsigned threads : {1, 3}) {
        REQUIRE(checker.mismatch(code.get(), [&](const KernelPiece& piece) {
            return device.runKernel(piece, {.threads = threads});
        }) == kNoProblem);
    }
}

Ref isSample(KernelWriter& k, int64_t number) {
    return k.emit(Do::Equal, k.sample(), k.whole(number));
}

void loopForEver(KernelWriter& k) {
    k.emit(Do::Loop);
    k.emit(Do::End);
}

} // namespace test
