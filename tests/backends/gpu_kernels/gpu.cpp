#include "tests/backends/gpu_kernels/gpu.h"

#include "runtime/exercise/values.h"
#include "runtime/ir/lower.h"
#include "runtime/ir/validate.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

#include <dlfcn.h>
#include <unistd.h>

namespace test {

using namespace pyre;
using Do = ir::Op;
using ir::Ref;

CodeGenerator& generatorOf(const Device& device) {
    REQUIRE_FALSE(device.codeTarget().plugin.empty());
    const std::string path = ASH_PLUGINS "/libpyre-" + device.codeTarget().plugin + ".so";
    if (access(path.c_str(), F_OK) != 0)
        skip("the code generator was not built");
    void* plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!plugin)
        FAIL(dlerror());
    return *reinterpret_cast<GeneratorFunction>(dlsym(plugin, kGeneratorSymbol))(kBackendVersion);
}

std::shared_ptr<LoadedKernel> Gpu::load(const KernelExercise& exercise) {
    REQUIRE_THAT(ir::validate(exercise.kernel), Catch::Equals(""));
    const ir::Kernel lowered = ir::lower(exercise.kernel);
    CodeGenerator& generator = generatorOf(device());
    const GeneratedCode generated = generator.generate(lowered, device().codeTarget().name, false);
    REQUIRE_THAT(generated.failure, Catch::Equals(""));
    const KernelLoad loaded = device().load(lowered, generated.bytes, generator);
    REQUIRE_THAT(loaded.failure, Catch::Equals(""));
    return loaded.code;
}

KernelChecker Gpu::check(const KernelExercise& exercise) {
    INFO(exercise.name);
    KernelChecker checker(exercise);
    CHECK_THAT(checker.mismatch(device(), generatorOf(device())), Catch::Equals(""));
    return checker;
}

KernelExercise exerciseOf(KernelWriter& writer, uint64_t count, uint64_t inputWidth) {
    KernelExercise exercise{"", std::move(writer.kernel), 0, count};
    exercise.input = randomValues(count * inputWidth, Values::Plain, 1);
    exercise.inputWidth = inputWidth;
    exercise.outputWidth = exercise.kernel.mode == ir::Mode::Risk ? 0 : writer.outputs;
    return exercise;
}

KernelExercise busyExercise(ir::Mode mode, uint64_t count) {
    const bool risk = mode == ir::Mode::Risk;
    KernelWriter k(mode);
    const Ref list = k.array(0), sample = k.sample();
    const Ref place = k.masked(sample, 3);
    k.emit(Do::Reserve, k.plus(place, k.whole(1)));
    const Ref start = risk ? k.toReal(sample) : k.input(0);
    k.emit(Do::Store, list, place, k.plus(start, k.data(ir::Type::Real, k.masked(sample, 1023))));
    k.output(k.plus(k.emit(Do::Load, list, place), k.toReal(k.table(ir::Type::Whole, {2, 7, 1, 8}, place))));
    KernelExercise exercise = exerciseOf(k, count, risk ? 0 : 1);
    for (const double value : randomValues(1024, Values::Plain, 2))
        exercise.data.push_back(std::bit_cast<uint64_t>(value));
    exercise.threshold = 100;
    return exercise;
}

void runWideRows(Gpu& gpu, uint64_t count, uint64_t width) {
    KernelWriter k;
    k.output(k.toReal(k.sample()));
    k.emit(Do::Output, k.whole(static_cast<int64_t>(width) - 1), k.toReal(k.sample()));
    KernelExercise exercise = exerciseOf(k, count);
    exercise.outputWidth = width;
    const auto code = gpu.load(exercise);
    std::vector<double> output(count * width);
    KernelPiece piece{code.get(), exercise.arguments(), 0, count};
    piece.arguments.output = output.data();
    const KernelResult result = gpu.device().runKernel(piece, {});
    REQUIRE(result.status == PieceStatus::Done);
    REQUIRE(result.leftovers.empty());
    uint64_t right = 0;
    for (uint64_t row = 0; row < count; ++row)
        right += output[row * width] == static_cast<double>(row) &&
                 output[(row + 1) * width - 1] == static_cast<double>(row);
    CHECK(right == count);
}

} // namespace test
