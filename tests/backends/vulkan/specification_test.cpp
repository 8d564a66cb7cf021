// What Vulkan allows a device, and lavapipe does not happen to do.
#include "backends/vulkan/arithmetic.h"
#include "backends/vulkan/buffer.h"
#include "lavapipe.h"
#include "runtime/ir/lower.h"
#include "tests/backends/conformance/conformance.h"
#include "tests/backends/gpu_kernels/gpu.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

#include <cmath>
#include <filesystem>

using namespace pyre;
using namespace pyre::vulkan;
using namespace test;

namespace {

// Both start from single precision and end with a correction by the exact remainder, as drivers' routines do.
double nearlyRightRoot(double square) {
    const int half = std::ilogb(square) >> 1;
    const double x = std::ldexp(square, -2 * half);
    const double guess = 1 / std::sqrt(static_cast<float>(x));
    const double error = std::fma(-0.5 * guess, x * guess, 0.5);
    const double root = std::fma(x * guess, error, x * guess);
    return std::ldexp(std::fma(std::fma(-root, root, x), std::fma(0.5 * guess, error, 0.5 * guess), root),
                      half);
}

double nearlyRightQuotient(double a, double b) {
    const int scale = std::ilogb(b);
    const double guess = std::ldexp(double{1 / static_cast<float>(std::ldexp(b, -scale))}, -scale);
    const double inverse = std::fma(guess, std::fma(-b, guess, 1), guess);
    return std::fma(std::fma(-b, a * inverse, a), inverse, a * inverse);
}

constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kVisible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags kMapped = kVisible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags kCached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

// The types for Device, Upload and Readback. Heap 0 is large, and heap 1 has 256 MiB.
std::string chosenTypes(VkPhysicalDeviceType kind, const std::vector<VkMemoryType>& types,
                        uint64_t bytes = 4096) {
    Adapter adapter;
    adapter.properties.deviceType = kind;
    adapter.memory.memoryTypeCount = types.size();
    std::ranges::copy(types, adapter.memory.memoryTypes);
    adapter.memory.memoryHeaps[0].size = uint64_t{8} << 30;
    adapter.memory.memoryHeaps[1].size = 256 << 20;
    std::string chosen;
    for (const Residence residence : {Residence::Device, Residence::Upload, Residence::Readback})
        chosen += std::to_string(chooseMemoryType(adapter, residence, {bytes, 256, UINT32_MAX}));
    return chosen;
}

class Variable {
public:
    Variable(const char* name, const std::string& value)
        : name(name), before(getenv(name) ? getenv(name) : "") {
        setenv(name, value.c_str(), 1);
    }
    ~Variable() { before.empty() ? unsetenv(name) : setenv(name, before.c_str(), 1); }

private:
    const char* name;
    std::string before;
};

} // namespace

TEST_CASE("the probe's operands expose a root and a quotient that random ones do not") {
    const auto mistakesOn = [](const std::vector<ProbeOperands>& operands) {
        std::pair<int, int> wrong;
        for (const ProbeOperands& each : operands) {
            wrong.first += nearlyRightRoot(each.square) != std::sqrt(each.square);
            wrong.second += nearlyRightQuotient(each.a, each.b) != each.a / each.b;
        }
        return wrong;
    };
    const std::vector<double> values = makeValues(test::Values::Ordinary, 100'000, 1);
    std::vector<ProbeOperands> random;
    for (size_t i = 1; i < values.size(); ++i)
        random.push_back({values[i - 1], values[i], 0, std::fabs(values[i])});
    CHECK(mistakesOn(random) == std::pair(0, 0));
    const auto [roots, quotients] = mistakesOn(hardOperands(4096, true));
    CHECK(roots > 100);
    CHECK(quotients > 100);
}

TEST_CASE("shaders ask for each rule on doubles that the device offers") {
    const bool offered = GENERATE(false, true);
    const Lavapipe lavapipe({.hasFloatControls = offered});
    CHECK(ChaosProblem(100, 3).check(*lavapipe.device) == kNoProblem);
    for (const FloatRule rule : {FloatRule::KeepSpecialValues, FloatRule::RoundToEven})
        CHECK(lavapipe.shim.record.modesForDoubles.contains(static_cast<uint32_t>(rule)) == offered);
}

TEST_CASE("a rule is asked for all the widths that a device ties together, or for none") {
    VkPhysicalDeviceFloatControlsProperties offered{
        .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY,
        .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE,
        .shaderDenormPreserveFloat16 = VK_TRUE,
        .shaderDenormPreserveFloat64 = VK_TRUE,
        .shaderRoundingModeRTEFloat16 = VK_TRUE,
        .shaderRoundingModeRTEFloat64 = VK_TRUE};
    using enum FloatRule;
    CHECK(floatModesOf(offered) == std::vector<FloatMode>{{KeepSubnormals, 16}, {KeepSubnormals, 64}});
    offered.shaderDenormPreserveFloat16 = VK_FALSE;
    offered.shaderRoundingModeRTEFloat32 = VK_TRUE;
    CHECK(floatModesOf(offered) ==
          std::vector<FloatMode>{{RoundToEven, 16}, {RoundToEven, 32}, {RoundToEven, 64}});
}

TEST_CASE("code that ends inside an instruction is refused") {
    const uint32_t words[] = {0x07230203, 0x10300, 0, 9, 0, 2 << 16 | 17, 1, 0};
    const auto firstWords = [&](size_t count) {
        return spirvWordsOf({reinterpret_cast<const char*>(words), count * sizeof words[0]});
    };
    CHECK(firstWords(7).size() == 7);
    for (const size_t count : {0, 5, 6, 8})
        CHECK_THROWS_WITH(firstWords(count), "the code is not SPIR-V");
}

TEST_CASE("memory comes from the right type, in whatever order they are listed") {
    constexpr VkPhysicalDeviceType kCard = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    constexpr VkPhysicalDeviceType kBuiltIn = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
    CHECK(chosenTypes(kCard,
                      {{0, 0}, {kLocal, 0}, {kMapped, 0}, {kMapped | kCached, 0}, {kLocal | kMapped, 1}}) ==
          "123");
    // The window into the card comes before the host's memory.
    CHECK(chosenTypes(kCard, {{kLocal, 0}, {kLocal | kMapped, 1}, {kMapped | kCached, 0}}) == "022");
    CHECK(chosenTypes(kCard, {{kLocal | kMapped, 0}}) == "000");
    // What is cached is not coherent, or needs a feature.
    CHECK(chosenTypes(kBuiltIn, {{kLocal | kVisible | kCached, 0},
                                 {kLocal | kMapped, 0},
                                 {kMapped | kCached | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD, 0}}) ==
          "111");

    const std::vector<VkMemoryType> smallShare{{kLocal, 0}, {kMapped, 0}, {kLocal | kMapped, 1}};
    CHECK(chosenTypes(kBuiltIn, smallShare) == "211");
    CHECK(chosenTypes(kBuiltIn, smallShare, 512 << 20) == "111");
    CHECK_THROWS_WITH(chosenTypes(kBuiltIn, {{kLocal | kMapped, 1}}, 512 << 20),
                      Catch::Contains("out of device memory"));
}

TEST_CASE("work that a lost device drops in silence is not believed") {
    const Lavapipe lavapipe(discreteCard(512 << 10));
    const ChaosProblem problem(20'000, 3);
    for (const uint64_t survivors : {0, 1, 6}) {
        lavapipe.shim.settings.submissionsUntilLoss = survivors;
        CHECK(problem.checkInterrupted(*lavapipe.device, {}, PieceStatus::DeviceLost) == kNoProblem);
        CHECK(lavapipe.device->failure() == "vkWaitForFences failed: the device was lost");
    }
}

TEST_CASE("tiles shrink when there is no address space to map them") {
    const Lavapipe lavapipe({.longestMapping = 512 << 10});
    CHECK(ChaosProblem(200'000, 2).check(*lavapipe.device) == kNoProblem);
}

// Mesa's driver for AMD can pretend that it has a chip. It then compiles for it, but runs nothing.
TEST_CASE("the driver of a real GPU compiles the shaders") {
    Shim& shim = useLavapipe();
    CodeGenerator& generator = generatorOf(*Lavapipe().device);

    const auto manifest = std::filesystem::path(getenv("VK_ICD_FILENAMES"));
    const std::string name = "radeon" + manifest.filename().string().substr(std::size("lvp") - 1);
    const Variable driver("VK_ICD_FILENAMES", manifest.parent_path() / name);
    const Variable chip("RADV_FORCE_FAMILY", GENERATE("polaris10", "navi21"));
    std::vector<Adapter> adapters;
    try {
        adapters = findAdapters();
    } catch (const gpu::DriverError&) {
        adapters.clear();
    }
    if (adapters.empty())
        skip("it needs a RADV that knows RADV_FORCE_FAMILY");

    const Context context(adapters[0]);
    Pipelines pipelines(context);
    const Methods methods{.sqrt = Method::Integer, .divide = Method::Integer, .round = Method::Integer};
    for (const Shader shader :
         {Shader::Chaos, Shader::Matmul, Shader::MonteCarlo, Shader::Probe, Shader::Reduce, Shader::TreeSum})
        CHECK(*pipelines.get(shader, methods).handle);
    for (const KernelExercise& exercise : {selfCheckKernelExercises()[0], busyExercise(ir::Mode::Map, 1)}) {
        const GeneratedCode code =
            generator.generate(ir::lower(exercise.kernel), codeTargetFor(methods).name, false);
        CHECK(*pipelines.build(spirvWordsOf(code.bytes), {}));
    }
    CHECK(shim.record.modesForDoubles.size() == 3);
    CHECK(shim.record.complaints == 0);
}
